"""The mouse on the pictures."""

import io
import re

import pandas as pd

from peakscope import DensityPeaks, load
from peakscope.data.samples import sample_path

GRAPH = "decision-graph"


def loop(visitor, key, left, top, right, bottom):
    corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top + 0.01)]
    return visitor.drag([visitor.within(key, *corner) for corner in corners])


def test_centres_are_picked_by_box_click_and_threshold_and_undone(visit):
    visitor = visit()
    fitted = DensityPeaks().fit(load(sample_path("peaks")).X)
    second, third = sorted(fitted.delta_, reverse=True)[1:3]
    between = visitor.at(GRAPH, 0.8 * fitted.rho_.max(), (second + third) / 2)

    assert visitor.drag([between, visitor.within(GRAPH, 0.995, 0.01)]).title() == "2 clusters"
    assert "centers=" in visitor.page.url
    farthest_other = int(fitted.delta_.argsort()[-7])
    assert visitor.click(visitor.at_dot(GRAPH, farthest_other)).title() == "3 clusters"
    assert visitor.click(visitor.at_dot(GRAPH, farthest_other)).title() == "2 clusters"
    assert visitor.press("Undo").title() == "3 clusters"
    assert visitor.press("Reset").title() == "6 clusters"

    rule = visitor.at(GRAPH, 5, visitor.read(GRAPH, "plot.spec.rules[1].at"))
    assert visitor.drag([rule, (rule[0], between[1])]).title() == "2 clusters"
    assert "delta_min=" in visitor.page.url

    visitor.tool(GRAPH, "Lasso Select").click()
    assert loop(visitor, GRAPH, 0.7, 0.02, 0.99, 0.85).title() == "6 clusters"


def test_hover_selection_and_click_reach_both_figures(visit):
    visitor = visit()
    fitted = DensityPeaks().fit(load(sample_path("peaks")).X)
    visitor.page.mouse.move(*visitor.at_dot(GRAPH, fitted.centers_[1]))
    assert visitor.read("scatter", "plot.hovered") == fitted.centers_[1]

    outlier = int(fitted.rho_.argmin())
    visitor.page.mouse.move(*visitor.at_dot("scatter", outlier))
    assert visitor.read(GRAPH, "plot.hovered") == outlier
    assert (
        f"{outlier} → {fitted.master_[outlier]} →"
        in visitor.click(visitor.at_dot("scatter", outlier)).text
    )

    visitor.tool("scatter", "Lasso Select").click()
    loop(visitor, "scatter", 0.02, 0.02, 0.5, 0.98)
    lit = "plot.spec.dots[0].opacity.filter((opacity) => opacity === 1).length"
    assert 0 < visitor.read(GRAPH, lit) == visitor.read("scatter", lit) < 1500


def test_zoom_and_colours_survive_a_slider(visit):
    visitor = visit()
    colours = "Array.from(plot.spec.dots[0].codes, (code) => plot.spec.dots[0].palette[code])"
    whole, before = visitor.read("scatter", "plot.ranges"), visitor.read("scatter", colours)
    visitor.drag([visitor.within("scatter", 0.3, 0.3), visitor.within("scatter", 0.6, 0.7)])
    zoomed = visitor.read("scatter", "plot.ranges")
    assert zoomed != whole
    visitor.type("n_clusters", 7).type("r", 0.05)
    assert visitor.read("scatter", "plot.ranges") == zoomed
    assert sum(a == b for a, b in zip(before, visitor.read("scatter", colours), strict=True)) > 1300
    visitor.tool("scatter", "Show everything").click()
    assert visitor.read("scatter", "plot.ranges") == whole


