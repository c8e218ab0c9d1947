"""The legend, the item under the pointer, the row card, the search and the Clusters tab."""

import io

import numpy as np
import pandas as pd

from pages.parts.figures.colourings import by_cluster
from pages.parts.figures.legends import MOST_GROUPS, groups_of
from tests.browser.caller import Caller

RANDOM = np.random.default_rng(0)
RICH = np.arange(90) >= 60
PEOPLE = pd.DataFrame(
    {
        "name": [f"Person {row} <b>" for row in range(90)],
        "age": RANDOM.normal(30 + 30 * RICH, 2).round(2),
        "income": RANDOM.normal(20_000 + 60_000 * RICH, 900).round(2),
        "note": [
            f"wrote about {'a Yacht' if RICH[row] else 'the rent'} on day {row}"
            for row in range(90)
        ],
    }
)


def with_people(caller):
    return caller.upload("people.csv", PEOPLE.to_csv(index=False).encode()).set("n_clusters", 2)


def scatter(caller, part="pictures"):
    return caller.parts[part]["figures"][0]


def selected(caller):
    opacity = scatter(caller)["dots"][0]["opacity"]
    return [] if opacity is None else np.flatnonzero(opacity == 1).tolist()


def content(caller, name, panel="explained"):
    return caller.controls("explaining", panel)[name]["content"]


def test_a_legend_of_many_clusters_lists_the_largest_and_accounts_for_every_row():
    labels = np.concatenate([np.arange(-1, 2000), np.full(7, 1234), np.full(3, -1)])
    entries = groups_of(by_cluster(labels, np.arange(2000)), np.flatnonzero(labels == 1234))
    assert len(entries) == MOST_GROUPS + 2
    assert [(each.name, each.size) for each in (entries[0], *entries[-2:])] == [
        ("Cluster 1234", 8),
        ("1,900 more", 1900),
        ("No cluster", 4),
    ]
    assert sum(each.size for each in entries) == len(labels)
    assert [each.code for each in entries if each.picked] == [1234]


def test_the_legend_picks_clusters_out_and_adds_them(server):
    with Caller(server.url, "?sample=peaks") as caller:

        def pick(code, adding=False):
            caller.send("pictures", figure="scatter", gesture="pick", code=code, adding=adding)
            return sorted(set(caller.wait().labels[selected(caller)].tolist()))

        sizes = [entry["size"] for entry in scatter(caller)["legend"]]
        assert sizes == np.bincount(caller.labels).tolist()
        assert (pick(1), len(selected(caller))) == ([1], sizes[1])
        assert [pick(3, True), pick(1, True), pick(2), pick(2)] == [[1, 3], [3], [2], []]


def test_hover_gives_the_item_to_its_own_tab_only_and_is_no_step(server):
    with Caller(server.url) as caller:
        found = with_people(caller).hover(61).json()
        assert (found["title"], found["text"]) == (PEOPLE["name"][61], PEOPLE["note"][61])
        assert dict(found["values"])["income"] == f"{PEOPLE['income'][61]:,.0f}"
        assert caller.hover(90).content == caller.hover(0, "another tab's").content == b""
        undone = caller.set("undo", True, "history")
        assert undone.controls("slider")["n_clusters"]["value"] is None


def test_a_search_selects_rows_and_opens_the_card_of_a_single_one(server):
    with Caller(server.url) as caller:
        assert selected(with_people(caller).set("search", "YACHT", "toolbar")) == [*range(60, 90)]
        assert len(selected(caller.set("search", "zebra", "toolbar"))) == 30
        assert "zebra" in caller.problem
        card = content(caller.set("search", "yacht 77", "toolbar"), "portrait", "inspector")
        assert card["item"]["row"] == 77
        nearest = [each["row"] for each in card["nearest"]]
        assert len(nearest) == 5
        assert RICH[nearest].all()
        caller.set("portrait", {"show": nearest[0]}, "inspector")
        assert content(caller, "portrait", "inspector")["item"]["row"] == nearest[0]
        assert selected(caller.set("search", "", "toolbar")) == []


def test_clusters_are_explained_in_the_files_units_and_take_their_names_in_one_step(server):
    with Caller(server.url) as caller:
        rich = int(with_people(caller).labels[-1])
        rows = content(caller.set("view", "clusters", "toolbar"), "glance")["rows"]
        (income,) = [row["cells"] for row in rows if row["title"] == "income"]
        assert income[rich]["text"] == f"{PEOPLE['income'][RICH].median():,.0f}"
        assert income[-1]["text"] == f"{PEOPLE['income'].median():,.0f}"
        suggested = content(caller, "profiles")["clusters"][rich]["suggestion"]
        assert "high income" in suggested.lower()

        typed = {"name": "profiles", "value": {"rename": 1 - rich, "name": "Tenants"}}
        take_all = {"name": "take-names", "value": True}
        caller.send_all(*({"target": "explained", **each} for each in (typed, take_all))).wait()
        names = [entry["name"] for entry in scatter(caller, "described")["legend"]]
        assert (names[rich], names[1 - rich]) == (suggested, "Tenants")
        saved = pd.read_csv(io.BytesIO(caller.download("Download labels")))
        assert saved["cluster_name"].tolist() == np.where(RICH, suggested, "Tenants").tolist()
        caller.set("undo", True, "history")
        assert {each["name"] for each in content(caller, "profiles")["clusters"]} == {"", "Tenants"}

        strangest = content(caller, "unusual", "unusual")["rows"][0]["item"]["row"]
        caller.set("unusual", {"show": strangest}, "unusual")
        assert content(caller, "portrait", "inspector")["item"]["row"] == strangest
        caller.set("n_clusters", 3, dragging=True)
        assert content(caller, "profiles") is None


def test_the_shape_of_images_can_be_changed_and_goes_into_the_link(server):
    with Caller(server.url, "?sample=digits&view=clusters&space=features&show=pca") as caller:
        upright = caller.hover(0).json()["image"]
        assert len(content(caller, "profiles")["clusters"][0]["body"]["borderline"]) == 6
        caller.set("image-shape", "8 × 8, by columns", "explained")
        turned, link = caller.hover(0).json()["image"], caller.parts["answer"]["address"]
        assert None is not turned != upright
        assert caller.set("image-shape", "none", "explained").hover(0).json()["image"] is None
    with Caller(server.url, f"?{link}") as other:
        assert other.hover(0).json()["image"] == turned
