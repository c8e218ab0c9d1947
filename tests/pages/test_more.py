"""The plain pages under More: scikit-learn's methods and a plug-in's."""

import json
from urllib.parse import urlencode

import pytest

from peakscope.cli.main import main
from peakscope.data.samples import load_sample
from peakscope.evaluation.scene import Scene
from peakscope.methods.registry import METHODS
from tests.browser.caller import Caller
from tests.browser.server import serving


@pytest.mark.parametrize("key", [key for key, listing in METHODS.items() if listing.more_title])
def test_each_has_a_page_with_a_curve(server, key):
    with Caller(server.url, f"{key}?sample=iris") as caller:
        assert not caller.problem
        assert caller.parts["answer"]["address"] == "sample=iris"
        assert caller.parts["curves"]["figures"]
        assert len(caller.labels) == 150


PLUGIN = """
import threading

import numpy as np

from peakscope import register

def slices(X, n_clusters=3, step=1.0, method="rank"):
    labels = X[:, 0].argsort().argsort() * n_clusters // len(X)
    return np.where(np.arange(len(X)) < 10 * step, -1, labels)

def broken(X):
    if X.shape[1] > 2:
        threading.Event().wait()
    raise RuntimeError("no luck")

ranges = {"n_clusters": (2, 4), "step": (0.0, 2.0), "method": ["rank", "other"]}
register(slices, "slices", ranges, title="*My* slices")
register(broken, "broken")
"""


@pytest.fixture(scope="module")
def with_plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "mine.py"
    path.write_text(PLUGIN)
    with serving("--plugin", path) as server:
        yield server
        assert "Traceback" not in server.output, server.output


def test_a_plugin_has_live_sliders_a_heat_map_profiles_links_and_scenes(with_plugin):
    with Caller(with_plugin.url, "slices?sample=moons") as caller:
        caller.move("n_clusters", 4).wait().set("step", 0.5).set("method", "other")
        labels, link = caller.labels.tolist(), caller.parts["answer"]["address"]
        assert labels[:6].count(-1) == 5
        assert caller.parts["pictures"]["figures"][0]["title"] == "4 clusters"
        assert caller.set("view", "tune", "toolbar").parts["heat"]["figures"]
        assert not caller.set("view", "clusters", "toolbar").problem
        buttons = caller.set("view", "save", "toolbar").controls("download", "save-scene")
        scene = caller.download(next(iter(buttons)), "save-scene")
    with Caller(with_plugin.url, f"slices?{link}") as caller:
        assert (caller.problem, caller.labels.tolist()) == ("", labels)
    with Caller(with_plugin.url) as caller:
        assert caller.upload("scene.json", scene).labels.tolist() == labels


def test_a_plugins_error_is_its_own_and_stops_nothing_else(with_plugin):
    with Caller(with_plugin.url, "broken?sample=moons") as caller:
        assert caller.problem == "broken failed. It raised RuntimeError: no luck"
    with Caller(with_plugin.url, "compare?sample=moons") as caller:
        counts = {row[0]: row[1] for row in caller.controls("table", "compared")["scores"]["rows"]}
        assert (counts.pop("broken"), counts["*My* slices"]) == ("–", "3")
        assert all(count.isdecimal() for count in counts.values())
        assert "no luck" in caller.controls("text", "compared")["error-broken"]["value"]


def test_compare_fills_in_while_a_plugin_hangs_and_cancel_keeps_the_rest(with_plugin):
    def unfinished():
        hints = {tile["title"]: tile["hint"] for tile in caller.parts["tiles"]["figures"]}
        return {title: hint for title, hint in hints.items() if hint in ("waiting…", "stopped")}

    with Caller(with_plugin.url, "compare?sample=moons") as caller:
        caller.send("data", name="data", value="iris").wait(until="tiles")
        while unfinished() != {"broken": "waiting…"}:
            caller.wait(until="tiles")
        caller.cancel()
        assert unfinished() == {"broken": "stopped"}


def test_no_upload_link_scene_or_plan_brings_code(server, tmp_path):
    mark, code = tmp_path / "ran", tmp_path / "code.py"
    code.write_text(f"open({str(mark)!r}, 'w').close()\n{PLUGIN}")
    scene = json.loads(Scene.of(load_sample("iris"), "dp", {}).to_json())
    link = urlencode({"sample": "iris", "plugin": code, "method": code})
    with Caller(server.url, f"kmeans?{link}") as caller:
        caller.upload("code.py", code.read_bytes())
        for method in ("slices", str(code), "code:slices"):
            naming = json.dumps(scene | {"method": method}).encode()
            assert "There is no method" in caller.upload("scene.json", naming).problem
        caller.upload("scene.json", json.dumps(scene | {"plugin": str(code)}).encode())
    plan = tmp_path / "plan.toml"
    for first_line in ('plugin = "code.py"', ""):
        plan.write_text(f'{first_line}\n[[data]]\nsample = "iris"\n[[method]]\nmethod = "code.py"')
        assert main(["experiment", str(plan)]) == 1
    assert not mark.exists()
