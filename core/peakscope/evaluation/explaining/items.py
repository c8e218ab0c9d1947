"""One row as a person would describe it, and finding rows by name or text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from peakscope.data.columns.fields import Field
from peakscope.data.dataset import Dataset
from peakscope.data.table import as_text
from peakscope.evaluation.explaining.images import ImageShape, image_address
from peakscope.evaluation.explaining.unusual import NEIGHBOURS
from peakscope.evaluation.explaining.variables import (
    Numeric,
    Variable,
    item_points,
    text_column,
    texts_of,
    variables_of,
)
from peakscope.evaluation.selection import file_row
from peakscope.geometry.metric import as_space
from peakscope.methods.metric_space import metric_space
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage

_LONGEST_TEXT, _LONGEST_VALUE = 300, 100


@dataclass(frozen=True)
class Item:
    """`values` are (column, value) in the file's units; `image` is a `data:` address."""

    row: int
    title: str
    text: str
    image: str | None
    values: tuple[tuple[str, str], ...]


def item_noun(dataset: Dataset) -> str:
    return "row" if dataset.bags is None else "bag"


def item(
    dataset: Dataset,
    row: int,
    shape: ImageShape | None = None,
    most_values: int = 8,
    longest_text: int = _LONGEST_TEXT,
) -> Item:
    text = (texts_of(dataset, np.array([row])) or [""])[0]
    name = "" if dataset.item_names is None else as_text(dataset.item_names[row])
    if dataset.bags is not None:
        title = f"Bag {name or row}"
    else:
        title = name if name and name != text else f"Row {file_row(dataset, row)}"
    values = tuple(islice(_values(dataset, row, shape), most_values))
    image = image_address(dataset, shape, dataset.X[row]) if shape else None
    return Item(row, _cut(title, _LONGEST_VALUE), _cut(text, longest_text), image, values)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def _values(dataset: Dataset, row: int, shape: ImageShape | None) -> Iterator[tuple[str, str]]:
    """Numbers and categories, then the texts that are neither the item's name nor its main one."""
    for variable in _features_first(dataset):
        if not (shape and variable.is_feature):
            yield variable.name, _cut(written(variable, row), _LONGEST_VALUE)
    for field in _text_fields(dataset):
        if field.role not in ("id", "label") and field.column is not text_column(dataset):
            yield field.name, _cut(as_text(field.column.values[row]), _LONGEST_VALUE) or "–"


@stage
def _features_first(dataset: Dataset) -> tuple[Variable, ...]:
    """After the label, which is what a glance is most often for."""
    label = dataset.resolved.label
    return tuple(sorted(variables_of(dataset), key=lambda v: (v.name != label, not v.is_feature)))


def written(variable: Variable, row: int) -> str:
    if isinstance(variable, Numeric):
        return variable.written(variable.values[row])
    return "–" if (code := variable.codes[row]) < 0 else variable.levels[code]


def nearest_items(dataset: Dataset, row: int, distances: Floats | None = None) -> Ints:
    """The nearest first. Bags go by their `distances` or, without those, by their means."""
    if distances is not None:
        gaps = distances[row].copy()
    elif dataset.bags is not None:
        gaps = as_space(item_points(dataset), "euclidean").block(row, row + 1)[0]
    else:
        gaps = metric_space(dataset, {}).block(row, row + 1)[0]
    gaps[row] = np.inf
    count = min(NEIGHBOURS, len(gaps) - 1)
    nearest = np.sort(np.argpartition(gaps, count)[:count])
    return nearest[np.argsort(gaps[nearest], kind="stable")]


def _text_fields(dataset: Dataset) -> list[Field]:
    return [] if dataset.bags is not None else [f for f in dataset.fields if f.type == "text"]


def can_search(dataset: Dataset) -> bool:
    return dataset.item_names is not None or bool(_text_fields(dataset))


def find_rows(dataset: Dataset, query: str) -> Ints:
    """The items whose name and texts hold every word of `query`, in any letter case."""
    words = query.casefold().split()
    if not words or not can_search(dataset):
        return np.empty(0, np.int64)
    texts, rows = _searched_texts(dataset), list(range(dataset.size))
    for word in words:
        rows = [row for row in rows if word in texts[row]]
    return np.array(rows, np.int64)


@stage
def _searched_texts(dataset: Dataset) -> NDArray[np.object_]:
    columns = [field.column.values for field in _text_fields(dataset)]
    if dataset.item_names is not None:
        columns.append(dataset.item_names)
    rows = zip(*(map(as_text, column.tolist()) for column in columns), strict=True)
    return np.array([" ".join(cells).casefold() for cells in rows], object)
