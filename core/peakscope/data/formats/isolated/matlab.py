"""MATLAB files, v4 to v7.3, as variables named by their path. This runs in the child process."""

import io
import math
import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from numpy.typing import NDArray

from peakscope.data.errors import DataError, listed
from peakscope.data.formats.isolated.anndata import anndata_table
from peakscope.data.formats.isolated.binary import Variables, dense, matrix_or_sparse, plain_array
from peakscope.data.limits import check_cells, check_nesting, check_unpacked
from peakscope.data.table import Column, Table, as_text

_COMPRESSED = 15
_MOST_VIEWS = 8
_FEWEST_VIEW_ROWS = 50


def matlab_variables(content: bytes) -> Variables:
    if content.startswith(b"\x89HDF") or content[512:516] == b"\x89HDF":
        import h5py

        file = h5py.File(io.BytesIO(content))
        tree = _from_hdf5(file, 0)
        if {"X", "obs", "var"} <= tree.keys() and not content.startswith(b"MATLAB"):
            return {"X": anndata_table(file, tree)}, []
    else:
        _check_unpacked_size(content)
        tree = _from_scipy(content)
    if "peakscope_columns" in tree:
        from peakscope.data.formats.saved import COLUMN_LIST, saved_table

        if table := saved_table(tree):
            return {"data": table}, []
        del tree[COLUMN_LIST]
    found = dict(_variables("", {k: v for k, v in tree.items() if not k.startswith("__")}, 0))
    notes = []
    if unread := [name for name, value in found.items() if value is None]:
        notes.append(
            f"Could not read {listed(unread)}: MATLAB keeps string, table and categorical "
            "variables in a private form. Save them with cellstr(s) or table2array(t), or write "
            "a CSV file with writetable. Complex numbers are not read either."
        )
    return {name: value for name, value in found.items() if value is not None}, notes


def _check_unpacked_size(content: bytes) -> None:
    """Each compressed variable starts with its own size."""
    if content[126:128] not in (b"IM", b"MI"):
        return
    tag = struct.Struct("<II" if content[126:128] == b"IM" else ">II")
    start, total = 128, 0
    while start + tag.size <= len(content):
        kind, size = tag.unpack_from(content, start)
        start += tag.size
        if kind == _COMPRESSED:
            opening = zlib.decompressobj().decompress(content[start : start + 1024], tag.size)
            total += tag.unpack(opening)[1]
        start += size
    check_unpacked(total)


def _from_scipy(content: bytes) -> dict[str, Any]:
    """SciPy files all objects under one key, "None", so each is read alone for its own name."""
    tree: dict[str, Any] = scipy.io.loadmat(io.BytesIO(content))
    if isinstance(tree.get("None"), scipy.io.matlab.MatlabOpaque):
        del tree["None"]
        for key, alone in scipy.io.matlab.varmats_from_mat(io.BytesIO(content)):
            if key == "None":
                tree[as_text(scipy.io.loadmat(alone)[key][0][0])] = None
    return tree


def _from_hdf5(node: Any, depth: int) -> Any:
    """A v7.3 node in the shape that SciPy gives for older files; None for an object."""
    import h5py

    check_nesting(depth - 1)
    kind = as_text(node.attrs.get("MATLAB_class", ""))
    if "MATLAB_object_decode" in node.attrs or isinstance(node, h5py.Datatype):
        return None
    if isinstance(node, h5py.Group):
        # Links and external storage could reach other files on this machine.
        keys = [k for k in node if isinstance(node.get(k, getlink=True), h5py.HardLink)]
        parts = {key: _from_hdf5(node[key], depth + 1) for key in keys if key[0] != "#"}
        if "MATLAB_sparse" not in node.attrs:
            return parts
        if "data" in parts and node["data"].dtype.names:  # Complex.
            return None
        data, rows, starts = (np.ravel(parts.get(key, [])) for key in ("data", "ir", "jc"))
        shape = int(node.attrs["MATLAB_sparse"]), len(starts) - 1
        return scipy.sparse.csc_array((data, rows.astype(int), starts.astype(int)), shape)
    if node.external or node.is_virtual:
        raise DataError("The file keeps its numbers in other files. Save it as one whole file.")
    if "MATLAB_empty" in node.attrs or node.shape is None:
        return np.empty((0, 0))
    if isinstance(h5py.check_vlen_dtype(node.dtype), np.dtype):  # Rows of many lengths.
        return None
    check_cells(math.prod(node.shape[-1:]), math.prod(node.shape[:-1]))
    array = np.atleast_2d(node[()])
    if h5py.check_ref_dtype(node.dtype):
        for index in np.ndindex(array.shape):
            array[index] = _from_hdf5(node.file[array[index]], depth + 1) if array[index] else None
    elif not kind:  # Plain HDF5, whose axes are in their natural order.
        return array.astype(bytes) if array.dtype == object else array
    elif kind == "char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array.T])
    return None if array.dtype.names else array.T


