"""(I − αS)⁻¹ Y for many α at the price of one.

(1 − αx)⁻¹ = (1 + 2 Σ qʲ Tⱼ(x)) / √(1 − α²) on [−1, 1], with Tⱼ the Chebyshev polynomials. The
products Tⱼ(S) Y do not depend on α, and the terms left out bound the error.
"""

import math

import numpy as np

from peakscope.linalg.gradients import LEAST_ERROR, ROW_ERROR, TASK
from peakscope.linalg.lanes import WIDTH, load, new_panels, plus_product, repeated, store
from peakscope.linalg.sparse import Sparse
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.progress import as_part
from peakscope.runtime.workers import in_parallel

TERMS_AT_ONCE = 16
SMALLEST_TRUSTED = 1e-270  # Parts of a smaller row sum may have underflowed.
_LEAST_DECAY = 1e-320  # Keeps the logarithm finite at α = 0.
_ENTRIES_PER_PIECE = 20_000
_CACHED_ROWS = 64
# After this many terms, rows that are still too faint are left to be solved by themselves.
_PATIENCE = 400
_TERMS_AHEAD = 8  # Times 1 / (1 − q): a guess at the terms to come, for the progress bar only.


def decay(alpha: float) -> float:
    """q: scores fall at least by this factor with each step away from the labels."""
    return max(alpha / (1 + math.sqrt(1 - alpha**2)), _LEAST_DECAY)


def sum_series(
    matrix: Sparse, alphas: list[float], sources: Floats, reached: Flags
) -> tuple[Floats, Floats]:
    """For each α, F as panels from Y as `sources`, and the least row sum to be trusted."""
    count, size, _ = sources.shape
    sums, terms = new_panels(len(alphas), count, size), new_panels(count, TERMS_AT_ONCE, size)
    rate, scale = np.array([decay(alpha) for alpha in alphas]), 2 / np.sqrt(1 - np.square(alphas))
    tail = scale / (1 - rate) * math.sqrt(np.einsum("pij,pij->pj", sources, sources).max())
    floor, faint = np.full(len(alphas), np.inf), np.zeros(len(alphas), np.int64)
    active, done = np.arange(len(alphas)), 0
    terms[:, 0] = sources

    def work(start: int, stop: int) -> None:
        for panel in range(start, stop):
            term = terms[panel]
            for j in range(0 if done else 1, TERMS_AT_ONCE):
                factor, keep = (1.0, 0.0) if done + j == 1 else (2.0, -1.0)
                matrix.combine(factor, term[j - 1], 0.0, term[j - 2], keep, term[j])
            _add_terms(term, weights, (active * count + panel) * size * WIDTH, sums)

    while len(active):
        powers = np.arange(done, done + TERMS_AT_ONCE)
        weights = scale[active, None] * rate[active, None] ** powers / np.where(powers, 1, 2)
        with as_part(TASK, done, done + int(_TERMS_AHEAD / (1 - rate.max()))):
            in_parallel(TASK, count, work, _ENTRIES_PER_PIECE // (len(matrix.value) + 1))
        done += TERMS_AT_ONCE
        floor[active] = np.maximum(tail * rate**done / ROW_ERROR, SMALLEST_TRUSTED)[active]
        for which in active:
            faint[which] = _faint_row(sums[which], reached, floor[which], faint[which])
        active = active[(faint[active] >= 0) & (floor[active] > SMALLEST_TRUSTED)]
        if done > _PATIENCE and np.all(floor[active] < LEAST_ERROR / ROW_ERROR):
            break
    return sums, floor


@kernel()
def _add_terms(terms: Floats, weights: Floats, starts: Ints, sums: Floats) -> None:
    """Add weighted `terms` to the panel at each of `starts`, a few rows at a time."""
    length, stretch = terms.shape[1] * WIDTH, _CACHED_ROWS * WIDTH
    for first in range(0, length, stretch):
        for which in range(len(starts)):
            for at in range(first, min(first + stretch, length), WIDTH):
                lanes = load(sums, starts[which] + at)
                for j in range(TERMS_AT_ONCE):
                    term = load(terms, j * length + at)
                    lanes = plus_product(lanes, repeated(weights[which, j]), term)
                store(sums, starts[which] + at, lanes)


@kernel()
def _faint_row(panels: Floats, reached: Flags, floor: float, first: int) -> int:
    """The first reached row from `first` on that sums to `floor` or less; −1 if none does."""
    for row in range(first, len(reached)):
        total = 0.0
        for panel in range(len(panels)):
            for lane in range(WIDTH):
                total += panels[panel, row, lane]
        if reached[row] and total <= floor:
            return row
    return -1
