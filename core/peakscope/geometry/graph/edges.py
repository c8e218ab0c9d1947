"""Which points the similarity graph joins."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import (
    Neighbours,
    nearest_in_other_group,
    nearest_neighbours,
    neighbours_of,
)
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import tracked
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import in_parallel

USUAL_K = 10
_BRIDGE_ROWS = 3000
_TIE_TOLERANCE = 1e-9  # Scaling the features leaves equal distances this close, or closer.
_LIST_GROWTH = 4
_LISTED_AT_ONCE = 2**22
_SAMPLED_PAIRS = 50_000
_NANOSECONDS_A_PIECE = 2**23
_BYTES_PER_ENTRY = 80  # An edge's share of the graph and of all that is built on it, at the peak.
_LOWER_K, _LOWER_EPSILON = "Lower Neighbours k.", "Lower Radius ε."


@dataclass(frozen=True, eq=False)
class Edges:
    """Row i is joined to `index[start[i]:start[i + 1]]` (int32), at distances `length`."""

    start: Ints
    index: Ints
    length: Floats

    def keeping(self, kept: Flags) -> "Edges":
        start = np.concatenate([[0], np.cumsum(kept)])[self.start]
        return Edges(start, self.index[kept], self.length[kept])

    def sums(self, values: Floats) -> Floats:
        """For each point, the sum of its edges' `values`."""
        sums, linked = np.zeros(len(self.start) - 1), np.diff(self.start) > 0
        sums[linked] = np.add.reduceat(values, self.start[:-1][linked])
        return sums

    def product_of_ends(self, values: Floats) -> Floats:
        """For each edge, the product of its two points' `values`."""
        product: Floats = np.repeat(values, np.diff(self.start))
        product *= values.take(self.index)
        return product


def neighbour_lists(space: MetricSpace, k: int) -> Neighbours:
    """More than k neighbours each, in a few sizes, so that most moves of k need no new search."""
    listed = USUAL_K
    while listed < k:
        listed *= 2
    _require_room(space.size * min(listed, space.size), f"A graph with k = {k:,}", _LOWER_K)
    return nearest_neighbours(space, listed + 1)


@stage
def neighbour_edges(space: MetricSpace, k: int, mutual: bool) -> Edges:
    """Pairs in which either point (if `mutual`, each) is among the other's k nearest."""
    found = neighbour_lists(space, k)
    index, length = found.index[:, :k], found.distance[:, :k]
    start = np.arange(space.size + 1) * index.shape[1]
    return _symmetric(Edges(start, index.astype(np.int32).ravel(), length.flatten()), mutual)


