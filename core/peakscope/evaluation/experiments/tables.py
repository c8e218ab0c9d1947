"""From runs to tables: means, deviations, choices among settings, and who is best."""

import statistics
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from peakscope.evaluation.experiments.plan import (
    AUTO,
    TRUE_COUNT,
    Arm,
    Experiment,
    Run,
    Source,
    spelled,
)
from peakscope.evaluation.experiments.ranks import MeanRanks, ranking_of
from peakscope.evaluation.experiments.store import RunRecord
from peakscope.evaluation.scores import CROSS_VALIDATED, LOWER_IS_BETTER, SHAPE_SCORES
from peakscope.methods.parameters import Settings

CHOSEN_BY_LABELS, COUNT_FROM_LABELS, SHOWN_LABELS = "†", "‡", "§"
_MEAN_RANK = "Mean rank"
_PAIRING_SCORES = ("ARI", "AMI", "NMI", "FMI")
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
    automatic: Settings  # What the method chose for itself, with the first seed.

    @property
    def varied(self) -> Settings:
        """Its values of the settings that the grid has several of."""
        grid = self.arm.grid
        return {name: value for name, value in self.written.items() if len(grid[name]) > 1}

    @property
    def chosen(self) -> str:
        """The combination that won, if the table shows only the best of a grid."""
        if self.arm.choose == "each" or self.error:
            return ""
        return spelled(
            {
                n: self.automatic.get(n, v) if v in (AUTO, None) else v
                for n, v in self.varied.items()
            }
        )

    @property
    def column(self) -> str:
        """The name it has in a table, with marks for what the true labels gave away."""
        name = self.arm.title
        if self.varied and self.arm.choose == "each":
            name += f" ({spelled(self.varied)})"
        signs = {
            CHOSEN_BY_LABELS: self.chosen_by_labels,
            COUNT_FROM_LABELS: self.told_count,
            SHOWN_LABELS: self.arm.method.needs_labels,
        }
        return f"{name} {''.join(sign for sign, applies in signs.items() if applies)}".rstrip()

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
    """`mean` is None for a failure; `deviation` also for one seed, or no randomness."""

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


class Printed(NamedTuple):
    """A cell as a table shows it."""

    text: str
    best: bool = False
    is_number: bool = False


ABSENT = Printed("–")


@dataclass(frozen=True)
class ScoreTable:
    """One score, by data set and method. A pair is absent where the score does not apply."""

    score: str
    data: tuple[str, ...]
    methods: tuple[str, ...]
    cells: Mapping[tuple[str, str], Cell]
    methods_run_down: bool = False

    @cached_property
    def ranking(self) -> MeanRanks | None:
        """Over the data sets on which every method has a score, as printed."""
        sign, complete = -1 if self.score in LOWER_IS_BETTER else 1, []
        for data in self.data:
            row = [self.cells.get((data, method)) for method in self.methods]
            means = [sign * round(c.mean, c.decimals) for c in row if c and c.mean is not None]
            if len(means) == len(row):
                complete.append(means)
        return ranking_of(self.methods, complete)

    def laid_out(self) -> tuple[list[str], list[tuple[str, list[Printed]]]]:
        """The header and the named rows."""
        if self.methods_run_down:
            corner, names = "Method", list(self.methods)
            columns = [(d, [self.cells.get((d, m)) for m in names]) for d in self.data]
        else:
            corner, names = "Data", list(self.data)
            columns = [(m, [self.cells.get((d, m)) for d in names]) for m in self.methods]
        ranks = {m: Printed(f"{rank:.2f}", False, True) for m, rank in self._mean_ranks().items()}
        header, printed = [corner], []
        for title, cells in columns:
            header.append(title)
            printed.append([_printed(cell) for cell in cells] + [ranks.get(title, ABSENT)])
            if any(chosen := [cell.trial.chosen if cell else "" for cell in cells]):
                header.append("Parameters")
                printed.append([Printed(text) for text in [*chosen, ""]])
        if ranks and corner == "Method":
            header.append(_MEAN_RANK)
            printed.append([ranks[method] for method in names])
        elif ranks:
            names.append(_MEAN_RANK)
        return header, [(name, [column[i] for column in printed]) for i, name in enumerate(names)]

    def _mean_ranks(self) -> Mapping[str, float]:
        return self.ranking.mean_ranks if self.ranking else {}


def _printed(cell: Cell | None) -> Printed:
    return Printed(cell.text, cell.best, cell.mean is not None) if cell else ABSENT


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
    headlines = [next(iter(trial.scores or _possible_scores(trial))) for trial in shown]
    tables = [
        _table(name, shown, experiment) for name in dict.fromkeys(experiment.scores or headlines)
    ]
    filled = [table for table in tables if table.cells]
    if not filled:  # Dashes, beside a protocol that says why.
        names = tuple(source.name for source in experiment.sources)
        filled = [ScoreTable("Score", names, tuple(arm.title for arm in experiment.arms), {})]
    # Of data sets and methods the longer list runs down, in all the tables alike.
    down = max(len(t.methods) for t in filled) > max(len(t.data) for t in filled)
    turned = tuple(replace(table, methods_run_down=down) for table in filled)
    return Report(experiment, turned, tuple(shown), tuple(failed))


def _possible_scores(trial: Trial) -> tuple[str, ...]:
    """The scores that a trial would have had if it had not failed, the headline first."""
    dataset = trial.source.dataset
    if dataset.kind == "bags":
        return (CROSS_VALIDATED,)
    if not dataset.class_names:
        return SHAPE_SCORES
    if trial.arm.method.needs_labels:
        return ("Accuracy", *_PAIRING_SCORES, *SHAPE_SCORES)
    return (*_PAIRING_SCORES, "Matched accuracy", *SHAPE_SCORES)


def _trial(runs: list[Run], outcomes: Mapping[Run, RunRecord]) -> Trial:
    found = [outcomes[run] for run in runs]
    error = next((outcome.error for outcome in found if outcome.error), "")
    scores = {
        name: [value for outcome in found for value in outcome.scores[name]]
        for name in found[0].scores
        if all(name in outcome.scores for outcome in found)
    }
    notes = tuple(dict.fromkeys(note for outcome in found for note in outcome.notes))
    return Trial(
        runs[0].source, runs[0].arm, runs[0].written, scores, notes, error, found[0].chosen
    )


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
            deviation = statistics.stdev(values) if len(values) > 1 else None
            cell = Cell(trial, statistics.fmean(values), deviation, decimals)
            rows[trial.source.name][trial.column] = cell
        elif trial.error and score in _possible_scores(trial):
            rows[trial.source.name][trial.column] = Cell(trial, None, None, decimals)
    cells: dict[tuple[str, str], Cell] = {}
    for name, row in rows.items():
        # Means that print the same are equally bold.
        merits = {m: sign * round(c.mean, decimals) for m, c in row.items() if c.mean is not None}
        top = max(merits.values(), default=0.0)
        cells |= {(name, m): replace(c, best=merits.get(m) == top) for m, c in row.items()}
    by_arm = sorted(cells.values(), key=lambda cell: experiment.arms.index(cell.trial.arm))
    methods = tuple(dict.fromkeys(cell.trial.column for cell in by_arm))
    # Data that no method takes keeps its row, of dashes.
    run = {trial.source.name for trial in trials}
    data = tuple(s.name for s in experiment.sources if s.name in rows or s.name not in run)
    return ScoreTable(score, data, methods, cells)
