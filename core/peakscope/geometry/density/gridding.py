"""Gaussian sums without pairs, for crowded points in one to three Euclidean dimensions.

exp(−(x − y)²) is a constant times the integral of exp(−2(x − z)²) · exp(−2(y − z)²) over z, and
the trapezoid rule gives that integral to rounding error. So every point is spread onto a grid, and
reads its sum back from it, through the same narrow Gaussian. All terms are positive: a lone point
beside a crowd keeps its relative accuracy, which it would lose in a Fourier transform.
"""

import math
from contextlib import nullcontext

import numpy as np
from numpy import uint64

from peakscope.geometry.density.gaussian import REACH, REORDERED_SUMS, decay
from peakscope.geometry.search.tree import STACK_SIZE, Tree
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.progress import as_part
from peakscope.runtime.workers import in_parallel

TASK = "Summing densities"
_SPACING = 0.265  # In d_c. The rule errs by 2 exp(−(π / 2h)²).
_WINDOW = 32  # The grid's nodes that a point reaches, along each axis.

# By dimension: the widest region in d_c, which bounds the grid, and the cost of a point in pairs.
_WIDEST = {1: 4000, 2: 80, 3: 18}
_POINT_COST = {1: 40, 2: 200, 3: 6000}
_FEWEST = 400  # Points in a region; for fewer, a grid never pays.
_SEARCH_COST = 200  # Of finding a point's neighbours in the tree, in pairs.
_PAIRS_PER_PIECE = 2**18
_LARGE_SHARE = 1 / 8  # A region with more of the points than this is spread over the cores.
_PROBED_TARGETS, _PROBED_SOURCES = 8, 64  # Enough to estimate how many pairs are within reach.
# Each piece spreads onto a grid of its own. These bound the nodes of all those grids, their
# number, and the nodes that a piece may have to clear for each of its points.
_MOST_NODES, _MOST_GRIDS, _NODES_PER_POINT = 2**24, 64, 32


def sum_crowded_regions(tree: Tree, weights: Floats, dc: float, sums: Floats) -> Flags:
    """Fill `sums` where a grid is cheaper than pairs, and say which leaves those are.

    `weights` and `sums` are in the tree's order.
    """
    done = np.zeros(tree.leaves, bool)
    starts, sizes = tree.spans[tree.leaves :, 0], np.diff(tree.spans[tree.leaves :])[:, 0]

    def sum_region(leaves: Ints) -> None:
        counts = sizes[leaves]
        before = np.cumsum(counts) - counts
        own = np.repeat(starts[leaves] - before, counts) + np.arange(counts.sum())
        near = _positions_near(tree, leaves, REACH * dc)
        targets, sources = tree.points.take(own, axis=0), tree.points.take(near, axis=0)
        if _grid_pays(targets, sources, dc):
            sums[own], done[leaves] = _through_grid(sources, weights[near], targets, dc), True

    large: list[Ints] = []
    small: list[Ints] = []
    for leaves in _regions(tree, dc):
        is_large = sizes[leaves].sum() > max(_LARGE_SHARE * len(sums), 2 * _grain(tree.points))
        (large if is_large else small).append(leaves)
    for count, leaves in enumerate(large):
        with as_part(TASK, count, len(large)) if len(large) > 1 else nullcontext():
            sum_region(leaves)
    in_parallel(TASK, len(small), lambda start, _: sum_region(small[start]), 1)
    return done


def _regions(tree: Tree, dc: float) -> list[Ints]:
    """The leaves in each well-filled cell of a coarse lattice, without the widest leaves.

    The tree's own nodes would not do: many thin ones can border on the same crowd.
    """
    low, high = np.split(tree.boxes[tree.leaves :], 2, axis=1)
    side = _WIDEST[low.shape[1]] * dc
    leaves = np.flatnonzero((high - low).max(axis=1) <= side / 2)
    cells = np.rint((low[leaves] - np.median(low, axis=0)) / side)
    order = np.lexsort(cells.T)
    changes = np.flatnonzero(np.diff(cells[order], axis=0).any(axis=1)) + 1
    edges = np.concatenate([[0], changes, [len(order)]])
    filled = np.flatnonzero(np.diff(edges) * len(tree.points) >= _FEWEST * tree.leaves)
    return [leaves[order[edges[cell] : edges[cell + 1]]] for cell in filled]


def _positions_near(tree: Tree, leaves: Ints, reach: float) -> Ints:
    boxes, width = tree.boxes[tree.leaves + leaves], tree.points.shape[1]
    low, high = boxes.min(axis=0)[:width] - reach, boxes.max(axis=0)[width:] + reach
    positions = np.empty(len(tree.points), np.int64)  # Only the part that is used takes memory.
    stack = np.empty(STACK_SIZE, np.int64)
    return positions[: _in_box(tree.points, tree.spans, tree.boxes, low, high, stack, positions)]


