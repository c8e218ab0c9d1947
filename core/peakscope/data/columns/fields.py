"""A column with its type and role, and its cells as that type has them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from peakscope.data.columns import names
from peakscope.data.errors import DataError, listed
from peakscope.data.table import Column, ColumnType, Role, as_text
from peakscope.runtime.arrays import Flags, Floats, Ints

_BARS, _HISTOGRAM_ROWS = 12, 20_000
_CONTINENT_OR_COUNTRY = re.compile(r"(?![ACGT]{2}$|[AB]{2}$)[A-Z]{2,4}")  # Not a genotype.
_DAY = np.timedelta64(1, "D")
_MONTHS = 12


class Histogram(NamedTuple):
    """Numbers and dates: even bins, and `labels` are the two ends. Else the commonest values."""

    counts: tuple[int, ...]
    labels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Field:
    """Its arrays have one entry a row of the table, in the file's own units."""

    column: Column
    type: ColumnType
    role: Role
    type_reason: str
    role_reason: str

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def numbers(self) -> Floats | None:
        """Of a number, a flag (0 or 1) or a date (days since 1970); NaN where missing."""
        if self.type == "date" and self.column.numbers is None:
            return days_of(self.dates)
        if self.type not in ("number", "flag", "date") or self.column.numbers is None:
            return None
        numbers = self.column.numbers.astype(np.float64)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    @property
    def categories(self) -> tuple[Ints, tuple[str, ...]]:
        """Each row's index among the distinct values (−1: missing), and those values as text."""
        return self.column.coded[0], tuple(map(as_text, self.column.levels))

    @property
    def texts(self) -> NDArray[Any]:
        """Each cell as a str, empty where missing."""
        codes, levels = self.categories
        return np.array([*levels, ""], object)[codes]

    @cached_property
    def dates(self) -> NDArray[np.datetime64]:
        """NaT for a cell that is no date. A time of day falls on 1 January 1970."""
        return dates_of(self.column)

    @property
    def missing(self) -> Flags:
        numbers = self.numbers if self.type in ("number", "flag") else None
        return self.column.missing if numbers is None else np.isnan(numbers)

    @cached_property
    def missing_share(self) -> float:
        return float(self.missing.mean())

    @cached_property
    def histogram(self) -> Histogram:
        """Of evenly spaced rows, in a long table."""
        if self.type == "vector":
            return Histogram((), ())
        step = 1 + len(self.column.values) // _HISTOGRAM_ROWS
        if self.type == "flag" or (numbers := self.numbers) is None:
            codes = self.column.coded[0][::step]
            counts = np.bincount(codes[codes >= 0])
            commonest = np.argsort(-counts, kind="stable")[:_BARS]
            labels = tuple(map(as_text, self.column.levels[commonest]))
            return Histogram(tuple(counts[commonest].tolist()), labels)
        if np.isnan(numbers).all():
            return Histogram((), ())
        ends, sample = [np.nanargmin(numbers), np.nanargmax(numbers)], numbers[::step]
        low, high = numbers[ends] / 2  # Halved, so that their difference cannot overflow.
        places = (sample[~np.isnan(sample)] / 2 - low) / (high - low or 1) * _BARS
        counts = np.bincount(np.minimum(places.astype(int), _BARS - 1), minlength=_BARS)
        return Histogram(tuple(counts.tolist()), tuple(map(as_text, self.column.values[ends])))


def dates_of(column: Column) -> NDArray[np.datetime64]:
    import pandas as pd

    texts = [re.sub("[年月]", "-", as_text(level)).replace("日", "") for level in column.levels]
    texts = [f"1970-01-01 {text}" if re.match(r"\d\d?:", text) else text for text in texts]
    # 04/09/2012 is April unless another cell shows that the day comes first. With - or . it does.
    starts = filter(None, (re.match(r"(\d\d?)([-/.])(\d\d?)\2", text) for text in texts))
    parts = [(int(start[1]) > _MONTHS or start[2] != "/", int(start[3])) for start in starts]
    day_first = any(first for first, _ in parts) and all(month <= _MONTHS for _, month in parts)
    parsed = pd.to_datetime(texts, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    dates = parsed.tz_localize(None).to_numpy("datetime64[ms]")
    return np.append(dates, np.datetime64("NaT"))[column.coded[0]]


def days_of(dates: NDArray[np.datetime64]) -> Floats:
    days: Floats = (dates - np.datetime64(0, "D")) / _DAY
    return days


def as_type(column: Column, column_type: ColumnType, literal: bool) -> Column:
    """`column` with the views that its type calls for. Its `cells` keep their values."""
    if (column_type == "vector") != (column.vectors is not None):
        raise DataError(
            f"Column {listed([column.name])} cannot be a {column_type}: lists of numbers are "
            "vectors, and nothing else is.",
            types=(),
        )
    if column_type == "flag" and column.numbers is None:
        return _with_flags(column)
    if column_type == "number" and column.numbers is None:
        return _with_numbers(column)
    return column if literal or column_type not in ("category", "text") else as_codes(column)


def as_codes(column: Column) -> Column:
    """For categories, labels and ids: 1.10 is not 1.1, and NA beside EU and AS is a value."""
    if column.spelling is not None:
        values = np.array([as_text(cell).strip() for cell in column.spelling.to_pylist()], object)
        return replace(column, values=values, original=column.spelling, spelling=None)
    if column.numbers is not None or "NA" not in column.missing_words:
        return column
    are_codes = all(map(_CONTINENT_OR_COUNTRY.fullmatch, column.levels[:50]))
    has_twin = any(len(level) == len("NA") for level in column.levels[:50])
    if are_codes and has_twin and not {level.lower() for level in column.levels} & names.NO:
        return replace(column, missing_words=column.missing_words - {"NA"})
    return column


def _with_flags(column: Column) -> Column:
    """A flag in other words than yes and no has no numbers, and is encoded as a category is."""
    meanings = dict.fromkeys(names.YES, 1.0) | dict.fromkeys(names.NO, 0.0)
    numbers = np.array([*(meanings.get(level.lower(), np.nan) for level in column.levels), np.nan])
    return column if np.isnan(numbers).all() else replace(column, numbers=numbers[column.coded[0]])


def _with_numbers(column: Column) -> Column:
    from peakscope.data.formats.text.numbers import number_in

    numbers = np.array([*map(number_in, column.levels), None], float)
    if np.isnan(numbers).all():
        raise DataError(f"Column {listed([column.name])} holds no numbers.", types=())
    return replace(column, numbers=numbers[column.coded[0]])
