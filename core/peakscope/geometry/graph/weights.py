"""The graph that is used when no σ is given."""

import math

import numpy as np

from peakscope.geometry.graph.edges import USUAL_K, Edges, neighbour_lists
from peakscope.geometry.metric import MetricSpace
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import in_parallel

SHARPNESS = 4.0
_FLOOR = 1e-6
_MOST_K, _MOST_ARCS = 60, 300_000


def squared(space: MetricSpace, distance: Floats) -> Floats:
    """The D in exp(−D / 2σ²): the squared distance, or under cosine 1 − cos itself."""
    return distance if space.metric == "cosine" else distance * distance


@stage
def usual_k(space: MetricSpace) -> int:
    """√n, from 10 to 60; less on very large data, and where neighbours spread in many directions.

    There a wide neighbourhood soon takes in other clusters.
    """
    most = min(_MOST_K, _MOST_ARCS / space.size)
    if min(most, math.sqrt(space.size)) <= USUAL_K:
        return USUAL_K
    near = squared(space, neighbour_lists(space, USUAL_K).distance)
    logs = np.log(near[near[:, 0] > 0])
    # One over the intrinsic dimension (Levina & Bickel, NIPS 2004).
    flatness = float(np.mean(logs[:, -1:] - logs[:, :-1])) / 2 if len(logs) else 1
    return max(USUAL_K, int(min(most, math.sqrt(space.size) * min(1, 2.5 * flatness) ** 2)))


def local_weights(space: MetricSpace, edges: Edges, k: int | None) -> tuple[Floats, Floats]:
    """A weight for each edge, at most 1, and the width of each point.

    An edge is strong where it is short beside the widths of its ends, where they are in a dense
    region and, in a graph of `k` neighbours, where they have many neighbours in common.
    """
    found = neighbour_lists(space, max(k or 0, USUAL_K))
    count = min(max(k or 0, USUAL_K), space.size - 1)
    reach = np.sqrt(squared(space, found.distance[:, count - 1])) if count else np.ones(1)
    # Copies of one point have no reach of their own. They count as densest, not as infinitely so.
    reach = np.where(reach > 0, reach, reach[reach > 0].min() if reach.any() else 1)
    density = np.clip(np.median(reach) / reach, 1e-3, 1e3)
    width = reach * np.clip(density**0.25, 2 / 3, 3 / 2)
    pull = density**1.25
    # Small neighbourhoods give a noisy measure, which would break the graph into crumbs.
    firmness = min(1, count / 20)
    weight, apart = np.empty(len(edges.index)), squared(space, edges.length)

    def weigh(start: int, stop: int) -> None:
        lists = (found.index, count if k else 0)
        ends = (edges.start, edges.index, start, stop)
        _weigh(*ends, apart, width, pull, *lists, firmness, weight)

    per_row = (len(weight) // space.size + 1) * (count + 20)
    in_parallel("Weighing edges", space.size, weigh, 2_000_000 // per_row)
    weight /= weight.max(initial=0)
    return weight, width


@kernel()
def _weigh(
    start: Ints,
    index: Ints,
    first: int,
    stop: int,
    apart: Floats,
    width: Floats,
    pull: Floats,
    neighbours: Ints,
    count: int,
    firmness: float,
    weight: Floats,
) -> None:
    listed, by_shared = np.zeros(len(width), np.uint8), np.empty(count + 2)
    for shared in range(count + 2):
        by_shared[shared] = 5 * np.log((shared + 0.5) / (count + 1)) if count else 0.0
    for row in range(first, stop):
        listed[row] = 1
        for place in range(count):
            listed[neighbours[row, place]] = 1
        for entry in range(start[row], start[row + 1]):
            other = index[entry]
            shared = 1 if listed[other] else 0
            for place in range(count):
                shared += listed[np.uint64(neighbours[other, place])]
            ratio = apart[entry] / (width[row] * width[other])
            likeness = np.exp(firmness * (by_shared[shared] - SHARPNESS * ratio * np.sqrt(ratio)))
            floor = _FLOOR / np.sqrt(1 + min(ratio, 1e6))
            weight[entry] = max(likeness, floor) * (pull[row] * pull[other])
        listed[row] = 0
        for place in range(count):
            listed[neighbours[row, place]] = 0
