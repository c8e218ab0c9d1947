"""A column's role: the bag, then the label, then for the rest the first rule that holds."""

from collections.abc import Callable

import numpy as np

from peakscope.data.columns import conventions, names
from peakscope.data.columns.context import Context
from peakscope.data.columns.types import holds_classes, is_code, is_free_text, is_worded
from peakscope.data.errors import AmbiguousError
from peakscope.data.table import Column, Role, Table, stem

Guess = tuple[Role, str]

_FEWEST_ROWS, _MOST_CATEGORIES, _MOSTLY, _SERIAL = 10, 50, 0.9, 10_000
# Years; days as spreadsheets count them, from 2000 to 2030; and dates written as 20240131.
_CALENDARS = ((1850, 2050), (36_526, 47_848), (19_000_101, 20_501_231))
_NAMED_YEARS = ((1000, 2200),)
_MOST_OUTCOMES = 3
_EXPECTED_TIES, _EIGHT_DIGITS = 10, 1e7
_WEAK_NAME = len(names.LABELS) - 1


def guessed_bag(table: Table) -> tuple[Column, Column | None, str] | None:
    """The bag column, the label that gave it away if one did, and the reason."""
    if table.bag:
        return table[table.bag], None, "the file says so"
    for column in table.columns:
        if names.BAG.fullmatch(column.name) and (column.numbers is None or column.whole):
            # Molecules may each have one row, and "bags" may be a count of them.
            is_sure = names.BAG_ID.fullmatch(column.name) or conventions.is_grouped(column)
            if is_sure or (column.numbers is None and not column.is_unique):
                return column, None, "named as bags are"
    found = None if Context(table, {}).has_header else conventions.bag_and_label(table.columns)
    return found and (*found, "runs of rows with one label each, in a file with no header")


def guessed_label(free: list[Column], context: Context) -> tuple[Column, str] | None:
    """Only on real evidence: the format's mark, the name, or the conventions of no header."""
    table = context.table
    if marked := [c for c in free if c.name == table.label or c.mark == "label"]:
        return marked[-1], "the file says so"
    free = [c for c in free if c.mark is None and (c.name in table.beside or not table.is_matrix)]
    if named := [column for column in free if _is_named_as_classes(column, context)]:
        return min(named, key=lambda c: names.label_rank(c.name) or 0), "named as a label is"
    if context.has_header or table.bag:  # Only what lies beside the data is left to consider.
        free = [column for column in free if column.name in table.beside]
    free = [c for c in free if not (c.name in context.results or _first_rule(ID_RULES, c, context))]
    beside = [c for c in free if c.name in table.beside and holds_classes(c) and len(c.levels) > 1]
    if len(beside) > 1:
        options = [*(column.name for column in beside), "none"]
        raise AmbiguousError("Several variables could be the labels.", "label", options)
    if beside:
        return beside[0], "classes that the file keeps beside the data"
    own = [c for c in free if c.name not in table.beside and context.types[c.name] != "date"]
    found = conventions.label_at_an_end(own)
    return (found, "classes at one end of a file with no header") if found else None


def _label_rank(column: Column, table: Table) -> int | None:
    """By its name, unless that is an outcome's, or it is the y of an x."""
    is_y = column.name in ("y", "Y") and column.numbers is not None and column in table.own
    is_other = (is_y and ("x" in table or "X" in table)) or names.OUTCOME.fullmatch(column.name)
    return None if is_other else names.label_rank(column.name)


def _is_named_as_classes(column: Column, context: Context) -> bool:
    rank = _label_rank(column, context.table)
    if rank is None or not holds_classes(column):
        return rank == 0 and column.whole and context.table.n_rows <= _FEWEST_ROWS
    if column.name in context.results:  # Alone under a header, "cluster" may be the user's own.
        return len(context.results) == 1 and context.has_header
    # A "type" or a "group" among other categories is just one of them.
    others = (found for name, found in context.types.items() if name != column.name)
    return rank != _WEAK_NAME or "category" not in others


def _is_named_as_an_id(column: Column, _: Context) -> bool:
    if column.values.dtype.kind == "f" and not column.whole:
        ends_so = column.name.lower().rstrip("#").endswith("id")
        return ends_so and bool(names.ID.fullmatch(column.name))
    is_key = names.KEY.fullmatch(column.name) and len(column.levels) >= _FEWEST_ROWS
    is_key = is_key and (column.is_unique or (column.whole and conventions.is_grouped(column)))
    return bool(is_key or names.ID.fullmatch(column.name))


