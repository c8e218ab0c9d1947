"""Inputs that break other tools get a right answer from the command, or the cause and remedy."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import scipy.io
from sklearn.metrics import adjusted_rand_score

from peakscope.cli.main import main
from peakscope.methods.registry import METHOD_KEYS, method_named
from tests.reference.awkward import as_csv, awkward_points, v5_object

POINTS = awkward_points()
BLOBS, SIDE = POINTS["far outlier"][:-1], np.arange(60) % 2
POINT_METHODS = [key for key in METHOD_KEYS if "points" in method_named(key).kinds]
GRAPH_METHODS = ("spectral", "feedback", "lgc")
EXTREMES = (
    {},
    {"k": 500},
    {"k": 500, "kernel": "knn"},
    {"n_clusters": 500},
    {"min_clusters": 500, "max_clusters": 500},
    {"u": 1e-6},
    {"sigma": 1e-12},
    {"metric": "cosine"},
)
TWO_CLUSTERS = {"feedback": "--min-clusters 2 --max-clusters 2", "lgc": "", "smdp": ""}


class Run(NamedTuple):
    table: pd.DataFrame
    said: str


@pytest.fixture
def cluster(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(content, key, flags=""):
        (tmp_path / "in").write_bytes(content)
        status = main(f"cluster in --method {key} --out out.csv {flags}".split())
        said = capsys.readouterr().err
        assert status == 0, said
        return Run(pd.read_csv("out.csv"), said)

    return run


def labelled(points, classes, key=""):
    """For SMDP each row is a bag of one instance."""
    table = pd.DataFrame(points).add_prefix("x").assign(label=classes)
    return (table.assign(bag=table.index) if key == "smdp" else table).to_csv(index=False).encode()


def two_clusters(key):
    return TWO_CLUSTERS.get(key, "--n-clusters 2")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", POINTS)
@pytest.mark.parametrize("key", METHOD_KEYS)
def test_every_row_gets_a_label_at_extreme_settings(cluster, key, name):
    points, known = POINTS[name], {parameter.name for parameter in method_named(key).parameters}
    content = as_csv(points, {"bag": np.arange(len(points)) * 2 // 3} if key == "smdp" else {})
    for settings in EXTREMES:
        if settings.keys() <= known and not (key == "smdp" and "kernel" in settings):
            flags = " ".join(f"--{k.replace('_', '-')} {v}" for k, v in settings.items())
            table, said = cluster(content, key, flags)
            assert len(table) == len(points)
            assert table["cluster"].notna().all() or "unreached" in said, settings
            assert np.isfinite(table.drop(columns="cluster").select_dtypes("number")).all(axis=None)


@pytest.mark.parametrize("key", METHOD_KEYS)
def test_coordinates_near_1e9_lose_nothing(cluster, key):
    table, _ = cluster(labelled(BLOBS + 1e9, SIDE, key), key, two_clusters(key))
    assert adjusted_rand_score(SIDE, table["cluster"]) == 1


@pytest.mark.parametrize("key", METHOD_KEYS)
def test_a_far_outlier_does_not_blur_the_rest(cluster, key):
    flags = "--n-clusters 3" if key in ("dp", "spectral") else ""
    table, _ = cluster(labelled(POINTS["far outlier"], np.r_[SIDE, 0], key), key, flags)
    assert pd.crosstab(table["cluster"][:60], SIDE).min(axis=1).max() == 0


@pytest.mark.parametrize("key", ["dp", "smmp", "spectral", "feedback"])
def test_copies_share_a_cluster(cluster, key):
    for name in ("duplicates", "all equal"):
        table, _ = cluster(as_csv(POINTS[name], {}), key)
        assert table.groupby(["x", "y"])["cluster"].nunique().max() == 1


@pytest.mark.parametrize("key", POINT_METHODS)
def test_more_than_46341_rows(cluster, key):
    side = np.arange(47_000) % 2
    points = np.random.default_rng(0).normal(size=(len(side), 2)) + 14 * side[:, None]
    table, _ = cluster(labelled(points, side), key, two_clusters(key))
    assert adjusted_rand_score(side, table["cluster"]) == 1


def test_more_than_46341_instances(cluster):
    bag = np.arange(47_000) // 470
    table = pd.DataFrame({"bag": bag, "label": bag % 2})
    table["x"] = np.random.default_rng(0).normal(size=len(bag)) + 14 * table["label"]
    table, _ = cluster(table.to_csv(index=False).encode(), "smdp")
    assert (table["cluster"] == table["label"]).all()


@pytest.mark.parametrize(
    ("key", "flags", "words"),
    [
        ("dp", "--n-clusters 500", ["500 clusters", "distinct points is 60"]),
        ("smmp", "--n-clusters 500", ["500 clusters", "Lower k"]),
        ("spectral", "--n-clusters 500", ["500 clusters", "rows is 60"]),
        ("smmp", "--k 500", ["k was lowered to 60"]),
        ("smdp", "--k 500", ["all of them vote"]),
        ("dp", "--rho-min 1e9 --delta-min 1e9", ["No point reaches", "Lower them", "in 1 cluster"]),
        ("dp", "--u 1e-6", ["in 1 cluster"]),
        *((key, "--k 500", ["k = 500 is more than"]) for key in GRAPH_METHODS),
        *((key, "--sigma 1e-12", ["underflow", "Raise Width σ"]) for key in GRAPH_METHODS),
    ],
)
def test_what_cannot_be_had_is_said(cluster, key, flags, words):
    _, said = cluster(labelled(BLOBS, SIDE, key), key, flags)
    assert [word for word in words if word not in said] == []


@pytest.mark.parametrize("key", GRAPH_METHODS)
def test_the_pieces_of_a_disconnected_graph_stay_apart(cluster, key):
    table, _ = cluster(labelled(BLOBS, SIDE), key, f"--sigma 1 {two_clusters(key)}")
    assert adjusted_rand_score(SIDE, table["cluster"]) == 1


def test_more_pieces_than_clusters_is_said(cluster):
    points = np.vstack([BLOBS, BLOBS + 100])
    table, said = cluster(
        labelled(points, np.r_[SIDE, SIDE]), "spectral", "--sigma 1 --n-clusters 3"
    )
    assert table["cluster"].nunique() == 3
    assert "4 separate pieces" in said


def test_rows_that_no_label_reaches_get_no_class(cluster):
    classes = np.full(60, "", object)
    classes[[0, 2]] = "cat", "dog"
    table, said = cluster(labelled(BLOBS, classes), "lgc", "--sigma 1")
    assert np.array_equal(table["cluster"].isin(["cat", "dog"]), SIDE == 0)
    assert "30 of 60 rows are unreached" in said


@pytest.mark.parametrize("key", METHOD_KEYS)
def test_matlab_objects_are_named_and_the_rest_is_clustered(cluster, tmp_path, key):
    bags = {"bag_ids": np.arange(60)} if key == "smdp" else {}
    scipy.io.savemat(tmp_path / "a.mat", {"X": BLOBS, "y": SIDE, **bags})
    content = (tmp_path / "a.mat").read_bytes() + v5_object("names", "string")
    table, said = cluster(content + v5_object("sites", "table"), key, two_clusters(key))
    assert adjusted_rand_score(SIDE, table["cluster"]) == 1
    assert "“names”, “sites”" in said
    assert "table2array" in said
