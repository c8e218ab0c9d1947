"""Two or three coordinates an item, for drawing: PCA, classical MDS and t-SNE."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import report, tracked
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import in_parallel, serial_blas

_BLOCK_CELLS = 2**20
_LARGEST_COVARIANCE = 1024
_LARGEST_DENSE_EIGENPROBLEM = 300
_KRYLOV_DEPTH = 10

_TSNE_SAMPLE = 5000
_TSNE_FEATURES = 50
_TSNE_EARLY_STEPS, _TSNE_STEPS = 150, 350
_TSNE_FEWEST = 5
_ANCHORS = 5


@dataclass(frozen=True, eq=False)
class Projection:
    """Where to draw each item.

    Attributes
    ----------
    coordinates : (n, dimensions). An axis that the data lacks is zero.
    explained : each axis's share of the variance, from 0 to 1; empty for t-SNE.
    note : what the viewer must know about this picture, or "".
    """

    coordinates: Floats
    explained: tuple[float, ...] = ()
    note: str = ""


@stage
def principal_components(X: Floats, dimensions: int = 2) -> Projection:
    """The rows of `X` along their directions of greatest variance."""
    n, d = X.shape
    task = "Finding principal components"
    origin = X[0]  # Subtracted before the mean is taken, so that equal rows become exact zeros.

    def over_blocks(work: Callable[[Floats], Floats], mean: Floats | float) -> list[Floats]:
        def on_block(start: int, stop: int) -> Floats:
            block = X[start:stop] - origin
            block -= mean
            return work(block)

        with serial_blas():
            return in_parallel(task, n, on_block, max(_BLOCK_CELLS // d // 4, 2 * d))

    mean = np.sum(over_blocks(lambda block: np.einsum("ij->j", block), 0.0), axis=0) / n
    if d <= min(n, _LARGEST_COVARIANCE):
        covariance = np.sum(over_blocks(lambda block: block.T @ block, mean), axis=0)
        values, axes = _leading_eigenpairs(task, covariance.__matmul__, d, dimensions)
        coordinates = np.vstack(over_blocks(lambda block: block @ axes, mean))
        return _oriented(coordinates, values, np.trace(covariance), dimensions)

    require_memory(X.nbytes, "PCA", "Draw two chosen columns instead.")
    centred = X - origin
    centred -= mean
    gram = centred @ centred.T if n <= _LARGEST_COVARIANCE else None

    def multiply(block: Floats) -> Floats:
        return np.asarray(centred @ (block.T @ centred).T if gram is None else gram @ block)

    values, vectors = _leading_eigenpairs(task, multiply, n, dimensions)
    return _oriented(vectors * np.sqrt(values), values, np.vdot(centred, centred), dimensions)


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
    return _oriented(vectors * np.sqrt(values) * unit, values, total, dimensions)


@stage
def tsne(X: Floats, dimensions: int = 2, precomputed: bool = False) -> Projection:
    """A t-SNE map of points, or of a distance matrix if `precomputed`.

    Large data is mapped by a seeded sample, and the other items are put near their neighbours.
    """
    n = len(X)
    start = (classical_scaling if precomputed else principal_components)(X, dimensions).coordinates
    unit = start[:, 0].std()
    if n < _TSNE_FEWEST or unit == 0:
        return Projection(start, note="There are too few distinct items for t-SNE.")

    report("Computing t-SNE", 0)
    fitted = sampled_rows(n, _TSNE_SAMPLE)
    if precomputed:
        data, sample = X, X[np.ix_(fitted, fitted)] / unit
    else:
        reduce = X.shape[1] > 2 * _TSNE_FEATURES
        data = (principal_components(X, _TSNE_FEATURES).coordinates if reduce else X - X[0]) / unit
        sample = data[fitted]
    layout = _fit_tsne(sample, start[fitted] / unit, precomputed)
    if n == len(fitted):
        return Projection(layout)

    coordinates = _place_by_neighbours(data, fitted, layout, precomputed)
    coordinates[fitted] = layout
    note = (
        f"t-SNE was fitted to a sample of {len(fitted):,}. The other {n - len(fitted):,} are "
        "drawn near their nearest neighbours in the sample."
    )
    return Projection(coordinates, note=note)


def _fit_tsne(sample: Floats, start: Floats, precomputed: bool) -> Floats:
    from openTSNE import TSNE

    every, total = 5, _TSNE_EARLY_STEPS + _TSNE_STEPS
    steps = iter(range(every, total + 1, every))
    jitter = np.random.default_rng(0).normal(0, 0.01, start.shape)  # Lets copies and lines part.
    model = TSNE(
        n_components=start.shape[1],
        perplexity=min(30, (len(sample) - 1) / 3),
        early_exaggeration_iter=_TSNE_EARLY_STEPS,
        n_iter=_TSNE_STEPS,
        initialization=(start + jitter) * 1e-4,
        metric="precomputed" if precomputed else "euclidean",
        neighbors="exact",
        negative_gradient_method="bh",
        theta=0.7,
        callbacks=lambda *_: report("Computing t-SNE", next(steps) / total),
        callbacks_every_iters=every,
        random_state=0,
    )
    return np.array(model.fit(sample))


def _place_by_neighbours(data: Floats, fitted: Ints, layout: Floats, precomputed: bool) -> Floats:
    from sklearn.neighbors import NearestNeighbors

    index = NearestNeighbors(
        n_neighbors=_ANCHORS, metric="precomputed" if precomputed else "euclidean"
    )
    known = data[:, fitted] if precomputed else data
    index.fit(known[fitted])
    placed = []
    for rows in tracked("Placing the other items", np.array_split(known, len(data) // 5000 + 1)):
        gaps, nearest = index.kneighbors(rows)
        anchors = layout[nearest]
        # Neighbours drawn far from the nearest one count little, or items would land in the gaps.
        spread = np.square(anchors - anchors[:, :1]).sum(axis=2)
        closeness = np.divide(gaps[:, :1], gaps, out=np.ones_like(gaps), where=gaps > 0)
        weights = (closeness / (1 + spread / 16)) ** 2
        placed.append(np.einsum("ij,ijk->ik", weights / weights.sum(axis=1)[:, None], anchors))
    return np.vstack(placed)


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


def _oriented(coordinates: Floats, values: Floats, total: float, dimensions: int) -> Projection:
    """Pad to `dimensions`, and point each axis at its farthest item, so that signs repeat."""
    real = np.flatnonzero(values > 1e-14 * values[0])
    padded, shares = np.zeros((len(coordinates), dimensions)), np.zeros(dimensions)
    for axis in real:
        column = coordinates[:, axis]
        padded[:, axis] = column if column.max() >= -column.min() else -column
    # Distances that no points could have give more variance on the first axes than in all.
    shares[real] = values[real] / max(total, values.sum())
    return Projection(padded, tuple(shares.tolist()))
