"""Text tables: bytes to a rectangle of cells."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from peakscope.data import limits
from peakscope.data.blocks import READING, pieces
from peakscope.data.errors import DataError, counted, listed
from peakscope.data.formats.text.decoding import decoded
from peakscope.data.formats.text.grid import table_of
from peakscope.data.formats.text.margins import Row
from peakscope.data.formats.text.mending import NOT_A_ROW, REMARK, Comments, cells_in, mended_rows
from peakscope.data.formats.text.numbers import is_number
from peakscope.data.formats.text.separators import (
    NO_SEPARATOR,
    double_quoted,
    is_single_quoted,
    separator_of,
)
from peakscope.data.limits import check_table
from peakscope.data.reading import SEPARATORS, Reading
from peakscope.data.table import Table
from peakscope.runtime.progress import report

_SAMPLE_LINES = 200
_SAMPLE_BYTES = 2**16
_MOST_BYTES_AT_ONCE = 2**28
_WIDE_COMMAS = re.compile(r"(?=.*\d，)[^,;\t]*")


def text_table(content: bytes, reading: Reading) -> tuple[Table, Reading]:
    """The table, and `reading` with the choices about text resolved."""
    text, encoding = decoded(content, reading.encoding)
    report(READING, 0)
    try:
        sample = _sample(text)
        if all(_WIDE_COMMAS.fullmatch(line) for line in sample[len(sample) // 2 :]):
            text = b"".join(piece.replace("，".encode(), b",") for piece in pieces(text))
            sample = _sample(text)
        if is_single_quoted(sample):
            text = b"".join(double_quoted(piece.decode()).encode() for piece in pieces(text))
            sample = _sample(text)
        separator = reading.separator or separator_of(sample)
        delimiter = SEPARATORS.get(separator, NO_SEPARATOR)
        if separator == "spaces":
            text = b"".join(map(_single_spaced, pieces(text)))
        comments = Comments(delimiter, _width(sample, delimiter), reading.comments or "keep")
        columns = _split(text, delimiter, comments, reading.footer)
    except (csv.Error, pa.ArrowInvalid):
        raise DataError(
            "The text cannot be split into cells. Look for a quotation mark that is never closed.",
            separator=(),
        ) from None
    on_full_rows = comments.on_full_rows if comments.has_full_rows else None
    layout = replace(reading, encoding=encoding, separator=separator, comments=on_full_rows)
    table, layout = table_of(columns, replace(layout, merged=None))
    if dropped := comments.dropped:
        table = table.noting(
            f"Left out {counted(len(dropped), 'line')} as comments: {listed(dropped, 3)}."
        )
    return table, layout


def _sample(text: bytes) -> list[str]:
    """The first lines that may be rows."""
    sample, size = [], 0
    for raw in io.BytesIO(text):
        line = raw.decode()
        if not (NOT_A_ROW.fullmatch(line) or re.match(r"\s*(#|%|//)[\s#%]|![A-Za-z]+_", line)):
            sample.append(line)
            size += len(line)
            if len(sample) >= _SAMPLE_LINES or (size > _SAMPLE_BYTES and len(sample) >= 10):
                break
    if not sample:
        raise DataError("The file holds no data.")
    if re.match(r"\s*(<[!?a-zA-Z][^,;\t]*>|%PDF)", sample[0]):
        raise DataError("This is a web page or a document, not a table. Save it as CSV.")
    return sample


def _width(sample: list[str], delimiter: str) -> int:
    """The usual number of cells; or the header's, where rows leave out their last cells."""
    rows = list(cells_in(sample, delimiter))
    width = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]
    start = next((index for index, row in enumerate(rows) if len(row) > width), 0)
    body, is_long = rows[start:], start > len(rows) / 2
    is_preamble = is_long and not any(is_number(row[0]) for row in rows[:start] if row)
    if is_preamble and len(body) > 4 and len(set(map(len, body))) == 1:
        return len(body[0])
    if len(rows) > 4 and all(len(row) == length for length, row in enumerate(rows[1:], 1)):
        return len(rows[-1])  # A triangle under its size.
    if delimiter != " " and all(rows[0]) and len(rows[0]) == max(map(len, rows)):
        return len(rows[0]) if any(len(row) == len(rows[0]) for row in rows[1:]) else width
    return width


