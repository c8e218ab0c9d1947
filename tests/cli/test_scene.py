import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from peakscope import load
from peakscope.cli.main import main
from peakscope.data.loading import read_file
from peakscope.data.samples import load_sample, sample_path
from peakscope.evaluation.outcome import result_columns
from peakscope.evaluation.scene import Scene, SceneError
from peakscope.evaluation.script import script
from peakscope.methods.registry import method_named

FROZEN = Path(__file__).with_name("scene_v1.json")
# The file that the frozen scene was made from. Neither may ever change.
FROZEN_DATA = b"name;a;b\np;0,0;0\nq;0,5;0\nr;0,0;1\ns;9,0;9\nt;9,5;9\nu;9,0;8\n"
ODD = "it's \"odd\"\n'''"
CASES = [
    ("iris", "dp", {"centers": (7, 60, 120), "r": 0.1, "halo": True}),
    ("iris", "dp", {"centers": range(0, 150, 5)}),
    ("iris", "smmp", {"eta": 0.3}),
    ("iris", "spectral", {"n_clusters": 4, "k": 12}),
    ("iris", "feedback", {"targets": range(50, 80), "n_trials": 20}),
    ("iris", "feedback", {}),
    ("iris", "lgc", {"labels_per_class": 2, "seed": 3}),
    ("iris", "lgc", {"given": {0: ODD, 60: "b", 140: "a"}, "alpha": 0.9}),
    ("iris", "dp", {"space": "embedding", "metric": "cosine", "n_clusters": 5}),
    ("iris", "spectral", {"space": "pca", "n_clusters": 5}),
    ("iris", "lgc", {"space": "embedding"}),
    ("iris", "smmp", {"space": "auto"}),
    ("iris", "kmeans", {"space": "embedding", "n_clusters": 5}),
    ("point_bags", "smdp", {"u": 0.3, "repeats": 2}),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def exported(data, key, settings):
    """An estimator's script ends in the export's labels; any other in the result's."""
    method = method_named(key)
    result = method.run(data, **settings)
    return result_columns(result)["cluster"] if method.estimator else result.labels


def script_labels(data, key, settings):
    names = {}
    exec(script(data, key, settings), names)
    return names["labels"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("sample", "key", "settings"), CASES)
def test_scene_and_script_give_the_same_labels(sample, key, settings):
    data = load_sample(sample)
    labels = method_named(key).run(data, **settings).labels
    scene = Scene.from_json(Scene.of(data, key, settings).to_json())
    assert (scene, scene.sample) == (Scene.of(data, key, settings), sample)
    assert np.array_equal(method_named(key).run(scene.dataset(), **scene.settings).labels, labels)
    np.testing.assert_array_equal(script_labels(data, key, settings), exported(data, key, settings))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("key", ["dp", "spectral", "lgc"])
def test_a_script_for_distances_with_a_labels_file(key):
    iris = load_sample("iris")
    np.savetxt("it's.txt", cdist(iris.X, iris.X))
    np.savetxt("labels.txt", np.where(np.arange(150) % 9, 0, iris.classes + 1))
    data = load("it's.txt", labels="labels.txt", missing_label=0)
    np.testing.assert_array_equal(script_labels(data, key, {}), exported(data, key, {}))


def test_run_repeats_cluster_and_refuses_other_data(folder, capsys):
    shutil.copy(sample_path("iris"), "mine.csv")
    line = "cluster mine.csv --scaling minmax --n-clusters 4 --out a.csv --save-scene s.json"
    assert main(line.split()) == 0
    assert main(["run", "s.json", "--out", "b.csv"]) == 0
    assert (folder / "a.csv").read_bytes() == (folder / "b.csv").read_bytes()
    assert main(["run", "s.json", "--out", "mine.csv"]) == 1
    assert main(["run", "s.json", "--data", "a.csv"]) == 1
    assert "made from other data" in capsys.readouterr().err
    (folder / "mine.csv").unlink()
    assert main(["run", "s.json"]) == 1
    assert "--data" in capsys.readouterr().err


def test_a_scene_needs_its_labels_file(folder):
    (folder / "six.csv").write_bytes(FROZEN_DATA)
    (folder / "labels.txt").write_text("1\n1\n1\n2\n2\n2\n")
    scene = Scene.of(load("six.csv", labels="labels.txt"), "lgc", {})
    assert list(scene.dataset(read_file("six.csv"), read_file("labels.txt")).y) == [1] * 3 + [2] * 3
    with pytest.raises(SceneError, match=r"labels\.txt"):
        scene.dataset(read_file("six.csv"))


def test_a_version_1_scene_still_opens(folder):
    (folder / "six.csv").write_bytes(FROZEN_DATA)
    assert main(["run", str(FROZEN), "--out", "out.csv"]) == 0
    assert list(pd.read_csv("out.csv")["cluster"]) in ([0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "Update Peakscope"),
        ({"format": "other"}, "not a Peakscope scene"),
        ({"method": "nope"}, "no method"),
        ({"settings": {"r": "wide"}}, "r must be"),
        ({"settings": 3}, "damaged"),
        ({"reading": {"colour": "red"}}, "no reading choice"),
        ({"data": {"name": "a"}}, "digest"),
        ({"sample": "../x"}, "no sample"),
    ],
)
def test_bad_scenes_name_the_cause(change, cause):
    with pytest.raises(SceneError, match=cause):
        Scene.from_json(json.dumps(json.loads(FROZEN.read_bytes()) | change).encode())
