"""Where a data set's items are drawn when nobody chooses."""

from typing import NamedTuple

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.geometry.embedding.projection import classical_scaling, principal_components
from peakscope.methods.spaces import EMBEDDING, PCA, in_space, pca_draws_badly
from peakscope.runtime.arrays import Floats
from peakscope.runtime.stages import stage

COLUMNS, MDS = "columns", "mds"
MAP_NAMES = {
    MDS: "classical scaling of the distances",
    EMBEDDING: "a neighbour embedding",
    PCA: "the first two principal components",
}


class Map(NamedTuple):
    """`coordinates` is (n, 2). `name` says in words what they are."""

    coordinates: Floats
    name: str


def usual_map(dataset: Dataset) -> str:
    """Which map suits the data: its columns, PCA, the embedding, or MDS."""
    if dataset.kind != "points":
        return MDS
    if dataset.X.shape[1] <= 2:
        return COLUMNS
    return EMBEDDING if pca_draws_badly(dataset) else PCA


@stage
def map_of(dataset: Dataset, item_distances: Floats | None = None) -> Map:
    """Bags need their `item_distances`."""
    way = usual_map(dataset)
    if way == MDS:
        distances = dataset.X if dataset.kind == "distances" else item_distances
        assert distances is not None
        return Map(classical_scaling(distances).coordinates, MAP_NAMES[way])
    if way == EMBEDDING:
        return Map(in_space(dataset, EMBEDDING).X, MAP_NAMES[way])
    if way == PCA:
        projection = principal_components(dataset.X, 2)
        return Map(projection.coordinates, MAP_NAMES[way])
    if dataset.X.shape[1] == 1:
        return Map(np.c_[dataset.X, np.arange(dataset.size)], "the feature against the row number")
    return Map(dataset.X, "the two features")
