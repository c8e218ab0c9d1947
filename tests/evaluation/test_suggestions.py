import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_circles, make_moons

import peakscope
from peakscope.data.dataset import Dataset
from peakscope.data.samples import load_sample
from peakscope.evaluation.matching import agreement
from peakscope.evaluation.suggest import suggestions as module
from peakscope.evaluation.suggest.separation import centre_silhouette, modularity
from peakscope.evaluation.suggest.suggestions import better_than, segments, suggestions
from peakscope.evaluation.suggest.usefulness import is_useful
from peakscope.methods.registry import method_named
from peakscope.runtime.progress import watching
from peakscope.runtime.stages import remembering

GRID = [(8 * across, 8 * up) for across in range(4) for up in range(3)]
BLOBS = make_blobs(600, centers=GRID, random_state=0)
MOONS = make_moons(400, noise=0.06, random_state=1)
NOISE = np.random.default_rng(0).random((300, 5))


@pytest.mark.parametrize(
    ("X", "y"),
    [
        BLOBS,
        MOONS,
        (MOONS[0] @ np.linalg.qr(NOISE[:9, :2]).Q.T, MOONS[1]),
        make_circles(500, noise=0.04, factor=0.5, random_state=1),
        make_blobs([200, 40, 90], 30, random_state=1),
        make_blobs(250, 10, centers=25, random_state=1),
    ],
)
def test_the_first_suggestion_finds_plain_structure(X, y):
    best = peakscope.suggest(X)[0]
    assert agreement(y, best.labels_) > 0.98
    assert best.evidence_ == "clear"
    assert (best.predict(X) == best.labels_).all()
    assert (clone(best).fit_predict(X) == best.labels_).all()


def test_suggestions_are_ranked_repeatable_and_blind_to_labels():
    X, y = BLOBS
    found = suggestions(Dataset(X))
    assert len({(each.key, each.n_clusters) for each in found}) == len(found) == 6
    assert (np.diff([each.merit for each in found]) < 1e-8).all()
    assert "12 clusters" in found[0].reason
    for each, misled in zip(found, suggestions(Dataset(X, y % 2)), strict=True):
        assert (each.key, each.settings) == (misled.key, misled.settings)
        assert (method_named(each.key).run(Dataset(X), **each.settings).labels == each.labels).all()


def test_order_shift_scale_and_copies_change_nothing():
    X, y = BLOBS
    rows = np.random.default_rng(0).permutation(np.r_[:600, :100])
    assert agreement(y[rows], suggestions(Dataset(X[rows] * 1e3 + 1e9))[0].labels) > 0.98


@pytest.mark.parametrize("kind", ["points", "distances"])
def test_large_data_is_ranked_on_a_sample_and_labelled_in_full(kind, monkeypatch):
    monkeypatch.setattr(module, "_RANKED_ROWS", 400)
    monkeypatch.setattr(module, "_RANKED_WIDE_ROWS", 400)
    X, y = BLOBS
    best = suggestions(Dataset(X if kind == "points" else cdist(X, X), kind=kind))[0]
    assert agreement(y, best.labels) > 0.98
    assert best.reason.endswith("sample of 400 rows.")


