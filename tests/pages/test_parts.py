from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.path import Path

from pages.parts.data.changes import choose
from pages.parts.figures.colourings import by_cluster, spotlight
from pages.parts.figures.figure import MOST_IN_3D, Axis, Dots, Figure, Rule, Segments
from pages.parts.figures.matplotlib_file import printed
from pages.parts.figures.plotly_spec import browser_spec
from pages.parts.figures.positions import Positions
from pages.parts.methods.drawing import chain, depths
from pages.parts.server.wire import pack
from pages.parts.shell.sidebar import parsed
from pages.parts.state import address
from pages.parts.state.opening import sources
from pages.parts.state.store import WorkspaceStore
from pages.parts.state.workspace import Workspace
from peakscope.evaluation.drawing.palette import CLUSTERS
from peakscope.geometry.polygon import rows_inside
from peakscope.methods.registry import method_named


def upload(workspace, number):
    sources.open_upload(workspace, f"{number}.csv", f"x,y\n0.5,{number}.5\n1.5,2.5\n".encode())


def test_an_array_travels_once():
    points, labels = np.random.default_rng(0).normal(size=50_000), np.zeros(50_000, int)
    first, held = pack("plot", {"x": points, "codes": labels}, {})
    second, _ = pack("plot", {"x": points, "codes": labels + 1}, held)
    assert 250_000 < len(first) < 251_000
    assert 50_000 < len(second) < 51_000


def test_points_far_from_the_origin_keep_their_digits():
    points = 1e9 + np.random.default_rng(0).normal(size=50_000)
    message, _ = pack("plot", {"x": points}, {})
    np.testing.assert_array_equal(np.frombuffer(message[-points.nbytes :]), points)


@pytest.mark.parametrize("seed", range(5))
def test_a_lasso_holds_what_matplotlib_says(seed):
    random = np.random.default_rng(seed)
    polygon, points = random.random((9, 2)), random.random((40_000, 2))
    expected = np.flatnonzero(Path(polygon).contains_points(points))
    np.testing.assert_array_equal(rows_inside(polygon, *points.T), expected)


def test_depths_count_the_arrows_to_a_root():
    random = np.random.default_rng(0)
    parent, roots = np.r_[-1, random.integers(np.arange(1, 300))], np.array([0, 4, 17])
    expected = [len(chain(row, parent, roots)) - 1 for row in range(300)]
    assert depths(parent, roots).tolist() == expected


def test_picks_and_typed_classes_go_through_an_address():
    first, second, lgc = Workspace(), Workspace(), method_named("lgc")
    sources.open_sample(first, "moons")
    given = {3: "a,b=c", 4: "a,b=c", 5: "a,b=c", 9: '猫 "&'}
    settings = lgc.non_default({"given": given, "alpha": 0.123456789})
    address.follow(second, address.of_scene(first.entry, lgc, settings), "lgc")
    assert second.entry.choices_for("lgc").settings == settings


def test_uploads_stay_even_through_undo():
    workspace = Workspace()
    for number in range(10):
        workspace.begin_step()
        upload(workspace, number)
    workspace.undo()
    assert workspace.entry.title == "8.csv"
    assert {entry.title for entry in workspace.choices.data.values()} == {
        f"{n}.csv" for n in range(10)
    }


def test_a_parked_workspace_goes_to_its_token_alone_and_not_for_ever():
    store = WorkspaceStore()
    workspace = store.open("owner")
    upload(workspace, 1)
    copy = store.hand_over("owner", "second tab")
    copy.use(copy.entry.with_method("dp", settings={"r": 0.5}))
    assert workspace.entry.choices_for("dp").settings == {}
    store.park("owner")
    assert store.hand_over("guess", "stranger") is None
    assert store.hand_over("owner", "after reload") is workspace

    for store in (WorkspaceStore(seconds=0), WorkspaceStore(max_bytes=1)):
        for token in ("old", "new"):
            upload(store.open(token), 1)
            store.park(token)
        assert store.hand_over("old", "later") is None


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("r", " 0,125", 0.125),
        ("r", "1e-2", 0.01),
        ("r", "Auto", None),
        ("n_clusters", "1,000", 1000),
    ],
)
def test_numbers_are_read_as_people_type_them(name, typed, value):
    assert parsed(method_named("dp").parameter(name), typed) == value


