"""New rows go into the clusters of a result, whatever method and space made it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.dataset import Dataset
from peakscope.evaluation.edits import Edited
from peakscope.evaluation.explaining.unusual import NEIGHBOURS, nearest_rows
from peakscope.evaluation.outcome import cluster_columns
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Settings
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import remembering, stage

_MEASURED_ROWS = 2000
_USUAL_SHARE = 0.99


@dataclass(frozen=True, eq=False)
class Assignment:
    """For each new row: its cluster (−1: none), and whether it is unlike any cluster."""

    labels: Ints
    unusual: Flags

    def columns(self, edited: Edited, class_names: tuple[str, ...] = ()) -> dict[str, NDArray[Any]]:
        return cluster_columns(self.labels, class_names, edited.names) | {"unusual": self.unusual}


def check_assignable(dataset: Dataset) -> None:
    if dataset.kind != "points":
        raise ValueError("New rows can be assigned for a table of points, not bags or distances.")


def assign(dataset: Dataset, labels: Ints, settings: Settings, X: Floats) -> Assignment:
    """Each row of `X`, prepared like `dataset.X`, takes the label of its nearest fitted row.

    That is measured on the features: an embedding would place any row among the others, however
    unlike them it is. A row is unusual if its nearest rows are farther away than for nearly all
    fitted rows, by a margin that grows with the spread of those distances.
    """
    check_assignable(dataset)
    with remembering():
        nearest, unusual = _nearest(metric_space(dataset, settings), X)
    return Assignment(labels[nearest], unusual)


@stage
def _nearest(space: MetricSpace, X: Floats) -> tuple[Ints, Flags]:
    """A stage of its own, so that other labels need no new search."""
    near = neighbours_of(space, X, min(NEIGHBOURS, space.size))
    is_fitted = near.distance[:, 0] == 0
    return near.index[:, 0], (near.distance.mean(axis=1) > _reach(space)) & ~is_fitted


@stage
def _reach(space: MetricSpace) -> float:
    if space.size < 2:
        return 0.0
    spacing = nearest_rows(space, sampled_rows(space.size, _MEASURED_ROWS))[1].mean(axis=1)
    usual, far = np.quantile(spacing, [0.5, _USUAL_SHARE])
    return float(far + min(usual, far - usual))
