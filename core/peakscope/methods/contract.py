"""What the pages, the command, scenes, sweeps and experiments know about any method."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

from peakscope.data.dataset import Dataset, Kind
from peakscope.methods.parameters import Number, Parameter, Settings, check_settings
from peakscope.runtime.arrays import Ints
from peakscope.runtime.stages import remembering

_KIND_NAMES = {"points": "a table of points", "bags": "bags", "distances": "a distance matrix"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """What every method gives. Each extends it with the records of its own stages.

    Attributes
    ----------
    labels : a cluster or class index for each item; −1 for none.
    chosen : the value that each parameter left as None was given.
    notes : what the user must know about this result, a sentence each.
    class_names : for methods that classify, the name of each label; empty for clusterings.
    """

    labels: Ints
    chosen: Settings = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    class_names: tuple[str, ...] = ()

    def columns(self) -> dict[str, NDArray[Any]]:
        """What an export adds beside the cluster, one value an item."""
        return {}


ResultType = TypeVar("ResultType", bound=Result, covariant=True)


@dataclass(frozen=True, eq=False, kw_only=True)
class Method(Generic[ResultType]):
    """`compute` chains the stages. `compute_many` is for methods that share work over a sweep."""

    key: str
    title: str
    summary: str
    kinds: tuple[Kind, ...]
    parameters: tuple[Parameter, ...]
    compute: Callable[[Dataset, Settings], ResultType]
    compute_many: Callable[[Dataset, Sequence[Settings]], Iterator[ResultType]] | None = None

    def parameter(self, name: str) -> Parameter:
        known = {parameter.name: parameter for parameter in self.parameters}
        if name not in known:
            raise ValueError(f"There is no setting {name!r}. Choose from {', '.join(known)}.")
        return known[name]

    def number(self, name: str) -> Number:
        parameter = self.parameter(name)
        assert isinstance(parameter, Number)
        return parameter

    def check(self, settings: Settings) -> dict[str, Any]:
        return check_settings(self.parameters, settings)

    def non_default(self, settings: Settings) -> dict[str, Any]:
        """The checked settings that differ from their defaults."""
        checked = self.check(settings)
        return {p.name: checked[p.name] for p in self.parameters if checked[p.name] != p.default}

    def run(self, dataset: Dataset, **settings: Any) -> ResultType:
        """The result, or a ValueError that names what is wrong with the data or a setting."""
        self._check_kind(dataset)
        with remembering():
            return self.compute(dataset, self.check(settings))

    def run_many(self, dataset: Dataset, sweep: Sequence[Settings]) -> Iterator[ResultType]:
        """One result for each of `sweep`, in order. Iterate inside `remembering`."""
        self._check_kind(dataset)
        checked = [self.check(settings) for settings in sweep]
        if self.compute_many:
            return self.compute_many(dataset, checked)
        return (self.compute(dataset, settings) for settings in checked)

    def objection_to(self, dataset: Dataset) -> str | None:
        """Why this method cannot take this kind of data, if it cannot."""
        if dataset.kind in self.kinds:
            return None
        wanted = " or ".join(_KIND_NAMES[kind] for kind in self.kinds)
        return f"{self.title} works on {wanted}, but this data is {_KIND_NAMES[dataset.kind]}."

    def _check_kind(self, dataset: Dataset) -> None:
        if objection := self.objection_to(dataset):
            raise ValueError(objection)
