"""What leaves the app is what is on show, and no work is lost."""

import io
from urllib.parse import parse_qs

import numpy as np
import pandas as pd
import pytest
import requests

from pages.parts.shell.messages import in_screen_words
from peakscope.runtime import memory
from tests.browser.caller import Caller

EVERYWHERE = [[-1e9, -1e9], [1e9, -1e9], [1e9, 1e9], [-1e9, 1e9]]
TABLE = "a,b,c,kind\n" + "".join(
    f"{i}.5,{i * i % 7}.1,{i % 5}.2,{'xy'[i % 2]}\n" for i in range(30)
)


def setting(name, value, panel="settings"):
    return {"target": panel, "name": name, "value": value}


def link(caller):
    return caller.parts["answer"]["address"]


def colours(caller):
    dots = caller.parts["pictures"]["figures"][0]["dots"][0]
    return np.array(dots["palette"])[dots["codes"]]


def box(caller, path):
    return caller.send("pictures", figure="decision-graph", gesture="select", path=path).wait()


def test_a_download_has_the_gestures_before_it_and_not_those_after(server):
    with Caller(server.url) as caller:
        saved = caller.download(
            "Download labels", after=[setting("n_clusters", 9)], before=[setting("n_clusters", 2)]
        )
        assert pd.read_csv(io.BytesIO(saved))["cluster"].nunique() == 9
        assert len(set(caller.labels)) == 2


def test_a_link_gives_the_same_colours_whatever_the_path(server):
    with Caller(server.url) as caller:
        for count in (2, 1, 12, 6):
            caller.set("n_clusters", count)
        box(caller, [[-9, -9], [-8, -9], [-8, -8]])
        assert len(set(caller.labels)) == 6
        with Caller(server.url, f"?{link(caller)}") as other:
            np.testing.assert_array_equal(colours(other), colours(caller))


def test_picks_follow_their_peaks_and_can_be_dropped(server):
    with Caller(server.url) as caller:
        centres = caller.parts["pictures"]["figures"][1]["markers"][0]
        x, y = 0.99 * centres["x"].min(), 0.99 * centres["y"].min()
        before = colours(box(caller, [[x, y], [1e9, y], [1e9, 1e9], [x, 1e9]]))
        assert caller.controls("text")["picked"]["value"] == "6 centres picked by hand"
        caller.set("r", 0.8 * caller.parts["answer"]["chosen"]["r"])
        assert np.mean(colours(caller) == before) > 0.95
        with Caller(server.url, f"?{link(caller)}") as other:
            np.testing.assert_array_equal(other.labels, caller.labels)
        assert "centers" not in link(caller.set("drop-picks", True))


def test_a_lesson_opens_clean_and_undo_and_redo_cover_it(server):
    with Caller(server.url, "lessons") as caller:
        caller.set("decision-graph", True, "course").set("close", True, "lesson").set(
            "n_clusters", 3
        )
        caller.set("decision-graph", True, "course")  # No longer on show.
        for _ in range(2):
            caller.set("undo", True, "history")
        assert "lesson" in caller.parts
        assert len(set(caller.labels)) == 10
        caller.set("redo", True, "history").set("redo", True, "history")
        assert "lesson" not in caller.parts
        assert len(set(caller.labels)) == 3


def test_reset_keeps_hand_labels_and_a_typed_class_counts_at_once(server):
    click = {"target": "pictures", "figure": "scatter", "gesture": "click", "x": 0, "y": 0}
    with Caller(server.url, "lgc?sample=moons&alpha=0.5") as caller:
        caller.send_all(setting("new-class", "cat"), {**click, "row": 3}).wait()
        kept = parse_qs(link(caller.set("reset", True)))
        assert '"cat":"3"' in kept["given"][0]
        assert "alpha" not in kept


def test_a_painting_survives_clear_and_what_is_shown_is_clustered(server):
    stroke = {"target": "canvas", "figure": "canvas", "gesture": "stroke", "path": [[1, 1], [4, 4]]}
    with Caller(server.url, "data") as caller:
        caller.set("view", "paint", "toolbar").send_all(stroke, stroke).wait()
        title = caller.parts["canvas"]["figures"][0]["title"]
        assert caller.set("clear", True, "paint-settings").controls("button", "toolbar")["onward"][
            "disabled"
        ]
        assert caller.set("undo", True, "history").parts["canvas"]["figures"][0]["title"] == title
        assert (
            caller.set("data", "iris", "data").parts["overview"]["figures"][0]["title"]
            == "150 rows"
        )


def test_a_scene_waits_through_a_wrong_file(server):
    with Caller(server.url) as author, Caller(server.url) as reader:
        author.upload("a %22q%22.csv", TABLE.encode()).set("n_clusters", 4)
        scene = author.set("view", "save", "toolbar").download("Download scene", "save-scene")
        assert rb"a \"q\".csv" in scene
        assert (
            "other data"
            in reader.upload("s.json", scene).upload("b.csv", b"x,y\n1.5,2.5\n3.5,1.5\n").problem
        )
        assert len(set(reader.upload("a.csv", TABLE.encode()).labels)) == 4


def test_a_page_whose_upload_the_server_has_lost_says_so(server):
    with Caller(server.url) as caller:
        old = {"token": "from before the restart"}
        hello = {"target": "hello", "address": "own=1"}
        caller.send_all(setting("n_clusters", 2) | old, hello | old).wait()
        assert "Upload the file to go on" in caller.problem
        assert len(set(caller.labels)) == 6


def test_cancelled_suggestions_stay_stopped(server):
    with Caller(server.url, "compare?sample=iris") as caller:
        caller.set("view", "experiment", "toolbar").set("data", "digits", "data")
        with server.stalling("Ranking methods"):
            caller.send("toolbar", name="view", value="suggest").cancel()
        assert "suggest" in caller.set("data", "digits", "data").controls("button", "suggestions")


def test_a_name_that_is_not_listed_gets_a_page_that_names_the_setting(server):
    with requests.Session() as http:
        http.trust_env, http.headers["Accept"] = False, "text/html"
        direct = http.get(server.url, headers={"Host": "class.example"})
        proxied = http.get(server.url, params={"peakscope-host": "class.example"})
        for refusal in (direct, proxied):
            assert "STREAMLIT_SERVER_ALLOWED_HOSTS=class.example" in refusal.text
        assert "peakscope-host" in http.get(server.url).text


def test_errors_name_controls_and_leave_the_users_text():
    said = in_screen_words("n_clusters is too high for “n_clusters”; set footer.", "density_peaks")
    assert said == "Clusters is too high for “n_clusters”; set Footer rows."


def test_jobs_share_a_containers_memory(tmp_path, monkeypatch):
    files = {"max": "100000000", "current": "60000000", "stat": "anon 1\ninactive_file 40000000\n"}
    for name, text in files.items():
        (tmp_path / f"memory.{name}").write_text(text)
    monkeypatch.setattr(memory, "CONTROL_GROUP", tmp_path)
    with memory.sharing_memory():
        memory.require_memory(5e7, "The first", "")
        with memory.sharing_memory(), pytest.raises(ValueError, match="The second"):
            memory.require_memory(5e7, "The second", "")
    memory.require_memory(5e7, "A later one", "")
