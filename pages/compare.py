"""Compare: every applicable method on the same data, and experiments for a paper's table."""

from functools import partial

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.figure_row import figure_row
from pages.parts.compare.experiment import experiment
from pages.parts.figures.charts import matrix
from pages.parts.figures.colourings import by_class, by_cluster
from pages.parts.figures.figure import Axis, Dots, Figure
from pages.parts.figures.positions import positions_for
from pages.parts.shell.sidebar import parsed
from pages.parts.shell.toolbar import placement
from pages.parts.state.session import workspace
from pages.parts.state.work import work
from pages.parts.tabs.suggestions import show_suggestions, start_suggesting
from peakscope.evaluation.comparison import Comparison, compare
from peakscope.methods.registry import method_named

VIEWS = {"methods": "Methods", "suggest": "Suggest", "experiment": "Experiment"}

own = workspace()
entry, view = own.entry, own.choices.compare_tab
dataset = entry.dataset


def count_slider() -> int | None:
    number, count = method_named("dp").number("n_clusters"), entry.display.compared_count

    def change(value: object) -> None:
        own.change_display(entry.key, compared_count=parsed(number, value))

    look = {"optional": True, "automatic": count is None, "placeholder": "own"}
    slider = controls.slider(
        "count", "Clusters", number.steps(dataset, {}, 100), count, change, **look
    )
    words = (
        "Every method runs with its defaults. On auto, each also finds its own number of clusters."
    )
    with st.sidebar:
        controls.panel("compare-settings", [slider, controls.text("defaults", words, "faint")])
    return count


def tiles(comparison: Comparison) -> list[Figure]:
    figures = []
    for found, slots in zip(comparison.entries, comparison.colours, strict=True):
        if found.labels is None or slots is None:
            continue
        distances = method_named(found.key).run(dataset).item_distances() if dataset.bags else None
        at = positions_for(dataset, entry.display, distances).bare()
        names = dataset.class_names
        colouring = (
            by_class(found.labels, names, False)
            if found.classifies
            else by_cluster(found.labels, slots)
        )
        hint = "".join(f"{score.name} {score.text}" for score in found.scores[:1])
        figures.append(
            at.figure(
                [Dots(at.x, at.y, colouring, "row")], key=found.key, title=found.title, hint=hint
            )
        )
    return figures


def score_table(comparison: Comparison) -> controls.Control:
    names = list(
        dict.fromkeys(score.name for found in comparison.entries for score in found.scores)
    )[:5]
    rows = []
    for found in comparison.entries:
        texts = {
            score.name: f"{score.text}*" if "sampled" in score.note else score.text
            for score in found.scores
        }
        time = f"{found.seconds * 1000:,.0f} ms" if found.seconds < 1 else f"{found.seconds:.1f} s"
        cells = [str(found.n_clusters), *(texts.get(name, "–") for name in names), time]
        rows.append(
            [
                f"{found.title} (sees some labels)" if found.classifies else found.title,
                *(["–"] * len(cells) if found.error else cells),
            ]
        )
    return controls.table("scores", ["Method", "Clusters", *names, "Time"], rows)


def side_by_side() -> None:
    count = count_slider()
    comparison = work("Comparing", partial(compare, dataset, count))
    figure_row("tiles", work("Drawing", partial(tiles, comparison)), "tile")
    left, right = st.columns([3, 2], gap="small")
    remarks = [
        (found.title, words)
        for found in comparison.entries
        for words in filter(None, (found.error, *found.notes))
    ]
    if any("sampled" in score.note for found in comparison.entries for score in found.scores[:5]):
        remarks.append(("*", "Measured on a sample of the rows."))
    lines = [
        controls.text(f"remark-{i}", words, "faint", title)
        for i, (title, words) in enumerate(remarks)
    ]
    with left:
        controls.panel("compared", [score_table(comparison), *lines])
    with right:
        methods = Axis(names=[found.key for found in comparison.entries])
        figure_row(
            "agreement",
            [
                matrix(
                    "agreement",
                    "Agreement between methods (ARI)",
                    comparison.agreement,
                    methods,
                    methods,
                    "ARI",
                    "z.2f",
                )
            ],
            "low",
        )


def switch(tab: str) -> None:
    own.change(compare_tab=tab)
    if tab == "suggest":
        start_suggesting(own)


tabs = controls.tabs("view", VIEWS, view, switch, "views")
controls.panel("toolbar", [tabs, *(placement(entry) if view == "methods" else [])], row=True)
if view == "methods":
    side_by_side()
elif view == "suggest":
    show_suggestions()
else:
    experiment()
