import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import check_estimator

from peakscope import Embedding
from peakscope.geometry.embedding import layout, neighbour_map
from peakscope.geometry.metric import as_space
from peakscope.geometry.search.cells import cells_of
from peakscope.runtime import workers
from peakscope.runtime.progress import watching


def groups(size, features, seed=0):
    y = np.arange(size) % 4
    return np.random.default_rng(seed).normal(size=(size, features)) + 12 * np.eye(features)[y], y


@pytest.mark.filterwarnings("ignore")
def test_it_passes_the_estimator_checks():
    check_estimator(Embedding())


def test_steps_agree_with_a_literal_version():
    random = np.random.default_rng(0)
    found = random.normal(size=(3, 20)).astype(np.float32)
    expected, partners = found.T.astype(float), random.integers(20, size=(1, 20), dtype=np.uint32)
    for i, j in enumerate(partners[0]):
        gap = expected[i] - expected[j]
        expected[i] -= 0.5 * gap / (1 + gap @ gap)
        expected[j] += 0.5 * gap / (1 + gap @ gap)
    for shift in (1, 19):
        gaps = expected - np.roll(expected, -shift, axis=0)
        squares = np.square(gaps).sum(axis=1, keepdims=True)
        expected += 0.25 * gaps / ((layout._SOFTENING + squares) * (1 + squares))
    rates = np.float32([0.5]), np.float32([0.25])
    layout._take_steps(found, partners, np.array([0]), np.array([[1, 19]]), *rates)
    np.testing.assert_allclose(found.T, expected, atol=1e-4)


@pytest.mark.parametrize("landmarks", [120, 1000])
@pytest.mark.parametrize(
    ("metric", "features"), [("euclidean", 6), ("euclidean", 70), ("cosine", 6), ("precomputed", 6)]
)
def test_groups_stay_apart_and_new_rows_join_theirs(monkeypatch, metric, features, landmarks):
    monkeypatch.setattr(neighbour_map, "MOST_LANDMARKS", landmarks)
    (X, y), (new, truth) = groups(300, features), groups(40, features, seed=1)
    X[200:220] = X[:20]
    if metric == "precomputed":
        X, new = cdist(X, X), cdist(new, X)
    model = Embedding(metric=metric)
    mapped = model.fit_transform(X)
    assert np.array_equal(mapped[200:220], mapped[:20])
    np.testing.assert_allclose(model.transform(X), mapped, atol=1e-4)
    assert KNeighborsClassifier(10).fit(mapped, y).score(model.transform(new), truth) == 1


def test_one_seed_gives_one_map_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(neighbour_map, "MOST_LANDMARKS", 1500)
    X, maps = groups(6000, 60)[0], []
    for threads in (1, 4):
        monkeypatch.setattr(workers, "THREADS", threads)
        maps.append(Embedding().fit_transform(X))
    assert np.array_equal(*maps)
    assert not np.array_equal(maps[0], Embedding(random_state=1).fit_transform(X))


@pytest.mark.parametrize("X", [[[1.0]], [[0], [1]], np.eye(3), np.ones((9, 60)), np.eye(2, 60)])
def test_tiny_and_equal_data(X):
    mapped = Embedding(3).fit_transform(X)
    assert mapped.shape == (len(X), 3)
    assert np.isfinite(mapped).all()
    assert len(np.unique(mapped, axis=0)) == len(np.unique(X, axis=0))


def test_it_reports_progress_and_can_be_cancelled():
    def cancel(task, fraction):
        if task == layout.TASK and fraction >= 0.5:
            raise KeyboardInterrupt

    with watching(cancel), pytest.raises(KeyboardInterrupt):
        Embedding().fit(groups(60, 4)[0])


def test_cells_find_nearly_all_true_neighbours():
    X, new = groups(4000, 5)[0], groups(500, 5, seed=1)[0]
    cells, distances = cells_of(as_space(X, "euclidean")), cdist(new, X)
    found = cells.neighbours_of(new, 3)
    assert np.mean(found.index[:, 0] == distances.argmin(axis=1)) > 0.9
    np.testing.assert_allclose(found.distance, np.take_along_axis(distances, found.index, 1))
    assert np.array_equal(cells.neighbours_of(X, 1).index[:, 0], np.arange(4000))
