"""Each method's page: a file goes in, a slider moves, and results come out."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from peakscope import DensityPeaks, load
from peakscope.data.samples import sample_path

UPLOADS = [
    ("Density peaks", "overlapping", "n_clusters", 0.6),
    ("SMMP", "rings", "n_clusters", 0.7),
    ("Spectral", "spirals", "n_clusters", 0.5),
    ("LGC", "overlapping", "labels_per_class", 0.9),
    ("SMDP", "digit_bags", "u", 0.03),
]


def test_the_app_opens_on_a_picture_that_fits_a_projector(visit):
    visitor = visit()
    assert visitor.title() == "6 clusters"
    assert "ARI" in visitor.scores
    for key in ("scatter", "decision-graph", "sorted-lambda", "curve-r"):
        box = visitor.figure(key).bounding_box()
        assert box["y"] + box["height"] <= 768


@pytest.mark.parametrize(("page", "sample", "slider", "share"), UPLOADS)
def test_a_slider_changes_the_picture_and_the_score_of_an_upload(
    visit, page, sample, slider, share
):
    file = sample_path(sample).with_suffix(".mat")
    visitor = visit().upload(file).go_to(page)
    picture, scores = visitor.picture(), visitor.scores
    visitor.slide(slider, share)
    assert visitor.picture() != picture
    assert visitor.scores != scores
    assert visitor.page.locator('[data-figure^="curve-"]').count() >= 1
    for element in visitor.page.locator(".ps-figure, .ps-slider:visible").all():
        box = element.bounding_box()
        assert box["y"] + box["height"] <= 768

    saved = visitor.download(visitor.page.get_by_role("button", name="Download labels").click)
    table = pd.read_csv(io.BytesIO(saved))
    assert len(table) == len(load(file).X)
    assert table["cluster"].nunique() > 1

    visitor.tab("Step through")
    for chapter in visitor.control("chapter").get_by_role("tab").all_inner_texts():
        visitor.tab(chapter)
        expect(visitor.page.locator(".katex")).to_have_count(1)
        assert visitor.page.locator(".ps-figure").count() >= 1
    assert visitor.tab("Tune").figure("heat-map").is_visible()
    assert visitor.tab("Clusters").figure("confusion").is_visible()
    # Streamlit fetches the code that draws a code block only when it first needs it.
    expect(visitor.tab("Save").page.locator("code")).to_contain_text("from peakscope import")


def test_the_picture_changes_while_the_button_is_still_down(visit):
    visitor = visit()
    mouse = visitor.page.mouse
    mouse.move(*visitor.on_slider("n_clusters", 0.2))
    mouse.down()
    titles = set()
    for share in (0.4, 0.6, 0.8):
        mouse.move(*visitor.on_slider("n_clusters", share))
        titles.add(visitor.settle().title())
    mouse.up()
    assert len(titles) == 3
    assert visitor.settle().press("Undo").title() == "6 clusters"


def test_sliders_take_keys_and_typed_values(visit):
    visitor = visit()
    visitor.control("n_clusters").locator("input[type=range]").press("ArrowRight")
    assert visitor.settle().title() == "7 clusters"
    visitor.type("r", "0,0123")
    saved = visitor.download(visitor.page.get_by_role("button", name="Download labels").click)
    expected = DensityPeaks(n_clusters=7, r=0.0123).fit_predict(load(sample_path("peaks")).X)
    np.testing.assert_array_equal(pd.read_csv(io.BytesIO(saved))["cluster"], expected)

    assert "Cut-off r must be a number, above 0" in visitor.type("r", "-1").text
    assert (visitor.value("r"), visitor.title()) == ("0.0123", "7 clusters")

    visitor.page.keyboard.press("Control+z")
    assert "r=" not in visitor.settle().page.url
    visitor.page.keyboard.press("Control+Shift+z")
    assert visitor.settle().value("r") == "0.0123"
    automatic = visitor.press("Reset").value("n_clusters")
    assert f"n_clusters={automatic}" in visitor.type("n_clusters", automatic).page.url


def test_a_link_reproduces_a_scene(visit):
    first = visit().choose("data", "Rings").go_to("Spectral").type("n_clusters", 4).type("k", 7)
    first.choose("colour", "Mistakes")
    second = visit(first.page.url.removeprefix(f"{first.url}/"))
    assert (second.title(), second.value("k")) == ("4 clusters", "7")
    assert second.picture() == first.picture()


def test_settings_survive_a_change_of_page(visit):
    visitor = visit("?sample=iris&n_clusters=5").go_to("SMMP").go_to("Density peaks")
    assert visitor.title() == "5 clusters"
    assert "sample=iris" in visitor.page.url


@pytest.mark.parametrize(
    "query",
    [
        "sample=../../app",
        "r=wide",
        "centers=0-99999999999",
        "shape=moons,1e9",
        "sample=iris&reading=[1",
    ],
)
def test_a_bad_link_is_explained(visit, query):
    visitor = visit(f"?{query}")
    assert "Part of this link cannot be used" in visitor.text
    assert visitor.figure("scatter").is_visible()


def test_the_wrong_kind_of_data_has_a_way_forward(visit):
    visitor = visit("smdp")
    assert "SMDP works on bags" in visitor.text
    assert "±" in visitor.press("Use the sample “Bags of digits”").scores
    assert "this data is bags" in visitor.go_to("SMMP").text
    assert "bags" in visitor.press("Open it in SMDP").title()


def test_figures_curves_and_sheets_are_saved(visit, tmp_path):
    visitor = visit("?view=save")
    sheet = visitor.download(visitor.page.get_by_role("button", name="Excel").click)
    (tmp_path / "saved.xlsx").write_bytes(sheet)
    assert len(load(tmp_path / "saved.xlsx").table["cluster"].levels) == 6
    visitor.tab("Explore")
    assert visitor.download(visitor.tool("scatter", "Save as PNG").click).startswith(b"\x89PNG")
    assert (
        "density ρ"
        in visitor.download(visitor.tool("decision-graph", "Save as SVG").click).decode()
    )
    curve = pd.read_csv(io.BytesIO(visitor.download(visitor.tool("curve-r", "Save as CSV").click)))
    assert list(curve) == ["cut-off r", "ARI"]
    assert curve["ARI"].max() > 0.9


def test_a_scene_opens_with_its_own_data_only(visit, tmp_path):
    author = visit().upload(sample_path("overlapping").with_suffix(".mat")).type("n_clusters", 5)
    picture, scene = author.picture(), tmp_path / "scene.json"
    scene.write_bytes(
        author.tab("Save").download(author.page.get_by_role("button", name="Scene").click)
    )
    assert json.loads(scene.read_text())["version"] == 2

    reader = visit("smmp").upload(scene)
    assert "needs its data file" in reader.text
    assert "made from other data" in reader.upload(sample_path("moons")).text
    reader.upload(scene, sample_path("overlapping").with_suffix(".mat"))
    assert reader.title() == "5 clusters"
    assert reader.read("scatter", "Array.from(plot.spec.dots[0].codes)") == author.tab(
        "Explore"
    ).read("scatter", "Array.from(plot.spec.dots[0].codes)")
    assert author.picture() == picture


def test_many_features_are_drawn_in_several_ways(visit):
    visitor = visit("?sample=iris")
    assert "Embedding 1" in visitor.figure("scatter").inner_text()
    visitor.choose("show", "Two columns")
    assert load(sample_path("iris")).feature_names[0] in visitor.figure("scatter").inner_text()
    assert "PC 1" in visitor.choose("show", "PCA").figure("scatter").inner_text()
    assert visitor.choose("show", "3-D").read("scatter-3d", "plot.graph.data[0].z.length") == 150