def _single_spaced(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")


def _split(text: bytes, delimiter: str, comments: Comments, footer: int | None) -> list[Any]:
    """Arrow splits the regular body. Only an irregular one goes through Python row by row."""
    width = comments.width
    # A cell takes a byte at least, so the lines of most files need not be counted.
    check_table(text.count(b"\n") if len(text) > limits.MAX_CELLS else 1, width)
    above, start = _preamble(text, delimiter, comments)
    body, quoted = memoryview(text)[start:], text.find(b'"', start) >= 0
    try:
        columns = _arrow_columns(body, delimiter, width, quoted)
        has_marker = any(text.find(sign, start) >= 0 for sign in (b"#", b"%", b"/", b"`"))
        remark = r"^\s*([#%]|//|```)"
        regular = not (has_marker and pc.any(pc.match_substring_regex(columns[0], remark)).as_py())
        regular = regular and f'{delimiter} "'.encode() not in text[: start + _SAMPLE_BYTES]
    except pa.ArrowInvalid:
        regular = False
    if not regular:
        skipped = text.count(b"\n", 0, start)
        cut = footer is None and not text.endswith(b"\n")
        mended, width = mended_rows(bytes(body), comments, skipped, cut)
        columns = _arrow_columns(mended, ",", width, quoted=True)
    # A quotation mark that is never closed swallows the lines after it.
    is_odd = quoted and text.count(b'"', start) % 2
    if is_odd and any(pc.any(pc.match_substring(cells, "\n")).as_py() for cells in columns):
        raise csv.Error
    above = [row + [""] * (width - len(row)) for row in above]
    return (
        [
            pa.chunked_array([[row[index] for row in above], *cells.chunks], pa.string())
            for index, cells in enumerate(columns)
        ]
        if above
        else columns
    )


def _preamble(text: bytes, delimiter: str, comments: Comments) -> tuple[list[Row], int]:
    """The titles and names above the first regular line, and where that line starts."""
    width = comments.width
    rows: list[Row] = []
    remark: Row = []
    sizes, start = _size_lines(text, delimiter, width)
    if sizes:
        return sizes, start
    for raw in io.BytesIO(text):
        line = raw.decode()
        marker = REMARK.match(line)
        row: Row = next(cells_in([line], delimiter), [])
        is_spaced = marker and line[marker.end() :][:1].isspace()
        if marker and (
            len(row) != width or (is_spaced and (delimiter == " " or comments.is_comment(row)))
        ):
            remark = next(cells_in([line[marker.end() :].strip()], delimiter), [])
        elif marker and not rows and row[0] != marker[1] and not any(map(is_number, row)):
            remark = [row[0][marker.end() :], *row[1:]]
        elif not NOT_A_ROW.fullmatch(line):
            numbers = sum(map(is_number, islice(row, 20)))
            if len(row) == width or line.count('"') % 2:
                break
            if numbers > min(len(row), 20) / 2:
                break
            rows.append(row)
        start += len(raw)
    else:
        return [[" ".join(title)] for title in rows], start
    if not any(map(is_number, row)):  # The names are in this line.
        return [[" ".join(title)] for title in rows], start
    if not rows and len(remark) == width and not any(map(is_number, remark)):
        return [remark], start  # NumPy writes the names as a comment.
    return _titled(rows, width, is_open=not row[-1]), start


def _size_lines(text: bytes, delimiter: str, width: int) -> tuple[list[Row], int]:
    """Opening lines that count the rows and perhaps the columns, as titles, and where they end."""
    lines = list(islice(io.BytesIO(text), 2))
    rows: list[Row] = [*cells_in(map(bytes.decode, lines), delimiter), [], []]
    first, second = rows[:2]
    is_short = len(first) < width and any(map(str.isdecimal, first))
    if not (is_short or (width == 2 and first[1:] == ["2"] and "." in "".join(second))):
        return [], 0
    used = lines if len(first) == 1 and second == [str(width)] else lines[:1]
    if str(text.strip().count(b"\n") + 1 - len(used)) not in first:
        return [], 0
    return [[f"Size {line.decode().strip()}"] for line in used], sum(map(len, used))


def _titled(rows: list[Row], width: int, is_open: bool) -> list[Row]:
    """Titles as one cell each. The last row may be names, with one too few or too many.

    R leaves out the first name. Where rows end in a separator (`is_open`), the last is missing.
    """
    titles = [[" ".join(row)] for row in rows]
    if rows and len(rows[-1]) == width - 1 and (width > 2 or rows[-1] == ["x"]):
        titles[-1] = rows[-1] if is_open else ["", *rows[-1]]
    elif rows and len(rows[-1]) > width and not any(rows[-1][width:]):
        titles[-1] = rows[-1][:width]
    return titles


def _arrow_columns(body: memoryview | bytes, delimiter: str, width: int, quoted: bool) -> list[Any]:
    names = [str(index) for index in range(width)]
    block = max(2**22, 2000 * width)
    arguments = (
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(
            column_names=names, block_size=block, use_threads=len(body) > block
        ),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    if len(body) <= _MOST_BYTES_AT_ONCE:  # On all cores, but with no way to cancel.
        return list(pyarrow.csv.read_csv(*arguments).columns)
    batches = []
    for batch in pyarrow.csv.open_csv(*arguments):
        batches.append(batch)
        report(READING, min(1, len(batches) * block / len(body)))
    return list(pa.Table.from_batches(batches).columns)
