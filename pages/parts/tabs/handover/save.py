"""The tab from which results leave: labels, a report, a scene and a script."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.figures.positions import way_shown
from pages.parts.shell.page.result import ResultPage
from pages.parts.state.work import work
from pages.parts.tabs.handover.downloads import (
    added_columns,
    file_stem,
    format_buttons,
)
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted
from peakscope.evaluation.drawing.places import MAP_NAMES, Map
from peakscope.evaluation.handover.as_file import as_file, file_name
from peakscope.evaluation.scene import Scene
from peakscope.evaluation.selection import Subset, subset, whole_of
from peakscope.methods.spaces import EMBEDDING

_LONGEST_SHOWN_SCRIPT = 6000


def save(page: ResultPage[Any]) -> None:
    _labels_section(page)
    _section(
        "report",
        "Report",
        "One HTML file to read, print or send: the map, each cluster's name and profile, the "
        "unusual rows, and how it was made. It quotes some rows of the data.",
        controls.download("Download report", partial(_report, page), f"{file_stem(page)}.html"),
    )
    _scene_section(page)
    _section(
        "figures",
        "Figures",
        "Point at any figure: its corner offers PNG, SVG and a curve's numbers as CSV.",
    )
    _script_section(page)


def _labels_section(page: ResultPage[Any]) -> None:
    dataset, whole = page.dataset, whole_of(page.dataset)
    added = ", ".join(work("Looking at the data", partial(added_columns, page)))
    held = "Your own rows and columns"
    if whole is not dataset:
        held = f"Only this selection, {dataset.size:,} of your {counted(whole.size, 'row')}"
    _section(
        "labels",
        "Labels",
        f"{held}, in their order, with these added: {added}.",
        *format_buttons(dataset, partial(added_columns, page), file_stem(page)),
    )


def _scene(page: ResultPage[Any], dataset: Dataset) -> Scene:
    return replace(
        Scene.of(dataset, page.method.key, page.settings, page.result),
        edits=page.edits,
        chosen_by_labels=tuple(page.choices.peeked),
        image_shape=page.display.image_shape,
        as_segments=page.choices.as_segments,
    )


def _report(page: ResultPage[Any]) -> bytes:
    from peakscope.evaluation.handover.report import report_html

    at = page.positions
    way = way_shown(page.dataset, page.display, page.space_name == EMBEDDING, flat=True)
    name = MAP_NAMES.get(way, f"{at.x_axis.label} (across) and {at.y_axis.label} (up)")
    scene, places = _scene(page, page.dataset), Map(np.c_[at.x, at.y], name)
    return report_html(page.dataset, scene, page.result, page.slots, places)


def _scene_section(page: ResultPage[Any]) -> None:
    dataset, whole = page.dataset, whole_of(page.dataset)

    def scene() -> bytes:
        named = as_file(whole).dataset if whole.in_memory else whole
        clustered = subset(named, dataset.rows) if isinstance(dataset, Subset) else named
        return _scene(page, clustered).to_json()

    words = (
        "The reading choices, settings, edits and labels, with a digest of the data but not the "
        "data. Drop it in the sidebar, or give it to “peakscope run”, for the same result."
    )
    files = [controls.download("Download scene", scene, f"{file_stem(page)}.json")]
    data_button = partial(controls.download, "Download its data")
    if content := page.entry.content:
        files.append(data_button(lambda: content, whole.name))
    elif whole.in_memory:
        files.append(data_button(lambda: as_file(whole).content, file_name(whole)))
    if len(files) > 1:
        words += " This data is in no file yet, so download that too."
    _section("scene", "Scene", words, *files)


def _script_section(page: ResultPage[Any]) -> None:
    from peakscope.evaluation.script import script

    def write() -> tuple[str, bool]:
        today = page.method.run(page.dataset, **page.settings).labels
        text = script(page.dataset, page.method.key, page.settings, page.edits)
        return text, np.array_equal(today, page.result.labels)

    text, is_same = work("Writing the script", write)
    words = "This script gives the same labels."
    if not is_same:
        words = "This script runs the settings afresh. Only the scene has the labels that it saved."
    download = controls.download("Download script", lambda: text, f"{file_stem(page)}.py")
    if len(text) > _LONGEST_SHOWN_SCRIPT:
        _section("code", "Code", f"{words} It lists too many rows to show here.", download)
    else:
        _section("code", "Code", words, download)
        st.code(text, height="content", wrap_lines=True)


def _section(key: str, title: str, words: str, *beneath: Control) -> None:
    items = [controls.text(key, words, label=f"{title}.")]
    if beneath:
        items.append(controls.group("files", beneath))
    controls.panel(f"save-{key}", items)
