"""Flags as people type them, and plug-ins as people write them."""

import io
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest

from peakscope.cli.main import main
from peakscope.data.samples import sample_path
from peakscope.evaluation.scene import Scene
from peakscope.methods.registry import METHODS

DATA = str(sample_path("customers"))
PLUGIN = """
from peakscope import register

print("loading")

def slices(X, out=2):
    print("working")
    return X[:, 0].argsort().argsort() * out // len(X)

register(slices, "slices", {"out": (2, 9)})
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "words",
    [
        ["--features", "age, basket"],
        ["--features", "age", "--features", "basket"],
        ["--features=age", "--roles", "joined=id, basket=feature"],
    ],
)
def test_lists_with_spaces_repeated_flags_and_underscores(words):
    assert main(["cluster", DATA, *words, "--n_clusters=3", "--save_scene", "a_b.json"]) == 0
    scene = Scene.from_json(Path("a_b.json").read_bytes())
    assert (scene.reading.features, scene.settings["n_clusters"]) == (("age", "basket"), 3)


def test_a_plugin_that_prints_and_has_a_parameter_named_as_a_flag(capsys):
    Path("mine.py").write_text(PLUGIN)
    words = ["--plugin", "mine.py", "--method", "slices", "--slices-out", "4"]
    with mock.patch.dict(METHODS):
        assert main(["cluster", DATA, *words]) == 0
    out, said = capsys.readouterr()
    assert pd.read_csv(io.StringIO(out))["cluster"].nunique() == 4
    assert {"loading", "working"} <= set(said.splitlines())


def test_assign_refuses_a_choice_that_is_the_scenes(capsys):
    with pytest.raises(SystemExit):
        main(["assign", "scene.json", DATA, "--header", "1", "--scaling", "none"])
    assert "unrecognized arguments: --scaling" in capsys.readouterr().err


def test_a_folder_to_write_and_a_windows_path_in_a_plan(capsys):
    Path("out.csv").mkdir()
    Path("plan.toml").write_text(r'file = "C:\Users\me\a.csv"')
    assert main(["cluster", DATA, "--out", "out.csv"]) == main(["experiment", "plan.toml"]) == 1
    folder, plan = capsys.readouterr().err.splitlines()
    assert "is a folder" in folder
    assert "single quotes" in plan
