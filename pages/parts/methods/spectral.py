"""Spectral clustering, from the graph to k-means."""

import numpy as np

from pages.parts.figures.charts import matrix, series
from pages.parts.figures.figure import GREY, Axis, Colouring, Figure, Line, Markers, Rule
from pages.parts.figures.positions import Positions, identity
from pages.parts.methods.drawing import graph_step
from pages.parts.shell.page import LONE_DOT_RADIUS, ResultPage
from pages.parts.shell.page_plan import Step
from peakscope.geometry.embedding.projection import principal_components
from peakscope.geometry.graph.similarity import Graph
from peakscope.methods.spectral.method import SpectralResult
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage

Page = ResultPage[SpectralResult]

_MATRIX_SIDE = 120


def steps(page: Page) -> list[Step]:
    count = page.result.n_clusters
    return [
        graph_step(page),
        Step(
            "Affinity matrix",
            r"S=D^{-1/2}\,W\,D^{-1/2}",
            "The same graph as a matrix. In the file's order it may look like noise; sorted by "
            "cluster, nearly all the weight lies in blocks on the diagonal.",
            lambda: [_affinity(page, False), _affinity(page, True)],
        ),
        Step(
            "Eigenvalues",
            r"(I-S)\,v=\lambda\,v",
            "Each part of the graph that is only weakly tied to the rest gives an eigenvalue near "
            "0. A gap after them tells the number of clusters.",
            lambda: [page.scatter(colouring=GREY, title="Data"), eigenvalues(page)],
        ),
        Step(
            "Embedding",
            r"y_i=\frac{(v_{1i},\dots,v_{ci})}{\lVert(v_{1i},\dots,v_{ci})\rVert}",
            f"Each point becomes its entries in the first {count} eigenvectors. Points tied by the "
            "graph land together, whatever shape they formed.",
            lambda: [page.scatter(colouring=GREY, title="Data"), embedding(page, colouring=GREY)],
        ),
        Step(
            "k-means",
            r"\min_{\mu}\sum_i\min_c\lVert y_i-\mu_c\rVert^2",
            "In the embedding the clusters are tight clumps, which k-means tells apart easily. "
            "Each point takes its label back to the data.",
            lambda: [page.scatter(), embedding(page, means=True)],
        ),
    ]


def eigenvalues(page: Page) -> Figure:
    values, count = page.result.eigenvalues, page.result.n_clusters
    return series(
        "eigenvalues",
        "Eigenvalues",
        Axis("number", whole=True),
        Axis("λ"),
        Line(np.arange(1, len(values) + 1), values, style="markers"),
        Rule("x", count + 0.5, str(count)),
        hint="click to cut",
        on_pick=lambda count: page.change(n_clusters=count),
    )


def embedding(page: Page, means: bool = False, colouring: Colouring | None = None) -> Figure:
    labels, width = page.result.labels, page.result.embedding.shape[1]
    x, y = _flattened(page.result.embedding)
    layers = []
    if means:
        sizes = np.maximum(np.bincount(labels), 1)
        mean_x, mean_y = (np.bincount(labels, side) / sizes for side in (x, y))
        layers.append(Markers(mean_x, mean_y, symbol="ring", radius=10))
    name = "eigenvector" if width <= 2 else "PC"
    return page.linked(
        Positions(x, y, Axis(f"{name} 1"), Axis(f"{name} 2"), identity(page.dataset)),
        *layers,
        colouring=colouring,
        least_radius=LONE_DOT_RADIUS,
        key="embedding",
        title="Embedding",
        hint=f"{width} eigenvectors, flattened by PCA" if width > 2 else "",
    )


@stage
def _flattened(vectors: Floats) -> tuple[Floats, Floats]:
    flat = vectors if vectors.shape[1] == 2 else principal_components(vectors).coordinates
    return flat[:, 0].copy(), flat[:, 1].copy()


def _affinity(page: Page, by_cluster: bool) -> Figure:
    cells = _pooled(page.result.graph, page.result.labels if by_cluster else None)
    title = "Sorted by cluster" if by_cluster else "In the file's order"
    return matrix(
        f"affinity-{'sorted' if by_cluster else 'unsorted'}",
        title,
        cells,
        Axis(bare=True),
        Axis(bare=True),
        "√weight",
    )


@stage
def _pooled(graph: Graph, labels: Ints | None) -> Floats:
    """W summed over blocks of rows, to a size that can be drawn."""
    from scipy import sparse

    size = graph.n_rows
    side = min(size, _MATRIX_SIDE)
    order = np.arange(size) if labels is None else np.argsort(labels, kind="stable")
    blocks = sparse.csr_array((np.ones(size), (np.arange(size) * side // size, order)))
    sums = (blocks @ graph.affinity @ blocks.T).toarray()
    return np.where(sums > 0, np.sqrt(sums), np.nan)
