"""No control, on any sample or any awkward input, makes a page raise."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from peakscope.data.samples import SAMPLES, load_sample
from tests.browser.caller import Caller
from tests.reference.awkward import as_csv, awkward_points

POINT_PAGES = ("?", "smmp?", "spectral?", "spectral?method=feedback&", "lgc?")
# Every position of every slider takes a quarter of an hour: PEAKSCOPE_WALK=1000 does that.
POSITIONS = int(os.environ.get("PEAKSCOPE_WALK", "3"))
EXTREMES = {"k": "500", "n_clusters": "500", "u": "1e-6", "sigma": "1e-12", "metric": "cosine"}


def pages_for(sample):
    return ("smdp?",) if load_sample(sample).kind == "bags" else POINT_PAGES


@pytest.mark.parametrize("sample", SAMPLES)
def test_no_slider_position_fails(server, sample):
    def try_sliders(page):
        with Caller(server.url, f"{page}sample={sample}&view=clusters") as caller:
            caller.set("view", "explore", "toolbar", dragging=True)
            for name, slider in caller.controls("slider").items():
                steps = slider["steps"]
                for position in np.unique(np.linspace(0, len(steps) - 1, POSITIONS).round()):
                    value = steps[int(position)]
                    assert not caller.drag(name, value).problem, (page, name, value)
                    assert len(caller.labels) == load_sample(sample).size
                caller.drag("reset", True)

    with ThreadPoolExecutor(2) as pool:  # One computes while the other's answer travels.
        list(pool.map(try_sliders, pages_for(sample)))


def open_every_view(caller):
    for view, _ in caller.controls("tabs", "toolbar")["view"]["options"]:
        caller.set("view", view, "toolbar", dragging=view == "tune")
        assert not caller.problem, view
        for step, _ in caller.controls("tabs", "stepper").get("chapter", {}).get("options", ()):
            assert not caller.set("chapter", step, "stepper").problem, (view, step)
    caller.set("view", "explore", "toolbar")


def try_awkward_page(caller, size):
    assert not caller.problem, caller.link
    caller.send("pictures", figure="scatter", gesture="click", row=0, x=0, y=0).wait()
    open_every_view(caller)
    for setting, value in EXTREMES.items():
        if setting in caller.controls("slider") | caller.controls("select"):
            assert len(caller.set(setting, value).labels) == size, (caller.link, setting)


@pytest.mark.parametrize("name", awkward_points())
def test_awkward_inputs_get_a_picture_on_every_page(server, name):
    points = awkward_points()[name]
    bags = np.arange(len(points)) * 2 // 3

    def try_points():
        with Caller(server.url, "data") as caller:
            caller.upload("awkward.csv", as_csv(points, {}))
            for page in ("", "smmp", "lgc"):
                try_awkward_page(caller.go_to(page), len(points))

    with ThreadPoolExecutor(1) as pool, Caller(server.url, "data") as caller:
        meanwhile = pool.submit(try_points)
        caller.upload("awkward.csv", as_csv(points, {}))
        try_awkward_page(caller.go_to("spectral"), len(points))
        try_awkward_page(caller.set("variant", "feedback"), len(points))
        caller.go_to("smdp").upload("bags.csv", as_csv(points, {"bag": bags}))
        try_awkward_page(caller, bags.max() + 1)
        meanwhile.result()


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
