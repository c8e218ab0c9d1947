"""NumPy, Parquet and spreadsheet files. These run in the child process."""

import io
import math
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.errors import DataError, listed
from peakscope.data.limits import check_cells, check_table, check_unpacked
from peakscope.data.table import Column, Table, as_text, distinct_names

Variables = tuple[dict[str, Any], list[str]]


def plain_array(array: NDArray[Any], items_axis: int = 0) -> NDArray[Any]:
    """A vector or a matrix in this machine's byte order. Images become rows of pixels."""
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype == np.float16:
        array = array.astype(np.float32)
    if array.ndim > 2:
        array = np.moveaxis(array, items_axis, 0).reshape(array.shape[items_axis], -1)
    return array.ravel() if array.ndim < 2 or 1 in array.shape else array


def dense(sparse: Any) -> NDArray[Any]:
    check_cells(*sparse.shape)
    sparse = sparse.tocsc()
    sparse.check_format(full_check=True)
    array: NDArray[Any] = sparse.toarray()
    return array


def numpy_variables(content: bytes) -> Variables:
    if not zipfile.is_zipfile(io.BytesIO(content)):
        members = {"data": content}
    else:
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}
    if {"format", "shape", "data"} <= members.keys():
        import scipy.sparse

        return {"data": dense(scipy.sparse.load_npz(io.BytesIO(content)))}, []
    variables: dict[str, Any] = {}
    notes = []
    for name, member in members.items():
        array = _array(member)
        if array is None or array.dtype.kind == "c":
            notes.append(
                f"{listed([name])} holds Python objects or complex numbers, which are not read. "
                "Save it as an array of real numbers or of strings."
            )
        elif array.dtype.names:
            variables[name] = Table(
                tuple(Column.of(key, plain_array(array[key]).ravel()) for key in array.dtype.names)
            )
        elif array.size:
            variables[name] = plain_array(array)
    return variables, notes


def _array(member: bytes) -> NDArray[Any] | None:
    stream, npy = io.BytesIO(member), np.lib.format
    is_first = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        return None
    check_cells(math.prod(shape[:1]), math.prod(shape[1:]))
    return npy.read_array(io.BytesIO(member), allow_pickle=False)


def parquet_variables(content: bytes) -> Variables:
    import pyarrow as pa
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
    sizes = file.metadata
    check_table(sizes.num_rows, sizes.num_columns)
    check_unpacked(sum(sizes.row_group(i).total_byte_size for i in range(sizes.num_row_groups)))
    table = file.read()
    if not (table.num_rows and table.num_columns):
        return {}, []
    columns = []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_decimal(cells.type) or (
            pa.types.is_boolean(cells.type) and cells.null_count
        ):
            cells = cells.cast(pa.float64())
        elif pa.types.is_temporal(cells.type) or pa.types.is_dictionary(cells.type):
            cells = cells.cast(getattr(cells.type, "value_type", pa.string()))
        values = cells.to_numpy()
        if isinstance(values[0], np.ndarray) and len({np.shape(cell) for cell in values}) == 1:
            columns += [(f"{name} {i}", part) for i, part in enumerate(np.stack(values).T, 1)]
        else:
            columns.append((name, values))
    names = distinct_names(name for name, _ in columns)
    typed = (Column.of(n, plain_array(v)) for n, (_, v) in zip(names, columns, strict=True))
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    return {"data": Table(tuple(typed), beside=tuple(name for name in names if name in index))}, []


def sheet_variables(content: bytes) -> Variables:
    """Each sheet as rows of text, so that titles and headers are found as in a text file."""
    from python_calamine import CalamineWorkbook, PasswordError

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise DataError("The spreadsheet has a password. Save a copy without one.") from None
    sheets = {}
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        check_table(sheet.height, sheet.width)
        rows = [[as_text(cell) for cell in row] for row in sheet.to_python()]
        if any(map(any, rows)):
            sheets[name] = rows
    return sheets, []
