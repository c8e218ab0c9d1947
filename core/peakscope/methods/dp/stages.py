"""From points to the decision graph: d_c, ρ, δ and λ."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.density.sums import counts_within, gaussian_sums, worth_approximating
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.distinct import Distinct, distinct_points
from peakscope.geometry.search.extent import diameter, distance_quantile, pair_distances
from peakscope.geometry.search.neighbours import Neighbours, visit_neighbours
from peakscope.geometry.search.ranking import falling_order, find_masters, ranks_of
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage

USUAL_PERCENT = 2.0
_MARGIN = 1e-9  # Keeps pairs at just d_c, of which a grid has many, inside it.
_LEAST_K, _MOST_K = 5, 64
_ROUNDING = 1e-13
_TRAILING_BITS = 19  # Of a float's 52; densities that differ before these are never tied.
_OFF_ROUND_NUMBERS = 0x5_A5A5  # Moves the edges between runs away from values such as 2.0.
_APPROXIMATE = (
    "Exact densities would take over a minute under this metric, so close points were summed as "
    "one and ρ is approximate, usually to 1% or better. The Euclidean metric is exact at this size."
)


@dataclass(frozen=True, eq=False)
class DecisionGraph:
    """One value a row.

    Attributes
    ----------
    rho, delta, master : the density; the distance to, and the row of, the nearest denser point.
    ranking : all rows by falling λ = ρ·δ, ties by row number. The densest is first.
    distinct : the distinct points. Later copies have δ = 0.
    place, master_place : where each distinct point is in the order of falling density, and for
        each such place, where its master is.
    """

    rho: Floats
    delta: Floats
    master: Ints
    ranking: Ints
    distinct: Distinct
    place: Ints
    master_place: Ints
    notes: tuple[str, ...]


@stage
def r_for_percent(space: MetricSpace, percent: float) -> float:
    """The r at which `percent` of the pairs of distinct points lie within d_c."""
    if diameter(space) == 0:
        return 1.0
    return min(1.0, distance_quantile(space, percent / 100) / diameter(space) * (1 + _MARGIN))


@stage
def percent_within(space: MetricSpace, dc: float) -> float:
    """The percentage of the pairs of distinct points that lie within `dc`."""
    distances = pair_distances(space)
    return 100 * float(np.mean(distances <= dc)) if len(distances) else 100.0


def default_k(size: int) -> int:
    return max(1, min(size - 1, max(_LEAST_K, round(size**0.5)), _MOST_K))


def cutoff_distance(space: MetricSpace, r: float) -> float:
    return r * diameter(space)


@stage
def decision_graph(space: MetricSpace, kernel: str, width: float) -> DecisionGraph:
    """`width` is d_c for the `gaussian` and `cutoff` kernels, and k for `knn`."""
    distinct = distinct_points(space)
    weights = distinct.counts.astype(np.float64)
    notes: tuple[str, ...] = ()
    if kernel == "knn":
        rho, notes = _knn_density(distinct, int(width))
    elif kernel == "cutoff":
        rho = counts_within(distinct.space, weights, width)
    else:
        approximate = worth_approximating(distinct.space, width)
        rho = gaussian_sums(distinct.space, weights, width, approximate)
        if approximate:
            notes = (_APPROXIMATE,)
    order = _settle_ties(rho)
    masters = find_masters(distinct, order)
    rho, place = rho[distinct.inverse], ranks_of(order).astype(np.int32)
    # Copies come last even where a given matrix puts other points at distance zero.
    product = np.full(len(rho), -1.0)
    product[distinct.rows] = (rho * masters.delta)[distinct.rows]
    product[distinct.rows[order[0]]] = np.inf
    master_place = place[distinct.inverse[masters.master[distinct.rows[order]]]]
    ranking = falling_order(product)
    return DecisionGraph(
        rho, masters.delta, masters.master, ranking, distinct, place, master_place, notes
    )


def _knn_density(distinct: Distinct, k: int) -> tuple[Floats, tuple[str, ...]]:
    counts, totals = distinct.counts, np.zeros(len(distinct.counts))
    has_copies = len(counts) < len(distinct.inverse)

    def add_up(rows: Ints, near: Neighbours) -> None:
        distance = near.distance
        if has_copies:
            copies = counts[near.index]
            nearer = counts[rows, None] - 1 + np.cumsum(copies, axis=1) - copies
            distance = distance * np.clip(k - nearer, 0, copies)
        totals[rows] = distance.sum(axis=1)

    if len(counts) == 1:
        return np.ones(1), ()
    visit_neighbours(distinct.space, min(k, len(counts) - 1), add_up)
    if totals.all():
        return k / totals, ()
    # Above every finite density, and the higher the more copies there are.
    least = totals[totals > 0].min() if totals.any() else 1.0
    note = (
        f"Some rows have {k} or more exact copies, so their kNN density would be infinite. "
        "They rank densest, by their number of copies. Raise Neighbours k to avoid this."
    )
    return k / np.where(totals > 0, totals, least * k / (counts + k)), (note,)


def _settle_ties(rho: Floats) -> Ints:
    """Make densities equal that differ only by rounding; give the order of falling density.

    The same terms summed in another order, as at mirrored points of a grid, would otherwise
    decide by chance what row numbers are meant to decide.
    """
    order = falling_order(rho)
    ranked = rho[order]
    gaps = ranked[:-1] - ranked[1:]
    close = gaps <= _ROUNDING * ranked[1:]
    if not gaps[close].any():
        return order
    # A run also ends where the leading bits change, so that it cannot drift.
    leading = (ranked.view(np.int64) + _OFF_ROUND_NUMBERS) >> _TRAILING_BITS
    starts = np.concatenate([[True], ~close | (leading[:-1] != leading[1:])])
    last = np.append(np.flatnonzero(starts)[1:], len(ranked)) - 1
    rho[order] = ranked[last][np.cumsum(starts) - 1]
    return falling_order(rho)
