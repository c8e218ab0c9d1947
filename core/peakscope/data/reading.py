"""How to read a file, described once for `load`, the Data page, the command and scenes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from typing import Any, Literal, NamedTuple, get_args

from peakscope.data.errors import DataError, listed
from peakscope.data.table import ColumnType, Role, as_text

NO_COLUMN = ""
TYPES: tuple[ColumnType, ...] = get_args(ColumnType)
ROLES: tuple[Role, ...] = get_args(Role)
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "spaces": " "}

# Given as a mapping from columns to words, and kept as pairs, which can be hashed.
PerColumn = tuple[tuple[str, str], ...]


class Description(NamedTuple):
    """What a choice is called on a page, what it does, and what it takes."""

    label: str
    effect: str
    takes: Literal["text", "count", "switch", "column", "columns", "per column"] = "text"
    options: tuple[str, ...] = ()


def _choice(*description: Any, options: tuple[str, ...] = ()) -> Any:
    return field(default=None, metadata={"": Description(*description)._replace(options=options)})


@dataclass(frozen=True, kw_only=True)
class Reading:
    """Every choice is automatic when None.

    A column is given by its name, or by its number from 1 (from −1 at the end). `NO_COLUMN` or
    "none" says that there is no such column.
    """

    variable: str | None = _choice("Data set", "The variable or sheet that holds the data.")
    kind: str | None = _choice(
        "Kind of data",
        "A row is a point, an instance in a bag, or distances or similarities to the other rows.",
        options=("points", "bags", "distances", "similarities"),
    )
    orientation: str | None = _choice(
        "Items are in",
        "Whether each row or each column of the file is an item.",
        options=("rows", "columns"),
    )
    encoding: str | None = _choice("Encoding", "The text encoding, such as utf-8 or gbk.")
    separator: str | None = _choice(
        "Separator", "What stands between the cells of a line.", options=(*SEPARATORS, "none")
    )
    decimal: str | None = _choice(
        "Decimal mark", "Whether one and a half is 1.5 or 1,5.", options=("point", "comma")
    )
    header: int | None = _choice(
        "Header rows", "How many rows stand above the data: titles, names, units.", "count"
    )
    footer: int | None = _choice(
        "Footer rows", "How many rows stand below the data: totals, remarks.", "count"
    )
    totals: str | None = _choice(
        "Total rows", "Drop or keep the subtotals among the rows.", options=("drop", "keep")
    )
    comments: str | None = _choice(
        "Rows that start with #",
        "Keep or drop full rows that start with #, % or // and a space.",
        options=("keep", "drop"),
    )
    merged: str | None = _choice(
        "Merged cells",
        "Give every row of a merged cell its value, or leave all but the first blank.",
        options=("fill", "blank"),
    )
    literal: bool | None = _choice(
        "Take cells literally",
        "A column of numbers is a number and any other a category, whatever its name; NA and <0.5 "
        "are missing; and a labels file is matched only by names that agree exactly.",
        "switch",
    )
    types: tuple[tuple[str, str], ...] | None = _choice(
        "Column types", "The type of each column named.", "per column", options=TYPES
    )
    roles: tuple[tuple[str, str], ...] | None = _choice(
        "Column roles",
        "The role of each column named. It overrules label, bag, ids and features.",
        "per column",
        options=ROLES,
    )
    missing: tuple[tuple[str, str], ...] | None = _choice(
        "Values that mean missing",
        "Values such as -999 that mark a missing cell, for each column that has any.",
        "per column",
    )
    label: str | None = _choice("Label", "The column of true classes, or none.", "column")
    missing_label: str | None = _choice(
        "Label that means none", "A label value that marks noise or an unlabelled row, such as 0."
    )
    labels_header: bool | None = _choice(
        "Labels file has a header",
        "If the labels file has one row too many, its first row is a header.",
        "switch",
    )
    positive: str | None = _choice(
        "Positive label", "The label that a bag gets if any of its instances has it."
    )
    bag: str | None = _choice("Bag", "The column that says which bag a row is in.", "column")
    ids: tuple[str, ...] | None = _choice(
        "Names and ids", "Columns that are never features. The first names the rows.", "columns"
    )
    features: tuple[str, ...] | None = _choice("Features", "The columns to cluster on.", "columns")
    one_hot: bool | None = _choice(
        "Use text columns", "Make categories features, with one 0/1 feature a value.", "switch"
    )
    fill: str | None = _choice(
        "Missing cells",
        "Fill them with the column's median or mean, or with zero; or refuse the file.",
        options=("median", "mean", "zero", "refuse"),
    )
    scaling: str | None = _choice(
        "Scaling",
        "Leave features alone, give them mean 0 and deviation 1, fit them to 0…1, or balance "
        "them: tame heavy tails, and let no flag or category outweigh a number.",
        options=("none", "standard", "minmax", "balanced"),
    )
    components: int | None = _choice(
        "Components",
        "How many components a large sparse matrix is reduced to; 0 for none.",
        "count",
    )

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None:
                object.__setattr__(self, name, _checked(name, value))

    @classmethod
    def of(cls, choices: Mapping[str, Any]) -> "Reading":
        """From keywords or JSON."""
        if unknown := [name for name in choices if name not in CHOICES]:
            raise DataError(
                f"There is no reading choice {listed(unknown)}. Choose from {', '.join(CHOICES)}."
            )
        return cls(**choices)

    def given(self) -> dict[str, Any]:
        """The choices that are not automatic, fit for JSON and for `load`."""
        return {
            name: dict(value) if CHOICES[name].takes == "per column" else value
            for name, value in vars(self).items()
            if value is not None
        }

    def with_type(self, column: str, column_type: ColumnType | None) -> "Reading":
        """With one column's type set, or automatic again, and every other choice as it was."""
        return replace(self, types=_with(self.types, column, column_type))

    def with_role(self, column: str, role: Role | None) -> "Reading":
        """The same for a role. There is one label and one bag, so an earlier one now describes."""
        roles = self.roles or ()
        if role in ("label", "bag"):
            roles = tuple((name, "describes" if old == role else old) for name, old in roles)
        return replace(self, roles=_with(roles, column, role))


