"""From bags to vectors: scaling, distances, and the representatives that density peaks picks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from peakscope.data.features.scaling import Scaler, linear_scaler, summary_of
from peakscope.geometry.bags import BAG_DISTANCES, Bags, distances_between, middle_of
from peakscope.geometry.metric import MetricSpace, as_space
from peakscope.methods.dp.centres import count_for_share
from peakscope.methods.dp.stages import DecisionGraph, cutoff_distance, decision_graph
from peakscope.methods.parameters import Choice
from peakscope.methods.smdp.recipe import Recipe
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.memory import require_memory
from peakscope.runtime.stages import stage

SCALINGS = ("none", "standard", "minmax")

DISTANCE = Choice(
    name="distance",
    label="Bag distance",
    effect=(
        "Each instance has a nearest one in the other bag. Average takes the mean of those gaps, "
        "maximum the widest and minimum the narrowest. Or take that between the bags' means."
    ),
    options=BAG_DISTANCES,
    titles={"virtual": "Between means"},
    default="average",
)


def bag_distances(bags: Iterable[ArrayLike], distance: str = "average") -> Floats:
    """The distance between every two bags.

    Parameters
    ----------
    bags : n arrays of shape (n_instances, n_features).
    distance : "average", "maximum" or "minimum" Hausdorff, or "virtual": between the bags' means.

    Returns
    -------
    ndarray of shape (n, n)

    Examples
    --------
    >>> bag_distances([[[0, 0], [6, 8]], [[0, 0]]], "maximum").tolist()
    [[0.0, 10.0], [10.0, 0.0]]
    """
    return bag_space(as_bags(list(bags)), "none", DISTANCE.check(distance)).points


@stage
def as_bags(bags: list[ArrayLike]) -> Bags:
    """The bags in one array, or a ValueError that names the faulty one. A flat bag is one row."""
    if not bags:
        raise ValueError("There are no bags. Give at least one.")
    tables: list[Floats] = []
    for number, bag in enumerate(bags):
        try:
            table = np.atleast_2d(bag).astype(np.float64, casting="same_kind", copy=False)
        except (TypeError, ValueError):
            raise ValueError(f"Bag {number} (counting from 0) is not a table of numbers.") from None
        if table.size == 0 or table.ndim > 2:
            raise ValueError(
                f"Bag {number} (counting from 0) has shape {table.shape}. A bag must be a table "
                "with at least one instance (row) and one feature (column)."
            )
        if tables and table.shape[1] != tables[0].shape[1]:
            raise ValueError(
                f"Bag {number} has {table.shape[1]} features and bag 0 has {tables[0].shape[1]}. "
                "All bags need the same features."
            )
        tables.append(table)
    instances = as_space(np.concatenate(tables), "euclidean").points
    return Bags(instances, np.cumsum([0, *map(len, tables)], dtype=np.int64))


@dataclass(frozen=True, eq=False)
class Scaling:
    """The scaler of the instances; None if they are left alone."""

    scaler: Scaler | None

    def apply(self, bags: Bags) -> Bags:
        return bags if self.scaler is None else Bags(self.scaler.apply(bags.instances), bags.starts)


@stage
def scaling_of(bags: Bags, scaling: str) -> Scaling:
    if scaling == "none":
        return Scaling(None)
    # Distances do not depend on the origin, and this one keeps whole numbers whole.
    origin = middle_of(bags.instances)
    unit = linear_scaler(summary_of(bags.instances - origin), scaling).unit
    return Scaling(Scaler(origin, unit))


@stage
def bag_space(bags: Bags, scaling: str, distance: str) -> MetricSpace:
    """The matrix of distances. Equal bags get equal rows, so that row numbers break their ties."""
    first, twin = bags.distinct()
    scaled = scaling_of(bags, scaling).apply(
        bags if len(first) == bags.size else bags.subset(first)
    )
    space = MetricSpace(distances_between(scaled, scaled, distance), "precomputed")
    return space if len(first) == bags.size else space.subset(twin)


def graph_of(space: MetricSpace, kernel: str, r: float) -> DecisionGraph:
    return decision_graph(space, kernel, cutoff_distance(space, r))


def leading_share(ranking: Ints, u: float) -> Ints:
    return ranking[: count_for_share(u, len(ranking))]


def representatives(space: MetricSpace, recipe: Recipe) -> Ints:
    """The share u of the bags with the largest λ, by falling λ."""
    return _representatives(graph_of(space, recipe.kernel, recipe.r), recipe.u)


@stage
def _representatives(graph: DecisionGraph, u: float) -> Ints:
    return leading_share(graph.ranking, u)


@stage
def mapped(space: MetricSpace, centers: Ints) -> Floats:
    """Each bag as the vector of its distances to the representatives."""
    require_memory(24 * space.size * len(centers), "Mapping the bags", "Lower u.")
    return space.points.take(centers, axis=1)
