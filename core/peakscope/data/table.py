"""The user's own rows and columns. Every format is brought to this shape."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.errors import DataError, listed
from peakscope.data.limits import check_table
from peakscope.runtime.arrays import Flags, Floats, Ints

MISSING_WORDS = frozenset({"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A"})


@dataclass(frozen=True, eq=False)
class Column:
    """`values` are what the file holds: numbers, or str objects. `numbers` is None for text.

    A column can have both text values and numbers: codes such as 007, or numbers among which a
    few cells hold words.
    """

    name: str
    values: NDArray[Any]
    numbers: NDArray[Any] | None

    @classmethod
    def of(cls, name: str, values: NDArray[Any]) -> "Column":
        if values.dtype.kind in "biuf":
            return cls(name, values, values)
        return cls(name, np.array([as_text(value) for value in values], object), None)

    def take(self, rows: Ints) -> "Column":
        numbers = None if self.numbers is None else self.numbers[rows]
        return Column(self.name, self.values[rows], numbers)

    @cached_property
    def coded(self) -> tuple[Ints, NDArray[Any]]:
        """Each cell's index among the sorted distinct values (−1: missing), and those values."""
        if self.values.dtype != object:
            levels, codes = np.unique(self.values, return_inverse=True)
            known = np.count_nonzero(levels == levels)  # NaN sorts last.
            return np.where(codes < known, codes, -1), levels[:known]
        cells = self.values.tolist()
        words = sorted(set(cells) - MISSING_WORDS)
        places = dict.fromkeys(MISSING_WORDS, -1) | dict(zip(words, itertools.count()))
        return np.fromiter(map(places.get, cells), np.intp, len(cells)), np.array(words, object)

    @property
    def missing(self) -> Flags:
        missing: Flags = self.coded[0] < 0
        return missing

    @cached_property
    def whole(self) -> bool:
        """Whether it holds whole numbers only."""
        return self.numbers is not None and is_whole(self.numbers[:50]) and is_whole(self.numbers)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length with distinct names.

    Attributes
    ----------
    named : whether the file gave the names.
    label, bag : the columns that the format itself declares as such.
    beside : columns that came with the data but are not part of it, so never features by default.
    """

    columns: tuple[Column, ...]
    named: bool = True
    label: str | None = None
    bag: str | None = None
    beside: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of_matrix(cls, matrix: NDArray[Any]) -> "Table":
        check_table(*matrix.shape)
        names = distinct_names([""] * matrix.shape[1])
        return cls(tuple(map(Column.of, names, matrix.T)), named=False)

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return dict(zip(self.names, self.columns, strict=True))

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        """The column with this name, else this number (from 1, or from −1 at the end)."""
        if name in self:
            return self._by_name[name]
        if name.removeprefix("-").isdecimal() and 0 < abs(int(name)) <= len(self.columns):
            return self.columns[int(name) - (int(name) > 0)]
        if len(alike := [c for c in self.columns if c.name.lower() == name.lower()]) == 1:
            return alike[0]
        raise DataError(
            f"There is no column {listed([name])}. Give a number from 1 to {len(self.columns)}, "
            f"or a name: {listed(self.names, 20)}."
        )

    def with_column(self, column: Column) -> "Table":
        """With `column` beside the data, last, renamed if its name is taken."""
        name = distinct_names([*self.names, column.name])[-1]
        columns = (*self.columns, replace(column, name=name))
        return replace(self, columns=columns, beside=(*self.beside, name))

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=(*self.notes, *notes))

    def frame(self, rows: slice | Sequence[int] | Ints = slice(None)) -> Any:
        """`rows` as a pandas DataFrame, indexed by row number."""
        import pandas as pd

        cells = {column.name: column.values[rows] for column in self.columns}
        return pd.DataFrame(cells, index=np.arange(self.n_rows)[rows])


def matrix_of(columns: Sequence[Column]) -> Floats:
    """The numbers of `columns` as a new float64 matrix in C order."""
    numbers = [column.numbers for column in columns if column.numbers is not None]
    matrix = np.empty((len(columns[0].values), len(numbers)))
    # A block of rows at a time, so that the scattered writes stay in the processor's cache.
    step = max(4096, 2**16 // max(1, len(numbers)))
    for start in range(0, len(matrix), step):
        for index, values in enumerate(numbers):
            matrix[start : start + step, index] = values[start : start + step]
    return matrix


def is_whole(numbers: NDArray[Any]) -> bool:
    """Whether all that are not NaN are whole numbers that float64 holds exactly."""
    if numbers.dtype.kind != "f":
        return True
    return not np.any((numbers > np.floor(numbers)) | (np.abs(numbers) >= np.float64(2**53)))


def as_text(value: object) -> str:
    """A value as people write it: 3 rather than 3.0, and nothing for a missing one."""
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def distinct_names(names: Iterable[str]) -> list[str]:
    """`names`, with blank ones called "column 3" and repeats "name_2"."""
    distinct: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for number, name in enumerate(names, 1):
        stem = name = name or f"column {number}"
        while name in distinct:
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem}_{repeats[stem]}"
        distinct[name] = None
    return list(distinct)
