"""A look at a file as it is written, for when it cannot be read."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from peakscope.data.errors import DataError, counted
from peakscope.data.formats.parsing import ParsedFile, TextCells, Variable
from peakscope.data.formats.text.decoding import decoded
from peakscope.data.reading import Reading
from peakscope.data.table import Table, as_text

_FIRST, _LAST, _LINE_LENGTH, _CELLS = 6, 3, 160, 30

Line = tuple[str, str]


def glimpse(source: ParsedFile, reading: Reading) -> list[Line]:
    """The first and last lines, each after its number; or each variable's name and size."""
    parts = source.variables
    if len(parts) > 1 and reading.variable not in parts:
        return [(name, _size(part)) for name, part in parts.items()][: _FIRST + _LAST]
    part = parts.get(reading.variable or "", next(iter(parts.values())))
    if isinstance(part, Table):
        rows = _shown(part.n_rows)
        cells = {row: [column.values[row] for column in part.columns[:_CELLS]] for row in rows}
        names = [("", _joined(part.names))] if part.named else []
        return names + _numbered({row: _joined(cells[row]) for row in rows})
    if not isinstance(part, TextCells):
        return _numbered({row: _joined(part[row : row + 1].flat) for row in _shown(len(part))})
    if isinstance(part.written, bytes):
        return _text_lines(part.written, reading.encoding)
    return _numbered(
        {row: _joined(part.written.rows[row]) for row in _shown(len(part.written.rows))}
    )


def _size(part: Variable) -> str:
    if isinstance(part, Table):
        return f"{part.n_rows:,} × {len(part.columns):,}"
    if isinstance(part, TextCells):
        return f"about {counted(part.size, 'cell')}"
    return " × ".join(f"{length:,}" for length in part.shape)


def _shown(count: int) -> list[int]:
    return sorted({*range(count)[:_FIRST], *range(count)[-_LAST:]})


def _joined(cells: Iterable[object]) -> str:
    return " | ".join(map(as_text, islice(cells, _CELLS)))


def _text_lines(content: bytes, encoding: str | None) -> list[Line]:
    with suppress(DataError):  # Its stray characters are then what the user needs to see.
        content = decoded(content, encoding)[0]
    content = content.rstrip(b"\n")
    last = content.count(b"\n")
    lines = dict(enumerate(content.split(b"\n", _FIRST)[:_FIRST]))
    for back, line in enumerate(content.rsplit(b"\n", _LAST)[::-1][:_LAST]):
        lines[last - back] = line
    starts = {row: line[: 4 * _LINE_LENGTH] for row, line in lines.items()}  # 4 bytes a character.
    return _numbered({row: start.decode(errors="replace") for row, start in starts.items()})


def _numbered(lines: dict[int, str]) -> list[Line]:
    numbered = []
    for row, line in sorted(lines.items()):
        if row and row - 1 not in lines:
            numbered.append(("⋮", ""))
        shortened = line if len(line) <= _LINE_LENGTH else f"{line[:_LINE_LENGTH]}…"
        numbered.append((f"{row + 1:,}", shortened))
    return numbered
