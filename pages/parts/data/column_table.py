"""The table of columns: each one's type and role, why it has them, and a look at its values."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.data import changes
from pages.parts.figures.colourings import can_colour
from pages.parts.state.choices import OpenData
from pages.parts.state.opening.sources import still_open
from pages.parts.state.session import Gesture, Session, session
from pages.parts.state.work import work
from peakscope.data.blocks import READING
from peakscope.data.columns.choices import CHOSEN
from peakscope.data.columns.fields import Field
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted
from peakscope.data.reading import ROLES, TYPES
from peakscope.data.table import Role

PAGE_LENGTH = 50
AUTOMATIC = "automatic"
_FEW_COLUMNS = 8  # These need no search.
_LABEL_LENGTH = 30
_LONG, _HUGE = 1e4, 1e9  # Between these, a number is written out in full.
_SHARED_ROLES: tuple[Role, ...] = ("feature", "describes", "id")


def matching(entry: OpenData) -> list[Field]:
    """Those with the search text in their name, of the type or role that is asked for."""
    view = entry.column_view
    search = view.search.strip().casefold()
    return [
        field
        for field in entry.dataset.fields
        if search in field.name.casefold() and view.only in ("all", field.type, field.role)
    ]


def column_table(entry: OpenData) -> list[Field]:
    """Draw it, and give the columns on its present page."""
    state, fields = session(), matching(entry)
    page = min(entry.column_view.page, _last_page(fields))
    shown = fields[page * PAGE_LENGTH : (page + 1) * PAGE_LENGTH]
    if len(entry.dataset.fields) > _FEW_COLUMNS or len(fields) < len(entry.dataset.fields):
        controls.panel("column-search", _search_controls(state, entry, fields, page), row=True)
    rows = work("Looking at the columns", lambda: [_row(entry, field) for field in shown])
    spec = {"type": "columns", "name": "columns", "rows": rows}
    controls.panel("columns", [Control(spec, partial(_act, state, entry.key))])
    return shown


def _last_page(fields: list[Field]) -> int:
    return max(math.ceil(len(fields) / PAGE_LENGTH) - 1, 0)


def _look(state: Session, key: str, **view: Any) -> None:
    state.workspace.update_data(
        key, lambda now: replace(now, column_view=replace(now.column_view, **view))
    )


def _search_controls(
    state: Session, entry: OpenData, fields: list[Field], page: int
) -> list[Control]:
    view, look = entry.column_view, partial(_look, state, entry.key, page=0)

    def turn(step: int) -> None:
        now = still_open(state.workspace, entry.key)
        last = _last_page(matching(now))
        look(page=min(max(min(now.column_view.page, last) + step, 0), last))

    def give_role(word: str) -> None:
        if word:
            now = still_open(state.workspace, entry.key)
            names = [f.name for f in matching(now) if _roles_for(now.dataset, f)]
            role = next((role for role in _SHARED_ROLES if role == word), None)
            change = partial(changes.set_role, state.workspace, entry.key, names, role)
            state.ask(READING, change)

    present = {word for field in entry.dataset.fields for word in (field.type, field.role)}
    kinds = {"all": "All kinds"} | {w: w for w in (*ROLES, *TYPES) if w in {*present, view.only}}
    roles = {"": "Set all roles"} | {w: w for w in (*_SHARED_ROLES, AUTOMATIC)}
    every = f"Give this role to the {counted(len(fields), 'column')} found, on every page"
    made = [
        controls.entry("search", "", view.search, lambda text: look(search=text), "Find columns"),
        controls.select("only", "", kinds, view.only, lambda word: look(only=word), "Show only"),
        controls.select("all-roles", "", roles, "", give_role, every),
    ]
    if len(fields) <= PAGE_LENGTH:
        return [*made, controls.text("count", counted(len(fields), "column"), "faint")]
    first, last = page * PAGE_LENGTH + 1, min((page + 1) * PAGE_LENGTH, len(fields))
    pager = [
        controls.button("back", "‹", partial(turn, -1), disabled=not page, help="Previous page"),
        controls.text("count", f"{first:,}–{last:,} of {len(fields):,}", "faint"),
        controls.button(
            "on", "›", partial(turn, 1), disabled=last == len(fields), help="Next page"
        ),
    ]
    return [*made, controls.group("pages", pager)]


def _roles_for(dataset: Dataset, field: Field) -> tuple[Role, ...]:
    """None for a column of a distance matrix, which is all of a piece."""
    if dataset.kind != "distances":
        return _SHARED_ROLES[:2] if field.type == "vector" else ROLES
    return () if field.role == "feature" else ("label", "describes", "id")


def _row(entry: OpenData, field: Field) -> dict[str, Any]:
    dataset, (counts, labels) = entry.dataset, field.histogram
    roles = _roles_for(dataset, field)
    is_fixed = not roles or field.type == "vector"
    types = () if is_fixed else [each for each in TYPES if each != "vector"]
    labels = tuple(label[:_LABEL_LENGTH] for label in labels)
    is_range = field.type in ("number", "date")
    if field.type == "vector":
        values = f"{field.column.vectors.shape[1]:,} numbers"
    elif is_range:
        values = " to ".join(_ends(field))
    else:
        values = counted(len(field.column.levels), "value")
    return {
        "name": field.name,
        "type": _menu(field.type, types, field.type_reason == CHOSEN),
        "role": _menu(field.role, roles, field.name in dict(dataset.reading.roles or ())),
        "why": _why(field),
        "counts": counts,
        "labels": () if is_range else labels,
        "values": values,
        "missing": _percentage(field.missing_share),
        "marks": None if is_fixed else dict(dataset.resolved.missing or ()).get(field.name, ""),
        "colours": field.name == entry.column_view.colour if can_colour(dataset, field) else None,
    }


def _ends(field: Field) -> list[str]:
    """The least and the greatest value, short enough for a caption."""
    numbers = field.numbers
    if numbers is None or not field.histogram.counts:
        return []
    ends = [np.nanargmin(numbers), np.nanargmax(numbers)]
    if field.column.numbers is not None:
        return [
            f"{end:,.0f}" if _LONG <= abs(end) < _HUGE else f"{end:.4g}" for end in numbers[ends]
        ]
    months = np.datetime_as_string(field.dates[ends], "M").tolist()
    return months if months[0] != months[1] else list(field.histogram.labels)


def _menu(value: str, options: Any, is_chosen: bool) -> dict[str, Any]:
    listing = [*options, AUTOMATIC] if is_chosen and options else list(options)
    return {"value": value, "options": listing or [value], "chosen": is_chosen}


def _why(field: Field) -> str:
    """A feature that is one only for being a number needs no second reason."""
    if field.role_reason in (f"a {field.type}", field.type, field.type_reason):
        return field.type_reason
    return f"{field.type_reason} · {field.role_reason}"


def _percentage(share: float) -> str:
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _act(state: Session, key: str, gesture: Gesture) -> None:
    """A gesture names its column, so it holds whatever has been redrawn since."""
    workspace, column, value = state.workspace, str(gesture["column"]), gesture["value"]
    word = None if value == AUTOMATIC else value
    match gesture["choice"]:
        case "colour":
            was_on = still_open(workspace, key).column_view.colour == column
            return _look(state, key, colour=None if was_on else column)
        case "type":
            change = partial(changes.set_type, workspace, key, column, word)
        case "role":
            change = partial(changes.set_role, workspace, key, [column], word)
        case _:
            change = partial(changes.set_missing, workspace, key, column, str(value))
    return state.ask(READING, change)
