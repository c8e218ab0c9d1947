import numba
import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from sklearn.cluster import KMeans

from peakscope.linalg import dense, eigen, filters, kmeans, subspace
from peakscope.linalg.cholesky import factor as cholesky
from peakscope.linalg.cholesky import ordering
from peakscope.linalg.cholesky.fronts import affordable_fronts
from peakscope.linalg.kmeans import k_means
from peakscope.linalg.lanes import load, new_panels, store
from peakscope.linalg.sparse import pattern_of, sparse_of
from peakscope.runtime.progress import watching
from tests.reference import graphs


def as_sparse(W):
    """S, and the degrees in its order."""
    W = csr_array(W)
    start, index, degree = W.indptr.astype(np.int64), W.indices.astype(np.int32), W.sum(axis=1)
    pattern = pattern_of(start, index)
    scale = np.where(degree > 0, degree, 1) ** -0.5
    return sparse_of(pattern, start, index, W.data, scale), degree[pattern.order]


def scattered(size, density, seed):
    W = np.triu(random_array((size, size), density=density, rng=seed).toarray(), 1)
    return W + W.T


@pytest.mark.parametrize("density", [0, 0.005, 0.02, 0.1, 1])
@pytest.mark.parametrize("size", [1, 2, 9, 70, 400])
def test_factor_solves_any_pattern(size, density):
    matrix, _ = as_sparse(scattered(size, density, size))
    fronts = affordable_fronts(matrix.pattern)
    wanted = np.random.default_rng(0).random((size, 8))
    panel = new_panels(size)
    panel[:] = (1.5 * wanted - 1.4 * (matrix.to_scipy() @ wanted))[fronts.order]
    cholesky.factorise(matrix, fronts, 1.5, 1.4).solve(panel)
    np.testing.assert_allclose(panel[fronts.rank], wanted, atol=1e-12)


def test_factor_of_a_front_too_large_for_one_call():
    matrix, _ = as_sparse(scattered(1300, 0.3, 0))
    fronts = affordable_fronts(matrix.pattern)
    panel = new_panels(1300)
    panel[:] = 1
    cholesky.factorise(matrix, fronts, 1.0, 0.9).solve(panel)
    found = panel[fronts.rank]
    np.testing.assert_allclose(found - 0.9 * (matrix.to_scipy() @ found), 1)


