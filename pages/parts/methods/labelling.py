"""Giving points a class by hand, for LGC."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.bridge.figure_row import figure_row
from pages.parts.figures.figure import GREY
from pages.parts.shell.data_picker import go_to, use_sample, way_forward
from pages.parts.shell.page import ResultPage, SettingsPage
from pages.parts.state.work import work
from peakscope.data.errors import listed
from peakscope.geometry.polygon import rows_inside
from peakscope.methods.contract import Result
from peakscope.methods.lgc.method import LGCResult
from peakscope.runtime.arrays import Floats

_INSPECT = ""  # No class has an empty name.
_FIRST_CLASSES = ("A", "B")
_MOST_BRUSHES = 60

Pairs = Callable[[], dict[int, str]]


def given_pairs(page: ResultPage[LGCResult]) -> Pairs:
    """The labels on show, so that the first one put by hand joins those drawn from the data."""
    given = page.result.given
    return lambda: {
        int(r): given.class_names[c] for r, c in zip(given.rows, given.classes, strict=True)
    }


def brushes(page: SettingsPage[Any]) -> list[Control]:
    display = page.display
    by_hand = [name for _, name in page.settings["given"] or ()]
    display.typed_classes = tuple(dict.fromkeys([*display.typed_classes, *by_hand]))
    colours = dict(list(page.class_colours().items())[-_MOST_BRUSHES:])

    def choose(name: str) -> None:
        display.brush = name or None

    def add(typed: str) -> None:
        if name := typed.strip():
            display.typed_classes, display.brush = (*display.typed_classes, name), name

    def watch() -> None:
        page.tuning.view, page.tuning.step, page.tuning.playing = "steps", 1, True

    options = {_INSPECT: "Inspect"} | {name: name for name in colours}
    return [
        controls.text("how", "Pick a class, then click or lasso points.", "faint"),
        controls.tabs(
            "brush", options, display.brush or _INSPECT, choose, "swatches", ["", *colours.values()]
        ),
        controls.group(
            "class-tools",
            [
                controls.entry("new-class", "", "", add, "New class"),
                controls.button("watch", "▶ Watch it spread", watch),
            ],
        ),
    ]


def gestures(page: ResultPage[Any], shown: Pairs) -> dict[str, Any]:
    """What a click and a lasso do on the scatter while a class is picked."""
    brush, at = page.display.brush, page.positions
    if brush is None:
        return {}

    def pairs() -> dict[int, str]:
        return dict(page.tuning.settings.get("given") or shown())

    def click(row: int, *_: float) -> None:
        if row >= 0:
            given = pairs()
            if given.pop(row, None) != brush:  # A second click takes the label off.
                given[row] = brush
            page.change(given=given or None)

    def select(polygon: Floats) -> None:
        if rows := rows_inside(polygon, at.x, at.y).tolist():
            page.change(given=pairs() | dict.fromkeys(rows, brush))

    return {"on_click": click, "on_select": select, "tool": "lasso"}


def ask_for_labels(page: SettingsPage[Any]) -> bool:
    if page.dataset.class_names or page.settings["given"]:
        return False
    display = page.display
    display.typed_classes = display.typed_classes or _FIRST_CLASSES
    display.brush = display.brush or display.typed_classes[0]
    with st.sidebar:
        controls.panel("settings", brushes(page))
    way_forward(
        "LGC spreads a few labels to all the other rows, and this data has none. Click a point "
        f"below to give it the class {listed([display.brush])}, then pick another class in the "
        "sidebar.",
        use_sample("moons"),
        go_to("Choose a label column", "data"),
    )
    blank = page.showing(Result(labels=np.full(page.dataset.size, -1)))
    title = f"{page.dataset.size:,} rows without labels"
    figure = work(
        "Drawing", lambda: blank.scatter(colouring=GREY, title=title, **gestures(blank, dict))
    )
    figure_row("pictures", [figure], "tall")
    return True
