"""The smallest eigenpairs of L = I − S, by Chebyshev-filtered subspace iteration.

A block wider than the pairs wanted is filtered, then rotated onto its best eigenvectors, until
their eigenvalues settle. Unlike Lanczos from one vector, a block cannot miss a repeated
eigenvalue. The filter is a polynomial in (L + shift)⁻¹ where factorising is cheap, else in L.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.algebra.cholesky import Factor, factorise
from peakscope.geometry.algebra.fronts import affordable_fronts, cheap_fronts
from peakscope.geometry.algebra.lanes import WIDTH, new_panels
from peakscope.geometry.algebra.sparse import Sparse
from peakscope.runtime.arrays import Floats
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import as_part
from peakscope.runtime.workers import in_parallel, serial_blas

_TASK = "Finding eigenvectors"
_RELATIVE_ERROR, _ABSOLUTE_ERROR = 1e-7, 1e-13
# One filtering may favour a direction by this much before the others drown in rounding.
_GROWTH = 1e6
_MAX_ROUNDS = 60
_DENSE_SIZE = 320

Filter = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    """Ascending `values`, and `vectors` in columns, their rows in the matrix's own order."""

    values: Floats
    vectors: Floats
    converged: bool = True


def smallest_eigenpairs(matrix: Sparse, count: int) -> Eigenpairs:
    """The first `count` pairs, each eigenvalue right to about seven digits."""
    size, columns = matrix.pattern.size, 2 * WIDTH * math.ceil(1.5 * count / (2 * WIDTH))
    dense = size <= max(_DENSE_SIZE, 4 * columns)
    require_memory(
        8 * size * (5 * size if dense else 3 * columns + 8 * WIDTH),
        f"Finding {count:,} eigenvectors",
        "Ask for fewer clusters.",
    )
    with serial_blas():
        if dense:
            values, vectors = np.linalg.eigh(np.eye(size) - matrix.to_scipy().toarray())
            return Eigenpairs(np.clip(values[:count], 0, 2), vectors[:, :count].copy())
        block = np.random.default_rng(0).random((size, columns))
        block -= 0.5
        return _iterate(matrix, block, count)


def _iterate(matrix: Sparse, block: Floats, count: int) -> Eigenpairs:
    size, columns = block.shape
    fronts, factor = cheap_fronts(matrix.pattern), None
    image = np.empty_like(block)
    values = np.full(columns, np.inf)
    # A guess, right for points that fill a plane. The first round corrects it.
    cut = min(0.5, (6 if fronts else 40) * columns / size)
    top, shift, products, done = 2.0, 0.0, 0, 0.0
    for turn in range(_MAX_ROUNDS):
        with as_part(_TASK, int(100 * done), 100):
            if not fronts and (products > 3000 or cut < 1e-5):
                fronts, products = affordable_fronts(matrix.pattern), 0
            if values[-1] > top or (top == 2 and (cut > 0.5 or not fronts)):
                top = 2.0 + 1e-9 if turn and values[-1] > top else _largest_eigenvalue(matrix)
            cut = min(cut, (1 - 1e-6) * top)
            if fronts and not cut / 200 < shift < cut / 2:
                shift = cut / 20
                factor = factorise(matrix, fronts, 1 + shift, 1.0)
            if factor:
                gain, apply = _inverse_filter(factor, shift, cut, top)
            else:
                gain, apply = _direct_filter(matrix, cut, top)
                products += 200 if cut < 1e-3 else 0
            _filter_block(matrix, block, image, apply)
            before, values = values, _rotate(block, image)
        # The error falls by the square of what the filter gains on the first unwanted direction.
        fall = (gain(values[:count]) / gain(values[-1:])) ** 2
        error = np.abs(before - values)[:count] / np.maximum(fall - 1, 0.1)
        allowed = _RELATIVE_ERROR * values[:count] + _ABSOLUTE_ERROR
        excess = float((np.minimum(error, values[:count]) / allowed).max())
        if excess <= 1:
            break
        done = max(done, 1 - math.log(excess) / -math.log(_RELATIVE_ERROR))
        cut = max(values[-1], 1.02 * values[count - 1], 1e-12)
    accurate = bool(np.minimum(error, values[:count]).max() < 1e-6)
    return Eigenpairs(values[:count], block[:, :count], accurate)


