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
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.state.work import work
from peakscope.data.errors import counted, listed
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


def _classes(page: SettingsPage[Any]) -> dict[str, str]:
    """By name, the colours of the classes that points can be given."""
    colours = page.class_colours([name for _, name in page.settings["given"] or ()])
    return colours or page.class_colours(_FIRST_CLASSES)


def _brush(page: SettingsPage[Any]) -> str | None:
    """The class picked now. Where there are no labels at all, there is nothing else to do."""
    brush = page.latest.display.brush
    if brush is None and not (page.dataset.class_names or page.settings["given"]):
        return next(iter(_classes(page)))
    return brush


def brushes(page: SettingsPage[Any]) -> list[Control]:
    colours = dict(list(_classes(page).items())[-_MOST_BRUSHES:])

    def choose(name: str) -> None:
        page.change_display(brush=name or None)

    def add(typed: str) -> None:
        if name := typed.strip():
            _keep_classes(page, name)

    def watch() -> None:
        page.change_tab(view="steps", step=1, playing=True)

    options = {_INSPECT: "Inspect"} | {name: name for name in colours}
    by_hand = []
    if given := page.settings["given"]:
        count = controls.text("count", f"{counted(len(given), 'label')} set by hand", "beside")
        drop = controls.button("drop-labels", "Drop labels", lambda: page.change(given=None))
        by_hand.append(controls.group("by-hand", [count, drop]))
    return [
        *by_hand,
        controls.text("how", "Pick a class, then click or lasso points.", "faint"),
        controls.tabs(
            "brush", options, _brush(page) or _INSPECT, choose, "swatches", ["", *colours.values()]
        ),
        *_class_edits(page),
        controls.group(
            "class-tools",
            [
                controls.entry("new-class", "", "", add, "New class"),
                controls.button("watch", "▶ Watch it spread", watch),
            ],
        ),
    ]


def _class_edits(page: SettingsPage[Any]) -> list[Control]:
    """For the class that is picked, unless it is one of the file's."""
    old = _brush(page)
    if old is None or old in page.dataset.class_names:
        return []

    def replace_by(new: str | None) -> None:
        """Another class's name merges the two. None drops the class, and its labels with it."""
        names = dict.fromkeys([*_classes(page), *page.latest.display.typed_classes])
        renamed = dict.fromkeys(new if name == old else name for name in names)
        typed = tuple(name for name in renamed if name and name not in page.dataset.class_names)
        page.change_display(typed_classes=typed, brush=new)
        if given := page.latest_choices.settings.get("given"):
            pairs = {row: new if name == old else name for row, name in given}
            page.change(given={row: name for row, name in pairs.items() if name} or None)

    def rename(typed: str) -> None:
        replace_by(typed.strip() or old)

    words = "Removes this class and the labels that were given with it."
    remove = controls.button("remove-class", "Remove", lambda: replace_by(None), help=words)
    return [
        controls.group("class-edits", [controls.entry("rename-class", "Name", old, rename), remove])
    ]


def _keep_classes(page: SettingsPage[Any], brush: str) -> None:
    """Classes on offer stay on offer, in their colours, even while no point has them."""
    names = dict.fromkeys([*_classes(page), *page.latest.display.typed_classes, brush])
    typed = tuple(name for name in names if name not in page.dataset.class_names)
    page.change_display(typed_classes=typed, brush=brush)


def gestures(page: ResultPage[Any], shown: Pairs) -> dict[str, Any]:
    """A click and a lasso on the scatter give the class that is picked by then, if one is."""
    at = page.positions

    def pairs() -> dict[int, str]:
        return dict(page.latest_choices.settings.get("given") or shown())

    def click(row: int, *_: float) -> None:
        if (brush := _brush(page)) is None:
            page.picking.inspect(row)
        elif row >= 0:
            given = pairs()
            if given.pop(row, None) != brush:  # A second click takes the label off.
                given[row] = brush
            _keep_classes(page, brush)
            page.change(given=given or None)

    def select(polygon: Floats) -> None:
        if (brush := _brush(page)) is None:
            page.picking.lasso(at, polygon)
        elif rows := rows_inside(polygon, at.x, at.y).tolist():
            _keep_classes(page, brush)
            page.change(given=pairs() | dict.fromkeys(rows, brush))

    return {"on_click": click, "on_select": select, "tool": "lasso" if _brush(page) else "zoom"}


def ask_for_labels(page: SettingsPage[Any]) -> bool:
    if page.dataset.class_names or page.settings["given"]:
        return False
    with st.sidebar:
        controls.panel("settings", brushes(page))
    way_forward(
        "LGC spreads a few labels to all the other rows, and this data has none. Click a point "
        f"below to give it the class {listed([_brush(page)])}, then pick another class in the "
        "sidebar.",
        use_sample("moons"),
        go_to("Choose a label column", "data"),
    )
    blank = ResultPage.showing(page, Result(labels=np.full(page.dataset.size, -1)))
    title = f"{counted(page.dataset.size, 'row')} without labels"
    figure = work(
        "Drawing", lambda: blank.scatter(colouring=GREY, title=title, **gestures(blank, dict))
    )
    figure_row("pictures", [figure], "tall")
    return True
