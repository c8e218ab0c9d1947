"""Where a data set's items are drawn when nobody chooses."""

from typing import NamedTuple

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.geometry.embedding.projection import classical_scaling, principal_components
from peakscope.methods.spaces import EMBEDDING, in_space, pca_draws_badly
from peakscope.runtime.arrays import Floats
from peakscope.runtime.stages import stage


class Map(NamedTuple):
    """`coordinates` is (n, 2). `name` says in words what they are."""

    coordinates: Floats
    name: str


@stage
def map_of(dataset: Dataset, item_distances: Floats | None = None) -> Map:
    """Bags need their `item_distances`."""
    distances = dataset.X if dataset.kind == "distances" else item_distances
    if distances is not None:
        return Map(classical_scaling(distances).coordinates, "classical scaling of the distances")
    if dataset.X.shape[1] == 1:
        return Map(np.c_[dataset.X, np.arange(dataset.size)], "the feature against the row number")
    if dataset.X.shape[1] == 2:
        return Map(dataset.X, "the two features")
    if pca_draws_badly(dataset):
        return Map(in_space(dataset, EMBEDDING).X, "a neighbour embedding")
    return Map(principal_components(dataset.X).coordinates, "the first two principal components")
