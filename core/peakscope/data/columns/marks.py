"""A column of marks, such as 1/0, yes/no or x/blank, as the rows that it marks."""

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.data.errors import DataError, listed
from peakscope.data.reading import Reading
from peakscope.data.table import Column, as_text

_UNMARKED = frozenset({"0", "-1", "-", "no", "n", "false", "f", "none", "否", "无"})


def possible_marks(column: Column) -> list[str]:
    """Its values besides 0, no and blank."""
    return [value for value in map(as_text, column.levels) if value.lower() not in _UNMARKED]


def marked_rows(dataset: Dataset, column: str, mark: str | None = None) -> tuple[int, ...]:
    """The rows where `column` holds `mark`; by default, its one value besides 0, no and blank."""
    if dataset.table is None or dataset.row_items is not None:
        raise DataError("Marks can only come from a table with one row for each item.")
    codes, levels = dataset.table[column].coded
    values = [as_text(level) for level in levels]
    if mark is None:
        marks = possible_marks(dataset.table[column])
    else:
        marks = [value for value in values if value == mark]
    if len({value.lower() for value in marks}) != 1:
        raise DataError(
            f"Column {listed([column])} holds {listed(values) or 'nothing'}. Mark the targets "
            "with one value and the rest with 0 or nothing, or say which value marks them."
        )
    is_marked = np.isin(codes, [values.index(value) for value in marks])
    return tuple(np.flatnonzero(is_marked).tolist())


def reading_without(dataset: Dataset, column: str) -> Reading:
    """The choices that gave `dataset`, changed if need be so that `column` is no feature."""
    name = dataset.table[column].name if dataset.table else column
    is_feature = name in (dataset.resolved.features or ())
    return dataset.reading.with_role(name, "describes") if is_feature else dataset.reading
