"""Try counts until the clustering meets a goal, many times over, and sum up the trials."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.graph.similarity import Graph
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.silhouette import silhouette_widths
from peakscope.linalg.eigen import Eigenpairs
from peakscope.methods.spectral.stages import cluster
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False)
class GoalCheck:
    """How a clustering does on the goal, and which of its clusters do best."""

    labels: Ints
    score: float
    candidates: Ints


@dataclass(frozen=True, eq=False)
class Trials:
    """If no count meets the goal there are no counts and no ranking. `checks` are by count."""

    counts: Ints
    running_median: Floats
    running_mean: Floats
    candidate_frequency: Floats
    ranking: Ints
    checks: dict[int, GoalCheck]


@stage
def run_trials(
    space: MetricSpace,
    graph: Graph,
    spectrum: Eigenpairs,
    targets: tuple[int, ...] | None,
    goal: float,
    counts: range,
    n_trials: int,
    seed: int,
) -> Trials:
    """The goal is a number of `targets` in one cluster or, with no targets, a silhouette."""
    checks: dict[int, GoalCheck] = {}

    def meets_goal(count: int) -> bool:
        if count not in checks:
            with as_part("Trying counts", len(checks), len(counts)):
                labels = cluster(graph, spectrum, count, seed).labels
                checks[count] = (
                    _by_silhouette(space, labels)
                    if targets is None
                    else _by_targets(labels, targets)
                )
        return checks[count].score >= goal

    starts = np.random.default_rng(seed).integers(counts.start, counts.stop, n_trials).tolist()
    ends = {start: _descend(start, counts, meets_goal) for start in sorted(set(starts))}
    accepted = np.array([ends[start] for start in starts if ends[start]], np.int64)
    frequency = np.zeros(space.size)
    for count, times in zip(*np.unique(accepted, return_counts=True), strict=True):
        frequency += times * np.isin(checks[count].labels, checks[count].candidates)
    return Trials(
        counts=accepted,
        running_median=_running_median(accepted),
        running_mean=np.cumsum(accepted) / np.arange(1, len(accepted) + 1),
        candidate_frequency=frequency / max(1, len(accepted)),
        ranking=np.argsort(-frequency, kind="stable") if len(accepted) else np.empty(0, np.int64),
        checks=checks,
    )


def _descend(start: int, counts: range, meets_goal: Callable[[int], bool]) -> int:
    """The first count to meet the goal, going down from `start` and on from the top; else 0."""
    way = (*range(start, counts.start - 1, -1), *range(counts.stop - 1, start, -1))
    return next(filter(meets_goal, way), 0)


def _running_median(counts: Ints) -> Floats:
    trials = np.arange(1, len(counts) + 1)
    lower, upper, at_most = np.zeros((3, len(counts)))
    for count in np.unique(counts):
        at_most += np.cumsum(counts == count)
        lower[(lower == 0) & (2 * at_most >= trials)] = count
        upper[(upper == 0) & (2 * at_most > trials)] = count
    median: Floats = (lower + upper) / 2
    return median


def _by_targets(labels: Ints, targets: tuple[int, ...]) -> GoalCheck:
    held = np.bincount(labels[list(targets)])
    return GoalCheck(labels, int(held.max()), np.flatnonzero(held == held.max()))


@stage
def _by_silhouette(space: MetricSpace, labels: Ints) -> GoalCheck:
    if (measured := silhouette_widths(space, labels)) is None:
        return GoalCheck(labels, -np.inf, np.empty(0, np.int64))
    sampled, widths = measured
    sizes = np.bincount(sampled)
    means = np.where(sizes > 0, np.bincount(sampled, widths) / np.maximum(sizes, 1), -np.inf)
    return GoalCheck(labels, float(widths.mean()), np.flatnonzero(means == means.max()))
