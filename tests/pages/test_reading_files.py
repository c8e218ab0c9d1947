"""The table of columns, files that wait for a choice, and second files."""

import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from pages.parts.data import changes
from pages.parts.data.contents import cells_as_written
from pages.parts.figures.colourings import by_column, colour_options
from pages.parts.figures.overview import overview
from pages.parts.state.opening import refusals, sources
from pages.parts.state.workspace import Workspace
from pages.parts.tabs.second_file import open_second_file
from peakscope import load
from peakscope.data.loading import read
from peakscope.data.reading import CHOICES
from tests.browser.caller import Caller

COUNT = 30
FRAME = pd.DataFrame(
    {
        "a": np.arange(COUNT) % 11 + 0.5,
        "b": np.arange(COUNT) ** 2 % 7 + 0.1,
        "c": np.arange(COUNT) % 5 + 0.2,
        "shop": np.array(["north", "south", "west"])[np.arange(COUNT) % 3],
        "size": np.array(["small", "large"])[np.arange(COUNT) % 2],
    }
)
CUT_SHORT = FRAME.to_csv(index=False).encode() + b"3.5,1"


def csv(frame, **how):
    return frame.to_csv(index=False, **how).encode()


def opened(content, name="table.csv"):
    workspace = Workspace()
    sources.open_upload(workspace, name, content)
    return workspace, workspace.choices.current


def roles(workspace):
    return {field.name: field.role for field in workspace.entry.dataset.fields}


def cell(name, column, value):
    return {
        "target": "columns",
        "name": "columns",
        "value": {"choice": name, "column": column, "value": value},
    }


def listed(caller, what="role"):
    return {
        row["name"]: row[what]["value"]
        for row in caller.controls("columns", "columns")["columns"]["rows"]
    }


def test_quick_clicks_all_take_effect_and_undo_one_by_one(server):
    tick = {"target": "reading", "name": "one_hot", "value": True}
    with Caller(server.url, "data") as caller:
        caller.upload("table.csv", csv(FRAME))
        clicks = [cell("role", name, "describes") for name in "ab"]
        caller.send_all(*clicks, tick, cell("type", "c", "category")).wait()
        assert [*listed(caller).values()] == ["describes"] * 2 + ["feature"] * 3
        assert listed(caller, "type")["c"] == "category"
        assert caller.controls("toggle", "reading")["one_hot"]["value"]
        for _ in range(3):
            caller.set("undo", True, "history")
        assert [name for name, role in listed(caller).items() if role == "feature"] == ["b", "c"]
        caller.send_all(cell("type", "shop", "number"), cell("role", "a", "automatic")).wait()
        assert listed(caller, "type")["shop"] == "category"
        assert listed(caller)["a"] == "feature"


def test_a_wide_table_is_paged_and_searched_and_matches_get_a_role_at_once(server):
    wide = pd.DataFrame(np.random.default_rng(0).random((12, 420))).add_prefix("gene_")
    search = {"target": "column-search", "name": "search", "value": "GENE_1"}
    with Caller(server.url, "data") as caller:
        caller.upload("wide.csv", csv(wide)).set("on", True, "column-search")
        assert [*listed(caller)] == [*wide.columns[50:100]]
        caller.send_all(search, search | {"name": "all-roles", "value": "describes"}).wait()
        assert "309 features" in caller.controls("text", "heading")["name"]["value"]
        assert set(listed(caller).values()) == {"describes"}
        assert set(listed(caller.set("undo", True, "history")).values()) == {"feature"}


def test_every_choice_that_applies_has_a_control(server):
    with Caller(server.url, "data") as caller:
        caller.upload("table.csv", csv(FRAME.rename(columns={"size": "class"})))
        shown = {*caller.controls("select", "reading"), *caller.controls("toggle", "reading")}
    options = opened(csv(FRAME.rename(columns={"size": "class"})))[0].entry.dataset.options
    roles = {name for name in options if CHOICES[name].takes in ("column", "columns")}
    assert shown == options.keys() - roles - {"variable"}


