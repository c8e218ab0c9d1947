"""The Compare page, without a browser."""

import numpy as np
import pandas as pd

from tests.browser.caller import Caller


def tiles(caller):
    return {figure["title"]: figure["dots"][0] for figure in caller.parts["tiles"]["figures"]}


def test_a_tile_has_the_clusters_colours_and_space_of_its_page(server):
    with Caller(server.url, "compare?sample=iris") as caller:
        link = caller.set("count", 4, "compare-settings").parts["answer"]["address"]
    with Caller(server.url, f"compare?{link}") as caller:
        tile, remarks = tiles(caller)["SMMP"], caller.controls("text", "compared").values()
    with Caller(server.url, "smmp?sample=iris&n_clusters=4") as caller:
        page = caller.parts["pictures"]["figures"][0]["dots"][0]
    assert tile["codes"].tolist() == page["codes"].tolist()
    assert tile["palette"] == page["palette"]
    assert any("SMMP" in each["label"] and "embedding" in each["value"] for each in remarks)


def test_a_column_stands_as_a_result_and_stops_being_a_feature(server):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=[*"abc"])
    frame.insert(1, "from_r", [-1, 1, 2] * 20)
    with Caller(server.url, "compare") as caller:
        caller.upload("mine.csv", frame.to_csv(index=False).encode())
        assert "the 4 features" in str(caller.parts["compared"])
        caller.set("add-column", "from_r", "compare-settings")
        assert tiles(caller)["from_r"]["codes"].tolist() == [-1, 0, 1] * 20
        assert caller.controls("table", "compared")["scores"]["rows"][-1][:2] == ["from_r", "2"]
        assert "the 4 features" not in str(caller.parts["compared"])
        assert "from_r" not in tiles(caller.set("remove-from_r", True, "compare-settings"))
        assert "from_r" in tiles(caller.set("undo", True, "history"))


def test_an_experiment_shows_parameters_and_ranks_and_gives_its_figures(server):
    with Caller(server.url, "compare?sample=moons") as caller:
        caller.set("view", "experiment", "toolbar")
        form = {"seeds": "1", "data-sets": "rings", "grid-dp": "r = 0.02, 0.05", "choose": "labels"}
        for name, value in (form | {"space": "auto", "run": True}).items():
            caller.set(name, value, "experiment")
        (table,) = caller.controls("table", "report").values()
        assert {"Parameters", "Mean rank"} <= set(table["header"])
        assert "The space was embedding on Iris." in str(caller.parts["report-figures"])
        assert b"Friedman" in caller.download("Download the diagram as SVG", "report-figures")
        grid = caller.download("Download the grid of scatters as PDF", "report-figures")
        assert grid.startswith(b"%PDF")


def test_a_cancelled_experiment_stays_stopped(server):
    with Caller(server.url, "compare?sample=moons") as caller:
        caller.set("view", "experiment", "toolbar")
        with server.stalling("Running the experiment"):
            caller.send("experiment", name="run", value=True).cancel()
        caller.set("view", "methods", "toolbar").set("view", "experiment", "toolbar")
        assert "report" not in caller.parts
        assert "run" in caller.controls("button", "experiment")


def test_a_legend_picks_a_cluster_out_on_every_tile(server):
    with Caller(server.url, "compare?sample=moons") as caller:
        caller.send("tiles", figure="kmeans", gesture="pick", code=1, adding=False).wait()
        rows = tiles(caller)["k-means"]["codes"] == 1
        assert all(np.array_equal(tile["opacity"] == 1, rows) for tile in tiles(caller).values())
        count = caller.controls("text", "toolbar")["count"]["value"]
        assert count == f"{rows.sum()} rows picked out"
        assert tiles(caller.set("close", True, "toolbar"))["SMMP"]["opacity"] is None
