"""What the pages, the command, scenes, sweeps and experiments know about any method."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import groupby
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

from peakscope.data.dataset import Dataset, Kind
from peakscope.methods.fit_call import FitCall
from peakscope.methods.parameters import Number, Parameter, Settings, check_settings
from peakscope.methods.spaces import (
    AUTO,
    EMBEDDING,
    FEATURES,
    SPACE,
    Reliance,
    Space,
    automatic_space,
    fitted_space,
)
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import remembering

_KIND_NAMES = {"points": "a table of points", "bags": "bags", "distances": "a distance matrix"}


@dataclass(frozen=True, eq=False)
class Validation:
    """`scores` holds each repeat's accuracy in percent. `protocol` says how they were measured."""

    scores: Floats
    protocol: str

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def std(self) -> float:
        """The sample deviation of the repeats; 0 for a single repeat."""
        return float(self.scores.std(ddof=1)) if len(self.scores) > 1 else 0.0

    @property
    def latex(self) -> str:
        return f"${self.mean:.1f}_{{{self.std:.1f}}}$"

    def __repr__(self) -> str:
        return f"Validation(mean={self.mean:.1f}, std={self.std:.1f})"


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """What every method gives. Each extends it with the records of its own stages.

    Attributes
    ----------
    labels : a cluster or class index for each item; −1 for none.
    chosen : the value that each parameter left as None was given, and the `space` that was
        worked on, unless the features were asked for.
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

    def repeating(self) -> Settings:
        """Values for the automatic settings that give this result again."""
        return self.chosen

    def density(self) -> Floats | None:
        """Each item's density, if the method measures one."""
        return None

    def count_clarity(self) -> Mapping[int, float]:
        """How clearly each number of clusters stands out, from 0 to 1, if the method can tell."""
        return {}

    def item_distances(self) -> Floats | None:
        """For items that have no coordinates, such as bags: the (n, n) distances to draw from."""
        return None

    def shown_rows(self) -> Ints | None:
        """The items whose true label the method was shown. They are left out of its scores."""
        return None

    def cross_validation(self) -> Validation | None:
        """The accuracy of a method that measures its own, on held-out items."""
        return None


ResultType = TypeVar("ResultType", bound=Result, covariant=True)
Stated = TypeVar("Stated", bound=Result)


