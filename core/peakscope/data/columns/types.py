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
_LEAST_CODE, _LEAST_LONG_ID = 500, 1e15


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


def holds_prose(column: Column) -> bool:
    words = _words(column)
    return sum(len(word.split()) for word in words) > _PROSE_WORDS * len(words)


def holds_true_and_false(column: Column) -> bool:
    words = {word.lower() for word in _words(column)}
    return bool(words) and words <= names.TRUE | names.FALSE


def _words(column: Column) -> list[str]:
    return (
        []
        if column.numbers is not None
        else column.levels[:: 1 + len(column.levels) // _SAMPLE].tolist()
    )


def is_code(column: Column, table: Table) -> bool:
    """Named as a postal code, a phone number or a version; or written as 007 or +15550100."""
    if names.CODE.fullmatch(column.name):
        is_amount = column.numbers is not None and not (
            column.whole and column.bounds[0] >= _LEAST_CODE
        )
        return not is_amount or column.name.lower().endswith("version")
    if column.whole and column.bounds[0] >= _LEAST_LONG_ID:
        return True
    is_written = column.numbers is not None and column.values.dtype == object
    return table.named and is_written and any(map(_CODE.fullmatch, column.values[:_SAMPLE]))


def _is_one_of_many_readings(column: Column, table: Table) -> bool:
    is_one = table.is_matrix or (table.is_series and column.name[-1].isdigit())
    return is_one and column.numbers is not None


def _is_yes_or_no(column: Column, _: Table) -> bool:
    words = {word.lower() for word in _words(column)}
    has_both = bool(words & names.YES and words & names.NO)
    return (has_both and words <= names.YES | names.NO) or holds_true_and_false(column)


def _is_numbered_category(column: Column, _: Table) -> bool:
    return bool(names.CATEGORY.fullmatch(column.name)) and column.whole and holds_classes(column)


def _is_free_text(column: Column, _: Table) -> bool:
    return bool(names.REMARK.fullmatch(column.name)) or holds_prose(column)


RULES: tuple[tuple[Callable[[Column, Table], bool], ColumnType, str], ...] = (
    (_is_one_of_many_readings, "number", "one of many numbered readings"),
    (lambda c, _: holds_dates(c), "date", "written as dates or times"),
    (_is_yes_or_no, "flag", "yes or no"),
    (lambda c, _: c.whole and c.bounds == (0, 1), "flag", "0 or 1"),
    (lambda c, table: is_code(c, table) and holds_classes(c), "category", "codes, not amounts"),
    (is_code, "text", "codes, not amounts"),
    (_is_numbered_category, "category", "named as a category is, with values that repeat"),
    (lambda c, _: c.numbers is not None, "number", "holds numbers"),
    (_is_free_text, "text", "free text"),
    (lambda c, _: holds_classes(c), "category", "words that repeat"),
    (lambda c, _: True, "text", "words that hardly repeat"),
)


def guessed_type(column: Column, table: Table, literal: bool) -> tuple[ColumnType, str]:
    """The type and the reason for it."""
    if literal and column.vectors is None:
        word_type: ColumnType = "flag" if holds_true_and_false(column) else "category"
        return word_type if column.numbers is None else "number", "taken literally"
    if column.declared:
        return column.declared, "the file says so"
    return next((found, reason) for holds, found, reason in RULES if holds(column, table))
