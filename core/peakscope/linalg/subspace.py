"""Chebyshev-filtered subspace iteration for the smallest eigenpairs of L = I − S.

Each round filters a block of vectors, which damps the eigenvectors above a *cut*, and then rotates
it onto the best eigenvectors within its span. The next cut is the block's last eigenvalue. Unlike
Lanczos from one vector, a block cannot miss a repeated eigenvalue.

The filter is a polynomial in L, which takes many cheap products, or in (L + shift)⁻¹, which takes
a factorisation and a few solves.
"""

import math
from dataclasses import dataclass

import numpy as np

from peakscope.linalg.cholesky.factor import Factor, factorise
from peakscope.linalg.cholesky.fronts import Fronts, affordable_fronts, cheap_fronts
from peakscope.linalg.dense import TASK, decompose, inner_products, product
from peakscope.linalg.filters import Filter, largest_eigenvalue
from peakscope.linalg.lanes import WIDTH
from peakscope.linalg.sparse import Sparse
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import as_part

_MOST_ROUNDS = 60
_ROUNDING = 1e-14  # The error in an eigenvalue that no number of rounds removes.
_LOST = 1e-13  # A direction whose squared length in the block is smaller is rounding noise.
_ACCEPTED_EXCESS = 5  # When the rounds run out, this many times the absolute tolerance will do.

# Cuts. No eigenvalue of L is above 2; most lie around 1, in the *bulk*.
_TOP, _BULK = 2 + 1e-9, 1
_LEAST_CUT, _MOST_FIRST_CUT, _MOST_CUT, _HIGH_CUT = 1e-12, 0.3, 1.99, 0.5
_BELOW_TOP, _ABOVE_WANTED = 1 - 1e-6, 1.02
_SHEET_EIGENVALUE = 10  # Where points fill a plane, the i-th of n is about this times i / n.
_COARSE_EIGENVALUE = 0.5  # A graph's eigenvalues are about this part of its coarse graph's.
_FIRST_PRODUCT_CUT = 8  # Products begin at this many times the cut expected, which is cheaper.
# By how much the first round should favour the wanted vectors: times √n if they start at random.
_RANDOM_GAIN, _GUESS_GAIN = 30, 10

# The shift is a small part of the cut. A factor serves while its shift stays within this range.
_SHIFT, _LEAST_SHIFT, _MOST_SHIFT = 1 / 20, 1 / 200, 1 / 3
# A whole search takes about so many solves, or so many products divided by √cut.
_USUAL_SOLVES, _USUAL_PRODUCTS = 10, 12
_OPERATIONS_PER_ENTRY = 4  # Factorising multiplies this often while a panel reads one entry.
_ENTRIES_PER_CALL = 50_000  # What a product costs in Python, and in the rounds that it adds.
# After so many products, or at so low a cut, even a costly factor is worth looking for.
_MANY_PRODUCTS, _LOW_CUT = 2000, 1e-4
_LONG_ROW = 30  # With more entries a row, L's spectrum ends well below 2, which is worth finding.

# Bounds on the factor by which an error is believed to fall in one round.
_LEAST_FALL, _MOST_FALL_IN_BULK = 1.1, 4
_FIRST_ERROR = 0.25  # The part of an eigenvalue taken as its error after the first round.
# A graph with this share of all pairs has its eigenvalues in crowds, this close together.
_NEARLY_COMPLETE, _CROWDED = 1 / 16, 1.1
_ROUNDS_IF_CROWDED = 3


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    """Ascending `values`, and `vectors` in columns, their rows in the matrix's own order."""

    values: Floats
    vectors: Floats
    converged: bool = True


@dataclass(frozen=True)
class Tolerance:
    """An eigenvalue's error must be within both."""

    relative: float
    absolute: float

    def excess(self, values: Floats, errors: Floats) -> Floats:
        """How many times too large each error is."""
        excess: Floats = errors / (np.minimum(self.relative * values, self.absolute) + _ROUNDING)
        return excess


