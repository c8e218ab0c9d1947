"""A column's role: the bag, then the label, then for the rest the first rule that holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peakscope.data.columns import conventions, names
from peakscope.data.columns.types import holds_classes, holds_prose, is_code
from peakscope.data.errors import AmbiguousError
from peakscope.data.table import Column, ColumnType, Role, Table

Guess = tuple[Role, str]

_FEWEST_ROWS, _MOST_CATEGORIES, _MOSTLY, _SERIAL = 10, 50, 0.9, 10_000
# Years; days as spreadsheets count them, from 2000 to 2030; and dates written as 20240131.
_CALENDARS = ((1850, 2050), (36_526, 47_848), (19_000_101, 20_501_231))
_FIRST_YEAR, _LAST_YEAR = 1000, 2200
_MOST_OUTCOMES = 3
_WEAK_NAME = len(names.LABELS) - 1


@dataclass(frozen=True, eq=False)
class Context:
    """What rules may look at. `label_is_off` says that the user wants no label."""

    table: Table
    types: Mapping[str, ColumnType]
    label: Column | None = None
    label_is_off: bool = False

    @cached_property
    def results(self) -> set[str]:
        """The columns that an export added: "cluster", and a method's values after it."""
        titles = self.table.names
        after = titles[titles.index("cluster") :] if "cluster" in self.table else ()
        return set(filter(names.RESULT.fullmatch, after))

    @cached_property
    def has_header(self) -> bool:
        titles = {column.name for column in self.table.own} - self.results
        return self.table.named and not all(map(names.AUTOMATIC.fullmatch, titles))

    @cached_property
    def n_numeric(self) -> int:
        return sum(column.numbers is not None for column in self.table.own)


def guessed_bag(table: Table) -> tuple[Column, Column | None, str] | None:
    """The bag column, the label that gave it away if one did, and the reason."""
    if table.bag:
        return table[table.bag], None, "the file says so"
    for column in table.columns:
        is_named = names.BAG.fullmatch(column.name) and (column.numbers is None or column.whole)
        if is_named and (names.BAG_ID.fullmatch(column.name) or _holds_bags(column)):
            return column, None, "named as bags are"
    found = None if Context(table, {}).has_header else conventions.bag_and_label(table.columns)
    return found and (*found, "runs of rows with one label each, in a file with no header")


def _holds_bags(column: Column) -> bool:
    """A column "bags" is as likely a count of bags, unless its rows come in runs."""
    repeats = len(column.levels) < len(column.values)
    return conventions.is_grouped(column) if column.name.lower() == "bags" else repeats


def guessed_label(free: list[Column], context: Context) -> tuple[Column, str] | None:
    """Only on real evidence: the format's mark, the name, or the conventions of no header."""
    table = context.table
    if marked := [c for c in free if c.name == table.label or c.mark == "label"]:
        return marked[-1], "the file says so"
    free = [column for column in free if column.mark is None]
    if table.is_matrix:
        free = [column for column in free if column.name in table.beside]
    if named := [column for column in free if _is_named_as_classes(column, context)]:
        return min(named, key=lambda c: names.label_rank(c.name) or 0), "named as a label is"
    if context.has_header or table.bag:  # Only what lies beside the data is left to consider.
        free = [column for column in free if column.name in table.beside]
    free = [column for column in free if not _first_rule(ID_RULES, column, context)]
    beside = [c for c in free if c.name in table.beside and holds_classes(c) and len(c.levels) > 1]
    if len(beside := [column for column in beside if column.name not in context.results]) > 1:
        options = [*(column.name for column in beside), "none"]
        raise AmbiguousError("Several variables could be the labels.", "label", options)
    if beside:
        return beside[0], "classes that the file keeps beside the data"
    own = [c for c in free if c.name not in table.beside and c.name not in context.results]
    own = [column for column in own if context.types[column.name] != "date"]
    found = conventions.label_at_an_end(own)
    return (found, "classes at one end of a file with no header") if found else None


def _is_named_as_classes(column: Column, context: Context) -> bool:
    rank = names.label_rank(column.name)
    if rank is None or _is_y_axis(column, context.table):
        return False
    if names.OUTCOME.fullmatch(column.name):
        return False
    if column.name in context.results:  # Alone under a header, "cluster" may be the user's own.
        return len(context.results) == 1 and context.has_header and holds_classes(column)
    if rank == _WEAK_NAME:  # A "type" or a "group" among other categories is just one of them.
        others = (found for name, found in context.types.items() if name != column.name)
        return "category" not in others and holds_classes(column)
    return holds_classes(column) or (
        rank == 0 and column.whole and context.table.n_rows <= _FEWEST_ROWS
    )


def _is_y_axis(column: Column, table: Table) -> bool:
    if column.name.lower() != "y" or column.name in table.beside or column.numbers is None:
        return False
    return "x" in table or "X" in table or not holds_classes(column)


def _is_named_as_an_id(column: Column, _: Context) -> bool:
    is_amount = column.values.dtype.kind == "f" and not column.whole
    if names.ID.fullmatch(column.name):
        return not is_amount or column.name.lower().rstrip("#").endswith("id")
    is_key = names.KEY.fullmatch(column.name) and not names.CODE.fullmatch(column.name)
    return (
        bool(is_key) and not is_amount and len(column.levels) == len(column.values) >= _FEWEST_ROWS
    )


