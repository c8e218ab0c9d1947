import doctest

import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage
from scipy.io import loadmat
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from peakscope import SMMP, Dataset
from peakscope.methods.smmp import estimator, stages
from peakscope.methods.smmp.method import METHOD
from peakscope.runtime.stages import remembering
from tests.reference.density_peaks import masters
from tests.reference.distances import awkward, distance_matrix
from tests.reference.smmp import smmp


@pytest.mark.parametrize("lists_fit", [True, False])
@pytest.mark.parametrize(("k", "eta"), [(None, 0.1), (7, 0.5), (50, 0.25)])
@pytest.mark.parametrize(
    ("shape", "n", "d"),
    [
        ("blobs", 90, 1),
        ("blobs", 800, 2),
        ("grid", 700, 2),
        ("offset", 400, 3),
        ("offset", 300, 40),
    ],
)
def test_every_step_matches_the_reference(shape, n, d, k, eta, lists_fit, monkeypatch):
    if not lists_fit:
        monkeypatch.setattr(stages, "KEPT_AT_ONCE", 0)
    X = np.unique(awkward(shape, n, d), axis=0)
    found, expected = METHOD.run(Dataset(X), k=k, eta=eta), smmp(X, k, eta)
    assert (
        dict(zip(found.sweep.tried, found.sweep.peak_counts, strict=True)) == expected.peak_counts
    )
    assert found.chosen["k"] == expected.k
    for name in ("rho", "parent", "theta", "sub_labels"):
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name))
    assert found.links.ends.tolist() == expected.links
    np.testing.assert_allclose(found.hierarchy.linkage[:, 2], expected.heights, atol=1e-14)
    assert len(found.peaks) == 1 or is_valid_linkage(found.hierarchy.linkage)
    assert adjusted_rand_score(found.labels, expected.labels) == 1


@pytest.mark.parametrize(
    ("name", "k", "peaks", "clusters", "score"),
    [
        ("A3", 72, 50, 50, 0.980),
        ("Agg", 25, 17, 7, 0.996),
        ("D1", 14, 3, 3, 1),
        ("Flame", 14, 6, 2, 1),
        ("R15", 20, 15, 15, 0.993),
        ("jain", 20, 10, 2, 1),
        ("spiral", 15, 3, 3, 1),
    ],
)
def test_the_authors_results(public_data, name, k, peaks, clusters, score):
    table = loadmat(public_data / "smmp" / f"{name}.mat")[name]
    model = SMMP().fit(table[:, :-1])
    assert (model.k_, len(model.peaks_), model.n_clusters_) == (k, peaks, clusters)
    theirs = np.loadtxt(public_data / "smmp" / f"{name}.expected.txt")
    assert adjusted_rand_score(theirs, model.labels_) >= 0.99
    assert adjusted_rand_score(table[:, -1], model.labels_) == pytest.approx(score, abs=1e-3)


def test_copies_follow_their_twins():
    X = awkward("blobs", 300, 2)
    rows = np.repeat(np.arange(300), 1 + np.arange(300) % 3)
    plain, copied = METHOD.run(Dataset(X)), METHOD.run(Dataset(X[rows]))
    np.testing.assert_array_equal(copied.labels, plain.labels[rows])
    np.testing.assert_array_equal(rows[copied.links.ends], plain.links.ends)
    np.testing.assert_array_equal(np.flatnonzero(copied.parent < 0), copied.peaks)
    _, delta = masters(distance_matrix(plain.points.space.points[rows]), copied.rho)
    np.testing.assert_array_equal(copied.delta, delta)


def test_every_count_is_met_or_explained():
    dataset = Dataset(awkward("blobs", 600, 2))
    with remembering():
        first = METHOD.run(dataset, k=12)
        fewest, most = first.hierarchy.fewest, first.hierarchy.most
        assert 1 < fewest < most
        for asked in range(1, most + 2):
            found = METHOD.run(dataset, k=12, n_clusters=asked)
            assert found.sub_labels is first.sub_labels
            assert len(set(found.labels)) == np.clip(asked, fewest, most)
            assert ("no link" in " ".join(found.notes)) == (asked < fewest)
            assert ("needs a density peak" in " ".join(found.notes)) == (asked > most)
        assert METHOD.run(dataset, k=12).labels is first.labels


@pytest.mark.parametrize(
    "X", [[[1.0]], [[0.0], [1]], np.eye(3), np.ones((50, 2)), [[0], [1e-200], [1]], np.eye(30)]
)
def test_tiny_and_equal_data_at_the_ends_of_every_slider(X):
    dataset = Dataset(np.array(X, float))
    for parameter in map(METHOD.number, ("k", "eta", "n_clusters")):
        for value in parameter.span(dataset, {}):
            found = METHOD.run(dataset, **{parameter.name: value})
            assert set(found.labels) == set(range(found.chosen["n_clusters"]))
            assert np.isfinite([found.rho, found.theta, found.delta]).all()


def test_k_above_the_number_of_rows_is_lowered():
    with pytest.warns(UserWarning, match="lowered to 20"):
        assert SMMP(k=99).fit(awkward("blobs", 20, 2)).k_ == 20


def test_row_order_shift_and_scale_change_nothing():
    X, order = awkward("blobs", 700, 3), np.random.default_rng(0).permutation(700)
    labels = SMMP().fit_predict(X)
    assert adjusted_rand_score(labels[order], SMMP().fit_predict(X[order])) == 1
    np.testing.assert_array_equal(SMMP().fit_predict(X * [1e-9, 1, 1e9] + [0, 1e6, 0]), labels)


def test_docstring_example():
    assert doctest.testmod(estimator) == (0, 4)


@pytest.mark.filterwarnings("ignore:.*clusters cannot")
@parametrize_with_checks([SMMP()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
