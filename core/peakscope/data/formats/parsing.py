"""A file's bytes to a ParsedFile: its variables, before anything is decided about them."""

import gzip
import hashlib
import io
import re
import threading
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import Any

import pyarrow as pa
from numpy.typing import NDArray

from peakscope.data import limits
from peakscope.data.errors import DataError, listed
from peakscope.data.formats.arff import arff_table
from peakscope.data.formats.isolation import parse_apart
from peakscope.data.formats.records import json_table
from peakscope.data.formats.sheets import Sheet
from peakscope.data.formats.text.grid import table_of
from peakscope.data.formats.text.lines import text_table
from peakscope.data.reading import Reading
from peakscope.data.table import Column, Table, as_text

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

_SIGNATURES = {
    b"MATLAB ": "MATLAB",
    b"\x89HDF": "MATLAB",
    b"\x93NUMPY": "NumPy",
    b"%%MatrixMarket": "Matrix Market",
    b"PAR1": "Parquet",
    b"ARROW1": "Feather",
    b"\xd0\xcf\x11\xe0": "spreadsheet",
}
_ARFF = re.compile(rb"(\xef\xbb\xbf)?(\s++|%[^\r\n]*+)*+@(relation|attribute)", re.IGNORECASE)
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*+(\{\s*+"|\[\s*+[\[{])')
_LIBSVM = re.compile(
    rb"(#.*+\n)*+([-+.\d]++\s*?\n)*+"  # Comments, and rows of zeros.
    rb"[-+.\de]++( ++qid:\d++)?([ \t]++\d++:[-+.\deE]++)++[ \t\r]*+(#|\n|$)"
)
_TIME_OF_DAY = re.compile(rb"[-+.\de]+[ \t]+\d\d?:\d\d\s")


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


Variable = (
    NDArray[Any] | Table | TextCells
)  # A large sparse matrix is a Table of one vector column.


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
    digest = hashlib.sha256(content).hexdigest()
    try:
        form, content = _unpacked(name, content)
    except DataError:
        raise
    except Exception:  # zipfile and its codecs raise many kinds of error for a damaged archive.
        raise DataError("The packed file is damaged, cut short or has a password.") from None
    if form == "text":
        texts = _octave_matrices(content) or {"data": content}
        cells = {key: TextCells(partial(text_table, t), t, len(t) // 8) for key, t in texts.items()}
        return ParsedFile(name, digest, cells)
    if form == "ARFF":
        return ParsedFile(name, digest, {"data": arff_table(content)})
    if form == "JSON":
        return ParsedFile(name, digest, {"data": json_table(content)})
    parsed, notes = parse_apart(form, content)
    if not parsed:
        raise DataError(" ".join(["The file holds no data that can be read.", *notes]))
    variables = {key: as_variable(value) for key, value in parsed.items()}
    return ParsedFile(name, digest, variables, tuple(notes), is_matlab=form == "MATLAB")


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
    columns = [pa.array(map(as_text, cells), pa.string()) for cells in typed]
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


def _unpacked(name: str, content: bytes) -> tuple[str, bytes]:
    """The format, and the content without its gzip or zip wrapping."""
    if content.startswith(b"\x1f\x8b"):
        content = _gunzipped(content)
    if content.startswith(b"PK\x03\x04") and not _zip_format(content):
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = [m for m in archive.namelist() if not re.search(r"/$|^__MACOSX|(^|/)\.", m)]
        if len(members) != 1:
            raise DataError(f"The archive holds {listed(members)}. Unpack it and open one table.")
        name, content = members[0], archive.read(members[0])
    if not content or content.isspace():
        raise DataError("The file is empty.")
    form = next((form for start, form in _SIGNATURES.items() if content.startswith(start)), None)
    if content.startswith(b"PK\x03\x04"):
        form = _zip_format(content)
    # Version 4 files have no signature, and other writers vary the opening words.
    elif PurePath(name).suffix.lower() == ".mat" and b"\0" in content[:128]:
        form = form or "MATLAB"
    return form or _text_format(content), content


def _text_format(content: bytes) -> str:
    if _LIBSVM.match(content) and not _TIME_OF_DAY.match(content):
        return "LIBSVM"
    return "ARFF" if _ARFF.match(content) else "JSON" if _JSON.match(content) else "text"


def _gunzipped(content: bytes) -> bytes:
    # Measured in pieces first, so that a refusal costs no memory.
    with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
        limits.check_unpacked(stream.seek(limits.MAX_UNPACKED_BYTES + 1))
    return gzip.decompress(content)


def _zip_format(content: bytes) -> str | None:
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    members = archive.namelist()
    if all(member.endswith(".npy") for member in members):
        return "NumPy"
    return "spreadsheet" if any(re.match(r"xl/|content\.xml", m) for m in members) else None