def test_a_refused_file_stays_open_with_the_control_that_reads_it(server):
    panel = "refused:cut.csv"
    with Caller(server.url, "?sample=moons&n_clusters=3") as caller:
        caller.upload("cut.csv", CUT_SHORT)
        assert "set “Footer rows” to 1" in caller.controls("text", panel)["refusal"]["value"]
        lines = caller.controls("table", panel)["file-lines"]["rows"]
        assert (lines[0], lines[-1]) == (["1", "a,b,c,shop,size"], ["32", "3.5,1"])
        assert (len(caller.labels), len(set(caller.labels))) == (600, 3)
        assert panel in caller.set("footer", "=99", panel).parts
        assert len(caller.set("footer", "=1", panel).labels) == COUNT
        assert panel not in caller.parts
        assert len(set(caller.set("data", "moons", "data").labels)) == 3


def test_several_refused_files_wait_side_by_side_until_they_are_mended():
    workspace, _ = opened(csv(FRAME))
    for name in ("one.csv", "two.csv"):
        sources.open_upload(workspace, name, CUT_SHORT + name[:1].encode().hex().encode())
    sources.open_upload(workspace, "one.csv", csv(FRAME.head(20)))
    assert [*workspace.refusals] == ["two.csv"]


def test_a_choice_that_calls_for_another_asks_for_it():
    workspace, key = opened(csv(FRAME))
    changes.choose(workspace, key, "kind", "bags")
    assert "shop" in workspace.refusals["table.csv"].offered["bag"]
    changes.set_role(workspace, key, ["a"], "describes")
    refusals.answer(workspace, "table.csv", "bag", "shop")
    assert (workspace.entry.dataset.size, roles(workspace)["a"]) == (3, "describes")
    changes.choose(workspace, key, "kind", "points")
    assert workspace.entry.dataset.size == COUNT


@pytest.mark.parametrize("from_a_scene", [False, True])
def test_column_choices_outlast_the_layout(from_a_scene):
    workspace, key = opened(csv(FRAME))
    changes.set_role(workspace, key, ["b"], "describes")
    changes.set_role(workspace, key, ["shop"], "label")
    if from_a_scene:
        sources.reread(workspace, key, workspace.entry.dataset.resolved)
    chosen = [*roles(workspace).values()]
    for name, value in (("footer", 2), ("encoding", "cp1252"), ("header", 0), ("header", 1)):
        changes.choose(workspace, key, name, value)
        assert [*roles(workspace).values()] == chosen, name
        assert getattr(workspace.entry.dataset.resolved, name) == value
    changes.choose(workspace, key, "one_hot", True)
    assert workspace.entry.dataset.resolved.features == ("a", "c", "size")


def test_a_new_label_replaces_the_old_which_is_not_clustered_on():
    workspace, key = opened(
        csv(FRAME[["a", "b", "c"]].assign(d=np.arange(COUNT) % 3), header=False)
    )
    assert roles(workspace)["column 4"] == "label"
    changes.set_role(workspace, key, ["column 3"], "label")
    assert [*roles(workspace).values()] == ["feature", "feature", "label", "describes"]


def test_a_mark_for_missing_cells_leaves_those_of_other_columns():
    workspace, key = opened(csv(FRAME.replace({"a": {0.5: -999}})))
    changes.set_missing(workspace, key, "c", "0.2 1.2")
    assert [field.missing.sum() for field in workspace.entry.dataset.fields[:3]] == [3, 0, 12]
    for column in "ac":
        changes.set_missing(workspace, key, column, "")
    assert not any(field.missing.any() for field in workspace.entry.dataset.fields)


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


