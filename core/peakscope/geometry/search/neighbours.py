"""Exact nearest neighbours. Equal distances are ordered by row number."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.metric import COSINE, PRECOMPUTED, MetricSpace, as_space
from peakscope.geometry.search.distinct import distinct_points
from peakscope.geometry.search.tile_search import TileSearch
from peakscope.geometry.search.tree_search import TreeSearch
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.memory import require_memory
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import in_parallel, serial_blas

_TASK = "Finding neighbours"
KEPT_AT_ONCE = 2**23


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`index` (int64) and `distance` are (n, k), nearest first; −1 and ∞ where there is none."""

    index: Ints
    distance: Floats


@stage
def nearest_neighbours(space: MetricSpace, k: int) -> Neighbours:
    """Each point's min(k, n − 1) nearest others."""
    k = min(k, space.size - 1)
    require_memory(36.0 * space.size * k, f"Listing {k:,} neighbours a point", "Lower k.")
    distinct = distinct_points(space)
    if distinct.counts.max() <= k + 1:
        return _search_all(space, np.arange(space.size), k)
    # No list reaches past the first k + 1 copies of a point, and later copies share one list.
    by_point = np.argsort(distinct.inverse, kind="stable")
    last_needed = np.repeat(np.cumsum(distinct.counts) - distinct.counts + k, distinct.counts)
    stand_in = np.empty_like(by_point)
    stand_in[by_point] = by_point[np.minimum(np.arange(space.size), last_needed)]
    return _search_through(space, stand_in, np.arange(space.size), k)


def nearest_in_other_group(space: MetricSpace, groups: Ints) -> Neighbours:
    """For each point, the nearest point of another group, as (n, 1) arrays."""
    groups = np.asarray(groups, np.int64)
    distinct = distinct_points(space)
    if distinct.space is space:
        return _search_all(space, groups, 1)
    # Of a point's copies, only the first matters, and the first in another group than that one.
    stand_in = distinct.rows[distinct.inverse]
    strays = np.flatnonzero(groups != groups[stand_in])
    _, first, same = np.unique(stand_in[strays], return_index=True, return_inverse=True)
    stand_in[strays] = strays[first][same]
    return _search_through(space, stand_in, groups, 1)


def nearest_of_lower_rank(space: MetricSpace, rank: Ints) -> Neighbours:
    """For each of a space's distinct points, the nearest with a lower `rank`, as (n, 1) arrays."""
    return _search_all(space, rank, 1, lower_only=True)


def neighbours_of(space: MetricSpace, X: Floats, k: int) -> Neighbours:
    """The min(k, n) points nearest to each new row (under precomputed, its n distances)."""
    # New rows are never a matrix of their own, but they need the same checks as points.
    new = as_space(X, "euclidean" if space.code == PRECOMPUTED else space.metric).points
    if space.code == COSINE:  # Either side may have gained the axis for zero vectors.
        width = max(new.shape[1], space.points.shape[1])
        new = np.pad(new, ((0, 0), (0, width - new.shape[1])))
        if width > space.points.shape[1]:
            space = MetricSpace(np.pad(space.points, ((0, 0), (0, 1))), space.metric)
    k = min(k, space.size)
    finder = _finder(space, np.arange(space.size), k, reach=np.abs(new).max())
    found = _blank(len(new), k)

    def search(start: int, stop: int) -> None:
        part, no_key = slice(start, stop), np.full(stop - start, -1)
        finder.search(new[part], no_key, found.index[part], found.distance[part])

    with serial_blas():
        in_parallel(_TASK, len(new), search, finder.grain(k))
    return found


def visit_neighbours(
    space: MetricSpace, k: int, visit: Callable[[Ints, Neighbours], None], rows: Ints | None = None
) -> None:
    """Call `visit(some rows, their k nearest others)` from the workers, for all rows or `rows`.

    This is for lists too long to keep. The points must be distinct, and k below their number.
    """
    keys = np.arange(space.size)
    finder = _finder(space, keys, k)
    if isinstance(finder, TileSearch) and rows is None and space.size * k <= KEPT_AT_ONCE:
        visit(keys, nearest_neighbours(space, k))  # Half the work of a row at a time.
        return
    order = finder.order if rows is None else finder.order[np.isin(finder.order, rows)]
    _visit(finder, space, keys, order, k, visit)


def _search_through(space: MetricSpace, stand_in: Ints, keys: Ints, k: int) -> Neighbours:
    """Search among the rows that stand in for themselves; the others take their answers."""
    kept = stand_in == np.arange(space.size)
    rows, answer = np.flatnonzero(kept), (np.cumsum(kept) - 1)[stand_in]
    found = _search_all(space.subset(rows), keys[rows], k)
    return Neighbours(np.append(rows, -1)[found.index][answer], found.distance[answer])


def _search_all(space: MetricSpace, keys: Ints, k: int, lower_only: bool = False) -> Neighbours:
    found = _blank(space.size, k)
    if k == 0:
        return found

    def keep(rows: Ints, part: Neighbours) -> None:
        found.index[rows], found.distance[rows] = part.index, part.distance

    finder = _finder(space, keys, k, lower_only)
    if isinstance(finder, TileSearch):
        finder.search_all(_TASK, found.index, found.distance)
    else:
        _visit(finder, space, keys, finder.order, k, keep)
    return found


def _visit(
    finder: TreeSearch | TileSearch,
    space: MetricSpace,
    keys: Ints,
    order: Ints,
    k: int,
    visit: Callable[[Ints, Neighbours], None],
) -> None:
    def search(start: int, stop: int) -> None:
        rows, part = order[start:stop], _blank(stop - start, k)
        finder.search(space.points.take(rows, axis=0), keys[rows], part.index, part.distance)
        visit(rows, part)

    with serial_blas() if isinstance(finder, TileSearch) else nullcontext():
        in_parallel(_TASK, len(order), search, finder.grain(k))


def _finder(
    space: MetricSpace, keys: Ints, k: int, lower_only: bool = False, reach: float = 0
) -> TreeSearch | TileSearch:
    """Both routes give the same answers. Where either may be faster, try the tree on a few."""
    width = space.points.shape[1]
    if space.code != PRECOMPUTED and width <= 32:
        tree = TreeSearch(space, keys, lower_only)
        if width <= 4 or space.size <= 256:
            return tree
        rows = tree.order[space.size // 64 :: space.size // 32]
        trial = _blank(len(rows), k)
        taken = tree.search(space.points[rows], keys[rows], trial.index, trial.distance)
        if taken / len(rows) < space.size / 40 + 8 * k:
            return tree
    return TileSearch(space, keys, lower_only, reach)


def _blank(count: int, k: int) -> Neighbours:
    return Neighbours(np.empty((count, k), np.int64), np.empty((count, k)))
