"""Lines of text that are not plain rows: comments, and rows that are too short or too long."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import Any

from peakscope.data.blocks import pieces
from peakscope.data.columns import names
from peakscope.data.errors import DataError
from peakscope.data.formats.text.margins import Row
from peakscope.data.formats.text.numbers import NO_NUMBER, is_number
from peakscope.data.limits import check_table
from peakscope.data.table import stem

REMARK = re.compile(r"\s*(#+|%+|//)")
NOT_A_ROW = re.compile(r"\s*(```.*|\"?sep=.\"?|\x1a)?\s*")


def cells_in(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (" ".join(line.split()) for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


class Comments:
    """Tells comments from rows whose first cell starts like one, and remembers what it saw."""

    def __init__(self, delimiter: str, width: int, on_full_rows: str):
        self.delimiter, self.width, self.on_full_rows = delimiter, width, on_full_rows
        self.has_full_rows = False
        self.dropped: list[str] = []

    def is_comment(self, row: Row) -> bool:
        marker = REMARK.match(row[0])
        if not marker or row[0] in NO_NUMBER:
            return False
        after = row[0][marker.end() :]
        if len(row) != self.width or after[:1].strip():
            return len(row) != self.width
        # "# 4 Main" before numbers names a row. "# 5.1" is a row that was commented out.
        is_name = self.delimiter != " " and not re.fullmatch(r"[-+.,\d]+", after.strip())
        is_row = is_name and any(map(is_number, row[1:]))
        self.has_full_rows |= is_row
        return not (is_row and self.on_full_rows == "keep")


def mended_rows(body: bytes, comments: Comments, skipped: int, cut: bool) -> tuple[bytes, int]:
    """Regular CSV, and its width: comments go and short rows are padded."""
    width = comments.width
    widths = Counter(len(row) for _, row in _data_rows(body, comments))
    if not widths:
        raise DataError("The file has a header but no rows of data.")
    # Where many rows differ in length the table is ragged. A lone long row is a mistake.
    is_ragged = widths[width] < 0.7 * widths.total()
    full = max(widths) if is_ragged else width
    check_table(widths.total(), full)
    out = io.StringIO()
    writer = csv.writer(out)
    last_rows: deque[Row] = deque(maxlen=2)
    for line, row in _data_rows(body, comments):
        last_rows.append(row)
        if len(row) > full:
            raise DataError(
                f"Line {line + skipped:,} of the file has {len(row):,} cells where the others have "
                f"{full:,}. Mend that line, or set separator.",
                separator=(),
            )
        writer.writerow(row + [""] * (full - len(row)))
    if cut and len(row) < full and widths[full] == widths.total() - 1 and _is_data(*last_rows):
        raise DataError(
            f"The file seems cut short: its last line has {len(row)} of {full} cells. "
            "Copy it again, or set footer to 1 to leave that line out.",
            footer=(1,),
        )
    return out.getvalue().encode(), full


def _is_data(*rows: Row) -> bool:
    """Whether the last of `rows` starts as a row of data does, and not as a remark or a total."""
    before, row = rows[0], rows[-1]
    if (
        names.TOTAL.fullmatch(row[0])
        or names.MEAN.fullmatch(row[0])
        or re.search(r"\D[:：]", row[0])
    ):
        return False
    return (
        is_number(row[0])
        or any(map(is_number, row[1:]))
        or stem(before[0]).startswith(stem(row[0]))
    )


def _data_rows(body: bytes, comments: Comments) -> Iterator[tuple[int, Row]]:
    lines = (line.decode() for piece in pieces(body) for line in io.BytesIO(piece))
    width, reader = comments.width, cells_in(lines, comments.delimiter)
    comments.dropped = []
    for row in reader:
        if not any(row) or (len(row) == 1 and NOT_A_ROW.fullmatch(row[0])):
            continue
        if comments.is_comment(row):
            comments.dropped.append(comments.delimiter.join(row))
            continue
        if len(row) > width:
            row = _trimmed(row, width)
        yield reader.line_num, row


def _trimmed(row: Row, width: int) -> Row:
    """A long row without its closing comment, closing separators or doubled separators."""
    if not row[width].strip() or REMARK.match(row[width]):
        rest = "".join(row[width:]).strip()
        if not rest or REMARK.match(rest):
            return row[:width]
    filled = [cell for cell in row if cell]
    return filled if len(filled) == width else row
