"""The weights that are used when no σ is given."""

import math
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.graph.edges import USUAL_K, Edges, neighbour_lists
from peakscope.geometry.metric import MetricSpace
from peakscope.runtime.arrays import Flags, Floats

SHARPNESS = 4.0
_ODD_RATIO = 3
_REGULARISATION = 0.01
_FAINT = 1e-6
_MOST_DENSITY_RATIO = 1e3
_LEAST_K = 7


@dataclass(frozen=True, eq=False)
class LocalWeights:
    """A `weight` for each edge, at most 1, and a `width` for each point.

    An edge is `faint` if it only keeps the graph together: its ends are not alike.
    """

    weight: Floats
    width: Floats
    faint: Flags


def squared(space: MetricSpace, distance: Floats) -> Floats:
    """The D in exp(−D / 2σ²): the squared distance, or under cosine 1 − cos itself."""
    return distance if space.metric == "cosine" else distance * distance


def usual_k(size: int) -> int:
    """10, and down to 7 on small data, where ten neighbours would reach across thin gaps."""
    return min(USUAL_K, max(_LEAST_K, math.isqrt(size) // 2))


def local_weights(space: MetricSpace, edges: Edges, k: int | None, bridges: Flags) -> LocalWeights:
    """exp(−4 d² / s_i s_j), s the distance to the k-th neighbour (Zelnik-Manor & Perona, 2004).

    An odd point also has a little weight spread evenly over its edges, so that a few of them are
    never the cheapest thing to cut off. Dividing by the root of each end's degree takes the lead
    from hubs, and dividing by each end's s makes cuts cheap in sparse regions.
    """
    width = _widths(space, max(k or USUAL_K, _LEAST_K))
    weight = np.exp(-SHARPNESS * (squared(space, edges.length) / edges.product_of_ends(width)))
    faint = bridges | (weight < _FAINT)
    weight += _FAINT
    weight[_at_odd_points(edges, width)] += _REGULARISATION * space.size / max(1, len(weight))
    weight[bridges] = _FAINT
    density = np.clip(np.median(width) / width, 1 / _MOST_DENSITY_RATIO, _MOST_DENSITY_RATIO)
    weight *= edges.product_of_ends(density / np.sqrt(np.maximum(edges.sums(weight), _FAINT)))
    weight /= weight.max(initial=0)
    return LocalWeights(weight, width, faint)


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