def _grid_pays(targets: Floats, sources: Floats, dc: float) -> bool:
    some = targets[:: 1 + len(targets) // _PROBED_TARGETS]
    others = sources[:: 1 + len(sources) // _PROBED_SOURCES]
    near = (np.abs(some[:, None] - others) < REACH * dc).all(axis=2).mean()
    pairs = len(targets) * (near * len(sources) + _SEARCH_COST)
    return bool(pairs > _POINT_COST[targets.shape[1]] * (len(sources) + len(targets)) / 2)


def _grain(points: Floats) -> int:
    return _PAIRS_PER_PIECE // _POINT_COST[points.shape[1]]


def _through_grid(sources: Floats, weights: Floats, targets: Floats, dc: float) -> Floats:
    out = np.empty(len(targets))
    width, step = sources.shape[1], _SPACING * dc
    origin = np.array([column.min() for column in sources.T])
    extent = np.array([column.max() for column in sources.T]) - origin
    shape = (1,) * (3 - width) + tuple((extent / step).astype(int) + _WINDOW)

    def spread(start: int, stop: int) -> Floats:
        grid = np.zeros(shape)
        _exchange(
            sources[start:stop],
            origin,
            step,
            grid,
            weights[start:stop],
            True,
            np.ones((3, _WINDOW)),
        )
        return grid

    def read(start: int, stop: int) -> None:
        _exchange(
            targets[start:stop], origin, step, grid, out[start:stop], False, np.ones((3, _WINDOW))
        )

    pieces = int(np.clip(_MOST_NODES // math.prod(shape), 2, _MOST_GRIDS))
    grain = max(_grain(sources), math.prod(shape) // _NODES_PER_POINT, -(-len(sources) // pieces))
    grid, *others = in_parallel(TASK, len(sources), spread, grain)
    for other in others:
        grid += other
    in_parallel(TASK, len(targets), read, _grain(targets))
    out *= (2 * _SPACING / np.sqrt(np.pi)) ** width
    return out


@kernel(fastmath=REORDERED_SUMS)
def _exchange(
    points: Floats,
    origin: Floats,
    step: float,
    grid: Floats,
    values: Floats,
    spreading: bool,
    windows: Floats,
) -> None:
    """Spread `values` from the points onto the grid, or read them from it.

    The grid always has three axes, the unused ones first. `windows` is room for a point's
    Gaussian along each, and starts as ones.
    """
    width, nodes = points.shape[1], grid.reshape(-1)
    # A length that the compiler cannot see makes it vectorise the inner loops, not unroll them.
    length = uint64(windows.shape[1])
    for point in range(len(points)):
        corner = 0
        for axis in range(width):
            place, slot = (points[point, axis] - origin[axis]) / step, uint64(3 - width + axis)
            corner = corner * grid.shape[slot] + int(place)
            offset = place - int(place) + (_WINDOW // 2 - 1)
            for node in range(windows.shape[1]):
                windows[slot, node] = decay(2 * _SPACING**2 * (np.int32(node) - offset) ** 2)
        total = 0.0
        for layer in range(_WINDOW if width == 3 else 1):
            for row in range(_WINDOW if width >= 2 else 1):
                first = uint64(corner + (layer * grid.shape[1] + row) * grid.shape[2])
                share = windows[0, layer] * windows[1, row]
                if spreading:
                    share *= values[point]
                    for along in range(length):
                        nodes[first + along] += share * windows[2, along]
                else:
                    line = 0.0
                    for along in range(length):
                        line += nodes[first + along] * windows[2, along]
                    total += share * line
        if not spreading:
            values[point] = total


@kernel()
def _in_box(
    points: Floats, spans: Ints, boxes: Floats, low: Floats, high: Floats, stack: Ints, found: Ints
) -> int:
    width, count, depth = len(low), 0, 1
    stack[0] = 1
    while depth > 0:
        depth -= 1
        node, apart = stack[depth], False
        for axis in range(width):
            apart |= boxes[node, axis] > high[axis] or boxes[node, width + axis] < low[axis]
        if apart:
            continue
        if 2 * node < len(spans):
            stack[depth], stack[depth + 1] = 2 * node + 1, 2 * node
            depth += 2
            continue
        for at in range(spans[node, 0], spans[node, 1]):
            inside = True
            for axis in range(width):
                inside &= low[axis] <= points[at, axis] <= high[axis]
            found[count] = at
            count += inside
    return count