def _largest_eigenvalue(matrix: Sparse) -> float:
    """A little more than L's largest eigenvalue, from twenty Lanczos steps."""
    product, size = matrix.to_scipy(), matrix.pattern.size
    vector = np.random.default_rng(0).choice([-1, 1], size) / math.sqrt(size)
    last, link, small = np.zeros(size), 0.0, np.zeros((21, 21))
    for step in range(20):
        ahead = product @ vector - link * last
        small[step, step] = ahead @ vector
        ahead -= small[step, step] * vector
        small[step + 1, step] = link = float(np.linalg.norm(ahead))
        last, vector = vector, ahead / max(link, 1e-300)
    values, vectors = np.linalg.eigh(small[:20, :20])
    margin = 0.1 * abs(values[0]) + link * abs(vectors[-1, 0])
    return min(2.0 + 1e-9, float(1 - values[0] + margin))


def _chebyshev(place: Filter, most: int) -> tuple[int, Filter]:
    """The degree to use when `place` maps unwanted eigenvalues into [−1, 1], and its gain."""
    reach = math.acosh(place(np.zeros(1))[0])
    degree = min(most, max(1, int(math.acosh(_GROWTH) / reach)))
    return degree, lambda values: np.cosh(degree * np.arccosh(np.maximum(place(values), 1)))


def _direct_filter(matrix: Sparse, cut: float, top: float) -> tuple[Filter, Filter]:
    centre, radius = (top + cut) / 2, (top - cut) / 2
    degree, gain = _chebyshev(lambda values: (centre - values) / radius, 200)

    def apply(columns: Floats) -> Floats:
        current, last = new_panels(2, len(columns))
        current[:] = columns
        for step in range(degree):
            factor = (2 if step else 1) / radius
            matrix.combine(factor, current, factor * (centre - 1), last, -1.0, last)
            current, last = last, current
        return current

    return gain, apply


def _inverse_filter(factor: Factor, shift: float, cut: float, top: float) -> tuple[Filter, Filter]:
    high, low = 1 / (cut + shift), 1 / (top + shift)
    centre, radius = (high + low) / 2, (high - low) / 2
    degree, gain = _chebyshev(lambda values: (1 / (values + shift) - centre) / radius, 8)

    def apply(columns: Floats) -> Floats:
        current, last, solved = new_panels(3, len(columns))
        current[:] = columns[factor.fronts.order]
        for step in range(degree):
            solved[:] = current
            factor.solve(solved)
            _recur(solved, current, last, centre, (2 if step else 1) / radius)
            current, last = last, current
        # The filter leaves rough directions as they are; one plain solve takes them out.
        factor.solve(current)
        return current.take(factor.fronts.rank, axis=0, out=last, mode="clip")

    return lambda values: gain(values) / (values + shift), apply


def _recur(solved: Floats, current: Floats, last: Floats, centre: float, factor: float) -> None:
    np.subtract(factor * (solved - centre * current), last, out=last)


def _filter_block(matrix: Sparse, block: Floats, image: Floats, apply: Filter) -> None:
    """Filter `block` in place, and put L · block in `image`."""

    def work(start: int, stop: int) -> None:
        for first in range(WIDTH * start, WIDTH * stop, WIDTH):
            columns = np.s_[:, first : first + WIDTH]
            block[columns] = panel = apply(block[columns])
            product = new_panels(len(block))
            matrix.combine(-1.0, panel, 1.0, panel, 0.0, product)
            image[columns] = product

    in_parallel(_TASK, block.shape[1] // WIDTH, work, 50_000 // max(1, len(matrix.value)))


def _rotate(block: Floats, image: Floats) -> Floats:
    """Turn `block` into the best eigenvectors within its span, and return their eigenvalues."""

    def products(start: int, stop: int) -> Floats:
        part = block[start:stop]
        return np.stack([part.T @ part, part.T @ image[start:stop]])

    def turn(start: int, stop: int) -> None:
        block[start:stop] = block[start:stop] @ rotation

    grain = max(4096, block.shape[1] * 16, len(block) // 64)
    overlap, projected = np.sum(in_parallel(_TASK, len(block), products, grain), axis=0)
    lengths = np.sqrt(overlap.diagonal())
    spread, axes = np.linalg.eigh(overlap / np.outer(lengths, lengths))
    basis = axes / lengths[:, None] / np.sqrt(np.maximum(spread, 1e-13))
    # Directions lost in rounding must come last, not pass for eigenvectors.
    values, vectors = np.linalg.eigh(basis.T @ projected @ basis + np.diag(1.0 * (spread < 1e-13)))
    rotation = basis @ vectors
    in_parallel(_TASK, len(block), turn, grain)
    return np.maximum(values, 0)
