"""New rows go into the clusters of a fitted result, whatever method made it."""

from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.runtime.arrays import Floats, Ints


def nearest_labels(space: MetricSpace, labels: Ints, X: Floats) -> Ints:
    """For each row of `X`, the label of the nearest point, so a fitted row gets its own back.

    `X` is scaled like the points. Under a precomputed metric it holds the distances to them.
    """
    return labels[neighbours_of(space, X, 1).index[:, 0]]
