"""The user's table with our columns after it, as CSV, .xlsx, .parquet or .mat."""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from peakscope.data.blocks import WRITING, blocks
from peakscope.data.dataset import Dataset
from peakscope.data.errors import DataError, counted, listed
from peakscope.data.table import Column, Table, distinct_names
from peakscope.data.writing.files import write_whole
from peakscope.data.writing.sheet import SHEET_ROWS

__all__ = [
    "FORMATS",
    "MIME_TYPES",
    "SHEET_ROWS",
    "export",
    "export_notes",
    "export_table",
    "write_whole",
]

MIME_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
    "mat": "application/x-matlab-data",
}
FORMATS = tuple(MIME_TYPES)
_ROW_GROUP_CELLS = 2**23


def export(dataset: Dataset, added: Mapping[str, ArrayLike], form: str) -> bytes:
    """The user's own rows and columns, then `added`, which has one value an item.

    Each instance of a bag gets its bag's values. An added column whose name the user's table
    already has is called "cluster_2", and the user's column stays as it is.
    """
    table, owners = dataset.table, dataset.row_items
    if table is None:  # Data that was made, not read.
        titles = dataset.feature_names or distinct_names([""] * dataset.X.shape[1])
        table = Table(
            tuple(replace(c, mark="feature") for c in map(Column.of, titles, dataset.X.T))
        )
        if dataset.bags is not None:
            owners = np.repeat(np.arange(dataset.size), [len(bag) for bag in dataset.bags])
            table = table.with_column(replace(Column.of("bag", owners + 1), mark="bag"))
        if dataset.y is not None:
            label = replace(Column.of("label", dataset.y), mark="label")
            table = table.with_column(label if owners is None else label.take(owners))
    elif form == "mat":  # Its variables are laid out by type and role.
        marked = (replace(f.column, declared=f.type, mark=f.role) for f in dataset.fields)
        table = replace(table, columns=tuple(marked) or table.columns)
    for name, values in added.items():
        column = replace(_our_column(name, values, form), mark="describes")
        table = table.with_column(column if owners is None else column.take(owners))
    return _written(table, form)


def export_table(columns: Mapping[str, ArrayLike], form: str = "csv") -> bytes:
    """Any columns of one length, such as a curve, a ranking or predictions."""
    return _written(
        Table(tuple(_our_column(n, values, form) for n, values in columns.items())), form
    )


def export_notes(
    dataset: Dataset, form: str, added: Mapping[str, ArrayLike] | None = None
) -> list[str]:
    """What to tell whoever takes the export: the cells that `form` does not hold as they were."""
    from peakscope.data.writing.text import guarded_cells

    if form != "csv":
        return []
    ours = [_our_column(name, values, form) for name, values in (added or {}).items()]
    if not (cells := guarded_cells([*(dataset.table.columns if dataset.table else ()), *ours])):
        return []
    return [
        f"So that no spreadsheet runs them as formulas, the CSV file has an apostrophe before "
        f"{counted(len(cells), 'cell')}, such as {listed(cells[:1])}. Excel and Parquet files keep "
        "every cell plain."
    ]


def _our_column(name: str, values: ArrayLike, form: str) -> Column:
    array = np.asarray(values)
    is_flag = array.dtype == bool and form != "parquet"
    return Column.of(name, array.astype(np.int8) if is_flag else array)


def _written(table: Table, form: str) -> bytes:
    from peakscope.data.writing import matlab, sheet, text

    writers: dict[str, Any] = {
        "csv": text.write_csv,
        "xlsx": sheet.write_sheet,
        "parquet": _write_parquet,
        "mat": matlab.write_matlab,
    }
    if form not in FORMATS:
        raise DataError(f"There is no format {form!r:.60}. Choose from {', '.join(FORMATS)}.")
    out = io.BytesIO()
    writers[form](out, table)
    return out.getvalue()


def _write_parquet(out: io.BytesIO, table: Table) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    from peakscope.data.formats.typed import of_one_type

    cells = [of_one_type(column.cells) for column in table.columns]
    whole = pa.table(cells, table.names)
    with pyarrow.parquet.ParquetWriter(out, whole.schema) as writer:
        step = max(1, _ROW_GROUP_CELLS // len(cells))
        for rows in blocks(WRITING, len(whole), step):
            writer.write_table(whole[rows])
