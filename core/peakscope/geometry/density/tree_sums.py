"""Sums and maxima over the points within reach of each point, through a kd-tree."""

import numpy as np
from numpy import uint64

from peakscope.geometry.density.gaussian import REORDERED_SUMS, gaussian_total
from peakscope.geometry.density.gridding import TASK
from peakscope.geometry.metric import raw_distance, term
from peakscope.geometry.search.tree import LEAF_SIZE, STACK_SIZE, Tree, gap_to_box
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel, signed
from peakscope.runtime.workers import in_parallel

_BATCH = 768  # Nearby points gathered at a time; they fit in the processor's first cache.
_LEAVES_PER_PIECE, _POINTS_PER_PIECE = 32, 8192


def sum_over_leaves(
    tree: Tree,
    code: int,
    weights: Floats,
    leaves: Ints,
    sums: Floats,
    reach: float,
    raw_dc: float = 0.0,
    lump: float = 0.0,
) -> None:
    """Add to `sums`, for the points of `leaves`, the weights at raw distances below `reach`.

    They count in full if `raw_dc` is 0, and by the Gaussian otherwise. A node less than `lump`
    across counts as one point at its centre of mass. Arrays are in tree order.
    """
    width, totals = tree.points.shape[1], tree.per_node(weights, np.add)
    centres, no_box = np.empty((0, width)), np.repeat([[np.inf, -np.inf]], width, axis=1)
    if lump:
        centres = tree.per_node(tree.points * weights[:, None], np.add) / totals[:, None]
    arrays = tree.points, tree.spans, tree.boxes, weights, totals, centres

    def some(start: int, stop: int) -> None:
        batch = np.empty((width, _BATCH)), np.empty(_BATCH), np.empty(_BATCH), no_box.copy()
        stack = np.empty(STACK_SIZE, np.int64)
        _sum_leaves(arrays, code, leaves[start:stop], reach, raw_dc, lump, sums, batch, stack)

    in_parallel(TASK, len(leaves), some, _LEAVES_PER_PIECE)


def borders_by_tree(tree: Tree, code: int, labels: Ints, rho: Floats, reach: float) -> Floats:
    """Twice each cluster's border density. `labels` and `rho` are in tree order."""
    lowest, highest = tree.per_node(labels, np.minimum), tree.per_node(labels, np.maximum)
    nodes = np.where(lowest == highest, lowest, -1), tree.per_node(rho, np.maximum)
    # Workers share `known` only to prune: a write that is lost costs time, not the answer.
    known, found = np.zeros(labels.max() + 1), np.zeros(len(labels))

    def some(start: int, stop: int) -> None:
        arrays = tree.points, tree.spans, tree.boxes, labels, rho, *nodes
        _borders(arrays, code, reach, start, stop, known, found, np.empty(STACK_SIZE, np.int64))

    in_parallel("Finding borders", len(labels), some, _POINTS_PER_PIECE)
    np.maximum.at(known, labels, found)
    return known


@kernel()
def _sum_leaves(
    tree: tuple[Floats, Ints, Floats, Floats, Floats, Floats],
    code: int,
    leaves: Ints,
    reach: float,
    raw_dc: float,
    lump: float,
    sums: Floats,
    batch: tuple[Floats, Floats, Floats, Floats],
    stack: Ints,
) -> None:
    """For each leaf, gather the nearby points in batches, and measure its own against them."""
    points, spans, boxes, weights, node_weights, centres = tree
    columns, batch_weights, raws, batch_box = batch
    width = uint64(points.shape[1])
    for leaf in leaves:
        own = uint64(len(spans) // 2 + leaf)
        stack[0], depth, count, enclosed = 1, 1, signed(0), 0.0
        while depth > 0:
            depth -= 1
            node, least, most, across = uint64(stack[uint64(depth)]), 0.0, 0.0, 0.0
            for axis in range(width):
                low, high = boxes[node, axis], boxes[node, width + axis]
                own_low, own_high = boxes[own, axis], boxes[own, width + axis]
                least += term(max(low - own_high, own_low - high, 0.0), code)
                most += term(max(high - own_low, own_high - low), code)
                across += term(high - low, code)
            gathered = count
            if least >= reach:
                pass
            elif most < reach and raw_dc == 0:
                enclosed += node_weights[node]
            elif across < lump:
                for axis in range(width):
                    columns[axis, uint64(count)] = centres[node, axis]
                batch_weights[uint64(count)] = node_weights[node]
                count += 1
            elif node < len(spans) // 2:
                stack[uint64(depth)] = 2 * np.int64(node) + 1
                stack[uint64(depth + 1)] = 2 * np.int64(node)
                depth += 2
            else:
                for at in range(uint64(spans[node, 0]), uint64(spans[node, 1])):
                    for axis in range(width):
                        columns[axis, uint64(count)] = points[at, axis]
                    batch_weights[uint64(count)] = weights[at]
                    count += 1
            for axis in range(width if count > gathered else uint64(0)):
                batch_box[0, axis] = min(batch_box[0, axis], boxes[node, axis])
                batch_box[0, width + axis] = max(
                    batch_box[0, width + axis], boxes[node, width + axis]
                )
            if depth > 0 and count + LEAF_SIZE <= len(raws):
                continue
            for at in range(uint64(spans[own, 0]), uint64(spans[own, 1])):
                sums[at] += enclosed
                # In sparse places a leaf is wide, and most of its points are out of reach.
                if gap_to_box(points, at, batch_box, 0, code) >= reach:
                    continue
                for j in range(count):
                    raws[j] = term(points[at, 0] - columns[0, j], code)
                for axis in range(uint64(1), width):
                    x = points[at, axis]
                    for j in range(count):
                        raws[j] += term(x - columns[axis, j], code)
                if raw_dc == 0:
                    sums[at] += _total_below(raws, batch_weights, count, reach)
                else:
                    sums[at] += gaussian_total(raws, batch_weights, count, raw_dc, code)
            count, enclosed = 0, 0.0
            for axis in range(width):
                batch_box[0, axis], batch_box[0, width + axis] = np.inf, -np.inf


@kernel(fastmath=REORDERED_SUMS)
def _total_below(raws: Floats, weights: Floats, count: int, reach: float) -> float:
    total = 0.0
    for j in range(count):
        total += weights[j] * (raws[j] < reach)
    return total


@kernel()
def _borders(
    tree: tuple[Floats, Ints, Floats, Ints, Floats, Ints, Floats],
    code: int,
    reach: float,
    start: int,
    stop: int,
    known: Floats,
    found: Floats,
    stack: Ints,
) -> None:
    points, spans, boxes, labels, rho, node_label, node_rho = tree
    for i in range(start, stop):
        label, best = labels[i], known[labels[i]]
        stack[0], depth = 1, 1
        while depth > 0:
            depth -= 1
            node = stack[depth]
            if node_label[node] == label or rho[i] + node_rho[node] <= best:
                continue
            if gap_to_box(points, i, boxes, node, code) >= reach:
                continue
            if 2 * node < len(spans):
                denser = 2 * node + (node_rho[2 * node + 1] > node_rho[2 * node])
                stack[depth], stack[depth + 1] = denser ^ 1, denser
                depth += 2
                continue
            for j in range(spans[node, 0], spans[node, 1]):
                if labels[j] != label and raw_distance(points, i, points, j, code) < reach:
                    best = max(best, rho[i] + rho[j])
        found[i] = best
        if best > known[label]:
            known[label] = best
