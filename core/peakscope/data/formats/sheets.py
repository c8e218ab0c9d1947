"""Spreadsheets. This runs in the child process, which starts far sooner without NumPy."""

import io
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum

from peakscope.data.errors import DataError
from peakscope.data.limits import check_table


def sheet_variables(content: bytes) -> tuple[dict[str, Any], list[str]]:
    """Each sheet as rows of cells, so that titles and headers are found as in a text file."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise DataError("The spreadsheet has a password. Save a copy without one.") from None
    sheets = {}
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:  # Not a chart or a macro.
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            check_table(sheet.height, sheet.width)
            rows = sheet.to_python()
            if any(cell != "" for row in rows for cell in row):
                sheets[about.name] = rows
    return sheets, []
