"""A balanced kd-tree in flat arrays. The root is node 1; node i has children 2i and 2i + 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from peakscope.geometry.metric import MetricSpace, term
from peakscope.geometry.search.selection import select
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import in_parallel

LEAF_SIZE = 20
STACK_SIZE = 64


@dataclass(frozen=True, eq=False)
class Tree:
    """The second half of the nodes are the leaves. A *position* is a place in `order`.

    Attributes
    ----------
    order : the rows, leaf after leaf.
    points : the points in that order.
    spans : (nodes, 2), each node's first position and the one past its last.
    boxes : (nodes, 2 d), each node's lowest coordinates, then its highest.
    """

    order: Ints
    points: Floats
    spans: Ints
    boxes: Floats

    @property
    def leaves(self) -> int:
        return len(self.spans) // 2

    def per_node(self, values: NDArray[Any], combine: np.ufunc) -> NDArray[Any]:
        """`values`, one a position, combined over each node."""
        return _up_the_tree(combine.reduceat(values, self.spans[self.leaves :, 0]), combine)


@stage
def kd_tree(space: MetricSpace, leaf_size: int) -> Tree:
    """Leaves hold at most `leaf_size` points, and at least half as many unless there is one."""
    leaves = 1 << ((space.size - 1) // leaf_size).bit_length()
    spans = halved_spans(space.size, leaves)
    order, scratch = np.arange(space.size), np.empty(space.size)

    def split(first: int, count: int, levels: int) -> None:
        def some(start: int, stop: int) -> None:
            for level in range(levels):
                nodes = (first + start) << level, (first + stop) << level
                _halve(space.points, order, scratch, spans, *nodes)

        in_parallel("Indexing the points", count, some, 1)

    # One level at a time while the nodes are large, then a whole subtree at a time.
    depth = leaves.bit_length() - 1
    top = min(depth, (space.size // 8192).bit_length())
    for level in range(top):
        split(1 << level, 1 << level, 1)
    split(1 << top, 1 << top, depth - top)

    points = space.points.take(order, axis=0)
    low, high = np.empty((2, leaves, points.shape[1]))
    _bound(points, spans[leaves:], low, high)
    boxes = np.hstack([_up_the_tree(low, np.minimum), _up_the_tree(high, np.maximum)])
    return Tree(order, points, spans, boxes)


def halved_spans(size: int, leaves: int) -> Ints:
    edges = np.arange(leaves + 1) * size // leaves
    starts, stops = _up_the_tree(edges[:-1], np.minimum), _up_the_tree(edges[1:], np.maximum)
    return np.column_stack([starts, stops])


def _up_the_tree(at_leaves: NDArray[Any], combine: np.ufunc) -> NDArray[Any]:
    levels = [at_leaves]
    while len(levels[-1]) > 1:
        levels.append(combine(levels[-1][::2], levels[-1][1::2]))
    return np.concatenate([levels[-1], *reversed(levels)])


@kernel(inline="always")
def gap_to_box(
    points: Floats, i: int, boxes: Floats, node: int, code: int, fixed: int = 0
) -> float:
    """A raw distance that none from point `i` to a point in the box falls below."""
    total, width = 0.0, uint64(fixed or points.shape[1])
    for axis in range(width):
        x = points[uint64(i), axis]
        low, high = boxes[uint64(node), axis], boxes[uint64(node), width + axis]
        nearest = x if x > low else low
        total += term(x - (nearest if nearest < high else high), code)
    return total


@kernel()
def _halve(
    points: Floats, order: Ints, scratch: Floats, spans: Ints, first: int, last: int
) -> None:
    """Split each node at the median of the feature that varies most in a sample of it."""
    for node in range(first, last):
        start, stop = spans[node, 0], spans[node, 1]
        step = 1 + (stop - start) // (16 if stop - start < 256 else 64)
        best, widest = 0, -1.0
        for axis in range(points.shape[1]):
            origin, total, squares, count = points[order[start], axis], 0.0, 0.0, 0
            for position in range(start, stop, step):
                offset = points[order[position], axis] - origin
                total, squares, count = total + offset, squares + offset * offset, count + 1
            if squares - total * total / count > widest:
                best, widest = axis, squares - total * total / count
        for at in range(uint64(start), uint64(stop)):
            scratch[at] = points[uint64(order[at]), best]
        select(scratch, order, start, stop, spans[2 * node, 1])


@kernel()
def _bound(points: Floats, spans: Ints, low: Floats, high: Floats) -> None:
    for leaf in range(len(spans)):
        for axis in range(points.shape[1]):
            least, most = np.inf, -np.inf
            for at in range(spans[leaf, 0], spans[leaf, 1]):
                least, most = min(least, points[at, axis]), max(most, points[at, axis])
            low[leaf, axis], high[leaf, axis] = least, most