def test_lgc_spreads_typed_classes_on_unlabelled_data_and_a_reload_keeps_them(visit, tmp_path):
    moons, file = load(sample_path("moons")), tmp_path / "plain.csv"
    pd.DataFrame(moons.X, columns=["x", "y"]).to_csv(file, index=False)
    visitor = visit("lgc").upload(file)
    assert "this data has none" in visitor.text
    for name, row in (("top <b>", moons.X[:, 1].argmax()), ("下", moons.X[:, 1].argmin())):
        visitor.type("new-class", name).click(visitor.at_dot("scatter", row))
    assert visitor.title() == "2 classes"
    assert visitor.read("scatter", "plot.spec.markers[1].texts") == ["label this next"]
    assert visitor.page.url.endswith("?own=1")

    visitor.page.reload()
    saved = visitor.settle().download(
        visitor.page.get_by_role("button", name="Download labels").click
    )
    table = pd.crosstab(pd.read_csv(io.BytesIO(saved))["cluster"], moons.y)
    assert set(table.index) == {"top <b>", "下"}
    assert table.max(axis=1).sum() > 0.95 * len(moons.X)

    loop(visitor, "scatter", 0.02, 0.7, 0.98, 0.98)
    assert visitor.read("scatter", "plot.spec.markers[0].x.length") > 20
    visitor.page.get_by_role("button", name="Watch it spread").click()
    # The frames pass by themselves, so any from the third on will do.
    visitor.page.get_by_text(re.compile(r"Iteration ([2-9]|\d\d)|The limit")).wait_for()


def test_a_bag_shows_its_instances_and_new_bags_are_classified(visit):
    visitor = visit("smdp?sample=point_bags")
    visitor.click(visitor.at_dot("scatter", 5))
    assert visitor.title("instances").startswith("Instances of bag")
    assert "Nearest representatives" in visitor.text
    visitor.tab("New bags").upload(sample_path("digit_bags"), where="stMain")
    assert "lacks the columns" in visitor.text
    visitor.upload(sample_path("point_bags"), where="stMain")
    saved = visitor.download(visitor.page.get_by_role("button", name="Predictions").click)
    predicted = pd.read_csv(io.BytesIO(saved))["predicted"]
    assert (len(predicted), predicted.nunique()) == (load(sample_path("point_bags")).size, 2)


def test_feedback_takes_targets_from_a_column_or_a_lasso(visit):
    visitor = visit("spectral?sample=genes").tab("With feedback")
    by_itself = visitor.picture()
    assert visitor.choose("targets", "None").picture() != by_itself
    visitor.choose("targets", "disease")
    assert visitor.title().startswith("Weighted mean")
    assert visitor.title("median").startswith("Median")
    assert visitor.figure("counts").is_visible()
    marked = visitor.read("scatter", "plot.spec.markers[0].x.length")
    assert (
        loop(visitor, "scatter", 0.02, 0.02, 0.98, 0.5).read(
            "scatter", "plot.spec.markers[0].x.length"
        )
        > marked
    )
    visitor.tab("Candidates")
    ranking = pd.read_csv(
        io.BytesIO(visitor.download(visitor.page.get_by_role("button", name="Ranking").click))
    )
    assert len(ranking) == 300
    assert ranking["frequency"].is_monotonic_decreasing


def test_a_heat_map_click_moves_the_sliders_and_is_marked(visit):
    visitor = visit("?view=tune").press("Pin to compare")
    visitor.click(visitor.at("heat-map", 3, 2))
    assert visitor.value("r") == visitor.read("heat-map", "plot.spec.layout.xaxis.ticktext[3]")
    assert "chosen by looking at the true labels" in visitor.scores
    assert "changed since the pinned result" in visitor.scores
    assert "chosen by looking" not in visitor.press("Reset").scores


def test_painted_and_generated_data_can_be_clustered(visit):
    visitor = visit("data").tab("Paint")
    visitor.drag([visitor.at("canvas", 2, 2), visitor.at("canvas", 2, 7)]).tab("Group 2")
    visitor.drag([visitor.at("canvas", 12, 2), visitor.at("canvas", 13, 7)])
    assert "ARI\n1.000" in visitor.go_to("Spectral").type("n_clusters", 2).scores

    visitor.go_to("Data").tab("Make shapes").tab("Spirals").type("size", 450)
    assert visitor.title("overview") == "450 rows"
    assert "shape=spirals,450," in visitor.go_to("SMMP").page.url
