"""No control, on any sample or any awkward input, makes a page raise."""

import os

import numpy as np
import pytest

from peakscope.data.samples import SAMPLES, load_sample
from tests.browser.caller import Caller
from tests.reference.awkward import as_csv, awkward_points

POINT_PAGES = ("?", "smmp?", "spectral?", "spectral?method=feedback&", "lgc?")
# Every position of every slider takes a quarter of an hour: PEAKSCOPE_WALK=1000 does that.
POSITIONS = int(os.environ.get("PEAKSCOPE_WALK", "3"))


def pages_for(sample):
    return ("smdp?",) if load_sample(sample).kind == "bags" else POINT_PAGES


@pytest.mark.parametrize("sample", SAMPLES)
def test_no_slider_position_fails(server, sample):
    for page in pages_for(sample):
        with Caller(server.url, f"{page}sample={sample}&view=clusters") as caller:
            caller.set("view", "explore", "toolbar", dragging=True)
            for name, slider in caller.controls("slider").items():
                steps = slider["steps"]
                for position in np.unique(np.linspace(0, len(steps) - 1, POSITIONS).round()):
                    value = steps[int(position)]
                    caller.set(name, value, dragging=True)
                    assert not caller.problem, (page, name, value)
                    assert len(caller.labels) == load_sample(sample).size
                caller.set("reset", True, dragging=True)


def open_every_view(caller):
    for view, _ in caller.controls("tabs", "toolbar")["view"]["options"]:
        caller.set("view", view, "toolbar", dragging=view == "tune")
        assert not caller.problem, view
        for step, _ in caller.controls("tabs", "stepper").get("chapter", {}).get("options", ()):
            assert not caller.set("chapter", step, "stepper").problem, (view, step)
    caller.set("view", "explore", "toolbar")


@pytest.mark.parametrize("name", awkward_points())
def test_awkward_inputs_get_a_picture_on_every_page(server, name):
    points = awkward_points()[name]
    for page in (*POINT_PAGES, "smdp?"):
        bags = {"bag": np.arange(len(points)) * 2 // 3} if page == "smdp?" else {}
        with Caller(server.url, f"{page}view=save") as caller:
            caller.upload("awkward.csv", as_csv(points, bags))
            if "feedback" in page:
                caller.set("variant", "feedback")
            assert not caller.problem, page
            caller.send("pictures", figure="scatter", gesture="click", row=0, x=0, y=0).wait()
            open_every_view(caller)
            for setting, value in (
                ("k", "500"),
                ("n_clusters", "500"),
                ("u", "1e-6"),
                ("sigma", "1e-12"),
                ("metric", "cosine"),
            ):
                caller.set(setting, value)
                assert len(caller.labels) == (bags["bag"].max() + 1 if bags else len(points))


def test_a_short_run_draws_what_the_page_does_and_only_for_its_own_tab(server):
    with Caller(server.url) as caller, Caller(server.url) as other:
        quick = caller.move("n_clusters", 9).labels
        assert len(set(quick)) == 9
        np.testing.assert_array_equal(caller.wait().labels, quick)
        other.parts["channel"]["token"] = "a guess"
        assert len(set(other.move("r", 0.03).labels)) == 6


def test_thresholds_that_select_nothing_leave_one_cluster(server):
    with Caller(server.url, "?rho_min=1e9&delta_min=1e9") as caller:
        assert set(caller.labels) == {0}
        assert "note-0" in caller.controls("text", "scores")


def test_the_public_musk2_file_runs_through_smdp(server, public_data):
    with Caller(server.url, "smdp") as caller:
        caller.upload("musk2+.mat", (public_data / "bags" / "musk2+.mat").read_bytes())
        assert len(caller.labels) == 102
        accuracy = caller.controls("text", "scores")["Accuracy (%)"]["value"]
        assert 83 < float(accuracy.split()[0]) < 89
