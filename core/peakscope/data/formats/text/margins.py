"""The rows above and below the data: titles, names, units, totals and remarks."""

import re

import numpy as np

from peakscope.data.columns import names
from peakscope.data.formats.text.numbers import NO_NUMBER, is_number, number_in

Row = list[str]

_UNIT = re.compile(r"[(\[（].*[)\]）]|[%$€°-].?|[kmcµn]?(m|g|s|l)|units?", re.IGNORECASE)
_INDEX_RUN = 4
_FEW_WHOLE = 0.3  # The share of measurements that may be whole numbers by chance.


def _is_word(cell: str) -> bool:
    return cell not in NO_NUMBER and not is_number(cell)


def _numeric_columns(rows: list[Row]) -> list[int]:
    return [
        index
        for index, cells in enumerate(zip(*rows, strict=True))
        if sum(map(is_number, cells)) > sum(map(_is_word, cells))
    ]


def header_rows(top: list[Row]) -> int:
    """The rows down to the last that has words over the columns of numbers."""
    numeric = _numeric_columns(top[len(top) // 2 :])
    # Row numbers under a blank corner, as pandas and R write them, say nothing either.
    if not numeric or (numeric == [0] and not top[0][0]):
        return _header_rows_over_text(top)
    if levels := _rows_above_an_index(top):
        return levels
    rules = [i for i, row in enumerate(top[:6]) if re.fullmatch(r"-{10,}", "".join(row))]
    if rules and len(top[0]) == 1 and _is_word(top[0][0]):  # A heading, ruled off.
        return rules[0] + 1
    filled = np.median([sum(map(bool, row)) for row in top[len(top) // 2 :]])
    header, has_names = 0, False
    for index, row in enumerate(top):
        words = sum(_is_word(row[column]) for column in numeric)
        numbers = sum(is_number(row[column]) for column in numeric)
        count = sum(map(bool, row))
        if header and _fills_the_corner(row, top[header - 1]):
            return index + 1
        if has_names:
            # Below a full row of names, only plain evidence keeps a row from being data.
            if numbers or not (words > 1 or _is_units(row, top[index + 1 :])):
                break
            header = index + 1
        elif index == header and _names_a_matrix(row, top[index + 1 :]):
            return index + 1
        elif words > numbers or (words and not index and words == numbers):
            header, has_names = index + 1, count >= filled and len(row) > 1
        elif index == header and _is_word(row[0]) and count == 1 < filled:
            header = index + 1  # A title.
        elif index == header and _is_numbered_header(row, top[index + 1 :], numeric):
            return index + 1
        elif numbers and count > min(2, filled - 1):
            break
    return header


def _fills_the_corner(row: Row, above: Row) -> bool:
    """Below several rows of names, pandas gives the names of its index a row of their own."""
    depth = sum(map(bool, row))
    are_words = all(map(_is_word, row[:depth])) and not any(above[1:depth])
    return 1 < depth < len(row) and are_words and all(above[depth:])


def _rows_above_an_index(top: list[Row]) -> int:
    """pandas writes a row for each level of names, numbers or not, above its index 0, 1, 2."""
    side = [row[0] for row in top]
    start = next((index for index, cell in enumerate(side) if is_number(cell)), 0)
    is_index = side[start : start + _INDEX_RUN] == list(map(str, range(_INDEX_RUN)))
    return start if is_index and start > 1 and all(side[: start - 1]) else 0


def _is_units(row: Row, below: list[Row]) -> bool:
    """A dash stands for no unit, unless the table uses it for missing cells."""
    cells = {cell for cell in row if cell}
    return all(map(_UNIT.fullmatch, cells)) and not any(map(cells.intersection, below))


def _names_a_matrix(row: Row, below: list[Row]) -> bool:
    """The ids that also stand down the side of a distance matrix."""
    side = [other[0] for other in below[:20]]
    if len(side) < 3 or is_number(row[0]) or row[1:21] != side:
        return False
    return bool(re.fullmatch(r"0([.,]0*)?", below[0][1]))


def _is_numbered_header(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Names that are numbers: 0, 1, 2 as pandas writes them, years, or numbers beside "id"."""
    later = {cell for other in below for cell in other}
    known = (
        cell not in later and (names.ID.fullmatch(cell) or names.LABELS[0].fullmatch(cell))
        for cell in row
        if not cell[-1:].isdigit()
    )
    if below and (any(known) or _counts_the_columns(row, below, numeric)):
        return True
    cells = [row[column] for column in numeric if is_number(row[column])][:20]
    if len(cells) < 2 or not all(re.fullmatch(r"\d{1,15}(\.\d+)?", cell) for cell in cells):
        return False
    steps = np.diff(np.array(cells, float))
    if steps[0] <= 0 or not np.allclose(steps, steps[0]):
        return False
    are_whole = all(map(str.isdecimal, cells))
    if len(cells) > 3 and len(below) >= 8:  # A scale, such as wavelengths, over measurements.
        whole = np.mean([other[column].isdecimal() for other in below for column in numeric[:20]])
        if (are_whole and whole < _FEW_WHOLE) or (not row[0] and 0 not in numeric and below[0][0]):
            return True
    if not are_whole or steps[0] != 1:
        return False
    if not row[0] and all(other[0] for other in below):
        return bool(below)
    if 1900 < int(cells[0]) < 2100:
        return len(cells) > 2 and not set(cells) & later
    are_decimal = [other[column].isdecimal() for other in below for column in numeric[:2]]
    fractions = sum(are_decimal) < _FEW_WHOLE * len(are_decimal)
    has_a_word = any(_is_word(row[column]) for column in numeric)
    are_far = len(cells) > 2 and all(len(o[c]) > 1 for o in below[:1] for c in numeric)
    is_unlike = fractions or has_a_word or are_far or len(cells) > 5
    return cells[0] == "0" and len(below) > 2 and is_unlike


def _counts_the_columns(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """1, 2, 3, 4 over a column of words, or far from the numbers below."""
    opening = row[:20]
    if len(row) < 3 or len(below) < 3 or opening != [str(i + 1) for i in range(len(opening))]:
        return False
    if any(all(_is_word(other[i]) for other in below) for i in range(len(row))):
        return True
    cells = {
        i: [n for other in below if (n := number_in(other[i])) is not None] for i in numeric[:20]
    }
    far = sum(not min(v) / 2 <= i + 1 <= 2 * max(v) for i, v in cells.items() if v)
    return len(row) > 3 and 2 * far > len(cells)


def _header_rows_over_text(top: list[Row]) -> int:
    """Among text, names are the first full row if they do not come again in their columns."""
    start = next((i for i, row in enumerate(top) if sum(map(bool, row)) > len(row) / 2), 0)
    columns = zip(*top[start:], strict=True)
    return start + (sum(cells[0] not in cells[1:] for cells in columns) > len(top[0]) / 2)


def footer_rows(bottom: list[Row]) -> int:
    """The rows from a total on, or the remarks that fill only the first cell of the last rows."""
    numeric = _numeric_columns(bottom)
    totals = [i for i, row in enumerate(bottom) if any(map(names.TOTAL.fullmatch, row))]
    are_named = len({row[0] for row in bottom}) == len(bottom)  # Else "average" may be a class.
    footer = 0
    for index in range(len(bottom) - 1, 0, -1):
        row = bottom[index]
        is_remark = len(numeric) > 1 and not any(row[1:]) and re.search(r"\D[ :：]", row[0])
        is_summary = totals == [index] or (are_named and names.MEAN.fullmatch(row[0]))
        is_end_mark = not any(row[1:]) and row[0].startswith("!") and len(row) > 1
        if not (
            is_end_mark
            or (is_remark and (0 in numeric or re.search("[:：]", row[0])))
            or is_summary
        ):
            break
        footer += 1
    return footer


def column_names(header: list[Row], width: int) -> Row:
    """The column names: the row with most distinct cells that are not units."""
    if not header:
        return [""] * width

    def worth(row: Row) -> tuple[int, int]:
        cells = {cell for cell in row if cell and not _UNIT.fullmatch(cell)}
        return len(cells), sum(names.label_rank(cell) is not None for cell in cells)

    best = max(header, key=worth) if len(header) > 1 else header[0]
    if width > 1 and sum(map(bool, best)) == 1 and best[0]:  # A title, with no names below it.
        return [""] * width
    return best


def states_the_size(row: Row, count: int) -> bool:
    """scikit-learn's files start with their rows, features and classes: 150,4,setosa,…"""
    return row[:2] == [str(count), str(len(row) - 1)]


def with_other_levels(best: Row, header: list[Row]) -> Row:
    """Names that repeat, joined with the rows that tell them apart: "price mean", "price max"."""
    named = list(filter(None, best))
    levels = [row for row in header if sum(map(bool, row)) >= len(named) or row is header[-1]]
    if len(header) < 2 or len(set(named)) == len(named):
        return best
    joined = [" ".join(filter(None, cells)) for cells in zip(*levels, strict=True)]
    return joined if len(set(joined)) == len(joined) else best
