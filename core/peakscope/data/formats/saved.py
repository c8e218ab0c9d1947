"""Our own MATLAB export, whose list of columns gives the table back as it was."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from peakscope.data.formats.typed import column_of
from peakscope.data.reading import ROLES, TYPES
from peakscope.data.table import Column, Table, as_text, distinct_names

COLUMN_LIST = "peakscope_columns"
_NUMBERS = "data"


def saved_table(tree: dict[str, Any]) -> Table | None:
    """None if the variables were changed since, and no longer fit their list."""
    try:
        rows = [[_word(cell) for cell in row] for row in tree[COLUMN_LIST]]
        numbers = list(tree[_NUMBERS].T) if _NUMBERS in tree else []
        if len(numbers) != sum(row[1] == _NUMBERS for row in rows):
            return None
        places = iter(numbers)
        titles = distinct_names(row[0] for row in rows)
        columns = tuple(
            _column(title, next(places) if variable == _NUMBERS else tree[variable], *about)
            for title, (_, variable, *about) in zip(titles, rows, strict=True)
        )
    except (KeyError, ValueError, TypeError, AttributeError):
        return None
    if len({len(column.values) for column in columns}) != 1:
        return None
    label, bag = (
        next((c.name for c in columns if c.mark == role), None) for role in ("label", "bag")
    )
    return Table(columns, label=label, bag=bag)


def _word(cell: Any) -> str:
    return as_text(cell.flat[0]) if cell.size else ""


def _column(name: str, saved: Any, column_type: Any, role: Any, arrow_type: str) -> Column:
    if column_type == "vector":
        column = Column.of_vectors(name, saved if isinstance(saved, np.ndarray) else saved.tocsr())
    else:
        values = saved.ravel()
        if values.dtype.kind in "OU":  # A cell of strings, or a char matrix padded with spaces.
            words = (
                map(_word, values) if values.dtype == object else np.char.rstrip(values).tolist()
            )
            cells = pa.array([word or None for word in words], pa.string())
        else:
            cells = pa.array(values, from_pandas=True)
        with suppress(ValueError, pa.ArrowException):  # Such cells stay text.
            cells = cells.cast(pa.type_for_alias(arrow_type))
        column = column_of(name, cells)
    declared = column_type if column_type in TYPES else None
    return replace(column, declared=declared, mark=role if role in ROLES else None)
