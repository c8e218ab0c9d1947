"""A clicked item: its row as the file had it, and what the method made of it."""

from functools import partial
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.shell.page import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.work import work
from peakscope.data.table import as_text

_MOST_CELLS = 300


def inspect(plan: PagePlan[Any], page: ResultPage[Any], row: int) -> None:
    dataset, result = page.dataset, page.result
    label = int(result.labels[row])
    outcome = result.class_names[label] if result.class_names else f"cluster {label}"
    name = "" if dataset.item_names is None else f" ({dataset.item_names[row]})"
    heading = [
        controls.button("close", "✕", partial(page.change_display, inspected=None), help="Close"),
        controls.text(
            "item", outcome if label >= 0 else "none", "lead", f"{page.item.title()} {row}{name}:"
        ),
    ]
    details = work("Inspecting", lambda: plan.details(page, row))
    lines = [controls.text(f"detail-{what}", said, label=what) for what, said in details.items()]
    cells = []
    if dataset.table is not None and dataset.table.n_rows == dataset.size:
        for position, column in enumerate(dataset.table.columns[:_MOST_CELLS]):
            value = as_text(column.values[row])
            cells.append(controls.text(f"cell-{position}", value, "faint", column.name))
    with st.container(border=True, height=190):
        controls.panel(
            "inspector",
            [controls.group("heading", heading), *lines, controls.group("cells", cells)],
        )
