"""Spreadsheets. This runs in the child process, which starts far sooner without NumPy."""

import io
from typing import Any, NamedTuple

from python_calamine import (
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from peakscope.data.errors import DataError
from peakscope.data.limits import check_table


class Sheet(NamedTuple):
    """Rows of cells, and the merged ranges as (top, left, bottom, right), ends included."""

    rows: list[list[Any]]
    merged: tuple[tuple[int, int, int, int], ...] = ()
    is_hidden: bool = False
    name: str = ""


def sheet_variables(content: bytes) -> tuple[dict[str, Any], list[str]]:
    """Each sheet as rows of cells, so that titles and headers are found as in a text file."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise DataError("The spreadsheet has a password. Save a copy without one.") from None
    sheets = {}
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:  # Not a chart or a macro.
            try:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
                ranges = sheet.merged_cell_ranges
            except MergedCellsNotSupported:  # In .ods files.
                sheet, ranges = workbook.get_sheet_by_name(about.name, load_merged_cells=False), []
            check_table(sheet.height, sheet.width)
            rows = sheet.to_python()
            if any(cell != "" for row in rows for cell in row):
                top, left = sheet.start or (0, 0)
                merged = tuple(
                    (first[0] - top, first[1] - left, last[0] - top, last[1] - left)
                    for first, last in ranges
                )
                is_hidden = about.visible != SheetVisibleEnum.Visible
                sheets[about.name] = Sheet(rows, merged, is_hidden, about.name)
    return sheets, []
