"""Graph and given labels → the limit of F ← αSF + (1 − α)Y, and the steps towards it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.graph.dimension import is_flat
from peakscope.geometry.graph.similarity import Graph
from peakscope.linalg.spreading import (
    Scores,
    factor_for,
    panels_of,
    scores_of,
    spread,
    spread_many,
)
from peakscope.methods.lgc.given import Given
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.stages import stage

_PAPERS_ALPHA, _HIGHEST_ALPHA = 0.99, 0.999
_STEPS_A_NEIGHBOURHOOD = 40  # With many more, classes mix and most rows come out unsure.
_LEAST_SCORE = 1e-300
_SURE_SHARE = 2 / 3  # Twice as much as all other classes together.
_TRUST_IN_FAINT_EDGES = 0.01
_SMOOTHING_STEPS = 10
_SMALLEST_GROUP = 5


@dataclass(frozen=True, eq=False)
class Spread:
    """One entry a row.

    Attributes
    ----------
    labels : each row's class; −1 where no label has arrived.
    distributions : (n, classes); the rows of F scaled to sum to 1, or zero.
    confidence : each row's largest share.
    log_total : the logarithm of each row's sum in F, up to a constant: how much has arrived.
    cut_off : the rows that labels reach only over faint edges. What arrives there names a class
        but is no evidence for it, so their distributions are all but even.
    """

    labels: Ints
    distributions: Floats
    confidence: Floats
    log_total: Floats
    cut_off: Flags

    @property
    def unsure(self) -> Flags:
        """The rows that are unreached, cut off, or torn between classes."""
        return self.cut_off | (self.confidence < _SURE_SHARE)


def usual_alpha(graph: Graph, given: Given) -> float:
    """The paper's α, or a higher one where the way from one label to the next is long.

    A label walks about 1 / (1 − α) steps. In a plane it needs steps in proportion to the number
    of neighbourhoods that it must cover. In many dimensions every point is a few steps away.
    """
    if isinstance(graph.widths, float) or not is_flat(graph.space):
        return _PAPERS_ALPHA
    size = graph.space.size
    covered = len(given.rows) * len(graph.weight) / size**2  # By the labels' own neighbourhoods.
    # Rounded, so that one more label seldom needs a new factorisation.
    alpha = round(1 - covered / _STEPS_A_NEIGHBOURHOOD, 3)
    return min(max(alpha, _PAPERS_ALPHA), _HIGHEST_ALPHA)


def _sources(graph: Graph, given: Given) -> tuple[Ints, Floats]:
    """The labelled points and their rows of Y. The labels of equal rows add up."""
    points, place = np.unique(graph.points.inverse[given.rows], return_inverse=True)
    sources = np.zeros((len(points), len(given.class_names)))
    np.add.at(sources, (place, given.classes), 1)
    return points, sources


def _spread_of(graph: Graph, given: Given, scores: Scores) -> Spread:
    shares, island = scores.shares, graph.island
    has_label = np.zeros(len(island), bool)
    has_label[island[graph.points.inverse[given.rows]]] = True
    cut_off = ~has_label[island] & (scores.largest >= 0)
    even = (1 - _TRUST_IN_FAINT_EDGES) / shares.shape[1]
    shares[cut_off] = even + _TRUST_IN_FAINT_EDGES * shares[cut_off]
    confidence = np.take_along_axis(shares, scores.largest[:, None], axis=1)[:, 0]
    by_point = (scores.largest, shares, confidence, scores.log_total, cut_off)
    return Spread(*map(graph.by_row, by_point))


@stage
def limit(graph: Graph, given: Given, alpha: float) -> Spread:
    matrix = graph.normalised
    scores = spread(matrix, alpha, factor_for(matrix, alpha), *_sources(graph, given))
    return _spread_of(graph, given, scores)


def limits(graph: Graph, given: Given, alphas: list[float]) -> Iterator[Spread]:
    """`limit` for each α, at much less than their separate cost."""
    if len(alphas) == 1:
        return iter([limit(graph, given, alphas[0])])
    found = spread_many(graph.normalised, alphas, *_sources(graph, given))
    return (_spread_of(graph, given, scores) for scores in found)


@stage
def after_steps(graph: Graph, given: Given, alpha: float, steps: int) -> Spread:
    """The state after `steps` iterations from F = Y."""
    matrix, size = graph.normalised, graph.space.size
    place, (points, sources) = matrix.pattern.restore(np.arange(size)), _sources(graph, given)
    start = panels_of(size, place[points], sources)
    state, spare = start.copy(), np.empty_like(start)
    for done in range(steps):
        with as_part("Iterating", done, steps):
            for panel, poured, out in zip(state, start, spare, strict=True):
                matrix.combine(alpha, panel, 0.0, poured, 1 - alpha, out)
        state, spare = spare, state
    return _spread_of(graph, given, scores_of(state, place, sources.shape[1], _LEAST_SCORE))


@stage
def most_useful_row(graph: Graph, given: Given, state: Spread) -> int | None:
    """The row to label next, or None if all are labelled.

    It is the best-linked row of the largest group that labels miss, if there is one. Otherwise it
    lies in the middle of the region that the labels leave most in doubt, because they disagree
    there or are far away.
    """
    rows, labelled = graph.points.rows, _sources(graph, given)[0]
    if len(labelled) == len(rows):
        return None
    missed = (state.labels[rows] < 0) | (state.cut_off[rows] & in_groups(graph))
    if missed.any():
        island = np.bincount(graph.island[missed]).argmax()
        return int(rows[np.argmax(np.where(graph.island == island, graph.degree, -1))])
    degree = np.where(graph.degree > 0, graph.degree, 1)
    arrived = state.log_total[rows] - np.log(degree) / 2
    remoteness = np.argsort(np.argsort(-arrived)) / len(arrived)
    doubt = 1 - state.confidence[rows] + remoteness / 2
    doubt[labelled] = 0
    for _ in range(_SMOOTHING_STEPS):
        doubt = (doubt + graph.edges.sums(graph.weight * doubt[graph.edges.index]) / degree) / 2
    doubt *= np.minimum(1, degree / np.median(degree))  # An outlier's label would go nowhere.
    doubt[labelled] = -1
    return int(rows[doubt.argmax()])


@stage
def in_groups(graph: Graph) -> Flags:
    """The points whose island is more than a few stray rows."""
    found: Flags = np.bincount(graph.island, graph.points.counts)[graph.island] >= _SMALLEST_GROUP
    return found
