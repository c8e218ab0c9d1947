"""Where each item is drawn."""

from dataclasses import dataclass

import numpy as np

from pages.parts.figure import Axis, Segments
from peakscope.data.dataset import Dataset
from peakscope.geometry.projection import classical_scaling, principal_components, tsne
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False)
class Positions:
    """`name` changes whenever the coordinates do, and ends any zoom."""

    x: Floats
    y: Floats
    x_axis: Axis
    y_axis: Axis
    name: str
    same_units: bool = True
    note: str = ""
    z: Floats | None = None
    z_axis: Axis | None = None

    def ends(self, start: Ints, end: Ints) -> tuple[Floats, Floats, Floats, Floats]:
        """The coordinates of `Segments` that join these items."""
        return self.x[start], self.y[start], self.x[end], self.y[end]

    def path(self, rows: Ints) -> Segments:
        ends = self.ends(rows[:-1], rows[1:])
        return Segments(*ends, width=2, opacity=0.9, arrows=True, on_top=True)


def ways_to_show(dataset: Dataset) -> dict[str, str]:
    """The first is the default."""
    if dataset.kind != "points":
        return {"mds": "MDS", "tsne": "t-SNE", "3d": "3-D"}
    if dataset.X.shape[1] <= 2:
        return {"columns": "Two columns"}
    return {"pca": "PCA", "columns": "Two columns", "tsne": "t-SNE", "3d": "3-D"}


@stage
def positions_of(
    dataset: Dataset, distances: Floats | None, show: str, columns: tuple[int, int]
) -> Positions:
    """`distances` is the matrix to draw from, for data that has no coordinates."""
    name = f"{id(dataset)}:{id(distances)}:{show}:{columns}"
    if distances is None and (show == "columns" or (show == "3d" and dataset.X.shape[1] == 3)):
        return _by_columns(dataset, columns if show == "columns" else (0, 1, 2), name)
    source = dataset.X if distances is None else distances
    if show == "tsne":
        projection = tsne(source, precomputed=distances is not None)
        labels = ["t-SNE 1", "t-SNE 2"]
    else:
        project = principal_components if distances is None else classical_scaling
        projection = project(source, 3 if show == "3d" else 2)
        prefix = "PC" if distances is None else "MDS"
        labels = [f"{prefix} {i} ({share:.0%})" for i, share in enumerate(projection.explained, 1)]
    return _positions(list(projection.coordinates.T), labels, name, True, projection.note)


def _by_columns(dataset: Dataset, columns: tuple[int, ...], name: str) -> Positions:
    X, names = dataset.X, dataset.feature_names
    if X.shape[1] == 1:
        rows = np.arange(len(X), dtype=float)
        return _positions([X[:, 0], rows], [names[0], "row"], name, same_units=False)
    values = [X[:, column] for column in columns]
    # Equal units show distances truly, unless they would flatten the picture to a line.
    narrow, *_, wide = sorted(float(np.ptp(column)) for column in values)
    return _positions(values, [names[column] for column in columns], name, wide < 6 * narrow)


def _positions(
    values: list[Floats], labels: list[str], name: str, same_units: bool, note: str = ""
) -> Positions:
    x, y, *z = map(np.ascontiguousarray, values)
    across, up, *depth = map(Axis, labels)
    return Positions(x, y, across, up, name, same_units, note, *z, *depth)
