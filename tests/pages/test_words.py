"""What a page says is true of the result on show, and can be read."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba

from pages.parts.figures.charts import BLUES, axis_spanning
from peakscope.data.samples import load_sample
from tests.browser.caller import Caller
from tests.pages.test_maps import as_csv, figure, said


def step(caller, title):
    chapters = caller.controls("tabs", "stepper")["chapter"]["options"]
    caller.set("chapter", next(key for key, its in chapters if its == title), "stepper")
    return said(caller, "step-text")


def cells(heat_map):
    return np.array(heat_map["traces"][0]["z"], float)


def pick_centres(caller, skipped=0):
    centres = figure(caller, "decision-graph")["markers"][0]
    rho, delta = centres["x"], centres["y"]
    x, y = 0.99 * rho.min(), 0.99 * delta.min()
    top = 1e9 if not skipped else 0.999 * delta.max()
    path = [[x, y], [1e9, y], [1e9, top], [x, top]]
    return caller.send("pictures", figure="decision-graph", gesture="select", path=path).wait()


def test_the_densest_point_is_explained_and_curves_follow_the_picks(server):
    with Caller(server.url) as caller:
        pick_centres(caller, skipped=1)
        assert "The densest point is always a centre" in said(caller, "scores")
        assert "Without the centres" in figure(caller, "curve-n_clusters", "curves")["hint"]
        line = figure(caller, "curve-r", "curves")["traces"][0]
        place = len(line["x"]) // 2 - 3
        caller.set("r", float(f"{10 ** line['x'][place]:.3g}"))
        assert f"{line['y'][place]:.3f}" in str(caller.parts["scores"])
        caller.set("view", "tune", "toolbar")
        assert "Without the centres" in figure(caller, "heat-map", "heat")["hint"]


def test_counts_that_smmp_cannot_give_are_blank_and_its_slider_skips_none(server):
    with Caller(server.url, "smmp?sample=many_blobs&view=tune") as caller:
        heat = figure(caller.set("pair", "k,n_clusters", "heat-pair"), "heat-map", "heat")
        assert heat["layout"]["yaxis"]["ticktext"][0] == "1"
        assert not (cells(heat)[0] > 0.01).any()
        assert np.isnan(cells(heat)[0]).any()
        steps = caller.set("view", "save", "toolbar").set("k", 3).controls("slider")["n_clusters"]
        assert steps["steps"][-1] > 200
        assert steps["steps"][:100] == list(range(1, 101))


def test_smdp_has_its_value_on_its_curve_and_names_bags_as_the_file_does(server):
    random = np.random.default_rng(0)
    ids = np.repeat(np.arange(101, 141), 3)
    x, y = random.normal(size=(2, len(ids))) + ids % 2
    with Caller(server.url, "smdp") as caller:
        caller.upload("bags.csv", as_csv(bag=ids, x=x, y=y, label=ids % 2))
        line = figure(caller.set("k", 7), "curve-k", "curves")["traces"][-1]
        (here,) = [text for text in line["hovertext"] if text.startswith("7:")]
        assert f"{float(here[2:]):.1f} ±" in str(caller.parts["scores"])
        caller.send("pictures", figure="scatter", gesture="click", row=15, x=0, y=0).wait()
        assert figure(caller, "instances")["title"] == "Instances of bag 116"


@pytest.mark.parametrize(
    ("address", "title", "true", "untrue"),
    [
        ("smmp?k=12", "Choosing k", "k = 12, which was set by hand", "here k"),
        ("smmp?n_clusters=7", "Stable cut", "set by hand", "most stable, and"),
        ("smmp?sample=rings", "Choosing k", "No two values of k", "agree"),
        ("?kernel=knn", "Density", "Here k =", "cut-off"),
        ("?n_clusters=4", "Centres", "that was set: 4 centres", "automatic"),
        ("spectral?sample=rings", "k-means", "tight clumps", "spread out"),
        ("spectral?sample=rings&k=80&sigma=1&n_clusters=3", "k-means", "spread out", "tight"),
        ("spectral?sample=rings&k=1", "Graph", "faint bridges", "nearest points"),
        ("spectral?sample=rings&k=1&sigma=1", "Graph", "separate pieces", "bridges"),
    ],
)
def test_a_step_says_what_is_so(server, address, title, true, untrue):
    with Caller(server.url, f"{address}&view=steps") as caller:
        words = step(caller, title)
        assert true in words
        assert untrue not in words


def test_steps_have_the_notes_and_heed_the_colour_menu(server):
    with Caller(server.url, "smmp?n_clusters=900&view=steps&colour=truth") as caller:
        assert "900 clusters cannot be had" in said(caller, "step-notes")
        codes = figure(caller, row="step")["dots"][0]["codes"]
        np.testing.assert_array_equal(codes, load_sample("peaks").classes)


def test_the_circle_is_drawn_only_where_it_is_true(server):
    with Caller(server.url, "?sample=iris&view=steps") as caller:
        assert "circle" in figure(caller, row="step")["hint"]
        caller.set("show", "pca", "toolbar")
        assert not figure(caller, row="step")["segments"]
        assert "within the cut-off" in figure(caller, row="step")["hint"]


def test_what_stands_out_in_a_step_is_drawn_large(server):
    with Caller(server.url, "?view=steps&step=1") as caller:
        masters = figure(caller, row="step")
        assert len(masters["markers"][0]["x"]) == 6
        assert [len(layer["x0"]) for layer in masters["segments"] if layer["on_top"]] == [5]
    with Caller(server.url, "spectral?sample=rings&view=steps&step=3") as caller:
        sizes = figure(caller, "embedding", "step")["markers"][0]["texts"]
        assert sum(int(size.split()[0]) for size in sizes) == load_sample("rings").size
        step(caller, "Affinity matrix")
        assert "√weight" in str(figure(caller, "affinity-sorted", "step")["legend"])


def test_feedback_is_not_scored_against_its_marks_and_ranks_nothing_in_vain(server):
    with Caller(server.url, "spectral?sample=genes").set("variant", "feedback") as caller:
        assert "ARI" not in str(caller.parts["scores"])
        assert "Silhouette" in str(caller.parts["scores"])
        assert figure(caller, "candidates", "insets")
        caller.set("threshold", "200")
        assert figure(caller)["title"].startswith("Nearest miss")
        assert "insets" not in caller.parts


def test_classes_can_be_renamed_and_removed_and_unsure_rows_are_faint(server):
    X = np.random.default_rng(0).normal(size=(90, 2)) + 40 * (np.arange(90) % 3)[:, None]
    with Caller(server.url, "lgc") as caller:
        caller.upload("three.csv", as_csv(x=X[:, 0], y=X[:, 1]))
        for row, name in enumerate("AB"):
            caller.set("brush", name)
            caller.send("pictures", figure="scatter", gesture="click", row=row, x=0, y=0).wait()
        np.testing.assert_array_equal(figure(caller)["dots"][0]["opacity"] < 0.5, X[:, 0] > 60)
        caller.set("rename-class", "birds")
        saved = pd.read_csv(io.BytesIO(caller.download("Download labels")))
        assert "birds" in saved.iloc[1].tolist()
        caller.set("remove-class", True)
        assert [name for name, _ in caller.controls("tabs")["brush"]["options"]] == ["", "A"]
        assert caller.controls("text")["count"]["value"] == "1 label set by hand"


def test_small_differences_look_small_and_weak_cells_faint():
    assert np.ptp(axis_spanning("ARI", np.array([0, 0.005, np.nan]), 0.1).limits) > 0.1
    assert axis_spanning("ARI", np.array([0.999, 1]), 0.1).limits[1] < 1.01
    assert axis_spanning("ARI", np.array([0.2, 0.9]), 0.1).limits is None
    weakest, strongest = map(to_rgba, BLUES)
    assert weakest[:3] == strongest[:3]
    assert weakest[3] < 0.2 < strongest[3]


@pytest.mark.parametrize(("sample", "words"), [("rings", "tames hubs"), ("digits", "evens out")])
def test_the_graph_step_explains_the_weights_that_were_used(server, sample, words):
    with Caller(server.url, f"spectral?sample={sample}&view=steps") as caller:
        assert words in step(caller, "Graph")
