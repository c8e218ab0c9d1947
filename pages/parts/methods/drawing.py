"""Layers that the steps of several methods share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pages.parts.figures.figure import GREY, Figure, Markers, Segments
from pages.parts.figures.positions import Positions
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import Step
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted
from peakscope.evaluation.selection import file_rows
from peakscope.geometry.graph.dimension import is_many_dimensional
from peakscope.geometry.graph.similarity import Graph
from peakscope.runtime.arrays import Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

_MOST_LINES = 15_000
_LONGEST_CHAIN, _CHAIN_START = 6, 3


def _left_out(shown: int, count: int, things: str) -> str:
    return f"{shown:,} of the {count:,} {things} are drawn" if shown < count else ""


@stage
def arrows(at: Positions, parent: Ints, first: Ints | None = None) -> tuple[Segments, str]:
    """An arrow from each item to its parent, and a hint. Of too many, the `first` are kept."""
    rows = np.flatnonzero(parent >= 0) if first is None else first[parent[first] >= 0]
    shown = rows[sampled_rows(len(rows), _MOST_LINES)] if first is None else rows[:_MOST_LINES]
    lines = Segments(*at.ends(shown, parent[shown]), opacity=0.55, arrows=True)
    return lines, _left_out(len(shown), len(rows), "arrows")


@stage
def edges(at: Positions, graph: Graph) -> tuple[Segments, str]:
    """The graph's edges, darker the heavier, and a hint."""
    weights = graph.affinity
    entries = sampled_rows(weights.nnz, 2 * _MOST_LINES)
    rows = np.searchsorted(weights.indptr, entries, side="right") - 1
    once = rows < weights.indices[entries]
    rows, entries = rows[once], entries[once]
    strength = np.sqrt(weights.data[entries] / (weights.data.max(initial=0) or 1))
    lines = Segments(*at.ends(rows, weights.indices[entries]), strength=0.12 + 0.88 * strength)
    return lines, _left_out(len(rows), weights.nnz // 2, "edges")


def chain(row: int, parent: Ints, roots: Sequence[int] | Ints) -> Ints:
    """`row`, its parent, and so on up to the first of `roots`."""
    rows, stops = [row], set(np.asarray(roots).tolist())
    while rows[-1] not in stops and parent[rows[-1]] >= 0:
        rows.append(int(parent[rows[-1]]))
    return np.array(rows)


@stage
def depths(parent: Ints, roots: Ints) -> Ints:
    """How many arrows lie between each item and its root, by pointer doubling."""
    up = np.where(parent < 0, np.arange(len(parent)), parent)
    up[roots] = roots
    depth: Ints = (up != np.arange(len(up))).astype(np.int64)
    while (up[up] != up).any():
        depth, up = depth + depth[up], up[up]
    return depth


def graph_step(page: ResultPage[Any], *layers: Markers) -> Step:
    """The first step of spectral clustering and of LGC."""
    kind, sigma = page.settings["graph"], page.settings["sigma"]
    if kind in ("knn", "mutual"):
        nearest = counted(min(page.value("k"), page.result.graph.space.size - 1), "nearest point")
        joined = f"its {nearest}, and to any that choose it"
        if kind == "mutual":
            joined = f"its {nearest}, but only where the choice is mutual"
    elif kind == "epsilon":
        joined = f"all points within ε = {page.value('epsilon'):.3g}"
    else:
        joined = "every other point"

    def figures() -> list[Figure]:
        lines, hint = edges(page.positions, page.result.graph)
        return [page.scatter(lines, *layers, colouring=GREY, title="The graph", hint=hint)]

    formula, scale = _weighting(page.result.graph, sigma)
    words = f"Each point is joined to {joined}. An edge weighs less the longer it is, {scale}."
    return Step("Graph", formula, f"{words} {_pieces(page.result.graph)}", figures)


def _weighting(graph: Graph, sigma: float | None) -> tuple[str, str]:
    """The formula of the weights, and the words for its symbols."""
    if sigma is not None:
        return r"w_{ij}=e^{-D_{ij}/2\sigma^2}", f"compared with σ = {sigma}"
    if is_many_dimensional(graph.space):
        divisor, role = "b_i b_j", "b evens out the points' sums of weights"
    else:
        divisor, role = r"s_i s_j\sqrt{g_i g_j}", "g, a point's sum of the numerators, tames hubs"
    return (
        r"w_{ij}\propto\frac{e^{-4\,d_{ij}^2/s_i s_j}+\tau}{" + divisor + "}",
        "compared with s, the radius of each end's neighbourhood. A small τ keeps odd rows "
        f"attached, and {role}",
    )


def _pieces(graph: Graph) -> str:
    separate, firm = int(graph.component.max()) + 1, int(graph.island.max()) + 1
    if separate > 1:
        return f"This graph falls into {separate:,} separate pieces."
    if firm > 1:
        return f"This graph has {firm:,} pieces, which only faint bridges join."
    return "This graph is in one piece."


def written_chain(dataset: Dataset, rows: Ints) -> str:
    """By the file's own row numbers. Of a long one only the ends, since the picture has it all."""
    numbers = [str(row) for row in file_rows(dataset, rows)]
    if len(numbers) <= _LONGEST_CHAIN:
        return " → ".join(numbers)
    return f"{' → '.join([*numbers[:_CHAIN_START], '…', numbers[-1]])} ({len(rows) - 1:,} steps)"