CHOICES: dict[str, Description] = {choice.name: choice.metadata[""] for choice in fields(Reading)}


def on_screen(error: DataError) -> str:
    """The error's message, with each choice under the label of its control."""
    message = str(error)
    for name in error.choices.keys() & CHOICES.keys():
        mention = rf"\b([Ss]et|[Tt]urn|[Cc]hoose|or) {name}\b"
        message = re.sub(mention, rf"\1 “{CHOICES[name].label}”", message)
    return message


def _with(pairs: PerColumn | None, column: str, word: str | None) -> PerColumn | None:
    others = tuple(pair for pair in pairs or () if pair[0] != column)
    return (others if word is None else (*others, (column, word))) or None


def _per_column(name: str, value: Any, options: tuple[str, ...]) -> PerColumn:
    try:
        words = {as_text(column): as_text(word) for column, word in dict(value).items()}
    except (TypeError, ValueError):
        raise DataError(f"{name} must map columns to words; got {value!r:.60}.") from None
    if options and (unknown := [word for word in words.values() if word not in options]):
        raise DataError(f"{name} must be among {', '.join(options)}; got {listed(unknown)}.")
    return tuple(sorted(words.items()))


def _checked(name: str, value: Any) -> Any:
    """`value` in its one plain, hashable form."""
    _, _, takes, options = CHOICES[name]
    if takes == "per column":
        return _per_column(name, value, options)
    if options:
        if not isinstance(value, str) or value not in (*options, "auto"):
            raise DataError(f"{name} must be auto, {', '.join(options)}; got {value!r:.60}.")
        return None if value == "auto" else value
    if takes == "count":
        if not isinstance(value, Integral) or int(value) < 0:
            raise DataError(f"{name} must be a whole number, 0 or more; got {value!r:.60}.")
        return int(value)
    if takes == "switch":
        if not isinstance(value, bool):
            raise DataError(f"{name} must be true or false; got {value!r:.60}.")
        return value
    if takes == "columns":
        several = hasattr(value, "__iter__") and not isinstance(value, str)
        return tuple(map(as_text, value if several else [value]))
    return NO_COLUMN if takes == "column" and value is False else as_text(value)
