"""Where each item is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pages.parts.figures.figure import MOST_IN_3D, Axis, Dots, Figure, Markers, Rule, Segments
from pages.parts.state.choices import Display
from peakscope.data.dataset import Dataset
from peakscope.data.features.units import in_file_units
from peakscope.evaluation.drawing.places import COLUMNS, MDS, usual_map
from peakscope.geometry.embedding.neighbour_map import neighbour_map
from peakscope.geometry.embedding.projection import classical_scaling, principal_components
from peakscope.methods.spaces import EMBEDDING, PCA, Space, fitted_space
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage

_IN_3D = "3d"
_FLATTEST_PICTURE = 6


@dataclass(frozen=True, eq=False)
class Positions:
    """`name` changes whenever the coordinates do, and ends any zoom.

    `true_to` is the matrix whose distances the picture shows as they are, if there is one.
    """

    x: Floats
    y: Floats
    x_axis: Axis
    y_axis: Axis
    name: str
    same_units: bool = True
    note: str = ""
    z: Floats | None = None
    z_axis: Axis | None = None
    true_to: Floats | None = None

    def ends(self, start: Ints, end: Ints) -> tuple[Floats, Floats, Floats, Floats]:
        """The coordinates of `Segments` that join these items."""
        return self.x[start], self.y[start], self.x[end], self.y[end]

    def bare(self) -> "Positions":
        return replace(self, x_axis=Axis(bare=True), y_axis=Axis(bare=True))

    def figure(self, layers: Sequence[Dots | Markers | Segments | Rule], **look: Any) -> Figure:
        """With these axes. In 3-D only the first layer's dots are drawn."""
        usual: dict[str, Any] = {"view": self.name, "same_units": self.same_units, "tool": "zoom"}
        flat = Figure(layers=layers, x=self.x_axis, y=self.y_axis, **usual | look)
        if self.z is None:
            return flat
        assert isinstance(layers[0], Dots)
        dots, hint = replace(layers[0], x=self.x, y=self.y, z=self.z), "drag to turn"
        if len(self.x) > MOST_IN_3D:
            hint = f"a sample of {MOST_IN_3D:,} · {hint}"
        return replace(flat, key=f"{flat.key}-3d", layers=[dots], z=self.z_axis, hint=hint)

    def path(self, rows: Ints) -> Segments:
        ends = self.ends(rows[:-1], rows[1:])
        return Segments(*ends, width=2, opacity=0.9, arrows=True, on_top=True)


@stage
def identity(dataset: Dataset) -> str:
    """The same for the same file read the same way."""
    return str(hash((dataset.digest, dataset.labels_digest, dataset.resolved)))


def ways_to_show(dataset: Dataset) -> dict[str, str]:
    if dataset.kind != "points":
        return {MDS: "MDS", EMBEDDING: "Embedding", _IN_3D: "3-D"}
    if dataset.X.shape[1] <= 2:
        return {COLUMNS: "Two columns", EMBEDDING: "Embedding"}
    return {EMBEDDING: "Embedding", PCA: "PCA", COLUMNS: "Two columns", _IN_3D: "3-D"}


def way_shown(dataset: Dataset, display: Display, embedded: bool, flat: bool = False) -> str:
    """What the user chose; else the embedding if the method works on it, or the usual map."""
    if display.show in ways_to_show(dataset) and not (flat and display.show == _IN_3D):
        return display.show
    return EMBEDDING if embedded else usual_map(dataset)


def positions_for(
    dataset: Dataset,
    display: Display,
    distances: Floats | None = None,
    flat: bool = True,
    space: Space | None = None,
) -> Positions:
    """`flat` is for figures that are drawn on. Bags need their `distances`.

    `space` is the one that a method works on. If it is an embedding, it is the one that is drawn.
    """
    embedded = space.dataset.X if space and space.name == EMBEDDING else None
    show = way_shown(dataset, display, embedded is not None, flat)
    if show == EMBEDDING and embedded is not None:
        return _on_embedding(dataset, embedded, "")  # The result's notes have the space's.
    if show == EMBEDDING and dataset.kind != "bags":
        usual = fitted_space(dataset, EMBEDDING)
        return _on_embedding(dataset, usual.dataset.X, usual.note)
    distances = dataset.X if dataset.kind == "distances" else distances
    return _placed(dataset, distances, show, display.columns)


def instance_positions(dataset: Dataset) -> Positions:
    """Of the rows of `X`, which for bags are the instances."""
    return _placed(dataset, None, PCA if dataset.X.shape[1] > 2 else COLUMNS, (0, 1))


@stage
def _on_embedding(dataset: Dataset, coordinates: Floats, note: str) -> Positions:
    name = f"{identity(dataset)}:{EMBEDDING}:{coordinates[0].sum()}"
    at = _positions(list(coordinates.T), ["Embedding 1", "Embedding 2"], name, True, note)
    return replace(at, true_to=coordinates)


@stage
def _placed(
    dataset: Dataset, distances: Floats | None, show: str, columns: tuple[int, int]
) -> Positions:
    """`distances` is the matrix to draw from, for data that has no coordinates."""
    spread = None if distances is None else distances[0].sum()
    name = f"{identity(dataset)}:{spread}:{show}:{columns}"
    if distances is None and (show == COLUMNS or (show == _IN_3D and dataset.X.shape[1] == 3)):
        return _by_columns(dataset, columns if show == COLUMNS else (0, 1, 2), name)
    source = dataset.X if distances is None else distances
    if show == EMBEDDING:
        found = neighbour_map(source, metric="precomputed")
        return _on_embedding(dataset, found.coordinates, found.note)
    project = principal_components if distances is None else classical_scaling
    projection = project(source, 3 if show == _IN_3D else 2)
    prefix = "PC" if distances is None else "MDS"
    labels = [f"{prefix} {i} ({share:.0%})" for i, share in enumerate(projection.explained, 1)]
    return _positions(list(projection.coordinates.T), labels, name, True)


def _by_columns(dataset: Dataset, columns: tuple[int, ...], name: str) -> Positions:
    X = dataset.X
    if X.shape[1] == 1:
        ((label, only),) = in_file_units(dataset, (0,))
        rows = np.arange(len(X), dtype=float)
        return _positions([only, rows], [label, "row"], name, same_units=False)
    labels, values = map(list, zip(*in_file_units(dataset, columns), strict=True))
    unscaled = all(map(np.array_equal, values, (X[:, column] for column in columns)))
    # Equal units show distances truly, unless they would flatten the picture to a line.
    narrow, *_, wide = sorted(float(np.ptp(column)) for column in values)
    at = _positions(values, labels, name, unscaled and wide < _FLATTEST_PICTURE * narrow)
    return replace(at, true_to=X) if unscaled and len(set(columns)) == X.shape[1] else at


def _positions(
    values: list[Floats], labels: list[str], name: str, same_units: bool, note: str = ""
) -> Positions:
    x, y, *z = map(np.ascontiguousarray, values)
    flat = Positions(x, y, Axis(labels[0]), Axis(labels[1]), name, same_units, note)
    return replace(flat, z=z[0], z_axis=Axis(labels[2])) if z else flat
