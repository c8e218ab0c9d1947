"""A column's type: the first rule in `RULES` that holds."""

import re
from collections.abc import Callable

import numpy as np

from peakscope.data.columns import names
from peakscope.data.table import Column, ColumnType, Table

_DATE = re.compile(
    r"\d{4}([-/.年])\d\d?[-/.月]\d\d?(?!\d)|\d\d?([-/])\d\d?\2\d\d(\d\d)?(?!\d)|\d\d?\.\d\d?\.\d{4}"
    r"|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9}\.? \d\d?, \d{4}|\d\d?:\d\d|\d{4}-\d\d$"
    r"|\d\d\.\d\d\.\d\d$"
)
_CODE = re.compile(r"0\d{2,}|\+\d{7,}|\d{16,}")
_SAMPLE, _FEW_VALUES, _PROSE_WORDS = 200, 10, 6
_LEAST_CODE, _TEN_DIGITS, _LEAST_LONG_ID = 500, 1e9, 1e15


def holds_classes(column: Column) -> bool:
    """Whether its values repeat, as classes do."""
    if column.numbers is not None and not column.whole:
        return len(np.unique(column.numbers[:_SAMPLE])) <= min(_FEW_VALUES, len(column.numbers) / 5)
    present, count = np.count_nonzero(~column.missing), len(column.values)
    repeats = 0 < len(column.levels) <= max(present / 2, min(_FEW_VALUES, count - 1))
    return repeats and column.vectors is None and not holds_dates(column)


def holds_dates(column: Column) -> bool:
    words = _words(column)
    return 2 * sum(bool(_DATE.match(word)) for word in words) > len(words)


def is_free_text(column: Column) -> bool:
    words = _words(column)
    is_prose = sum(len(word.split()) for word in words) > _PROSE_WORDS * len(words)
    return is_prose or bool(names.REMARK.fullmatch(column.name))


def is_worded(flag: Column) -> bool:
    """Yes and no are words. True and False are what a frame's booleans become in a file."""
    words = {word.lower() for word in flag.levels} if flag.values.dtype == object else set()
    return bool(words - names.TRUE - names.FALSE)


def _words(column: Column) -> list[str]:
    if column.numbers is not None:
        return []
    return [word.lower() for word in column.levels[:: 1 + len(column.levels) // _SAMPLE]]


def is_code(column: Column, table: Table) -> bool:
    """Named as a postal code or the like; long numbers of one length; or written as 007 or +15."""
    low, high = column.bounds if column.whole else (0, 0)
    if names.CODE.fullmatch(column.name):
        has_digits = any(map(str.isdigit, "".join(_words(column))))  # "phone" may name a brand.
        return has_digits or low >= _LEAST_CODE or "version" in column.name.lower()
    if low >= _TEN_DIGITS:  # Phones and time stamps. Amounts this large differ in length.
        return low >= _LEAST_LONG_ID or (table.named and len(f"{low:.0f}") == len(f"{high:.0f}"))
    is_written = column.numbers is not None and column.values.dtype == object
    return table.named and is_written and any(map(_CODE.fullmatch, column.values[:_SAMPLE]))


def _is_one_of_many_readings(column: Column, table: Table) -> bool:
    is_one = table.is_matrix or (table.is_series and column.name[-1].isdigit())
    return is_one and column.numbers is not None


def _is_yes_or_no(column: Column, _: Table) -> bool:
    words = set(_words(column))
    has_both = words & names.YES and words & names.NO
    return set() < words <= (names.YES | names.NO if has_both else names.TRUE | names.FALSE)


def _is_numbered_category(column: Column, _: Table) -> bool:
    return bool(names.CATEGORY.fullmatch(column.name)) and column.whole and holds_classes(column)


RULES: tuple[tuple[Callable[[Column, Table], bool], ColumnType, str], ...] = (
    (_is_one_of_many_readings, "number", "one of many numbered readings"),
    (lambda c, _: holds_dates(c), "date", "written as dates or times"),
    (_is_yes_or_no, "flag", "yes or no"),
    (lambda c, _: c.whole and c.bounds == (0, 1), "flag", "0 or 1"),
    (_is_numbered_category, "category", "named as a category is, with values that repeat"),
    (lambda c, table: c.numbers is not None and not is_code(c, table), "number", "holds numbers"),
    (lambda c, _: is_free_text(c), "text", "free text"),
    (lambda c, _: holds_classes(c), "category", "words or codes that repeat"),
    (lambda c, _: True, "text", "words or codes that hardly repeat"),
)


def guessed_type(column: Column, table: Table, literal: bool) -> tuple[ColumnType, str]:
    """The type and the reason for it."""
    if literal and column.vectors is None:
        is_flag = set() < set(_words(column)) <= names.TRUE | names.FALSE
        word_type: ColumnType = "flag" if is_flag else "category"
        return word_type if column.numbers is None else "number", "taken literally"
    if column.declared:
        return column.declared, "the file says so"
    return next((found, reason) for holds, found, reason in RULES if holds(column, table))
