"""MATLAB files: the numeric features as `data`, and every other column under its own name."""

import io
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from peakscope.data.blocks import PIECE_BYTES, WRITING, blocks
from peakscope.data.formats.saved import COLUMN_LIST
from peakscope.data.formats.typed import is_numeric, of_one_type, text_of
from peakscope.data.limits import check_cells
from peakscope.data.table import Column, Table, distinct_names, is_whole
from peakscope.runtime.progress import report, tracked

_MOST_CELLS, _LONGEST_NAME = 50_000, 56
_KEYWORDS = re.compile(
    "break|case|catch|classdef|continue|else|elseif|end|for|function|global|if|otherwise|parfor"
    "|persistent|return|spmd|switch|try|while"
)


class _Reporting:
    """SciPy writes all the variables in one call, which can only be cancelled through its file."""

    def __init__(self, out: io.BytesIO):
        self._out, self.tell, self.seek = out, out.tell, out.seek

    def write(self, content: bytes) -> None:
        for block in blocks(WRITING, len(content), PIECE_BYTES):
            self._out.write(content[block])
        report(WRITING, 1)


def write_matlab(out: io.BytesIO, table: Table) -> None:
    """With a list of the columns: each one's name, variable, type, role and Arrow type."""
    import scipy.io

    taken = ["data", "column_names", COLUMN_LIST]
    cells = [
        None if c.vectors is not None else of_one_type(c.cells)
        for c in tracked(WRITING, table.columns)
    ]
    arrays = [
        c.vectors if part is None else _array(part)
        for c, part in zip(tracked(WRITING, table.columns), cells, strict=True)
    ]
    inside = [
        c.mark == "feature" and _fits_a_double(array)
        for c, array in zip(tracked(WRITING, table.columns), arrays, strict=True)
    ]
    outside = (
        _matlab_name(c) for c, is_inside in zip(table.columns, inside, strict=True) if not is_inside
    )
    titles = iter(distinct_names([*taken, *outside])[len(taken) :])
    variables: dict[str, Any] = {}
    if any(inside):
        places = np.flatnonzero(inside)
        data = variables["data"] = np.empty((table.n_rows, len(places)), order="F")  # As MATLAB's.
        for index, place in enumerate(tracked(WRITING, places.tolist())):
            data[:, index] = arrays[place]
        variables["column_names"] = np.array([[table.names[place] for place in places]], object)
    rows = []
    for column, part, array, is_inside in zip(table.columns, cells, arrays, inside, strict=True):
        title = "data" if is_inside else next(titles)
        variables.setdefault(title, array)
        about = (column.declared or "", column.mark or "", "" if part is None else str(part.type))
        rows.append([column.name, title, *about])
    if any(column.mark for column in table.columns):
        variables[COLUMN_LIST] = np.array(rows, object)
    scipy.io.savemat(_Reporting(out), variables, oned_as="column")


def _array(cells: Any) -> Any:
    cells = cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
    cells = cells.cast(pa.int64()) if pa.types.is_duration(cells.type) else cells
    if is_numeric(cells.type) or pa.types.is_boolean(cells.type):
        if not cells.null_count and not pa.types.is_decimal(cells.type):
            return cells.to_numpy(zero_copy_only=False)
        numbers = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if not pa.types.is_integer(cells.type) or is_whole(numbers):
            return numbers
    words = text_of(cells).fill_null("")
    if len(words) <= _MOST_CELLS:
        return words.to_numpy(zero_copy_only=False)
    # A char matrix: cells are slow to write and to load.
    width = max(1, pc.max(pc.utf8_length(words)).as_py())
    check_cells(len(words), width)
    matrix = np.empty(len(words), f"U{width}")
    for rows in blocks(WRITING, len(words), _MOST_CELLS):
        matrix[rows] = words[rows].to_numpy(zero_copy_only=False)
    return matrix


def _fits_a_double(values: Any) -> bool:
    if values.ndim > 1 or values.dtype.kind not in "biuf":
        return False
    return values.dtype.kind in "bf" or is_whole(values.astype(float))


def _matlab_name(column: Column) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", column.name).strip("_")[:_LONGEST_NAME]
    is_legal = name[:1].isalpha() and not _KEYWORDS.fullmatch(name)
    return name if is_legal else f"column_{name}".rstrip("_")
