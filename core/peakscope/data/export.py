"""Tables out, as CSV, .xlsx or .mat. Text stays text and numbers stay numbers."""

import codecs
import io
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from peakscope.data.dataset import Dataset
from peakscope.data.errors import DataError
from peakscope.data.limits import check_cells
from peakscope.data.table import Column, Table, as_text, distinct_names, matrix_of
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import report

MIME_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "mat": "application/x-matlab-data",
}
FORMATS = tuple(MIME_TYPES)

SHEET_ROWS, _SHEET_COLUMNS, _SHEET_TEXT = 1_048_576, 16_384, 32_767
_SHEET_BYTES_A_CELL = 350
_MOST_MATLAB_CELLS = 50_000
_BLOCK_CELLS = 2**19
_FORMULA = r"^\s*[=+\-@]\s*\S|^[\t\r]"
_SIGNED_NUMBER = r"^[+-][\d.,]+([eE][+-]?\d+)?%?$"


def export(dataset: Dataset, added: Mapping[str, ArrayLike], form: str) -> bytes:
    """The user's own rows and columns, then `added`, which has one value an item.

    Each instance of a bag gets its bag's values. An added column whose name the user's table
    already has is called "cluster_2", and the user's column stays as it is.
    """
    table, owners = dataset.table, dataset.row_items
    if table is None:  # Data that was made, not read.
        titles = dataset.feature_names or distinct_names([""] * dataset.X.shape[1])
        table = Table(tuple(map(Column.of, titles, dataset.X.T)))
        if dataset.bags is not None:
            owners = np.repeat(np.arange(dataset.size), [len(bag) for bag in dataset.bags])
            table = table.with_column(Column.of("bag", owners + 1))
        added = added if dataset.y is None else {"label": dataset.y, **added}
    own = len(table.columns)
    for name, values in added.items():
        column = Column.of(name, np.asarray(values))
        table = table.with_column(column if owners is None else column.take(owners))
    return _written(table, form, own)


def export_table(columns: Mapping[str, ArrayLike], form: str = "csv") -> bytes:
    """Any columns of one length, such as a curve, a ranking or predictions."""
    table = Table(tuple(Column.of(name, np.asarray(values)) for name, values in columns.items()))
    return _written(table, form, 0)


def _written(table: Table, form: str, own: int) -> bytes:
    if form not in FORMATS:
        raise DataError(f"There is no format {form!r:.60}. Choose from {', '.join(FORMATS)}.")
    out = io.BytesIO()
    if form == "mat":
        _write_matlab(out, table, own)
    else:
        (_write_csv if form == "csv" else _write_sheet)(out, table)
    return out.getvalue()


def _plain(column: Column) -> NDArray[Any]:
    return column.values.astype(np.int8) if column.values.dtype == bool else column.values


def _write_csv(out: io.BytesIO, table: Table) -> None:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    def defused(cells: Any) -> Any:
        """A spreadsheet would run a cell such as =1+1, unless an apostrophe comes first."""
        if not pa.types.is_string(cells.type):
            return cells
        is_number = pc.match_substring_regex(cells, _SIGNED_NUMBER)
        is_formula = pc.and_not(pc.match_substring_regex(cells, _FORMULA), is_number)
        return pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)

    columns = [defused(pa.array(_plain(column), from_pandas=True)) for column in table.columns]
    cells = pa.table(columns, defused(pa.array(table.names)).to_pylist())
    out.write(codecs.BOM_UTF8)  # Without it Excel takes the text for the local encoding.
    step = max(1, _BLOCK_CELLS // len(columns))
    with pyarrow.csv.CSVWriter(out, cells.schema) as writer:
        for start in range(0, table.n_rows, step):
            report("Writing the table", start / table.n_rows)
            writer.write(cells[start : start + step])


def _write_sheet(out: io.BytesIO, table: Table) -> None:
    import xlsxwriter

    if table.n_rows >= SHEET_ROWS or len(table.columns) > _SHEET_COLUMNS:
        raise DataError(
            f"A sheet holds at most {SHEET_ROWS - 1:,} rows and {_SHEET_COLUMNS:,} columns. "
            "Write CSV or .mat instead."
        )
    n_bytes = _SHEET_BYTES_A_CELL * table.n_rows * len(table.columns)
    require_memory(n_bytes, "Writing the sheet", "Write CSV or .mat instead.")
    workbook = xlsxwriter.Workbook(out, {"in_memory": True, "use_zip64": True})
    sheet = workbook.add_worksheet()
    sheet.freeze_panes(1, 0)
    for index, column in enumerate(table.columns):
        report("Writing the sheet", index / len(table.columns))
        _write_text(sheet, 0, index, column.name)
        for row, cell in enumerate(_sheet_cells(column), 1):
            if isinstance(cell, str):
                _write_text(sheet, row, index, cell)
            elif math.isfinite(cell) and (isinstance(cell, float) or abs(cell) < 10**15):
                sheet.write_number(row, index, cell)
            elif not math.isnan(cell):  # A sheet has no infinity, and only 15 digits.
                sheet.write_string(row, index, str(cell))
    workbook.close()


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > _SHEET_TEXT:
        raise DataError(f"Row {row:,} has too much text for a sheet. Write CSV instead.")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take it for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)


def _sheet_cells(column: Column) -> list[Any]:
    """Numbers among words stay numbers; codes such as 007 stay text."""
    cells: list[Any] = _plain(column).tolist()
    if column.numbers is None or column.values.dtype != object:
        return cells
    plain = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?")
    pairs = zip(cells, column.numbers.tolist(), strict=True)
    return [number if plain.fullmatch(cell) else cell for cell, number in pairs]


def _write_matlab(out: io.BytesIO, table: Table, own: int) -> None:
    """The user's numbers as `data` and `column_names`; every other column under its own name."""
    import scipy.io

    def fits_a_double(values: NDArray[Any]) -> bool:
        return values.dtype.kind in "bf" or (values.dtype != object and abs(values).max() < 2**53)

    numeric = [column for column in table.columns[:own] if fits_a_double(column.values)]
    variables: dict[str, Any] = {}
    if numeric:
        cell = np.array([[column.name for column in numeric]], object)
        variables = {"data": matrix_of(numeric), "column_names": cell}
    inside = set(numeric)
    rest = [column for column in table.columns if column not in inside]
    titles = distinct_names([*variables, *map(_matlab_name, rest)])[len(variables) :]
    for title, column in zip(titles, rest, strict=True):
        values = column.values
        if values.dtype == object and len(values) > _MOST_MATLAB_CELLS:
            check_cells(len(values), max(map(len, values)))
            values = values.astype(str)  # A char matrix: cells are slow to write and to load.
        variables[title] = values
    scipy.io.savemat(out, variables, oned_as="column")


def _matlab_name(column: Column) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", as_text(column.name)).strip("_")[:56]
    return name if name[:1].isalpha() else f"column_{name}".rstrip("_")
