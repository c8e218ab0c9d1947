"""Saved results stay as they were, take new rows, and become a report."""

import json
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from peakscope import load
from peakscope.cli.main import main
from peakscope.data.samples import load_sample, sample_path
from peakscope.evaluation.edits import Edits
from peakscope.evaluation.handover.report import report_html
from peakscope.evaluation.scene import Scene, SceneError
from peakscope.evaluation.selection import subset
from peakscope.methods.registry import METHODS, method_named
from tests.cli.test_scene import FROZEN, FROZEN_DATA

HOSTILE = '<script src="http://localhost/x"></script><img src=x> & "quoted"'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("key", METHODS)
def test_the_resolved_values_give_the_saved_labels(key):
    data = load_sample("point_bags" if key == "smdp" else "iris")
    result = method_named(key).run(data)
    scene = Scene.from_json(Scene.of(data, key, {}, result).to_json())
    again = scene.result(data)
    assert (again.labels == result.labels).all()
    assert not any("scene" in note for note in again.notes)
    assert "n_clusters" not in result.chosen or scene.resolved_settings["n_clusters"]


def test_the_saved_labels_stand_when_the_method_has_changed():
    data = load_sample("iris")
    result = method_named("dp").run(data, n_clusters=3)
    earlier = replace(result, labels=np.arange(150) % 3)
    scene = Scene.from_json(Scene.of(data, "dp", {"n_clusters": 3}, earlier).to_json())
    assert (scene.result(data).labels == earlier.labels).all()
    assert "labels that the scene saved" in scene.result(data).notes[-1]
    with pytest.raises(SceneError, match="damaged"):
        replace(scene, packed_labels=scene.packed_labels[:-8]).result(data)


def test_a_version_1_scene_says_what_is_chosen_afresh(capsys):
    Path("six.csv").write_bytes(FROZEN_DATA)
    assert main(["run", str(FROZEN), "--out", "out.csv"]) == 0
    assert "afresh" not in capsys.readouterr().err
    fields = json.loads(FROZEN.read_bytes())
    fields["settings"] |= {"r": None, "centers": None}
    Path("auto.json").write_text(json.dumps(fields))
    assert main(["run", "auto.json", "--out", "out.csv"]) == 0
    assert (
        "chosen afresh, so the result may differ from when it was saved: r ="
        in capsys.readouterr().err
    )


def edited_scene(data):
    result = method_named("kmeans").run(data, n_clusters=4)
    edits = Edits().renamed(result.labels, 0, HOSTILE).merged(result.labels, [2, 3])
    return replace(Scene.of(data, "kmeans", {"n_clusters": 4}, result), edits=edits), result


def test_names_and_edits_reach_the_export_and_new_rows(capsys):
    customers = pd.read_csv(sample_path("customers"), dtype={"postal_code": str})
    customers[:700].to_csv("old.csv", index=False)
    scene, result = edited_scene(load("old.csv"))
    Path("scene.json").write_bytes(scene.to_json())
    assert main(["run", "scene.json", "--out", "fitted.csv"]) == 0
    fitted = pd.read_csv("fitted.csv")
    assert fitted["cluster"].tolist() == np.minimum(result.labels, 2).tolist()
    assert fitted["by_hand"].tolist() == (result.labels == 3).tolist()
    assert set(fitted["cluster_name"]) == {HOSTILE, "Cluster 1", "Cluster 2"}

    new = customers[customers.columns[::-1]].copy()
    new.loc[799, ["age", "orders_a_year", "discount_share"]] = 115, 400, 1.0
    new.to_csv("new.csv", index=False, sep=";")
    assert main(["assign", "scene.json", "new.csv", "--out", "assigned.csv"]) == 0
    assigned = pd.read_csv("assigned.csv")
    assert assigned["cluster_name"][:700].tolist() == fitted["cluster_name"].tolist()
    assert assigned["unusual"][799]
    assert assigned["unusual"][:700].sum() == 0
    assert assigned["unusual"][700:799].sum() <= 2

    new.drop(columns="basket").to_csv("lacking.csv", index=False)
    assert main(["assign", "scene.json", "lacking.csv"]) == 1
    assert "“basket”" in capsys.readouterr().err
    assert main(["assign", "scene.json", "new.csv", "--out", "new.csv"]) == 1


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_a_report_keeps_users_text_as_text_and_loads_nothing():
    frame = pd.read_csv(sample_path("customers")).rename(columns={"basket": HOSTILE})
    data = load(frame.replace({"app": HOSTILE}))
    page = Page(report_html(data, *edited_scene(data)))
    assert not page.tags & {"script", "link", "iframe", "a"}
    assert [address[:15] for address in page.addresses] == ["data:image/png;"]
    for words in (HOSTILE, "800 rows in 3 clusters", "edited by hand", "Rule:", "unusual rows"):
        assert words in page.text
    assert "k-means was run on" in page.text


@pytest.mark.parametrize(
    ("sample", "key", "words"),
    [
        ("digits", "dp", "Borderline"),
        ("moons", "lgc", "shown the labels"),
        ("point_bags", "smdp", "fold"),
    ],
)
def test_the_command_writes_a_report(sample, key, words):
    line = ["cluster", str(sample_path(sample)), "--method", key, "--out", "out.csv"]
    assert main([*line, "--report", "report.html"]) == 0
    assert words in Page(Path("report.html").read_bytes()).text
    assert main([*line, "--report", "report.txt"]) == 1


def test_a_subset_keeps_its_cells_and_features():
    data, rows = load_sample("customers"), np.arange(5, 800, 7)
    part = subset(data, rows)
    assert (data.X[rows] == part.X).all()
    assert part.table.arrow.equals(data.table.arrow.take(rows))
    assert part.digest != data.digest
