"""The selected rows: how many, what sets them apart, and what can be done with them."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.page.result import ResultPage
from pages.parts.state import going_in
from pages.parts.state.work import work
from pages.parts.tabs.explaining.members import strip
from pages.parts.tabs.handover.downloads import selection_button
from peakscope.data.errors import counted
from peakscope.evaluation.explaining.items import item, written
from peakscope.evaluation.explaining.profiles import explain_selection
from peakscope.evaluation.explaining.variables import text_column, variables_of
from peakscope.runtime.arrays import Ints
from peakscope.runtime.sampling import sampled_rows

_FEWEST_TO_CLUSTER = 4
_LISTED_CLUSTERS, _LISTED_ROWS, _LISTED_COLUMNS = 200, 40, 8
_NEW_CLUSTER = "new"
_SUMMARY_HEIGHT = 146


def selection_bar(page: ResultPage[Any]) -> None:
    """One line, if anything is selected."""
    if (selected := page.display.selected) is None:
        return
    rows, labels = selected.rows, page.edited.labels
    held = np.bincount(labels[rows] + 1, minlength=len(page.edited.names) + 1)
    clusters = _whole_clusters(held, labels)
    count = counted(len(rows), page.item)
    items = [
        controls.button("close", "✕", page.picking.end, help="End the selection"),
        controls.text("count", _whereabouts(page, held, clusters), "beside", count),
    ]
    if not page.result.class_names:
        items += _editing(page, rows, clusters)
    if page.dataset.bags is None and _FEWEST_TO_CLUSTER <= len(rows) < len(labels):
        name = page.title_of(clusters[0]) if len(clusters) == 1 else ""
        entering = partial(page.session.ask, "Going in", partial(_go_in, page, rows, name))
        words = "Go into these rows and cluster them by themselves, with any method."
        items.append(controls.button("go-in", "Cluster them alone", entering, help=words))
    controls.panel("selection", [*items, selection_button(page, rows)], row=True)


def show_selection(page: ResultPage[Any], rows: Ints) -> None:
    with st.container(border=True, key="selected"):
        selection_bar(page)
        traits, members = work("Describing the selection", partial(_summary, page, rows))
        left, right = st.columns(2, gap="small")
        with left.container(height=_SUMMARY_HEIGHT, border=False):
            controls.panel("selection-traits", traits)
        with right.container(height=_SUMMARY_HEIGHT, border=False):
            controls.panel("selection-rows", members)


def _whole_clusters(held: Ints, labels: Ints) -> list[int]:
    """The clusters that make up the selection exactly, if any do. `held` starts at label −1."""
    touched = np.flatnonzero(held)
    is_whole = np.array_equal(held[touched], np.bincount(labels + 1)[touched])
    return (touched - 1).tolist() if is_whole and not held[0] else []


def _whereabouts(page: ResultPage[Any], held: Ints, clusters: list[int]) -> str:
    share = f"{held.sum() / page.dataset.size:.1%} of all"
    if len(clusters) > 1:
        return f"{share} · {counted(len(clusters), f'whole {page.group}')}"
    label = int(held.argmax()) - 1
    most = page.title_of(label)
    if page.result.class_names and label >= 0:
        most = f"class {most}"
    if clusters:
        return f"{share} · {most}"
    if held.max() == held.sum():
        return f"{share} · all in {most}"
    return f"{share} · {held.max():,} of them in {most}"


def _editing(page: ResultPage[Any], rows: Ints, clusters: list[int]) -> list[Control]:
    def merge(merged: list[int]) -> None:
        page.edit(lambda edits, labels: edits.merged(labels, merged))
        page.picking.select(np.flatnonzero(np.isin(page.edited.labels, merged)))

    def merge_with(other: str) -> None:
        if other:
            merge([*clusters, int(other)])

    def move(target: str) -> None:
        if target:
            into = None if target == _NEW_CLUSTER else int(target)
            page.edit(lambda edits, labels: edits.moved(labels, rows, into))

    if len(clusters) > 1:
        return [controls.button("merge", "Merge them", partial(merge, clusters))]
    listed = range(min(len(page.edited.names), _LISTED_CLUSTERS))
    others = {str(label): page.edited.title(label) for label in listed if label not in clusters}
    if not clusters:
        targets = {"": "Move into…", _NEW_CLUSTER: "A new cluster", **others}
        return [controls.select("move", "", targets, "", move, "Move these rows into a cluster")]
    (cluster,) = clusters
    naming = partial(page.rename, cluster)
    items = [controls.entry("name", "", page.edited.names[cluster], naming, "Name this cluster")]
    if others:
        partners = {"": "Merge with…", **others}
        items.append(controls.select("merge", "", partners, "", merge_with, "Merge two clusters"))
    return items


def _go_in(page: ResultPage[Any], rows: Ints, name: str) -> None:
    going_in.go_in(page.session.workspace, page.latest, page.method.key, rows, name)


def _summary(page: ResultPage[Any], rows: Ints) -> tuple[list[Control], list[Control]]:
    """What sets the rows apart, and some of them."""
    dataset, shape = page.dataset, page.image_shape
    profile = explain_selection(dataset, rows, shape)
    traits = [controls.text(f"trait-{i}", t) for i, t in enumerate(profile.traits)]
    if profile.words:
        traits.insert(0, controls.text("words", ", ".join(profile.words), label="Telling words:"))
    if profile.rule:
        rule = f"{profile.rule.text} ({profile.rule.fit})"
        traits.append(controls.text("rule", rule, "faint", "Rule:"))
    traits = traits or [controls.text("nothing", "No column sets them apart.", "faint")]

    shown = rows[sampled_rows(len(rows), _LISTED_ROWS)].tolist()
    caption = f"A sample of {len(shown)}" if len(shown) < len(rows) else "All of them"
    telling = [contrast.variable for contrast in profile.strongest]
    columns = list(dict.fromkeys([*telling, *variables_of(dataset)]))[:_LISTED_COLUMNS]
    if shape or text_column(dataset) or not columns:
        return traits, [strip(page, shown, caption)]
    header = [caption, *(column.name for column in columns)]
    lines = [
        [item(dataset, row, most_values=0).title, *(written(column, row) for column in columns)]
        for row in shown
    ]
    return traits, [controls.table("rows", header, lines)]
