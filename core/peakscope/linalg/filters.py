"""Polynomial filters that damp every eigenvector of L = I − S between `cut` and `top`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from peakscope.linalg.cholesky.factor import Factor
from peakscope.linalg.dense import TASK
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
from peakscope.runtime.progress import report, tracked
from peakscope.runtime.workers import THREADS, in_parallel

# One filtering may grow a direction by this much; any more, and rounding would erase the others.
_GROWTH = 1e6
# In entries read: the least work worth a thread, and the most between two chances to cancel.
_LEAST_ENTRIES, _MOST_ENTRIES = 1_000_000, 100_000_000
_MOST_DEGREE = 400
_ABOVE_ONE = 1 + 1e-15  # Keeps a rate of growth above zero, so that it can be divided by.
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

    @property
    def _entries(self) -> int:
        """What one step reads: a solve goes through the factor twice."""
        return 2 * len(self.factor.value) if self.factor else len(self.matrix.value)

    def _rate(self, values: Floats) -> Floats:
        centre, radius = self._interval
        return np.arccosh(np.maximum((self._image(values) - centre) / radius, _ABOVE_ONE))

    def gain(self, values: Floats, degrees: Ints) -> Floats:
        """How much eigenvectors with these `values` grow, on one scale."""
        grown: Floats = np.cosh(degrees * self._rate(values))
        return grown * self._image(values) if self.factor else grown

    def degrees_for(self, values: Floats, gains: Floats) -> Ints:
        """The degrees at which each eigenvector gains that much on the cut, as far as is safe."""
        most = min(math.acosh(_GROWTH) / self._rate(np.zeros(1))[0], _MOST_DEGREE)
        needed = np.arccosh(np.maximum(gains, 1)) / self._rate(values)
        degrees: Ints = np.clip(np.ceil(needed), 1, max(2, most)).astype(np.int64)
        return degrees

    def apply(self, block: Floats, degrees: Ints, image: Floats) -> None:
        """Filter `block` in place, each panel to its own degree, and put L · block in `image`."""
        firsts = reversed(range(0, block.shape[1], WIDTH))  # The highest degrees go first.
        panels = [self._filtering(block, first, degrees[first], image) for first in firsts]
        grain = max(1, _LEAST_ENTRIES // (self._entries * int(degrees[-1] + 1)))

        def advance(start: int, stop: int) -> list[Iterator[bool]]:
            return [panel for panel in panels[start:stop] if next(panel, False)]

        while panels:  # Only a few at a time, since each holds three copies of its columns.
            running = min(len(panels), THREADS * grain)
            report(TASK, 0)
            panels[:running] = chain(*in_parallel(TASK, running, advance, grain))

    def _filtering(self, block: Floats, first: int, degree: int, image: Floats) -> Iterator[bool]:
        """Filter the panel at column `first`, yielding now and then so that it can be cancelled."""
        size, (centre, radius) = len(block), self._interval
        own, (current, last, spare) = np.arange(size), new_panels(3, size)
        _copy_columns(block, first, self.factor.fronts.order if self.factor else own, current, 0)
        if self.factor:
            spare[:] = current
        steps_at_once = max(1, _MOST_ENTRIES // self._entries)
        for step in range(degree):
            scale, keep = (2 / radius, -1.0) if step else (1 / radius, 0.0)
            if self.factor:
                self.factor.solve(spare)
                _recur(spare, current, centre, scale, keep, last)
            else:
                self.matrix.combine(scale, current, -scale * centre, last, keep, last)
            current, last = last, current
            if (step + 1) % steps_at_once == 0:
                yield True
        if self.factor:  # One more solve damps the largest eigenvalues further.
            self.factor.solve(spare)
            _copy_columns(spare, 0, self.factor.fronts.rank, current, 0)
        self.matrix.combine(-1.0, current, 1.0, current, 0.0, last)
        _copy_columns(current, 0, own, block, first)
        _copy_columns(last, 0, own, image, first)


def largest_eigenvalue(matrix: Sparse) -> float:
    """A little more than L's largest eigenvalue, from a few Lanczos steps."""
    product, size, steps = matrix.to_scipy(), matrix.pattern.size, _LANCZOS_STEPS
    vector = np.random.default_rng(0).choice([-1, 1], size) / math.sqrt(size)
    last, link, small = np.zeros(size), 0.0, np.zeros((steps + 1, steps))
    for step in tracked(TASK, range(steps)):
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
