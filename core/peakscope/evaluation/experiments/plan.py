"""What an experiment consists of, and the runs that it asks for."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from peakscope.data.dataset import Dataset
from peakscope.data.samples import SAMPLES, sample_key
from peakscope.evaluation.scores import MEANINGS
from peakscope.methods.contract import Method
from peakscope.methods.parameters import Choice, LabelledRows, Rows, Settings
from peakscope.methods.registry import method_named

AUTO = "auto"
TRUE_COUNT = "classes"
CHOOSERS = ("each", "labels", "silhouette")
MOST_RUNS = 100_000
_SEED_NAMES = ("seed", "random_state")


@dataclass(frozen=True, eq=False)
class Source:
    """A data set. `origin` says where a TOML file finds it: `file` and `labels`, or `sample`."""

    name: str
    dataset: Dataset
    origin: Mapping[str, str]

    @classmethod
    def of(cls, dataset: Dataset) -> "Source":
        """For a sample, or for data whose files are to lie beside the TOML file."""
        if key := sample_key(dataset):
            return cls(SAMPLES[key].title, dataset, {"sample": key})
        files = {"file": dataset.name, "labels": dataset.labels_name}
        return cls(dataset.name, dataset, {role: name for role, name in files.items() if name})


@dataclass(frozen=True, eq=False)
class Arm:
    """A method, with a value or a list of values for each of its `settings` that is not default.

    A value may be "auto", and `n_clusters` may be "classes": the number of true classes.
    `choose` says what becomes of the combinations: "each" is shown, or only the best for each
    data set, judged by the true "labels" or by the "silhouette".
    """

    key: str
    settings: Settings = field(default_factory=dict)
    choose: str = "each"
    name: str = ""

    def __post_init__(self) -> None:
        if self.choose not in CHOOSERS:
            raise ValueError(f"choose must be {', '.join(CHOOSERS)}; got {self.choose!r:.60}.")
        if self.seed_name in self.settings:
            raise ValueError(f"Give seeds for the whole experiment instead of {self.seed_name}.")
        for name, values in self.grid.items():
            if not values:
                raise ValueError(f"The list of values for {name} is empty.")
            for value in values:
                self.method.check(_literal(self.method, {name: value}, true_count=1))

    @property
    def method(self) -> Method[Any]:
        return method_named(self.key)

    @property
    def title(self) -> str:
        return self.name or self.method.title

    @property
    def seed_name(self) -> str | None:
        """The method's parameter for a seed, if it has any randomness."""
        return next((p.name for p in self.method.parameters if p.name in _SEED_NAMES), None)

    @property
    def grid(self) -> dict[str, list[Any]]:
        lists = {p.name for p in self.method.parameters if isinstance(p, Rows | LabelledRows)}
        return {
            name: list(value) if isinstance(value, list | tuple) and name not in lists else [value]
            for name, value in self.settings.items()
        }

    @property
    def combinations(self) -> list[Settings]:
        grid = self.grid
        return [dict(zip(grid, row, strict=True)) for row in itertools.product(*grid.values())]


@dataclass(frozen=True, eq=False)
class Run:
    """One method with one combination of settings, as written, on one data set with one seed."""

    source: Source
    arm: Arm
    written: Settings
    seed: int | None

    @property
    def settings(self) -> dict[str, Any]:
        """Every parameter's value. Raises ValueError if "classes" is asked of unlabelled data."""
        settings = _literal(self.arm.method, self.written, len(self.source.dataset.class_names))
        if seed_name := self.arm.seed_name:
            settings[seed_name] = self.seed
        return self.arm.method.check(settings)


@dataclass(frozen=True, eq=False)
class Experiment:
    """`scores` names the tables to make; by default, each method's headline score."""

    sources: tuple[Source, ...]
    arms: tuple[Arm, ...]
    seeds: tuple[int, ...] = (0, 1, 2, 3, 4)
    scores: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not (self.sources and self.arms and self.seeds):
            raise ValueError("An experiment needs at least one data set, one method and one seed.")
        if not all(type(seed) is int and 0 <= seed < 2**32 for seed in self.seeds):
            raise ValueError("Seeds must be whole numbers, from 0 to 4294967295.")
        _refuse_twins(self.seeds, "The seed {!r} is given twice.")
        _refuse_twins(
            (source.name for source in self.sources),
            "Two data sets are called {!r}. Give each a name of its own.",
        )
        _refuse_twins(
            (arm.title for arm in self.arms),
            "Two methods are called {!r}. Give each a name of its own.",
        )
        if unknown := [name for name in self.scores if name not in MEANINGS]:
            raise ValueError(
                f"There is no score {unknown[0]!r:.60}. Choose from {', '.join(MEANINGS)}."
            )
        count = len(self.sources) * sum(
            math.prod(map(len, arm.grid.values())) * len(self.seeds_of(arm)) for arm in self.arms
        )
        if count > MOST_RUNS:
            raise ValueError(
                f"This experiment has {count:,} runs, and the limit is {MOST_RUNS:,}. "
                "Use a coarser grid or fewer seeds."
            )

    def seeds_of(self, arm: Arm) -> tuple[int | None, ...]:
        return self.seeds if arm.seed_name else (None,)

    def left_out(self) -> list[tuple[Source, Arm, str]]:
        """Each method on data of a kind that it does not take, and why."""
        pairs = itertools.product(self.sources, self.arms)
        return [(s, arm, why) for s, arm in pairs if (why := arm.method.objection_to(s.dataset))]

    def runs(self) -> list[Run]:
        """Leaves out methods on a kind of data that they do not take."""
        return [
            Run(source, arm, written, seed)
            for source in self.sources
            for arm in self.arms
            if source.dataset.kind in arm.method.kinds
            for written in arm.combinations
            for seed in self.seeds_of(arm)
        ]


def spelled(settings: Settings) -> str:
    """Settings as they appear in a table."""
    return ", ".join(f"{name} = {_shown(value)}" for name, value in settings.items())


def _shown(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, float):
        return f"{value:.6g}"
    return AUTO if value is None else str(value)


def _literal(method: Method[Any], written: Settings, true_count: int) -> dict[str, Any]:
    """A menu may have "auto" as one of its words, as `space` does. Elsewhere it stands for None."""
    worded = {p.name for p in method.parameters if isinstance(p, Choice) and AUTO in p.options}
    settings = {n: None if v == AUTO and n not in worded else v for n, v in written.items()}
    if settings.get("n_clusters") == TRUE_COUNT:
        if not true_count:
            raise ValueError(f'n_clusters = "{TRUE_COUNT}" needs data with true labels.')
        settings["n_clusters"] = true_count
    return settings


def _refuse_twins(values: Iterable[object], message: str) -> None:
    value, count = Counter(values).most_common(1)[0]
    if count > 1:
        raise ValueError(message.format(value))
