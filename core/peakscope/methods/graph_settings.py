"""The similarity graph's parameters, and the graph that they describe."""

from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.geometry.graph.dimension import squared
from peakscope.geometry.graph.edges import (
    USUAL_K,
    all_edges,
    edges_within,
    neighbour_edges,
    neighbour_edges_with_ties,
    neighbour_lists,
)
from peakscope.geometry.graph.similarity import Graph, gaussian_graph, local_graph
from peakscope.geometry.graph.weights import usual_k
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.distinct import distinct_points
from peakscope.methods.contract import Result
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Choice, Number, Settings
from peakscope.runtime.stages import stage

_SAMPLED = 20_000
_FEWEST_SAMPLED = 20
_CLOSE_SHARE, _WIDE_SHARE = 0.1, 0.9
_SIGMA_MARGIN = 4  # The slider of σ goes this factor beyond the distances between neighbours.
# The widest ε on a slider gives a point this many neighbours, and the graph this many edges.
_CROWD, _CROWDED_EDGES = 300, 2e7
# The highest k on a slider: on large data, the least of these and as many more as the arcs allow.
_SLIDER_K, _SLIDER_K_ON_LARGE_DATA, _SLIDER_ARCS = 80, 20, 4_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphResult(Result):
    """A result with its graph: `graph.affinity` is W, as a SciPy sparse matrix."""

    graph: Graph


@dataclass(frozen=True)
class Scales:
    """Distances in the data: to a close neighbour, across a wide neighbourhood, and overall."""

    close: float
    wide: float
    overall: float
    crowded: float


@stage
def _scales(space: MetricSpace) -> Scales:
    near = neighbour_lists(space, USUAL_K).distance[:, :USUAL_K]
    pairs = space.between(*np.random.default_rng(0).integers(space.size, size=(2, _SAMPLED)))
    near, pairs = near[:: 1 + space.size // _SAMPLED], pairs[pairs > 0]
    overall = float(np.median(pairs)) if len(pairs) else 1.0
    if not near.any():
        return Scales(overall / 10, overall / 2, overall, overall)
    outer = near[near[:, -1] > 0, -1]
    close = float(np.quantile(near[near > 0], _CLOSE_SHARE))
    wide = float(np.quantile(outer, _WIDE_SHARE))
    share = min(0.5, _CROWD / space.size, _CROWDED_EDGES / space.size**2)
    crowded = float(np.quantile(pairs, share)) if share * len(pairs) > _FEWEST_SAMPLED else 0.0
    return Scales(close, wide, max(overall, wide), max(crowded, wide * 1.01))


def _k_span(dataset: Dataset, _: Settings) -> tuple[float, float]:
    affordable = _SLIDER_K_ON_LARGE_DATA + _SLIDER_ARCS // dataset.size
    return 1, max(2, min(dataset.size - 1, _SLIDER_K, affordable))


def _sigma_span(dataset: Dataset, settings: Settings) -> tuple[float, float]:
    space = metric_space(dataset, settings)
    scales = _scales(space)
    far = 2 * scales.overall if settings.get("graph") == "full" else _SIGMA_MARGIN * scales.wide
    low, high = np.sqrt(squared(space, np.array([scales.close, far])))
    return float(low) / _SIGMA_MARGIN, float(high)


def _epsilon_span(dataset: Dataset, settings: Settings) -> tuple[float, float]:
    scales = _scales(metric_space(dataset, settings))
    return min(scales.close, scales.wide / 2), scales.crowded


# Beyond these, one result on a large graph takes hundreds of megabytes.
GRAPH_SWEEP_LIMITS = {"k": 25, "n_clusters": 40}

GRAPH_PARAMETERS = (
    Choice(
        name="graph",
        label="Graph",
        effect="Which points are joined: where either is among the other's k nearest, "
        "only where both are, all within a radius, or every pair.",
        default="knn",
        options=("knn", "mutual", "epsilon", "full"),
        titles={
            "knn": "Nearest neighbours",
            "mutual": "Mutual neighbours",
            "epsilon": "Within a radius",
            "full": "Every pair",
        },
    ),
    Number(
        name="k",
        label="Neighbours k",
        effect="A small k follows thin shapes but may break them up; a large k bridges gaps.",
        applies=lambda settings: settings.get("graph", "knn") in ("knn", "mutual"),
        span=_k_span,
        low=1,
        whole=True,
        scale="log",
    ),
    Number(
        name="sigma",
        label="Width σ",
        effect="How fast an edge's weight falls with its length. Too small isolates points; too "
        "large makes all edges alike. Left unset, each point has its own.",
        span=_sigma_span,
        unset_title="per point",
        low_open=True,
        scale="log",
    ),
    Number(
        name="epsilon",
        label="Radius ε",
        effect="Points at most this far apart are joined.",
        applies=lambda settings: settings.get("graph") == "epsilon",
        span=_epsilon_span,
        low_open=True,
        scale="log",
    ),
    Choice(
        name="metric",
        label="Distance",
        effect="Euclidean compares positions, cosine only directions from the origin. "
        "Precomputed reads the data as a matrix of distances.",
        default="euclidean",
        options=("euclidean", "cosine", "precomputed"),
    ),
)


def joining_controls(settings: Settings) -> str:
    """The controls that join more points when raised, as a note names them."""
    by_graph = {"epsilon": ["Radius ε"], "full": []}.get(settings["graph"], ["Neighbours k"])
    if by_graph and settings["sigma"] is None:
        return by_graph[0]
    return " or ".join([*by_graph, "Width σ"])


def graph_for(dataset: Dataset, settings: Settings) -> GraphResult:
    """The graph, with the values chosen for it and its notes. `labels` are its components."""
    names = ("graph", "k", "sigma", "epsilon")
    return _build(metric_space(dataset, settings), *(settings[name] for name in names))


@stage
def _build(
    space: MetricSpace, kind: str, k: int | None, sigma: float | None, epsilon: float | None
) -> GraphResult:
    chosen: dict[str, float] = {}
    if sigma is None:
        points = distinct_points(space)
        space = points.space
    notes, most, listed = [], max(1, space.size - 1), None
    if kind == "full":
        edges = all_edges(space)
    elif kind == "epsilon":
        if epsilon is None:
            chosen["epsilon"] = epsilon = _scales(space).wide
        edges = edges_within(space, epsilon)
    else:
        if k is None:
            chosen["k"] = k = min(usual_k(space), most)
        elif k > most:
            notes.append(f"Neighbours k = {k} is more than there are, so all points are joined.")
        listed = min(k, most)
        join = neighbour_edges_with_ties if sigma is None else neighbour_edges
        edges = join(space, listed, kind == "mutual")
    if sigma is None:
        graph = local_graph(points, edges, listed, kind == "knn")
    else:
        graph = gaussian_graph(space, edges, sigma)
    if graph.vanished and (alone := np.sum((graph.degree == 0) & (np.diff(edges.start) > 0))):
        notes.append(
            f"σ = {sigma:.3g} is so small that {alone:,} of {space.size:,} rows lose all their "
            "edges: the weights underflow to zero. Raise Width σ."
        )
    labels = graph.by_row(graph.component)
    return GraphResult(labels=labels, graph=graph, chosen=chosen, notes=tuple(notes))
