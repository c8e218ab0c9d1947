"""The row above the pictures: the tabs, and how the dots are placed and coloured."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.figures.colourings import LISTED_COLUMNS
from pages.parts.figures.positions import ways_to_show
from pages.parts.shell.page import SettingsPage
from pages.parts.state.choices import OpenData
from pages.parts.state.session import workspace


def toolbar(page: SettingsPage[Any], views: Mapping[str, str], view: str) -> list[Control]:
    return [
        controls.tabs("view", views, view, lambda key: page.change_tab(view=key), "views"),
        controls.select(
            "colour",
            "Colour",
            page.colour_options,
            page.colour,
            lambda key: page.change_display(colour=key),
        ),
        *placement(page.entry),
    ]


def placement(entry: OpenData) -> list[Control]:
    ways, display, update = ways_to_show(entry.dataset), entry.display, workspace().update_data
    if len(ways) == 1:
        return []

    def choose_way(way: str) -> None:
        update(entry.key, lambda now: now.with_display(show=way))

    def choose_column(axis: int, position: str) -> None:
        def edit(now: OpenData) -> OpenData:
            x, y = now.display.columns
            return now.with_display(columns=(x, int(position)) if axis else (int(position), y))

        update(entry.key, edit)

    show = display.show if display.show in ways else next(iter(ways))
    made = [controls.select("show", "Show", ways, show, choose_way)]
    if show == "columns":
        names = entry.dataset.feature_names[:LISTED_COLUMNS]
        options = {str(position): name for position, name in enumerate(names)}
        for axis, name in enumerate("xy"):
            chosen = str(display.columns[axis])
            made.append(controls.select(name, name, options, chosen, partial(choose_column, axis)))
    return made
