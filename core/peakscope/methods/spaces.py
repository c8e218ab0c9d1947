"""What a method works on: the features, their principal components, or their embedding."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted
from peakscope.geometry.embedding.neighbour_map import neighbour_map
from peakscope.geometry.embedding.projection import principal_components
from peakscope.geometry.embedding.reduction import is_wide, reduced
from peakscope.geometry.graph.dimension import FLAT_AXES
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Choice
from peakscope.runtime.arrays import Floats
from peakscope.runtime.stages import stage

AUTO, FEATURES, PCA, EMBEDDING = "auto", "features", "pca", "embedding"
SPACE_TITLES = {FEATURES: "Features", PCA: "Principal components", EMBEDDING: "Embedding"}
SPACE = Choice(
    name="space",
    label="Works on",
    effect="What is clustered: the features as they are, their principal components (pca), or a "
    "2-D embedding that keeps neighbours together. Auto decides from the shape of the data.",
    options=(AUTO, *SPACE_TITLES),
    titles={AUTO: "Automatic", **SPACE_TITLES},
    default=FEATURES,
)

Reliance = Literal["density", "graph", "coordinates"]
"""What a method reads from the rows, which decides the space that suits it."""

_FEWEST_TO_EMBED = 50
_FAITHFUL_VARIANCE = 0.8
_MOST_FOR_EXACT_GRAPH = 100_000


@dataclass(frozen=True, eq=False)
class Space:
    """Data in one space.

    Attributes
    ----------
    dataset : the same rows, labels and table, with `X` in this space.
    place : takes new rows, prepared like the original `X`, into this space.
    description : completes "It works on …".
    note : what else the user must know about the space, or "".
    """

    name: str
    dataset: Dataset
    place: Callable[[Floats], Floats]
    description: str
    note: str = ""


def spaces_for(dataset: Dataset) -> tuple[str, ...]:
    """The spaces that this kind of data has."""
    by_kind = {"points": (FEATURES, PCA, EMBEDDING), "distances": (FEATURES, EMBEDDING)}
    return by_kind.get(dataset.kind, (FEATURES,))


def automatic_space(dataset: Dataset, relies_on: Reliance) -> str:
    """The space that "auto" stands for. It reads only the shape of the data, and takes no time."""
    if dataset.kind != "points" or dataset.X.shape[1] <= FLAT_AXES:
        return FEATURES
    if relies_on == "density" and dataset.size >= _FEWEST_TO_EMBED:
        return EMBEDDING
    if relies_on == "graph" and dataset.size > _MOST_FOR_EXACT_GRAPH:
        return EMBEDDING
    return PCA if is_wide(dataset.X) else FEATURES


def pca_draws_badly(dataset: Dataset) -> bool:
    """Whether two principal components hide so much that the embedding is the better map."""
    if automatic_space(dataset, "density") != EMBEDDING:
        return False
    return sum(principal_components(dataset.X, 2).explained) < _FAITHFUL_VARIANCE


def in_space(dataset: Dataset, space: str, metric: str = "euclidean") -> Dataset:
    """`dataset` with its `X` in `space`. The embedding finds neighbours under `metric`."""
    return fitted_space(dataset, space, metric).dataset


def fitted_space(dataset: Dataset, space: str, metric: str = "euclidean") -> Space:
    if space not in SPACE_TITLES:
        raise ValueError(f"There is no space {space!r:.60}. Choose from {', '.join(SPACE_TITLES)}.")
    if dataset.kind == "distances":
        metric = "precomputed"
    if space == FEATURES:
        return Space(FEATURES, dataset, lambda X: X, _as_given(dataset))
    if dataset.kind == "bags":
        raise ValueError("Bags can only be used as they are. Work on the features.")
    if space == EMBEDDING:
        return _embedded(dataset, metric)
    if metric == "precomputed":
        raise ValueError("A distance matrix has no principal components. Choose another space.")
    return _principal(dataset)


def _as_given(dataset: Dataset) -> str:
    if dataset.kind == "distances":
        return "the given distances"
    return f"the {counted(dataset.X.shape[1], 'feature')}"


@stage
def _principal(dataset: Dataset) -> Space:
    reduction = reduced(dataset.X)
    components = counted(reduction.coordinates.shape[1], "principal component")
    description = f"{components} of {_as_given(dataset)}"
    if reduction.unit_length:
        description += ", each row scaled to unit length"
    return Space(PCA, _moved(dataset, reduction.coordinates, "PC"), reduction.place, description)


@stage
def _embedded(dataset: Dataset, metric: str) -> Space:
    X = metric_space(dataset, {"metric": metric}).points if metric == "precomputed" else dataset.X
    found = neighbour_map(X, metric=metric)
    moved = _moved(dataset, found.coordinates, "Embedding")
    description = f"a 2-D neighbour embedding of {_as_given(dataset)}"
    return Space(EMBEDDING, moved, found.place, description, found.note)


def _moved(dataset: Dataset, X: Floats, axis_name: str) -> Dataset:
    names = tuple(f"{axis_name} {axis + 1}" for axis in range(X.shape[1]))
    return replace(dataset, X=X, feature_names=names, kind="points")
