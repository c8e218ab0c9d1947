"""One row as a person would describe it, and finding rows by name or text."""

from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.data.table import as_text
from peakscope.evaluation.explaining.images import ImageShape, image_address
from peakscope.evaluation.explaining.variables import (
    Numeric,
    Variable,
    text_column,
    texts_of,
    variables_of,
)
from peakscope.evaluation.selection import file_row
from peakscope.runtime.arrays import Ints

_LONGEST_TEXT = 300


@dataclass(frozen=True)
class Item:
    """`values` are (column, value) in the file's units; `image` is a `data:` address."""

    row: int
    title: str
    text: str
    image: str | None
    values: tuple[tuple[str, str], ...]


def item(dataset: Dataset, row: int, shape: ImageShape | None = None, most_values: int = 8) -> Item:
    title = f"{'Row' if dataset.bags is None else 'Bag'} {file_row(dataset, row)}"
    if dataset.item_names is not None and (name := as_text(dataset.item_names[row])):
        title = name if dataset.bags is None else f"Bag {name}"
    text = (texts_of(dataset, np.array([row])) or [""])[0]
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT - 1]}…"
    if title[: _LONGEST_TEXT // 2] == text[: _LONGEST_TEXT // 2]:
        title = f"Row {file_row(dataset, row)}"
    variables = [v for v in variables_of(dataset) if not (shape and v.is_feature)][:most_values]
    values = tuple((variable.name, _written(variable, row)) for variable in variables)
    image = image_address(dataset, shape, dataset.X[row]) if shape else None
    return Item(row, title, text, image, values)


def _written(variable: Variable, row: int) -> str:
    if isinstance(variable, Numeric):
        return variable.written(variable.values[row])
    return "–" if (code := variable.codes[row]) < 0 else variable.levels[code]


def can_search(dataset: Dataset) -> bool:
    return dataset.item_names is not None or text_column(dataset) is not None


def find_rows(dataset: Dataset, query: str) -> Ints:
    """The items whose name or text holds every word of `query`, in any letter case."""
    words, column = query.casefold().split(), text_column(dataset)
    found = np.zeros(dataset.size, bool)
    for cells in (dataset.item_names, column.values if column else None):
        if cells is not None and words:
            folded = (as_text(cell).casefold() for cell in cells.tolist())
            found |= np.fromiter((all(w in text for w in words) for text in folded), bool)
    return np.flatnonzero(found)
