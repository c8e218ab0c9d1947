"""After any gesture the screen, the download, the link, the scene and the library agree.

For a long run, name the seeds and the steps of each: PEAKSCOPE_SEEDS=10-49 PEAKSCOPE_STEPS=100.
"""

import io
import os
from functools import cache
from urllib.parse import parse_qs

import numpy as np
import pandas as pd
import pytest

from peakscope.data.export import export
from peakscope.data.loading import read
from peakscope.evaluation.outcome import result_columns
from peakscope.evaluation.scene import Scene
from peakscope.methods.registry import method_named
from peakscope.runtime.stages import StageCache, remembering
from tests.browser.caller import Caller
from tests.pages.wandering import Wanderer, controls_of, figures_of

FIRST_SEED, LAST_SEED = map(int, os.environ.get("PEAKSCOPE_SEEDS", "0-2").split("-"))
IS_LONG_RUN = "PEAKSCOPE_SEEDS" in os.environ
STEPS = int(os.environ.get("PEAKSCOPE_STEPS", "10"))
STARTS = (
    "?sample=iris",
    "lgc?sample=moons",
    "smmp?sample=rays&view=clusters",
    "smdp?sample=point_bags",
    "spectral?sample=iris",
    "?sample=customers&view=clusters",
    "spectral?sample=genes&method=feedback",
    "data?sample=customers",
    "lessons",
)
LABELS = "Download labels"
LIBRARY_STAGES = StageCache()


def drawn(caller):
    """The place and the colour of every dot, by figure."""
    return {
        (figure["key"], layer): (dots["x"], dots["y"], colours(dots))
        for _, figure in figures_of(caller)
        for layer, dots in enumerate(figure["dots"])
    }


def colours(dots):
    palette, codes = np.array(dots["palette"]), dots["codes"]
    return palette[:1] if codes is None else np.where(codes < 0, "", palette[codes % len(palette)])


def chosen(caller):
    """What every control that the user can set shows."""
    return {
        (panel, control["name"]): control.get("value", control.get("chosen"))
        for panel, control in controls_of(caller)
        if control["type"] in ("slider", "select", "toggle", "tabs")
    }


def screen(caller):
    return {"link": caller.link, "dots": drawn(caller), "controls": chosen(caller)}


def clusters_in(file):
    return pd.read_csv(io.BytesIO(file), dtype=str, keep_default_na=False)["cluster"].to_numpy()


def check_undo_then_redo(caller):
    if not caller.controls("button", "history")["undo"]["disabled"]:
        before = screen(caller)
        caller.set("undo", True, "history").set("redo", True, "history")
        np.testing.assert_equal(screen(caller), before, "Undo then Redo")


def check_link(caller, labels_file):
    if not parse_qs(caller.parts["answer"]["address"]).keys() & {"own", "partial"}:
        with Caller(caller.url, caller.link) as other:
            assert not other.problem
            assert other.link == caller.link
            here, there = drawn(caller), drawn(other)
            for figure in here.keys() & there.keys():  # A clicked row has a card of its own.
                np.testing.assert_equal(there[figure], here[figure], f"the link's {figure}")
            assert other.download(LABELS) == labels_file, "the link's labels"


def saved_scene(caller, files):
    """With the file that it needs, if it needs one. Both join the `files` that may be uploaded."""
    (view,) = caller.controls("tabs", "toolbar")["view"]["chosen"]
    for panel, control in controls_of(caller):
        if control["type"] == "presenter" and control["value"]:  # That view has no Save tab.
            caller.set(control["name"], False, panel)
    caller.set("view", "save", "toolbar")
    buttons = caller.controls("download", "save-scene")
    content, *made = (caller.download(label, "save-scene") for label in buttons)
    caller.set("view", view, "toolbar")
    scene = Scene.from_json(content)
    data = None if scene.sample else made[0] if made else files[scene.data.name]
    files |= {"scene.json": content} | ({scene.data.name: data} if data else {})
    return content, scene, data


@cache
def _parsed(name, content):
    return content and read(name, content)


def check_scene_and_library(caller, files, labels_file):
    content, scene, data = saved_scene(caller, files)
    with Caller(caller.url, "lessons") as other:
        if data:
            other.upload(scene.data.name, data)
        other.upload("scene.json", content)
        np.testing.assert_equal(
            clusters_in(other.download(LABELS)), clusters_in(labels_file), "the scene's labels"
        )
    with remembering(LIBRARY_STAGES):
        dataset = scene.dataset(_parsed(scene.data.name, data))
        result = method_named(scene.method).run(dataset, **scene.settings)
        columns = result_columns(result, scene.edits)
    np.testing.assert_equal(
        clusters_in(export(dataset, columns, "csv")), clusters_in(labels_file), "the library's"
    )
    return columns["cluster"]


def check_screen(caller, clusters):
    """Classes are drawn by number and saved by name, so it is the grouping that must agree."""
    if "pictures" in caller.parts and chosen(caller).get(("toolbar", "colour")) == "cluster":
        for dots in caller.parts["pictures"]["figures"][0]["dots"][:1]:
            np.testing.assert_equal(
                pd.factorize(dots["codes"])[0], pd.factorize(clusters.astype(str))[0], "the screen"
            )


@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_everything_agrees_after_every_gesture(server, seed):
    wanderer, checked = Wanderer(server, STARTS[seed % len(STARTS)], seed, IS_LONG_RUN), None
    try:
        for _ in range(STEPS):
            wanderer.step()
            caller = wanderer.caller
            if wanderer.cancelled:  # Any further gesture would set the work going again.
                continue
            if "download" in caller.parts:
                labels_file = caller.download(LABELS)
                if checked != (checked := (caller.link, labels_file)):
                    check_link(caller, labels_file)
                    clusters = check_scene_and_library(caller, wanderer.files, labels_file)
                check_screen(caller, clusters)
            check_undo_then_redo(caller)
    except Exception as error:
        error.add_note("\n".join(["After these steps:", *wanderer.steps, server.output[-3000:]]))
        raise
    finally:
        wanderer.caller.close()


def test_everything_agrees_after_cancel_and_resume(server):
    with Caller(server.url, "smmp?sample=iris&n_clusters=3") as caller:
        before = screen(caller)
        with server.stalling("Running"):
            caller.send("settings", name="n_clusters", value=2).cancel()
        assert "The settings from before are back" in caller.problem
        assert chosen(caller)["settings", "n_clusters"] == 3
        np.testing.assert_equal(screen(caller.set("resume", True, "stopped")), before)
        check_link(caller, caller.download(LABELS))


def test_a_link_to_the_steps_holds_the_clicked_bag(server):
    with Caller(server.url, "smdp?sample=point_bags") as caller:
        caller.send("pictures", figure="scatter", gesture="click", row=7, x=0, y=0).wait()
        caller.set("view", "steps", "toolbar")
        assert parse_qs(caller.parts["answer"]["address"])["row"] == ["7"]
        with Caller(server.url, caller.link) as other:
            np.testing.assert_equal(drawn(other), drawn(caller))