NUMBERS = FRAME[["a", "b", "c"]]
MENTIONS_SCENES = NUMBERS.assign(format="peakscope scene")
FILES = {
    "records.json": lambda: MENTIONS_SCENES.to_json(orient="records").encode(),
    "lines.json": lambda: MENTIONS_SCENES.to_json(orient="records", lines=True).encode(),
    "a.csv.gz": lambda: gzip.compress(csv(NUMBERS)),
    "a.xlsx": lambda: saved(lambda file: NUMBERS.to_excel(file, index=False)),
    "a.parquet": lambda: saved(NUMBERS.to_parquet),
    "a.npz": lambda: saved(lambda file: np.savez(file, X=NUMBERS)),
    "a.mat": lambda: saved(lambda file: savemat(file, {"X": NUMBERS.to_numpy()})),
}


@pytest.mark.parametrize("name", FILES)
def test_uploads_of_each_kind_are_data_and_can_be_looked_at(name):
    workspace, _ = opened(FILES[name](), name)
    assert workspace.entry.dataset.X.shape == NUMBERS.shape
    changes.choose(workspace, workspace.choices.current, "kind", "bags")
    assert any("1.5" in line for _, line in workspace.refusals[name].lines)


def test_a_scene_that_is_cut_short_is_still_called_one():
    content = json.dumps({"format": "peakscope scene", "version": 2}).encode()[:-3]
    with pytest.raises(ValueError, match="scene file, or it is cut short"):
        opened(content, "scene.json")


def test_the_preview_has_the_cells_as_they_came():
    lines = ["x,y,version,ozone"] + [f"{i}.123456789,{i % 4}.5,1.{i}0,{i % 3}" for i in range(12)]
    dataset = opened("\n".join([*lines, "3.5,2.5,1.1,-999\n"]).encode())[0].entry.dataset
    x, _, version, ozone = (cells_as_written(field.column) for field in dataset.fields)
    assert (x[1], version[1], ozone[-1]) == ("1.123456789", "1.10", "-999")


def test_each_type_of_column_colours_in_its_own_way():
    frame = FRAME.assign(
        day=pd.date_range("2024-01-01", periods=COUNT),
        remark=[f"the customer said {min(i, 20)} things to us" for i in range(COUNT)],
        embedding=list(NUMBERS.to_numpy()),
    )
    dataset = load(frame)
    assert "embedding" not in colour_options(dataset).values()
    day, remark = by_column(dataset, 5), by_column(dataset, 6)
    assert day.ramp_ends == ("day 2024-01-01", "2024-01-29")
    assert (np.diff(day.codes) >= 0).all()
    assert (remark.codes[-1], remark.codes.min()) == (0, -1)
    assert list(by_column(dataset, 3).names) == ["north", "south", "west"]


def test_a_column_colours_the_instances_of_bags_whose_rows_are_apart():
    workspace, key = opened(csv(FRAME))
    changes.set_role(workspace, key, ["shop"], "bag")
    (dots,) = overview(workspace.entry.dataset, workspace.entry.display, "shop").layers
    assert dots.colouring.codes.tolist() == [0] * 10 + [1] * 10 + [2] * 10


def bags(labels=(0, 1)):
    owners = np.repeat(np.arange(24), 3)
    X = np.random.default_rng(0).normal(size=(len(owners), 2)) + 20 * (owners % 2)[:, None]
    names = [f"m{owner}" for owner in owners]
    return pd.DataFrame(
        {"bag": names, "p": X[:, 0], "q": X[:, 1], "class": np.take(labels, owners % 2)}
    )


