"""The user's own rows and columns. Every format is brought to this shape."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from peakscope.data.blocks import PREPARING, READING, blocks
from peakscope.data.errors import DataError, listed
from peakscope.data.limits import check_table
from peakscope.runtime.arrays import Flags, Floats, Ints

ColumnType = Literal["number", "category", "flag", "date", "text", "vector"]
Role = Literal["feature", "label", "describes", "id", "bag"]

MISSING_WORDS = frozenset({"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A"})
_SERIES_COLUMNS, _SERIES_SHARE = 16, 0.9
_BLOCK_WORDS = 2**18


@dataclass(frozen=True, eq=False)
class Column:
    """A column as it came, in `cells`, and the views of it that the rules and features use.

    Attributes
    ----------
    values : the cells as numbers, or as str objects without their outer spaces.
    numbers : None for text. Codes such as 007, and numbers among a few words, have both.
    vectors : a dense or sparse matrix, where each cell is a list of numbers.
    original : the Arrow array behind `cells`, unless `values` say it all.
    spelling : the cells of numbers such as 1.10 as written, for when they turn out to be codes.
    heading : the header cell, where it is not `name`.
    declared, mark : the type and the role that the format itself gives the column.
    """

    name: str
    values: NDArray[Any]
    numbers: NDArray[Any] | None
    vectors: Any = None
    original: Any = None
    spelling: Any = None
    heading: str = ""
    declared: ColumnType | None = None
    mark: Role | None = None
    missing_words: frozenset[str] = MISSING_WORDS

    @classmethod
    def of(cls, name: str, values: NDArray[Any]) -> "Column":
        if values.dtype.kind in "biuf":
            return cls(name, values, values)
        return cls(name, np.array([as_text(value) for value in values], object), None)

    @classmethod
    def of_vectors(cls, name: str, vectors: Any) -> "Column":
        count, width = vectors.shape
        values = np.full(count, f"{width:,} numbers", object)
        if isinstance(vectors, np.ndarray):
            values[np.isnan(vectors).all(axis=1)] = ""
        return cls(name, values, None, vectors, declared="vector")

    @property
    def cells(self) -> Any:
        """The typed Arrow array. Cells of several types, as a sheet allows, form a sparse union."""
        import pyarrow as pa

        if self.original is not None:
            return self.original
        if isinstance(self.vectors, np.ndarray):
            return pa.FixedSizeListArray.from_arrays(self.vectors.ravel(), self.vectors.shape[1])
        if (sparse := self.vectors) is not None:
            return pa.MapArray.from_arrays(sparse.indptr, sparse.indices, sparse.data)
        if self.values.dtype == object:
            return pa.array(self.values, pa.string(), mask=self.values == "")
        return pa.array(self.values, from_pandas=True)

    def keeping(self, cells: Any, declared: ColumnType | None = None) -> "Column":
        """This column, read from the text of `cells`, with those typed cells as its own."""
        spelling = None if self.spelling is None else cells
        return replace(self, original=cells, spelling=spelling, declared=declared)

    def take(self, rows: Ints) -> "Column":
        return replace(
            self,
            values=self.values[rows],
            numbers=None if self.numbers is None else self.numbers[rows],
            vectors=None if self.vectors is None else self.vectors[rows],
            original=None if self.original is None else self.original.take(rows),
            spelling=None if self.spelling is None else self.spelling.take(rows),
        )

    def parts(self) -> list["Column"]:
        """Dense vectors as a column for each place; any other column as it is."""
        if not isinstance(self.vectors, np.ndarray):
            return [self]
        return [Column.of(f"{self.name} {i}", part) for i, part in enumerate(self.vectors.T, 1)]

    @cached_property
    def coded(self) -> tuple[Ints, NDArray[Any]]:
        """Each cell's index among the sorted distinct values (−1: missing), and those values."""
        if self.values.dtype != object:
            levels, codes = np.unique(self.values, return_inverse=True)
            known = np.count_nonzero(levels == levels)  # NaN sorts last.
            return np.where(codes < known, codes, -1), levels[:known]
        # In the file's order, in which ids are often sorted already.
        places: dict[str, int] = {}
        for block in blocks(READING, len(self.values), _BLOCK_WORDS):
            places |= dict.fromkeys(self.values[block].tolist(), -1)
        words = sorted(itertools.filterfalse(self.missing_words.__contains__, places))
        for block in blocks(READING, len(words), _BLOCK_WORDS):
            places.update(zip(words[block], itertools.count(block.start)))
        codes = np.empty(len(self.values), np.intp)
        for block in blocks(READING, len(codes), _BLOCK_WORDS):
            codes[block] = list(map(places.__getitem__, self.values[block].tolist()))
        return codes, np.array(words, object)

    @property
    def levels(self) -> NDArray[Any]:
        return self.coded[1]

    @property
    def is_unique(self) -> bool:
        return len(self.levels) == len(self.values)

    @property
    def missing(self) -> Flags:
        is_text = self.values.dtype == object
        missing: Flags = self.coded[0] < 0 if is_text else np.isnan(self.values)
        return missing

    @cached_property
    def whole(self) -> bool:
        """Whether it holds whole numbers only."""
        if self.numbers is None or (len(self.numbers) and float(self.numbers[0]) % 1 > 0):
            return False  # The first cell settles most columns, and a table may have thousands.
        return is_whole(self.numbers[:50]) and is_whole(self.numbers)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """Its least and its greatest number; NaN if it has none."""
        if self.numbers is None:
            return np.nan, np.nan
        return float(np.fmin.reduce(self.numbers)), float(np.fmax.reduce(self.numbers))


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length with distinct names.

    Attributes
    ----------
    named : whether the file gave the names.
    label, bag : the columns that the format itself declares as such.
    beside : columns that came with the data but are not part of it, so never features by default.
    sheet : the name of the sheet that it was on.
    is_matrix : whether the format says that its own columns are readings of one kind.
    """

    columns: tuple[Column, ...]
    named: bool = True
    label: str | None = None
    bag: str | None = None
    beside: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    sheet: str = ""
    is_matrix: bool = False

    @classmethod
    def of_matrix(cls, matrix: NDArray[Any]) -> "Table":
        check_table(*matrix.shape)
        names = distinct_names([""] * matrix.shape[1])
        return cls(tuple(map(Column.of, names, matrix.T)), named=False)

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def arrow(self) -> Any:
        """The table as it came, as an Arrow table."""
        import pyarrow as pa

        return pa.table([column.cells for column in self.columns], self.names)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def own(self) -> tuple[Column, ...]:
        """The columns that are not `beside` the data."""
        beside = set(self.beside)
        return tuple(column for column in self.columns if column.name not in beside)

    @cached_property
    def is_series(self) -> bool:
        """Whether it is many numbered readings of one kind, such as pixel_1 to pixel_784."""
        longest = max(Counter(stem(column.name) for column in self.own).values(), default=0)
        return self.is_matrix or longest >= max(_SERIES_COLUMNS, _SERIES_SHARE * len(self.own))

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return dict(zip(self.names, self.columns, strict=True))

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if column := self.find(name):
            return column
        raise DataError(
            f"There is no column {listed([name])}. Give a number from 1 to {len(self.columns)}, "
            f"or a name: {listed(self.names, 20)}."
        )

    def find(self, name: str) -> Column | None:
        """The column with this name, else this number (from 1, or from −1 at the end)."""
        if name in self:
            return self._by_name[name]
        if name != name.strip():  # As after the comma in "a, b".
            return self.find(name.strip())
        if name.removeprefix("-").isdecimal() and 0 < abs(int(name)) <= len(self.columns):
            return self.columns[int(name) - (int(name) > 0)]
        alike = [column for column in self.columns if column.name.lower() == name.lower()]
        return alike[0] if len(alike) == 1 else None

    def with_column(self, column: Column) -> "Table":
        """With `column` beside the data, last, renamed if its name is taken."""
        name = distinct_names([*self.names, column.name])[-1]
        columns = (*self.columns, replace(column, name=name, heading=""))
        return replace(self, columns=columns, beside=(*self.beside, name))

    def renamed(self, names: Iterable[str]) -> "Table":
        pairs = zip(self.columns, distinct_names(names), strict=True)
        columns = tuple(c if c.name == name else replace(c, name=name) for c, name in pairs)
        return replace(self, columns=columns)

    def spread(self) -> "Table":
        """With a column for each place of its vectors."""
        parts = tuple(part for column in self.columns for part in column.parts())
        return replace(self, columns=parts).renamed(part.name for part in parts)

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=(*self.notes, *notes))

    def frame(self, rows: slice | Sequence[int] | Ints = slice(None)) -> Any:
        """`rows` as a pandas DataFrame for display, indexed by row number."""
        import pandas as pd

        cells = {column.name: column.values[rows] for column in self.columns}
        return pd.DataFrame(cells, index=np.arange(self.n_rows)[rows])


@lru_cache(maxsize=2**14)
def stem(name: str) -> str:
    """What the names of a numbered series have in common."""
    return re.sub(r"\d+", "", name.lower())


def matrix_of(columns: Sequence[Column]) -> Floats:
    """The numbers of `columns` as a new float64 matrix in C order."""
    numbers = [column.numbers for column in columns if column.numbers is not None]
    matrix = np.empty((len(columns[0].values), len(numbers)))
    # A block of rows at a time, so that the scattered writes stay in the processor's cache.
    step = max(4096, 2**16 // max(1, len(numbers)))
    for block in blocks(PREPARING, len(matrix), step):
        for index, values in enumerate(numbers):
            matrix[block, index] = values[block]
    return matrix


def is_whole(numbers: NDArray[Any]) -> bool:
    """Whether all that are not NaN are whole numbers that float64 holds exactly."""
    if numbers.dtype.kind != "f":
        return True
    return not np.any((numbers > np.floor(numbers)) | (np.abs(numbers) >= np.float64(2**53)))


def as_text(value: object) -> str:
    """A value as people write it: 3 rather than 3.0, and nothing for a missing one."""
    if type(value) is str:
        return value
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
        first = name = name or f"column {number}"
        while name in distinct:
            repeats[first] = repeats.get(first, 1) + 1
            name = f"{first}_{repeats[first]}"
        distinct[name] = None
    return list(distinct)