def iterate(
    matrix: Sparse,
    block: Floats,
    coarse_value: float | None,
    count: int,
    tolerance: Tolerance,
    has_fallback: bool,
) -> Eigenpairs:
    """Improve `block` in place until its first `count` eigenvalues are within the tolerance.

    The block is random, or comes from a coarse graph where its last eigenvalue was `coarse_value`.
    If the caller `has_fallback`, a search whose errors cannot be judged is given up early.
    """
    size, columns = block.shape
    if coarse_value is None:
        cut, gain = _SHEET_EIGENVALUE * columns / size, _RANDOM_GAIN * math.sqrt(size)
    else:
        cut, gain = max(_LEAST_CUT, _COARSE_EIGENVALUE * coarse_value), _GUESS_GAIN
    filters, image = _Filters(matrix, columns), np.empty_like(block)
    cut, gains, done = filters.first_cut(cut), np.full(count, gain), 0.0
    values: Floats = np.zeros(columns)
    for rounds in range(_MOST_ROUNDS):
        with as_part(TASK, int(100 * done), 100):
            chosen = filters.at(cut, values[-1])
            degrees = _degrees(chosen, values, gains)
            chosen.apply(block, degrees, image)
            filters.count_steps(int(degrees[-1]))
            before, values = values, _rotate(block, image)
        wanted = values[:count]
        if rounds:
            errors = _errors(chosen, degrees[:count], before, values)
        else:
            errors = _FIRST_ERROR * wanted
        excess, crowded = tolerance.excess(wanted, errors), _is_crowded(matrix, values, count)
        if excess.max() <= 1 or (crowded and has_fallback and rounds >= _ROUNDS_IF_CROWDED):
            break
        done = max(done, 1 + math.log(excess.max()) / math.log(tolerance.relative))
        cut = max(values[-1], _ABOVE_WANTED * wanted[-1], _LEAST_CUT)
        gains = 2 * np.sqrt(excess + 1)  # Errors fall by the gain squared; twice is to be sure.
    close = errors.max() < _ACCEPTED_EXCESS * tolerance.absolute
    return Eigenpairs(values, block, bool(close and not crowded))


class _Filters:
    """Chooses each round's filter, and keeps what later rounds can use again."""

    def __init__(self, matrix: Sparse, columns: int) -> None:
        self._matrix, self._panels = matrix, columns // WIDTH
        self._fronts = cheap_fronts(matrix.pattern)
        self._factor: Factor | None = None
        self._shift, self._products = 0.0, 0
        self._top: float | None = None

    def first_cut(self, expected: float) -> float:
        if not self._solving_pays(min(_MOST_FIRST_CUT, expected)):
            expected *= _FIRST_PRODUCT_CUT
        return min(_MOST_FIRST_CUT, expected)

    def count_steps(self, steps: int) -> None:
        if not self._factor:
            self._products += steps

    def at(self, cut: float, largest_seen: float) -> Filter:
        if not self._fronts and (self._products > _MANY_PRODUCTS or cut < _LOW_CUT):
            self._fronts, self._products = affordable_fronts(self._matrix.pattern), 0
        if not (self._fronts and self._solving_pays(cut)):
            self._factor, self._shift = None, 0.0
        elif not _LEAST_SHIFT * cut < self._shift < _MOST_SHIFT * cut:
            self._factor, self._shift = None, _SHIFT * cut  # Frees the old before the new is made.
            self._factor = factorise(self._matrix, self._fronts, 1 + self._shift, 1.0)
        top = self._end_of_spectrum(cut, largest_seen)
        cut = min(cut, _BELOW_TOP * top, _MOST_CUT)
        return Filter(self._matrix, cut, top, self._factor, self._shift)

    def _solving_pays(self, cut: float) -> bool:
        """Compares the entries that a panel would read in a whole search, either way.

        Products that have already taken longer than usual are expected to go on as long again.
        """
        if not self._fronts:
            return False
        products = max(_USUAL_PRODUCTS / math.sqrt(cut), self._products)
        solving = float(_USUAL_SOLVES * 2 * self._fronts.value_start[-1])
        if not self._factor:
            solving += _operations(self._fronts) / _OPERATIONS_PER_ENTRY / self._panels
        return solving < products * (len(self._matrix.value) + _ENTRIES_PER_CALL)

    def _end_of_spectrum(self, cut: float, largest_seen: float) -> float:
        long_rows = len(self._matrix.value) > _LONG_ROW * self._matrix.pattern.size
        if self._top is None and (cut > _HIGH_CUT or (long_rows and not self._factor)):
            self._top = min(_TOP, largest_eigenvalue(self._matrix))
        elif self._top is not None and largest_seen > self._top:  # The estimate was too low.
            self._top = _TOP
        return self._top or _TOP


