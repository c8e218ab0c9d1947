"""Whole fits and slider moves with our own numerics, and with a library in their place.

Ours stay where the quickest library makes some fit or move over twice as slow.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.sparse import eye_array, triu
from scipy.sparse.linalg import splu
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from benchmarks.lgc import three_a_class
from benchmarks.timing import Row, best_time, print_table
from peakscope.data.dataset import Dataset
from peakscope.linalg import eigen, spreading, subspace
from peakscope.linalg.cholesky import fronts
from peakscope.linalg.sparse import Pattern, Sparse
from peakscope.methods.lgc.method import METHOD as LGC
from peakscope.methods.spectral import stages
from peakscope.methods.spectral.method import METHOD as SPECTRAL
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import remembering, scratch_cache

Solve = Callable[[Floats], Floats]
Work = Callable[[], object]


def by_splu(system: Any) -> Solve:
    options = {"permc_spec": "MMD_AT_PLUS_A", "options": {"SymmetricMode": True}}
    return splu(system.tocsc(), diag_pivot_thresh=0, **options).solve


_qdldl_solvers: dict[int, Any] = {}


def by_qdldl(system: Any) -> Solve:
    """Keeps its ordering for as long as the edges stay, as ours does."""
    import qdldl

    upper = triu(system, format="csc")
    if solver := _qdldl_solvers.get(upper.nnz):
        solver.update(upper, upper=True)
    else:
        solver = _qdldl_solvers[upper.nnz] = qdldl.Solver(upper, upper=True)
    return lambda panel: np.column_stack([solver.solve(b) if b.any() else b for b in panel.T])


def by_cholespy(system: Any) -> Solve:
    from cholespy import CholeskySolverD, MatrixType

    rows = system.sorted_indices()
    solver = CholeskySolverD(rows.shape[0], rows.indptr, rows.indices, rows.data, MatrixType.CSR)

    def solve(panel: Floats) -> Floats:
        solution = np.empty_like(panel)
        solver.solve(panel, solution)
        return solution

    return solve


@dataclass(frozen=True)
class LibraryFactor:
    """Stands in for `Factor`."""

    fronts: fronts.Fronts
    value: range
    solved: Solve

    def solve(self, panel: Floats) -> None:
        panel[:] = self.solved(panel)


_known_fronts: dict[int, fronts.Fronts | None] = {}


def _free_fronts(pattern: Pattern) -> fronts.Fronts | None:
    """Whether factorising pays, which a library is told at no cost. It orders the rows itself."""
    if (key := len(pattern.index)) not in _known_fronts:
        found, own = fronts.cheap_fronts(pattern), np.arange(pattern.size)
        _known_fronts[key] = found and replace(found, order=own, rank=own)
    return _known_fronts[key]


@contextmanager
def factorising(library: Callable[[Any], Solve]) -> Iterator[None]:
    def factorise(matrix: Sparse, shape: fronts.Fronts, diagonal: float, scale: float) -> Any:
        system = diagonal * eye_array(matrix.pattern.size, format="csr") - scale * matrix.to_scipy()
        return LibraryFactor(shape, range(shape.value_start[-1]), library(system))

    with ExitStack() as stack:
        for module in (subspace, spreading):
            stack.enter_context(patch.object(module, "factorise", factorise))
        for module in (eigen, subspace, spreading):
            stack.enter_context(patch.object(module, "cheap_fronts", _free_fronts))
        yield


def sampled_k_means(points: Floats, count: int, importance: Floats, seed: int) -> Ints:
    """scikit-learn's, started from the best of ten runs on a sample."""
    sample = np.random.default_rng(seed).permutation(len(points))[: max(2000, 30 * count)]
    first = KMeans(count, n_init=10, random_state=seed).fit(points[sample])
    if len(sample) == len(points):
        return np.asarray(first.labels_)[np.argsort(sample)]
    return np.asarray(KMeans(count, init=first.cluster_centers_).fit_predict(points))


@cache
def blobs(size: int, count: int) -> tuple[Dataset, Dataset]:
    """Points in a plane, without labels and with three in each class."""
    X, y = make_blobs(size, centers=count, cluster_std=3 / count**0.5, random_state=1)
    shown = three_a_class(y)
    return Dataset(X), Dataset(X, np.where(shown < 0, np.nan, shown))


def fit(method: Any, dataset: Dataset, **settings: Any) -> None:
    _qdldl_solvers.clear()
    with remembering():
        method.run(dataset, **settings)


def move(method: Any, dataset: Dataset, **settings: Any) -> None:
    """A result that may reuse the stages in the cache, but adds none to it."""
    with remembering(scratch_cache()):
        method.run(dataset, **settings)


def _against_libraries(name: str, work: Work) -> Iterator[Row]:
    ours = best_time(work, 2)
    for library in (by_qdldl, by_cholespy, by_splu):
        with factorising(library):
            yield Row(name, library.__name__.removeprefix("by_"), best_time(work, 1), ours, 2)


def cholesky_rows(size: int = 100_000, count: int = 10) -> Iterator[Row]:
    plain, labelled = blobs(size, count)
    name = f"{size:,} × 2"
    yield from _against_libraries(
        f"Spectral, {name}", partial(fit, SPECTRAL, plain, n_clusters=count)
    )
    yield from _against_libraries(f"LGC, {name}", partial(fit, LGC, labelled))
    with remembering():
        LGC.run(labelled, alpha=0.99)
        yield from _against_libraries(f"LGC's α, {name}", partial(move, LGC, labelled, alpha=0.9))


def k_means_rows() -> Iterator[Row]:
    for size, count in [(1500, 6), (10_000, 20), (100_000, 20), (100_000, 100)]:
        plain, _ = blobs(size, count)
        with remembering():
            SPECTRAL.run(plain, n_clusters=count)
            work = partial(move, SPECTRAL, plain, n_clusters=count - 1)
            ours = best_time(work)
            with patch.object(stages, "k_means", sampled_k_means):
                theirs = best_time(work)
        name = f"Spectral's count to {count - 1}, {size:,} × 2"
        yield Row(name, "scikit-learn's k-means", theirs, ours, 2)


def rows() -> Iterator[Row]:
    yield from cholesky_rows()
    yield from k_means_rows()


if __name__ == "__main__":
    print_table(rows())
