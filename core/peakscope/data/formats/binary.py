"""NumPy, Parquet and Matrix Market files. These run in the child process."""

import io
import math
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.errors import listed
from peakscope.data.limits import check_cells, check_table, check_unpacked
from peakscope.data.table import Column, Table, distinct_names

Variables = tuple[dict[str, Any], list[str]]

_HEADER_BYTES = 2**20  # NumPy's own limit refuses records of a few hundred fields.


def plain_array(array: NDArray[Any], items_axis: int = 0) -> NDArray[Any]:
    """A vector or a matrix in this machine's byte order. Images become rows of pixels."""
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype == np.float16:
        array = array.astype(np.float32)
    elif array.dtype == np.longdouble:  # Arrow, which writes the exports, has no such type.
        array = array.astype(np.float64)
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
    if content.startswith(np.lib.format.MAGIC_PREFIX):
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
        elif not array.size:
            continue
        elif array.dtype.names:
            variables[name] = _table([(key, array.ravel()[key]) for key in array.dtype.names])
        else:
            array = plain_array(array)
            is_grid = (
                array.ndim == 2 and array.dtype.kind in "US"
            )  # Numbers and words, all as text.
            variables[name] = array.tolist() if is_grid else array
    return variables, notes


def _table(fields: list[tuple[str, NDArray[Any]]]) -> Table:
    """A field that holds a list in each row becomes several columns."""
    columns = [
        (name if values.ndim == 1 else f"{name} {number}", plain_array(part))
        for name, values in fields
        for number, part in enumerate(values.reshape(len(values), -1).T, 1)
    ]
    names = distinct_names(name for name, _ in columns)
    return Table(tuple(map(Column.of, names, (values for _, values in columns))))


def _array(member: bytes) -> NDArray[Any] | None:
    stream, npy = io.BytesIO(member), np.lib.format
    is_first = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream, max_header_size=_HEADER_BYTES)
    if dtype.hasobject:
        return None
    check_cells(math.prod(shape[:1]), math.prod(shape[1:]))
    return npy.read_array(io.BytesIO(member), allow_pickle=False, max_header_size=_HEADER_BYTES)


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
            values = np.stack(values)
        columns.append((name, values))
    typed = _table(columns)
    typed = replace(typed, columns=tuple(map(_with_written_numbers, typed.columns)))
    about = table.schema.pandas_metadata or {}
    # pandas stores a period, such as a month, as a whole number that would pass for a feature.
    apart = [c["name"] for c in about.get("columns", []) if "period" in str(c.get("numpy_type"))]
    apart += about.get("index_columns", [])
    return {"data": replace(typed, beside=tuple(n for n in typed.names if n in apart))}, []


def _with_written_numbers(column: Column) -> Column:
    """A table that was converted from text often keeps its numbers as strings."""
    import pyarrow as pa

    from peakscope.data.formats.numbers import typed_block

    if column.numbers is not None:
        return column
    return typed_block([column.name], [pa.array(column.values, pa.string())], ".")[0]


def market_variables(content: bytes) -> Variables:
    import scipy.io

    check_cells(*scipy.io.mminfo(io.BytesIO(content))[:2])
    matrix = scipy.io.mmread(io.BytesIO(content))
    matrix = matrix if isinstance(matrix, np.ndarray) else dense(matrix)
    return {} if np.iscomplexobj(matrix) or not matrix.size else {"data": plain_array(matrix)}, []
