import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, HDBSCAN, AgglomerativeClustering
from sklearn.datasets import make_blobs

from peakscope import load
from peakscope.data.dataset import Dataset
from peakscope.data.samples import load_sample
from peakscope.evaluation import comparison
from peakscope.evaluation.comparison import applicable, compare
from peakscope.evaluation.matching import agreement
from peakscope.methods.outside import baselines
from peakscope.methods.registry import method_named
from peakscope.runtime.stages import remembering, stage

BASELINES = ("kmeans", "dbscan", "hdbscan", "ward", "gmm")
CENTRES = [(0, 0), (20, 0), (0, 20)]
X, Y = make_blobs(240, centers=CENTRES, random_state=0)


def test_methods_apply_by_kind_and_labels():
    assert applicable(Dataset(X, Y)) == ("dp", "smmp", "spectral", "lgc", *BASELINES)
    assert applicable(Dataset(cdist(X, X), kind="distances")) == ("dp", "spectral", "hdbscan")
    assert applicable(load_sample("point_bags")) == ("smdp",)


def test_every_method_finds_plain_blobs_in_the_same_colours():
    dataset = Dataset(X, Y)
    with remembering():
        found = compare(dataset, n_clusters=3)
        assert compare(dataset, n_clusters=3) is found
    noisy = [entry.key == "dbscan" for entry in found.entries]
    assert (np.delete(np.delete(found.agreement, noisy, 0), noisy, 1) == 1).all()
    for entry, colours in zip(found.entries, found.colours, strict=True):
        clustered = entry.labels >= 0
        assert entry.n_clusters == 3
        assert entry.scores[0].value == pytest.approx(1, abs=0.05 if entry.key == "dbscan" else 0)
        assert (colours[entry.labels] == Y)[clustered].all()


def test_a_refusal_is_an_entry_with_its_error():
    found = compare(Dataset(X), n_clusters=0)
    assert [entry.key for entry in found.entries if not entry.error] == ["dbscan", "hdbscan"]
    assert np.isnan(found.agreement).sum() == 8 * 8 - 2 * 2


def test_the_time_is_never_that_of_a_recalled_result(monkeypatch):
    clock = [0.0]

    @stage
    def slow(dataset):
        clock[0] += 7
        return baselines.K_MEANS.run(dataset, n_clusters=3)

    method = replace(baselines.K_MEANS, compute=lambda dataset, _: slow(dataset))
    monkeypatch.setattr(comparison, "method_named", lambda _: method)
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    dataset = Dataset(X)
    with remembering():
        method.run(dataset)
        assert comparison.entry(dataset, "kmeans").seconds == 7


def test_baselines_are_scikit_learns():
    assert (baselines.HDBSCAN.run(Dataset(X)).labels == HDBSCAN(copy=True).fit_predict(X)).all()
    assert baselines.K_MEANS.run(Dataset(X + 1e9)).chosen["n_clusters"] == 3
    noisy = baselines.DBSCAN.run(Dataset(X), eps=0.4).labels
    assert (noisy == DBSCAN(0.4).fit_predict(X)).all()
    ward = baselines.WARD.run(Dataset(X), n_clusters=7).labels
    assert (ward == AgglomerativeClustering(7).fit_predict(X)).all()


@pytest.mark.parametrize("key", ["kmeans", "hdbscan", "ward", "gmm"])
def test_baselines_sample_large_data_and_say_so(key, monkeypatch):
    monkeypatch.setattr(baselines, "_CENTRE_WORK", 1)
    monkeypatch.setattr(baselines, "_PAIR_WORK", 1)
    points, truth = make_blobs(2500, centers=CENTRES, random_state=0)
    result = method_named(key).run(Dataset(points + 1e9))
    assert agreement(truth, result.labels) == 1
    assert "sample of 2,000 rows" in result.notes[0]


@pytest.mark.parametrize("points", [X[:1], X[:2], X[:3, :1], np.ones((40, 2))])
def test_tiny_data_and_equal_rows_compare_without_an_error(points):
    found = compare(Dataset(np.ascontiguousarray(points)), n_clusters=5)
    assert [entry.error for entry in found.entries] == [""] * 8


def test_a_column_of_labels_made_elsewhere_stands_as_a_result(tmp_path):
    theirs = np.where(np.arange(len(Y)) < 10, -1, Y + 1)
    frame = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "from_r": theirs, "class": Y})
    frame.to_csv(tmp_path / "both.csv", index=False)
    dataset = load(tmp_path / "both.csv", label="class", features=["x", "y"])
    *_, column, fractions, absent = compare(dataset, 3, ["from_r", "x", "other"]).entries
    assert (column.title, column.n_clusters) == ("from_r", 3)
    assert (column.labels == np.where(theirs < 0, -1, Y)).all()
    assert column.scores[0].value == pytest.approx(agreement(Y, theirs))
    assert "whole numbers" in fractions.error
    assert "no column" in absent.error
