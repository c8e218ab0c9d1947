"""Kernel sums over all pairs of points, each by the cheapest route."""

import math

import numpy as np

from peakscope.geometry.density.gaussian import REACH
from peakscope.geometry.density.gridding import sum_crowded_regions
from peakscope.geometry.density.tile_sums import (
    borders_by_tiles,
    counts_by_tiles,
    gaussians_by_tiles,
    in_row_order,
)
from peakscope.geometry.density.tree_sums import borders_by_tree, sum_over_leaves
from peakscope.geometry.metric import COSINE, EUCLIDEAN, MANHATTAN, PRECOMPUTED, MetricSpace
from peakscope.geometry.search.tree import LEAF_SIZE, kd_tree
from peakscope.runtime.arrays import Floats, Ints

_PAIRS_A_MINUTE = 7e10  # On two cores.
_PROBED_PAIRS = 4096
_MOST_GRID_FEATURES, _MOST_TREE_FEATURES = 3, 4
_MOST_ROWS_WITHOUT_GRID = 1500
_SHORTEST, _LONGEST = 1e-150, 1e150  # Distances whose squares are ordinary floats.
_ROUNDING = 1e-15
# When approximating, points count as one if their raw distances are within this part of d_c's.
_MANHATTAN_LUMP, _OTHER_LUMP = 1 / 4, 1 / 32


def worth_approximating(space: MetricSpace, dc: float) -> bool:
    """Whether exact Gaussian sums would take over a minute where lumping points would help."""
    if space.code not in (MANHATTAN, COSINE) or space.points.shape[1] > _MOST_GRID_FEATURES:
        return False
    if space.size**2 < _PAIRS_A_MINUTE:
        return False
    pairs = np.random.default_rng(0).integers(space.size, size=(2, _PROBED_PAIRS))
    return bool(np.mean(space.between(*pairs) < REACH * dc) * space.size**2 > _PAIRS_A_MINUTE)


def gaussian_sums(
    space: MetricSpace, weights: Floats, dc: float, approximate: bool = False
) -> Floats:
    """Σ_j weights[j] · exp(−(d_ij / dc)²) for each point i, itself included.

    If `approximate`, points that are close together on the scale of `dc` count as one.
    """
    dc = min(max(dc, _SHORTEST), _LONGEST)
    if not _suits_tree(space):
        return gaussians_by_tiles(space, weights, dc)
    tree = kd_tree(space, LEAF_SIZE)
    weights, sums, leaves = weights[tree.order], np.zeros(space.size), np.arange(tree.leaves)
    if _suits_grid(space):
        leaves = leaves[~sum_crowded_regions(tree, weights, dc, sums)]
    if len(leaves):
        reach, raw_dc = space.raw(REACH * dc), space.raw(dc)
        lump = 0.0
        if approximate:
            lump = raw_dc * (_MANHATTAN_LUMP if space.code == MANHATTAN else _OTHER_LUMP)
        sum_over_leaves(tree, space.code, weights, leaves, sums, reach, raw_dc, lump)
    return in_row_order(np.maximum(sums, weights), tree.order)


def counts_within(space: MetricSpace, weights: Floats, dc: float) -> Floats:
    """The sum of the whole-numbered weights[j] with d_ij < dc, for each point i."""
    reach = _raw_limit(space, dc)
    if not _suits_tree(space):
        return counts_by_tiles(space, weights, reach)
    tree, sums = kd_tree(space, LEAF_SIZE), np.zeros(space.size)
    sum_over_leaves(tree, space.code, weights[tree.order], np.arange(tree.leaves), sums, reach)
    return in_row_order(sums, tree.order)


def border_densities(space: MetricSpace, labels: Ints, rho: Floats, dc: float) -> Floats:
    """For each cluster, the largest (ρ_i + ρ_j) / 2 with j in another and d_ij ≤ dc; else 0."""
    reach = _raw_limit(space, math.nextafter(dc, math.inf))
    if not _suits_tree(space):
        return borders_by_tiles(space, labels, rho, reach) / 2
    tree = kd_tree(space, LEAF_SIZE)
    return borders_by_tree(tree, space.code, labels[tree.order], rho[tree.order], reach) / 2


def _suits_tree(space: MetricSpace) -> bool:
    return space.code != PRECOMPUTED and space.points.shape[1] <= _MOST_TREE_FEATURES


def _suits_grid(space: MetricSpace) -> bool:
    narrow = space.points.shape[1] <= _MOST_GRID_FEATURES
    return space.code == EUCLIDEAN and narrow and space.size > _MOST_ROWS_WITHOUT_GRID


def _raw_limit(space: MetricSpace, distance: float) -> float:
    """The least raw distance that rounds to `distance` or more."""
    distance = min(max(distance, _SHORTEST), _LONGEST)
    raw = space.raw(distance)
    if space.code == EUCLIDEAN:
        raw *= 1 - _ROUNDING
        while math.sqrt(raw) < distance:
            raw = math.nextafter(raw, math.inf)
    return raw
