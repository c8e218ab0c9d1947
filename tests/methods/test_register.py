"""A user's own method, through the library, the command and a child process."""

import os
import threading
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.cluster import Birch, KMeans
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from peakscope.cli.main import main
from peakscope.data.samples import load_sample, sample_path
from peakscope.evaluation.comparison import entry
from peakscope.evaluation.experiments.store import key_of
from peakscope.evaluation.sweeps import curve
from peakscope.methods import registry
from peakscope.methods.outside.registering import register
from peakscope.runtime import killable
from peakscope.runtime.progress import watching

IRIS = load_sample("iris")
PLUGIN = """
from peakscope import register

def slices(X, count=3):
    return X[:, 0].argsort().argsort() * count // len(X)

register(slices, "slices", {"count": (2, 10)})
"""


@pytest.fixture(autouse=True)
def forgotten_afterwards():
    before = dict(registry.METHODS)
    yield
    registry.METHODS.clear()
    registry.METHODS.update(before)


def test_an_estimator_keeps_its_defaults_and_gets_a_seed():
    method = register(KMeans(3, n_init=2), "mine", {"n_clusters": (2, 9), "init": ["random"]})
    expected = KMeans(4, n_init=2, init="random", random_state=5).fit_predict(IRIS.X)
    assert (method.run(IRIS, n_clusters=4, random_state=5).labels == expected).all()
    assert entry(IRIS, "mine").n_clusters == 3
    assert np.isfinite(curve(method, IRIS, {}, "n_clusters").scores).all()


def test_one_seed_serves_the_steps_of_a_pipeline():
    method = register(make_pipeline(StandardScaler(), KMeans(7, n_init=1)), "mine")
    expected = make_pipeline(StandardScaler(), KMeans(7, n_init=1, random_state=5))
    assert (method.run(IRIS, random_state=5).labels == expected.fit_predict(IRIS.X)).all()


@pytest.mark.parametrize("model", [Birch, GaussianMixture(3)])
def test_a_class_and_a_model_without_labels_are_taken(model):
    assert register(model, "mine").run(IRIS).labels.max() == 2


def test_ranges_become_the_right_controls():
    def own(X, width, count=4, fast=True, how="b", cut=None): ...

    ranges = {"width": (0.01, 1), "count": range(2, 9), "fast": bool, "how": ["a", "b"]}
    method = register(own, "own", ranges | {"cut": (0, 1.0)})
    defaults = {name: method.parameter(name).default for name in [*ranges, "cut"]}
    assert defaults == {"width": 0.1, "count": 4, "fast": True, "how": "b", "cut": None}
    assert (method.number("width").scale, method.number("count").whole) == ("log", True)


@pytest.mark.parametrize(
    ("answer", "labels"),
    [
        ([7, 7, -3], [0, 0, -1]),
        (["b", "a", None], [1, 0, -1]),
        ([[2.0], [np.nan], [1]], [1, -1, 0]),
    ],
)
def test_labels_of_any_kind_are_numbered_and_noise_stays_noise(answer, labels):
    method = register(lambda X: answer * 50, "mine")
    assert method.run(IRIS).labels.tolist() == labels * 50


@pytest.mark.parametrize(
    ("cluster", "cause"),
    [
        (lambda X: 1 / 0, "ZeroDivisionError"),
        (lambda X: exit(3), "SystemExit"),
        (lambda X: None, "gave None"),
        (lambda X: X, r"shape \(150, 4\)"),
        (lambda X: [0, 1], r"shape \(2,\)"),
        (lambda X: X[:, 0], "whole numbers"),
    ],
)
def test_faults_are_reported_as_the_methods_own(cluster, cause):
    with pytest.raises(ValueError, match=f"^Mine failed.*{cause}"):
        register(cluster, "mine", title="Mine").run(IRIS)


def test_a_method_cannot_change_the_data():
    def careless(X):
        X[:] = 0
        return X[:, 0]

    register(careless, "careless").run(IRIS)
    assert IRIS.X.any()


@pytest.mark.parametrize(
    ("key", "ranges", "cause"),
    [
        ("dp", {}, "itself"),
        ("compare", {}, "itself"),
        ("My Key", {}, "lower-case"),
        ("mine", {"radius": (1, 2)}, "no parameter 'radius'"),
        ("mine", {"n_clusters": 3}, "a range such as"),
    ],
)
def test_a_bad_registration_names_its_cause(key, ranges, cause):
    with pytest.raises(ValueError, match=cause):
        register(KMeans(), key, ranges)


def test_saved_runs_go_with_the_methods_fixed_settings():
    keys = []
    for starts in (1, 1, 2):
        register(KMeans(n_init=starts), "mine")
        keys.append(key_of(IRIS, "mine", {}))
    assert keys[0] == keys[1] != keys[2]


def test_a_plugin_reaches_cluster_run_and_experiment(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(PLUGIN)
    line = "--method slices --count 5 --out a.csv --save-scene s.json --plugin own.py"
    assert main(["cluster", str(sample_path("iris")), *line.split()]) == 0
    assert pd.read_csv("a.csv")["cluster"].value_counts().tolist() == [30] * 5

    del registry.METHODS["slices"]
    assert main(["run", "s.json", "--out", "b.csv"]) == 1
    assert "--plugin" in capsys.readouterr().err
    assert main(["run", "s.json", "--out", "b.csv", "--plugin", "own.py"]) == 0
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()

    (tmp_path / "plan.toml").write_text('[[data]]\nsample="iris"\n[[method]]\nmethod="slices"')
    assert main(["experiment", "plan.toml", "--plugin", "own.py", "--jobs", "2"]) == 0
    assert "| Iris | **0." in (tmp_path / "plan-results" / "table.md").read_text("utf-8")

    (tmp_path / "broken.py").write_text("\n1 / 0")
    assert main(["run", "s.json", "--plugin", "broken.py"]) == 1
    assert "broken.py, line 2: ZeroDivisionError" in capsys.readouterr().err


def test_in_the_server_a_crash_is_contained_and_cancel_kills(monkeypatch, tmp_path):
    monkeypatch.setattr(killable, "_enabled", threading.Event())
    killable.use_child_processes()
    with pytest.raises(ValueError, match="ended abruptly"):
        register(lambda X: os._exit(1), "crash").run(IRIS)

    running = tmp_path / "running"

    def endless(X):
        print("chatter")
        (tmp_path / "pid").write_text(str(os.getpid()))
        running.touch()
        time.sleep(600)

    def cancel_once_running(task, fraction):
        if running.exists():
            raise KeyboardInterrupt

    with watching(cancel_once_running), pytest.raises(KeyboardInterrupt):
        register(endless, "endless").run(IRIS)
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
