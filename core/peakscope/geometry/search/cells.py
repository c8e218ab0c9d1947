"""Approximate neighbours of many new rows: each searches only around the nearest cell's centre."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import Neighbours, neighbours_of
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.workers import in_parallel, serial_blas

_CELLS = 64
_SEARCHED_SHARE, _FEWEST_SEARCHED = 1 / 16, 32
_TASK = "Placing rows"
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Cells:
    """Euclidean points in cells. `pools[c]` is cell c's points, and others around its centre."""

    space: MetricSpace
    centres: MetricSpace
    pools: list[Ints]

    def neighbours_of(self, X: Floats, k: int) -> Neighbours:
        """The k nearest in each row's pool. A row that is one of the points finds itself."""
        cell = _nearest(self.centres, X)
        found = Neighbours(np.empty((len(X), k), np.int64), np.empty((len(X), k)))
        batches: list[tuple[Ints, Ints]] = []
        for number, pool in enumerate(self.pools):
            rows = np.flatnonzero(cell == number)
            for first in range(0, len(rows), _ROWS_AT_ONCE):
                batches.append((pool, rows[first : first + _ROWS_AT_ONCE]))

        def search(start: int, stop: int) -> None:
            for pool, rows in batches[start:stop]:
                near = neighbours_of(self.space.subset(pool), X[rows], k)
                found.index[rows], found.distance[rows] = pool[near.index], near.distance

        with serial_blas():
            in_parallel(_TASK, len(batches), search, 1)
        return found


def cells_of(space: MetricSpace) -> Cells:
    """The centres are one step of k-means from a seeded choice of the distinct points."""
    from scipy.sparse import csr_array

    points, every = space.points, np.arange(space.size)
    cell = _nearest(space.subset(sampled_rows(space.size, _CELLS)), points)
    members = csr_array((1 / np.bincount(cell)[cell], (cell, every)))
    centres = MetricSpace(members @ points, space.metric)
    cell = _nearest(centres, points)
    searched = max(_FEWEST_SEARCHED, int(space.size * _SEARCHED_SHARE))
    around = neighbours_of(space, centres.points, searched).index
    pools = [np.union1d(near, every[cell == number]) for number, near in enumerate(around)]
    return Cells(space, centres, pools)


def _nearest(centres: MetricSpace, X: Floats) -> Ints:
    return neighbours_of(centres, X, 1).index[:, 0]
