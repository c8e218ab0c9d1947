"""Dense products and eigenvectors that can be cancelled, however large.

One call to BLAS or LAPACK cannot be interrupted. So products go in pieces, and a large
decomposition goes to a child process. Call these inside `serial_blas`.
"""

from functools import partial

import numpy as np

from peakscope.runtime.arrays import Floats
from peakscope.runtime.killable import ProcessDied, run_killable
from peakscope.runtime.workers import in_parallel, serial_blas

TASK = "Finding eigenvectors"
_MOST_ROWS_IN_PLACE = 1200  # LAPACK takes about a quarter of a second on these.
# Multiplications in a piece. BLAS is slow on fewer than `_LEAST_ROWS` rows.
_PIECE_WORK, _LEAST_ROWS = 4_000_000, 64
_MOST_NARROW_COLUMNS = 256
_MOST_PARTIAL_SUMS = 64


def decompose(symmetric: Floats) -> tuple[Floats, Floats]:
    """Ascending eigenvalues, and eigenvectors in columns."""
    if len(symmetric) <= _MOST_ROWS_IN_PLACE:
        values, vectors = np.linalg.eigh(symmetric)
        return values, vectors
    try:
        return run_killable(TASK, partial(_decompose_serially, symmetric), everywhere=True)
    except ProcessDied:
        raise ValueError(
            f"Finding the eigenvectors of {len(symmetric):,} rows at once failed, most likely for "
            "lack of memory. Ask for fewer clusters."
        ) from None


def _decompose_serially(symmetric: Floats) -> tuple[Floats, Floats]:
    with serial_blas():  # Otherwise the last digits would depend on the number of cores.
        values, vectors = np.linalg.eigh(symmetric)
    return values, vectors


def product(left: Floats, right: Floats, out: Floats | None = None) -> Floats:
    """left @ right. `out` may be `left`."""
    result = np.empty((len(left), right.shape[1])) if out is None else out

    def multiply(start: int, stop: int) -> None:
        result[start:stop] = left[start:stop] @ right

    in_parallel(TASK, len(left), multiply, max(_LEAST_ROWS, _PIECE_WORK // max(1, right.size)))
    return result


def inner_products(left: Floats, right: Floats) -> Floats:
    """left.T @ right, for blocks with many rows."""
    if left.shape[1] > _MOST_NARROW_COLUMNS:
        return product(left.T, right)

    def partial_sum(start: int, stop: int) -> Floats:
        return left[start:stop].T @ right[start:stop]

    grain = max(_PIECE_WORK // (left.shape[1] * right.shape[1]), len(left) // _MOST_PARTIAL_SUMS)
    total: Floats = np.sum(in_parallel(TASK, len(left), partial_sum, grain), axis=0)
    return total