def test_new_bags_are_read_like_the_training_file(server):
    new = {
        "same.csv": (csv(bags()), "100.0% match"),
        "signs.csv": (csv(bags((-1, 1)), sep=";", decimal=","), "100.0% match"),
        "bare.csv": (csv(bags().drop(columns="class"), header=False), None),
        "unknown.csv": (csv(bags(("?", "?"))), None),
    }
    with Caller(server.url, "smdp") as caller:
        caller.upload("train.csv", csv(bags())).set("view", "classify", "toolbar")
        for name, (content, share) in new.items():
            caller.upload(name, content, box="second-file")
            summary = caller.controls("text", "new-bags-summary")["summary"]["value"]
            assert summary.startswith(f"24 bags from “{name}”")
            assert share in summary if share else "match" not in summary
            table = pd.read_csv(
                io.BytesIO(caller.download("Download predictions", "new-bags-summary"))
            )
            assert table["bag"].tolist() == [f"m{i}" for i in range(24)]
            assert table["predicted"].tolist() == [0, 1] * 12
        caller.set("footer", "=3", "second-file")
        assert "23 bags" in caller.controls("text", "new-bags-summary")["summary"]["value"]


def test_refused_new_bags_wait_for_their_own_choices_and_the_earlier_ones_stay():
    workspace, key = opened(csv(bags()))
    open_second_file(workspace, key, read("good.csv", csv(bags())), {})
    open_second_file(workspace, key, read("cut.csv", csv(bags()) + b"m99,1."), {})
    assert workspace.entry.second_file.source.name == "good.csv"
    open_second_file(workspace, key, read("lacks.csv", csv(bags().drop(columns="q"))), {})
    assert len(workspace.refusals) == 2
    refusals.answer(workspace, "cut.csv", "footer", 1)
    assert not workspace.refusals
    assert workspace.entry.second_file.source.name == "cut.csv"
    assert (workspace.choices.current, workspace.entry.dataset.reading.footer) == (key, None)


def test_targets_may_be_either_value_and_undo_gives_the_feature_back(server):
    frame = FRAME.assign(member=(np.arange(COUNT) % 4 == 0).astype(int))
    with Caller(server.url, "spectral?method=feedback") as caller:
        caller.upload("table.csv", csv(frame)).set("variant", "feedback")

        def choose(words):
            options = caller.controls("select")["targets"]["options"]
            caller.set("targets", next(key for key, its in options if its == words))
            return dict(caller.controls("select")["targets"]["options"])["marked"]

        before = caller.parts["pictures"]["figures"][0]["dots"][0]["x"].copy()
        assert choose("member") == "8 rows"
        assert not np.array_equal(caller.parts["pictures"]["figures"][0]["dots"][0]["x"], before)
        caller.set("undo", True, "history")
        np.testing.assert_array_equal(
            caller.parts["pictures"]["figures"][0]["dots"][0]["x"], before
        )
        assert choose("size = large") == "15 rows"


def test_namesakes_run_in_one_experiment(server):
    with Caller(server.url, "compare") as caller:
        caller.upload("t.csv", csv(FRAME)).upload("t.csv", csv(FRAME.head(20)))
        caller.set("view", "experiment", "toolbar")
        tabs = caller.controls("tabs", "experiment")
        data = tabs["data-sets"]
        wanted = {key for key, title in data["options"] if title.startswith("t.csv")}
        flips = [("data-sets", key) for key in wanted ^ {*data["chosen"]}]
        flips += [("methods", key) for key in tabs["methods"]["chosen"] if key != "dp"]
        caller.send_all(*({"target": "experiment", "name": n, "value": v} for n, v in flips)).wait()
        (table, *_) = caller.set("run", True, "experiment").controls("table", "report").values()
        assert "t.csv (2)" in json.dumps(table)


def test_a_refused_labels_file_stops_waiting_once_another_is_read():
    workspace, key = opened(csv(FRAME[["a", "b"]]))
    sources.open_upload(workspace, "cut.csv", CUT_SHORT)
    changes.add_labels(workspace, key, read("long.csv", b"a\nb\n" * (COUNT // 2) + b"a\n"))
    assert set(workspace.refusals) == {"cut.csv", "long.csv"}
    changes.add_labels(workspace, key, read("one.csv", csv(FRAME[["shop"]])))
    assert set(workspace.refusals) == {"cut.csv"}
