import doctest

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
from peakscope.evaluation.suggest.suggestions import suggestions
from peakscope.methods.registry import method_named

GRID = [(8 * across, 8 * up) for across in range(4) for up in range(3)]
BLOBS = make_blobs(600, centers=GRID, random_state=0)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        BLOBS,
        make_moons(400, noise=0.06, random_state=1),
        make_circles(500, noise=0.04, factor=0.5, random_state=1),
        make_blobs([200, 40, 90], 30, random_state=1),
    ],
)
def test_the_first_suggestion_finds_plain_structure(X, y):
    best = peakscope.suggest(X)[0]
    assert agreement(y, best.labels_) > 0.98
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
    assert doctest.testmod(module) == (0, 3)


def test_many_rows_of_many_features_get_previews_and_one_fit(monkeypatch):
    monkeypatch.setattr(module, "_RANKED_ROWS", 300)
    monkeypatch.setattr(module, "_MANY_ROWS", 300)
    X, y = make_blobs(500, 12, centers=4, random_state=0)
    found = suggestions(Dataset(X))
    assert {each.key for each in found} == {"spectral"}
    assert agreement(y, found[0].labels) == 1
    (fitted,) = peakscope.suggest(X)
    assert agreement(y, fitted.labels_) == 1
