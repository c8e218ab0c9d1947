"""The row above the pictures: the tabs, and how the dots are placed and coloured."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.figures.positions import ways_to_show
from pages.parts.shell.page import SettingsPage
from pages.parts.state.choices import Display
from peakscope.data.dataset import Dataset

_LISTED_COLUMNS = 1000


def colour_options(dataset: Dataset, measures: Sequence[str] = ()) -> dict[str, str]:
    options = {"cluster": "Result"}
    if dataset.classes is not None:
        options |= {"truth": "True label", "mistakes": "Mistakes"}
    options |= {"density": "Density"} | {name: name.capitalize() for name in measures}
    if dataset.table is not None and dataset.table.n_rows == dataset.size:
        names = dataset.table.names[:_LISTED_COLUMNS]
        options |= {f"column:{position}": str(name) for position, name in enumerate(names)}
    return options


def toolbar(page: SettingsPage[Any], views: Mapping[str, str]) -> list[Control]:
    display, tuning = page.display, page.tuning
    colours = colour_options(page.dataset, page.method.colour_by)
    if display.colour not in colours:
        display.colour = "cluster"
    set_colour = partial(setattr, display, "colour")
    return [
        controls.tabs("view", views, tuning.view, partial(setattr, tuning, "view"), "views"),
        controls.select("colour", "Colour", colours, display.colour, set_colour),
        *placement(page.dataset, display),
    ]


def placement(dataset: Dataset, display: Display) -> list[Control]:
    ways = ways_to_show(dataset)
    if len(ways) == 1:
        return []
    show = display.show if display.show in ways else next(iter(ways))
    made = [controls.select("show", "Show", ways, show, partial(setattr, display, "show"))]
    if show == "columns":
        names = dict(enumerate(dataset.feature_names[:_LISTED_COLUMNS]))
        options = {str(position): name for position, name in names.items()}

        def choose(axis: int, position: str) -> None:
            x, y = display.columns
            display.columns = (x, int(position)) if axis else (int(position), y)

        for axis, name in enumerate("xy"):
            chosen = str(display.columns[axis])
            made.append(controls.select(name, name, options, chosen, partial(choose, axis)))
    return made
