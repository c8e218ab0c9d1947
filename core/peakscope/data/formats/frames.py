"""Data in memory, as the variables that its file would hold."""

import hashlib
from typing import Any

import numpy as np
import pyarrow as pa

from peakscope.data.errors import DataError
from peakscope.data.formats.isolated.binary import matrix_or_sparse, plain_array, table_of_records
from peakscope.data.formats.parsing import ParsedFile, Variable, as_variable
from peakscope.data.formats.typed import cells_of, table_of_cells
from peakscope.data.limits import check_cells
from peakscope.data.table import as_text, distinct_names


def read_object(data: Any, name: str = "data") -> ParsedFile:
    """A pandas or Polars frame or series, an Arrow table, an array or a sparse matrix, copied."""
    variable: Variable
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    index = data.index if hasattr(data, "iloc") else None
    if index is not None or hasattr(data, "__arrow_c_stream__"):
        table, ids = _from_pandas(data) if index is not None else (_from_arrow(data), [])
        content = _serialised(table)
        # Read back from our own bytes, which later changes to the frame cannot reach.
        table = pa.ipc.open_stream(content).read_all()
        variable, digest = table_of_cells(table.column_names, table.columns, ids), _digest(content)
    elif hasattr(data, "tocsr"):
        sparse = data.tocsr().copy()
        sparse.sum_duplicates()
        parts = (sparse.data, sparse.indices, sparse.indptr)
        digest = _digest(repr((sparse.shape, sparse.dtype)).encode(), *parts)
        variable = as_variable(matrix_or_sparse(_checked(sparse)))
    else:
        variable, digest = _from_array(data)
    return ParsedFile(name, digest, {"data": variable}, index=index, in_memory=True)


def _from_pandas(frame: Any) -> tuple[Any, list[str]]:
    """The frame with an index that says more than row numbers in front, and that index's names."""
    import pandas as pd

    is_plain = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    levels = (
        [] if is_plain else [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
    )
    titles = [
        " ".join(map(as_text, t)).strip() if isinstance(t, tuple) else as_text(t)
        for t in frame.columns
    ]
    ids = distinct_names([*titles, *(as_text(level.name) or "index" for level in levels)])[
        len(titles) :
    ]
    series = [*levels, *(cells for _, cells in frame.items())]
    return pa.table([_series_cells(cells) for cells in series], [*ids, *titles]), ids


def _series_cells(series: Any) -> Any:
    import pandas as pd

    bins = getattr(series.dtype, "categories", None)
    if isinstance(bins, pd.IntervalIndex | pd.PeriodIndex):  # Arrow cannot read such levels back.
        series = pd.Categorical(series).rename_categories(str)
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):  # Cells of several types, or sparse.
        pairs = zip(series.tolist(), series.isna(), strict=True)
        return cells_of([None if is_missing else value for value, is_missing in pairs])


def _from_arrow(data: Any) -> Any:
    return pa.table([data], [""]) if isinstance(data, pa.ChunkedArray) else pa.table(data)


def _serialised(table: Any) -> Any:
    sink = pa.BufferOutputStream()
    table = table.combine_chunks().replace_schema_metadata()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return sink.getvalue()


def _from_array(data: Any) -> tuple[Variable, str]:
    if np.ma.is_masked(data) and data.dtype.kind in "biuf":
        data = data.astype(float).filled(np.nan)
    try:
        array = np.array(data, order="C")
    except ValueError as error:
        raise DataError(f"The data is not a table of rows of one length. {error}") from None
    array = _checked(array)
    check_cells(len(array), array.size // len(array))
    layout = repr((array.shape, array.dtype)).encode()
    if array.dtype.names:
        return table_of_records(array), _digest(layout, repr(array.tolist()).encode())
    if array.dtype.kind in "biuf":
        return plain_array(array), _digest(layout, array)
    rows = array.reshape(len(array), -1).tolist()
    variable = as_variable(rows) if array.ndim > 1 else np.array(rows, object).ravel()
    return variable, _digest(layout, repr(rows).encode())


def _checked(matrix: Any) -> Any:
    if not matrix.ndim or 0 in matrix.shape or matrix.dtype.kind == "c":
        raise DataError(
            "Give a path, a frame, an Arrow table, or an array or sparse matrix of real numbers."
        )
    return matrix


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()
