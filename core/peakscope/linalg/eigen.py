"""The smallest eigenpairs of L = I − S, by Chebyshev-filtered subspace iteration.

A block wider than the pairs wanted is filtered, then rotated onto its best eigenvectors, until
their eigenvalues settle. Unlike Lanczos from one vector, a block cannot miss a repeated
eigenvalue. The filter is a polynomial in (L + shift)⁻¹ where factorising is cheap, else in L.
Small graphs, and middling ones on which that fails, go to LAPACK whole.
"""

import math
from dataclasses import dataclass

import numpy as np

from peakscope.linalg.cholesky import factorise
from peakscope.linalg.coarsening import coarsen
from peakscope.linalg.filters import TASK, Filter, largest_eigenvalue
from peakscope.linalg.fronts import Fronts, affordable_fronts, cheap_fronts
from peakscope.linalg.lanes import WIDTH
from peakscope.linalg.sparse import Sparse
from peakscope.runtime.arrays import Floats
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import as_part
from peakscope.runtime.stages import StageCache, remembering
from peakscope.runtime.workers import in_parallel, serial_blas

_DENSE_SIZE, _LARGE_SIZE, _MOST_DENSE_SIZE = 200, 4000, 5000
_ROUGH = (0.03, 0.03)
_MAX_ROUNDS = 60
_TOP = 2 + 1e-9


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    """Ascending `values`, and `vectors` in columns, their rows in the matrix's own order."""

    values: Floats
    vectors: Floats
    converged: bool = True


def smallest_eigenpairs(
    matrix: Sparse, degree: Floats, count: int, rough: bool = False
) -> Eigenpairs:
    """The first `count` pairs of a graph with no lone row; values to 1e-6, or if `rough` 3%."""
    large = len(degree) >= _LARGE_SIZE
    # Small graphs are cheap, so they get seven digits even of their tiny eigenvalues.
    errors = _ROUGH if rough else (3e-4, 1.5e-7) if large else (2e-7, 1.5e-7)
    # Where many steps are needed, a wider block pays for itself by widening the gap.
    few_steps = rough or (large and cheap_fronts(matrix.pattern))
    columns = 2 * WIDTH * math.ceil((1.3 if few_steps else 2) * count / (2 * WIDTH))
    with serial_blas():
        found = _search(matrix, degree, count, columns, errors)
    return Eigenpairs(found.values[:count], found.vectors[:, :count], found.converged)


def _search(
    matrix: Sparse, degree: Floats, count: int, columns: int, errors: tuple[float, float]
) -> Eigenpairs:
    """`columns` pairs, the first `count` within both the relative and the absolute error."""
    size = len(degree)
    if size > max(_DENSE_SIZE, 3 * columns):
        _require_columns(size, 3 * columns + 8 * WIDTH, count)
        found = _by_filters(matrix, degree, count, columns, errors)
        if found.converged or not _may_turn_dense(size, errors):
            return found
    _require_columns(size, 5 * size, count)
    values, vectors = np.linalg.eigh(np.eye(size) - matrix.to_scipy().toarray())
    return Eigenpairs(np.clip(values[:columns], 0, 2), vectors[:, :columns].copy())


def _require_columns(size: int, columns: int, count: int) -> None:
    require_memory(8 * size * columns, f"Finding {count:,} eigenvectors", "Ask for fewer clusters.")


def _may_turn_dense(size: int, errors: tuple[float, float]) -> bool:
    return size <= _MOST_DENSE_SIZE and errors != _ROUGH


def _by_filters(
    matrix: Sparse, degree: Floats, count: int, columns: int, errors: tuple[float, float]
) -> Eigenpairs:
    size = len(degree)
    guess = _coarse_guess(matrix, degree, columns) if size >= _LARGE_SIZE else None
    if guess:
        return _iterate(matrix, guess.vectors, guess.values[-1], count, errors)
    block = np.random.default_rng(0).random((size, columns))
    block -= 0.5
    return _iterate(matrix, block, None, count, errors)


