"""Wide data cut down to its leading principal components, where distances hold less noise."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.embedding.projection import PrincipalAxes, principal_axes
from peakscope.geometry.metric import as_space
from peakscope.geometry.search.distinct import distinct_points
from peakscope.runtime.arrays import Floats
from peakscope.runtime.stages import stage

MOST_COMPONENTS = 50
_KEPT_VARIANCE = 0.95


@dataclass(frozen=True, eq=False)
class Reduction:
    """`coordinates` are the rows' components, scaled to unit length if `unit_length`."""

    coordinates: Floats
    axes: PrincipalAxes
    unit_length: bool

    def place(self, X: Floats) -> Floats:
        return _components(X, self.axes, self.unit_length)


def is_wide(X: Floats) -> bool:
    return bool(X.shape[1] > MOST_COMPONENTS)


@stage
def reduced(X: Floats) -> Reduction:
    distinct = distinct_points(as_space(X, "euclidean"))
    axes = principal_axes(X, min(MOST_COMPONENTS, *X.shape))
    enough = int(np.searchsorted(np.cumsum(axes.explained), _KEPT_VARIANCE)) + 1
    axes = axes.leading(max(2, enough))
    unit_length = is_wide(X)
    # A matrix product may round equal rows differently, and copies must stay copies.
    coordinates = _components(distinct.space.points, axes, unit_length)[distinct.inverse]
    return Reduction(coordinates, axes, unit_length)


def _components(X: Floats, axes: PrincipalAxes, unit_length: bool) -> Floats:
    components = axes.place(X)
    if unit_length:
        lengths = np.linalg.norm(components, axis=1, keepdims=True)
        components /= np.where(lengths > 0, lengths, 1)
    return components
