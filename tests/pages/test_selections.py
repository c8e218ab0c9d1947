"""Selections, edits by hand, and what is handed over: all of it equals what is on show."""

import io
import json

import numpy as np
import pandas as pd

from peakscope.data.samples import load_sample, sample_path
from peakscope.evaluation.scene import Scene
from tests.browser.caller import Caller

IRIS = "kmeans?sample=iris&n_clusters=3&show=columns&columns=2,3"
FLOWERS = pd.read_csv(sample_path("iris"))
PETALS = FLOWERS.iloc[:, 2].to_numpy()


def lasso(caller, low, high):
    """The flowers whose petals' length is in this range."""
    path = [[low, -9], [high, -9], [high, 9], [low, 9]]
    return caller.send("pictures", figure="scatter", gesture="select", path=path).wait()


def table(content):
    return pd.read_csv(io.BytesIO(content))


def words(caller, panel):
    texts = caller.controls("text", panel).values()
    return " ".join(f"{text['label']} {text['value']}" for text in texts)


def run_script(caller):
    variables = {}
    exec(caller.download("Download script", "save-code").decode(), variables)
    return variables


def test_edits_reach_the_scores_the_link_and_everything_saved(server):
    with Caller(server.url, IRIS) as caller:
        lasso(caller, 0, 2.5).set("name", "<b>small</b>", "selection")
        assert "50 rows" in words(caller, "selection")
        assert "petal" in words(caller, "selection-traits").lower()
        lasso(caller, 6.05, 9).set("move", "new", "selection").set("name", "huge", "selection")
        huge = PETALS > 6.05
        assert f"{huge.sum()} rows moved" in words(caller, "scores")
        picked = table(caller.download("Download rows", "selection"))
        assert picked["file_row"].tolist() == np.flatnonzero(huge).tolist()
        assert set(picked["cluster_name"]) == {"huge"}

        labels = caller.set("n_clusters", 4).labels.copy()
        saved = table(caller.download("Download labels"))
        assert saved["cluster"].tolist() == labels.tolist()
        assert (saved["cluster_name"][0], saved["by_hand"].sum()) == ("<b>small</b>", huge.sum())
        link = caller.parts["answer"]["address"]

        caller.set("view", "save", "toolbar")
        script = run_script(caller)
        assert script["labels"].tolist() == labels.tolist()
        assert script["names"][labels[0]] == "<b>small</b>"
        report = caller.download("Download report", "save-report").decode()
        assert "&lt;b&gt;small" in report
        assert "edited by hand" in report
        scene = caller.download("Download scene", "save-scene")

    with Caller(server.url, f"kmeans?{link}") as other:
        assert table(other.download("Download labels")).equals(saved)
    with Caller(server.url, "kmeans") as other:
        assert table(other.upload("scene.json", scene).download("Download labels")).equals(saved)
        assert len(set(other.set("drop-edits", True, "scores").labels)) == 4
        assert len(set(other.set("undo", True, "history").labels)) == 5


def test_a_selection_is_clustered_alone_and_its_split_kept(server):
    with Caller(server.url, IRIS) as caller:
        lasso(caller, 0, 2.5).set("merge", str(caller.labels[60]), "selection")
        assert len(set(caller.labels)) == 2
        caller.set("undo", True, "history")
        before = caller.labels.copy()

        rows = np.flatnonzero(PETALS > 2.5)
        lasso(caller, 2.5, 9).set("go-in", True, "selection").set("n_clusters", 1)
        assert "100 of 150 rows" in words(caller, "breadcrumb")
        assert "no split" in caller.set("keep", True, "breadcrumb").problem
        inner = caller.set("n_clusters", 3).labels.copy()
        saved = table(caller.download("Download labels"))
        assert (saved["file_row"].tolist(), saved["cluster"].tolist()) == ([*rows], [*inner])
        link = caller.parts["answer"]["address"]
        caller.set("view", "save", "toolbar")
        assert run_script(caller)["labels"].tolist() == inner.tolist()
        scene = caller.download("Download scene", "save-scene")
        assert b"100 of 150 rows" in caller.download("Download report", "save-report")

        assert caller.set("back-0", True, "breadcrumb").labels.tolist() == before.tolist()
        caller.set("go-in", True, "selection")  # The work inside is still there.
        keep = {"target": "breadcrumb", "name": "keep", "value": True}
        kept = caller.send_all(keep, keep).wait().labels
        assert len(set(kept)) == 4
        assert len(set(zip(kept[rows], inner, strict=True))) == 3

    with Caller(server.url, f"kmeans?{link}") as other:
        assert other.labels.tolist() == inner.tolist()
    with Caller(server.url, "kmeans") as other:
        assert table(other.upload("scene.json", scene).download("Download labels")).equals(saved)
        assert len(other.set("back-0", True, "breadcrumb").labels) == 150


