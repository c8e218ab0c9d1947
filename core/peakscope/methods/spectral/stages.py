"""Graph → spectrum → embedding → clusters."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.graph.similarity import Graph
from peakscope.geometry.graph.spectrum import graph_spectrum
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.distinct import distinct_points
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.linalg.eigen import Eigenpairs
from peakscope.linalg.kmeans import k_means
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.stages import stage

_BEYOND = 2
_LATER_BATCHES = 64
_NO_WEIGHT = 1e-13  # An eigenvalue below this is a cut that costs nothing.
_BATCHES = (8, 12, 24, 36, 48, 72, 104)


@dataclass(frozen=True, eq=False)
class Clustering:
    """`labels` are numbered in order of first appearance. There may be fewer than were asked."""

    labels: Ints
    n_clusters: int
    embedding: Floats


def spectrum_for(graph: Graph, count: int) -> Eigenpairs:
    """Eigenpairs for `count` clusters and a few more. Nearby counts share one batch."""
    wanted = count + _BEYOND
    batch = next(
        (batch for batch in _BATCHES if batch >= wanted), wanted + -wanted % _LATER_BATCHES
    )
    return graph_spectrum(graph, min(batch, graph.space.size))


@stage
def cluster(graph: Graph, spectrum: Eigenpairs, count: int, seed: int) -> Clustering:
    """k-means on the first `count` eigenvectors, their rows scaled to unit length."""
    vectors = spectrum.vectors[:, :count]
    count = vectors.shape[1]
    squares = np.einsum("ij,ij->i", vectors, vectors)
    placed = squares > 0
    embedding = vectors / np.sqrt(np.where(placed, squares, 1))[:, None]
    labels: Ints = np.empty(len(placed), np.int64)
    order = _by_degree(graph)
    order = order[placed[order]]
    labels[order] = k_means(embedding.take(order, axis=0), count, squares[order], seed)
    if not placed.all():
        labels[~placed] = labels[placed][_nearest_placed(graph.space, placed)]
    equal = distinct_points(graph.space)  # Under a σ, equal rows are points of their own.
    labels = _by_first_appearance(labels[equal.rows])[equal.inverse]
    return Clustering(graph.by_row(labels), int(labels.max()) + 1, graph.by_row(embedding))


@stage
def _by_degree(graph: Graph) -> Ints:
    """An order of the points that is not the file's, since k-means draws its starts by position."""
    return np.argsort(graph.degree)


def _nearest_placed(space: MetricSpace, placed: Flags) -> Ints:
    rows = np.flatnonzero(placed)
    others = space.points[~placed]
    queries = others[:, rows] if space.metric == "precomputed" else others
    return neighbours_of(space.subset(rows), queries, 1).index[:, 0]


def _by_first_appearance(labels: Ints) -> Ints:
    first = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.argsort(np.argsort(first))[labels]


def clustering_notes(
    graph: Graph, spectrum: Eigenpairs, count: int, found: int, controls: str
) -> tuple[str, ...]:
    """What to know where `count` clusters were asked for. Raising `controls` joins more points."""
    notes = []
    alone = int(np.sum(graph.degree == 0))
    pieces = int(graph.component.max()) + 1 - alone
    if pieces > count > 1:
        notes.append(
            f"The graph falls into {pieces:,} separate pieces, more than the {count} clusters. The "
            f"largest pieces are the clusters and other rows join the nearest. Raise {controls}."
        )
    elif count > 1 and len(spectrum.values) > count and spectrum.values[count] < _NO_WEIGHT:
        notes.append(
            f"The graph has more than {count} pieces with next to no weight between them, so "
            f"which of them share a cluster is arbitrary. Raise Clusters or {controls}."
        )
    if alone and found > 1:
        notes.append(
            f"Rows with no edge ({alone:,}) take the cluster of the nearest row. Raise {controls}."
        )
    if found < count:
        notes.append(f"Only {found} of the {count} clusters can be told apart: rows are too alike.")
    if not spectrum.converged:
        change = "Lower" if spectrum.values[-1] > 0.5 else "Raise"
        notes.append(
            f"The eigenvalues are too close together to be found exactly. {change} {controls}."
        )
    return tuple(notes)
