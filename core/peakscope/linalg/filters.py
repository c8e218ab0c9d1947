"""Polynomial filters that damp every eigenvector of L = I − S between `cut` and `top`."""

import math
from dataclasses import dataclass

import numpy as np

from peakscope.linalg.cholesky import Factor
from peakscope.linalg.lanes import (
    WIDTH,
    load,
    minus_product,
    new_panels,
    plus_product,
    repeated,
    store,
    times,
)
from peakscope.linalg.sparse import Sparse
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.workers import in_parallel

TASK = "Finding eigenvectors"
# One filtering may grow a direction by this much; any more, and rounding would erase the others.
_GROWTH = 1e6
# The entries that one panel may read in one go, which is how long cancelling can take.
_MOST_ENTRIES = 6e8
_MOST_DEGREE = 400
_ABOVE_ONE = 1 + 1e-15  # Keeps a rate of growth above zero, so that it can be divided by.
_ENTRIES_PER_PIECE = 20_000
_LANCZOS_STEPS = 16
_LANCZOS_MARGIN = 0.1  # So few steps fall short of the end of the spectrum.


@dataclass(frozen=True, eq=False)
class Filter:
    """A Chebyshev polynomial in L or, given the factor of L + shift, in its inverse."""

    matrix: Sparse
    cut: float
    top: float
    factor: Factor | None
    shift: float

    def _image(self, values: Floats) -> Floats:
        return 1 / (values + self.shift) if self.factor else 1 - values

    @property
    def _interval(self) -> tuple[float, float]:
        high, low = self._image(np.array([self.cut, self.top]))
        return (high + low) / 2, (high - low) / 2

    def _rate(self, values: Floats) -> Floats:
        centre, radius = self._interval
        return np.arccosh(np.maximum((self._image(values) - centre) / radius, _ABOVE_ONE))

    def gain(self, values: Floats, degrees: Ints) -> Floats:
        """How much eigenvectors with these `values` grow, on one scale."""
        grown: Floats = np.cosh(degrees * self._rate(values))
        return grown * self._image(values) if self.factor else grown

    def degrees_for(self, values: Floats, gains: Floats) -> Ints:
        """The degrees at which each eigenvector gains that much on the cut, as far as is safe."""
        entries = 2 * len(self.factor.value) if self.factor else len(self.matrix.value)
        most = min(
            math.acosh(_GROWTH) / self._rate(np.zeros(1))[0], _MOST_ENTRIES / entries, _MOST_DEGREE
        )
        needed = np.arccosh(np.maximum(gains, 1)) / self._rate(values)
        degrees: Ints = np.clip(np.ceil(needed), 1, max(2, most)).astype(np.int64)
        return degrees

    def apply(self, block: Floats, degrees: Ints, image: Floats) -> None:
        """Filter `block` in place, each panel to its own degree, and put L · block in `image`."""
        size, (centre, radius) = len(block), self._interval
        own = np.arange(size)
        order = self.factor.fronts.order if self.factor else own
        rank = self.factor.fronts.rank if self.factor else own

        def work(start: int, stop: int) -> None:
            current, last, spare = new_panels(3, size)
            for turn in range(start, stop):
                first = block.shape[1] - WIDTH * (turn + 1)  # The highest degrees go first.
                _copy_columns(block, first, order, current, 0)
                _copy_columns(current, 0, own, spare, 0)
                for step in range(degrees[first]):
                    scale, keep = (2 / radius, -1.0) if step else (1 / radius, 0.0)
                    if self.factor:
                        self.factor.solve(spare)
                        _recur(spare, current, centre, scale, keep, last)
                    else:
                        self.matrix.combine(scale, current, -scale * centre, last, keep, last)
                    current, last = last, current
                if self.factor:  # One more solve damps the largest eigenvalues further.
                    self.factor.solve(spare)
                    _copy_columns(spare, 0, rank, current, 0)
                self.matrix.combine(-1.0, current, 1.0, current, 0.0, last)
                _copy_columns(current, 0, own, block, first)
                _copy_columns(last, 0, own, image, first)

        in_parallel(
            TASK, block.shape[1] // WIDTH, work, _ENTRIES_PER_PIECE // len(self.matrix.value)
        )


def largest_eigenvalue(matrix: Sparse) -> float:
    """A little more than L's largest eigenvalue, from a few Lanczos steps."""
    product, size, steps = matrix.to_scipy(), matrix.pattern.size, _LANCZOS_STEPS
    vector = np.random.default_rng(0).choice([-1, 1], size) / math.sqrt(size)
    last, link, small = np.zeros(size), 0.0, np.zeros((steps + 1, steps))
    for step in range(steps):
        ahead = product @ vector - link * last
        small[step, step] = ahead @ vector
        ahead -= small[step, step] * vector
        small[step + 1, step] = link = float(np.linalg.norm(ahead))
        last, vector = vector, ahead / (link or 1)
    values, vectors = np.linalg.eigh(small[:steps])
    return float(1 - values[0] + _LANCZOS_MARGIN * abs(values[0]) + link * abs(vectors[-1, 0]))


@kernel()
def _copy_columns(source: Floats, first: int, rows: Ints, target: Floats, to: int) -> None:
    for row in range(len(rows)):
        store(target, row * target.shape[1] + to, load(source, rows[row] * source.shape[1] + first))


@kernel()
def _recur(
    solved: Floats, current: Floats, centre: float, scale: float, keep: float, last: Floats
) -> None:
    """The next term of the recurrence, into both `last` and `solved`."""
    for at in range(0, WIDTH * len(solved), WIDTH):
        moved = minus_product(load(solved, at), repeated(centre), load(current, at))
        term = plus_product(times(repeated(scale), moved), repeated(keep), load(last, at))
        store(last, at, term)
        store(solved, at, term)
