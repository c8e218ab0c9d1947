"""A file's bytes to a ParsedFile: its variables, before anything is decided about them."""

import hashlib
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa
from numpy.typing import NDArray

from peakscope.data import limits
from peakscope.data.blocks import PIECE_BYTES, READING, blocks
from peakscope.data.errors import DataError
from peakscope.data.formats.arff import arff_table
from peakscope.data.formats.isolated.isolation import parse_apart
from peakscope.data.formats.isolated.sheets import Sheet
from peakscope.data.formats.recognising import unpacked
from peakscope.data.formats.text.grid import table_of
from peakscope.data.formats.text.lines import text_table
from peakscope.data.reading import Reading
from peakscope.data.table import Column, Table, as_text
from peakscope.runtime.progress import tracked

LAYOUT_CHOICES = (
    "encoding",
    "separator",
    "decimal",
    "header",
    "footer",
    "totals",
    "comments",
    "merged",
    "literal",
)


class TextCells:
    """Text or a sheet. The table in it depends on the layout choices, and the last one is kept."""

    def __init__(
        self,
        parse: Callable[[Reading], tuple[Table, Reading]],
        written: bytes | Sheet,
        size: int,
        is_hidden: bool = False,
    ):
        """`size` is about the number of cells."""
        self._parse, self.size, self.is_hidden = parse, size, is_hidden
        self.written = written
        self._last: tuple[Reading, Table, Reading] | None = None
        self._lock = threading.Lock()

    def table(self, reading: Reading) -> tuple[Table, Reading]:
        """The table, and the layout choices that gave it."""
        asked = Reading.of({choice: getattr(reading, choice) for choice in LAYOUT_CHOICES})
        asked = replace(asked, literal=asked.literal or None)
        with self._lock:
            if self._last is None or asked not in (self._last[0], self._last[2]):
                self._last = (asked, *self._parse(asked))
            return self._last[1:]


# A large sparse matrix is a Table of one vector column.
Variable = NDArray[Any] | Table | TextCells


@dataclass(frozen=True, eq=False)
class ParsedFile:
    """A parsed file. `variables` are its arrays, sheets or one table, by name.

    Data that was `in_memory` is held in the same way, with the `index` of a pandas frame.
    """

    name: str
    digest: str
    variables: Mapping[str, Variable]
    notes: tuple[str, ...] = ()
    is_matlab: bool = False
    index: Any = None
    in_memory: bool = False


def read(name: str, content: bytes) -> ParsedFile:
    """Parse a file in memory. The format is told from the content, not from `name`."""
    limits.check_bytes(len(content))
    digest = _digest(content)
    form, content = unpacked(name, content)
    if form == "text":
        texts = _octave_matrices(content) or {"data": content}
        cells = {key: TextCells(partial(text_table, t), t, len(t) // 8) for key, t in texts.items()}
        return ParsedFile(name, digest, cells)
    if form == "ARFF":
        return ParsedFile(name, digest, {"data": arff_table(content)})
    parsed, notes = parse_apart(form, content)
    if not parsed:
        raise DataError(" ".join(["The file holds no data that can be read.", *notes]))
    variables = {key: as_variable(value) for key, value in parsed.items()}
    return ParsedFile(name, digest, variables, tuple(notes), is_matlab=form == "MATLAB")


def _digest(content: bytes) -> str:
    digest = hashlib.sha256()
    for block in blocks(READING, len(content), PIECE_BYTES):
        digest.update(memoryview(content)[block])
    return digest.hexdigest()


def as_variable(value: Any) -> Variable:
    """What a reader gave: an array, a table, a sparse matrix, a sheet, or rows of cells."""
    if isinstance(value, list | Sheet):
        sheet = value if isinstance(value, Sheet) else Sheet(value)
        size = len(sheet.rows) * len(sheet.rows[0])
        return TextCells(partial(_sheet_table, sheet), sheet, size, sheet.is_hidden)
    if hasattr(value, "tocsr"):
        return Table((Column.of_vectors("data", value),), named=False)
    variable: Variable = value
    return variable


def _sheet_table(sheet: Sheet, reading: Reading) -> tuple[Table, Reading]:
    limits.check_table(len(sheet.rows), len(sheet.rows[0]))
    typed = [list(cells) for cells in zip(*sheet.rows, strict=True)]
    # Only a range in one column says one thing of several rows. A wider one is a title.
    tall = [
        (top, bottom, left)
        for top, left, bottom, right in sheet.merged
        if left == right and 0 <= left < len(typed) and 0 <= top < bottom
    ]
    merged = reading.merged or "fill"
    for top, bottom, left in tall if merged == "fill" else ():
        cells = typed[left][top : bottom + 1]
        typed[left][top : bottom + 1] = cells[:1] * len(cells)
    columns = [pa.array(map(as_text, cells), pa.string()) for cells in tracked(READING, typed)]
    layout = replace(reading, merged=merged if tall else None, comments=None)
    table, layout = table_of(columns, layout, typed if sheet.name else None)
    return replace(table, sheet=sheet.name), layout


def _octave_matrices(content: bytes) -> dict[str, bytes]:
    """Unless told otherwise, Octave saves a .mat file as text, one variable after another."""
    if not content.startswith(b"# Created by Octave"):
        return {}
    matrix = re.compile(rb"(\w+)\s+# type: (?:\w+ )?matrix\s+# rows: ")
    blocks = ((matrix.match(block), block) for block in content.split(b"# name: "))
    return {match[1].decode(): b"# " + block for match, block in blocks if match}
