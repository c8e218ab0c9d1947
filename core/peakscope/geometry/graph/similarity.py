"""The similarity graph that spectral clustering and LGC share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.geometry.graph.dimension import squared
from peakscope.geometry.graph.edges import USUAL_K, Edges, with_bridges
from peakscope.geometry.graph.weights import SHARPNESS, local_weights
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.distinct import Distinct
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.linalg.sparse import Pattern, Sparse, pattern_of, sparse_of
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.progress import report
from peakscope.runtime.stages import stage

# Smaller weights count as zero: their products with others would lose digits.
_LEAST_WEIGHT = 1e-300
_TASK = "Building the graph"
_NEIGHBOURS_WITHOUT_K = 4 * USUAL_K


@dataclass(frozen=True, eq=False)
class Graph:
    """W is `weight` on `edges`, and `normalised` is S = D^−½ W D^−½.

    Arrays have one entry a *point*. With local weights equal rows are one point; with a σ every
    row is its own.

    Attributes
    ----------
    points : which rows each point stands for.
    widths : σ, or each point's local width.
    faint : with local weights, the edges that only keep the graph together.
    vanished : how many edges were left out because their weights underflowed.
    """

    points: Distinct
    edges: Edges
    weight: Floats
    degree: Floats
    normalised: Sparse
    widths: float | Floats
    faint: Flags | None = None
    vanished: int = 0

    @property
    def space(self) -> MetricSpace:
        return self.points.space

    @property
    def n_rows(self) -> int:
        return len(self.points.inverse)

    def by_row(self, values: NDArray[Any]) -> NDArray[Any]:
        """The points' `values`, one a row."""
        return values if self.space.size == self.n_rows else values[self.points.inverse]

    @cached_property
    def affinity(self) -> Any:
        """W between rows, as a SciPy sparse matrix. A point's first row holds its edges."""
        from scipy.sparse import csr_matrix

        start, index, rows = self.edges.start, self.edges.index, self.points.rows
        if self.space.size < self.n_rows:
            start, index = start[np.searchsorted(rows, np.arange(self.n_rows + 1))], rows[index]
        return csr_matrix((self.weight, index, start), shape=(self.n_rows,) * 2).sorted_indices()

    @cached_property
    def component(self) -> Ints:
        """The connected component of each point."""
        found: Ints = self.normalised.pattern.restore(self.normalised.pattern.component)
        return found

    @cached_property
    def island(self) -> Ints:
        """The connected component of each point, were there no faint edges."""
        if self.faint is None or not self.faint.any():
            return self.component
        firm = self.edges.keeping(~self.faint)
        pattern = pattern_of(firm.start, firm.index)
        found: Ints = pattern.restore(pattern.component)
        return found


@stage
def gaussian_graph(space: MetricSpace, edges: Edges, sigma: float) -> Graph:
    with np.errstate(over="ignore"):
        weight = np.exp(squared(space, edges.length) / sigma / (-2 * sigma))
    kept = weight >= _LEAST_WEIGHT
    if vanished := (len(kept) - int(np.count_nonzero(kept))) // 2:
        edges, weight = edges.keeping(kept), weight[kept]
    rows = np.arange(space.size)
    points = Distinct(space, rows, np.ones_like(rows), rows)
    degree, normalised = _normalise(edges, _pattern(edges), weight)
    return Graph(points, edges, weight, degree, normalised, sigma, vanished=vanished)


@stage
def local_graph(points: Distinct, edges: Edges, k: int | None, bridged: bool) -> Graph:
    """Weights on the scale of each point's own neighbourhood; `k` is that of `edges`, or None."""
    pattern, bridges = _pattern(edges), np.zeros(len(edges.index), bool)
    if bridged and pattern.component[-1]:
        edges, bridges = with_bridges(points.space, edges, pattern.restore(pattern.component))
        # Bridges add nothing to the cost of factorising, which the width is there to foretell.
        pattern = replace(_pattern(edges), width=pattern.width)
    report(_TASK, 0.4)
    local = local_weights(points.space, edges, k, bridges)
    degree, normalised = _normalise(edges, pattern, local.weight)
    return Graph(points, edges, local.weight, degree, normalised, local.width, local.faint)


def weights_from_new_points(
    space: MetricSpace, widths: float | Floats, X: Floats, k: int | None
) -> Any:
    """A sparse matrix of the relative weights from new rows to their k nearest points.

    A new row that equals one of the points is joined to that point alone.
    """
    from scipy.sparse import csr_array

    found = neighbours_of(space, X, k or _NEIGHBOURS_WITHOUT_K)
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
    report(_TASK, 0.2)
    return pattern_of(edges.start, edges.index)


def _normalise(edges: Edges, pattern: Pattern, weight: Floats) -> tuple[Floats, Sparse]:
    """The degrees, and S."""
    report(_TASK, 0.8)
    degree = edges.sums(weight)
    scale = np.where(degree > 0, degree, 1) ** -0.5
    return degree, sparse_of(pattern, edges.start, edges.index, weight, scale)
