"""Every column's type and role: the user's choice, or else the rules' guess."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from peakscope.data.columns import gaps
from peakscope.data.columns.context import Context
from peakscope.data.columns.fields import Field, as_codes, as_type
from peakscope.data.columns.roles import Guess, guessed_bag, guessed_label, guessed_roles
from peakscope.data.columns.types import guessed_type
from peakscope.data.errors import AmbiguousError, DataError, listed, row_named
from peakscope.data.reading import NO_COLUMN, PerColumn, Reading
from peakscope.data.table import Column, ColumnType, Role, Table
from peakscope.runtime.progress import tracked

CHOSEN = "your choice"
_MOST_SEARCHED = 300  # Columns. Among thousands, a value would look like a sentinel by chance.


def chosen_columns(table: Table, reading: Reading, choice: str) -> list[Column]:
    """The columns that `label`, `bag`, `ids` or `features` names."""
    given = getattr(reading, choice)
    titles = [given] if isinstance(given, str) else given or ()
    titles = [t for t in titles if t != NO_COLUMN and (t in table or t.lower() != "none")]
    try:
        return list(dict.fromkeys(table[title] for title in titles))
    except DataError as error:
        raise DataError(str(error), **{choice: table.names}) from None


def _by_name(table: Table, pairs: PerColumn | None) -> dict[str, Any]:
    return {column.name: word for name, word in pairs or () if (column := table.find(name))}


def _only(table: Table, reading: Reading, role: Role) -> list[Column]:
    """The column that was chosen as the label or the bag, if any."""
    roles = _by_name(table, reading.roles)
    if len(given := [table[name] for name in roles if roles[name] == role]) > 1:
        raise DataError(f"Only one of {listed(c.name for c in given)} can be the {role}.", roles=())
    return given or [c for c in chosen_columns(table, reading, role) if c.name not in roles]


def bag_column(table: Table, reading: Reading) -> tuple[Table, Column | None, str]:
    """The table with the label that gave the bags away, if any; the bag column; the reason."""
    if reading.kind == "points" and "bag" not in dict(reading.roles or ()).values():
        return table, None, ""
    bag, reason = next(iter(_only(table, reading, "bag")), None), CHOSEN
    if not bag and reading.bag is None and (guess := guessed_bag(table)):
        taken = {reading.label, *(reading.features or ()), *_by_name(table, reading.roles)}
        if guess[0].name not in taken:
            bag, label, reason = guess
            table = replace(table, label=label.name) if label else table
    if not bag and reading.kind == "bags":
        raise AmbiguousError("No column says which bag a row is in.", "bag", table.names)
    bag = as_codes(bag) if bag and not reading.literal else bag
    if bag and bag.missing.any():
        where = row_named(int(bag.missing.argmax()))
        raise DataError(f"There is no bag for {where}: its {listed([bag.name])} is empty.", bag=())
    return table, bag, reason


def viewed(column: Column, column_type: ColumnType, sentinels: str, literal: bool) -> Column:
    """A new file's column, read as the training file's was."""
    column = column if literal or column_type != "number" else gaps.with_limits(column)
    column = as_type(column, column_type, literal)
    return gaps.without_sentinels(column, sentinels) if sentinels else column


def fields_of(
    table: Table, reading: Reading, bag: Column | None, bag_reason: str = ""
) -> tuple[tuple[Field, ...], dict[str, str], list[str]]:
    """The fields, the sentinels that were taken for missing in each column, and notes."""
    literal, chosen_types = bool(reading.literal), _by_name(table, reading.types)
    types: dict[str, tuple[ColumnType, str]] = {}
    columns, limited = [], []
    for written in tracked("Finding the columns' types", table.columns):
        column = written if literal else gaps.with_limits(written)
        chosen = chosen_types.get(column.name)
        found, _ = types[column.name] = (
            (chosen, CHOSEN) if chosen else guessed_type(column, table, literal)
        )
        if found == "number" and column is not written:
            limited.append(column.name)
        columns.append(as_type(column if found == "number" else written, found, literal))
    table = replace(table, columns=tuple(columns))
    roles = _roles(table, {name: found for name, (found, _) in types.items()}, reading, bag)
    if bag:
        roles[bag.name] = "bag", bag_reason
    sentinels, fields = _by_name(table, reading.missing), []
    is_searched = reading.missing is None and len(columns) <= _MOST_SEARCHED
    for column in tracked("Looking for missing values", columns):
        (found, type_reason), (role, role_reason) = types[column.name], roles[column.name]
        if role in ("label", "id", "bag") and not literal:
            column = as_codes(column)
        elif is_searched and found == "number" and (marks := gaps.sentinels_in(column)):
            sentinels[column.name] = " ".join(marks)
        if sentinels.get(column.name):
            column = gaps.without_sentinels(column, sentinels[column.name])
        fields.append(Field(column, found, role, type_reason, role_reason))
    return (
        tuple(fields),
        sentinels,
        [*_role_notes(fields), *_cell_notes(table, reading, sentinels, limited)],
    )


def _roles(
    table: Table, types: dict[str, ColumnType], reading: Reading, bag: Column | None
) -> dict[str, Guess]:
    """Guesses do not depend on `roles`, so that setting one column's role leaves the others."""
    features, ids = (chosen_columns(table, reading, choice) for choice in ("features", "ids"))
    chosen: dict[str, Role] = {column.name: "feature" for column in features}
    chosen |= {column.name: "id" for column in ids}
    free = [column for column in table.columns if not bag or column.name != bag.name]
    context = Context(
        table,
        types,
        label_is_off=reading.label is not None and not chosen_columns(table, reading, "label"),
    )
    label, reason = next(iter(chosen_columns(table, reading, "label")), None), CHOSEN
    by_role = _only(table, replace(reading, label=None), "label")
    if reading.label is None and not by_role and (guess := guessed_label(free, context)):
        label, reason = (None, "") if guess[0].name in chosen else guess
    free = [column for column in free if column is not label]
    context = replace(context, label=label)
    roles = guessed_roles(free, context, reading.ids is None, reading.one_hot)
    if reading.features is not None:
        unused = [name for name, (role, _) in roles.items() if role == "feature"]
        roles |= dict.fromkeys(unused, ("describes", "not among the chosen features"))
    roles |= {name: (role, CHOSEN) for name, role in chosen.items()}
    if label:
        roles[label.name] = (
            ("describes", "another column is the label") if by_role else ("label", reason)
        )
    return roles | {name: (role, CHOSEN) for name, role in _by_name(table, reading.roles).items()}


