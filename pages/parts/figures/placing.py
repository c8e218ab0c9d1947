"""Where new rows lie on the map of the rows that were clustered."""

from dataclasses import replace

import numpy as np

from pages.parts.figures.positions import positions_for, way_shown
from pages.parts.state.choices import Display
from peakscope.data.dataset import Dataset
from peakscope.evaluation.drawing.places import COLUMNS
from peakscope.geometry.embedding.projection import principal_axes, principal_components
from peakscope.methods.spaces import EMBEDDING, Space, fitted_space
from peakscope.runtime.arrays import Floats
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

_ORIENTING_ROWS = 200


def placed(new: Dataset, dataset: Dataset, display: Display, space: Space) -> Floats:
    """(n, 2), on the flat map of `dataset`. `new` was prepared like it."""
    embedded = space.name == EMBEDDING
    way = way_shown(dataset, display, embedded, flat=True)
    if way == COLUMNS:
        at = positions_for(new, replace(display, show=COLUMNS))
        return np.column_stack([at.x, at.y])
    if way == EMBEDDING:
        return _in_space(new.X, space if embedded else fitted_space(dataset, EMBEDDING))
    return _on_principal_axes(new.X, dataset.X)


@stage
def _in_space(X: Floats, space: Space) -> Floats:
    return space.place(X)


@stage
def _on_principal_axes(X: Floats, fitted: Floats) -> Floats:
    axes, rows = principal_axes(fitted, 2), sampled_rows(len(fitted), _ORIENTING_ROWS)
    drawn = principal_components(fitted, 2).coordinates[rows]
    # The map may have mirrored an axis.
    signs = np.sign((axes.place(fitted[rows]) * drawn).sum(axis=0))
    coordinates: Floats = axes.place(X) * signs
    return coordinates
