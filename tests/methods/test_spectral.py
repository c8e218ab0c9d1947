import doctest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse import diags_array, eye_array
from scipy.sparse.linalg import eigsh
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from peakscope import FeedbackSpectral, Spectral, load
from peakscope.data.dataset import Dataset
from peakscope.methods.feedback import estimator as feedback_estimator
from peakscope.methods.spectral import estimator
from peakscope.methods.spectral.method import METHOD
from peakscope.runtime import workers
from peakscope.runtime.stages import remembering
from tests.reference import graphs

MOONS, SIDE = make_moons(600, noise=0.07, random_state=0)
CORNERS = np.array([[0, 0], [30, 0], [0, 70], [200, 200]])
BLOBS, BLOB = make_blobs([120, 100, 80, 20], centers=CORNERS, shuffle=False, random_state=0)


def same(first, second):
    return adjusted_rand_score(first, second) == 1


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks([Spectral(), FeedbackSpectral()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("module", [estimator, feedback_estimator])
def test_docstring_examples(module):
    failed, tried = doctest.testmod(module)
    assert tried
    assert not failed


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("sigma", [None, 0.05, 0.3])
@pytest.mark.parametrize("graph", ["knn", "mutual", "epsilon", "full"])
def test_eigenvalues_are_those_of_the_graph(graph, sigma):
    model = Spectral(4, graph=graph, sigma=sigma, k=6).fit(MOONS)
    exact = graphs.spectrum(model.affinity_matrix_.toarray())[0]
    assert len(model.eigenvalues_) >= 6
    np.testing.assert_allclose(model.eigenvalues_, exact[: len(model.eigenvalues_)], 1e-6, 1e-12)


def test_embedding_is_the_unit_rows_of_the_first_eigenvectors():
    model = Spectral(3, k=12, sigma=0.2).fit(MOONS)
    vectors = graphs.spectrum(graphs.affinity(MOONS, 0.2, k=12))[1][:, :3]
    rows = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    np.testing.assert_allclose(model.embedding_ @ model.embedding_.T, rows @ rows.T, atol=1e-4)


def test_eigenvalues_beyond_46341_rows():
    X, _ = make_blobs(47_000, centers=8, cluster_std=0.5, random_state=0)
    model = Spectral(10).fit(X)
    scale = diags_array(np.ravel(model.affinity_matrix_.sum(axis=1)) ** -0.5)
    L = (eye_array(len(X)) - scale @ model.affinity_matrix_ @ scale).tocsc()
    exact = eigsh(L, 12, sigma=-1e-6, tol=1e-8, v0=np.ones(len(X)), return_eigenvectors=False)
    np.testing.assert_allclose(model.eigenvalues_, np.sort(exact), atol=1e-6)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (MOONS, SIDE),
        (BLOBS, BLOB),
        make_circles(700, noise=0.04, factor=0.5, random_state=0),
        make_blobs(1200, 10, centers=12, random_state=0),
        make_blobs(1500, centers=20 * np.indices((7, 6)).reshape(2, -1).T, random_state=0),
        (MOONS @ np.linalg.qr(np.random.default_rng(0).normal(size=(6, 2))).Q.T, SIDE),
        (np.eye(4).repeat(20, axis=0), np.arange(80) // 20),
    ],
)
def test_the_evident_clusters_are_found_with_no_settings(X, y):
    assert same(Spectral().fit_predict(X), y)


def test_one_remote_cluster_does_not_hide_those_that_touch():
    centres = np.vstack([5 * np.eye(12)[:7], np.full(12, 6)])
    X, y = make_blobs(1600, centers=centres, random_state=0)
    assert adjusted_rand_score(Spectral().fit_predict(X), y) > 0.95


@pytest.mark.parametrize(("odd", "far"), [(1, 1e6), (2, 15), (4, 20), (4, 1e4)])
def test_no_cluster_is_spent_on_a_few_odd_rows(odd, far):
    X, y = make_blobs(600, centers=[[0, 0], [5, 0], [2, 5]], random_state=0)
    strays = far + np.random.default_rng(0).normal(size=(odd, 2)) / 10
    assert adjusted_rand_score(Spectral(3).fit_predict(np.vstack([X, strays]))[:600], y) > 0.9


def test_small_integers_with_many_copies():
    X, y = make_blobs(900, centers=[[0] * 4, [3] * 4], cluster_std=[0.4, 1], random_state=0)
    assert adjusted_rand_score(Spectral(2).fit_predict(X.round()), y) > 0.95


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("file", "least"),
    [("real/wdbc.npz", 0.7), ("files/breast-cancer-wisconsin.data", 0.85), ("smmp/spiral.mat", 1)],
)
def test_published_data_told_the_count(public_data, file, least):
    data = load(public_data / file)
    labels = Spectral(len(data.class_names)).fit_predict(data.X)
    assert adjusted_rand_score(data.classes, labels) >= least


def test_a_disconnected_graph():
    model = Spectral(4, k=10, sigma=2).fit(BLOBS)
    assert same(model.labels_, BLOB)
    assert model.eigenvalues_[3] == 0 < model.eigenvalues_[4]
    with pytest.warns(UserWarning, match="4 separate pieces"):
        assert same(Spectral(3, k=10, sigma=2).fit_predict(BLOBS), np.minimum(BLOB, 2))


def test_an_outlier_with_faint_edges_follows_its_neighbours():
    X = np.vstack([BLOBS, [[-25, 0], [0, 95]]])
    assert same(Spectral(4, k=10, sigma=1).fit_predict(X), np.r_[BLOB, 0, 2])