def _variables(path: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """Vectors, matrices and tables of bags; None for what cannot be read."""
    check_nesting(depth - 1)
    if scipy.sparse.issparse(value):
        value = matrix_or_sparse(value)
    if scipy.sparse.issparse(value):
        yield path, None if value.dtype.kind == "c" else value
    elif isinstance(value, dict):
        for name, part in _with_signs_joined(value).items():
            yield from _variables(f"{path}.{name}" if path else name, part, depth + 1)
    elif not _is_readable(value):
        yield path, None
    elif not value.size:
        return
    elif value.dtype.names:
        fields = {name: value[name] for name in value.dtype.names}
        alone = {name: cell.flat[0] for name, cell in fields.items()}
        yield from _variables(path, alone if value.size == 1 else fields, depth)
    elif value.dtype == object:
        yield from _cell_variables(path, np.atleast_2d(value), depth)
    elif value.dtype.kind == "U":
        yield path, plain_array(np.char.strip(value))
    else:
        yield path, plain_array(value, 0 if _has_items_first(value.shape) else -1)


def _is_readable(value: Any) -> bool:
    is_array = isinstance(value, np.ndarray) and value.dtype.kind != "c"
    return is_array and not isinstance(value, scipy.io.matlab.MatlabOpaque)


def _has_items_first(shape: tuple[int, ...]) -> bool:
    """MATLAB stacks images along the last axis, as square ones show."""
    return shape[0] > shape[-1] and shape[0] != shape[1]


def _with_signs_joined(fields: dict[str, Any]) -> dict[str, Any]:
    """A cell of positive bags and one of negative bags, as one cell of bags and labels."""
    cells = [name for name, part in fields.items() if getattr(part, "dtype", None) == np.object_]
    signs = [
        [name for name in cells if re.fullmatch(rf"(bags?_?)?{sign}(_?bags?)?", name, re.I)]
        for sign in ("pos(itive)?", "neg(ative)?")
    ]
    if [len(found) for found in signs] != [1, 1] or "bags" in fields:
        return fields
    labels = {signs[0][0]: 1, signs[1][0]: 0}
    rows = [(bag, np.array([label])) for name, label in labels.items() for bag in fields[name].flat]
    joined = np.fromiter((entry for row in rows for entry in row), object).reshape(-1, 2)
    return {name: part for name, part in fields.items() if name not in labels} | {"bags": joined}


def _cell_variables(path: str, cell: NDArray[Any], depth: int) -> Iterator[tuple[str, Any]]:
    if all(map(_is_scalar, cell.flat)):
        words = np.array([_word(entry) for entry in cell.flat], object).reshape(len(cell), -1)
        yield path, _scalars(cell.ravel()) if 1 in words.shape else words.tolist()
    elif cell.ndim == 2 and (bags := _bags(cell if _has_a_bag_a_row(cell) else cell.T)):
        yield path, bags
    else:
        for number, entry in enumerate(cell.ravel("F"), 1):
            yield from _variables(f"{path}{{{number}}}", entry, depth + 1)


def _has_a_bag_a_row(cell: NDArray[Any]) -> bool:
    has_labels = cell.shape[1] <= 4 and any(all(map(_is_scalar, part)) for part in cell.T)
    return has_labels or len(cell) >= cell.shape[1]


def _is_vector(entry: Any) -> bool:
    return isinstance(entry, np.ndarray) and 1 in entry.shape and entry.dtype.kind in "biuf"


def _is_scalar(entry: Any) -> bool:
    return isinstance(entry, np.ndarray) and entry.size <= 1 and entry.dtype.kind in "biufU"


def _word(entry: NDArray[Any]) -> str:
    return as_text(entry.flat[0]) if entry.size else ""


def _scalars(entries: NDArray[Any]) -> NDArray[Any]:
    if any(entry.dtype.kind == "U" for entry in entries):
        return np.array([_word(entry) for entry in entries], object)
    return np.array([entry.flat[0] if entry.size else np.nan for entry in entries], float)


def _bags(cell: NDArray[Any]) -> Table | None:
    """A cell with a row for each bag: its instances, and perhaps its label and its name."""
    scalars = [part for part in cell.T if all(map(_is_scalar, part))]
    arrays = [part for part in cell.T if not all(map(_is_scalar, part))]
    first, *others = sorted(arrays, key=lambda part: all(map(_is_vector, part)))
    bags = [dense(bag) if scipy.sparse.issparse(bag) else bag for bag in first]
    if not all(isinstance(b, np.ndarray) and b.dtype.kind in "biuf" for b in bags):
        return None
    if any(bag.ndim != 2 for bag in bags) or (len(bags) < 2 and not scalars):
        return None
    if empty := [number for number, bag in enumerate(bags, 1) if not bag.size]:
        if scalars:
            raise DataError(f"The bag in cell {{{empty[0]}}} has no instances. Remove it.")
        return None
    # A few matrices with the same rows are views of one data set; many are bags stored d × n.
    heights, widths = ({bag.shape[axis] for bag in bags} for axis in (0, 1))
    are_few = len(bags) <= _MOST_VIEWS and not scalars and len(heights) == 1
    if are_few and min(heights) >= (2 if len(widths) > 1 else _FEWEST_VIEW_ROWS):
        return None
    if len(widths) > 1:
        if len(heights) > 1:
            return None
        bags = [bag.T for bag in bags]
    owner = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    table = Table.of_matrix(np.concatenate(bags)).with_column(Column.of("bag", owner + 1))
    label = None
    for part in scalars:
        values = _scalars(part)
        is_name = values.dtype == object and len(set(values)) == len(values) > 2
        column = Column.of("name" if is_name else "label", values)
        table = table.with_column(column.take(owner))
        label = label or (None if is_name else table.names[-1])
    for part in others if label is None else ():  # Only the instances have labels.
        if all(_is_vector(v) and v.size == len(bag) for v, bag in zip(part, bags, strict=True)):
            marks = Column.of("label", np.concatenate([vector.ravel() for vector in part]))
            table = table.with_column(marks) if marks.whole else table
    return replace(table, bag="bag", label=label)
