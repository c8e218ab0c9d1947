"""A rectangle of text cells, from a text file or a sheet, to a Table: where is the data?"""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from peakscope.data import names
from peakscope.data.errors import AmbiguousError, DataError, counted, listed
from peakscope.data.formats.numbers import NO_NUMBER, decimal_marks, is_number, typed_column
from peakscope.data.limits import check_table
from peakscope.data.reading import Reading
from peakscope.data.table import Column, Table, distinct_names

Row = list[str]

_TOP_ROWS = 100
_EDGE_COLUMNS = 30
_UNIT = re.compile(r"[(\[（].*[)\]）]|[%$€°-].?|[kmcµn]?(m|g|s|l)|units?", re.IGNORECASE)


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
    header = _header_rows(top) if reading.header is None else reading.header
    bottom = _rows(edges, max(header, count - 10), count)
    footer = _footer_rows(bottom) if reading.footer is None else reading.footer
    if header + footer >= count:
        raise DataError("The file has a header but no rows of data.")
    decimal = reading.decimal or _decimal_mark(top[header:], reading.separator)
    titles = _titles(_rows(columns, 0, min(header, _TOP_ROWS)), len(columns))
    body = [cells[header : count - footer] for cells in columns]
    typed = typed_columns(distinct_names(titles), body, "," if decimal == "comma" else ".")
    kept = tuple(c for c, title in zip(typed, titles, strict=True) if title or not _is_empty(c))
    if not kept:
        raise DataError("The file holds no data.")
    notes = []
    if header > 1:
        notes.append(f"The first {header} rows are titles and names, not data.")
    if footer:
        first = next(filter(None, _rows(edges, count - footer, count)[0]), "")
        notes.append(f"Read {counted(footer, 'row')} as a footer, from {listed([first])} on.")
    if decimal == "comma":
        notes.append("The decimal mark is a comma.")
    table = Table(kept, named=any(titles), notes=tuple(notes))
    return table, replace(reading, header=header, footer=footer, decimal=decimal)


def typed_columns(titles: Sequence[str], body: Sequence[Any], decimal: str) -> list[Column]:
    convert = partial(typed_column, decimal=decimal)
    if len(body[0]) < 20_000:
        return list(map(convert, titles, body))
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        return list(threads.map(convert, titles, body))


def _rows(columns: list[Any], start: int, stop: int) -> list[Row]:
    parts = [cells[start:stop].to_pylist() for cells in columns]
    return [[cell.strip() for cell in row] for row in zip(*parts, strict=True)]


def _is_empty(column: Column) -> bool:
    return column.values.dtype.kind == "f" and bool(np.isnan(column.values).all())


def _without_empty_rows(columns: list[Any]) -> list[Any]:
    filled = None
    for cells in columns:
        here = pc.not_equal(pc.ascii_trim_whitespace(cells), "")
        filled = here if filled is None else pc.or_(filled, here)
        if pc.all(filled).as_py():
            return columns
    return [cells.filter(filled) for cells in columns]


def _is_word(cell: str) -> bool:
    return cell not in NO_NUMBER and not is_number(cell)


def _numeric_columns(rows: list[Row]) -> list[int]:
    return [
        index
        for index, cells in enumerate(zip(*rows, strict=True))
        if sum(map(is_number, cells)) > sum(map(_is_word, cells))
    ]


def _header_rows(top: list[Row]) -> int:
    """The rows down to the last that has words over the columns of numbers."""
    numeric = _numeric_columns(top[len(top) // 2 :])
    if not numeric:
        return _header_rows_over_text(top)
    filled = np.median([sum(map(bool, row)) for row in top[len(top) // 2 :]])
    header = 0
    for index, row in enumerate(top):
        words = sum(_is_word(row[column]) for column in numeric)
        numbers = sum(is_number(row[column]) for column in numeric)
        is_title = not header and not numbers and sum(map(bool, row)) <= filled / 2
        if words > numbers or (words and not index and words == numbers):
            header = index + 1
        elif is_title:
            header = index + 1 if row[0] not in NO_NUMBER else header
        elif index == header and _is_numbered_header(row, top[index + 1 :], numeric):
            return index + 1
        elif numbers > len(numeric) / 2 and sum(map(bool, row)) > min(2, filled - 1):
            break
    return header


def _is_numbered_header(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Names that are numbers: 0, 1, 2 as pandas writes them, years, or numbers beside "id"."""
    later = {cell for other in below for cell in other}
    known = (
        cell not in later and (names.ID.fullmatch(cell) or names.LABELS[0].fullmatch(cell))
        for cell in row
        if not cell[-1:].isdigit()
    )
    if below and any(known):
        return True
    cells = [row[column] for column in numeric if is_number(row[column])][: _EDGE_COLUMNS - 2]
    if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
        return False
    if any(int(second) - int(first) != 1 for first, second in pairwise(cells)):
        return False
    if not row[0] and all(other[0] for other in below):
        return bool(below)
    if 1900 < int(cells[0]) < 2100:
        return len(cells) > 2 and not set(cells) & later
    fractions = all(not other[column].isdecimal() for other in below for column in numeric[:2])
    return cells[0] == "0" and len(below) > 2 and (fractions or len(cells) > 5)


def _header_rows_over_text(top: list[Row]) -> int:
    """Among text, names are the first full row if they do not come again in their columns."""
    start = next((i for i, row in enumerate(top) if sum(map(bool, row)) > len(row) / 2), 0)
    columns = zip(*top[start:], strict=True)
    return start + (sum(cells[0] not in cells[1:] for cells in columns) > len(top[0]) / 2)


def _footer_rows(bottom: list[Row]) -> int:
    """The rows from a total on, or the remarks that fill only the first cell of the last rows."""
    numeric = _numeric_columns(bottom)
    totals = [i for i, row in enumerate(bottom) if any(map(names.TOTAL.fullmatch, row))]
    footer = 0
    for index in range(len(bottom) - 1, 0, -1):
        row = bottom[index]
        is_remark = len(numeric) > 1 and not any(row[1:]) and re.search(r"\D[ :：]", row[0])
        if not ((is_remark and (0 in numeric or re.search("[:：]", row[0]))) or totals == [index]):
            break
        footer += 1
    return footer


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


def _titles(header: list[Row], width: int) -> Row:
    """The column names: the row with most distinct cells that are not units."""
    if not header:
        return [""] * width

    def worth(row: Row) -> int:
        return len({cell for cell in row if cell and not _UNIT.fullmatch(cell)})

    best = max(header, key=worth)
    if width > 2 and sum(map(bool, best)) == 1 and best[0]:  # A title, with no names below it.
        return [""] * width
    return [" ".join(cell.split()) for cell in best]
