"""Points with a metric, and the exact distances that every faster route must agree with."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import in_parallel

METRICS = ("euclidean", "manhattan", "cosine", "precomputed")
EUCLIDEAN, MANHATTAN, COSINE, PRECOMPUTED = range(4)

Lengths = TypeVar("Lengths", float, Floats)

# Squares of differences must neither overflow nor vanish.
_LARGEST, _SMALLEST = 1e140, 1e-140


@dataclass(frozen=True, eq=False)
class MetricSpace:
    """`points` is (n, d) float64, or the (n, n) distances if the metric is precomputed.

    Under cosine the rows have unit length, so that 1 − cos is half the squared distance. Zero
    vectors then lie on an axis of their own: at 1 from all other points and 0 from one another.
    """

    points: Floats
    metric: str

    @property
    def size(self) -> int:
        return len(self.points)

    @property
    def code(self) -> int:
        """The metric as kernels know it."""
        return METRICS.index(self.metric)

    def subset(self, rows: Ints) -> "MetricSpace":
        if self.code == PRECOMPUTED:
            return MetricSpace(self.points[np.ix_(rows, rows)], self.metric)
        return MetricSpace(self.points.take(rows, axis=0), self.metric)

    def between(self, first: Ints, second: Ints) -> Floats:
        """The distance from row `first[i]` to row `second[i]`, for each i."""
        first, second = (np.require(rows, np.int64, ["C", "W"]) for rows in (first, second))
        found = np.empty(len(first))

        def measure(start: int, stop: int) -> None:
            part = slice(start, stop)
            _measure_pairs(self.points, self.code, first[part], second[part], found[part])

        in_parallel("Measuring distances", len(first), measure, 2**22 // self.cost)
        return found

    def block(self, start: int, stop: int) -> Floats:
        """A new (stop − start, n) array of the distances from those rows to every row."""
        if self.code == PRECOMPUTED:
            return self.points[start:stop].copy()
        from scipy.spatial.distance import cdist

        name = {EUCLIDEAN: "euclidean", MANHATTAN: "cityblock", COSINE: "sqeuclidean"}[self.code]
        found: Floats = cdist(self.points[start:stop], self.points, name)
        return found / 2 if self.code == COSINE else found

    @property
    def cost(self) -> int:
        """Roughly the nanoseconds that one exact distance takes."""
        return 8 if self.code == PRECOMPUTED else 8 + int(self.points.shape[1])

    def raw(self, distance: Lengths) -> Lengths:
        """`distance` as the sum over features that gives it."""
        if self.code == EUCLIDEAN:
            return distance * distance
        return 2 * distance if self.code == COSINE else distance


@stage
def as_space(X: Floats, metric: str) -> MetricSpace:
    """`X` under one of `METRICS`, or a ValueError that says why distances cannot be taken."""
    points = np.require(X, np.float64, ["C", "W", "E"])
    if points.ndim != 2 or points.size == 0:
        raise ValueError("The data must be a table with at least one row and one feature.")
    largest = max(points.max(), -points.min())
    if not np.isfinite(largest):
        raise ValueError("The data holds missing or infinite values. Fill or remove them.")
    if metric == "cosine":
        return MetricSpace(_directions(points), metric)
    if largest > _LARGEST or 0 < largest < _SMALLEST:
        raise ValueError(
            f"Values of about {largest:.0e} are too extreme to measure distances. Rescale the data."
        )
    return MetricSpace(points, metric)


def _directions(points: Floats) -> Floats:
    largest = np.abs(points).max(axis=1, keepdims=True)
    if not largest.all():
        return _directions(np.hstack([points, largest == 0]))
    scaled: Floats = points / largest
    scaled /= np.sqrt(np.einsum("ij,ij->i", scaled, scaled))[:, None]
    return scaled


@kernel(inline="always")
def term(difference: float, code: int) -> float:
    """One feature's share of a raw distance."""
    return abs(difference) if code == MANHATTAN else difference * difference


@kernel(inline="always")
def from_raw(raw: float, code: int) -> float:
    return np.sqrt(raw) if code == EUCLIDEAN else raw / 2 if code == COSINE else raw


@kernel(inline="always")
def raw_ceiling(distance: float, code: int) -> float:
    """No raw distance above this rounds to `distance` or less."""
    if code == EUCLIDEAN:
        return distance * distance * (1 + 1e-15)
    return 2 * distance if code == COSINE else distance


@kernel(inline="always")
def raw_distance(
    queries: Floats, i: int, points: Floats, j: int, code: int, fixed: int = 0
) -> float:
    """The sum over features, always in feature order: ties must not depend on the route taken.

    `fixed` is the number of features, if it is known when compiling.
    """
    total, query, point = 0.0, np.uint64(i), np.uint64(j)
    if code == PRECOMPUTED:
        total = queries[query, point]
    else:
        for axis in range(fixed or points.shape[1]):
            total += term(queries[query, axis] - points[point, axis], code)
    return total


@kernel()
def _measure_pairs(points: Floats, code: int, first: Ints, second: Ints, found: Floats) -> None:
    for pair in range(len(found)):
        found[pair] = from_raw(raw_distance(points, first[pair], points, second[pair], code), code)
