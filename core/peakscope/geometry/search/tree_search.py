"""Nearest points through a kd-tree: the route for few dimensions."""

import numpy as np
from numpy import uint64

from peakscope.geometry.metric import EUCLIDEAN, MetricSpace, from_raw, raw_ceiling, raw_distance
from peakscope.geometry.search.selection import insert, sort_nearest
from peakscope.geometry.search.tree import LEAF_SIZE, STACK_SIZE, gap_to_box, kd_tree
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel, signed

_SHORT_LIST = 24


class TreeSearch:
    """Finds the points whose key is below the query's or, unless `lower_only`, above it."""

    def __init__(self, space: MetricSpace, keys: Ints, lower_only: bool) -> None:
        tree = kd_tree(space, LEAF_SIZE)
        self.order = tree.order
        self._tree, self._code, self._lower_only = tree, space.code, lower_only
        width = space.points.shape[1]
        # A tuple's length is part of its type, so the commonest cases get a kernel of their own.
        self._axes = (0,) * width if space.code == EUCLIDEAN and width in (2, 3) else ()
        self._keys = keys[tree.order]
        self._key_range = np.column_stack(
            [tree.per_node(self._keys, np.minimum), tree.per_node(self._keys, np.maximum)]
        )

    def grain(self, k: int) -> int:
        return max(128, 2**17 // ((k + 16) * self._tree.points.shape[1] ** 2))

    def search(self, queries: Floats, keys: Ints, index: Ints, distance: Floats) -> int:
        """Fill a row of `index` and `distance` for each query; count the distances taken."""
        tree, room = self._tree, 2 * index.shape[1] + 2 * LEAF_SIZE
        return _search(
            (tree.points, tree.order, tree.spans, tree.boxes, self._keys, self._key_range),
            self._code,
            self._axes,
            self._lower_only,
            queries,
            keys,
            index,
            distance,
            (np.empty(room), np.empty(room, np.int64), np.empty(room), np.empty(room, np.int64)),
            np.empty(2 * room + 2, np.int64) if index.shape[1] > _SHORT_LIST else None,
            (np.empty(STACK_SIZE, np.int64), np.empty(STACK_SIZE)),
        )


@kernel()
def _search(
    tree: tuple[Floats, Ints, Ints, Floats, Ints, Ints],
    metric: int,
    axes: tuple[int, ...],
    lower_only: bool,
    queries: Floats,
    query_keys: Ints,
    index: Ints,
    distance: Floats,
    lists: tuple[Floats, Ints, Floats, Ints],
    tally: Ints | None,
    stack: tuple[Ints, Floats],
) -> int:
    """A short list is kept sorted. A long one, which comes with a `tally` to sort it by, is
    gathered within a radius guessed from the previous query, which is usually close by."""
    points, order, spans, boxes, keys, key_range = tree
    near, near_rows, spare, spare_rows = lists
    nodes, gaps = stack
    code = EUCLIDEAN if len(axes) else metric
    k, leaves = index.shape[1], len(spans) // 2
    taken, query, misses, guess = 0, 0, 0, np.inf
    while query < len(queries):
        low = query_keys[query]
        high = 2**62 if lower_only else low
        bound, count, measured = raw_ceiling(guess, code), signed(0), signed(0)
        nodes[0], gaps[0], depth = 1, 0.0, 1
        while depth > 0:
            depth -= 1
            node, gap = nodes[uint64(depth)], gaps[uint64(depth)]
            while gap <= bound and (
                key_range[uint64(node), 0] < low or key_range[uint64(node), 1] > high
            ):
                if node < leaves:
                    left = gap_to_box(queries, query, boxes, 2 * node, code, len(axes))
                    right = gap_to_box(queries, query, boxes, 2 * node + 1, code, len(axes))
                    node, gap = 2 * node + (right < left), min(left, right)
                    nodes[uint64(depth)], gaps[uint64(depth)] = node ^ 1, max(left, right)
                    depth += max(left, right) <= bound
                    continue
                start, stop = spans[uint64(node), 0], spans[uint64(node), 1]
                taken += stop - start
                for at in range(uint64(start), uint64(stop)):
                    raw = raw_distance(queries, query, points, at, code, len(axes))
                    near[uint64(count)], near_rows[uint64(count)] = raw, order[at]
                    count += (raw <= bound) & ((keys[at] < low) | (keys[at] > high))
                if tally is None:
                    for new in range(uint64(measured), uint64(count)):
                        value = from_raw(near[new], code)
                        insert(near, near_rows, measured, value, near_rows[new])
                        measured = min(measured + 1, k)
                    count = measured
                    if count == k:
                        bound = raw_ceiling(near[k - 1], code)
                elif count + LEAF_SIZE > len(near):
                    _measure(near, measured, count, code)
                    sort_nearest(near, near_rows, count, spare, spare_rows, tally)
                    count, measured, bound = k, k, min(bound, raw_ceiling(near[k - 1], code))
                break
        if tally is not None:
            _measure(near, measured, count, code)
            sort_nearest(near, near_rows, count, spare, spare_rows, tally)
            if guess < np.inf and (count < k or near[k - 1] > guess):
                guess, misses = 1.25 * guess if misses < 2 else np.inf, misses + 1
                continue
            guess, misses = near[k - 1] * (1 + 1 / np.sqrt(k)) if count >= k else np.inf, 0
        for place in range(k):
            index[query, place] = near_rows[place] if place < count else -1
            distance[query, place] = near[place] if place < count else np.inf
        query += 1
    return taken


@kernel(inline="always")
def _measure(raws: Floats, start: int, stop: int, code: int) -> None:
    for at in range(uint64(start), uint64(stop)):
        raws[at] = from_raw(raws[at], code)