def test_an_ambiguous_number_is_refused():
    with pytest.raises(ValueError, match="1,000"):
        parsed(method_named("dp").parameter("r"), "1,000")


@pytest.mark.parametrize(("scale", "ends"), [("log", (0.003, 20)), ("near_one", (0.01, 0.9999))])
def test_ticks_stand_where_their_values_lie(scale, ends):
    axis = Axis(scale=scale)
    ticks = axis.ticks(*axis.place(ends))
    assert len(ticks) >= 3
    assert [axis.value_at(at) for at in ticks] == pytest.approx(list(map(float, ticks.values())))


def test_fifty_colours_show_on_both_themes():
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in set(CLUSTERS)]) / 255
    luminance = ((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    assert len(luminance) == 50
    assert (1.05 / (luminance + 0.05)).min() > 1.7
    assert ((luminance + 0.05) / 0.058).min() > 2.7


def test_a_saved_figure_has_its_arrowheads_labels_and_angle():
    ends = np.array([0.0, 1.0])
    layers = [Segments(ends, ends, ends[::-1], ends, arrows=True), Rule("y", 0.5, "the cut")]
    svg = printed(Figure(key="", title="", layers=layers, x=Axis("a\x01b")), "svg")
    assert {"a b", "the cut"} <= set(ElementTree.fromstring(svg).itertext())
    assert b"arrowheads" in svg
    solid = Figure(key="", title="", layers=[Dots(ends, ends, z=ends)], z=Axis())
    assert printed(solid, "png", eye=(1, 1, 1)) != printed(solid, "png", eye=(-1, 0, 1))


def test_settings_outlive_new_points_and_columns_a_new_layout():
    workspace = Workspace()
    sources.open_shape(workspace, "moons", 100, 0.1, 0)
    workspace.use(workspace.entry.with_method("dp", settings={"r": 0.1, "centers": (1, 99)}))
    sources.open_shape(workspace, "moons", 100, 0.3, 0)
    assert workspace.entry.choices_for("dp").settings == {"r": 0.1, "centers": (1, 99)}
    sources.open_shape(workspace, "moons", 50, 0.3, 0)
    assert workspace.entry.choices_for("dp").settings == {"r": 0.1}
    assert "Undo" in workspace.notice

    sources.open_sample(workspace, "iris")
    features = workspace.entry.dataset.feature_names[1:3]
    for name, value in (("features", features), ("footer", 2), ("encoding", "gbk")):
        choose(workspace, "iris", name, value)
    assert (workspace.entry.dataset.feature_names, workspace.entry.dataset.size) == (features, 148)


@pytest.mark.parametrize(
    ("method", "word", "text"),
    [
        *(("dp", word, "abc") for word in ("row", "step", "columns", "centers", "within")),
        *(("dp", word, "[1") for word in ("edits", "reading")),
        ("dp", "columns", "1"),
        ("dp", "centers", "150"),
        ("dp", "edits", "[1]"),
        ("lgc", "given", '{"a":"x"}'),
    ],
)
def test_a_damaged_link_names_the_part_and_what_it_should_be(method, word, text):
    with pytest.raises(ValueError, match=f"cannot be used. Its {word} must be") as refusal:
        address.follow(Workspace(), {"sample": "iris", word: text}, method)
    assert str(refusal.value).endswith(f"not “{text}”.")


def test_the_3d_view_draws_a_sample_but_counts_and_picks_all_rows():
    size = MOST_IN_3D + 10
    x, labels = np.arange(size, dtype=float), np.arange(size) % 2
    odd = np.flatnonzero(labels)
    colouring = replace(by_cluster(labels, np.arange(2)), opacity=spotlight(odd, size))
    at = Positions(x, x, Axis(), Axis(), "", z=x, z_axis=Axis())
    spec = browser_spec(at.figure([Dots(x, x, colouring)], key="", title="", selected=odd))
    assert [(each["size"], each["picked"]) for each in spec["legend"]] == [
        (size // 2, False),
        (size // 2, True),
    ]
    faded, lit = spec["traces"]
    assert len(faded["x"]) + len(lit["x"]) == MOST_IN_3D
    assert (set(np.mod(faded["x"], 2)), set(np.mod(lit["x"], 2))) == ({0}, {1})
