"""The similarity graph that spectral clustering and LGC share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from peakscope.geometry.graph.edges import USUAL_K, Edges, with_bridges
from peakscope.geometry.graph.weights import SHARPNESS, local_weights, squared
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.linalg.sparse import Pattern, Sparse, pattern_of, sparse_of
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage

# Smaller weights count as zero: their products with others would lose digits.
_LEAST_WEIGHT = 1e-300


@dataclass(frozen=True, eq=False)
class Graph:
    """W is `weight` on `edges`, and `normalised` is S = D^−½ W D^−½.

    `widths` is σ, or each point's local width. `vanished` counts the edges left out because their
    weights underflowed.
    """

    space: MetricSpace
    edges: Edges
    weight: Floats
    degree: Floats
    normalised: Sparse
    widths: float | Floats
    vanished: int

    @cached_property
    def affinity(self) -> Any:
        """W, as a SciPy sparse matrix."""
        from scipy.sparse import csr_matrix

        arrays = (self.weight, self.edges.index, self.edges.start)
        return csr_matrix(arrays, shape=(self.space.size,) * 2).sorted_indices()

    @cached_property
    def component(self) -> Ints:
        """The connected component of each point."""
        found: Ints = self.normalised.pattern.restore(self.normalised.pattern.component)
        return found


@stage
def gaussian_graph(space: MetricSpace, edges: Edges, sigma: float) -> Graph:
    with np.errstate(over="ignore"):
        weight = np.exp(squared(space, edges.length) / sigma / (-2 * sigma))
    kept = weight >= _LEAST_WEIGHT
    if vanished := (len(kept) - int(np.count_nonzero(kept))) // 2:
        edges, weight = edges.keeping(kept), weight[kept]
    return _assemble(space, edges, _pattern(edges), weight, sigma, vanished)


@stage
def local_graph(space: MetricSpace, edges: Edges, k: int | None, bridged: bool) -> Graph:
    """Weights on the scale of each point's own neighbourhood; `k` is that of `edges`, or None."""
    pattern = _pattern(edges)
    if bridged and pattern.component[-1]:
        edges = with_bridges(space, edges, pattern.restore(pattern.component))
        # Bridges add nothing to the cost of factorising, which the width is there to foretell.
        pattern = replace(_pattern(edges), width=pattern.width)
    return _assemble(space, edges, pattern, *local_weights(space, edges, k))


def weights_from_new_points(
    space: MetricSpace, widths: float | Floats, X: Floats, k: int | None
) -> Any:
    """A sparse matrix of the relative weights from new rows to their k nearest points.

    A new row that equals one of the points is joined to that point alone.
    """
    from scipy.sparse import csr_array

    found = neighbours_of(space, X, k or 4 * USUAL_K)
    apart = squared(space, found.distance)
    apart = apart - apart[:, :1]
    with np.errstate(over="ignore"):
        if isinstance(widths, float):
            weight = np.exp(apart / widths / (-2 * widths))
        else:
            weight = np.exp(-SHARPNESS * apart / widths[found.index[:, :1]] ** 2)
    weight[found.distance[:, 0] == 0, 1:] = 0
    start = np.arange(len(X) + 1) * weight.shape[1]
    return csr_array((weight.ravel(), found.index.ravel(), start), (len(X), space.size))


@stage
def _pattern(edges: Edges) -> Pattern:
    return pattern_of(edges.start, edges.index)


def _assemble(
    space: MetricSpace,
    edges: Edges,
    pattern: Pattern,
    weight: Floats,
    widths: float | Floats,
    vanished: int = 0,
) -> Graph:
    degree, linked = np.zeros(space.size), np.diff(edges.start) > 0
    degree[linked] = np.add.reduceat(weight, edges.start[:-1][linked])
    scale = np.where(linked, degree, 1) ** -0.5
    normalised = sparse_of(pattern, edges.start, edges.index, weight, scale)
    return Graph(space, edges, weight, degree, normalised, widths, vanished)
