import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.io

from peakscope import load
from peakscope.cli import serve
from peakscope.cli.main import main
from peakscope.data.samples import sample_path
from peakscope.methods.registry import METHOD_KEYS, method_named


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for key in ("iris", "point_bags"):
        shutil.copy(sample_path(key), tmp_path)
    return tmp_path


def command(line):
    return main(line.split())


@pytest.mark.parametrize("key", METHOD_KEYS)
def test_each_method_adds_its_labels_to_the_users_table(key, capsys):
    name = "point_bags.csv" if key == "smdp" else "iris.csv"
    assert command(f"cluster {name} --method {key} --out out.csv") == 0
    own, out, data = pd.read_csv(name), pd.read_csv("out.csv"), load(name)
    pd.testing.assert_frame_equal(out[own.columns], own)
    method = method_named(key)
    result = method.run(data, **({"space": "auto"} if method.has_spaces else {}))
    labels = np.array(result.class_names)[result.labels] if result.class_names else result.labels
    labels = labels if data.row_items is None else labels[data.row_items]
    assert list(map(str, out["cluster"])) == list(map(str, labels))
    assert "Wrote out.csv" in capsys.readouterr().err.splitlines()[-1]
    with pytest.raises(SystemExit):
        command(f"cluster --method {key} --help")
    assert method_named(key).parameters[0].name.upper() in capsys.readouterr().out


def test_flags_for_settings_and_reading(capsys):
    assert command("cluster iris.csv --n-clusters 5 --features 1,2 --label -1 --halo") == 0
    printed = capsys.readouterr()
    assert "150 rows in 5 clusters" in printed.err
    assert printed.out.count("\n") == 151


def test_a_target_column_is_no_feature(folder):
    table = pd.read_csv("iris.csv")
    table.insert(1, "marked", (table.index < 6).astype(int))
    table.to_csv("marked.csv", index=False)
    assert command("cluster marked.csv --method feedback --target-column marked --out a.csv") == 0
    assert command("cluster iris.csv --method feedback --targets 0,1,2,3,4,5 --out b.csv") == 0
    pd.testing.assert_frame_equal(pd.read_csv("a.csv").drop(columns="marked"), pd.read_csv("b.csv"))


def test_lgc_spreads_the_labels_that_a_file_has():
    table = pd.read_csv("iris.csv")
    truth = table.iloc[:, -1].copy()
    table.iloc[table.index % 10 > 0, -1] = None
    table.to_csv("few.csv", index=False)
    assert command("cluster few.csv --method lgc --out out.csv") == 0
    assert (pd.read_csv("out.csv")["cluster"] == truth).mean() > 0.85


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cluster none.csv", "Cannot open"),
        ("cluster ~none.csv", "Cannot open"),
        ("cluster iris.csv --r -1", "r must be"),
        ("cluster iris.csv --method smdp", "works on bags"),
        ("cluster iris.csv --label nope", "no column"),
        ("cluster iris.csv --out out.doc", "must end in"),
        ("cluster iris.csv --out nowhere/out.csv", "no folder"),
        ("cluster iris.csv --out ./iris.csv", "never overwritten"),
        ("cluster point_bags.csv --labels iris.csv --out iris.csv", "never overwritten"),
        ("run iris.csv", "not a Peakscope scene"),
        ("run none.json", "none.json"),
        ("clusters", "no file"),
    ],
)
def test_errors_are_plain(folder, capsys, line, cause):
    assert command(line) == 1
    assert cause in capsys.readouterr().err
    assert (folder / "iris.csv").read_bytes() == sample_path("iris").read_bytes()


def test_an_ambiguous_file_names_the_flag(capsys):
    scipy.io.savemat("two.mat", {"first": np.eye(5, 3), "second": np.eye(6, 3)})
    assert command("cluster two.mat") == 1
    assert "--variable to one of: “first”, “second”" in capsys.readouterr().err


def test_ctrl_c_is_quiet(folder, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("peakscope.cli.output.export", interrupt)
    assert command("cluster iris.csv --out out.csv") == 130
    assert not (folder / "out.csv").exists()


def test_no_command_opens_the_app(monkeypatch):
    calls = []
    monkeypatch.setattr(serve, "serve", lambda *given: calls.append(tuple(map(str, given))))
    assert (command(""), command("iris.csv --port 8600")) == (0, 0)
    assert calls == [("None", "None", "None"), ("iris.csv", "8600", "None")]


def test_python_m_starts_light():
    line = [sys.executable, "-X", "importtime", "-m", "peakscope", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "peakscope cluster" in done.stdout
    assert "numpy" not in done.stderr


def test_no_input_is_overwritten_under_another_name(folder, monkeypatch, capsys):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    (folder / "link.csv").hardlink_to("iris.csv")
    (folder / "kept").mkdir()
    shutil.copy("iris.csv", "kept")
    assert command("cluster iris.csv --out a.csv --save-scene kept/scene.json") == 0
    for line in (
        "cluster iris.csv --out link.csv",
        "cluster ~/iris.csv --out iris.csv",
        "run kept/scene.json --data iris.csv --out kept/iris.csv",
        "run kept/scene.json --labels a.csv --out a.csv",
    ):
        assert command(line) == 1
        assert "never overwritten" in capsys.readouterr().err
