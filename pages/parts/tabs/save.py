"""The tab from which results leave: labels, a scene and a script."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.page import ResultPage
from pages.parts.state.work import work
from peakscope.data.export import SHEET_ROWS, export, export_notes
from peakscope.evaluation.outcome import result_columns
from peakscope.evaluation.scene import Scene


def labels_button(
    page: ResultPage[Any], form: str = "csv", label: str = "Labels", refusal: str = ""
) -> Control:
    return controls.download(label, partial(_labels, page, form), f"{_stem(page)}.{form}", refusal)


def _labels(page: ResultPage[Any], form: str) -> bytes:
    return export(page.dataset, result_columns(page.result, page.edits), form)


def _stem(page: ResultPage[Any]) -> str:
    return f"{PurePath(page.dataset.name).stem}-{page.method.key}"


def save(page: ResultPage[Any]) -> None:
    from peakscope.evaluation.script import script

    added = ", ".join(result_columns(page.result, page.edits))
    notes = " ".join(work("Looking at the data", partial(export_notes, page.dataset, "csv")))
    too_long = page.dataset.table and page.dataset.table.n_rows >= SHEET_ROWS
    _section(
        "labels",
        "Labels",
        f"Your own rows and columns, in their order, with these added: {added}. {notes}",
        labels_button(page, "csv", "CSV"),
        labels_button(
            page, "xlsx", "Excel", "A sheet cannot hold this many rows." if too_long else ""
        ),
        labels_button(page, "mat", "MATLAB"),
        labels_button(page, "parquet", "Parquet"),
    )

    scene = work(
        "Describing the scene", partial(Scene.of, page.dataset, page.method.key, page.settings)
    )
    scene = replace(scene, edits=page.edits, chosen_by_labels=tuple(page.choices.peeked))
    files = [controls.download("Scene", scene.to_json, f"{_stem(page)}.json")]
    if content := page.entry.content:
        files.append(
            controls.download("The data that it needs", lambda: content, page.dataset.name)
        )
    _section(
        "scene",
        "Scene",
        "The reading choices, settings and picks, with a digest of the data but not the data. Drop "
        "it in the sidebar, or give it to “peakscope run”, for the same labels.",
        *files,
    )
    _section(
        "figures",
        "Figures",
        "Point at any figure: its corner offers PNG, SVG and a curve's numbers as CSV.",
    )
    _section("code", "Show the code", "This script gives the same labels.")
    st.code(
        work("Writing the script", partial(script, page.dataset, page.method.key, page.settings)),
        height="content",
        wrap_lines=True,
    )


def _section(key: str, title: str, words: str, *buttons: Control) -> None:
    items = [controls.text(key, words, label=f"{title}.")]
    if buttons:
        items.append(controls.group("files", buttons))
    controls.panel(f"save-{key}", items)
