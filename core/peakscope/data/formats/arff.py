"""Weka's ARFF: dense, sparse and relational (one bag a line)."""

import re
from dataclasses import replace
from typing import NamedTuple

from peakscope.data.columns.names import label_rank
from peakscope.data.errors import DataError, listed
from peakscope.data.formats.text.decoding import decoded
from peakscope.data.formats.text.grid import columns_of, typed_columns
from peakscope.data.formats.text.margins import Row
from peakscope.data.limits import check_table
from peakscope.data.table import Column, Table, distinct_names

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,]+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_WEIGHT = re.compile(r"(,|(?<=\}))\s*\{\s*[\d.]+\s*\}$")  # A row may end in its weight.
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class _Attribute(NamedTuple):
    name: str
    type: str
    inner: list["_Attribute"]

    @property
    def is_nominal(self) -> bool:
        return self.type.startswith("{")

    @property
    def is_grade(self) -> bool:
        """Whether it is declared as {0,1,2,3} is: numbers in steps of one."""
        values = _values(self.type.strip("{}")) if self.is_nominal else []
        return any(values == [str(first + i) for i in range(len(values) or 1)] for first in (0, 1))

    @property
    def unwritten(self) -> str:
        """What a sparse row means by leaving it out."""
        return next(iter(_values(self.type.strip("{}"))), "") if self.is_nominal else "0"


def arff_table(content: bytes) -> Table:
    lines = [line.strip() for line in decoded(content, None)[0].decode().split("\n")]
    start = next((i for i, line in enumerate(lines) if line.lower().startswith("@data")), 0)
    attributes = _attributes(lines[:start])
    body = [(i, line) for i, line in enumerate(lines, 1) if i > start + 1 and line[:1] not in "%"]
    if not (attributes and body):
        raise DataError("The ARFF file has no rows after @data. It may have been cut short.")
    check_table(len(body), len(attributes))
    unwritten = [attribute.unwritten for attribute in attributes]
    rows = [_row(line, unwritten, number) for number, line in body]
    names = [attribute.name for attribute in attributes]
    nested = next((i for i, attribute in enumerate(attributes) if attribute.inner), None)
    if nested is not None:
        inner = attributes[nested].inner
        names[nested + 1 : nested + 1] = [attribute.name for attribute in inner]
        unwritten = [attribute.unwritten for attribute in inner]
        rows = [
            [*row[:nested], str(bag), *_row(instance, unwritten, number), *row[nested + 1 :]]
            for bag, (row, (number, _)) in enumerate(zip(rows, body, strict=True), 1)
            for instance in row[nested].strip().split("\n")
        ]
    names = distinct_names(names)
    # Weka takes the last attribute for the class.
    has_class = attributes[-1].is_nominal and all(label_rank(name) != 0 for name in names)
    label = names[-1] if has_class and len(names) > 1 else None
    columns = tuple(typed_columns(names, columns_of(rows), "."))
    if nested is None:
        return Table(_declared(columns, attributes), label=label)
    return Table(columns, label=label, bag=names[nested], beside=tuple(names[:nested]))


def _declared(columns: tuple[Column, ...], attributes: list[_Attribute]) -> tuple[Column, ...]:
    """Numbers declared nominal are categories, unless they are flags or most are grades."""
    are_graded = 2 * sum(attribute.is_grade for attribute in attributes) > len(attributes)
    return tuple(
        replace(column, declared="category")
        if attribute.is_nominal
        and column.numbers is not None
        and column.bounds != (0, 1)
        and not (are_graded and attribute.is_grade)
        else column
        for column, attribute in zip(columns, attributes, strict=True)
    )


def _attributes(lines: list[str]) -> list[_Attribute]:
    outer: list[_Attribute] = []
    current = outer
    for line in lines:
        if match := _ATTRIBUTE.match(line):
            current.append(_Attribute(_unquoted(match[1]), match[2], []))
            if match[2].lower().startswith("relational"):
                current = current[-1].inner
        elif line.lower().startswith("@end"):
            current = outer
    return outer


def _row(line: str, unwritten: Row, number: int) -> Row:
    line = _WEIGHT.sub("", line)
    if line.startswith("{"):
        row, values = unwritten.copy(), _values(line[1:].rpartition("}")[0])
        try:
            for index, value in zip(values[::2], values[1::2], strict=True):
                row[int(index)] = value
        except (ValueError, IndexError):
            raise DataError(f"Line {number:,} is not a sparse row: {listed([line])}.") from None
        return row
    row = _values(line)
    if len(row) != len(unwritten):
        raise DataError(
            f"Line {number:,} has {len(row):,} values for {len(unwritten):,} attributes. "
            "The file may have been cut short."
        )
    return row


def _values(line: str) -> Row:
    return [_unquoted(value) for value in _VALUE.findall(line) if value[0] != "%"]


def _unquoted(value: str) -> str:
    if value[0] not in "'\"":
        return value
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value[1:-1])
