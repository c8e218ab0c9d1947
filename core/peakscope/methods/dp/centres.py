"""From the decision graph to clusters: centres, labels and halo."""

import math
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.density.sums import border_densities
from peakscope.methods.dp.stages import DecisionGraph
from peakscope.runtime.arrays import Flags, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.stages import stage

_MOST_AUTOMATIC = 1000
_FAINTEST_GAP = 0.4


@dataclass(frozen=True, eq=False)
class Centres:
    """Rows by falling λ, the densest always among them."""

    rows: Ints
    notes: tuple[str, ...] = ()


def count_for_share(u: float, size: int) -> int:
    """max(1, ⌊u·n⌋), with 0.29 · 100 taken as 29."""
    return max(1, math.floor(u * size * (1 + 1e-12)))


@stage
def clearest_gap(graph: DecisionGraph) -> int:
    """The count at the clearest gap in sorted λ, leaving out the gap after the first value.

    A gap is the logarithm of the factor by which λ falls. It is clearer if the centres also stand
    above the next points in δ, and the later it comes, because sorted values crowd together.
    """
    size = len(graph.place)
    if size <= 10 and len(graph.rho) >= 2 * size:  # A few values, repeated: λ falls to zero.
        return size
    counts = np.arange(2, min(size - 1, max(size // 5, 4), _MOST_AUTOMATIC) + 1)
    if len(counts) == 0:
        return 1
    top = graph.ranking[: min(size, counts[-1] + 5)]
    log_delta = np.log(np.maximum(graph.delta[top], 1e-300))
    log_product = np.log(graph.rho[top]) + log_delta
    following = log_delta[np.minimum(counts[:, None] + np.arange(5), len(top) - 1)].max(axis=1)
    clearance = np.maximum(np.minimum.accumulate(log_delta)[counts - 1] - following, 0)
    gaps = log_product[counts - 1] - log_product[counts]
    clarity = (gaps + clearance / 2) * np.minimum(counts, 50) ** 0.3
    if clarity.max() < _FAINTEST_GAP:
        return 1
    # Unevenly spaced clusters leave gaps among the centres too. A later gap that is half as clear
    # wins if it sets apart a group of points, not just one straggler.
    best = counts[clarity.argmax()]
    later = (counts > best + 1) & (clearance > math.log(1.5)) & (clarity > clarity.max() / 2)
    return int(counts[later].max(initial=best))


@stage
def top_centres(graph: DecisionGraph, count: int) -> Centres:
    most = len(graph.place)
    if count <= most:
        return Centres(graph.ranking[:count])
    note = f"{count:,} clusters were asked for, but the number of distinct points is {most:,}."
    return Centres(graph.ranking[:most], (note,))


@stage
def centres_above(graph: DecisionGraph, rho_min: float, delta_min: float) -> Centres:
    passed = (graph.rho >= rho_min) & (graph.delta >= delta_min)
    if not passed.any():
        note = "No point reaches the thresholds, so the densest is the only centre. Lower them."
        return Centres(graph.ranking[:1], (note,))
    return _by_falling_product(graph, np.flatnonzero(passed & (graph.delta > 0)))


@stage
def picked_centres(graph: DecisionGraph, rows: tuple[int, ...]) -> Centres:
    """A copy stands for its first twin, so that equal points stay in one cluster."""
    if rows and max(rows) >= len(graph.rho):
        raise ValueError(
            f"Row {max(rows):,} cannot be a centre: the rows are 0 to {len(graph.rho) - 1:,}."
        )
    distinct = graph.distinct
    return _by_falling_product(graph, np.unique(distinct.rows[distinct.inverse[list(rows)]]))


def _by_falling_product(graph: DecisionGraph, rows: Ints) -> Centres:
    rows = rows[rows != graph.ranking[0]]
    order = np.argsort(-graph.rho[rows] * graph.delta[rows], kind="stable")
    return Centres(np.concatenate([graph.ranking[:1], rows[order]]))


@stage
def assign(graph: DecisionGraph, centres: Centres) -> Ints:
    """Each row's label: c for `centres.rows[c]`, and for any other row its master's."""
    inverse = graph.distinct.inverse
    by_place = np.full(len(graph.place), -1, np.int32)
    by_place[graph.place[inverse[centres.rows]]] = np.arange(len(centres.rows))
    labels = np.empty(len(inverse), np.int64)
    _inherit(by_place, graph.master_place, graph.place, inverse, labels)
    return labels


@kernel()
def _inherit(by_place: Ints, master_place: Ints, place: Ints, inverse: Ints, labels: Ints) -> None:
    for at in range(len(by_place)):
        if by_place[at] < 0:
            by_place[at] = by_place[master_place[at]]
    for row in range(len(labels)):
        labels[row] = by_place[place[inverse[row]]]


@stage
def find_halo(graph: DecisionGraph, labels: Ints, dc: float) -> Flags:
    """The rows less dense than their cluster's border."""
    distinct = graph.distinct
    borders = border_densities(distinct.space, labels[distinct.rows], graph.rho[distinct.rows], dc)
    return graph.rho < borders[labels]
