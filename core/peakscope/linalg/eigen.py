"""The smallest eigenpairs of L = I − S, each graph by the route that suits its size.

A small graph goes to LAPACK whole. Any other goes to subspace iteration, which on a large graph
starts from the eigenvectors of a coarser one. Where that fails, LAPACK takes over if it can.
"""

import math

import numpy as np

from peakscope.linalg.cholesky.fronts import cheap_fronts
from peakscope.linalg.coarsening import coarsen
from peakscope.linalg.dense import TASK, decompose, product
from peakscope.linalg.lanes import WIDTH
from peakscope.linalg.sparse import Sparse
from peakscope.linalg.subspace import Eigenpairs as Eigenpairs
from peakscope.linalg.subspace import Tolerance, iterate
from peakscope.runtime.arrays import Floats
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import as_part, report
from peakscope.runtime.stages import StageCache, remembering
from peakscope.runtime.workers import serial_blas

# In rows: up to which LAPACK is quickest, from which a graph is large, and the most for LAPACK.
_DENSE_SIZE, _LARGE_SIZE, _MOST_DENSE_SIZE = 200, 4000, 5000
_LEAST_ROWS_PER_COLUMN = 3  # With a wider block than that, LAPACK is quicker too.

_ROUGH = Tolerance(relative=0.03, absolute=0.03)
_FOR_LARGE = Tolerance(relative=3e-4, absolute=1.5e-7)
_FOR_SMALL = Tolerance(relative=2e-7, absolute=1.5e-7)  # Seven digits even of tiny eigenvalues.

# Columns in the block for each pair wanted. The spare ones widen the gap between the wanted
# eigenvalues and those left out, which pays where many steps are needed.
_NARROW_BLOCK, _WIDE_BLOCK = 1.3, 2
_COLUMN_STEP = 2 * WIDTH  # A panel for each of two cores.
# The copies held at once: of the block, of one panel, and by LAPACK of the whole matrix.
_BLOCK_COPIES, _PANEL_COPIES, _DENSE_COPIES = 3, 8, 5

# Coarsening aims at this share of the rows, but leaves so many rows for each column.
_COARSE_SHARE, _COARSE_ROWS_PER_COLUMN = 1 / 16, 40
_STALLED_SHARE = 0.8  # It stops when a level keeps more of the rows than this,
_USEFUL_SHARE = 1 / 3  # and is of no use if all levels together keep more than this.
_MIXED_IN = 0.3  # The length of the random part in the last vector of a coarse guess.


def smallest_eigenpairs(
    matrix: Sparse, degree: Floats, count: int, rough: bool = False
) -> Eigenpairs:
    """The first `count` pairs of a graph with no lone row; values to 1e-6, or if `rough` 3%."""
    tolerance = _FOR_LARGE if len(degree) >= _LARGE_SIZE else _FOR_SMALL
    if rough:
        tolerance = _ROUGH
    spare = _NARROW_BLOCK if rough or cheap_fronts(matrix.pattern) else _WIDE_BLOCK
    columns = _COLUMN_STEP * math.ceil(spare * count / _COLUMN_STEP)
    with serial_blas():
        found = _search(matrix, degree, count, columns, tolerance)
    return Eigenpairs(found.values[:count], found.vectors[:, :count], found.converged)


def _search(
    matrix: Sparse, degree: Floats, count: int, columns: int, tolerance: Tolerance
) -> Eigenpairs:
    """`columns` pairs, the first `count` of them within the tolerance."""
    size = len(degree)
    if size > max(_DENSE_SIZE, _LEAST_ROWS_PER_COLUMN * columns):
        _require_columns(size, _BLOCK_COPIES * columns + _PANEL_COPIES * WIDTH, count)
        has_fallback = size <= _MOST_DENSE_SIZE and tolerance != _ROUGH
        block, last_value = _first_block(matrix, degree, columns)
        found = iterate(matrix, block, last_value, count, tolerance, has_fallback)
        if found.converged or not has_fallback:
            return found
    _require_columns(size, _DENSE_COPIES * size, count)
    values, vectors = decompose(np.eye(size) - matrix.to_scipy().toarray())
    return Eigenpairs(np.clip(values[:columns], 0, 2), vectors[:, :columns].copy())


def _require_columns(size: int, columns: int, count: int) -> None:
    require_memory(8 * size * columns, f"Finding {count:,} eigenvectors", "Ask for fewer clusters.")


def _first_block(matrix: Sparse, degree: Floats, columns: int) -> tuple[Floats, float | None]:
    """Vectors to start from and, unless they are random, roughly the last one's eigenvalue."""
    if len(degree) >= _LARGE_SIZE and (guess := _coarse_guess(matrix, degree, columns)):
        return guess.vectors, guess.values[-1]
    block = np.random.default_rng(0).random((len(degree), columns))
    block -= 0.5
    return block, None


def _coarse_guess(matrix: Sparse, degree: Floats, columns: int) -> Eigenpairs | None:
    lifts, size = [], len(degree)
    with as_part(TASK, 0, 1), remembering(StageCache()):
        while len(degree) > max(_COARSE_SHARE * size, _COARSE_ROWS_PER_COLUMN * columns):
            report(TASK, 0)
            matrix, degree, lift = coarsen(matrix, degree)
            lifts.append(lift)
            if len(degree) > _STALLED_SHARE * lift.shape[0]:
                break
        # Too few rows are left where a few hubs have gathered all the others.
        if not 2 * columns <= len(degree) <= _USEFUL_SHARE * size:
            return None
        found = _search(matrix, degree, columns, 2 * columns, _ROUGH)
    # Coarsening reorders close eigenvalues, so a wanted vector may be among the later ones. A
    # little of each of those is mixed in, most into the last columns.
    mix = np.random.default_rng(0).normal(size=(columns, columns)) * _MIXED_IN / math.sqrt(columns)
    mix *= np.linspace(0, 1, columns) ** 2
    block = product(found.vectors, np.vstack([np.eye(columns), mix]))
    for lift in reversed(lifts):
        block = lift @ block
    return Eigenpairs(found.values[:columns], block)
