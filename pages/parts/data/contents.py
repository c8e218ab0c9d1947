"""What the Data page shows beside the columns: a summary, a picture and the first rows."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.figure_row import figure_row
from pages.parts.figures.overview import overview
from pages.parts.shell.messages import in_screen_words
from pages.parts.state.choices import OpenData
from pages.parts.state.work import work
from peakscope.data.columns.fields import Field
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted
from peakscope.data.formats.typed import text_of
from peakscope.data.samples import SAMPLES
from peakscope.data.table import Column, as_text
from peakscope.evaluation.explaining.items import item_noun

PREVIEW_ROWS = 200


def summary(dataset: Dataset) -> str:
    """What was read, in a sentence."""
    if dataset.kind == "distances":
        shape = f"Distances between {counted(dataset.size, 'item')}"
    else:
        items = counted(dataset.size, item_noun(dataset))
        shape = f"{items} with {counted(dataset.X.shape[1], 'feature')}"
    if not (count := len(dataset.class_names)):
        return f"{shape}, and no labels."
    return f"{shape}, in {counted(count, 'class')}."


def heading(entry: OpenData) -> None:
    controls.panel(
        "heading", [controls.text("name", summary(entry.dataset), "lead", f"{entry.title}:")]
    )


def picture(entry: OpenData) -> None:
    draw = partial(overview, entry.dataset, entry.display, entry.column_view.colour)
    figure_row("overview", [work("Drawing", draw)])


def notes(entry: OpenData) -> None:
    lines = [SAMPLES[entry.sample].blurb] if entry.sample else []
    lines += [f"Methods work on {entry.dataset.works_on}."]
    lines += [in_screen_words(note, "data") for note in entry.dataset.notes]
    controls.panel("notes", [controls.text(f"note-{i}", line) for i, line in enumerate(lines)])


def cells_as_written(column: Column, count: int = PREVIEW_ROWS) -> list[str]:
    """As text, since a grid would round numbers and give a column one type."""
    first = column.take(np.arange(min(count, len(column.values))))
    written = first.original if first.spelling is None else first.spelling
    if written is None or first.vectors is not None:
        return [as_text(value) for value in first.values]
    return [as_text(cell) for cell in text_of(written).to_pylist()]


def preview(fields: Sequence[Field]) -> None:
    """The first rows of the columns that are listed."""
    if not fields:
        return
    import pandas as pd

    cells = pd.DataFrame({field.name: cells_as_written(field.column) for field in fields})
    count = len(fields[0].column.values)
    rows = f"The first {len(cells):,} of {count:,} rows" if count > len(cells) else "The rows"
    controls.panel("about-preview", [controls.text("rows", f"{rows}, as they came", "faint")])
    to_the_right = st.column_config.TextColumn(alignment="right")
    looks: dict[Any, Any] = {field.name: to_the_right for field in fields if field.type == "number"}
    st.dataframe(cells, height=260, row_height=26, column_config=looks)
