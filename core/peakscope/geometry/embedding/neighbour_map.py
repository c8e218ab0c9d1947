"""A seeded neighbour embedding of every row, which can place new rows."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.embedding.layout import lay_out
from peakscope.geometry.embedding.projection import classical_scaling, principal_components
from peakscope.geometry.embedding.reduction import Reduction, is_wide, reduced
from peakscope.geometry.graph.edges import USUAL_K, neighbour_lists
from peakscope.geometry.graph.weights import usual_k
from peakscope.geometry.metric import EUCLIDEAN, PRECOMPUTED, MetricSpace, as_space
from peakscope.geometry.search.cells import Cells, cells_of
from peakscope.geometry.search.distinct import distinct_points
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import serial_blas

MOST_LANDMARKS = 20_000
_NEIGHBOURS = 11
_PLACING_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The distinct points that were laid out: their `rows`, and their `positions` on the map.

    Where they are a sample of large data, `cells` makes the search among them approximate.
    """

    space: MetricSpace
    rows: Ints
    positions: Floats
    cells: Cells | None

    def place(self, points: Floats) -> Floats:
        """Put each point among its nearest landmarks. A landmark gets its own position."""
        if self.space.code == PRECOMPUTED:
            points = points[:, self.rows]
        if self.cells:
            near = self.cells.neighbours_of(points, _PLACING_NEIGHBOURS)
        else:
            near = neighbours_of(self.space, points, _PLACING_NEIGHBOURS)
        placed = np.zeros((len(points), self.positions.shape[1]))
        _place_among(near.index, near.distance, self.positions, placed)
        # The layout's own precision, at which a row and its copy agree whatever was rounded.
        return placed.astype(np.float32).astype(np.float64)


@dataclass(frozen=True, eq=False)
class NeighbourMap:
    """`coordinates` is (n, dimensions). `note` says so if only a sample was laid out."""

    coordinates: Floats
    landmarks: Landmarks
    reduction: Reduction | None
    note: str

    def place(self, X: Floats) -> Floats:
        """Where new rows fall. For a distance matrix, a row holds its distances to the n items."""
        return self.landmarks.place(self.reduction.place(X) if self.reduction else X)


def neighbour_map(
    X: Floats, dimensions: int = 2, metric: str = "euclidean", seed: int = 0
) -> NeighbourMap:
    """A map on which each row lies near its neighbours. Equal rows share a position."""
    return _neighbour_map(X, dimensions, metric, seed)  # One cache entry, however it is called.


@stage
def _neighbour_map(X: Floats, dimensions: int, metric: str, seed: int) -> NeighbourMap:
    reduction = reduced(X) if metric == "euclidean" and is_wide(X) else None
    points = reduction.coordinates if reduction else X
    distinct = distinct_points(as_space(points, metric))
    space, size = distinct.space, distinct.space.size
    sample = sampled_rows(size, MOST_LANDMARKS)
    if len(sample) < size:
        space = space.subset(sample)
    cells = cells_of(space) if len(sample) < size and space.code == EUCLIDEAN else None
    landmarks = Landmarks(space, distinct.rows[sample], _positions(space, dimensions, seed), cells)
    coordinates, note = np.empty((size, dimensions)), ""
    coordinates[sample] = landmarks.positions
    if len(sample) < size:
        others = np.delete(np.arange(size), sample)
        coordinates[others] = landmarks.place(points[distinct.rows[others]])
        note = (
            f"The embedding was fitted to a sample of {len(sample):,} rows. The others are placed "
            "among their approximate nearest neighbours in it."
        )
    return NeighbourMap(coordinates[distinct.inverse], landmarks, reduction, note)


def _positions(space: MetricSpace, dimensions: int, seed: int) -> Floats:
    if space.size == 1:
        return np.zeros((1, dimensions))
    project = classical_scaling if space.code == PRECOMPUTED else principal_components
    with serial_blas():  # The layout would magnify a last digit that depends on the threads.
        start = project(space.points, dimensions).coordinates
    near = neighbour_lists(space, max(USUAL_K, usual_k(space)))  # The graph's own search.
    return lay_out(np.ascontiguousarray(near.index[:, :_NEIGHBOURS]), start, seed)


@kernel()
def _place_among(index: Ints, distance: Floats, positions: Floats, placed: Floats) -> None:
    """A weighted mean of the neighbours' positions.

    Those that lie far from the nearest one on the map count little, or rows would land in the gaps
    between clusters.
    """
    for row in range(len(index)):
        total, nearest = 0.0, index[row, 0]
        for rank in range(index.shape[1]):
            landmark, spread = index[row, rank], 1.0
            for axis in range(positions.shape[1]):
                spread += (positions[landmark, axis] - positions[nearest, axis]) ** 2
            closeness = distance[row, 0] / distance[row, rank] if distance[row, rank] else 1.0
            weight = (closeness / spread) ** 2
            total += weight
            for axis in range(positions.shape[1]):
                placed[row, axis] += weight * positions[landmark, axis]
        for axis in range(positions.shape[1]):
            placed[row, axis] /= total