@stage
def neighbour_edges_with_ties(space: MetricSpace, k: int, mutual: bool) -> Edges:
    """`neighbour_edges`, with every point that is as near as the k-th, whatever its row.

    Only a tie too wide to list, among hundreds of points on small data, is cut by row number.
    """
    found = neighbour_lists(space, k)
    if k >= space.size - 1:
        return neighbour_edges(space, k, mutual)
    radius = found.distance[:, k - 1] * (1 + _TIE_TOLERANCE)
    if (found.distance[:, k] > radius).all():
        return neighbour_edges(space, k, mutual)
    longest = max(_LIST_GROWTH * found.index.shape[1], _LISTED_AT_ONCE // space.size)
    arcs = _arcs_within(space, radius, found, longest, f"A graph with k = {k:,}", _LOWER_K)
    return _symmetric(arcs, mutual)


@stage
def all_edges(space: MetricSpace) -> Edges:
    size = space.size
    _require_room(size**2, f"A full graph on {size:,} points", "Set Graph to knn.")
    index, length = np.empty((size, size - 1), np.int32), np.empty((size, size - 1))

    def fill(start: int, stop: int) -> None:
        others = np.arange(size - 1)
        index[start:stop] = others + (others >= np.arange(start, stop)[:, None])
        length[start:stop] = np.take_along_axis(space.block(start, stop), index[start:stop], 1)

    in_parallel("Measuring distances", size, fill, _NANOSECONDS_A_PIECE // (size * space.cost))
    return Edges(np.arange(size + 1) * (size - 1), index.ravel(), length.ravel())


@stage
def edges_within(space: MetricSpace, epsilon: float) -> Edges:
    """Pairs at most `epsilon` apart."""
    size, work = space.size, f"A graph with ε = {epsilon:.3g}"
    pairs = np.random.default_rng(0).integers(size, size=(2, min(size**2, _SAMPLED_PAIRS)))
    share = (np.sum(space.between(*pairs) <= epsilon) - 1) / pairs.shape[1]
    _require_room(size**2 * share, work, _LOWER_EPSILON)
    found = neighbour_lists(space, _LIST_GROWTH * USUAL_K)
    arcs = _arcs_within(space, np.full(size, epsilon), found, size, work, _LOWER_EPSILON)
    return _symmetric(arcs, False)


def _arcs_within(
    space: MetricSpace, radius: Floats, found: Neighbours, longest: int, work: str, remedy: str
) -> Edges:
    """From each point to those within its `radius`.

    Points whose lists end too soon ask again for longer ones, until those hold `longest`.
    """
    size = space.size
    rows, k, entries = np.arange(size), found.index.shape[1], 0
    batches, parts = [(rows, found)], []
    while len(rows):
        longer = []
        for rows, found in batches:
            near = found.distance <= radius[rows, None]
            unfinished = near[:, -1:].any(axis=1) & (k < min(longest, size - 1))
            near &= (found.index != rows[:, None]) & ~unfinished[:, None]
            parts.append(
                (np.repeat(rows, near.sum(axis=1)), found.index[near], found.distance[near])
            )
            longer.append(rows[unfinished])
            entries += len(parts[-1][0])
        rows, k = np.concatenate(longer), min(size, _LIST_GROWTH * k + 1)
        _require_room(entries + len(rows) * k / _LIST_GROWTH, work, remedy)
        pieces = np.array_split(rows, 1 + len(rows) * k // _LISTED_AT_ONCE) if len(rows) else []
        batches = [
            (piece, neighbours_of(space, space.points[piece], k))
            for piece in tracked("Finding neighbours", pieces)
        ]
    first, second, length = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(first, kind="stable")
    return Edges(_starts(first, size), second[order].astype(np.int32), length[order])


def with_bridges(space: MetricSpace, edges: Edges, component: Ints) -> tuple[Edges, Flags]:
    """`edges` with the shortest edges that join their components, and which those are.

    Bridges weigh next to nothing, so on large data they are sought among an even sample.
    """
    firsts = np.unique(component, return_index=True)[1]
    rows = np.union1d(firsts, np.arange(0, space.size, max(1, space.size // _BRIDGE_ROWS)))
    sample = space if len(rows) == space.size else space.subset(rows)
    ends = rows[_shortest_bridges(sample, component[rows])]
    first, second = np.unique(np.hstack([ends, ends[::-1]]), axis=1)
    places = edges.start[first]
    joined = Edges(
        edges.start + _starts(first, space.size),
        np.insert(edges.index, places, second),
        np.insert(edges.length, places, space.between(first, second)),
    )
    return joined, np.insert(np.zeros(len(edges.index), bool), places, True)


def _shortest_bridges(space: MetricSpace, component: Ints) -> Ints:
    """The ends, (2, m), of a minimum spanning tree of the components (Borůvka)."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    found = [np.empty((2, 0), np.int64)]
    while count := int(component.max()):
        nearest = nearest_in_other_group(space, component)
        least = np.full(count + 1, np.inf)
        np.minimum.at(least, component, nearest.distance[:, 0])
        rows = np.flatnonzero(nearest.distance[:, 0] == least[component])
        rows = rows[np.unique(component[rows], return_index=True)[1]]
        found.append(np.stack([rows, nearest.index[rows, 0]]))
        joins = coo_array((np.ones(found[-1].shape[1]), component[found[-1]]), (count + 1,) * 2)
        component = connected_components(joins, directed=False)[1].astype(np.int64)[component]
    return np.hstack(found)


def _starts(rows: Ints, size: int) -> Ints:
    """Where each row's entries begin once `rows` is sorted."""
    return np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=size))])


def _require_room(entries: float, work: str, alternative: str) -> None:
    require_memory(_BYTES_PER_ENTRY * entries, work, alternative)


def _symmetric(arcs: Edges, mutual: bool) -> Edges:
    size, count = len(arcs.start) - 1, len(arcs.index)
    incoming = _starts(arcs.index, size)
    joined = Edges(np.zeros_like(arcs.start), np.empty(2 * count, np.int32), np.empty(2 * count))
    directed = (arcs.start, arcs.index, arcs.length)
    _join(*directed, incoming, mutual, joined.start, joined.index, joined.length)
    used = joined.start[-1]
    return Edges(joined.start, joined.index[:used].copy(), joined.length[:used].copy())


@kernel()
def _join(
    start: Ints,
    index: Ints,
    length: Floats,
    incoming: Ints,
    mutual: bool,
    new_start: Ints,
    new_index: Ints,
    new_length: Floats,
) -> None:
    """The union, or the intersection, of the arcs and their reverses."""
    size = len(start) - 1
    source, far = np.empty(len(index), np.int32), np.empty(len(index))
    for row in range(size):
        for arc in range(start[row], start[row + 1]):
            source[incoming[index[arc]]], far[incoming[index[arc]]] = row, length[arc]
            incoming[index[arc]] += 1
    listed_by, filled, first = np.zeros(size, np.int32), 0, 0
    for row in range(size):
        for arc in range(start[row], start[row + 1]):
            listed_by[index[arc]] = row + 1
            if not mutual:
                new_index[filled], new_length[filled] = index[arc], length[arc]
                filled += 1
        for arc in range(first, incoming[row]):
            if (listed_by[source[arc]] == row + 1) == mutual:
                new_index[filled], new_length[filled] = source[arc], far[arc]
                filled += 1
        new_start[row + 1], first = filled, incoming[row]
