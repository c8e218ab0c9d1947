"""Exact nearest neighbours. Equal distances are ordered by row number."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.space import Space, as_space
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`index` (int64) and `distance` are (n, k), nearest first; −1 and ∞ where there is none."""

    index: Ints
    distance: Floats


@stage
def nearest_neighbours(space: Space, k: int) -> Neighbours:
    """Each point's min(k, n − 1) nearest others."""
    return _search(space, np.arange(space.size), min(k, space.size - 1))


def neighbours_of(space: Space, X: Floats, k: int) -> Neighbours:
    """The min(k, n) points nearest to each new row (under precomputed, its n distances)."""
    both = as_space(np.vstack([space.points[:, : X.shape[1]], X]), space.metric)
    distance = both.block(space.size, both.size)[:, : space.size]
    index = np.argsort(distance, axis=1, kind="stable")[:, :k]
    return Neighbours(index, np.take_along_axis(distance, index, axis=1))


def nearest_in_other_group(space: Space, groups: Ints) -> Neighbours:
    """For each point, the nearest point of another group, as (n, 1) arrays."""
    return _search(space, groups, 1)


def _search(space: Space, keys: Ints, k: int) -> Neighbours:
    found = Neighbours(np.empty((space.size, k), np.int64), np.empty((space.size, k)))
    for start in range(0, space.size, 256):
        rows = slice(start, start + 256)
        distance = space.block(start, start + 256)
        distance[keys[rows, None] == keys] = np.inf
        found.index[rows] = np.argsort(distance, axis=1, kind="stable")[:, :k]
        found.distance[rows] = np.take_along_axis(distance, found.index[rows], axis=1)
    found.index[np.isinf(found.distance)] = -1
    return found
