"""Whether the data has groups at all, whatever any method makes of it.

The smallest eigenvalues of a neighbour graph's Laplacian measure how hard the graph is to cut.
Data with groups is much easier to cut than structureless data of the same shape.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from peakscope.data.dataset import Dataset
from peakscope.evaluation.suggest.structureless import structureless_twins, tilted_twins
from peakscope.geometry.embedding.projection import classical_scaling, principal_components
from peakscope.geometry.metric import as_space
from peakscope.geometry.search.distinct import distinct_points
from peakscope.geometry.search.neighbours import Neighbours, nearest_neighbours
from peakscope.linalg.eigen import smallest_eigenpairs
from peakscope.linalg.sparse import pattern_of, sparse_of
from peakscope.methods.metric_space import metric_space
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import StageCache, remembering, stage
from peakscope.runtime.workers import serial_blas

FEWEST_ROWS = 20
_TASK = "Looking for groups"
_SAMPLED_ROWS = 1500
_MOST_FEATURES, _COMPONENTS = 100, 50
_NEIGHBOURS, _MOST_CUTS = 10, 24
_FEWEST_TWINS, _MOST_TWINS = 3, 8  # Small data is cheap, and chance moves it more.
_MOST_TO_TILT = 10  # Features. Mixed from more sources than that, each is nearly Gaussian.
_GROUPED_BELOW = 0.75
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Floats
    near: Neighbours


@dataclass(frozen=True, eq=False)
class Structure:
    """What a sample of the data shows.

    Attributes
    ----------
    rows : the sampled rows, without copies. `data` holds them in this order.
    twin : structureless data of the same shape.
    cohesion : how hard `data` is to cut beside such twins, at the count where it is easiest:
        about 1 with no groups, and 0 where it falls apart.
    """

    rows: Ints
    data: Cloud
    twin: Cloud
    cohesion: float

    @property
    def has_groups(self) -> bool:
        return self.cohesion < _GROUPED_BELOW


@stage
def distinct_sample(dataset: Dataset) -> tuple[Ints, Ints]:
    """A sample's rows without their copies, and how often each was in it."""
    rows = sampled_rows(dataset.size, _SAMPLED_ROWS)
    distinct = distinct_points(metric_space(dataset, {}).subset(rows))
    return rows[distinct.rows], distinct.counts


@stage
def structure_of(dataset: Dataset) -> Structure | None:
    """None if there are too few distinct rows to tell."""
    rows, _ = distinct_sample(dataset)
    if len(rows) < FEWEST_ROWS:
        return None
    count = int(np.clip(_FEWEST_TWINS * _SAMPLED_ROWS // len(rows), _FEWEST_TWINS, _MOST_TWINS))
    with remembering(StageCache()), serial_blas():  # The twins are of no use to other stages.
        points = _coordinates(dataset, rows)
        tables = [points, *structureless_twins(points, count)]
        if points.shape[1] <= _MOST_TO_TILT:
            tables += tilted_twins(points, count)
        clouds, costs = [], []
        for done, table in enumerate(tables):
            with as_part(_TASK, done, len(tables)):
                clouds.append(_cloud(table))
                costs.append(_cut_costs(clouds[-1].near))
    # The data must be easier to cut than either kind of twin.
    by_kind = np.reshape(costs[1:], (-1, count, len(costs[0]))).mean(axis=1)
    ratios = (costs[0] + _ROUNDING) / (by_kind + _ROUNDING)
    return Structure(rows, clouds[0], clouds[1], float(ratios.min(axis=1).max()))


def _coordinates(dataset: Dataset, rows: Ints) -> Floats:
    width = min(_COMPONENTS, len(rows) - 1)
    if dataset.kind == "distances":
        points = classical_scaling(dataset.X[np.ix_(rows, rows)], width).coordinates
    elif dataset.X.shape[1] > _MOST_FEATURES:
        points = principal_components(dataset.X[rows], width).coordinates
    else:
        points = dataset.X[rows]
    return np.ascontiguousarray(points[:, np.ptp(points, axis=0) > 0])


def _cloud(points: Floats) -> Cloud:
    k = min(_NEIGHBOURS, len(points) // 5)
    return Cloud(points, nearest_neighbours(as_space(points, "euclidean"), k))


def _cut_costs(near: Neighbours) -> Floats:
    """Lower bounds on the normalised cut into 2, 3, … parts: the sums of the first eigenvalues."""
    size, k = near.index.shape
    arcs = (np.ones(size * k), near.index.ravel(), np.arange(size + 1) * k)
    links = sparse.csr_array(arcs, (size, size))
    links = links + links.T
    start, index, degree = (
        links.indptr.astype(np.int64),
        links.indices.astype(np.int32),
        links.sum(1),
    )
    pattern = pattern_of(start, index)
    normalised = sparse_of(pattern, start, index, links.data, degree**-0.5)
    most = min(_MOST_CUTS, size // _NEIGHBOURS)
    values = smallest_eigenpairs(normalised, degree[pattern.order], most, rough=True).values
    return np.cumsum(values[1:])