def test_a_scene_shows_its_saved_labels_until_a_slider_moves(server):
    iris = load_sample("iris")
    fields = json.loads(Scene.of(iris, "dp", {"n_clusters": 2}).to_json())
    fields["settings"]["n_clusters"] = 5
    with Caller(server.url) as caller:
        caller.upload("scene.json", json.dumps(fields).encode())
        assert len(set(caller.labels)) == 2
        assert "labels that the scene saved" in words(caller, "scores")
        assert len(set(caller.set("n_clusters", 4).labels)) == 4
        old = fields | {"version": 1, "settings": {}, "reading": {}}
        caller.upload("old.json", json.dumps(old).encode())
        assert "version 1" in words(caller, "scores")


def test_new_rows_get_the_named_clusters_and_a_place_on_the_map(server):
    new = FLOWERS.iloc[[0, 140, 0], ::-1].reset_index(drop=True)
    new.iloc[2, 1:] = 40
    with Caller(server.url, IRIS) as caller:
        labels = lasso(caller, 0, 2.5).set("name", "small", "selection").labels.copy()
        caller.set("view", "new", "toolbar")
        caller.upload("new.csv", new.to_csv(index=False).encode(), box="second-file")
        saved = table(caller.download("Download CSV", "new-rows"))
        assert saved["cluster"][:2].tolist() == labels[[0, 140]].tolist()
        assert (saved["cluster_name"][0], saved["unusual"].tolist()) == ("small", [0, 0, 1])
        caller.send(
            "new-rows-map", figure="new-rows", gesture="pick", code=int(labels[140]), adding=False
        )
        legend = caller.wait().parts["new-rows-map"]["figures"][0]["legend"]
        assert "small" in [entry["name"] for entry in legend]
        assert [entry["code"] for entry in legend if entry["picked"]] == [labels[140]]
        for way in ("columns", "pca", "embedding"):
            caller.set("show", way, "toolbar")
            fitted, placed = caller.parts["new-rows-map"]["figures"][0]["dots"]
            for axis in "xy":
                near = 0.05 * np.ptp(fitted[axis])
                np.testing.assert_allclose(placed[axis][:2], fitted[axis][[0, 140]], atol=near)


def test_a_selection_goes_with_its_file_and_a_damaged_link_is_refused(server):
    with Caller(server.url, "kmeans") as caller:
        caller.upload("flowers.csv", sample_path("iris").read_bytes())
        lasso(caller, 0, 9).set("go-in", True, "selection").set("n_clusters", 2)
        caller.set("back-0", True, "breadcrumb")
        assert "flowers.csv › " in str(caller.controls("select", "data")["data"]["options"])
        caller.set("close", True, "history")
        assert "flowers" not in str(caller.controls("select", "data")["data"]["options"])
    for damage in ("within=140-160", "within=9-3", 'edits=[[["move","3"]],[]]', "edits=7"):
        with Caller(server.url, f"{IRIS}&{damage}") as caller:
            assert "cannot be used" in caller.problem
            assert len(caller.labels) == 150


def test_every_csv_says_which_cells_it_guards(server):
    content = FLOWERS.assign(remark=["=1+1", "fine"] * 75).to_csv(index=False).encode()
    with Caller(server.url, "kmeans") as caller:
        caller.upload("flowers.csv", content).send(
            "pictures", figure="scatter", gesture="select", path=[[-99, -99], [99, -99], [0, 99]]
        ).wait()
        for label, panel in (("Download labels", "download"), ("Download rows", "selection")):
            assert not caller.set("n_clusters", 2).problem
            assert b"'=1+1" in caller.download(label, panel)
            assert "apostrophe before 75 cells" in caller.problem
        assert "apostrophe" in words(caller.set("view", "save", "toolbar"), "save-labels")


def test_inside_a_selection_rows_keep_the_files_numbers_on_every_tab(server):
    with Caller(server.url, "?sample=iris&within=100-149&view=tune") as caller:
        caller.send("result", figure="scatter", gesture="click", row=3, x=0, y=0).wait()
        card = caller.controls("explaining", "inspector")["portrait"]["content"]
        assert card["item"]["title"] == "Row 103"
        assert dict(card["details"])["Way to its centre"].startswith("103")
