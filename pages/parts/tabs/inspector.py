"""The card of a clicked item: what it is, what the method made of it, and the items nearest it."""

from functools import partial
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.work import work
from pages.parts.tabs.explaining.members import explaining, members, shape_menu
from pages.parts.tabs.selection import selection_bar
from peakscope.evaluation.explaining.items import item, nearest_items

_MOST_VALUES, _LONGEST_TEXT = 100, 5000


def inspect(plan: PagePlan[Any], page: ResultPage[Any], row: int) -> None:
    controls.panel("inspector", work("Inspecting", lambda: _card(plan, page, row)))


def floating_card(plan: PagePlan[Any], page: ResultPage[Any]) -> None:
    """The card or the selection's bar, over a tab that has no room for them."""
    with st.container(key="floating-card"):
        if page.display.inspected is not None:
            inspect(plan, page, page.display.inspected)
        else:
            selection_bar(page)


def _card(plan: PagePlan[Any], page: ResultPage[Any], row: int) -> list[Control]:
    found = item(page.dataset, row, page.image_shape, _MOST_VALUES, _LONGEST_TEXT)
    group = page.clusters.name_of(int(page.edited.labels[row]))
    heading = [
        controls.text("item", found.title, "lead"),
        controls.text("group", f"class {group}" if page.result.class_names else group, "faint"),
        *shape_menu(page),
        controls.button("close", "✕", partial(page.change_display, inspected=None), help="Close"),
    ]
    content = {
        "item": vars(found),
        "details": list(plan.details(page, row).items()),
        "nearest": members(page, nearest_items(page.dataset, row, page.result.item_distances())),
        "nearest_label": f"Nearest {page.item}s",
    }
    return [controls.group("heading", heading), explaining("portrait", page, content)]
