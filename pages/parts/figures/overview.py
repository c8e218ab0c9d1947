"""The data by itself, coloured by its labels or by a column."""

from dataclasses import replace
from typing import Any

import numpy as np

from pages.parts.figures.colourings import by_class, by_column, can_colour
from pages.parts.figures.figure import Colouring, Dots, Figure
from pages.parts.figures.positions import instance_positions, positions_for
from pages.parts.state.choices import Display
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted


def overview(
    dataset: Dataset, display: Display, column: str | None = None, **figure: Any
) -> Figure:
    classes, items = dataset.classes, None
    if dataset.bags:
        at, title = (
            instance_positions(dataset),
            f"{len(dataset.X):,} instances in {counted(dataset.size, 'bag')}",
        )
        classes = None if classes is None else np.repeat(classes, list(map(len, dataset.bags)))
    else:
        at, title, items = (
            positions_for(dataset, display, flat=False),
            counted(dataset.size, "row"),
            "row",
        )
    colouring = Colouring() if classes is None else by_class(classes, dataset.class_names)
    hint = at.note or ("no labels" if classes is None else "coloured by label")
    for position, field in enumerate(dataset.fields):
        if field.name == column and can_colour(dataset, field):
            colouring, hint = _by_column(dataset, position), f"coloured by {column}"
    return at.figure(
        [Dots(at.x, at.y, colouring, items)],
        **{"key": "overview", "title": title, "hint": hint} | figure,
    )


def _by_column(dataset: Dataset, position: int) -> Colouring:
    colouring = by_column(dataset, position)
    if dataset.row_items is None or colouring.codes is None:
        return colouring
    bag_after_bag = np.argsort(dataset.row_items, kind="stable")
    return replace(colouring, codes=colouring.codes[bag_after_bag])
