"""CSV, in which no cell can run as a formula."""

import codecs
import io
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from peakscope.data.blocks import WRITING, blocks
from peakscope.data.formats.typed import is_numeric, text_of
from peakscope.data.table import Column, Table
from peakscope.runtime.progress import tracked

_BLOCK_CELLS = 2**19
# "=" always starts a formula. +, - and @ do harm only before a call, a link, a cell or a sum.
_FORMULA = (
    r"^\s*(=\s*\S|[-+@].*([|!=+*^&]|[\pL_][\pL\d_.]*\s*\()|[-+]\s*\$?[A-Za-z]+\$?\d+)|^[\t\r]"
)
_SIGNED_NUMBER = r"^[+-][\d.,]+([eE][+-]?\d+)?%?$"


def write_csv(out: io.BytesIO, table: Table) -> None:
    table = table.spread()
    columns = [_guarded(column.cells) for column in tracked(WRITING, table.columns)]
    cells = pa.table(columns, _guarded(_headings(table.columns)).to_pylist())
    out.write(codecs.BOM_UTF8)  # Without it Excel takes the text for the local encoding.
    step = max(1, _BLOCK_CELLS // len(columns))
    with pyarrow.csv.CSVWriter(out, cells.schema) as writer:
        for rows in blocks(WRITING, table.n_rows, step):
            writer.write(cells[rows])


def guarded_cells(columns: Sequence[Column]) -> list[str]:
    """The cells that get an apostrophe in front."""
    words = [c.cells for c in columns if c.values.dtype == object and c.vectors is None]
    texts = [_headings(columns), *map(text_of, words)]
    return [cell for cells in texts for cell in cells.filter(_is_formula(cells)).to_pylist()]


def _headings(columns: Sequence[Column]) -> Any:
    return pa.array([column.heading or column.name for column in columns], pa.string())


def _is_formula(cells: Any) -> Any:
    is_number = pc.match_substring_regex(cells, _SIGNED_NUMBER)
    return pc.and_not(pc.match_substring_regex(cells, f"(?s){_FORMULA}"), is_number)


def _guarded(cells: Any) -> Any:
    if is_numeric(cells.type):
        return cells
    cells = text_of(cells)
    return pc.if_else(_is_formula(cells), pc.binary_join_element_wise("'", cells, ""), cells)
