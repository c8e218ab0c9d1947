"""The shape of a Cholesky factor, which depends on the graph's edges but not on their weights."""

from dataclasses import dataclass

import numpy as np

from peakscope.linalg.cholesky.ordering import eliminate
from peakscope.linalg.sparse import Pattern
from peakscope.runtime.arrays import Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.stages import stage

# The costliest factor worth having, in multiplications: about a minute's work.
_MOST_OPERATIONS = 1e12
# What a factor may cost whatever the size of the graph, to count as cheap or as affordable.
_ALWAYS_CHEAP, _ALWAYS_AFFORDABLE = 3e7, 1e10
# On a sheet, the width² is within this many times the entries, and the multiplications within
# this many times entries^1.5. Graphs no wider than `_ALWAYS_NARROW` rows are tried in any case.
_SHEET_WIDTH, _SHEET_COST, _ALWAYS_NARROW = 12, 10, 550
_AFFORDABLE_PER_ENTRY = 1e5
# Two fronts merge if that stores no more zeros than these few, plus a part of the child's border².
_FREE_ZEROS, _BORDER_PER_ZERO = 4, 40


@dataclass(frozen=True, eq=False)
class Fronts:
    """A *front* is a dense block: a few rows eliminated together, and the later rows they touch.

    Attributes
    ----------
    order, rank : the row eliminated at each place, and each row's place.
    pivots, parent : how many rows each front eliminates, and which takes what is left (or −1).
        Every subtree is one run of fronts, its root last.
    row_start, rows : the places of each front's rows, ascending.
    value_start : where each front's part of the factor begins.
    stack_size : the most numbers that wait for their parents at one time.
    """

    order: Ints
    rank: Ints
    pivots: Ints
    parent: Ints
    row_start: Ints
    rows: Ints
    value_start: Ints
    stack_size: int


@stage
def cheap_fronts(pattern: Pattern) -> Fronts | None:
    """The fronts, if factorising beats iterating: on small graphs and flat, sheet-like ones."""
    entries = len(pattern.index)
    if pattern.width**2 > max(_SHEET_WIDTH * entries, _ALWAYS_NARROW**2):
        return None
    return _fronts(pattern, _ALWAYS_CHEAP + _SHEET_COST * entries**1.5)


@stage
def affordable_fronts(pattern: Pattern) -> Fronts | None:
    """The fronts, if factorising is possible at all: for when iterating does not converge."""
    return _fronts(pattern, _ALWAYS_AFFORDABLE + _AFFORDABLE_PER_ENTRY * len(pattern.index))


def _fronts(pattern: Pattern, max_operations: float) -> Fronts | None:
    elimination = eliminate(pattern, min(max_operations, _MOST_OPERATIONS))
    if elimination is None:
        return None
    owner = _merge_fronts(elimination.parent, elimination.border, np.bincount(elimination.step))
    kept = np.flatnonzero(owner == np.arange(len(owner)))
    number = np.append(np.searchsorted(kept, owner), -1)
    place = np.append(_postorder(number[elimination.parent[kept]]), -1)[number]
    steps = np.empty_like(kept)
    steps[place[kept]] = kept
    parent, front = place[elimination.parent[steps]], place[elimination.step]
    order = np.argsort(front, kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(pattern.size)
    pivots, border = np.bincount(front), elimination.border[steps]
    row_start = np.concatenate([[0], np.cumsum(pivots + border)])
    rows = np.empty(row_start[-1], np.int32)
    _list_rows(pattern.start, pattern.index, order, front, parent, row_start[:-1].copy(), rows)
    value_start = np.concatenate([[0], np.cumsum(pivots * (pivots + 1) // 2 + pivots * border)])
    left = border * (border + 1) // 2
    taken = np.bincount(parent + 1, left, len(left) + 1)[1:]
    stack_size = int(np.cumsum(left - taken).max())
    return Fronts(order, rank, pivots, parent, row_start, rows, value_start, stack_size)


@kernel()
def _merge_fronts(parent: Ints, border: Ints, pivots: Ints) -> Ints:
    """The front that each joins: a few stored zeros cost less than copying a block upwards."""
    owner = np.empty(len(parent), np.int64)
    for node in range(len(parent)):
        owner[node], above = node, parent[node]
        zeros = pivots[node] * (pivots[above] + border[above] - border[node])
        if above >= 0 and zeros <= _FREE_ZEROS + border[node] ** 2 // _BORDER_PER_ZERO:
            owner[node] = above
            pivots[above] += pivots[node]
    for node in range(len(parent) - 1, -1, -1):
        owner[node] = owner[owner[node]]
    return owner


@kernel()
def _postorder(parent: Ints) -> Ints:
    """Each node's place when subtrees are runs that end in their root. Children come first."""
    count = len(parent)
    size, place, free = (
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
        np.zeros(count + 1, np.int64),
    )
    for node in range(count):
        size[node] += 1
        if parent[node] >= 0:
            size[parent[node]] += size[node]
    free[-1] = count
    for node in range(count - 1, -1, -1):
        place[node] = free[node] = free[parent[node]] - 1
        free[parent[node]] -= size[node]
    return place


@kernel()
def _list_rows(
    start: Ints, index: Ints, order: Ints, front: Ints, parent: Ints, filled: Ints, rows: Ints
) -> None:
    """A row is in every front on the way up from an earlier neighbour's front to its own."""
    last = np.zeros(len(parent), np.int64)
    for place in range(len(order)):
        row = order[place]
        own = front[row]
        rows[filled[own]] = place
        filled[own] += 1
        for entry in range(start[row], start[row + 1]):
            node = front[index[entry]]
            while node < own and last[node] != place:
                rows[filled[node]] = last[node] = place
                filled[node] += 1
                node = parent[node]
