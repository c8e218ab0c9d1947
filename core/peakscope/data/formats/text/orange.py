"""Orange's headers: rows of types and roles under the names, or prefixes such as `cD#name`."""

import re
from typing import NamedTuple

from peakscope.data.table import ColumnType, Role

_TYPES: dict[str, ColumnType] = {
    **dict.fromkeys(("c", "continuous"), "number"),
    **dict.fromkeys(("d", "discrete"), "category"),
    **dict.fromkeys(("s", "string"), "text"),
    **dict.fromkeys(("t", "time"), "date"),
}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("c", "class"), "label"),
    **dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), "describes"),
}
_UNITS = {"s", "t", "d", "time"}
_PREFIXED = re.compile(r"([cimw][CDST]?|[CDST][cimw]?)#([^\W\d_].*)")


class Marks(NamedTuple):
    """What a header says of a column."""

    name: str
    type: ColumnType | None = None
    role: Role | None = None


def orange_rows(top: list[list[str]]) -> int:
    """How many rows Orange's names, types and roles fill, or 0 if they are not there."""
    if len(top) < 3:
        return 0
    # A category may have its values, with spaces between them, in place of a type.
    types = [cell for cell in top[1] if cell and " " not in cell]
    flags = [flag for cell in top[2] for flag in cell.split() if "=" not in flag]
    has_roles = set(flags) <= _ROLES.keys()
    if not set(types) <= _TYPES.keys():
        return 0
    if has_roles and {"class", "meta"} & set(flags):
        return 3
    height = 3 if has_roles else 2
    is_typed = 2 * len(types) > sum(map(bool, top[1])) and not set(types) <= _UNITS
    are_data = any(row[i] == cell for row in top[height:] for i, cell in enumerate(top[1]) if cell)
    return height if is_typed and not are_data else 0


def orange_marks(titles: list[str], rows: list[list[str]]) -> list[Marks]:
    """For each column. `rows` are those of types and of roles, where the file has them."""
    if rows:
        flags = map(str.split, rows[1] if len(rows) > 1 else [""] * len(titles))
        return list(map(_marks, titles, rows[0], flags))
    found = list(map(_PREFIXED.fullmatch, titles))
    if sum(len(match[1]) for match in found if match) < 2:  # One letter may be chance: "C#jobs".
        return []
    return [
        _marks(match[2], match[1].strip("cimw").lower(), [*match[1]]) if match else Marks(title)
        for title, match in zip(titles, found, strict=True)
    ]


def _marks(name: str, written_type: str, flags: list[str]) -> Marks:
    column_type = "category" if " " in written_type else _TYPES.get(written_type)
    role = next((_ROLES[flag] for flag in flags if flag in _ROLES), None)
    is_amount = role == "label" and column_type == "number"  # A regression's target.
    return Marks(name, column_type, "describes" if is_amount else role)
