"""Weka's ARFF: dense, sparse and relational (one bag a line)."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

import pyarrow as pa

from peakscope.data.blocks import READING, pieces
from peakscope.data.columns.names import label_rank
from peakscope.data.errors import DataError, listed
from peakscope.data.formats.text.decoding import decoded
from peakscope.data.formats.text.grid import typed_columns
from peakscope.data.formats.text.margins import Row
from peakscope.data.limits import check_table
from peakscope.data.table import Column, Table, distinct_names
from peakscope.runtime.progress import report

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,]+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_WEIGHT = re.compile(r"(,|(?<=\}))\s*\{\s*[\d.]+\s*\}$")  # A row may end in its weight.
_BLOCK_CELLS = 2**18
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
    text = decoded(content, None)[0]
    stripped = (line.decode().strip() for piece in pieces(text) for line in piece.splitlines())
    lines = enumerate(stripped, 1)
    opening = takewhile(lambda line: not line.lower().startswith("@data"), (s for _, s in lines))
    attributes = _attributes(list(opening))
    names = [attribute.name for attribute in attributes]
    nested = next((i for i, attribute in enumerate(attributes) if attribute.inner), None)
    if nested is not None:
        names[nested + 1 : nested + 1] = [inner.name for inner in attributes[nested].inner]
    body = [(number, line) for number, line in lines if line[:1] not in "%"]
    check_table(len(body), len(names))  # At once: a short sparse row stands for many cells.
    rows, parts, count = _rows(body, attributes, nested), [], 0
    while names and (block := list(islice(rows, 1 + _BLOCK_CELLS // len(names)))):
        check_table(count := count + len(block), len(names))
        report(READING, min(1, count / len(body)))
        parts.append([pa.array(cells, pa.string()) for cells in zip(*block, strict=True)])
    if not parts:
        raise DataError("The ARFF file has no rows after @data. It may have been cut short.")
    names = distinct_names(names)
    # Weka takes the last attribute for the class.
    has_class = attributes[-1].is_nominal and all(label_rank(name) != 0 for name in names)
    label = names[-1] if has_class and len(names) > 1 else None
    columns = tuple(
        typed_columns(names, list(map(pa.chunked_array, zip(*parts, strict=True))), ".")
    )
    if nested is None:
        return Table(_declared(columns, attributes), label=label)
    return Table(columns, label=label, bag=names[nested], beside=tuple(names[:nested]))


def _rows(
    body: list[tuple[int, str]], attributes: list[_Attribute], nested: int | None
) -> Iterator[Row]:
    """One for each line; or for each instance, with its bag's number, in the `nested` attribute."""
    unwritten = [attribute.unwritten for attribute in attributes]
    inner = [] if nested is None else [each.unwritten for each in attributes[nested].inner]
    for bag, (number, line) in enumerate(body, 1):
        row = _row(line, unwritten, number)
        if nested is None:
            yield row
            continue
        for instance in row[nested].strip().split("\n"):
            yield [*row[:nested], str(bag), *_row(instance, inner, number), *row[nested + 1 :]]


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
