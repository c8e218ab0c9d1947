"""Two or three coordinates an item, for drawing: PCA and classical MDS."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from peakscope.runtime.arrays import Floats
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import tracked
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import in_parallel, serial_blas

_PCA_TASK = "Finding principal components"
_BLOCK_CELLS = 2**18
_MOST_MEASURED_CELLS, _FEWEST_MEASURED_ROWS = 2**23, 5000
_LARGEST_COVARIANCE = 1024
_LARGEST_DENSE_EIGENPROBLEM = 300
_KRYLOV_DEPTH = 10
_NEGLIGIBLE_VARIANCE = 1e-14


@dataclass(frozen=True, eq=False)
class Projection:
    """Where to draw each item.

    Attributes
    ----------
    coordinates : (n, dimensions). An axis that the data lacks is zero.
    explained : each axis's share of the variance, from 0 to 1.
    """

    coordinates: Floats
    explained: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """`directions` is (d, count), and `explained` each one's share of the variance.

    The mean is `origin + offset`. The origin is a row, so that equal rows become exact zeros.
    """

    origin: Floats
    offset: Floats
    directions: Floats
    explained: tuple[float, ...]

    def leading(self, count: int) -> "PrincipalAxes":
        directions = np.ascontiguousarray(self.directions[:, :count])
        return replace(self, directions=directions, explained=self.explained[:count])

    def place(self, X: Floats) -> Floats:
        blocks = _over_blocks(X, self.origin, self.offset, lambda block: block @ self.directions)
        return np.vstack(blocks)


@stage
def principal_components(X: Floats, dimensions: int = 2) -> Projection:
    """The rows of `X` along their directions of greatest variance."""
    axes = principal_axes(X, dimensions)
    return Projection(_oriented(axes.place(X)), axes.explained)


def principal_axes(X: Floats, count: int) -> PrincipalAxes:
    """Large data is measured on a seeded sample. A direction that the data lacks is zero."""
    if X.size > _MOST_MEASURED_CELLS:
        X = X[sampled_rows(len(X), max(_FEWEST_MEASURED_ROWS, _MOST_MEASURED_CELLS // X.shape[1]))]
    (n, d), origin = X.shape, X[0].copy()
    sums = _over_blocks(X, origin, 0.0, lambda block: np.einsum("ij->j", block))
    offset = np.sum(sums, axis=0) / n
    with serial_blas():
        if d <= min(n, _LARGEST_COVARIANCE):
            products = _over_blocks(X, origin, offset, lambda block: block.T @ block)
            covariance = np.sum(products, axis=0)
            values, vectors = _leading_eigenpairs(_PCA_TASK, covariance.__matmul__, d, count)
            total = np.trace(covariance)
        else:
            require_memory(X.nbytes, "PCA", "Use fewer features.")
            centred = X - origin
            centred -= offset
            values, vectors = _axes_through_rows(centred, count)
            total = np.vdot(centred, centred)
    directions, explained = _padded(vectors, values, total, count)
    return PrincipalAxes(origin, offset, directions, explained)


def _over_blocks(
    X: Floats, origin: Floats, offset: Floats | float, work: Callable[[Floats], Floats]
) -> list[Floats]:
    def on_block(start: int, stop: int) -> Floats:
        block = X[start:stop] - origin
        block -= offset
        return work(block)

    d = X.shape[1]
    with serial_blas():
        return in_parallel(_PCA_TASK, len(X), on_block, max(_BLOCK_CELLS // d, 2 * d))


def _axes_through_rows(centred: Floats, count: int) -> tuple[Floats, Floats]:
    """The eigenpairs of the covariance, from those of the rows' products with one another."""
    gram = centred @ centred.T if len(centred) <= _LARGEST_COVARIANCE else None

    def multiply(block: Floats) -> Floats:
        return np.asarray(centred @ (block.T @ centred).T if gram is None else gram @ block)

    values, vectors = _leading_eigenpairs(_PCA_TASK, multiply, len(centred), count)
    return values, centred.T @ vectors / np.sqrt(np.where(values > 0, values, 1))


@stage
def classical_scaling(distances: Floats, dimensions: int = 2) -> Projection:
    """Points whose distances are close to those of a square matrix (Torgerson's MDS)."""
    n = len(distances)
    require_memory(4 * n * n, "Drawing this distance matrix", "Use fewer items.")
    unit = float(distances.max()) or 1.0
    squared = np.empty((n, n), np.float32)  # Enough digits for a picture, at twice the speed.
    np.divide(distances, unit, out=squared)
    squared *= squared

    def multiply(block: Floats) -> Floats:
        product = (squared @ (block - block.mean(axis=0)).astype(np.float32)).astype(np.float64)
        return np.asarray((product.mean(axis=0) - product) / 2)

    values, vectors = _leading_eigenpairs("Placing the items", multiply, n, dimensions)
    values[values < 1e-6 * values[0]] = 0  # Rounding, which would be drawn as a real axis.
    total = float(squared.sum()) / (2 * n)
    coordinates, explained = _padded(vectors * np.sqrt(values) * unit, values, total, dimensions)
    return Projection(_oriented(coordinates), explained)


def _leading_eigenpairs(
    task: str, multiply: Callable[[Floats], Floats], size: int, count: int
) -> tuple[Floats, Floats]:
    """The largest eigenvalues (none below 0) and their vectors, of a symmetric operator.

    A block Krylov space of fixed depth takes a bounded time and finds repeated eigenvalues.
    Where it has not converged, the eigenvalues are so close that any mixture draws as well.
    """
    width = count + 6
    if size <= max(_LARGEST_DENSE_EIGENPROBLEM, width * _KRYLOV_DEPTH):
        basis: Floats = np.eye(size)
        image = multiply(basis)
    else:
        basis = image = np.empty((size, 0))
        block: Floats = np.random.default_rng(0).standard_normal((size, width))
        for _ in tracked(task, range(_KRYLOV_DEPTH)):
            for _ in range(2):  # Once leaves rounding errors when the operator has low rank.
                block = np.linalg.qr(block - basis @ (basis.T @ block)).Q
            basis = np.hstack([basis, block])
            block = multiply(block)
            image = np.hstack([image, block])
            if not block.any():
                break
    values, vectors = np.linalg.eigh(basis.T @ image)
    return values[::-1][:count].clip(min=0), basis @ vectors[:, ::-1][:, :count]


def _padded(
    columns: Floats, values: Floats, total: float, count: int
) -> tuple[Floats, tuple[float, ...]]:
    """`count` columns, zero where the eigenvalue is, and each one's share of `total`."""
    real = np.flatnonzero(values > _NEGLIGIBLE_VARIANCE * values[0])
    padded, shares = np.zeros((len(columns), count)), np.zeros(count)
    padded[:, real] = columns[:, real]
    # Distances that no points could have give more variance on the first axes than in all.
    shares[real] = values[real] / max(total, values.sum())
    return padded, tuple(shares.tolist())


def _oriented(coordinates: Floats) -> Floats:
    """Point each axis at its farthest item, so that signs repeat."""
    for column in coordinates.T:
        if column.max() < -column.min():
            column *= -1
    return coordinates
