"""Give every column its role: the user's choice first, then the format's word, then a guess."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.columns import names, roles
from peakscope.data.columns.spelling import without_slips
from peakscope.data.errors import AmbiguousError, DataError, listed
from peakscope.data.reading import NO_COLUMN, Reading
from peakscope.data.table import Column, Table, as_text, is_whole
from peakscope.runtime.arrays import Ints


@dataclass(frozen=True, eq=False)
class Assignment:
    label: Column | None
    ids: list[Column]
    features: list[Column]
    notes: list[str]


def chosen(table: Table, name: str | None) -> Column | None:
    is_none = name in (None, NO_COLUMN) or (str(name).lower() == "none" and name not in table)
    return None if is_none else table[str(name)]


def bag_column(table: Table, reading: Reading) -> tuple[Table, Column | None]:
    """The bag column, and the table with the label that gave the bags away, if any."""
    if reading.kind in ("points", "distances"):
        return table, None
    bag = chosen(table, table.bag if reading.bag is None else reading.bag)
    guess = roles.guessed_bag(table) if not bag and reading.bag is None else None
    if guess and guess[0].name not in (reading.label, *(reading.features or ())):
        bag = guess[0]
        table = replace(table, label=guess[1].name) if guess[1] else table
    if not bag and reading.kind == "bags":
        raise AmbiguousError("No column says which bag a row is in.", "bag", table.names)
    if bag and bag.missing.any():
        row = bag.missing.argmax() + 1
        raise DataError(f"Row {row:,} is in no bag: its {listed([bag.name])} cell is empty.")
    return table, bag


def bag_members(bag: Column) -> tuple[Ints, Ints]:
    """Each row's bag, numbered in order of appearance, and each bag's first row."""
    _, firsts, codes = np.unique(bag.coded[0], return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[codes], np.sort(firsts)


def assign(table: Table, reading: Reading, bag: Column | None) -> Assignment:
    wanted = [table[name] for name in dict.fromkeys(reading.features or ())]
    ids = [column for name in reading.ids or () if (column := chosen(table, name))]
    label = chosen(table, reading.label)
    taken = {*wanted, *ids, bag, label}
    free = [column for column in table.columns if column not in taken]
    notes = []
    if reading.label is None:
        declared = next((column for column in free if column.name == table.label), None)
        label = declared or roles.label_before_export(table, free) or roles.named_label(table, free)
        label = label or roles.companion_label(table, free)
    free = [column for column in free if column is not label]
    if reading.ids is None:
        ids = roles.guessed_ids(table, [*free, *wanted])
        ids = [column for column in ids if column not in taken]
    apart = {*ids, *(table[name] for name in (*table.beside, table.bag) if name)}
    free = [column for column in free if column not in apart]
    if label:
        notes.append(f"The label is {listed([label.name])}.")
    elif reading.label is None and not (table.bag and table.beside) and len(free) + len(wanted) > 1:
        taking_part = {*free, *wanted}
        label = roles.guessed_label([c for c in table.columns if c in taking_part], table.named)
        if label := None if label in taken else label:
            free.remove(label)
            notes.append(
                f"{listed([label.name])} looks like classes, so it is the label. "
                "If it is a feature, set label to none."
            )
    if ids:
        notes.append(f"Names, ids or dates, not features: {listed(c.name for c in ids)}.")
    if reading.features is None:
        features = _usual_features(table, free, label, reading, notes)
    else:
        features = [column for column in wanted if column not in {label, bag, *ids}]
    return Assignment(label, ids, list(map(_as_numbers, features)), notes)


def _usual_features(
    table: Table, free: list[Column], label: Column | None, reading: Reading, notes: list[str]
) -> list[Column]:
    def leave_out(columns: list[Column], reason: str) -> None:
        if columns and len(columns) < len(free):
            notes.append(f"Left out {listed(column.name for column in columns)}: {reason}.")
            gone = set(columns)
            free[:] = [column for column in free if column not in gone]

    if table.bag and not table.named and free and (marks := roles.instance_label(free, label)):
        leave_out([marks], "the instances' own labels")
    if label or reading.label is None:
        leave_out([c for c in free if _is_another_label(table, c)], "named as a label is")
    if label and label.name in table.beside and not table.bag:
        ends = dict.fromkeys(free[:1] + free[-1:])
        leave_out([c for c in ends if roles.repeats_label(c, label)], "the label again")
    leave_out([column for column in free if _is_empty(column)], "empty")
    leave_out([c for c in free if _is_remark(table, c)], "remarks beside the table")
    leave_out(roles.earlier_results(table, free), "results of an earlier clustering")
    text = [c for c in free if c.numbers is None and not roles.holds_flags(c)]
    if reading.one_hot is False and len(text) == len(free):
        raise DataError("The file has no numeric columns. Turn one_hot on to use its text.")
    if not reading.one_hot:
        leave_out(text, "text, which is used when one_hot is on")
    return free


def _is_another_label(table: Table, column: Column) -> bool:
    rank = names.label_rank(column.name)
    if rank is None or roles.is_coordinate(table, column):
        return False
    return rank == 0 or (column.numbers is not None and roles.holds_classes(column))


def _is_empty(column: Column) -> bool:
    numbers = column.numbers
    return numbers is not None and bool(np.isnan(numbers[0]) and np.isnan(numbers).all())


def _is_remark(table: Table, column: Column) -> bool:
    """A few cells typed beside a sheet's table, under no name."""
    is_unnamed = table.named and names.UNNAMED.fullmatch(column.name)
    return bool(is_unnamed and column.missing.mean() > 0.8)


def _as_numbers(column: Column) -> Column:
    """True and False as 1 and 0."""
    if not roles.holds_flags(column):
        return column
    codes, levels = column.coded
    numbers = [*(float(level.lower() in names.TRUE) for level in levels), np.nan]
    return replace(column, numbers=np.array(numbers)[codes])


def label_values(
    label: Column, missing_label: str | None, owners: Ints | None
) -> tuple[NDArray[Any], list[str]]:
    """One label an item, NaN or None where it is missing. `owners` gives each row's bag."""
    codes, levels = label.coded
    codes, notes = without_slips(codes, levels) if levels.dtype == object else (codes, [])
    if missing_label:
        marked = [index for index, level in enumerate(levels) if as_text(level) == missing_label]
        codes = np.where(np.isin(codes, marked), -1, codes)
    if owners is not None:
        greatest = np.full(owners.max() + 1, -1)
        np.maximum.at(greatest, owners, codes)
        if ((codes >= 0) & (codes != greatest[owners])).any():
            notes.append("Labels differ within some bags. Each such bag has its greatest label.")
        codes = greatest
    if (codes >= 0).all():
        are_integers = levels.dtype != object and is_whole(levels)
        return (levels.astype(np.int64) if are_integers else levels)[codes], notes
    mark = f" The label {listed([missing_label])} means none." if missing_label else ""
    notes.append(f"No label for {np.count_nonzero(codes < 0):,} of the {len(codes):,} items.{mark}")
    gap: Any = None if levels.dtype == object else np.nan
    return np.append(levels, gap)[codes], notes
