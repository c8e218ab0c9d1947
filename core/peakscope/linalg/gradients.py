"""Conjugate gradients for (I − αS) F = Y, stopped row by row.

The usual test, a small residual overall, leaves noise in rows whose scores are smaller still.
Here every row's residual must be small beside that row's own scores.

With K = I − α · (the lower triangle of S), the system solved is K⁻¹ (I − αS) K⁻ᵀ, which takes far
fewer steps at much the same cost each (Eisenstat, SIAM J. Sci. Stat. Comput. 2, 1981).
"""

import math
from typing import Any

import numpy as np

from peakscope.linalg.lanes import (
    WIDTH,
    inlined,
    load,
    minus_product,
    new_panels,
    plus_product,
    repeated,
    store,
)
from peakscope.linalg.sparse import Sparse, row_product
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.progress import as_part
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import in_parallel

TASK = "Spreading labels"
ROW_ERROR = 1e-7  # The error allowed in a row, as a part of the sum of its scores.
# Rows that need a smaller absolute error than this are cheaper to solve again by themselves.
LEAST_ERROR = 1e-30
_STEPS_PER_CHECK = 4
_ENTRIES_PER_PIECE = 50_000
_LEAST_ROW_SUM = 1e-100  # Below this, the square of a row's residual could underflow.
_LEAST_DIVISOR = 1e-280  # A lane whose sums are smaller has converged, or is empty.

Rows = tuple[Ints, Ints, Floats]


def conjugate_gradients(
    matrix: Sparse, alpha: float, residual: Floats, reached: Flags
) -> tuple[Floats, float]:
    """F as panels, from Y as `residual` (overwritten), and the least row sum to be trusted."""
    count, size, _ = residual.shape
    solution, (direction, step, product) = new_panels(count, size), new_panels(3, count, size)
    lower, upper = _triangles(matrix)
    for panel in residual:
        _sweep_down(lower, alpha, panel)
    direction[:] = residual
    squares = np.einsum("pij,pij->pj", residual, residual)

    def work(start: int, stop: int) -> None:
        for p in range(start, stop):
            vectors = (solution[p], residual[p], direction[p], step[p], product[p])
            _advance(lower, upper, alpha, *vectors, squares[p])

    error, row = 1.0, 0
    while error > LEAST_ERROR:
        done = int(max(0, math.log(error) / math.log(LEAST_ERROR)) * 100)
        with as_part(TASK, done, 100):
            in_parallel(TASK, count, work, _ENTRIES_PER_PIECE // (len(matrix.value) + 1))
        row = _first_unsettled(solution, residual, reached, ROW_ERROR * (1 - alpha), row)
        if row < 0:
            return solution, 0.0
        error = 2 * math.sqrt(squares.max()) / (1 - alpha)
    return solution, LEAST_ERROR / ROW_ERROR


@stage
def _triangles(matrix: Sparse) -> tuple[Rows, Rows]:
    start, index = matrix.pattern.start, matrix.pattern.index
    below = index < np.repeat(np.arange(len(start) - 1, dtype=np.int32), np.diff(start))
    lower, upper = np.flatnonzero(below), np.flatnonzero(~below)
    split = np.searchsorted(lower, start)
    return (
        (split, index[lower], matrix.value[lower]),
        (start - split, index[upper], matrix.value[upper]),
    )


@kernel()
def _first_unsettled(
    solution: Floats, residual: Floats, reached: Flags, tolerance: float, first: int
) -> int:
    """The first row, going round from `first`, whose residual is too large; −1 if none is."""
    for turn in range(len(reached)):
        row = (first + turn) % len(reached)
        total = left = 0.0
        for panel in range(len(solution)):
            for lane in range(WIDTH):
                total += solution[panel, row, lane]
                left = max(left, abs(residual[panel, row, lane]))
        if reached[row] and not (total > _LEAST_ROW_SUM and left <= tolerance * total):
            return row
    return -1


@inlined
def _swept(triangle: Rows, alpha: float, row: int, own: Any, x: Floats) -> Any:
    """Set row `row` of x to own + α · triangle · x, and return it."""
    start, index, value = triangle
    around = row_product(index, start[row], value, start[row], start[row + 1] - start[row], x)
    result = plus_product(own, repeated(alpha), around)
    store(x, WIDTH * row, result)
    return result


@kernel()
def _sweep_down(lower: Rows, alpha: float, x: Floats) -> None:
    for row in range(len(x)):
        _swept(lower, alpha, row, load(x, WIDTH * row), x)


@kernel()
def _advance(
    lower: Rows,
    upper: Rows,
    alpha: float,
    solution: Floats,
    residual: Floats,
    direction: Floats,
    step: Floats,
    product: Floats,
    squares: Floats,
) -> None:
    """A few steps on one panel, each lane a system of its own."""
    ratio, sums, one = np.empty(WIDTH), np.empty(WIDTH), repeated(1.0)
    for _ in range(_STEPS_PER_CHECK):
        for row in range(len(step) - 1, -1, -1):
            _swept(upper, alpha, row, load(direction, WIDTH * row), step)
        total = repeated(0.0)
        for row in range(len(step)):
            own, moved = load(direction, WIDTH * row), load(step, WIDTH * row)
            rest = _swept(lower, alpha, row, minus_product(own, one, moved), product)
            total = plus_product(total, own, plus_product(moved, one, rest))
        store(sums, 0, total)
        for lane in range(WIDTH):
            ratio[lane] = squares[lane] / sums[lane] if sums[lane] > _LEAST_DIVISOR else 0.0
        length, total = load(ratio, 0), repeated(0.0)
        for at in range(0, step.size, WIDTH):
            store(solution, at, plus_product(load(solution, at), length, load(step, at)))
            image = plus_product(load(step, at), one, load(product, at))
            left = minus_product(load(residual, at), length, image)
            store(residual, at, left)
            total = plus_product(total, left, left)
        store(sums, 0, total)
        for lane in range(WIDTH):
            ratio[lane] = sums[lane] / squares[lane] if squares[lane] > _LEAST_DIVISOR else 0.0
            squares[lane] = sums[lane]
        turn = load(ratio, 0)
        for at in range(0, step.size, WIDTH):
            store(direction, at, plus_product(load(residual, at), turn, load(direction, at)))
