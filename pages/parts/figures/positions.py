"""Where each item is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pages.parts.figures.figure import Axis, Dots, Figure, Markers, Rule, Segments
from pages.parts.state.choices import Display
from peakscope.data.dataset import Dataset
from peakscope.geometry.embedding.neighbour_map import neighbour_map
from peakscope.geometry.embedding.projection import classical_scaling, principal_components
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

_MOST_IN_3D = 30_000
_FLATTEST_PICTURE = 6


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

    def bare(self) -> "Positions":
        return replace(self, x_axis=Axis(bare=True), y_axis=Axis(bare=True))

    def figure(self, layers: Sequence[Dots | Markers | Segments | Rule], **look: Any) -> Figure:
        """With these axes. In 3-D only a sample of the first layer's dots is drawn."""
        usual: dict[str, Any] = {"view": self.name, "same_units": self.same_units, "tool": "zoom"}
        flat = Figure(layers=layers, x=self.x_axis, y=self.y_axis, **usual | look)
        if self.z is None:
            return flat
        assert isinstance(layers[0], Dots)
        rows, colouring = sampled_rows(len(self.x), _MOST_IN_3D), layers[0].colouring
        codes = None if colouring.codes is None else colouring.codes[rows]
        colouring = replace(colouring, codes=codes, opacity=None)
        dots = Dots(self.x[rows], self.y[rows], colouring, z=self.z[rows])
        hint = "drag to turn"
        if len(rows) < len(self.x):
            hint = f"a sample of {len(rows):,} · {hint}"
        return replace(flat, key=f"{flat.key}-3d", layers=[dots], z=self.z_axis, hint=hint)

    def path(self, rows: Ints) -> Segments:
        ends = self.ends(rows[:-1], rows[1:])
        return Segments(*ends, width=2, opacity=0.9, arrows=True, on_top=True)


@stage
def identity(dataset: Dataset) -> str:
    """The same for the same file read the same way."""
    return str(hash((dataset.digest, dataset.labels_digest, dataset.resolved)))


def ways_to_show(dataset: Dataset) -> dict[str, str]:
    """The first is the default."""
    if dataset.kind != "points":
        return {"mds": "MDS", "tsne": "Embedding", "3d": "3-D"}
    if dataset.X.shape[1] <= 2:
        return {"columns": "Two columns"}
    return {"pca": "PCA", "columns": "Two columns", "tsne": "Embedding", "3d": "3-D"}


def positions_for(
    dataset: Dataset, display: Display, distances: Floats | None = None, flat: bool = True
) -> Positions:
    """As the user chose; `flat` is for figures that are drawn on. Bags need their `distances`."""
    ways = [way for way in ways_to_show(dataset) if not (flat and way == "3d")]
    show = display.show if display.show in ways else ways[0]
    distances = dataset.X if dataset.kind == "distances" else distances
    return _placed(dataset, distances, show, display.columns)


def instance_positions(dataset: Dataset) -> Positions:
    return _placed(dataset, None, "pca" if dataset.X.shape[1] > 2 else "columns", (0, 1))


@stage
def _placed(
    dataset: Dataset, distances: Floats | None, show: str, columns: tuple[int, int]
) -> Positions:
    """`distances` is the matrix to draw from, for data that has no coordinates."""
    spread = None if distances is None else distances[0].sum()
    name = f"{identity(dataset)}:{spread}:{show}:{columns}"
    if distances is None and (show == "columns" or (show == "3d" and dataset.X.shape[1] == 3)):
        return _by_columns(dataset, columns if show == "columns" else (0, 1, 2), name)
    source = dataset.X if distances is None else distances
    if show == "tsne":
        found = neighbour_map(source, metric="euclidean" if distances is None else "precomputed")
        labels = ["Embedding 1", "Embedding 2"]
        return _positions(list(found.coordinates.T), labels, name, True, found.note)
    project = principal_components if distances is None else classical_scaling
    projection = project(source, 3 if show == "3d" else 2)
    prefix = "PC" if distances is None else "MDS"
    labels = [f"{prefix} {i} ({share:.0%})" for i, share in enumerate(projection.explained, 1)]
    return _positions(list(projection.coordinates.T), labels, name, True)


def _by_columns(dataset: Dataset, columns: tuple[int, ...], name: str) -> Positions:
    X, names = dataset.X, dataset.feature_names
    if X.shape[1] == 1:
        rows = np.arange(len(X), dtype=float)
        return _positions([X[:, 0], rows], [names[0], "row"], name, same_units=False)
    values = [X[:, column] for column in columns]
    # Equal units show distances truly, unless they would flatten the picture to a line.
    narrow, *_, wide = sorted(float(np.ptp(column)) for column in values)
    return _positions(
        values, [names[column] for column in columns], name, wide < _FLATTEST_PICTURE * narrow
    )


def _positions(
    values: list[Floats], labels: list[str], name: str, same_units: bool, note: str = ""
) -> Positions:
    x, y, *z = map(np.ascontiguousarray, values)
    flat = Positions(x, y, Axis(labels[0]), Axis(labels[1]), name, same_units, note)
    return replace(flat, z=z[0], z_axis=Axis(labels[2])) if z else flat
