"""Spectral clustering, from the graph to k-means."""

import numpy as np

from pages.parts.figures.charts import axis_spanning, matrix, series
from pages.parts.figures.figure import GREY, Axis, Colouring, Figure, Line, Markers, Rule
from pages.parts.figures.positions import Positions, identity
from pages.parts.methods.drawing import graph_step
from pages.parts.shell.page.result import LONE_DOT_RADIUS, ResultPage
from pages.parts.shell.page_plan import Step
from peakscope.data.errors import counted
from peakscope.evaluation.drawing.palette import MUTED
from peakscope.geometry.embedding.projection import principal_components
from peakscope.geometry.graph.similarity import Graph
from peakscope.methods.spectral.method import SpectralResult
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage

Page = ResultPage[SpectralResult]

_MATRIX_SIDE = 120
# The share of the embedding's variance that lies within clusters which are tight clumps.
_TIGHT = 0.05
# A clump with a deviation below this is drawn as little more than one dot; rows have length 1.
_SPECK, _MOST_SPECKS = 0.02, 12
_EIGENVALUE_DIGITS, _LEAST_EIGENVALUE_AXIS = 12, 1e-7


def steps(page: Page) -> list[Step]:
    result, vectors = page.result, counted(page.result.embedding.shape[1], "eigenvector")
    how = "is read from the gaps" if page.settings["n_clusters"] is None else "was set by hand"
    return [
        graph_step(page),
        Step(
            "Affinity matrix",
            r"S=D^{-1/2}\,W\,D^{-1/2}",
            "The same graph as a matrix, in the file's order and sorted by cluster. The blocks on "
            f"the diagonal hold {_percent(_weight_within(result.graph, result.labels))} of the "
            "weight: that of the edges within clusters.",
            lambda: [_affinity(page, False), _affinity(page, True)],
        ),
        Step(
            "Eigenvalues",
            r"(I-S)\,v=\lambda\,v",
            "Each part of the graph that is only weakly tied to the rest gives an eigenvalue near "
            f"0, and a gap follows them. Here the count, {result.n_clusters}, {how}.",
            lambda: [page.scatter(colouring=GREY, title="Data"), eigenvalues(page)],
        ),
        Step(
            "Embedding",
            r"y_i=\frac{(v_{1i},\dots,v_{ci})}{\lVert(v_{1i},\dots,v_{ci})\rVert}",
            f"Each point becomes its entries in the first {vectors}. Points tied by the "
            "graph land together, whatever shape they formed.",
            lambda: [page.scatter(colouring=GREY, title="Data"), embedding(page, colouring=GREY)],
        ),
        Step(
            "k-means",
            r"\min_{\mu}\sum_i\min_c\lVert y_i-\mu_c\rVert^2",
            f"{_clumps_words(page)} Each point takes its label back to the data.",
            lambda: [page.scatter(), embedding(page, means=True)],
        ),
    ]


def _percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{int(1000 * share + 1e-6) / 10:g}%"


@stage
def _weight_within(graph: Graph, labels: Ints) -> float:
    edges = graph.affinity.tocoo()
    crossing = edges.data[labels[edges.row] != labels[edges.col]].sum()
    return float(1 - crossing / (edges.data.sum() or 1))


def _clumps_words(page: Page) -> str:
    vectors, labels = page.result.embedding, page.result.labels
    if page.result.n_clusters == 1:
        return "With one cluster, k-means has nothing to tell apart."
    within = sum(_clumps(column, labels)[1] @ np.bincount(labels) for column in vectors.T)
    share = within / len(labels) / (vectors.var(axis=0).sum() or 1)
    if share < _TIGHT:
        return "In the embedding the clusters are tight clumps, which k-means tells apart easily."
    return (
        f"The clusters are spread out in this embedding, with {share:.0%} of its variance within "
        "them, so k-means has to draw the borders itself."
    )


def _clumps(values: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Each cluster's mean and variance."""
    sizes = np.maximum(np.bincount(labels), 1)
    mean = np.bincount(labels, values) / sizes
    return mean, np.maximum(np.bincount(labels, values * values) / sizes - mean**2, 0)


def eigenvalues(page: Page) -> Figure:
    """Rounding errors around 0 are drawn as 0."""
    values, count = page.result.eigenvalues.round(_EIGENVALUE_DIGITS), page.result.n_clusters
    return series(
        "eigenvalues",
        "Eigenvalues",
        Axis("number", whole=True),
        axis_spanning("eigenvalue", values, _LEAST_EIGENVALUE_AXIS),
        Line(np.arange(1, len(values) + 1), values, style="markers"),
        Rule("x", count + 0.5, str(count)),
        hint="click to cut",
        on_pick=lambda count: page.change(n_clusters=count),
    )


def embedding(page: Page, means: bool = False, colouring: Colouring | None = None) -> Figure:
    labels, width = page.result.labels, page.result.embedding.shape[1]
    x, y = _flattened(page.result.embedding)
    (mean_x, across), (mean_y, up) = _clumps(x, labels), _clumps(y, labels)
    layers = [Markers(mean_x, mean_y, symbol="ring", radius=10)] if means else []
    specks = np.flatnonzero(across + up < _SPECK**2)
    if 0 < len(specks) <= _MOST_SPECKS:
        rows = np.array([np.argmax(labels == speck) for speck in specks])
        sizes = [counted(int(size), "row") for size in np.bincount(labels)[specks]]
        colours = [MUTED] if colouring else page.markers(rows, x, y).colours
        layers.append(Markers(mean_x[specks], mean_y[specks], colours, radius=9, texts=sizes))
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