def _role_notes(fields: Sequence[Field]) -> list[str]:
    notes = []
    describing: dict[str, list[str]] = {}
    for field in fields:
        if field.role == "label" and "no header" in field.role_reason:
            notes.append(
                f"{listed([field.name])} looks like classes, so it is the label. "
                "If it is a feature, set label to none."
            )
        elif field.role == "label":
            notes.append(f"The label is {listed([field.name])}.")
        elif field.role == "describes":
            describing.setdefault(field.role_reason, []).append(field.name)
    if ids := [field.name for field in fields if field.role == "id"]:
        notes.append(f"Names or ids, not features: {listed(ids)}.")
    return notes + [
        f"Not clustered: {listed(titles)} ({why})." for why, titles in describing.items()
    ]


def _cell_notes(
    table: Table, reading: Reading, sentinels: dict[str, str], limited: list[str]
) -> list[str]:
    notes = []
    for marks in dict.fromkeys(filter(None, sentinels.values())):
        titles = listed(name for name in sentinels if sentinels[name] == marks)
        notes.append(f"In {titles}, {listed(marks.split())} marks a missing cell.")
    if limited:
        notes.append(f"In {listed(limited)}, “<x” is read as half of x, and “>x” as x.")
    pairs = (*(reading.types or ()), *(reading.roles or ()), *(reading.missing or ()))
    if absent := [name for name in dict(pairs) if not table.find(name)]:
        notes.append(f"There is no column {listed(absent)}, so the choice for it has no effect.")
    return notes