def _is_key(column: Column, context: Context) -> bool:
    """The first numbers never repeat, though measurements so close would; or are of one length."""
    if column is not context.first_numeric or not column.whole or context.n_numeric < 3:
        return False
    if not context.has_header or context.table.is_series or _is_axis(column, context.table):
        return False
    (low, high), count = column.bounds, len(column.values)
    is_dense = count - 1 <= high - low < count**2 / 2 / _EXPECTED_TIES
    is_long = low >= _EIGHT_DIGITS and len(f"{low:.0f}") == len(f"{high:.0f}")
    is_plain = context.types[column.name] == "number" and not _is_date_or_year(column, context)
    return (is_dense or is_long) and is_plain and count >= _FEWEST_ROWS and column.is_unique


def _is_axis(column: Column, table: Table) -> bool:
    """R calls its row numbers X."""
    return bool(names.COORDINATE.fullmatch(column.name) and (column.name != "X" or table.find("y")))


def _names_the_rows(column: Column, context: Context) -> bool:
    is_text = context.types[column.name] in ("text", "category") and column.numbers is None
    are_names = is_text and len(column.levels) > _MOSTLY * len(column.values)
    return are_names and not is_free_text(column)


def _numbers_the_rows(column: Column, context: Context) -> bool:
    table, count = context.table, len(column.values)
    is_first = column is table.columns[0]
    if column.numbers is None or not (is_first or column is context.last) or not column.whole:
        return False
    if is_first and table.named and column.name == "column 1":  # A header with a blank corner.
        return True
    is_phone = str(column.values[0]).startswith("+")
    if _is_axis(column, table) or is_phone or count < _FEWEST_ROWS or context.n_numeric < 3:
        return False
    rises = is_first and context.has_header and (column.numbers[1:] > column.numbers[:-1]).all()
    return bool(rises or (np.ptp(column.bounds) == count - 1 and column.is_unique))


def _is_serial_number(column: Column, context: Context) -> bool:
    columns = context.table.columns
    if context.has_header or column is not columns[0] or not column.whole or context.n_numeric < 4:
        return False
    largest = np.fmax.reduce(np.abs([c.bounds for c in columns[1:_MOST_CATEGORIES]]), axis=None)
    are_distinct = len(column.levels) >= max(_FEWEST_ROWS, _MOSTLY * len(column.values))
    return are_distinct and np.nanmedian(np.asarray(column.numbers)) >= max(_SERIAL, 50 * largest)


def _is_another_label(column: Column, context: Context) -> bool:
    rank = None if context.label_is_off else _label_rank(column, context.table)
    return rank == 0 or (rank is not None and column.numbers is not None and holds_classes(column))


def _is_outcome(column: Column, _: Context) -> bool:
    return bool(names.OUTCOME.fullmatch(column.name)) and len(column.levels) <= _MOST_OUTCOMES


def _repeats_the_label(column: Column, context: Context) -> bool:
    label, own = context.label, context.table.own
    if not label or label.name not in context.table.beside or column not in (own[0], own[-1]):
        return False
    count = len(label.levels)
    pairs = len(np.unique(column.coded[0] * (count + 1) + label.coded[0]))
    is_twin = 1 < pairs == count == len(column.levels) <= len(column.values) / 3
    return is_twin and not context.table.bag


def _marks_instances(column: Column, context: Context) -> bool:
    """The last column of bags, if it is 0/1 or ±1 and marks instances of positive bags only."""
    table, label = context.table, context.label
    is_last = table.bag and not table.named and len(table.own) > 1 and column is table.own[-1]
    if not is_last or set(column.levels) not in ({0, 1}, {-1, 1}, {-1, 0, 1}):
        return False
    if label is None or len(label.levels) != 2:
        return len(table.own[-2].levels) > 3
    return len(set(label.coded[0][column.values == 1]) - {-1}) == 1


def _stands_beside_readings(column: Column, context: Context) -> bool:
    """Such as "status" after gene_1 to gene_500."""
    is_odd = context.table.is_series and not any(map(str.isdigit, column.name))
    return is_odd and column.whole and holds_classes(column)