def _operations(fronts: Fronts) -> float:
    """The multiplications that factorising takes."""
    sizes = np.diff(fronts.row_start).astype(float)
    return float(np.sum(sizes**3 - (sizes - fronts.pivots) ** 3)) / 6


def _degrees(chosen: Filter, values: Floats, gains: Floats) -> Ints:
    """For each column, the highest degree that a wanted one in its panel, or before it, needs."""
    needed = np.maximum.accumulate(chosen.degrees_for(values[: len(gains)], gains))
    panel_ends = np.arange(len(values)) // WIDTH * WIDTH + WIDTH - 1
    degrees: Ints = needed[np.minimum(panel_ends, len(gains) - 1)]
    return degrees


def _errors(applied: Filter, degrees: Ints, before: Floats, values: Floats) -> Floats:
    """The errors left in the wanted eigenvalues, from how far this round has moved them.

    An error falls by the square of what the filter gains on the first eigenvector outside the
    block. While the block's last eigenvalue is still sinking, that one's lies lower still.
    """
    count, last = len(degrees), values[-1:]
    wanted = values[:count]
    outside = np.clip(last - (before[-1] - last), (wanted[-1] + last) / 2, last)
    fall = (applied.gain(wanted, degrees) / applied.gain(outside, degrees)) ** 2
    if last[0] > _BULK:  # So high, it says little of the eigenvalues that the block lacks.
        fall = np.minimum(fall, _MOST_FALL_IN_BULK)
    moved = np.abs(before[:count] - wanted)
    errors: Floats = np.minimum(moved / (np.maximum(fall, _LEAST_FALL) - 1), wanted)
    return errors


def _is_crowded(matrix: Sparse, values: Floats, count: int) -> bool:
    """Whether the block ends in a crowd of eigenvalues, where `_errors` cannot be trusted."""
    nearly_complete = len(matrix.value) > _NEARLY_COMPLETE * matrix.pattern.size**2
    return bool(nearly_complete and _HIGH_CUT < values[-1] < _CROWDED * values[count - 1])


def _rotate(block: Floats, image: Floats) -> Floats:
    """Turn `block` into the best eigenvectors within its span, and return their eigenvalues.

    This is the Rayleigh–Ritz step. `image` is L · block.
    """
    overlap = inner_products(block, block)
    lengths = np.sqrt(overlap.diagonal())
    spread, axes = decompose(overlap / np.outer(lengths, lengths))
    orthonormal = axes / lengths[:, None] / np.sqrt(np.maximum(spread, _LOST))
    projected = product(product(orthonormal.T, inner_products(block, image)), orthonormal)
    # Directions lost in rounding must come last, not pass for eigenvectors.
    values, vectors = decompose(projected + np.diag(np.where(spread < _LOST, _BULK, 0)))
    product(block, product(orthonormal, vectors), out=block)
    clipped: Floats = np.maximum(values, 0)
    return clipped
