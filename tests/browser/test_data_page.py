"""Uploads: how they are read, whose they are, and what happens to bad ones."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.io import savemat
from scipy.spatial.distance import pdist, squareform

from peakscope import load
from peakscope.data.samples import sample_path
from tests.browser.server import serving

KEEP_SOCKET = """WebSocket = class extends WebSocket {
    constructor(...given) { super(...given); window.line = this; }
}"""
MARKUP = '![x](http://127.0.0.1:9/a.png) <img src="http://127.0.0.1:9/b"> $a^2$ **"b"** &amp;'


def test_reading_choices_can_be_changed(visit):
    visitor = visit("data").upload(sample_path("iris"))
    assert "150 rows with 4 features, in 3 classes" in visitor.text
    visitor.page.get_by_label("Role of species").select_option("describes")
    assert "and no labels" in visitor.settle().text
    visitor.press("Colour by species")
    assert "coloured by species" in visitor.figure("overview").inner_text()
    before = visitor.read("overview", "plot.ranges")
    assert visitor.choose("scaling", "minmax").read("overview", "plot.ranges") != before
    assert "in 3 classes" in visitor.press("Read it automatically").text
    for column in ("sepal length (cm)", "sepal width (cm)"):  # The second does not wait.
        visitor.page.get_by_label(f"Role of {column}").select_option("describes")
    assert "with 2 features" in visitor.settle().text
    visitor.page.get_by_label("Type of species").select_option("number")
    assert "holds no numbers" in visitor.settle().text
    assert visitor.page.get_by_label("Type of species").input_value() == "category"


def test_scores_name_a_label_that_was_guessed(visit):
    visitor = visit()
    assert "true classes" not in visitor.scores
    assert "true classes: “species”" in visitor.upload(sample_path("iris")).scores


def test_an_ambiguous_file_offers_the_choice(visit, tmp_path):
    random, file = np.random.default_rng(0), tmp_path / "two.mat"
    savemat(file, {"first": random.normal(size=(60, 3)), "second": random.normal(size=(70, 3))})
    visitor = visit("data").upload(file)
    visitor.control("answers").get_by_label("Data set").select_option(label="second")
    visitor.settle()
    assert visitor.title("overview") == "70 rows"
    assert visitor.choose("variable", "first").title("overview") == "60 rows"


def test_a_distance_matrix_is_drawn_by_mds(visit, tmp_path):
    file = tmp_path / "distances.txt"
    np.savetxt(file, squareform(pdist(load(sample_path("peaks")).X[:200])))
    visitor = visit().upload(file)
    assert "MDS 1" in visitor.figure("scatter").inner_text()
    assert "MDS 1" in visitor.go_to("Spectral").figure("scatter").inner_text()
    assert "this data is a distance matrix" in visitor.go_to("SMMP").text


def test_a_bad_file_is_explained_and_nothing_is_lost(visit, tmp_path):
    visitor = visit().upload(sample_path("overlapping")).type("n_clusters", 4)
    cut = sample_path("moons").with_suffix(".mat").read_bytes()[:300]
    for name, content, cause in (("empty.csv", b"", "empty"), ("cut.mat", cut, "cut short")):
        (tmp_path / name).write_bytes(content)
        assert cause in visitor.upload(tmp_path / name).control("problem").inner_text()
        assert visitor.title() == "4 clusters"


def test_a_large_file_with_one_changed_cell_gives_the_new_result(visit, tmp_path):
    file = tmp_path / "large.csv"
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(100_000, 2)).round(4), columns=["x", "y"]
    )
    visitor = visit("data")
    for value in (0.5, 70.5):
        table.loc[54_321, "x"] = value
        table.to_csv(file, index=False)
        assert visitor.upload(file).read("overview", "plot.spec.dots[0].x[54321]") == value


def test_an_upload_stays_with_its_tab(visit):
    owner = visit().upload(sample_path("overlapping").with_suffix(".mat"))
    owner.drag(
        [owner.within("decision-graph", 0.02, 0.8), owner.within("decision-graph", 0.99, 0.01)]
    )
    picture, link = owner.picture(), owner.page.url.removeprefix(f"{owner.url}/")

    stranger = visit(link)
    assert "uploads stay with the browser tab" in stranger.text
    assert "overlapping.mat" not in stranger.control("data").inner_text()

    owner.page.reload()
    assert owner.settle().picture() == picture
    owner.open("smmp?sample=rings&n_clusters=4")
    assert owner.title() == "4 clusters"
    assert "overlapping.mat" in owner.control("data").inner_text()


def drop_connection(visitor):
    visitor.page.evaluate(
        "window.dropped = line; line.close(); document.body.dataset.answered = 'false'"
    )
    visitor.page.wait_for_function("line !== dropped && line.readyState === 1")
    visitor.settle()


def test_a_dropped_connection_loses_nothing(visit):
    visitor = visit(script=KEEP_SOCKET)
    drop_connection(visitor.upload(sample_path("overlapping")).type("n_clusters", 4))
    assert visitor.title() == "4 clusters"
    assert visitor.type("n_clusters", 5).title() == "5 clusters"
    assert visitor.control("data").locator("option:checked").inner_text() == "overlapping.csv"


def test_names_show_as_typed_and_cause_no_request(visit, tmp_path):
    moons, file = load(sample_path("moons")), tmp_path / "[a](b) *x* $y$.csv"
    columns = {
        MARKUP: moons.X[:, 0],
        "y": moons.X[:, 1],
        "class": np.where(moons.classes, MARKUP, "b"),
    }
    pd.DataFrame(columns).to_csv(file, index=False)
    visitor = visit("data").upload(file)
    assert file.name in visitor.control("name").inner_text()
    assert visitor.figure("overview").locator(".xtitle").text_content() == MARKUP
    assert MARKUP in visitor.go_to("LGC").figure("scatter").locator(".ps-legend").inner_text()
    assert MARKUP in visitor.click(visitor.at_dot("scatter", 3)).control("portrait").inner_text()
    assert b"$a^2$" in visitor.download(visitor.tool("scatter", "Save as SVG").click)
    visitor.tab("Clusters").tab("Save").go_to("Compare").tab("Experiment").press(
        "Run the experiment"
    )
    assert file.name in visitor.page.locator(".ps-table").first.inner_text()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_narrow_window_needs_no_sideways_scrolling(visit, theme):
    visitor = visit(width=480, height=800, theme=theme)
    for figure in visitor.page.locator(".ps-figure").all():
        box = figure.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 480
    corner = visitor.read("scatter", "plot.raster.context.getImageData(0, 0, 1, 1).data[0]")
    assert (corner > 200) == (theme == "light")


def test_work_outlives_a_session_that_the_server_has_forgotten(visit):
    with serving(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="0") as forgetful:
        visitor = visit("?sample=rings&n_clusters=2", forgetful.url, KEEP_SOCKET)
        drop_connection(visitor.type("n_clusters", 4))
        assert visitor.title() == "4 clusters"
        assert visitor.type("r", 0.05).press("Undo").press("Undo").title() == "2 clusters"


def test_cancel_stops_long_work_and_keeps_the_settings(visit, server):
    visitor = visit("spectral?shape=peaks,600&graph=full&n_clusters=6&view=save")
    with server.stalling("Trying other settings"):
        visitor.control("view").get_by_role("tab", name="Tune").click()
        visitor.control("over").wait_for()  # All else on the tab is out by then.
        visitor.page.get_by_role("button", name="Cancel").click()
        expect(visitor.control("stopped")).to_have_text("The work was stopped.")
        visitor.settle()
    assert visitor.title() == "6 clusters"
    saved = visitor.tab("Save").download(visitor.page.get_by_role("button", name="MATLAB").click)
    assert saved.startswith(b"MATLAB")
