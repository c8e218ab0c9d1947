"""From points to sub-clusters. A *k-list* is a point and its k − 1 nearest others.

Everything here is numbered by distinct point, not by original row.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.metric import MetricSpace, as_space
from peakscope.geometry.search.distinct import Distinct, distinct_points
from peakscope.geometry.search.neighbours import (
    KEPT_AT_ONCE,
    Neighbours,
    nearest_neighbours,
    visit_neighbours,
)
from peakscope.geometry.search.ranking import Masters, falling_order, find_masters
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import in_parallel


@dataclass(frozen=True, eq=False)
class Sweep:
    """The k that were `tried`, the number of peaks at each, and the `k` that they point to."""

    tried: Ints
    peak_counts: Ints
    k: int


@dataclass(frozen=True, eq=False)
class SubClusters:
    """Sub-cluster c has the peak `peaks[c]` and `edge_counts[c]` childless points.

    `border_lists` holds each point's k_b − 1 nearest others.
    """

    rho: Floats
    parent: Ints
    peaks: Ints
    labels: Ints
    theta: Floats
    edge_counts: Ints
    border_lists: Ints


@stage
def scaled_points(X: Floats) -> Distinct:
    """The distinct rows, with each feature scaled to [0, 1]."""
    points = as_space(X, "euclidean").points
    low = points.min(axis=0)
    spread = points.max(axis=0) - low
    return distinct_points(
        MetricSpace((points - low) / np.where(spread > 0, spread, 1), "euclidean")
    )


def largest_k(size: int) -> int:
    return math.isqrt(size - 1) + 1 if size > 200 else min(size, max(15, (size + 5) // 10))


@stage
def sweep_k(space: MetricSpace) -> Sweep:
    """k is the rounded mean of those that give the commonest number of peaks."""
    limit = largest_k(space.size)
    tried = np.arange(min(2, limit), limit + 1, math.ceil(limit / 20))
    _, parents, _ = _climb(space, tried)
    counts = np.count_nonzero(parents < 0, axis=0)
    best = tried[counts == np.bincount(counts).argmax()]
    return Sweep(tried, counts, int((2 * best.sum() + len(best)) // (2 * len(best))))


@stage
def sub_clusters(space: MetricSpace, k: int) -> SubClusters:
    densities, parents, short_lists = _climb(space, np.array([k]))
    rho, parent = densities[:, 0], parents[:, 0].astype(np.int64)
    peaks = np.flatnonzero(parent < 0)
    labels, theta = np.empty(space.size, np.int64), np.ones(space.size)
    labels[peaks] = np.arange(len(peaks))
    _descend(falling_order(rho), parent, rho, labels, theta)
    childless = np.ones(space.size, bool)
    childless[parent[parent >= 0]] = False
    others = max(0, min((k + 1) // 2, _longest_border_list(space.size)) - 1)
    border_lists = np.ascontiguousarray(short_lists[:, :others])
    edge_counts = np.bincount(labels[childless])
    return SubClusters(rho, parent, peaks, labels, theta, edge_counts, border_lists)


@stage
def decision_masters(points: Distinct, parts: SubClusters) -> Masters:
    """δ for a decision graph, by original row. The clustering itself does not need it."""
    return find_masters(points, falling_order(parts.rho))


def _longest_border_list(size: int) -> int:
    return 2 * int(math.log(size))


def _climb(space: MetricSpace, ks: Ints) -> tuple[Floats, Ints, Ints]:
    """ρ and the parent of each point for each of the rising `ks`, and the start of its list.

    Whole lists would take n·√n memory. The start of one holds nearly every parent, and only the
    points that still look like peaks get their lists again.
    """
    size, longest = space.size, int(ks[-1]) - 1
    rho, parents = np.ones((size, len(ks))), np.full((size, len(ks)), -1, np.int32)
    short = np.empty((size, min(longest, _longest_border_list(size))), np.int32)
    if longest == 0:
        return rho, parents, short

    def measure(rows: Ints, near: Neighbours) -> None:
        _densities(rows, near.distance, ks, rho)
        short[rows] = near.index[:, : short.shape[1]]

    def look_near(start: int, stop: int) -> None:
        _parents(np.arange(start, stop), short[start:stop], ks, rho, parents)

    def look_far(rows: Ints, near: Neighbours) -> None:
        _parents(rows, near.index.astype(np.int32), ks, rho, parents)

    _visit_lists(space, longest, measure)
    in_parallel("Finding peaks", size, look_near, 8192)
    undecided = np.flatnonzero((parents[:, ks - 1 > short.shape[1]] < 0).any(axis=1))
    if len(undecided):
        _visit_lists(space, longest, look_far, undecided)
    return rho, parents, short


def _visit_lists(
    space: MetricSpace,
    others: int,
    visit: Callable[[Ints, Neighbours], None],
    rows: Ints | None = None,
) -> None:
    """Where the lists fit in memory, one search serves every k. They may be longer than asked."""
    shared = max(others, largest_k(space.size) - 1)
    if space.size * shared > KEPT_AT_ONCE:
        visit_neighbours(space, others, visit, rows)
        return
    near = nearest_neighbours(space, shared)
    if rows is None:
        visit(np.arange(space.size), near)
    else:
        visit(rows, Neighbours(near.index[rows], near.distance[rows]))


@kernel()
def _densities(rows: Ints, distance: Floats, ks: Ints, rho: Floats) -> None:
    for i in range(len(rows)):
        total, summed = 0.0, 0
        for column in range(len(ks)):
            for place in range(np.uint64(summed), np.uint64(ks[column] - 1)):
                total += distance[i, place]
            summed = ks[column] - 1
            # Distinct points can be so close that their distance rounds to zero.
            rho[rows[i], column] = ks[column] / max(total, 1e-200)


@kernel()
def _parents(rows: Ints, lists: Ints, ks: Ints, rho: Floats, parents: Ints) -> None:
    for i in range(len(rows)):
        for column in range(len(ks)):
            for place in range(min(ks[column] - 1, lists.shape[1])):
                if rho[lists[i, place], column] > rho[rows[i], column]:
                    parents[rows[i], column] = lists[i, place]
                    break


@kernel()
def _descend(order: Ints, parent: Ints, rho: Floats, labels: Ints, theta: Floats) -> None:
    for i in order:
        if parent[i] >= 0:
            labels[i] = labels[parent[i]]
            theta[i] = theta[parent[i]] * rho[i] / rho[parent[i]]
