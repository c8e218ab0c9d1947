"""Cells that come with types, from Arrow or as Python values, to Columns that keep them."""

import datetime
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from peakscope.data.errors import DataError
from peakscope.data.formats.text.numbers import NO_NUMBER, mixed_cells, typed_block
from peakscope.data.limits import check_table
from peakscope.data.table import Column, Table, as_text, distinct_names, is_whole


def cells_of(values: Sequence[Any]) -> Any:
    """Python values as an Arrow array: a union, where they are of several types."""
    kinds = [
        None if value is None else float if type(value) is int else type(value) for value in values
    ]
    if {datetime.date, datetime.datetime} <= set(kinds):  # A sheet gives midnight as a bare date.
        midnight = datetime.time()
        return cells_of(
            [
                datetime.datetime.combine(v, midnight) if type(v) is datetime.date else v
                for v in values
            ]
        )
    present = list(dict.fromkeys(filter(None, kinds)))
    if len(present) <= 1:
        return _of_one_kind(values)
    parts = (
        [v if k is kind else None for v, k in zip(values, kinds, strict=True)] for kind in present
    )
    return mixed_cells([_of_one_kind(part) for part in parts])


def _of_one_kind(values: Sequence[Any]) -> Any:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return _as_strings(values)


def _as_strings(values: Sequence[Any]) -> Any:
    def text(value: Any) -> str:
        is_nested = isinstance(value, list | dict)
        return json.dumps(value, default=str, ensure_ascii=False) if is_nested else as_text(value)

    return pa.array([None if value is None else text(value) for value in values], pa.string())


def text_of(cells: Any) -> Any:
    """Any cells as strings that lose nothing."""
    if pa.types.is_union(cells.type):
        return pc.coalesce(*(text_of(cells.field(i)) for i in range(cells.type.num_fields)))
    if pa.types.is_dictionary(cells.type):
        return text_of(cells.dictionary_decode())
    if pa.types.is_boolean(cells.type):
        return pc.if_else(cells, "TRUE", "FALSE")
    if pa.types.is_map(cells.type):  # As LIBSVM writes a sparse row.
        rows = (
            " ".join(f"{key}:{as_text(v)}" for key, v in row or ()) for row in cells.to_pylist()
        )
        return pa.array(rows, pa.string())
    if pa.types.is_timestamp(cells.type) or pa.types.is_time(cells.type):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
    if is_text(cells.type) or is_numeric(cells.type) or pa.types.is_date(cells.type):
        return cells.cast(pa.string())
    if isinstance(cells.type, pa.BaseExtensionType) and "pandas" in cells.type.extension_name:
        return _as_strings([None if str(v) in ("NaT", "nan") else v for v in cells.to_pandas()])
    return _as_strings(cells.to_pylist())


def is_text(kind: Any) -> bool:
    return bool(kind in (pa.string(), pa.large_string(), pa.string_view()))


def is_numeric(kind: Any) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def column_of(name: str, cells: Any) -> Column:
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    kind = cells.type
    if pa.types.is_dictionary(kind):
        if kind.value_type == pa.string_view():  # Polars' strings, for which Arrow lacks kernels.
            words = cells.dictionary.cast(pa.string())
            cells = pa.DictionaryArray.from_arrays(cells.indices.cast(pa.int32()), words)
        plain = column_of(name, cells.dictionary_decode())
        is_category = plain.numbers is not None and not kind.ordered and len(plain.levels) > 2
        return plain.keeping(cells, "category" if is_category else plain.declared)
    if is_numeric(kind) or pa.types.is_boolean(kind):
        return replace(_number_column(name, cells), original=cells)
    if pa.types.is_duration(kind):
        return replace(_number_column(name, cells.cast(pa.int64())), original=cells)
    if (vectors := _vectors(cells)) is not None:
        return replace(Column.of_vectors(name, vectors), original=cells)
    # A table that was converted from text often keeps its numbers as strings.
    column = typed_block([name], [text_of(cells).fill_null("")], ".")[0]
    is_date = pa.types.is_temporal(kind) or "period" in getattr(kind, "extension_name", "")
    cells = cells.cast(pa.string()) if kind == pa.string_view() else cells
    return column.keeping(cells, "date" if is_date else None)


def _number_column(name: str, cells: Any) -> Column:
    kind = cells.type
    if not (cells.null_count or pa.types.is_decimal(kind) or pa.types.is_float16(kind)):
        return Column.of(name, cells.to_numpy(zero_copy_only=False))
    numbers = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    if pa.types.is_integer(kind) and not is_whole(numbers):  # Ids too long for a float.
        return Column(name, text_of(cells).fill_null("").to_numpy(zero_copy_only=False), numbers)
    return Column.of(name, numbers)


def _vectors(cells: Any) -> Any:
    """Equally long lists of numbers as a matrix, with a row of NaN for an absent or empty one."""
    if isinstance(cells.type, pa.FixedShapeTensorType):
        cells = cells.storage
    kind = cells.type
    is_list = (
        pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    )
    if not is_list or not (is_numeric(kind.value_type) or pa.types.is_boolean(kind.value_type)):
        return None
    lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
    if len(widths := np.unique(lengths[lengths > 0])) != 1:
        return None
    check_table(len(cells), int(widths[0]))
    present = _number_column("", cells.flatten()).numbers
    assert present is not None
    if lengths.all():
        return present.reshape(len(cells), -1)
    vectors = np.full((len(cells), widths[0]), np.nan)
    vectors[lengths > 0] = present.reshape(-1, widths[0])
    return vectors


def table_of_cells(titles: Sequence[str], cells: Sequence[Any], index: Sequence[Any] = ()) -> Table:
    """`index` names the columns that were a pandas frame's index."""
    if not (len(cells) and len(cells[0])):
        raise DataError("The table holds no data.")
    check_table(len(cells[0]), len(cells))
    columns = map(column_of, distinct_names(titles), cells)
    marked = tuple(replace(c, mark="id") if c.name in index else c for c in columns)
    return Table(marked, beside=tuple(column.name for column in marked if column.mark))


def table_of_arrow(table: Any) -> Table:
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    return table_of_cells(table.column_names, table.columns, index)


def of_one_type(cells: Any) -> Any:
    """For formats with one type a column: words that mean missing become null, or all is text."""
    if not pa.types.is_union(cells.type):
        return cells
    parts = [cells.field(index) for index in range(cells.type.num_fields)]
    kept = [
        part
        for part in parts
        if not is_text(part.type)
        or {word.strip() for word in pc.unique(part.drop_null()).to_pylist()} - NO_NUMBER
    ]
    return kept[0] if len(kept) == 1 else text_of(cells)