def test_ordering_leaves_no_fill_in_a_tree_and_gives_up_on_a_tangle():
    W, children = np.zeros((500, 500)), np.arange(1, 500)
    W[children, children // 3] = 1
    assert ordering.eliminate(as_sparse(W + W.T)[0].pattern, 1e9).border.max() == 1
    assert ordering.eliminate(as_sparse(scattered(500, 0.05, 0))[0].pattern, 1e5) is None


def ring(size):
    W = np.roll(np.eye(size), 1, axis=1)
    return W + W.T


def cloud(width, sigma):
    return graphs.affinity(np.random.default_rng(width).normal(size=(600, width)), sigma, k=8)


GRAPHS = {
    "double eigenvalues": lambda: ring(700),
    "thirty equal rings": lambda: np.kron(np.eye(30), ring(25)),
    "complete": lambda: 1 - np.eye(400),
    "star": lambda: (
        np.pad(np.ones((1, 499)), ((0, 499), (1, 0)))
        + np.pad(np.ones((499, 1)), ((1, 0), (0, 499)))
    ),
    "plane": lambda: cloud(2, 0.3),
    "nearly broken": lambda: cloud(2, 0.04),
    "many features": lambda: cloud(12, 3),
    "many features, nearly broken": lambda: cloud(6, 0.2),
}


@pytest.mark.parametrize("factorised", [True, False])
@pytest.mark.parametrize("name", GRAPHS)
def test_eigenvalues_by_every_route(name, factorised, monkeypatch):
    W = GRAPHS[name]()
    matrix, degree = as_sparse(W)
    exact = graphs.spectrum(W)[0]
    fronts = affordable_fronts if factorised else lambda _: None
    for module in (eigen, subspace):
        monkeypatch.setattr(module, "cheap_fronts", fronts)
    for large, count in [(20_000, 8), (20_000, 24), (300, 3)]:
        monkeypatch.setattr(eigen, "_LARGE_SIZE", large)
        found = eigen.smallest_eigenpairs(matrix, degree, count)
        assert found.converged
        np.testing.assert_allclose(found.values, exact[:count], atol=1e-6)
        np.testing.assert_allclose(found.vectors.T @ found.vectors, np.eye(count), atol=1e-6)


@pytest.mark.parametrize("name", ["plane", "many features"])
def test_a_filter_that_pauses_at_every_step_gives_the_same_vectors(name, monkeypatch):
    matrix, degree = as_sparse(GRAPHS[name]())
    whole = eigen.smallest_eigenpairs(matrix, degree, 24)
    monkeypatch.setattr(filters, "_MOST_ENTRIES", 1)
    monkeypatch.setattr(filters, "_LEAST_ENTRIES", 1)
    assert np.array_equal(eigen.smallest_eigenpairs(matrix, degree, 24).vectors, whole.vectors)


@pytest.mark.parametrize("columns", [3, 300])
def test_products_in_pieces(columns):
    left, right = np.random.default_rng(0).normal(size=(2, 900, columns))
    np.testing.assert_allclose(dense.inner_products(left, right), left.T @ right, atol=1e-10)
    expected = left @ right[:columns]
    np.testing.assert_allclose(dense.product(left, right[:columns], out=left), expected, atol=1e-10)


def test_a_large_decomposition_runs_where_it_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(dense, "_MOST_ROWS_IN_PLACE", 10)
    W = scattered(40, 0.5, 0)
    values, vectors = dense.decompose(W)
    np.testing.assert_allclose(vectors * values @ vectors.T, W, atol=1e-12)

    reports = []

    def cancel_once_begun(task, _):
        reports.append(task)
        if len(reports) > 1:
            raise InterruptedError

    large = np.random.default_rng(0).random((3000, 3000))
    with watching(cancel_once_begun), pytest.raises(InterruptedError):
        dense.decompose(large)


def test_k_means_is_as_tight_as_scikit_learn():
    random = np.random.default_rng(0)
    X = random.normal(size=(6000, 5)) + 3 * random.normal(size=(12, 5))[np.arange(6000) % 12]
    labels = k_means(X, 12, np.ones(6000), 0)
    inertia = sum(np.var(X[labels == c], axis=0).sum() * np.sum(labels == c) for c in range(12))
    assert inertia <= 1.001 * KMeans(12, n_init=5, random_state=0).fit(X).inertia_


def test_k_means_keeps_a_tiny_important_cluster():
    truth = np.repeat([0, 1, 2], [30_000, 30_000, 3])
    labels = k_means(np.eye(3)[truth], 3, 1 / np.bincount(truth)[truth], 0)
    assert sorted(np.bincount(labels)) == [3, 30_000, 30_000]


@numba.njit(boundscheck=True)
def copy_lanes(source, offset, target):
    store(target, 0, load(source, offset))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (np.zeros(16, np.float32), np.zeros(8)),
        (np.zeros(16)[::2], np.zeros(8)),
        (np.zeros(8), np.zeros((8, 2), order="F")),
        (np.zeros(8), np.frombuffer(bytes(64))),
    ],
    ids=["float32", "strided", "by columns", "read-only"],
)
def test_lanes_refuse_arrays_that_their_pointers_would_misread(source, target):
    with pytest.raises(numba.TypingError, match="Lanes"):
        copy_lanes(source, 0, target)


def test_bounds_checks_reach_the_lanes():
    source, target = np.arange(10.0), np.zeros(8)
    copy_lanes(source, 2, target)
    assert target.tolist() == source[2:].tolist()
    for offset in (-1, 3):
        with pytest.raises(IndexError):
            copy_lanes(source, offset, target)


def test_k_means_in_small_pieces_gives_the_same_clusters_and_reports_often(monkeypatch):
    X, reports = np.random.default_rng(0).normal(size=(300, 6)), []
    whole = k_means(X, 40, np.ones(300), 0)
    monkeypatch.setattr(kmeans, "_MOST_WORK", 20_000)
    with watching(lambda *_: reports.append(1)):
        assert k_means(X, 40, np.ones(300), 0).tolist() == whole.tolist()
    assert len(reports) > 100
