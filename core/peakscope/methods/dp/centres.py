"""From the decision graph to clusters: centres, labels and halo."""

import math
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.density.sums import border_densities
from peakscope.methods.dp.stages import DecisionGraph
from peakscope.runtime.arrays import Flags, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.stages import stage

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Centres:
    """Rows by falling λ, the densest always among them."""

    rows: Ints
    notes: tuple[str, ...] = ()


def count_for_share(u: float, size: int) -> int:
    """max(1, ⌊u·n⌋), with 0.29 · 100 taken as 29."""
    return max(1, math.floor(u * size * (1 + _ROUNDING)))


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
        note = (
            "No point reaches the least density and distance, so the densest is the only centre. "
            "Lower them."
        )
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
    picked = np.unique(distinct.rows[distinct.inverse[list(rows)]])
    centres = _by_falling_product(graph, picked)
    if len(centres.rows) == len(picked):
        return centres
    note = "The densest point is always a centre, so it was added to those that were picked."
    return Centres(centres.rows, (note,))


def peaks_of(graph: DecisionGraph, labels: Ints) -> tuple[int, ...]:
    """The row with the largest λ in each cluster of `labels`, in row order."""
    best = np.full(labels.max() + 1, len(labels))
    np.minimum.at(best, labels[graph.ranking], np.arange(len(labels)))
    return tuple(sorted(graph.ranking[best].tolist()))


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
