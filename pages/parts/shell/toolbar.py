"""The row above the pictures: the tabs, and how the dots are placed and coloured."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.figures.colourings import LISTED_COLUMNS
from pages.parts.figures.positions import way_shown, ways_to_show
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.shell.search import search_box
from pages.parts.state.choices import OpenData
from pages.parts.state.session import workspace
from pages.parts.state.work import work
from peakscope.evaluation.drawing.places import COLUMNS
from peakscope.methods.spaces import EMBEDDING

# These tabs draw no dots to colour or to search, but the report and new rows go on the map.
_ONLY_PLACED = ("new", "save")


def toolbar(page: SettingsPage[Any], views: Mapping[str, str], view: str) -> list[Control]:
    tabs = controls.tabs("view", views, view, lambda key: page.change_tab(view=key), "views")
    placing = placement(page.entry, page.space_name == EMBEDDING)
    if view in _ONLY_PLACED:
        return [tabs, *placing]
    colour = controls.select(
        "colour",
        "Colour",
        page.colour_options,
        page.colour,
        lambda key: page.change_display(colour=key),
    )
    return [tabs, colour, *placing, *search_box(page)]


def placement(entry: OpenData, embedded: bool = False) -> list[Control]:
    """`embedded`: whether the method on show works on the embedding. Call it outside `work`."""
    dataset, display, update = entry.dataset, entry.display, workspace().update_data
    is_flat = dataset.kind == "points" and dataset.X.shape[1] <= 2
    if is_flat and not embedded and display.show != EMBEDDING:
        return []

    def choose_way(way: str) -> None:
        update(entry.key, lambda now: now.with_display(show=way))

    def choose_column(axis: int, position: str) -> None:
        def edit(now: OpenData) -> OpenData:
            x, y = now.display.columns
            return now.with_display(columns=(x, int(position)) if axis else (int(position), y))

        update(entry.key, edit)

    show = work("Looking at the data", partial(way_shown, dataset, display, embedded))
    made = [controls.select("show", "Show", ways_to_show(dataset), show, choose_way)]
    if show == COLUMNS and not is_flat:
        names = entry.dataset.feature_names[:LISTED_COLUMNS]
        options = {str(position): name for position, name in enumerate(names)}
        for axis, name in enumerate("xy"):
            chosen = str(display.columns[axis])
            made.append(controls.select(name, name, options, chosen, partial(choose_column, axis)))
    return made
