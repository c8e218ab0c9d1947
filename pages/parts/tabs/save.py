"""The tab from which results leave: labels, a scene and a script."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.shell.page import ResultPage
from pages.parts.state.work import work
from pages.parts.state.workspace import OpenData
from peakscope.data.export import SHEET_ROWS, export
from peakscope.evaluation.outcome import result_columns
from peakscope.evaluation.scene import Scene


def labels_button(page: ResultPage[Any], form: str = "csv", label: str = "Labels") -> None:
    controls.download(label, partial(_labels, page, form), f"{_stem(page)}.{form}")


def _excel_button(page: ResultPage[Any]) -> None:
    """A large sheet takes long to write, so it is made as work that shows its progress."""
    too_long = bool(page.dataset.table and page.dataset.table.n_rows >= SHEET_ROWS)
    refusal = "A sheet cannot hold this many rows." if too_long else None
    if st.button(
        "Excel", help=refusal, disabled=too_long, icon=":material/download:", size="small"
    ):
        page.session.export = lambda: (f"{_stem(page)}.xlsx", _labels(page, "xlsx"))
        page.session.paused = False
        st.rerun()


def _labels(page: ResultPage[Any], form: str) -> bytes:
    return export(page.dataset, result_columns(page.result), form)


def _stem(page: ResultPage[Any]) -> str:
    return f"{PurePath(page.dataset.name).stem}-{page.method.key}"


def save(entry: OpenData, page: ResultPage[Any]) -> None:
    from peakscope.evaluation.script import script

    added = ", ".join(result_columns(page.result))
    _section(
        "labels", "Labels", f"Your own rows and columns, in their order, with these added: {added}."
    )
    with st.container(horizontal=True):
        labels_button(page, "csv", "CSV")
        _excel_button(page)
        labels_button(page, "mat", "MATLAB")

    scene = work(
        "Describing the scene", partial(Scene.of, page.dataset, page.method.key, page.settings)
    )
    scene = replace(scene, chosen_by_labels=tuple(page.tuning.peeked))
    _section(
        "scene",
        "Scene",
        "The reading choices, settings and picks, with a digest of the data but not the data. Drop "
        "it in the sidebar, or give it to “peakscope run”, for the same labels.",
    )
    with st.container(horizontal=True):
        controls.download("Scene", scene.to_json, f"{_stem(page)}.json")
        if content := entry.content:
            controls.download("The data that it needs", lambda: content, page.dataset.name)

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


def _section(key: str, title: str, words: str) -> None:
    controls.panel(f"save-{key}", [controls.text(key, words, label=f"{title}.")])