def _coarse_guess(matrix: Sparse, degree: Floats, columns: int) -> Eigenpairs | None:
    lifts, size = [], len(degree)
    with as_part(TASK, 0, 1), remembering(StageCache()):
        while len(degree) > max(size // 16, 40 * columns):
            matrix, degree, lift = coarsen(matrix, degree)
            lifts.append(lift)
            if len(degree) > 0.8 * lift.shape[0]:
                break
        if not 2 * columns <= len(degree) <= size // 3:  # Hubs can take in nearly every row.
            return None
        found = _search(matrix, degree, columns, 2 * columns, _ROUGH)
    # Coarsening reorders close eigenvalues, so some of each later vector is mixed in.
    mix = np.random.default_rng(0).normal(size=(columns, columns)) * 0.3 / math.sqrt(columns)
    mix *= np.linspace(0, 1, columns) ** 2
    block = found.vectors @ np.vstack([np.eye(columns), mix])
    for lift in reversed(lifts):
        block = lift @ block
    return Eigenpairs(found.values[:columns], block)


def _iterate(
    matrix: Sparse, block: Floats, guess: float | None, count: int, errors: tuple[float, float]
) -> Eigenpairs:
    """Improve `block`: random, or close already and with about `guess` as its last eigenvalue."""
    size, columns = block.shape
    fronts, factor, image = cheap_fronts(matrix.pattern), None, np.empty_like(block)
    if guess is None:  # This cut is right for points that fill a plane; one round corrects it.
        cut, gain = min(0.3, (10 if fronts else 60) * columns / size), 30 * math.sqrt(size)
    else:
        cut, gain = min(0.3, max(1e-12, guess * (0.5 if fronts else 5))), 10
    values: Floats = np.zeros(columns)
    gains = np.full(count, gain)
    top, shift, products, done = math.inf, 0.0, 0, 0.0
    for turn in range(_MAX_ROUNDS):
        with as_part(TASK, int(100 * done), 100):
            if not fronts and (products > 2000 or cut < 1e-4):
                fronts, products = affordable_fronts(matrix.pattern), 0
            usable = fronts if fronts and _solving_pays(matrix, fronts, cut) else None
            if values[-1] > top:
                top = _TOP
            elif top == math.inf and (cut > 0.5 or (not usable and len(matrix.value) > 30 * size)):
                top = min(_TOP, largest_eigenvalue(matrix))
            if not usable:
                shift, factor = 0.0, None
            elif not cut / 200 < shift < cut / 3:
                shift, factor = cut / 20, None
                factor = factorise(matrix, usable, 1 + shift, 1.0)
            sieve = Filter(matrix, min(cut, (1 - 1e-6) * top, 1.99), min(top, _TOP), factor, shift)
            degrees = np.maximum.accumulate(sieve.degrees_for(values[:count], gains))
            degrees = degrees[np.minimum(np.arange(columns) | WIDTH - 1, count - 1)]
            products += degrees[-1]
            sieve.apply(block, degrees, image)
            before, values = values, _rotate(block, image)
        wanted = values[:count]
        # The error falls by the square of what the filter gains on the first unwanted direction,
        # whose eigenvalue lies lower than the block's last if that is still sinking.
        unwanted = np.clip(2 * values[-1:] - before[-1], (wanted[-1] + values[-1]) / 2, values[-1])
        fall = (sieve.gain(wanted, degrees[:count]) / sieve.gain(unwanted, degrees[:count])) ** 2
        if values[-1] > 1:  # The block's end lies past the bulk of the spectrum, and says little.
            fall = np.minimum(fall, 4)
        error = np.abs(before - values)[:count] / np.maximum(fall - 1, 0.1) if turn else wanted / 4
        error = np.minimum(error, wanted)
        excess = error / (np.minimum(errors[0] * wanted, errors[1]) + 1e-14)
        # A nearly complete graph has its eigenvalues in crowds, which fool that estimate.
        crowded = 16 * len(matrix.value) > size * size and 0.5 < values[-1] < 1.1 * wanted[-1]
        if excess.max() <= 1 or (crowded and turn > 2 and _may_turn_dense(size, errors)):
            break
        done = max(done, 1 - math.log(excess.max()) / -math.log(errors[0]))
        cut, gains = max(values[-1], 1.02 * wanted[-1], 1e-12), 2 * np.sqrt(excess + 1)
    return Eigenpairs(values, block, bool(error.max() < 5 * errors[1] and not crowded))


def _solving_pays(matrix: Sparse, fronts: Fronts, cut: float) -> bool:
    """A solve reads the factor twice, and does as much good as a few times 1 / √cut products."""
    return bool(2 * fronts.value_start[-1] * math.sqrt(cut) < 4 * len(matrix.value))


def _rotate(block: Floats, image: Floats) -> Floats:
    """Turn `block` into the best eigenvectors within its span, and return their eigenvalues."""

    def products(start: int, stop: int) -> Floats:
        part = block[start:stop]
        return np.stack([part.T @ part, part.T @ image[start:stop]])

    def turn(start: int, stop: int) -> None:
        block[start:stop] = block[start:stop] @ rotation

    grain = max(4096, block.shape[1] * 16, len(block) // 64)
    overlap, projected = np.sum(in_parallel(TASK, len(block), products, grain), axis=0)
    lengths = np.sqrt(overlap.diagonal())
    spread, axes = np.linalg.eigh(overlap / np.outer(lengths, lengths))
    basis = axes / lengths[:, None] / np.sqrt(np.maximum(spread, 1e-13))
    # Directions lost in rounding must come last, not pass for eigenvectors.
    values, vectors = np.linalg.eigh(basis.T @ projected @ basis + np.diag(1.0 * (spread < 1e-13)))
    rotation = basis @ vectors
    in_parallel(TASK, len(block), turn, grain)
    values[values < 0] = 0
    return np.asarray(values)
