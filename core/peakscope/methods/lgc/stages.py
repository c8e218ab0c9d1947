"""Graph and given labels → the limit of F ← αSF + (1 − α)Y, and the steps towards it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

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
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False)
class Spread:
    """
    Attributes
    ----------
    labels : each row's class; −1 where no label has arrived.
    distributions : (n, classes); the rows of F scaled to sum to 1, or zero.
    confidence : each row's largest share.
    log_total : the logarithm of each row's sum in F, up to a constant: how much has arrived.
    """

    labels: Ints
    distributions: Floats
    confidence: Floats
    log_total: Floats


def spread_of(scores: Scores) -> Spread:
    confidence = np.take_along_axis(scores.shares, scores.largest[:, None], axis=1)[:, 0]
    return Spread(scores.largest, scores.shares, confidence, scores.log_total)


@stage
def limit(graph: Graph, given: Given, alpha: float) -> Spread:
    matrix = graph.normalised
    return spread_of(spread(matrix, alpha, factor_for(matrix, alpha), given.rows, given.one_hot()))


def limits(graph: Graph, given: Given, alphas: list[float]) -> Iterator[Spread]:
    """`limit` for each α, at much less than their separate cost."""
    if len(alphas) == 1:
        return iter([limit(graph, given, alphas[0])])
    return map(spread_of, spread_many(graph.normalised, alphas, given.rows, given.one_hot()))


@stage
def after_steps(graph: Graph, given: Given, alpha: float, steps: int) -> Spread:
    """The state after `steps` iterations from F = Y."""
    matrix, size = graph.normalised, graph.space.size
    place = matrix.pattern.restore(np.arange(size))
    marks = panels_of(size, place[given.rows], given.one_hot())
    state, spare = marks.copy(), np.empty_like(marks)
    for done in range(steps):
        with as_part("Iterating", done, steps):
            for panel, mark, out in zip(state, marks, spare, strict=True):
                matrix.combine(alpha, panel, 0.0, mark, 1 - alpha, out)
        state, spare = spare, state
    return spread_of(scores_of(state, place, len(given.class_names), 1e-300))


@stage
def most_useful_row(graph: Graph, given: Given, state: Spread) -> int | None:
    """The row to label next, or None if all are labelled.

    It is the best-linked row of the largest piece that no label reaches, if there is one.
    Otherwise it lies in the middle of the region that the labels leave most in doubt, because
    they disagree there or are far away.
    """
    if len(given.rows) == graph.space.size:
        return None
    if (unreached := state.labels < 0).any():
        piece = np.bincount(graph.component[unreached]).argmax()
        return int(np.argmax(np.where(graph.component == piece, graph.degree, -1)))
    degree = np.where(graph.degree > 0, graph.degree, 1)
    arrived = state.log_total - np.log(degree) / 2
    remoteness = np.argsort(np.argsort(-arrived)) / len(arrived)
    doubt = 1 - state.confidence + remoteness / 2
    doubt[given.rows] = 0
    for _ in range(10):
        doubt = (doubt + graph.affinity @ doubt / degree) / 2
    doubt *= np.minimum(1, degree / np.median(degree))  # An outlier's label would go nowhere.
    doubt[given.rows] = -1
    return int(doubt.argmax())
