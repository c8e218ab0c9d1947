"""Menus for reading choices, and the panel of a file that waits for them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.state.opening import refusals
from pages.parts.state.session import Session
from pages.parts.state.workspace import Refusal
from peakscope.data.blocks import READING
from peakscope.data.errors import AmbiguousError
from peakscope.data.formats.parsing import ParsedFile, TextCells
from peakscope.data.formats.text.decoding import ENCODINGS
from peakscope.data.reading import CHOICES, NO_COLUMN, on_screen

OnChoice = Callable[[str, Any], None]

_MOST_OPTIONS = 2000
_MARGIN_ROWS = range(100)
_USUAL_VALUES: dict[str, Sequence[Any]] = {
    "encoding": ENCODINGS,
    "header": _MARGIN_ROWS,
    "footer": _MARGIN_ROWS,
    "label": (NO_COLUMN,),
    "bag": (NO_COLUMN,),
}
_OF_SHEETS = ("header", "footer", "decimal", "totals")
_OF_TEXT = ("encoding", "separator", *_OF_SHEETS, "comments")


def values_for(name: str, suggested: Sequence[Any] = ()) -> list[Any]:
    """The values `suggested`, and those that this choice may take in any file."""
    if CHOICES[name].takes == "per column":
        return []
    if name in ("header", "footer"):
        return sorted({*suggested, *_MARGIN_ROWS})
    usual = _USUAL_VALUES.get(name, CHOICES[name].options)
    return [*suggested[:_MOST_OPTIONS], *usual]


def menu(name: str, values: Sequence[Any], current: Any, choose: OnChoice) -> Control:
    """Options go by their values, since a quick second choice may meet another list."""
    by_key = {str(value) if value is None else f"={value}": value for value in (*values, current)}
    return controls.select(
        name,
        CHOICES[name].label,
        {key: _spoken(value) for key, value in by_key.items()},
        next(key for key, value in by_key.items() if value == current),
        lambda key: choose(name, by_key[key]),
        CHOICES[name].effect,
    )


def _spoken(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "automatic" if value is None else str(value) or "none"


def layout_choices(source: ParsedFile) -> dict[str, Sequence[Any]]:
    """Those that a file of this format has, whether or not it can be read."""
    offered: dict[str, Sequence[Any]] = {}
    if len(source.variables) > 1:
        offered["variable"] = tuple(source.variables)
    for part in source.variables.values():
        if isinstance(part, TextCells):
            names = _OF_TEXT if isinstance(part.written, bytes) else (*_OF_SHEETS, "merged")
            offered |= dict.fromkeys(names, ())
    return offered | {"orientation": ()}


def open_menus(
    offered: Mapping[str, Sequence[Any]], made: Mapping[str, Any], choose: OnChoice
) -> list[Control]:
    """Menus that say "automatic" until the choice is made."""
    return [
        menu(name, [None, *values], made.get(name), choose)
        for name, suggested in offered.items()
        if (values := values_for(name, suggested))
    ]


def show_refusals(state: Session) -> None:
    for refusal in state.workspace.refusals.values():
        with st.container(border=True):
            controls.panel(f"refused:{refusal.source.name}", _refusal_controls(state, refusal))


def _refusal_controls(state: Session, refusal: Refusal) -> list[Control]:
    source, error = refusal.source, refusal.error

    def choose(name: str, value: Any) -> None:
        answering = partial(refusals.answer, state.workspace, source.name, name, value)
        state.ask(READING, answering)

    others = {n: values for n, values in layout_choices(source).items() if n not in refusal.offered}
    leave = partial(refusals.leave, state.workspace, source.name)
    words = error.problem if isinstance(error, AmbiguousError) else on_screen(error)
    opened = state.workspace.choices.data.values()
    is_open = any(entry.dataset.digest == source.digest for entry in opened)
    answers = [
        *open_menus(refusal.offered, refusal.made, choose),
        controls.button("leave", "Keep it as it was" if is_open else "Leave this file", leave),
    ]
    made = [
        controls.text("refusal", words, "error", f"{source.name}:"),
        controls.group("answers", answers),
        controls.table("file-lines", [], refusal.lines),
    ]
    if refusal.has_layout:
        more = controls.group("layout", open_menus(others, refusal.made, choose))
        made.append(controls.group("more", [more], "More choices for this file"))
    return made
