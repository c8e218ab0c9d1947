"""Feedback spectral clustering's parameters and result."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.dataset import Dataset
from peakscope.geometry.silhouette import silhouette_rows
from peakscope.methods.contract import Method
from peakscope.methods.feedback.stages import Trials, run_trials
from peakscope.methods.fit_call import FitCall, listing
from peakscope.methods.graph_settings import (
    GRAPH_PARAMETERS,
    GRAPH_SWEEP_LIMITS,
    GraphResult,
    graph_for,
    joining_controls,
)
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Number, Rows, Settings
from peakscope.methods.spectral.method import RANDOM_STATE, count_span
from peakscope.methods.spectral.stages import cluster, clustering_notes, spectrum_for
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage

_USUAL_THRESHOLD, _USUAL_MOST_CLUSTERS = 4, 19  # The paper's threshold, and our highest count.
_USUAL_SILHOUETTE = 0.25


@dataclass(frozen=True, eq=False, kw_only=True)
class FeedbackResult(GraphResult):
    """`labels` and `n_clusters` are those of the weighted mean.

    Attributes
    ----------
    goal_met : if false, curves and ranking are empty, and both clusterings are the nearest miss.
    counts, running_median, running_mean : the accepted count, and both curves, trial by trial.
    median_count, median_labels : the clustering at the final median.
    candidate_frequency : the share of trials in which each row was in the candidate group.
    ranking : the rows by falling frequency.
    marks : all rows, if the data's labels are only the marks that the targets came from.
    """

    goal_met: bool
    n_clusters: int
    counts: Ints
    running_median: Floats
    running_mean: Floats
    median_count: int
    median_labels: Ints
    candidate_frequency: Floats
    ranking: Ints
    eigenvalues: Floats
    marks: Ints | None = None

    def shown_rows(self) -> Ints | None:
        return self.marks

    def columns(self) -> dict[str, NDArray[Any]]:
        return {"candidate_frequency": self.candidate_frequency} if self.goal_met else {}


def _compute(dataset: Dataset, settings: Settings) -> FeedbackResult:
    size, seed = dataset.size, settings["random_state"]
    targets = settings["targets"] or None
    if targets and targets[-1] >= size:
        raise ValueError(f"Target row {targets[-1]} does not exist: rows run from 0 to {size - 1}.")
    space, built = metric_space(dataset, settings), graph_for(dataset, settings)
    graph, chosen, notes = built.graph, dict(built.chosen), list(built.notes)
    goal = settings["threshold" if targets else "silhouette"]
    if goal is None and targets:
        chosen["threshold"] = goal = min(_USUAL_THRESHOLD, len(targets))
    elif goal is None:
        chosen["silhouette"] = goal = _USUAL_SILHOUETTE
    if not targets and (sampled := len(silhouette_rows(space))) < size:
        notes.append(f"The silhouette is measured on a sample of {sampled:,} rows.")
    least, most = settings["min_clusters"], settings["max_clusters"]
    if most is None:
        chosen["max_clusters"] = most = min(
            size, max(least, min(_USUAL_MOST_CLUSTERS, math.isqrt(size)))
        )
    counts = range(min(least, most, size), min(most, size) + 1)
    if least > most or most > size:
        notes.append(f"Only counts from {counts[0]} to {counts[-1]} can be tried.")
    spectrum = spectrum_for(graph, counts[-1])
    trials = run_trials(space, graph, spectrum, targets, goal, counts, settings["n_trials"], seed)
    if goal_met := len(trials.counts) > 0:
        finals = [int(curve[-1] + 0.5) for curve in (trials.running_mean, trials.running_median)]
    else:
        finals = [max(counts, key=lambda count: trials.checks[count].score)] * 2
        notes.append(_failure(trials, counts, finals[0], goal, bool(targets)))
    by_mean, by_median = (cluster(graph, spectrum, count, seed) for count in finals)
    controls = joining_controls(settings)
    notes += clustering_notes(graph, spectrum, finals[0], by_mean.n_clusters, controls)
    return FeedbackResult(
        labels=by_mean.labels,
        chosen=chosen,
        notes=tuple(notes),
        graph=graph,
        goal_met=goal_met,
        n_clusters=by_mean.n_clusters,
        counts=trials.counts,
        running_median=trials.running_median,
        running_mean=trials.running_mean,
        median_count=by_median.n_clusters,
        median_labels=by_median.labels,
        candidate_frequency=trials.candidate_frequency,
        ranking=trials.ranking,
        eigenvalues=spectrum.values,
        marks=_marks(dataset, targets),
    )


@stage
def _marks(dataset: Dataset, targets: tuple[int, ...] | None) -> Ints | None:
    """Labels of two values, one of which only targets have, say nothing about clusters."""
    if not targets or dataset.classes is None or len(dataset.class_names) > 2:
        return None
    others = np.delete(dataset.classes, targets)
    are_marks = any(code not in others for code in range(len(dataset.class_names)))
    return np.arange(dataset.size) if are_marks else None


def _failure(trials: Trials, counts: range, nearest: int, goal: float, marked: bool) -> str:
    aim = f"{goal} targets in one cluster" if marked else f"a silhouette of {goal:.3g}"
    words = [f"No count from {counts[0]} to {counts[-1]} meets the goal of {aim}."]
    if math.isfinite(best := trials.checks[nearest].score):
        words.append(f"Shown is the closest: {best:.3g}, with {nearest} clusters.")
    words.append("Lower Threshold t or mark more rows." if marked else "Lower Silhouette goal.")
    return " ".join(words)


def _fit_call(dataset: Dataset, settings: Settings) -> FitCall:
    if not (rows := settings["targets"]):
        return FitCall()
    mask = ("targets = np.zeros(data.size, dtype=bool)", f"targets[{listing(rows)}] = True")
    return FitCall(mask, "data.X, targets")


METHOD = Method(
    key="feedback",
    title="Feedback spectral clustering",
    summary="Finds the number of clusters from a goal. Each trial starts at a random count and "
    "lowers it until one cluster holds enough marked rows. Rows that often share that cluster "
    "are ranked as candidates.",
    use_when="Use it when a few rows are marked and you want more like them.",
    kinds=("points", "distances"),
    parameters=(
        Number(
            name="threshold",
            label="Threshold t",
            effect="How many target rows one cluster must hold. Higher gives fewer clusters.",
            applies=lambda settings: bool(settings.get("targets")),
            span=lambda _, settings: (1, max(2, len(settings.get("targets") or ()))),
            low=1,
            whole=True,
        ),
        Number(
            name="n_trials",
            label="Trials",
            effect="More trials give steadier curves and a finer ranking.",
            default=100,
            span=lambda *_: (1, 500),
            low=1,
            high=1_000_000,
            whole=True,
        ),
        Number(
            name="min_clusters",
            label="Fewest clusters",
            effect="The lowest count that a trial may reach.",
            default=2,
            span=count_span,
            low=1,
            whole=True,
        ),
        Number(
            name="max_clusters",
            label="Most clusters",
            effect="The highest count at which a trial may start.",
            span=count_span,
            low=1,
            whole=True,
        ),
        Rows(name="targets", label="Target rows", effect="The marked rows that the goal counts."),
        Number(
            name="silhouette",
            label="Silhouette goal",
            effect="With no target rows, a count is accepted when its silhouette is at least this.",
            applies=lambda settings: not settings.get("targets"),
            span=lambda *_: (0, 1),
            low=-1,
            high=1,
        ),
        *GRAPH_PARAMETERS,
        RANDOM_STATE,
    ),
    compute=_compute,
    relies_on="graph",
    estimator="FeedbackSpectral",
    fit_call=_fit_call,
    needs_goal=True,
    sweep_limits=GRAPH_SWEEP_LIMITS,
)
