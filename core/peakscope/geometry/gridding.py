"""Gaussian sums without pairs, for crowded points in one to three Euclidean dimensions.

exp(−(x − y)²) is a constant times the integral of exp(−2(x − z)²) · exp(−2(y − z)²) over z, and
the trapezoid rule gives that integral to rounding error. So every point is spread onto a grid, and
reads its sum back from it, through the same narrow Gaussian. All terms are positive: a lone point
beside a crowd keeps its relative accuracy, which it would lose in a Fourier transform.
"""

import math

import numpy as np
from numpy import uint64

from peakscope.geometry.gaussian import REACH, REORDERED_SUMS, decay
from peakscope.geometry.stencil import WINDOW, read_square, spread_square
from peakscope.geometry.tree import Tree
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.progress import as_part
from peakscope.runtime.workers import in_parallel

TASK = "Summing densities"
_SPACING = 0.265  # In d_c. The rule errs by 2 exp(−(π / 2h)²).

# By dimension: the widest region in d_c, which bounds the grid, and the cost of a point in pairs.
_WIDEST = {1: 4000, 2: 80, 3: 20}
_POINT_COST = {1: 40, 2: 130, 3: 4000}
_FEWEST = 400


def sum_crowded_regions(tree: Tree, weights: Floats, dc: float, sums: Floats) -> Flags:
    """Fill `sums` where a grid is cheaper than pairs, and say which leaves those are.

    `weights` and `sums` are in the tree's order.
    """
    done = np.zeros(tree.leaves, bool)
    leaf_starts = tree.spans[tree.leaves :, 0].copy()

    def sum_region(node: int) -> None:
        start, stop = tree.spans[node]
        sources = _positions_near(tree, node, REACH * dc)
        points = tree.points.take(sources, axis=0)
        if _grid_pays(tree.points[start:stop], points, dc):
            _through_grid(points, weights[sources], tree.points[start:stop], dc, sums[start:stop])
            done[slice(*np.searchsorted(leaf_starts, (start, stop)))] = True

    regions = _regions(tree, dc)
    sizes = np.diff(tree.spans[regions])[:, 0]
    is_large = sizes > max(len(sums) // 8, 4 * _grain(tree.points))
    large, small = regions[is_large], regions[~is_large]
    for count, node in enumerate(large):  # These spread their own work over the cores.
        with as_part(TASK, count, len(large)):
            sum_region(node)
    in_parallel(TASK, len(small), lambda start, _: sum_region(small[start]), 1)
    return done


def _regions(tree: Tree, dc: float) -> Ints:
    """The largest nodes that are narrow enough for a grid, if they hold enough points."""
    width = tree.points.shape[1]
    nodes, found = np.array([1]), [np.empty(0, np.int64)]
    while len(nodes) and np.diff(tree.spans[nodes[0]])[0] >= _FEWEST:
        extent = (tree.boxes[nodes, width:] - tree.boxes[nodes, :width]).max(axis=1)
        narrow = extent <= _WIDEST[width] * dc
        found.append(nodes[narrow])
        nodes = (2 * nodes[~narrow, None] + np.arange(2)).ravel()
    return np.concatenate(found)


def _positions_near(tree: Tree, node: int, reach: float) -> Ints:
    low, high = np.split(tree.boxes[node], 2)
    positions = np.empty(len(tree.points), np.int64)  # Only the part that is used takes memory.
    stack = np.empty(len(tree.spans).bit_length() + 1, np.int64)
    count = _in_box(
        tree.points, tree.spans, tree.boxes, low - reach, high + reach, stack, positions
    )
    return positions[:count]


def _grid_pays(targets: Floats, sources: Floats, dc: float) -> bool:
    some, others = targets[:: 1 + len(targets) // 8], sources[:: 1 + len(sources) // 64]
    near = (np.abs(some[:, None] - others) < REACH * dc).all(axis=2).mean()
    pairs = len(targets) * (near * len(sources) + 200)
    return bool(pairs > _POINT_COST[targets.shape[1]] * (len(sources) + len(targets)) / 2)


def _grain(points: Floats) -> int:
    return 2**19 // _POINT_COST[points.shape[1]]


def _through_grid(
    sources: Floats, weights: Floats, targets: Floats, dc: float, out: Floats
) -> None:
    width, step = sources.shape[1], _SPACING * dc
    origin = np.array([column.min() for column in sources.T])
    extent = np.array([column.max() for column in sources.T]) - origin
    shape = (1,) * (3 - width) + tuple((extent / step).astype(int) + WINDOW)

    def spread(start: int, stop: int) -> Floats:
        grid = np.zeros(shape)
        _exchange(
            sources[start:stop], origin, step, grid, weights[start:stop], True, np.ones((3, WINDOW))
        )
        return grid

    def read(start: int, stop: int) -> None:
        _exchange(
            targets[start:stop], origin, step, grid, out[start:stop], False, np.ones((3, WINDOW))
        )

    # Each piece has a grid of its own, so there are few pieces where grids are large.
    pieces = int(np.clip(2**24 // math.prod(shape), 2, 64))
    grain = max(_grain(sources), math.prod(shape) // 32, -(-len(sources) // pieces))
    grid, *others = in_parallel(TASK, len(sources), spread, grain)
    for other in others:
        grid += other
    in_parallel(TASK, len(targets), read, _grain(targets))
    out *= (2 * _SPACING / np.sqrt(np.pi)) ** width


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
    """Spread `values` from the points onto the grid, or read them from it."""
    width = points.shape[1]
    for point in range(len(points)):
        corner = 0
        for axis in range(width):
            place, slot = (points[point, axis] - origin[axis]) / step, uint64(3 - width + axis)
            corner = corner * grid.shape[slot] + int(place)
            offset = place - int(place) + (WINDOW // 2 - 1)
            for node in range(windows.shape[1]):
                windows[slot, node] = decay(2 * _SPACING**2 * (np.int32(node) - offset) ** 2)
        total = 0.0
        if width == 1:
            for node in range(WINDOW):
                if spreading:
                    grid[0, 0, corner + node] += values[point] * windows[2, node]
                else:
                    total += grid[0, 0, corner + node] * windows[2, node]
        else:
            for layer in range(WINDOW if width == 3 else 1):
                at, share = corner + layer * grid.shape[1] * grid.shape[2], windows[0, layer]
                if spreading:
                    spread_square(grid, at, windows, share * values[point])
                else:
                    total += read_square(grid, at, windows, share)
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
