"""The tab that puts the rows of a second file into the clusters on show."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np
import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.bridge.figure_row import figure_row
from pages.parts.figures.colourings import spotlight
from pages.parts.figures.figure import Colouring, Dots, Figure, Markers
from pages.parts.figures.placing import placed
from pages.parts.shell.page.result import LONE_DOT_RADIUS, ResultPage
from pages.parts.state.work import work
from pages.parts.tabs.handover.downloads import format_buttons
from pages.parts.tabs.second_file import second_file
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted, listed
from peakscope.evaluation.explaining.items import item
from peakscope.evaluation.handover.assigning import Assignment, assign
from peakscope.runtime.arrays import Ints

_MOST_RINGS, _LISTED_CLUSTERS, _LISTED_UNUSUAL, _LISTED_VALUES = 300, 60, 20, 8
_MOST_LARGE_DOTS = 5000
_NO_ROWS = np.empty(0, np.int64)


def new_rows(page: ResultPage[Any]) -> None:
    words = (
        f"Drop a file with the same columns. Each of its rows gets the {page.group} of the most "
        "similar row here, and those that are unlike any are flagged."
    )
    controls.panel("about-new-rows", [controls.text("what", words)])
    if (new := second_file(page.entry, "New rows")) is None:
        return
    found = work(
        "Assigning the new rows",
        lambda: assign(page.dataset, page.edited.labels, page.settings, new.X),
    )
    summary = f"{counted(new.size, 'row')} from {listed([new.name])}"
    unusual = f"{np.count_nonzero(found.unusual):,} unlike any {page.group}"
    added = partial(found.columns, page.edited, page.result.class_names)
    files = format_buttons(new, added, f"{PurePath(new.name).stem}-assigned")
    heading = controls.text("summary", f"{summary}, {unusual}.", "lead")
    controls.panel("new-rows", [heading, *files], row=True)

    picture, counts = st.columns(2, gap="small")
    with picture:
        figure_row("new-rows-map", [work("Drawing", partial(_map, page, new, found))])
    with counts:
        controls.panel("new-rows-counts", [_counts(page, found)])
    if found.unusual.any():
        controls.panel("new-rows-unusual", work("Listing", partial(_unusual, page, new, found)))


def _map(page: ResultPage[Any], new: Dataset, found: Assignment) -> Figure:
    at, colours = page.positions, page.clusters
    x, y = map(np.ascontiguousarray, placed(new, page.dataset, page.display, page.space).T)
    faded = Colouring(colours.codes, colours.palette, opacity=spotlight(_NO_ROWS, len(at.x)))
    radius = LONE_DOT_RADIUS if new.size <= _MOST_LARGE_DOTS else Dots.least_radius
    ringed = np.flatnonzero(found.unusual)[:_MOST_RINGS]
    labels, lit, opacity = page.edited.labels, None, None
    if (selected := page.display.selected_rows) is not None:
        lit = np.flatnonzero(np.isin(found.labels, labels[selected]))
        opacity = spotlight(lit, new.size)

    def pick(rows: Ints, adding: bool) -> None:
        page.picking.pick_out(np.flatnonzero(np.isin(labels, found.labels[rows[:1]])), adding)

    layers = (
        Dots(at.x, at.y, faded),
        Dots(x, y, replace(colours, codes=found.labels, opacity=opacity), least_radius=radius),
        Markers(x[ringed], y[ringed], symbol="ring", radius=7),
    )
    hint = "the clustered rows are faint"
    if len(ringed):
        hint += " · unusual ones are ringed"
    at = replace(at, name=f"{at.name}:{new.digest}")
    return at.figure(
        layers, key="new-rows", title="New rows", hint=hint, on_pick=pick, selected=lit
    )


def _counts(page: ResultPage[Any], found: Assignment) -> Control:
    """Beside each share, that of the clustered rows, so that a shift shows."""
    size = max(len(page.edited.names), len(page.result.class_names)) + 1
    new, unusual, before = (
        np.bincount(labels + 1, minlength=size)
        for labels in (found.labels, found.labels[found.unusual], page.edited.labels)
    )
    largest = np.lexsort((-before, -new))[:_LISTED_CLUSTERS]
    lines = [
        [
            page.title_of(place - 1),
            f"{new[place]:,}",
            f"{new[place] / new.sum():.0%}",
            f"{before[place] / before.sum():.0%}",
            f"{unusual[place]:,}",
        ]
        for place in largest.tolist()
        if before[place]
    ]
    header = [page.group.title(), "New rows", "Share", "Share before", "Unusual"]
    return controls.table("counts", header, lines)


def _unusual(page: ResultPage[Any], new: Dataset, found: Assignment) -> list[Control]:
    rows = np.flatnonzero(found.unusual)
    items = [item(new, row, None, _LISTED_VALUES) for row in rows[:_LISTED_UNUSUAL].tolist()]
    header = ["", "Nearest", *(name for name, _ in items[0].values)]
    lines = [
        [
            each.text or each.title,
            page.title_of(int(found.labels[each.row])),
            *(value for _, value in each.values),
        ]
        for each in items
    ]
    words = "They lie farther from their nearest rows than nearly all clustered rows do."
    if len(items) < len(rows):
        words += f" These are the first {len(items)}; the download flags them all."
    return [
        controls.text("unusual", words, label="Unusual rows."),
        controls.table("rows", header, lines),
    ]