def _names_the_rows(column: Column, context: Context) -> bool:
    if context.types[column.name] not in ("text", "category") or column.numbers is not None:
        return False
    is_other = (
        holds_prose(column) or is_code(column, context.table) or names.REMARK.fullmatch(column.name)
    )
    return len(column.levels) > _MOSTLY * len(column.values) and not is_other


def _numbers_the_rows(column: Column, context: Context) -> bool:
    table, count = context.table, len(column.values)
    is_first = column is table.columns[0]
    if not (is_first or column is table.columns[-1]) or not column.whole:
        return False
    if names.CODE.fullmatch(column.name) or str(column.values[0]).startswith("+"):
        return False
    if is_first and table.named and column.name == "column 1":  # A header with a blank corner.
        return True
    is_axis = names.COORDINATE.fullmatch(column.name) and (column.name != "X" or table.find("y"))
    if is_axis or count < _FEWEST_ROWS or context.n_numeric < 3 or column.numbers is None:
        return False
    rises = is_first and context.has_header and (column.numbers[1:] > column.numbers[:-1]).all()
    return bool(rises or (np.ptp(column.bounds) == count - 1 and len(column.levels) == count))


def _is_serial_number(column: Column, context: Context) -> bool:
    first, *others = context.table.columns[:_MOST_CATEGORIES]
    if context.has_header or column is not first or not column.whole or context.n_numeric < 4:
        return False
    if np.isnan(column.bounds[0]):
        return False
    largest = np.fmax.reduce(np.abs([peer.bounds for peer in others]), axis=None)
    dwarfs = np.nanmedian(np.asarray(column.numbers)) >= max(_SERIAL, 50 * largest)
    return bool(dwarfs) and len(column.levels) >= max(_FEWEST_ROWS, _MOSTLY * len(column.values))


def _is_another_label(column: Column, context: Context) -> bool:
    rank = names.label_rank(column.name)
    if rank is None or context.label_is_off or _is_y_axis(column, context.table):
        return False
    return rank == 0 or (column.numbers is not None and holds_classes(column))


def _is_outcome(column: Column, _: Context) -> bool:
    return bool(names.OUTCOME.fullmatch(column.name)) and len(column.levels) <= _MOST_OUTCOMES


def _repeats_the_label(column: Column, context: Context) -> bool:
    label, own = context.label, context.table.own
    if not label or label.name not in context.table.beside or column not in (own[0], own[-1]):
        return False
    count = len(label.levels)
    if not (column.numbers is None or column.whole) or len(column.levels) != count:
        return False
    pairs = np.unique(column.coded[0] * (count + 1) + label.coded[0])
    return 1 < len(pairs) == count <= len(column.values) / 3 and not context.table.bag


def _marks_instances(column: Column, context: Context) -> bool:
    table = context.table
    is_last = table.bag and not table.named and len(table.own) > 1 and column is table.own[-1]
    return bool(is_last) and conventions.marks_instances(column, table.own[-2], context.label)


def _stands_beside_readings(column: Column, context: Context) -> bool:
    """Such as "status" after gene_1 to gene_500."""
    is_odd = context.table.is_series and not any(map(str.isdigit, column.name))
    return is_odd and column.whole and holds_classes(column)


def _is_nearly_empty(column: Column, context: Context) -> bool:
    """Empty; or a few cells typed beside a sheet's table, under no name."""
    if context.has_header and names.UNNAMED.fullmatch(column.name):
        return bool(column.missing.mean() > 0.8)
    return column.numbers is not None and bool(
        np.isnan(column.numbers[0]) and np.isnan(column.bounds[0])
    )


def _is_date_or_year(column: Column, context: Context) -> bool:
    if context.types[column.name] == "date" or names.DATE.fullmatch(column.name):
        return True
    if not context.has_header or context.table.is_series or not column.whole:
        return False
    low, high = column.bounds
    if names.YEAR.fullmatch(column.name) and high <= _LAST_YEAR:  # But not "orders_a_year".
        return low >= _FIRST_YEAR or column.name.lower() in ("year", "yr")
    are_dates = any(first <= low and high <= last for first, last in _CALENDARS)
    return are_dates and not names.COORDINATE.fullmatch(column.name)


Rule = tuple[Callable[[Column, Context], bool], str]
ID_RULES: tuple[Rule, ...] = (
    (_is_named_as_an_id, "named as an id is"),
    (_names_the_rows, "a different name in nearly every row"),
    (_numbers_the_rows, "numbers the rows"),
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


def guessed_roles(
    free: list[Column], context: Context, guess_ids: bool, use_words: bool | None
) -> dict[str, Guess]:
    """Of the columns that are neither the bag nor the label."""
    guesses: dict[str, Guess] = {}
    is_alone = len(free) == 1 and free[0].name not in context.table.beside
    for column in free:
        if column.mark in ("id", "describes", "feature"):
            guesses[column.name] = column.mark, "the file says so"
        elif context.table.is_matrix and column.name not in context.table.beside:
            guesses[column.name] = "feature", "the file says so"
        elif guess_ids and not is_alone and (reason := _first_rule(ID_RULES, column, context)):
            guesses[column.name] = "id", reason
        elif not is_alone and (reason := _first_rule(DESCRIBING_RULES, column, context)):
            guesses[column.name] = "describes", reason
    rest = {c: context.types[c.name] for c in free if c.name not in guesses}
    words = [
        c
        for c, found in rest.items()
        if found == "category"
        or (found == "flag" and c.numbers is not None and c.values.dtype == object)
    ]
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