def test_what_cannot_be_had_is_said():
    for X, settings, words in [
        (MOONS, {"n_clusters": 2, "sigma": 1e-9}, "underflow"),
        (MOONS[:3], {"n_clusters": 5}, "cannot be 5 clusters"),
        (np.ones((40, 2)), {"n_clusters": 3}, "Only 1 of the 3"),
        (MOONS[:8], {"k": 8}, "k = 8"),
    ]:
        assert words in " ".join(METHOD.run(Dataset(X), **settings).notes)


def test_row_order_shift_scale_threads_and_history_change_nothing(monkeypatch):
    X, _ = make_blobs(5000, centers=5, cluster_std=0.7, random_state=3)
    labels, order = Spectral(5).fit_predict(X), np.random.default_rng(0).permutation(len(X))
    assert same(Spectral(5).fit_predict(X[order]), labels[order])
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(lambda Z: Spectral(5).fit_predict(Z), [X + 1e6, X * 1e-6, X]):
            assert same(found, labels)
    dataset = Dataset(X)
    with remembering():
        first, _, last = (METHOD.run(dataset, n_clusters=count) for count in (4, 20, 5))
    assert last.eigenvalues is first.eigenvalues
    assert np.array_equal(last.labels, labels)
    monkeypatch.setattr(workers, "THREADS", 1)
    assert np.array_equal(Spectral(5).fit(X).embedding_, last.embedding)


def test_row_order_changes_nothing_even_where_there_is_no_clear_cut():
    X = np.random.default_rng(0).normal(size=(300, 8))
    assert same(Spectral(15).fit_predict(X[::-1])[::-1], Spectral(15).fit_predict(X))


def test_feedback_trials_follow_the_rule():
    targets = np.isin(np.arange(600), np.argsort(MOONS[:, 0])[:200:20])
    model = FeedbackSpectral(threshold=7, n_trials=40, max_clusters=10).fit(MOONS, targets)
    clusterings = {count: Spectral(count).fit_predict(MOONS) for count in range(2, 11)}
    held = {count: np.bincount(labels[targets]) for count, labels in clusterings.items()}
    counts, frequency = [], np.zeros(600)
    for count in np.random.default_rng(0).integers(2, 11, 40):
        while held[count].max() < 7:
            count -= 1
        counts.append(count)
        frequency += (
            np.isin(clusterings[count], np.flatnonzero(held[count] == held[count].max())) / 40
        )
    assert model.counts_.tolist() == counts
    assert 1 < len(set(counts)) < 9
    np.testing.assert_allclose(model.candidate_frequency_, frequency)
    assert model.running_median_.tolist() == [np.median(counts[: i + 1]) for i in range(40)]
    distinct, times = np.unique(counts, return_counts=True)
    assert model.running_mean_[-1] == pytest.approx(np.average(distinct, weights=times))
    assert np.array_equal(model.labels_, clusterings[int(np.mean(counts) + 0.5)])
    assert np.array_equal(model.median_labels_, clusterings[int(np.median(counts) + 0.5)])


def test_feedback_reports_a_goal_that_no_count_meets():
    with pytest.warns(UserWarning, match="No count from 2 to 17 meets the goal of 4 targets"):
        model = FeedbackSpectral(4).fit(BLOBS, targets=np.arange(320) < 3)
    assert not model.goal_met_
    assert len(model.counts_) == len(model.ranking_) == 0
    assert not model.candidate_frequency_.any()


def test_the_threshold_starts_at_no_more_than_the_targets():
    model = FeedbackSpectral().fit(BLOBS, np.arange(320) < 3)
    assert model.goal_met_
    assert (model.candidate_frequency_[:3] == 1).all()


@pytest.mark.parametrize("step", [1, -1])
def test_clusters_that_tie_for_the_most_targets_are_all_candidates(step):
    targets = np.isin(np.arange(320), [0, 1, 2, 3, 120, 121, 122, 123])
    model = FeedbackSpectral(min_clusters=4, max_clusters=4).fit(BLOBS[::step], targets[::step])
    assert np.array_equal(model.candidate_frequency_[::step], BLOB < 2)


def test_feedback_with_a_silhouette_goal():
    model = FeedbackSpectral(silhouette=0.9).fit(BLOBS)
    assert set(model.counts_) == {4}
    assert same(model.labels_, BLOB)


@pytest.mark.parametrize("targets", [np.zeros(320, bool), [1, 2, 3], ["yes"] * 320])
def test_feedback_refuses_targets_that_are_no_mask(targets):
    with pytest.raises(ValueError, match="targets"):
        FeedbackSpectral().fit(BLOBS, targets)


def test_overlapping_blobs_with_many_neighbours_converge():
    X, _ = make_blobs(600, 10, centers=5, cluster_std=4, random_state=0)
    model = Spectral(k=30).fit(X)
    exact = graphs.spectrum(model.affinity_matrix_.toarray())[0]
    np.testing.assert_allclose(model.eigenvalues_, exact[: len(model.eigenvalues_)], 1e-6, 1e-12)


@pytest.mark.parametrize("settings", [{"graph": "full", "sigma": 50}, {"k": 200}])
def test_eigenvalues_crowded_near_one_are_exact_too(settings):
    model = Spectral(30, **settings).fit(MOONS[:400])
    exact = graphs.spectrum(model.affinity_matrix_.toarray())[0]
    assert model.eigenvalues_[-1] > 1
    np.testing.assert_allclose(model.eigenvalues_, exact[: len(model.eigenvalues_)], atol=1e-7)


def test_a_graph_that_coarsens_to_a_handful_of_rows():
    X, y = make_blobs(4200, 20, centers=8, cluster_std=0.5, random_state=0)
    model = Spectral(12, k=80, sigma=3).fit(X)
    assert np.count_nonzero(model.eigenvalues_ == 0) == 8
    assert all(len(set(y[model.labels_ == label])) == 1 for label in range(12))
