"""The smallest eigenpairs of a graph's L = I − S, connected or not."""

import numpy as np

from peakscope.geometry.graph.similarity import Graph
from peakscope.linalg.dense import decompose, inner_products, product
from peakscope.linalg.eigen import Eigenpairs, smallest_eigenpairs
from peakscope.linalg.sparse import Pattern, Sparse
from peakscope.runtime.arrays import Floats
from peakscope.runtime.memory import require_memory
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import serial_blas

_BYTES_PER_NUMBER = 24  # Three copies of the eigenvectors.
_FAINT_DEGREE = 1e-4  # As a part of the mean degree.
_MOST_MENDED_VALUE = 0.7  # Nearer 1, dividing by 1 − λ would magnify the errors.
_MENDING_PASSES = 3  # A faint row's neighbours may be faint too.


def rough_eigenvalues(graph: Graph, count: int) -> Floats:
    """Up to `count` of the first eigenvalues to a few percent, leaving out rows with no edge."""
    matrix, degree = _linked_part(graph)
    count, pieces = min(count, len(degree)), np.count_nonzero(np.bincount(matrix.pattern.component))
    if pieces >= count:
        return np.zeros(count)
    values = smallest_eigenpairs(matrix, degree, count, rough=True).values
    return np.where(np.arange(count) < pieces, 0, values)


@stage
def graph_spectrum(graph: Graph, count: int) -> Eigenpairs:
    """The first `count` pairs, rows in the data's order.

    Each connected piece has the eigenvalue 0, and those vectors are exact, the largest piece's
    first. A row with no edge is a zero row of S, so its eigenvalue is 1.
    """
    size = graph.space.size
    require_memory(
        _BYTES_PER_NUMBER * size * count,
        f"Finding {count:,} eigenvectors",
        "Ask for fewer clusters.",
    )
    matrix, degree = _linked_part(graph)
    rows, alone = matrix.pattern.order, np.flatnonzero(graph.degree == 0)[:count]
    pairs = _linked_pairs(matrix, degree, min(count, len(rows)))
    values = np.concatenate([pairs.values, np.ones(len(alone))])
    vectors = np.zeros((size, len(values)))
    vectors[rows, : len(pairs.values)] = pairs.vectors
    if len(alone):
        vectors[alone, len(pairs.values) + np.arange(len(alone))] = 1
        first = np.argsort(values, kind="stable")[:count]
        values, vectors = values[first], vectors.take(first, axis=1)
    return Eigenpairs(values, vectors, pairs.converged)


@stage
def _linked_part(graph: Graph) -> tuple[Sparse, Floats]:
    """S without the rows that have no edge, and the degrees in its order."""
    whole = graph.normalised.pattern
    degree = graph.degree[whole.order]
    if (linked := degree > 0).all():
        return graph.normalised, degree
    index = (np.cumsum(linked, dtype=np.int32) - 1)[whole.index]
    start = whole.start[np.append(linked, True)]
    pattern = Pattern(whole.order[linked], start, index, whole.component[linked], whole.width)
    return Sparse(pattern, graph.normalised.value), degree[linked]


def _linked_pairs(matrix: Sparse, degree: Floats, count: int) -> Eigenpairs:
    component = matrix.pattern.component
    sizes = np.bincount(component)
    largest = np.argsort(-sizes, kind="stable")[: min(count, np.count_nonzero(sizes))]
    null = np.zeros((len(degree), len(largest)))
    for column, first in enumerate(np.searchsorted(component, largest)):
        piece = slice(first, first + sizes[largest[column]])
        null[piece, column] = np.sqrt(degree[piece]) / np.sqrt(degree[piece].sum())
    pieces = len(largest)
    if pieces == count:
        return Eigenpairs(np.zeros(count), null)
    found = smallest_eigenpairs(matrix, degree, count)
    values, vectors = _apart_from(null, found)
    _mend_faint_rows(matrix, degree, values, vectors)
    vectors[:, :pieces] = null
    return Eigenpairs(values, vectors, found.converged)


def _apart_from(null: Floats, found: Eigenpairs) -> tuple[Floats, Floats]:
    """The pairs in the span of `found` at right angles to `null`, after as many zero columns.

    The solver mixes the null vectors with any others whose eigenvalues are near zero.
    """
    pieces = null.shape[1]
    with serial_blas():
        overlap = inner_products(found.vectors, null)
        rest = decompose(product(overlap, overlap.T))[1][:, :-pieces]
        values, turn = decompose(product(rest.T * found.values, rest))
        vectors = product(found.vectors, np.pad(product(rest, turn), ((0, 0), (pieces, 0))))
    return np.concatenate([np.zeros(pieces), np.maximum(values, 0)]), vectors


def _mend_faint_rows(matrix: Sparse, degree: Floats, values: Floats, vectors: Floats) -> None:
    """An outlier's entries are below the solver's error, so take them from v = S v / (1 − λ)."""
    faint = np.flatnonzero(degree < _FAINT_DEGREE * degree.mean())
    smooth = np.sum(values < _MOST_MENDED_VALUE)
    if len(faint):
        links = matrix.to_scipy()[faint]
        for _ in range(_MENDING_PASSES):
            vectors[faint, :smooth] = (links @ vectors)[:, :smooth] / (1 - values[:smooth])
