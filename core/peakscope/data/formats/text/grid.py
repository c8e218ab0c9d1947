"""A rectangle of text cells, from a text file or a sheet, to a Table: where is the data?"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from peakscope.data.blocks import READING
from peakscope.data.errors import AmbiguousError, DataError, counted, listed
from peakscope.data.formats.text.margins import (
    Row,
    column_names,
    footer_rows,
    header_rows,
    states_the_size,
    with_other_levels,
)
from peakscope.data.formats.text.numbers import decimal_marks, is_number, numpy_of, typed_block
from peakscope.data.formats.text.orange import Marks, orange_marks, orange_rows
from peakscope.data.formats.text.totals import total_rows
from peakscope.data.formats.typed import cells_of
from peakscope.data.reading import Reading
from peakscope.data.table import Column, Table, distinct_names
from peakscope.runtime.progress import report, tracked

_TOP_ROWS = 100
_POLL_SECONDS = 0.1
_EDGE_COLUMNS = 30
_BLOCK_COLUMNS = 128
_SHORT_ROWS, _LONG_ROWS = 2000, 20_000


def table_of(
    columns: list[Any], reading: Reading, typed: Sequence[Sequence[Any]] | None = None
) -> tuple[Table, Reading]:
    """The table, and `reading` with its header, footer, totals and decimal mark resolved.

    `typed` has the same cells as Python values, where the format has types.
    """
    columns, kept = _filtered(columns, _filled_rows(columns), None)
    count = len(columns[0]) if columns else 0
    if not count:
        raise DataError("The file holds no data.")
    # The columns at either end say enough about a wide table.
    edges = [*columns[:_EDGE_COLUMNS], *columns[_EDGE_COLUMNS:][-_EDGE_COLUMNS:]]
    lead = _preamble_rows(edges)
    top = _rows(edges, lead, lead + _TOP_ROWS)
    declaring = 0 if reading.literal else orange_rows(top)
    header = lead + (declaring or header_rows(top)) if reading.header is None else reading.header
    bottom = _rows(edges, max(header, count - 10), count)
    footer = footer_rows(bottom) if reading.footer is None else reading.footer
    if header + footer >= count:
        raise DataError("The file has a header but no rows of data.", header=(0, 1), footer=(0,))
    decimal = reading.decimal or _decimal_mark(
        _rows(edges, header, header + _TOP_ROWS), reading.separator
    )
    first = lead if lead < header and not reading.literal else 0
    heading = _rows(columns, first, min(header, first + _TOP_ROWS))
    headings, marks = _names(heading, len(columns), count - header, declaring, reading)
    titles = [" ".join(cell.split()) for cell in [m.name for m in marks] or headings]
    body = [cells.slice(header, count - footer - header) for cells in columns]
    kept = (np.arange(count) if kept is None else kept)[header : count - footer]
    notes = []
    if header > 1:
        notes.append(f"The first {header:,} rows are titles and names, not data.")
    elif header and not any(titles):
        notes.append("The first row is a title, not data.")
    if empty := int(kept[-1] - kept[0]) + 1 - len(kept):
        notes.append(f"Left out {counted(empty, 'empty row')}.")
    body, kept = _filtered(body, _other_than_names(body, titles), kept)
    if repeats := count - header - footer - len(body[0]):
        notes.append(f"The names come again in {counted(repeats, 'row')}: not data.")
    mark = "," if decimal == "comma" else "."
    found = typed_columns(distinct_names(titles), body, mark)
    totals = total_rows(body, found)
    on_totals = reading.totals or ("keep" if reading.footer == 0 else "drop")
    if totals and on_totals == "drop":
        notes.append(
            f"Left out {counted(len(totals), 'row')} of totals: {listed(totals.values())}."
        )
        body, kept = _filtered(body, pa.array(~np.isin(np.arange(len(body[0])), [*totals])), kept)
        found = typed_columns(distinct_names(titles), body, mark)
    if typed is not None:
        found = [
            _with_types(column, cells, kept)
            for column, cells in zip(found, tracked(READING, typed), strict=True)
        ]
    found = [
        c if h in ("", c.name) else replace(c, heading=h)
        for c, h in zip(found, headings, strict=True)
    ]
    for index, (_, declared, role) in enumerate(marks):
        found[index] = replace(found[index], declared=declared or found[index].declared, mark=role)
    filled = tuple(c for c, title in zip(found, titles, strict=True) if title or not _is_empty(c))
    if not filled:
        raise DataError("The file holds no data.")
    if footer:
        opening = next(filter(None, _rows(edges, count - footer, count)[0]), "")
        notes.append(f"Read {counted(footer, 'row')} as a footer, from {listed([opening])} on.")
    if decimal == "comma":
        notes.append("The decimal mark is a comma.")
    layout = replace(
        reading, header=header, footer=footer, decimal=decimal, totals=on_totals if totals else None
    )
    return Table(filled, named=any(titles), notes=tuple(notes)), layout


def _names(
    heading: list[Row], width: int, count: int, declaring: int, reading: Reading
) -> tuple[Row, list[Marks]]:
    """The header cell of each column, and what else the header says. `count` rows lie below."""
    if reading.literal:
        return column_names(heading, width), []
    if declaring and len(heading) > 1:
        return heading[0], orange_marks(heading[0], heading[1:declaring])
    headings = with_other_levels(column_names(heading, width), heading)
    if states_the_size(headings, count):
        return [""] * width, []
    return headings, orange_marks(headings, [])


def _preamble_rows(columns: list[Any]) -> int:
    """Opening rows that start with "!", as GEO's do; or a page of titles, with no third cell."""
    if pc.starts_with(columns[0][:1], "!")[0].as_py() and len(columns) > 1:
        return max(0, pc.index(pc.starts_with(columns[0], "!"), False).as_py())
    if len(columns) < 3 or any(any(row[1:]) for row in _rows(columns, 0, _TOP_ROWS // 4)):
        return 0
    starts = (pc.index(pc.binary_length(c).cast(pa.bool_()), True).as_py() for c in columns[1:])
    return min((start for start in starts if start >= 0), default=0)


def _with_types(column: Column, cells: Sequence[Any], kept: Any) -> Column:
    """A sheet keeps every number as a float, so a column of whole ones becomes integers."""
    original = cells_of([None if cells[row] == "" else cells[row] for row in kept.tolist()])
    if original.type == pa.float64() and column.whole:
        original = original.cast(pa.int64())
    is_date = pa.types.is_temporal(original.type)
    return column.keeping(original, "date" if is_date else None)


def _filtered(columns: list[Any], keep: Any, kept: Any) -> tuple[list[Any], Any]:
    """The rows that `keep` marks (None: all), and their places in the file."""
    if keep is None:
        return columns, kept
    places = np.flatnonzero(numpy_of(keep.cast(pa.int8())))
    columns = [cells.filter(keep) for cells in tracked(READING, columns)]
    return columns, places if kept is None else kept[places]


def typed_columns(titles: Sequence[str], body: Sequence[Any], decimal: str) -> list[Column]:
    count = len(body[0])
    step = _BLOCK_COLUMNS if count <= _SHORT_ROWS and len(body) > _BLOCK_COLUMNS else 1
    starts = range(0, len(body), step)

    def convert(start: int) -> list[Column]:
        return typed_block(titles[start : start + step], body[start : start + step], decimal)

    if count <= _LONG_ROWS:
        return [column for start in tracked(READING, starts) for column in convert(start)]
    threads = ThreadPoolExecutor(pa.cpu_count())
    try:
        parts = [threads.submit(convert, start) for start in starts]
        while waiting := wait(parts, _POLL_SECONDS).not_done:
            report(READING, 1 - len(waiting) / len(parts))
        return [column for part in parts for column in part.result()]
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _other_than_names(body: list[Any], titles: Row) -> Any:
    """Files that were joined end to end have their names again further down."""
    if len(titles) < 2 or all(is_number(title) for title in titles if title):
        return None
    if not pc.any(pc.starts_with(body[-1], titles[-1])).as_py():
        return None
    again = None
    for cells, title in zip(reversed(body), reversed(titles), strict=True):
        here = pc.equal(cells, title)
        again = here if again is None else pc.and_(again, here)
        if not pc.any(again).as_py():
            return None
    return None if pc.all(again).as_py() else pc.invert(again)


def _rows(columns: list[Any], start: int, stop: int) -> list[Row]:
    parts = [cells.slice(start, max(0, stop - start)).to_pylist() for cells in columns]
    return [[cell.strip() for cell in row] for row in zip(*parts, strict=True)]


def _is_empty(column: Column) -> bool:
    return column.values.dtype.kind == "f" and bool(np.isnan(column.values).all())


def _filled_rows(columns: list[Any]) -> Any:
    filled = None
    for cells in tracked(READING, columns):
        here = pc.binary_length(pc.ascii_trim_whitespace(cells)).cast(pa.bool_())
        filled = here if filled is None else pc.or_(filled, here)
        if pc.all(filled).as_py():
            return None
    return filled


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
