"""Excel workbooks, in which every cell keeps its type."""

import datetime
import io
import math
import re
from decimal import Decimal
from functools import partial
from typing import Any

from peakscope.data.errors import DataError, row_named
from peakscope.data.table import Table
from peakscope.runtime.killable import run_killable
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import report

SHEET_ROWS, _SHEET_COLUMNS, _SHEET_TEXT, _SHEET_NAME = 1_048_576, 16_384, 32_767, 31
_TASK = "Writing the sheet"
_BYTES_A_CELL = 350
_MOST_CELLS_IN_PLACE = 200_000
_DIGITS = 15
_FIRST_YEAR = 1901  # Excel takes 1900 for a leap year, and has no dates before it.
_DATE_WIDTH = 19
_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


def write_sheet(out: io.BytesIO, table: Table) -> None:
    table = table.spread()
    if table.n_rows >= SHEET_ROWS or len(table.columns) > _SHEET_COLUMNS:
        raise DataError(
            f"A sheet holds at most {SHEET_ROWS - 1:,} rows and {_SHEET_COLUMNS:,} columns. "
            "Write CSV or Parquet instead."
        )
    n_cells = table.n_rows * len(table.columns)
    require_memory(_BYTES_A_CELL * n_cells, _TASK, "Write CSV or Parquet instead.")
    # Most of the time goes in closing the workbook, which cannot be interrupted.
    writing = partial(_workbook_or_error, table)
    written = writing() if n_cells <= _MOST_CELLS_IN_PLACE else run_killable(_TASK, writing)
    if isinstance(written, DataError):
        raise written
    out.write(written)


def _workbook_or_error(table: Table) -> bytes | DataError:
    out = io.BytesIO()
    try:
        _write_workbook(out, table)
    except DataError as error:
        return error
    return out.getvalue()


def _write_workbook(out: io.BytesIO, table: Table) -> None:
    import xlsxwriter

    from peakscope.data.formats.typed import text_of

    workbook = xlsxwriter.Workbook(out, {"in_memory": True, "use_zip64": True})
    formats = {kind: workbook.add_format({"num_format": form}) for kind, form in _FORMATS.items()}
    sheet = workbook.add_worksheet(
        re.sub(r"[][:*?/\\]", "_", table.sheet)[:_SHEET_NAME].strip("'") or None
    )
    sheet.freeze_panes(1, 0)
    for index, column in enumerate(table.columns):
        report(_TASK, index / len(table.columns))
        _write_text(sheet, 0, index, column.heading or column.name)
        cells, texts = column.cells, None
        if column.declared == "date":
            sheet.set_column(index, index, _DATE_WIDTH)
        for row, cell in enumerate(cells.to_pylist(), 1):
            if not _write_typed(sheet, row, index, cell, formats):
                texts = texts or text_of(cells).to_pylist()
                _write_text(sheet, row, index, texts[row - 1])
    workbook.close()


def _write_typed(sheet: Any, row: int, column: int, cell: Any, formats: dict[Any, Any]) -> bool:
    """False if a sheet has no type that holds it: infinity, a long id, a date with a time zone."""
    if isinstance(cell, str):
        _write_text(sheet, row, column, cell)
    elif isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, float | int | Decimal):
        if math.isinf(cell) or (not isinstance(cell, float) and abs(cell) >= 10**_DIGITS):
            return False
        if not math.isnan(cell):
            sheet.write_number(row, column, cell if isinstance(cell, int) else _Exact(cell))
    elif cell is not None:
        kind = next((kind for kind in formats if isinstance(cell, kind)), None)
        if (
            not kind
            or getattr(cell, "tzinfo", None)
            or getattr(cell, "year", _FIRST_YEAR) < _FIRST_YEAR
        ):
            return False
        sheet.write_datetime(row, column, cell, formats[kind])
    return True


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > _SHEET_TEXT:
        raise DataError(
            f"There is too much text for a sheet in {row_named(row - 1)}. Write CSV instead."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take it for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)