@dataclass(frozen=True, eq=False, kw_only=True)
class Method(Generic[ResultType]):
    """A method declares here all that others need to know, so that they never test its key.

    Attributes
    ----------
    summary : how it works. `use_when` is a line on the data that it suits.
    full_name : what the title stands for, if that is an abbreviation.
    kinds : the kinds of data that it takes.
    parameters : its own. A method for points also gets `space`, which it need know nothing of:
        `compute` and the parameters' spans are handed the data in that space.
    compute : chains the stages. `compute_many` is for methods that share work over a sweep.
    relies_on : "density", "graph" or "coordinates"; it decides the automatic space.
    estimator : the name in `peakscope` of the estimator that gives the same labels, if any.
    fit_call : how a script passes that estimator what its constructor does not take.
    needs_labels : it must be shown some true labels, and is scored on the other items.
    needs_goal : its defaults say little until the user sets a goal, so comparisons leave it out.
    exclusive : groups of settings that decide the same thing. At most one group may be used.
    on_embedding : the values that stand for automatic ones on the embedding.
    alternatives : settings that give one quantity in different units. At most one may be set.
    follow_picks : given the data, the settings under which rows were picked and the present ones,
        the settings that make the picks mean the same now.
    colour_by : the names among its result's `columns` that a picture can be coloured by.
    sweep_limits : the highest values that are worth their memory in a sweep over large data.
    """

    key: str
    title: str
    summary: str
    full_name: str = ""
    use_when: str = ""
    kinds: tuple[Kind, ...]
    parameters: tuple[Parameter, ...]
    compute: Callable[[Dataset, Settings], ResultType]
    compute_many: Callable[[Dataset, Sequence[Settings]], Iterator[ResultType]] | None = None
    relies_on: Reliance = "coordinates"
    estimator: str | None = None
    fit_call: Callable[[Dataset, Settings], FitCall] = lambda dataset, settings: FitCall()
    needs_labels: bool = False
    needs_goal: bool = False
    exclusive: tuple[tuple[str, ...], ...] = ()
    alternatives: tuple[tuple[str, ...], ...] = ()
    on_embedding: Settings = field(default_factory=dict)
    follow_picks: Callable[[Dataset, Settings, Settings], Settings] = lambda *_: {}
    colour_by: tuple[str, ...] = ()
    sweep_limits: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if "points" in self.kinds and not self.takes(SPACE.name):
            own = [self._spanning_space(p) if isinstance(p, Number) else p for p in self.parameters]
            object.__setattr__(self, "parameters", (*own, SPACE))

    def _spanning_space(self, number: Number) -> Number:
        return replace(number, span=lambda *given: number.span(*self.inputs(*given)))

    @property
    def has_spaces(self) -> bool:
        return SPACE in self.parameters

    def space_name(self, dataset: Dataset, settings: Settings) -> str:
        """The space that `settings` ask for, with "auto" decided. Nothing is computed."""
        asked: str = settings.get(SPACE.name, FEATURES) if self.has_spaces else FEATURES
        return automatic_space(dataset, self.relies_on) if asked == AUTO else asked

    def space(self, dataset: Dataset, settings: Settings) -> Space:
        """The space that this method works on under `settings`, fitted to `dataset`."""
        metric = settings.get("metric", "euclidean")
        return fitted_space(dataset, self.space_name(dataset, settings), metric)

    def inputs(self, dataset: Dataset, settings: Settings) -> tuple[Dataset, dict[str, Any]]:
        """What `compute` is handed: the data in its space, and the method's own settings."""
        space, own = self.space(dataset, settings), dict(settings)
        if self.has_spaces:
            own.pop(SPACE.name, None)
        if space.name == EMBEDDING and "metric" in own:
            own["metric"] = "euclidean"  # The chosen one has found the embedding's neighbours.
        return space.dataset, own | self.space_defaults(dataset, settings)

    def space_defaults(self, dataset: Dataset, settings: Settings) -> dict[str, Any]:
        """`on_embedding`, if that is the space and `settings` give neither those nor rivals."""
        given = {name: value for name, value in settings.items() if value is not None}
        usual = dict(self.on_embedding) if self.space_name(dataset, settings) == EMBEDDING else {}
        return usual if usual and self.with_values(given, usual) == usual | given else {}

    def estimator_class(self) -> Any:
        assert self.estimator
        return getattr(import_module("peakscope"), self.estimator)

    def takes(self, name: str) -> bool:
        return any(parameter.name == name for parameter in self.parameters)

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

    def with_values(self, settings: Settings, values: Settings) -> dict[str, Any]:
        """`settings` with these `values`, and without the settings that they exclude."""
        rivals = [group for group in self.exclusive if values.keys().isdisjoint(group)]
        dropped = set().union(*rivals) if len(rivals) < len(self.exclusive) else set()
        for names in self.alternatives:
            if not values.keys().isdisjoint(names):
                dropped.update(names)
        kept = {name: value for name, value in settings.items() if name not in dropped}
        return kept | dict(values)

    def run(self, dataset: Dataset, **settings: Any) -> ResultType:
        """The result, or a ValueError that names what is wrong with the data or a setting."""
        self._check_kind(dataset)
        checked = self.check(settings)
        with remembering():
            result = self.compute(*self.inputs(dataset, checked))
            return self._stating_space(result, dataset, checked)

    def run_many(self, dataset: Dataset, sweep: Sequence[Settings]) -> Iterator[ResultType]:
        """One result for each of `sweep`, in order. Iterate inside `remembering`."""
        self._check_kind(dataset)
        return self._results(dataset, [self.check(settings) for settings in sweep])

    def _results(self, dataset: Dataset, sweep: Sequence[Settings]) -> Iterator[ResultType]:
        for _, group in groupby(sweep, lambda given: (given.get(SPACE.name), given.get("metric"))):
            alike = list(group)
            moved = self.space(dataset, alike[0]).dataset
            own = [self.inputs(dataset, settings)[1] for settings in alike]
            if self.compute_many:
                results = self.compute_many(moved, own)
            else:
                results = (self.compute(moved, settings) for settings in own)
            for settings in alike:  # No name holds a result while the next is computed.
                yield self._stating_space(next(results), dataset, settings)

    def _stating_space(self, result: Stated, dataset: Dataset, settings: Settings) -> Stated:
        if not self.has_spaces or settings[SPACE.name] == FEATURES:
            return result
        space = self.space(dataset, settings)
        notes = (space.note, *result.notes) if space.note else result.notes
        return replace(result, chosen={**result.chosen, SPACE.name: space.name}, notes=notes)

    def objection_to(self, dataset: Dataset) -> str | None:
        """Why this method cannot take this kind of data, if it cannot."""
        if dataset.kind in self.kinds:
            return None
        wanted = " or ".join(_KIND_NAMES[kind] for kind in self.kinds)
        return f"{self.title} works on {wanted}, but this data is {_KIND_NAMES[dataset.kind]}."

    def _check_kind(self, dataset: Dataset) -> None:
        if objection := self.objection_to(dataset):
            raise ValueError(objection)
