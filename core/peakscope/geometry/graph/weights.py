"""The weights that are used when no σ is given."""

import math
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.graph.dimension import is_many_dimensional, squared
from peakscope.geometry.graph.edges import USUAL_K, Edges, neighbour_lists
from peakscope.geometry.metric import MetricSpace
from peakscope.runtime.arrays import Flags, Floats

SHARPNESS = 4.0
_ODD_RATIO = 3
_REGULARISATION = 0.01
_FAINT = 1e-6
_MOST_DENSITY_RATIO = 1e3
_LEAST_K, _MANY_DIMENSIONS_K = 7, 15
_BALANCING_ROUNDS = 5


@dataclass(frozen=True, eq=False)
class LocalWeights:
    """A `weight` for each edge, at most 1, and a `width` for each point.

    An edge is `faint` if it only keeps the graph together: its ends are not alike.
    """

    weight: Floats
    width: Floats
    faint: Flags


def usual_k(space: MetricSpace) -> int:
    """10, or 15 in many dimensions. Less on small data, where that would reach across gaps."""
    root = math.isqrt(space.size)
    most, fitting = (
        (_MANY_DIMENSIONS_K, root) if is_many_dimensional(space) else (USUAL_K, root // 2)
    )
    return min(most, max(_LEAST_K, fitting))


def local_weights(space: MetricSpace, edges: Edges, k: int | None, bridges: Flags) -> LocalWeights:
    """exp(−4 d² / s_i s_j), s the distance to the k-th neighbour (Zelnik-Manor & Perona, 2004).

    An odd point also has a little weight spread evenly over its edges, so that a few of them are
    never the cheapest thing to cut off. Dividing by the root of each end's degree takes the lead
    from hubs, and dividing by each end's s makes cuts cheap in sparse regions. In many
    dimensions a small s marks a hub and not a dense region, so there the degrees are only evened
    out, by repeating the first division (Zass & Shashua, NIPS 2006).
    """
    width = _widths(space, max(k or USUAL_K, _LEAST_K))
    weight = np.exp(-SHARPNESS * (squared(space, edges.length) / edges.product_of_ends(width)))
    faint = bridges | (weight < _FAINT)
    weight += _FAINT
    weight[_at_odd_points(edges, width)] += _REGULARISATION * space.size / max(1, len(weight))
    weight[bridges] = _FAINT
    if is_many_dimensional(space):
        for _ in range(_BALANCING_ROUNDS):
            weight /= edges.product_of_ends(_root_degrees(edges, weight))
    else:
        density = np.clip(np.median(width) / width, 1 / _MOST_DENSITY_RATIO, _MOST_DENSITY_RATIO)
        weight *= edges.product_of_ends(density / _root_degrees(edges, weight))
    weight /= weight.max(initial=0)
    return LocalWeights(weight, width, faint)


def _root_degrees(edges: Edges, weight: Floats) -> Floats:
    return np.sqrt(np.maximum(edges.sums(weight), _FAINT))


def _widths(space: MetricSpace, k: int) -> Floats:
    if space.size == 1:
        return np.ones(1)
    farthest = neighbour_lists(space, k).distance[:, min(k, space.size - 1) - 1]
    width = np.sqrt(squared(space, farthest))
    # A given matrix can put different points at distance zero.
    return np.where(width > 0, width, width[width > 0].min() if width.any() else 1)


def _at_odd_points(edges: Edges, width: Floats) -> Flags:
    """The edges with an end that is far wider than most of the points that it is joined to."""
    counts = np.diff(edges.start)
    to_narrow = np.repeat(width / _ODD_RATIO, counts) > width.take(edges.index)
    odd = 2 * edges.sums(to_narrow.astype(np.float32)) > counts
    found: Flags = np.repeat(odd, counts) | odd.take(edges.index)
    return found