def _is_nearly_empty(column: Column, context: Context) -> bool:
    """Empty; or a few cells typed beside a sheet's table, under no name."""
    is_stray = context.has_header and names.UNNAMED.fullmatch(column.name)
    return bool(column.missing.mean() > 0.8 if is_stray else column.whole and column.missing.all())


def _is_date_or_year(column: Column, context: Context) -> bool:
    if context.types[column.name] == "date" or names.DATE.fullmatch(column.name):
        return True
    if not context.has_header or context.table.is_series or not column.whole:
        return False
    calendars = _NAMED_YEARS if names.YEAR.fullmatch(column.name) else _CALENDARS
    low, high = column.bounds
    are_dates = any(first <= low and high <= last for first, last in calendars)
    return are_dates and not names.COORDINATE.fullmatch(column.name)


Rule = tuple[Callable[[Column, Context], bool], str]
ID_RULES: tuple[Rule, ...] = (
    (_is_named_as_an_id, "named as an id is"),
    (_names_the_rows, "a different name in nearly every row"),
    (_numbers_the_rows, "numbers the rows"),
    (_is_key, "whole numbers that never repeat, as a key's do"),
    (_is_serial_number, "serial numbers, which dwarf every measurement"),
)
DESCRIBING_RULES: tuple[Rule, ...] = (
    (lambda c, context: c.name in context.results, "from an earlier clustering"),
    (lambda c, context: c.name in context.table.beside, "kept beside the data"),
    (_is_another_label, "named as a label is"),
    (_is_outcome, "an outcome, to compare clusters by"),
    (_repeats_the_label, "the label again"),
    (_marks_instances, "the instances' own labels"),
    (_stands_beside_readings, "classes beside many numbered readings"),
    (_is_nearly_empty, "empty, or nearly"),
    (_is_date_or_year, "dates or years"),
    (lambda c, x: x.types[c.name] != "number" and is_code(c, x.table), "codes, not amounts"),
    (lambda c, context: context.types[c.name] == "text", "text"),
)


def _first_rule(rules: tuple[Rule, ...], column: Column, context: Context) -> str | None:
    return next((reason for holds, reason in rules if holds(column, context)), None)


def _id_reason(column: Column, context: Context) -> str | None:
    reason = _first_rule(ID_RULES, column, context)
    return None if reason and names.NO_ID.fullmatch(column.name) else reason


def _is_inner_reading(column: Column, context: Context) -> bool:
    """No rule holds for gene_2 to gene_9999, unless one is empty, and they are slow to ask."""
    own, is_number = context.table.own, context.types[column.name] == "number"
    is_inner = is_number and stem(column.name) == context.readings and own[0] != column != own[-1]
    return is_inner and column.name not in context.table.beside and not column.missing.all()


def guessed_roles(
    free: list[Column], context: Context, guess_ids: bool, use_words: bool | None
) -> dict[str, Guess]:
    """Of the columns that are neither the bag nor the label."""
    guesses: dict[str, Guess] = {}
    is_alone = len(free) == 1 and free[0].name not in context.table.beside
    for column in free:
        is_reading = context.table.is_matrix and column.name not in context.table.beside
        if column.mark in ("id", "describes", "feature") or is_reading:
            guesses[column.name] = column.mark or "feature", "the file says so"
        elif is_alone or _is_inner_reading(column, context):
            continue
        elif guess_ids and (reason := _id_reason(column, context)):
            guesses[column.name] = "id", reason
        elif reason := _first_rule(DESCRIBING_RULES, column, context):
            guesses[column.name] = "describes", reason
    rest = {c: context.types[c.name] for c in free if c.name not in guesses}
    flags = [c for c, found in rest.items() if found == "flag" and is_worded(c)]
    words = flags + [column for column, found in rest.items() if found == "category"]
    are_most = 2 * len(words) > len(rest) and "vector" not in rest.values()
    for column, found in rest.items():
        if found not in ("category", "text"):
            guesses[column.name] = "feature", f"a {found}"
        elif use_words is not None:
            guesses[column.name] = "feature" if use_words else "describes", "your choice for text"
        elif len(column.levels) > _MOST_CATEGORIES:
            guesses[column.name] = "describes", f"a category of over {_MOST_CATEGORIES} values"
        elif are_most:
            guesses[column.name] = "feature", "categories are most of the table"
        else:
            guesses[column.name] = "describes", "categories are the lesser part of the table"
    return guesses
