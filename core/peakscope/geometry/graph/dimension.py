"""In how many directions the points spread, overall and around each point."""

import numpy as np

from peakscope.geometry.graph.edges import USUAL_K
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.runtime.arrays import Floats
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

FLAT_AXES, _FLAT_SHARE, _POINTS_FOR_AXES = 3, 0.99, 150
_MANY_DIMENSIONS, _DIMENSION_ROWS = 3.5, 300


def squared(space: MetricSpace, distance: Floats) -> Floats:
    """The D in exp(−D / 2σ²): the squared distance, or under cosine 1 − cos itself."""
    return distance if space.metric == "cosine" else distance * distance


@stage
def is_flat(space: MetricSpace) -> bool:
    """Whether three axes hold nearly all the variance, by classical scaling of a sample."""
    if space.points.shape[1] <= FLAT_AXES:
        return True
    sample = space.subset(sampled_rows(space.size, _POINTS_FOR_AXES))
    products = -squared(sample, sample.block(0, sample.size))
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    variances = np.maximum(np.linalg.eigvalsh(products), 0)
    return bool(variances[-FLAT_AXES:].sum() >= _FLAT_SHARE * variances.sum())


@stage
def is_many_dimensional(space: MetricSpace) -> bool:
    """Whether neighbours spread in more than three directions (Levina & Bickel, NIPS 2004)."""
    few_features = space.metric != "precomputed" and space.points.shape[1] < _MANY_DIMENSIONS
    if few_features or space.size <= USUAL_K:
        return False
    queries = space.points[sampled_rows(space.size, _DIMENSION_ROWS)]
    apart = squared(space, neighbours_of(space, queries, USUAL_K + 1).distance[:, 1:])
    logs = np.log(apart[apart[:, 0] > 0]) / 2
    return bool(len(logs) and _MANY_DIMENSIONS * np.mean(logs[:, -1:] - logs[:, :-1]) < 1)
