"""A rectangle of text cells, from a text file or a sheet, to a Table: where is the data?"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from peakscope.data.errors import AmbiguousError, DataError, counted, listed
from peakscope.data.formats.margins import Row, column_names, footer_rows, header_rows
from peakscope.data.formats.numbers import decimal_marks, is_number, typed_block
from peakscope.data.limits import check_table
from peakscope.data.reading import Reading
from peakscope.data.table import Column, Table, distinct_names
from peakscope.runtime.progress import tracked

_TOP_ROWS = 100
_EDGE_COLUMNS = 30
_BLOCK_COLUMNS = 128
_SHORT_ROWS = 2000


def columns_of(rows: Sequence[Sequence[str]]) -> list[Any]:
    """Rows of one width as Arrow columns."""
    check_table(len(rows), len(rows[0]) if rows else 0)
    return [pa.array(cells, pa.string()) for cells in zip(*rows, strict=True)]


def table_of(columns: list[Any], reading: Reading) -> tuple[Table, Reading]:
    """The table, and `reading` with its header, footer and decimal mark resolved."""
    columns = _without_empty_rows(columns)
    count = len(columns[0]) if columns else 0
    if not count:
        raise DataError("The file holds no data.")
    # The columns at either end say enough about a wide table.
    edges = [*columns[:_EDGE_COLUMNS], *columns[_EDGE_COLUMNS:][-_EDGE_COLUMNS:]]
    top = _rows(edges, 0, _TOP_ROWS)
    header = header_rows(top) if reading.header is None else reading.header
    bottom = _rows(edges, max(header, count - 10), count)
    footer = footer_rows(bottom) if reading.footer is None else reading.footer
    if header + footer >= count:
        raise DataError("The file has a header but no rows of data.")
    decimal = reading.decimal or _decimal_mark(top[header:], reading.separator)
    titles = column_names(_rows(columns, 0, min(header, _TOP_ROWS)), len(columns))
    body = [cells.slice(header, count - footer - header) for cells in columns]
    body = _without_repeated_names(body, titles)
    typed = typed_columns(distinct_names(titles), body, "," if decimal == "comma" else ".")
    kept = tuple(c for c, title in zip(typed, titles, strict=True) if title or not _is_empty(c))
    if not kept:
        raise DataError("The file holds no data.")
    notes = []
    if header > 1:
        notes.append(f"The first {header} rows are titles and names, not data.")
    if repeats := count - header - footer - len(body[0]):
        notes.append(f"The names come again in {counted(repeats, 'row')}: not data.")
    if footer:
        first = next(filter(None, _rows(edges, count - footer, count)[0]), "")
        notes.append(f"Read {counted(footer, 'row')} as a footer, from {listed([first])} on.")
    if decimal == "comma":
        notes.append("The decimal mark is a comma.")
    table = Table(kept, named=any(titles), notes=tuple(notes))
    return table, replace(reading, header=header, footer=footer, decimal=decimal)


def typed_columns(titles: Sequence[str], body: Sequence[Any], decimal: str) -> list[Column]:
    count = len(body[0])
    step = _BLOCK_COLUMNS if count <= _SHORT_ROWS and len(body) > _BLOCK_COLUMNS else 1
    starts = range(0, len(body), step)

    def convert(start: int) -> list[Column]:
        return typed_block(titles[start : start + step], body[start : start + step], decimal)

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        typed = (threads.map if count > 20_000 else map)(convert, starts)
        return [column for _ in tracked("Reading the columns", starts) for column in next(typed)]


def _without_repeated_names(body: list[Any], titles: Row) -> list[Any]:
    """Files that were joined end to end have their names again further down."""
    if len(titles) < 2 or all(is_number(title) for title in titles if title):
        return body
    if not pc.any(pc.starts_with(body[-1], titles[-1])).as_py():
        return body
    again = None
    for cells, title in zip(reversed(body), reversed(titles), strict=True):
        here = pc.equal(cells, title)
        again = here if again is None else pc.and_(again, here)
        if not pc.any(again).as_py():
            return body
    return body if pc.all(again).as_py() else [cells.filter(pc.invert(again)) for cells in body]


def _rows(columns: list[Any], start: int, stop: int) -> list[Row]:
    parts = [cells.slice(start, max(0, stop - start)).to_pylist() for cells in columns]
    return [[cell.strip() for cell in row] for row in zip(*parts, strict=True)]


def _is_empty(column: Column) -> bool:
    return column.values.dtype.kind == "f" and bool(np.isnan(column.values).all())


def _without_empty_rows(columns: list[Any]) -> list[Any]:
    filled = None
    for cells in columns:
        here = pc.binary_length(pc.ascii_trim_whitespace(cells)).cast(pa.bool_())
        filled = here if filled is None else pc.or_(filled, here)
        if pc.all(filled).as_py():
            return columns
    return [cells.filter(filled) for cells in columns]


def _decimal_mark(rows: list[Row], separator: str | None) -> str:
    marks = decimal_marks(cell for row in rows for cell in row)
    if marks["."] or marks[","]:
        return "comma" if marks[","] > marks["."] else "point"
    if not marks["?"] or separator == "comma":
        return "point"
    if separator == "semicolon":
        return "comma"
    example = next(cell for row in rows for cell in row if decimal_marks([cell])["?"])
    raise AmbiguousError(
        f"The comma in {listed([example])} may mark decimals or thousands.",
        "decimal",
        ("comma", "point"),
    )