@pytest.mark.parametrize(
    "X",
    [
        *(BLOBS[0][:size] for size in (1, 2, 3, 5, 12)),
        BLOBS[0][:50, :1],
        np.ones((40, 2)),
        np.eye(2).repeat(40, axis=0),
        np.indices((9, 9)).reshape(2, -1).T,
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_data_gets_a_suggestion(X):
    found = suggestions(Dataset(np.array(X, dtype=float, order="C")))
    assert found
    assert all(len(each.labels) == len(X) and 0 <= each.merit <= 1 for each in found)


def test_bad_input_is_named_and_column_names_are_kept():
    with pytest.raises(ValueError, match="NaN"):
        peakscope.suggest([[0, 1], [np.nan, 2]])
    with pytest.raises(ValueError, match="For bags"):
        suggestions(load_sample("point_bags"))
    best = peakscope.suggest(pd.DataFrame(BLOBS[0][:60], columns=["a", "b"]))[0]
    assert best.feature_names_in_.tolist() == ["a", "b"]


def test_the_docstring_example():
    assert doctest.testmod(module) == (0, 4)


def test_many_rows_of_many_features_get_previews_and_one_fit(monkeypatch):
    monkeypatch.setattr(module, "_RANKED_WIDE_ROWS", 100)
    monkeypatch.setattr(module, "_MANY_ROWS", 300)
    X, y = make_blobs(500, 60, centers=4, random_state=0)
    with remembering():
        best = suggestions(Dataset(X))[0]
        (fitted,) = peakscope.suggest(X)
    assert agreement(y, best.labels) == 1
    assert best.fitted_rows == 100
    assert "sample of 100 rows" in fitted.reason_
    assert (fitted.labels_ == best.labels).all()
    assert (clone(fitted).fit_predict(X) == best.labels).all()


def test_every_estimator_places_new_rows_of_the_original_features():
    X, y = make_blobs(160, 200, centers=4, random_state=0)
    found = peakscope.suggest(X[:120])
    assert {each.settings["space"] for each in found} == {"pca", "embedding"}
    assert {each.method for each in found} >= {"kmeans", "spectral"}
    for each in found:
        assert (pickle.loads(pickle.dumps(each)).predict(X[:120]) == each.labels_).all()
    assert agreement(y, found[0].predict(X)) == 1
    with pytest.raises(ValueError, match="200 features"):
        found[0].predict(X[:, :50])


def test_settings_in_any_space_reproduce_the_labels():
    dataset = Dataset(make_blobs(90, 60, centers=3, cluster_std=8, random_state=0)[0])
    for each in suggestions(dataset):
        assert (method_named(each.key).run(dataset, **each.settings).labels == each.labels).all()


def test_noise_is_split_into_segments_and_called_so():
    dataset = Dataset(NOISE)
    with remembering():
        split = segments(dataset)
        assert suggestions(dataset)[0] is split
        assert better_than(dataset, np.zeros(300, int)) is None
    assert split.evidence == "none"
    assert split.title == f"k-means, {split.n_clusters} segments"
    assert is_useful(NOISE, split.labels)


def test_a_rare_flag_is_no_segment():
    X, y = make_blobs(400, 5, centers=3, random_state=0)
    flag = np.arange(400) % 25 == 0
    table = np.column_stack([X, 12 * flag])
    labels = suggestions(Dataset(table))[0].labels
    assert not is_useful(table, np.where(flag, 3, y))
    assert agreement(y[~flag], labels[~flag]) == 1
    assert len(np.unique(labels)) == 3


@pytest.mark.parametrize(
    ("sizes", "useful"),
    [([60, 40], True), ([80, 20], False), ([8] * 13, False), ([99, 99, 1], False)],
)
def test_useful_segments_are_few_and_neither_huge_nor_tiny(sizes, useful):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    assert is_useful(NOISE[: len(labels)], labels) == useful


def test_only_a_clearly_better_clustering_is_offered():
    X, y = MOONS
    dataset, nearly = Dataset(X), np.where(np.arange(400) < 8, 1 - y, y)
    with remembering():
        assert better_than(dataset, y) is None
        assert better_than(dataset, nearly) is None
        for poor in (np.zeros(400, int), (X[:, 0] > 0.5).astype(int)):
            assert agreement(y, better_than(dataset, poor).labels) == 1


def test_it_reports_progress_and_can_be_cancelled():
    shown = []

    def watcher(task, fraction):
        shown.append((task, fraction))
        if task == "Trying methods and settings" and fraction > 0.5:
            raise InterruptedError

    with watching(watcher), pytest.raises(InterruptedError):
        suggestions(Dataset(MOONS[0]))
    fractions = [fraction for task, fraction in shown if task == shown[-1][0]]
    assert fractions == sorted(fractions)
    assert len(set(fractions)) > 10


def test_modularity_and_silhouette_match_their_definitions():
    labels, distances = np.arange(300) % 2 + (NOISE[:, 0] > 0.5), cdist(NOISE, NOISE)
    neighbours, links = np.argsort(distances)[:, 1:6], np.zeros((300, 300))
    np.put_along_axis(links, neighbours, 1, axis=1)
    links += links.T.copy()
    excess = links - np.outer(links.sum(0), links.sum(0)) / links.sum()
    expected = excess[labels[:, None] == labels].sum() / links.sum()
    assert modularity(neighbours, labels) == pytest.approx(expected)
    line = np.array([[0.0], [2], [9], [13]])
    widths = [1 - 1 / 11, 1 - 1 / 9, 1 - 2 / 8, 1 - 2 / 12]
    assert centre_silhouette(line, np.array([0, 0, 1, 1])) == pytest.approx(np.mean(widths))


def test_a_feature_in_far_larger_units_does_not_drown_the_others():
    X, y = make_blobs(
        150, centers=[[0, 0, 0, 0, 0], [0, 9, 9, 0, 0], [9, 0, 0, 9, 9]], random_state=0
    )
    X[:, 0] *= 1e5  # By itself it cannot tell the first two apart.
    best = peakscope.suggest(X[:120])[0]
    assert "standardised" in best.reason_
    assert agreement(y, best.predict(X)) == 1
    assert (clone(best).fit_predict(X[:120]) == best.labels_).all()
