"""Second thoughts, stale buttons and failures cost the user nothing, and are put into words."""

import sys

from tests.browser.caller import Caller
from tests.browser.server import serving

# A server whose Starlette has lost an attribute, and whose curves need more memory than there is.
AILING = """
import runpy, numpy
from starlette.formparsers import MultiPartParser
from peakscope.evaluation import sweeps

del MultiPartParser.spool_max_size
sweeps._sweep = lambda *_, **__: numpy.empty(2**60, "int8")
runpy.run_module("peakscope", run_name="__main__")
"""


def test_moved_internals_and_a_lack_of_memory_are_said_on_the_page(tmp_path):
    (script := tmp_path / "ailing.py").write_text(AILING)
    with serving(command=(sys.executable, script)) as server, Caller(server.url) as caller:
        assert "Peakscope cannot keep uploads off the disk" in caller.problem
        assert "The memory ran out" in caller.problem
        assert len(set(caller.set("n_clusters", 4).labels)) == 4


def test_settings_outlive_another_stroke(server):
    stroke = {"figure": "canvas", "gesture": "stroke", "path": [[1, 1], [4, 4]]}
    with Caller(server.url, "data") as caller:
        caller.set("view", "paint", "toolbar").send("canvas", **stroke).wait()
        before = caller.go_to("").set("n_clusters", 5).labels
        after = caller.go_to("data").send("canvas", **stroke).wait().go_to("").labels
        assert (len(after), len(set(after))) == (2 * len(before), 5)


def test_two_uploads_of_one_name_can_be_told_apart(server):
    with Caller(server.url, "data") as caller:
        for last in (b"3.5", b"4.5"):
            caller.upload("table.csv", b"x,y\n1.5,2.5\n2.5," + last)
        titles = [title for _, title in caller.controls("select", "data")["data"]["options"]]
        assert {"table.csv", "table.csv (2)"} <= set(titles)


def test_a_suggestion_for_other_data_does_not_open(server):
    with Caller(server.url, "compare?sample=moons") as caller:
        caller.set("data", "iris", "data").set("view", "suggest", "toolbar")
        assert "open-0" in caller.controls("button", "suggestions")
        switch = {"target": "data", "name": "data", "value": "moons"}
        caller.send_all(switch, {"target": "suggestions", "name": "open-0", "value": True}).wait()
        assert caller.link == "compare?sample=moons"
