"""The box that finds rows by name or text, and selects them."""

from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.state.choices import Selection
from peakscope.evaluation.explaining.items import can_search, find_rows


def search_box(page: SettingsPage[Any]) -> list[Control]:
    if not can_search(page.dataset):
        return []

    def typed(query: object) -> None:
        page.session.ask("Searching", partial(_search, page, str(query).strip()))

    selected = page.display.selected
    return [controls.entry("search", "", selected.query if selected else "", typed, "Search")]


def _search(page: SettingsPage[Any], query: str) -> None:
    """An empty box ends the selection that a search made, and no other."""
    before = page.latest.display.selected
    if query == (before.query if before else ""):
        return
    rows = find_rows(page.dataset, query)
    if len(rows):
        only = int(rows[0]) if len(rows) == 1 else None
        page.change_display(selected=Selection(rows, query=query), inspected=only)
    elif query:
        page.session.workspace.notice = f"No name or text holds “{query}”."
    else:
        page.change_display(selected=None)
