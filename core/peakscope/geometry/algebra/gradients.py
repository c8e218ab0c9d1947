"""Conjugate gradients for (I − αS) F = Y, stopped row by row.

The usual test, a small residual overall, leaves noise in rows whose scores are smaller still.
Here every row's residual must be small beside that row's own scores.
"""

import math

import numpy as np

from peakscope.geometry.algebra.lanes import (
    WIDTH,
    load,
    minus_product,
    new_panels,
    plus_product,
    repeated,
    store,
)
from peakscope.geometry.algebra.sparse import Sparse, row_product
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.progress import as_part
from peakscope.runtime.workers import in_parallel

ROW_ERROR = 1e-8
# Rows that need more than this are cheaper to solve again by themselves.
LEAST_ERROR = 1e-26
_STEPS_PER_CHECK = 8


def conjugate_gradients(
    matrix: Sparse, alpha: float, residual: Floats, reached: Flags
) -> tuple[Floats, float]:
    """F as panels, from Y as `residual` (overwritten), and the least row sum to be trusted."""
    count, size, _ = residual.shape
    solution, direction, product = new_panels(3, count, size)
    direction[:] = residual
    squares = np.einsum("pij,pij->pj", residual, residual)
    entries = (matrix.pattern.start, matrix.pattern.index, matrix.value)

    def work(start: int, stop: int) -> None:
        for p in range(start, stop):
            _advance(
                *entries, alpha, solution[p], residual[p], direction[p], product[p], squares[p]
            )

    error, row = 1.0, 0
    while error > LEAST_ERROR:
        done = int(max(0, math.log(error) / math.log(LEAST_ERROR)) * 100)
        with as_part("Spreading labels", done, 100):
            in_parallel("", count, work, 50_000 // (len(matrix.value) + 1))
        row = _first_unsettled(solution, residual, reached, ROW_ERROR * (1 - alpha), row)
        if row < 0:
            return solution, 0.0
        error = math.sqrt(squares.max()) / (1 - alpha)
    return solution, LEAST_ERROR / ROW_ERROR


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
        if reached[row] and not (total > 1e-100 and left <= tolerance * total):
            return row
    return -1


@kernel()
def _advance(
    start: Ints,
    index: Ints,
    value: Floats,
    alpha: float,
    solution: Floats,
    residual: Floats,
    direction: Floats,
    product: Floats,
    squares: Floats,
) -> None:
    """A few steps on one panel, each lane a system of its own."""
    ratio, sums = np.empty(WIDTH), np.empty(WIDTH)
    for _ in range(_STEPS_PER_CHECK):
        total = repeated(0.0)
        for row in range(len(solution)):
            first, count = start[row], start[row + 1] - start[row]
            own = load(direction, WIDTH * row)
            around = row_product(index, first, value, first, count, direction)
            image = minus_product(own, repeated(alpha), around)
            store(product, WIDTH * row, image)
            total = plus_product(total, own, image)
        store(sums, 0, total)
        for lane in range(WIDTH):
            ratio[lane] = squares[lane] / sums[lane] if sums[lane] > 1e-280 else 0.0
        length, total = load(ratio, 0), repeated(0.0)
        for at in range(0, WIDTH * len(solution), WIDTH):
            left = minus_product(load(residual, at), length, load(product, at))
            store(residual, at, left)
            total = plus_product(total, left, left)
        store(sums, 0, total)
        for lane in range(WIDTH):
            ratio[lane] = sums[lane] / squares[lane] if squares[lane] > 1e-280 else 0.0
            squares[lane] = sums[lane]
        turn = load(ratio, 0)
        for at in range(0, WIDTH * len(solution), WIDTH):
            own = load(direction, at)
            store(solution, at, plus_product(load(solution, at), length, own))
            store(direction, at, plus_product(load(residual, at), turn, own))
