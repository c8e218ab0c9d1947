"""The manual's example method works everywhere, from its package, its page and one listing."""

import re

import pandas as pd

from tests.browser.caller import Caller
from tests.browser.server import serving
from tests.project_copy import ROOT, ProjectCopy

SCRIPT = """
from peakscope.data.samples import load_sample
from peakscope.evaluation.script import script

print(script(load_sample("iris"), "slices", {"n_clusters": 5}))
"""


def with_slices(folder):
    manual = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("## Adding a method")[1]
    method, page, listing = re.findall(r"^```\w+\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)[:3]
    project = ProjectCopy(folder)
    (package := folder / "core/peakscope/methods/slices").mkdir()
    (package / "__init__.py").touch()
    (package / "method.py").write_text(method, "utf-8")
    (folder / "pages/slices.py").write_text(page, "utf-8")
    project.edit("core/peakscope/methods/registry.py", '    "kmeans"', f'    {listing}    "kmeans"')
    return project


def test_the_manuals_method_reaches_command_scene_script_compare_and_page(tmp_path):
    project = with_slices(tmp_path)
    line = "sample_data/iris.csv --method slices --n-clusters 5 --out a.csv --save-scene scene.json"
    project.python("-m", "peakscope", "cluster", *line.split())
    labels = pd.read_csv(tmp_path / "a.csv")["cluster"]
    assert labels.value_counts().tolist() == [30] * 5

    project.python("-m", "peakscope", "run", "scene.json", "--out", "b.csv")
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()

    script = project.python("-c", SCRIPT)
    assert "class" not in script
    assert re.findall(r"\d", project.python("-c", script)) == list(map(str, labels))

    with serving(**project.environment) as server:
        with Caller(server.url, "slices?sample=iris&n_clusters=4") as caller:
            assert len(set(caller.labels)) == 4
        with Caller(server.url) as caller:
            caller.upload("scene.json", (tmp_path / "scene.json").read_bytes())
            assert caller.labels.tolist() == labels.tolist()
        with Caller(server.url, "compare?sample=iris") as caller:
            rows = caller.controls("table", "compared")["scores"]["rows"]
            assert ["Slices", "3"] in [row[:2] for row in rows]
        assert "Traceback" not in server.output
