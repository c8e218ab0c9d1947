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
_MOST_DENSE_CELLS, _NARROW = 10_000_000, 100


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


def matrix_or_sparse(sparse: Any) -> Any:
    """A small matrix as a plain one. A large one stays sparse, by rows."""
    import scipy.sparse

    if math.prod(sparse.shape) <= _MOST_DENSE_CELLS or min(sparse.shape) <= _NARROW:
        return dense(sparse)
    check_cells(max(sparse.shape), _NARROW)  # The size of its reduction.
    if hasattr(sparse, "check_format"):
        sparse.check_format(full_check=True)
    return scipy.sparse.csr_array(sparse)


def numpy_variables(content: bytes) -> Variables:
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        members = {"data": content}
    else:
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}
    if {"format", "shape", "data"} <= members.keys():
        import scipy.sparse

        return {"data": matrix_or_sparse(scipy.sparse.load_npz(io.BytesIO(content)))}, []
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
            variables[name] = table_of_records(array)
        else:
            array = plain_array(array)
            is_grid = (
                array.ndim == 2 and array.dtype.kind in "US"
            )  # Numbers and words, all as text.
            variables[name] = array.tolist() if is_grid else array
    return variables, notes


def table_of_records(records: NDArray[Any]) -> Table:
    """A field that holds a list in each row becomes several columns."""
    fields = [(name, records.ravel()[name]) for name in records.dtype.names or ()]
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
    return _arrow_variables(file.read())


def feather_variables(content: bytes) -> Variables:
    import pyarrow as pa

    return _arrow_variables(pa.ipc.open_file(pa.BufferReader(content)).read_all())


def _arrow_variables(table: Any) -> Variables:
    from peakscope.data.formats.typed import table_of_arrow

    if not (table.num_rows and table.num_columns):
        return {}, []
    found = table_of_arrow(table)
    # pandas stores a period, such as a month, as a whole number that would pass for a feature.
    about = (table.schema.pandas_metadata or {}).get("columns", [])
    periods = [c["name"] for c in about if "period" in str(c.get("numpy_type"))]
    return {
        "data": replace(
            found, beside=tuple(n for n in found.names if n in (*found.beside, *periods))
        )
    }, []


def libsvm_variables(content: bytes) -> Variables:
    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(io.BytesIO(content))
    return {"data": matrix_or_sparse(X), "label": y}, []


def market_variables(content: bytes) -> Variables:
    import scipy.io

    rows, columns, entries, form = scipy.io.mminfo(io.BytesIO(content))[:4]
    check_cells(*((entries, 1) if form == "coordinate" else (rows, columns)))
    matrix = scipy.io.mmread(io.BytesIO(content))
    if np.iscomplexobj(matrix) or 0 in matrix.shape:
        return {}, []
    matrix = matrix if isinstance(matrix, np.ndarray) else matrix_or_sparse(matrix)
    return {"data": plain_array(matrix) if isinstance(matrix, np.ndarray) else matrix}, []
