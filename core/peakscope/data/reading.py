"""How to read a file, described once for `load`, the Data page, the command and scenes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, Literal, NamedTuple

from peakscope.data.errors import DataError, listed
from peakscope.data.table import as_text

NO_COLUMN = ""
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "spaces": " "}


class Description(NamedTuple):
    """What a choice is called on a page, what it does, and what it takes."""

    label: str
    effect: str
    takes: Literal["text", "count", "switch", "column", "columns"] = "text"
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
        "A row is a point, an instance in a bag, or distances to the other rows.",
        options=("points", "bags", "distances"),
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
    label: str | None = _choice("Label", "The column of true classes, or none.", "column")
    missing_label: str | None = _choice(
        "Label that means none", "A label value that marks noise or an unlabelled row, such as 0."
    )
    bag: str | None = _choice("Bag", "The column that says which bag a row is in.", "column")
    ids: tuple[str, ...] | None = _choice(
        "Names and ids", "Columns that are never features. The first names the rows.", "columns"
    )
    features: tuple[str, ...] | None = _choice("Features", "The columns to cluster on.", "columns")
    one_hot: bool | None = _choice(
        "Use text columns", "Turn each text feature into one 0/1 feature for each value.", "switch"
    )
    fill: str | None = _choice(
        "Missing cells",
        "Fill them with the column's median or mean, or with zero; or refuse the file.",
        options=("median", "mean", "zero", "refuse"),
    )
    scaling: str | None = _choice(
        "Scaling",
        "Leave features alone, give them mean 0 and deviation 1, or fit them to 0…1.",
        options=("none", "standard", "minmax"),
    )

    def __post_init__(self) -> None:
        for name, value in self.given().items():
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
        return {name: value for name, value in vars(self).items() if value is not None}


CHOICES: dict[str, Description] = {choice.name: choice.metadata[""] for choice in fields(Reading)}


def _checked(name: str, value: Any) -> Any:
    """`value` in its one plain, hashable form."""
    _, _, takes, options = CHOICES[name]
    if options:
        if not isinstance(value, str) or value not in (*options, "auto"):
            raise DataError(f"{name} must be auto, {', '.join(options)}; got {value!r:.60}.")
        return None if value == "auto" else value
    if takes == "count":
        if not isinstance(value, Integral) or int(value) < 0:
            raise DataError(f"{name} must be a number of rows, 0 or more; got {value!r:.60}.")
        return int(value)
    if takes == "switch":
        if not isinstance(value, bool):
            raise DataError(f"{name} must be true or false; got {value!r:.60}.")
        return value
    if takes == "columns":
        several = hasattr(value, "__iter__") and not isinstance(value, str)
        return tuple(map(as_text, value if several else [value]))
    return NO_COLUMN if takes == "column" and value is False else as_text(value)
