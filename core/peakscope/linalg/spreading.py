"""Solve (I − αS) F = Y so that every row's largest entry is right, however small the row.

Scores fall geometrically with the distance from a label, to far below the smallest float. So a
solve settles only the rows whose scores are well above its error. The rest are solved again on a
scale of their own, with their settled neighbours in place of the labels.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from peakscope.linalg.cholesky.factor import Factor, factorise
from peakscope.linalg.cholesky.fronts import Fronts, affordable_fronts, cheap_fronts
from peakscope.linalg.gradients import TASK, conjugate_gradients
from peakscope.linalg.lanes import WIDTH, new_panels
from peakscope.linalg.series import SMALLEST_TRUSTED, TERMS_AT_ONCE, decay, sum_series
from peakscope.linalg.sparse import Sparse, pattern_of, sparse_of
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import as_part
from peakscope.runtime.stages import StageCache, remembering, stage
from peakscope.runtime.workers import THREADS, in_parallel

# The memory for solving several values of α at once.
_USUAL_BYTES, _MOST_BYTES = 250_000_000, 600_000_000
_MOST_SERIES_ALPHA = 0.999  # Nearer 1, conjugate gradients need far fewer products than the series.
_MOST_ITERATED_ALPHA = 1 - 1e-6  # Nearer 1, iterating could take millions of steps.
_COPIES_OF_SCORES = 5  # What conjugate gradients hold at once.
_FACTOR_ENTRIES_PER_PIECE, _SCORES_PER_PIECE = 500_000, 400_000
_LOG_RANGE = 780  # exp(−this) is well below the smallest float.
_TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Scores:
    """F, row by row: `shares` of each class and the log of their sum, −∞ if unreached."""

    shares: Floats
    log_total: Floats
    largest: Ints


@stage
def factor_for(matrix: Sparse, alpha: float) -> Factor | None:
    """The factor of I − αS, if it is cheap. It serves any labels."""
    fronts = cheap_fronts(matrix.pattern)
    if not fronts and alpha > _MOST_ITERATED_ALPHA:
        fronts = affordable_fronts(matrix.pattern)
    return factorise(matrix, fronts, 1.0, alpha) if fronts else None


def spread(
    matrix: Sparse, alpha: float, factor: Factor | None, rows: Ints, sources: Floats
) -> Scores:
    """(I − αS)⁻¹ Y in the original order, where Y is `sources` at `rows` and zero elsewhere."""
    return _completed(matrix, alpha, rows, _solve(matrix, alpha, factor, rows, sources))


def spread_many(
    matrix: Sparse, alphas: list[float], rows: Ints, sources: Floats
) -> Iterator[Scores]:
    """`spread` for each α, sharing the order of elimination or else the matrix products."""
    fronts, size = cheap_fronts(matrix.pattern), matrix.pattern.size
    each = 8 * size * (sources.shape[1] + WIDTH)
    if fronts:
        each = 2 * each + 8 * int(fronts.value_start[-1])
        # A factorisation uses one core, so a second beside it is worth more memory than a third.
        batch = min(2 * THREADS, max(_USUAL_BYTES // each, min(2, _MOST_BYTES // each)))
    else:
        batch = _MOST_BYTES // each - TERMS_AT_ONCE
    for first in range(0, len(alphas), max(1, batch)):
        some = alphas[first : first + max(1, batch)]
        if fronts and len(some) > 1:
            found = iter(_side_by_side(matrix, fronts, some, rows, sources))
        else:
            found = _by_series(matrix, some, rows, sources)
        for alpha, scores in zip(some, found, strict=True):
            yield _completed(matrix, alpha, rows, scores)


def _side_by_side(
    matrix: Sparse, fronts: Fronts, alphas: list[float], rows: Ints, sources: Floats
) -> list[Scores]:
    def work(at: int, _: int) -> Scores:
        return _solve(matrix, alphas[at], factorise(matrix, fronts, 1.0, alphas[at]), rows, sources)

    return in_parallel(TASK, len(alphas), work, 1)


def _by_series(
    matrix: Sparse, alphas: list[float], rows: Ints, sources: Floats
) -> Iterator[Scores]:
    shared = [alpha for alpha in alphas if alpha <= _MOST_SERIES_ALPHA]
    place = matrix.pattern.restore(np.arange(matrix.pattern.size))
    if len(shared) > 1:
        panels = panels_of(len(place), place[rows], sources)
        reached = reached_from(matrix, rows)[matrix.pattern.order]
        sums, floors = sum_series(matrix, shared, panels, reached)
    for alpha in alphas:
        if len(shared) > 1 and alpha in shared:
            at = shared.index(alpha)
            yield scores_of(sums[at], place, sources.shape[1], floors[at])
        else:
            yield _solve(matrix, alpha, factor_for(matrix, alpha), rows, sources)


def _completed(matrix: Sparse, alpha: float, rows: Ints, scores: Scores) -> Scores:
    pending = scores.largest < 0
    if pending.any() and (pending := pending & reached_from(matrix, rows)).any():
        _settle_far_rows(matrix, alpha, rows, scores, pending)
    return scores


def reached_from(matrix: Sparse, rows: Ints) -> Flags:
    """Whether each row is connected to any of `rows`, in the original order."""
    component = matrix.pattern.restore(matrix.pattern.component)
    reached: Flags = np.bincount(component[rows], minlength=len(component))[component] > 0
    return reached


def panels_of(size: int, places: Ints, sources: Floats) -> Floats:
    """(panels, size, WIDTH) zeros, with `sources` at the rows `places`."""
    classes = sources.shape[1]
    require_memory(
        8 * size * _COPIES_OF_SCORES * (classes + WIDTH),
        f"Spreading {classes:,} classes over {size:,} rows",
        "Check that the label column holds classes, not measurements or names.",
    )
    panels = new_panels(-(-classes // WIDTH), size)
    for panel, first in zip(panels, range(0, classes, WIDTH), strict=True):
        panel[places, : min(WIDTH, classes - first)] = sources[:, first : first + WIDTH]
    return panels


def _solve(
    matrix: Sparse, alpha: float, factor: Factor | None, rows: Ints, sources: Floats
) -> Scores:
    size = matrix.pattern.size
    place = matrix.pattern.restore(factor.fronts.rank if factor else np.arange(size))
    panels = panels_of(size, place[rows], sources)
    if factor:

        def work(start: int, stop: int) -> None:
            for panel in panels[start:stop]:
                factor.solve(panel)

        in_parallel(TASK, len(panels), work, _FACTOR_ENTRIES_PER_PIECE // len(factor.value))
        floor = SMALLEST_TRUSTED
    else:
        reached = reached_from(matrix, rows)[matrix.pattern.order]
        panels, floor = conjugate_gradients(matrix, alpha, panels, reached)
    return scores_of(panels, place, sources.shape[1], floor)


def scores_of(panels: Floats, place: Ints, classes: int, floor: float) -> Scores:
    """Row `place[i]` of `panels` as row i; rows that sum to `floor` or less count as unreached."""
    size = len(place)
    shares, total, largest = np.empty((size, classes)), np.empty(size), np.empty(size, np.int64)

    def work(start: int, stop: int) -> None:
        part = slice(start, stop)
        _share_out(panels, place[part], floor, shares[part], total[part], largest[part])

    in_parallel(TASK, size, work, _SCORES_PER_PIECE // (classes + WIDTH))
    return Scores(shares, total, largest)


def _settle_far_rows(
    matrix: Sparse, alpha: float, rows: Ints, scores: Scores, pending: Flags
) -> None:
    from scipy.sparse.csgraph import dijkstra

    place = matrix.pattern.restore(np.arange(matrix.pattern.size))
    links = matrix.to_scipy()[place][:, place]
    steps = dijkstra(links, indices=rows, unweighted=True, min_only=True)
    # Within this many steps any score falls below the smallest float, so later rows can wait.
    horizon = 2 + _LOG_RANGE / -math.log(decay(alpha))
    farthest, count = steps[np.isfinite(scores.log_total)].max(), int(pending.sum())
    while pending.any():
        window = np.flatnonzero(pending & (steps <= farthest + horizon))
        with as_part(TASK, count - int(pending.sum()), count), remembering(StageCache()):
            settled = _settle_window(links[window], window, alpha, scores)
        pending[settled] = False
        farthest = max(farthest, steps[settled].max())


def _settle_window(links: Any, window: Ints, alpha: float, scores: Scores) -> Ints:
    """Solve for the rows `window`, whose rows of S are `links`; return those that it settles."""
    from scipy.sparse import csr_array

    inner = links[:, window]
    start, index = inner.indptr.astype(np.int64), inner.indices.astype(np.int32)
    pattern = pattern_of(start, index)
    matrix = sparse_of(pattern, start, index, inner.data, np.ones(len(window)))
    component = pattern.restore(pattern.component)
    edges = links.tocoo()
    known = np.isfinite(scores.log_total[edges.col])
    (rows, row), other = np.unique(edges.row[known], return_inverse=True), edges.col[known]
    inflow = math.log(alpha) + np.log(edges.data[known]) + scores.log_total[other]
    level = np.full(len(window), -np.inf)
    np.maximum.at(level, component[rows[row]], inflow)
    weights = np.exp(inflow - level[component[rows[row]]])
    sources = csr_array((weights, (row, other)), (len(rows), links.shape[1])) @ scores.shares
    found = _solve(matrix, alpha, factor_for(matrix, alpha), rows, sources)
    good = np.isfinite(found.log_total)
    settled: Ints = window[good]
    scores.shares[settled], scores.largest[settled] = found.shares[good], found.largest[good]
    scores.log_total[settled] = found.log_total[good] + level[component[good]]
    return settled


@kernel()
def _share_out(
    panels: Floats, place: Ints, floor: float, shares: Floats, log_total: Floats, largest: Ints
) -> None:
    for row in range(len(place)):
        total = most = 0.0
        at, best = np.uint64(place[row]), -1
        for column in range(shares.shape[1]):
            score = max(panels[np.uint64(column // WIDTH), at, np.uint64(column % WIDTH)], 0.0)
            shares[row, column] = score
            total += score
            if score > most:  # Scores equal but for rounding are a tie, which the first wins.
                most, best = score * (1 + _TIE), column
        trusted = total > floor
        scale = 1 / total if trusted else 0.0
        for column in range(shares.shape[1]):
            shares[row, column] *= scale
        log_total[row], largest[row] = (np.log(total), best) if trusted else (-np.inf, -1)
