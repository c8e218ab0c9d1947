"""A data set as points with a metric."""

from peakscope.data.dataset import Dataset
from peakscope.data.features.distances import checked_distances
from peakscope.geometry.metric import MetricSpace, as_space
from peakscope.methods.parameters import Settings
from peakscope.runtime.arrays import Floats
from peakscope.runtime.stages import stage


def metric_space(dataset: Dataset, settings: Settings) -> MetricSpace:
    """Under the `metric` among `settings`, Euclidean by default. A distance matrix is its own."""
    metric = "precomputed" if dataset.kind == "distances" else settings.get("metric", "euclidean")
    return _given_distances(dataset.X) if metric == "precomputed" else as_space(dataset.X, metric)


@stage
def _given_distances(matrix: Floats) -> MetricSpace:
    return MetricSpace(checked_distances(as_space(matrix, "precomputed").points), "precomputed")
