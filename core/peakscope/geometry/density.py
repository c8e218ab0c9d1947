"""Kernel sums over all pairs of points, each by the cheapest exact route."""

import math

import numpy as np

from peakscope.geometry.gaussian import REACH
from peakscope.geometry.gridding import sum_crowded_regions
from peakscope.geometry.space import EUCLIDEAN, PRECOMPUTED, Space
from peakscope.geometry.tile_sums import (
    borders_by_tiles,
    counts_by_tiles,
    gaussians_by_tiles,
    in_row_order,
)
from peakscope.geometry.tree import LEAF_SIZE, kd_tree
from peakscope.geometry.tree_sums import borders_by_tree, sum_over_leaves
from peakscope.runtime.arrays import Floats, Ints


def gaussian_sums(space: Space, weights: Floats, dc: float) -> Floats:
    """Σ_j weights[j] · exp(−(d_ij / dc)²) for each point i, itself included."""
    dc = min(max(dc, 1e-150), 1e150)
    if not _suits_tree(space):
        return gaussians_by_tiles(space, weights, dc)
    tree = kd_tree(space, LEAF_SIZE)
    weights, sums, leaves = weights[tree.order], np.zeros(space.size), np.arange(tree.leaves)
    if space.code == EUCLIDEAN and space.points.shape[1] <= 3 and space.size > 1500:
        leaves = leaves[~sum_crowded_regions(tree, weights, dc, sums)]
    if len(leaves):
        reach = space.raw(REACH * dc)
        sum_over_leaves(tree, space.code, weights, leaves, reach, space.raw(dc), sums)
    return in_row_order(np.maximum(sums, weights), tree.order)


def counts_within(space: Space, weights: Floats, dc: float) -> Floats:
    """The sum of the whole-numbered weights[j] with d_ij < dc, for each point i."""
    reach = _raw_limit(space, dc)
    if not _suits_tree(space):
        return counts_by_tiles(space, weights, reach)
    tree, sums = kd_tree(space, LEAF_SIZE), np.zeros(space.size)
    sum_over_leaves(tree, space.code, weights[tree.order], np.arange(tree.leaves), reach, 0.0, sums)
    return in_row_order(sums, tree.order)


def border_densities(space: Space, labels: Ints, rho: Floats, dc: float) -> Floats:
    """For each cluster, the largest (ρ_i + ρ_j) / 2 with j in another and d_ij ≤ dc; else 0."""
    reach = _raw_limit(space, math.nextafter(dc, math.inf))
    if not _suits_tree(space):
        return borders_by_tiles(space, labels, rho, reach) / 2
    tree = kd_tree(space, LEAF_SIZE)
    return borders_by_tree(tree, space.code, labels[tree.order], rho[tree.order], reach) / 2


def _suits_tree(space: Space) -> bool:
    return space.code != PRECOMPUTED and space.points.shape[1] <= 4


def _raw_limit(space: Space, distance: float) -> float:
    """The least raw distance that rounds to `distance` or more."""
    distance = min(max(distance, 1e-150), 1e150)
    raw = space.raw(distance)
    if space.code == EUCLIDEAN:
        raw *= 1 - 1e-15
        while math.sqrt(raw) < distance:
            raw = math.nextafter(raw, math.inf)
    return raw
