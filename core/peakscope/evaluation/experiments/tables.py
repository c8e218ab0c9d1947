"""From runs to tables: means, deviations, choices among settings, and who is best."""

import statistics
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from peakscope.evaluation.experiments.plan import (
    TRUE_COUNT,
    Arm,
    Experiment,
    Run,
    Source,
    spelled,
)
from peakscope.evaluation.experiments.store import RunRecord
from peakscope.evaluation.scores import CROSS_VALIDATED, LOWER_IS_BETTER, SHAPE_SCORES
from peakscope.methods.parameters import Settings

CHOSEN_BY_LABELS, COUNT_FROM_LABELS, SHOWN_LABELS = "†", "‡", "§"
_DECIMALS = {CROSS_VALIDATED: 1, "Calinski–Harabasz": 1}


@dataclass(frozen=True, eq=False)
class Trial:
    """One combination of settings on one data set, over all seeds. One failed seed fails it."""

    source: Source
    arm: Arm
    written: Settings
    scores: Mapping[str, list[float]]
    notes: tuple[str, ...]
    error: str

    @property
    def column(self) -> str:
        """The name it has in a table, with marks for what the true labels gave away."""
        grid = self.arm.grid
        varied = {name: value for name, value in self.written.items() if len(grid[name]) > 1}
        name = self.arm.title
        if varied and self.arm.choose == "each":
            name += f" ({spelled(varied)})"
        marks = CHOSEN_BY_LABELS * self.chosen_by_labels + COUNT_FROM_LABELS * self.told_count
        marks += SHOWN_LABELS * self.arm.method.needs_labels
        return f"{name} {marks}" if marks else name

    @property
    def chosen_by_labels(self) -> bool:
        return self.arm.choose == "labels" and any(len(v) > 1 for v in self.arm.grid.values())

    @property
    def told_count(self) -> bool:
        if self.arm.choose == "each":
            return self.written.get("n_clusters") == TRUE_COUNT
        return TRUE_COUNT in self.arm.grid.get("n_clusters", ())


@dataclass(frozen=True)
class Cell:
    """`mean` is None for a failure; `deviation` also where one seed leaves it unknown."""

    trial: Trial
    mean: float | None
    deviation: float | None
    decimals: int
    best: bool = False

    @property
    def text(self) -> str:
        if self.mean is None:
            return "failed"
        numbers = (number for number in (self.mean, self.deviation) if number is not None)
        return " ± ".join(f"{number:z.{self.decimals}f}" for number in numbers)


@dataclass(frozen=True)
class ScoreTable:
    """One score, by data set and method. A pair is absent where the score does not apply."""

    score: str
    data: tuple[str, ...]
    methods: tuple[str, ...]
    cells: Mapping[tuple[str, str], Cell]

    def laid_out(self) -> tuple[list[str], list[tuple[str, list[Cell | None]]]]:
        """The header and the named rows. Of data sets and methods, the longer list runs down."""
        if len(self.methods) > len(self.data):
            rows = [(m, [self.cells.get((d, m)) for d in self.data]) for m in self.methods]
            return ["Method", *self.data], rows
        rows = [(d, [self.cells.get((d, m)) for m in self.methods]) for d in self.data]
        return ["Data", *self.methods], rows


@dataclass(frozen=True, eq=False)
class Report:
    """`shown` are the trials in the tables; `failed` has every failure, shown or not."""

    experiment: Experiment
    tables: tuple[ScoreTable, ...]
    shown: tuple[Trial, ...]
    failed: tuple[Trial, ...]


def report_of(experiment: Experiment, outcomes: Mapping[Run, RunRecord]) -> Report:
    groups: dict[tuple[Source, Arm], dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in outcomes:
        groups[run.source, run.arm][spelled(run.written)].append(run)
    shown, failed = [], []
    for (_, arm), by_settings in groups.items():
        trials = [_trial(runs, outcomes) for runs in by_settings.values()]
        kept = trials if arm.choose == "each" else [_chosen(trials, arm.choose)]
        shown += kept
        failed += [trial for trial in dict.fromkeys(trials + kept) if trial.error]
    names = experiment.scores or [next(iter(trial.scores)) for trial in shown if trial.scores]
    tables = (_table(name, shown, experiment) for name in dict.fromkeys(names or ["Score"]))
    return Report(experiment, tuple(t for t in tables if t.cells), tuple(shown), tuple(failed))


def _trial(runs: list[Run], outcomes: Mapping[Run, RunRecord]) -> Trial:
    found = [outcomes[run] for run in runs]
    error = next((outcome.error for outcome in found if outcome.error), "")
    scores = {
        name: [value for outcome in found for value in outcome.scores[name]]
        for name in found[0].scores
        if all(name in outcome.scores for outcome in found)
    }
    notes = tuple(dict.fromkeys(note for outcome in found for note in outcome.notes))
    return Trial(runs[0].source, runs[0].arm, runs[0].written, scores, notes, error)


def _chosen(trials: list[Trial], judge: str) -> Trial:
    merits = {}
    for trial in trials:
        name = "Silhouette" if judge == "silhouette" else next(iter(trial.scores), "")
        if name in trial.scores and (judge == "silhouette" or name not in SHAPE_SCORES):
            merits[trial] = statistics.fmean(trial.scores[name])
    if merits:
        return max(merits, key=merits.__getitem__)
    if len(trials) == 1 or all(trial.error for trial in trials):
        return trials[0]
    lacking = "a silhouette" if judge == "silhouette" else "true labels to be scored against"
    return replace(trials[0], scores={}, error=f"No setting can be chosen: none has {lacking}.")


def _table(score: str, trials: list[Trial], experiment: Experiment) -> ScoreTable:
    decimals = _DECIMALS.get(score, 3)
    sign = -1 if score in LOWER_IS_BETTER else 1
    rows: dict[str, dict[str, Cell]] = defaultdict(dict)
    for trial in trials:
        if values := trial.scores.get(score):
            unknown = None if trial.arm.seed_name else 0.0
            deviation = statistics.stdev(values) if len(values) > 1 else unknown
            cell = Cell(trial, statistics.fmean(values), deviation, decimals)
            rows[trial.source.name][trial.column] = cell
        elif trial.error:
            rows[trial.source.name][trial.column] = Cell(trial, None, None, decimals)
    cells: dict[tuple[str, str], Cell] = {}
    for data, row in rows.items():
        # Means that print the same are equally bold.
        merits = {m: sign * round(c.mean, decimals) for m, c in row.items() if c.mean is not None}
        top = max(merits.values(), default=0.0)
        cells |= {(data, m): replace(c, best=merits.get(m) == top) for m, c in row.items()}
    by_arm = sorted(cells.values(), key=lambda cell: experiment.arms.index(cell.trial.arm))
    return ScoreTable(
        score, tuple(rows), tuple(dict.fromkeys(c.trial.column for c in by_arm)), cells
    )
