"""What stands between the cells of a line, and what quotes them."""

import re
from collections import Counter

from peakscope.data.formats.text.mending import cells_in
from peakscope.data.formats.text.numbers import NO_NUMBER, is_number
from peakscope.data.reading import SEPARATORS

_SINGLE_QUOTED = re.compile(r"(?<![^,;\t\n])'((?:[^'\\\n]|\\.|'')*+)'(?![^,;\t\r\n])")
_QUOTED_WORD = re.compile(r'(^| )"[^"]*"( |$)')  # As R writes it.
NO_SEPARATOR = "\x1f"


def is_single_quoted(sample: list[str]) -> bool:
    """Whether cells are quoted as Weka and SQL do it, which then leaves rows of one width."""
    lines = list(map(double_quoted, sample))
    if lines == sample or any(re.search(r'(^|[,;\t]) ?"', line) for line in sample):
        return False
    delimiter = SEPARATORS.get(separator_of(lines), NO_SEPARATOR)
    return len(set(map(len, cells_in(lines[len(lines) // 4 :], delimiter)))) == 1


def double_quoted(text: str) -> str:
    def requoted(cell: re.Match[str]) -> str:
        return '"{}"'.format(re.sub(r"[\\'](['\"\\%])", r"\1", cell[1]).replace('"', '""'))

    return _SINGLE_QUOTED.sub(requoted, text)


def separator_of(sample: list[str]) -> str:
    """The one that gives rows of one width and puts most of the text in numbers."""
    lines = [line[:2000] for line in sample[len(sample) // 4 :]]
    # In one column of decimal commas, "4,05" shows that the comma does not part two numbers.
    are_decimals = all(re.fullmatch(r"-?(0|[1-9]\d*)(,\d+)?\s*", line) for line in lines)
    if are_decimals and any(re.search(r",0\d", line) for line in lines):
        return "none"

    def merit(separator: str) -> float:
        rows = list(cells_in(lines, SEPARATORS[separator]))
        whole = [row for row, line in zip(rows, lines, strict=False) if len(line) < 2000]
        widths = Counter(map(len, whole or rows))
        if sum(len(row) > 1 for row in rows) <= len(rows) / 2:
            return 0
        evenness = max(widths.values()) / widths.total() if whole else 1
        cells = [cell.strip() for row in rows[-20:] for cell in row[:20]]
        numbers = [c for c in cells if c in NO_NUMBER or (" " not in c and is_number(c))]
        if separator == "spaces":
            is_prose = len(numbers) < 0.3 * len(cells) and not all(map(_QUOTED_WORD.search, lines))
            if max(widths) < 5 and (is_prose or evenness < 0.6):
                return 0  # Words of one cell.
            if _is_tabbed(lines) or any(re.search(r"[,;|]$|^[,;|]", cell) for cell in cells):
                return 0.01
        first = next(cells_in([sample[0][:2000]], SEPARATORS[separator]))
        fits_the_names = len(first) == widths.most_common(1)[0][0]
        numeric = len(" ".join(numbers)) / len(" ".join(cells))
        return (1 + evenness) * (1 + fits_the_names) * (0.2 + numeric)

    merits = {separator: merit(separator) for separator in SEPARATORS}
    return max(merits, key=merits.__getitem__) if any(merits.values()) else "none"


def _is_tabbed(lines: list[str]) -> bool:
    """Whether all have as many tabs, and spaces only stand inside cells, as in "< 20 yrs"."""
    counts = {line.strip(" \n").count("\t") for line in lines}
    has_pairs = any(re.search(r"\d +[-+.]?\d", line) for line in lines)
    return len(counts) == 1 and any("\t" in line.strip() for line in lines) and not has_pairs
