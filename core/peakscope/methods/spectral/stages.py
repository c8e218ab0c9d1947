"""Graph → spectrum → embedding → clusters."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.graph.edges import USUAL_K, neighbour_lists
from peakscope.geometry.graph.similarity import Graph
from peakscope.geometry.graph.spectrum import graph_spectrum, rough_eigenvalues
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.linalg.eigen import Eigenpairs
from peakscope.linalg.kmeans import k_means
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.stages import stage

_BEYOND = 2
_BATCHES = (8, 12, 24, 36, 48, 72, 104)
# The highest automatic count, by number of rows: small data has few clusters, large data is slow.
_SURVEYS = ((2000, 35), (20_000, 72), (300_000, 48), (np.inf, 23))


@dataclass(frozen=True, eq=False)
class Clustering:
    """`labels` are numbered in order of first appearance. There may be fewer than were asked."""

    labels: Ints
    n_clusters: int
    embedding: Floats
    notes: tuple[str, ...]


def spectrum_for(graph: Graph, count: int) -> Eigenpairs:
    """Eigenpairs for `count` clusters and a few more. Nearby counts share one batch."""
    wanted = count + _BEYOND
    batch = next((batch for batch in _BATCHES if batch >= wanted), wanted + -wanted % 64)
    return graph_spectrum(graph, min(batch, graph.space.size))


@stage
def clearest_count(graph: Graph) -> int:
    """The count after which the eigenvalues rise most clearly.

    A rise is a ratio, so that it does not depend on the size of the data. Beyond a point a
    greater one is no clearer, and higher counts get a little credit because their ratios are
    small by nature: so of several clean cuts the finest wins.
    """
    size = graph.space.size
    distinct = int(np.count_nonzero(_first_copies(graph.space) == np.arange(size)))
    surveyed = next(most for rows, most in _SURVEYS if size <= rows)
    most = min(surveyed, max(2, size // 4), size - 2, distinct)
    if most < 2 or np.count_nonzero(graph.degree) < 3:
        return 1
    values = rough_eigenvalues(graph, most + 1) + 1e-12
    if values[-1] == 1e-12:  # More pieces than were surveyed: count those that are not crumbs.
        return int(np.clip(np.sum(np.bincount(graph.component) > size / 400 + 5), 2, 100))
    rise = np.log(1.5 / (0.5 + values[1:-1] / values[2:]))
    return 2 + int(np.argmax(rise * np.arange(2, len(values)) ** 0.25))


@stage
def cluster(graph: Graph, spectrum: Eigenpairs, count: int, seed: int) -> Clustering:
    """k-means on the first `count` eigenvectors, their rows scaled to unit length."""
    vectors = spectrum.vectors[:, :count]
    squares = np.einsum("ij,ij->i", vectors, vectors)
    placed = squares > 0
    embedding = vectors / np.sqrt(np.where(placed, squares, 1))[:, None]
    if placed.all():
        labels = k_means(embedding, count, squares, seed)
    else:
        labels = np.empty(len(placed), np.int64)
        labels[placed] = k_means(embedding[placed], count, squares[placed], seed)
        labels[~placed] = labels[placed][_nearest_placed(graph.space, placed)]
    labels = _by_first_appearance(labels[_first_copies(graph.space)])
    found = int(labels.max()) + 1
    return Clustering(labels, found, embedding, _notes(graph, spectrum, count, found))


def _nearest_placed(space: MetricSpace, placed: Flags) -> Ints:
    rows = np.flatnonzero(placed)
    others = space.points[~placed]
    queries = others[:, rows] if space.metric == "precomputed" else others
    return neighbours_of(space.subset(rows), queries, 1).index[:, 0]


@stage
def _first_copies(space: MetricSpace) -> Ints:
    """For each row, the first row equal to it."""
    rows = np.arange(space.size)
    if space.size == 1:
        return rows
    found = neighbour_lists(space, USUAL_K)
    return np.where(found.distance[:, 0] == 0, np.minimum(rows, found.index[:, 0]), rows)


def _by_first_appearance(labels: Ints) -> Ints:
    first = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.argsort(np.argsort(first))[labels]


def _notes(graph: Graph, spectrum: Eigenpairs, count: int, found: int) -> tuple[str, ...]:
    notes = []
    alone = int(np.sum(graph.degree == 0))
    pieces = int(graph.component.max()) + 1 - alone
    remedy = "Raise σ, or k or ε." if graph.vanished else "Raise k or ε."
    if pieces > count > 1:
        notes.append(
            f"The graph falls into {pieces:,} separate pieces, more than the {count} clusters. The "
            f"largest pieces are the clusters and other rows join the nearest. {remedy}"
        )
    elif count > 1 and len(spectrum.values) > count and spectrum.values[count] < 1e-13:
        notes.append(
            f"The graph has more than {count} pieces with next to no weight between them, so "
            "which of them share a cluster is arbitrary. Raise σ, or ask for more clusters."
        )
    if alone and count > 1:
        notes.append(f"Rows with no edge ({alone:,}) take the cluster of the nearest row. {remedy}")
    if found < count:
        notes.append(f"Only {found} of the {count} clusters can be told apart: rows are too alike.")
    if not spectrum.converged:
        change = "Lower" if spectrum.values[-1] > 0.5 else "Raise"
        notes.append(
            f"The eigenvalues are too close together to be found exactly. {change} σ or k."
        )
    return tuple(notes)
