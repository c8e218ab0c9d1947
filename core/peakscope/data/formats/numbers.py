"""Cells of text to a Column: numbers as people write them, or else text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from peakscope.data.errors import DataError, listed
from peakscope.data.table import MISSING_WORDS, Column, is_whole
from peakscope.runtime.arrays import Floats

NO_NUMBER = MISSING_WORDS | {
    *("-", "--", "—", "–", ".", "na", "NAN", "None", "none", "missing", "<NA>", "缺失"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
}
_SAMPLE = 200
_NUMBER = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?)[$€£¥]? ?(?P<inner_sign>-?)"
    r"(?P<digits>\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+|inf(?:inity)?)"
    r"(?:[ed](?P<exponent>[-+]?\d+))?(?P<minus>-?)"
    r"(?P<unit> ?(?:[%$€£¥°元]|°[cf]|[kmc]?m|[km]?g|ml|m?s)| [^\W\d][\w/]{0,7})?(?(open)\))",
    re.IGNORECASE,
)
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}


@lru_cache(maxsize=4096)
def _match(cell: str) -> re.Match[str] | None:
    if len(cell) > 64:
        return None
    return _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).replace("−", "-").strip())


def is_number(cell: str) -> bool:
    return any(_number(cell, mark) is not None for mark in ".,")


def decimal_marks(cells: Iterable[str]) -> Counter[str]:
    """How many cells can only have "." or "," as their decimal mark; "?" counts those as 1,234."""
    marks: Counter[str] = Counter()
    for cell in cells:
        point, comma = _number(cell, "."), _number(cell, ",")
        if (point is None) != (comma is None):
            marks["." if comma is None else ","] += 1
        elif point != comma and "," in cell:
            marks["?"] += 1
    return marks


def _number(cell: str, decimal: str) -> float | None:
    if not (match := _match(cell)):
        return None
    whole, _, fraction = match["digits"].replace(" ", "").replace("'", "").partition(decimal)
    grouping = "," if decimal == "." else "."
    if _GROUPED[grouping].fullmatch(whole):
        whole = whole.replace(grouping, "")
    if grouping in whole:
        return None
    try:
        number = float(whole if whole.isalpha() else f"{whole}.{fraction}e{match['exponent'] or 0}")
    except ValueError:
        return None
    negative = match["open"] or "-" in match["sign"] + match["inner_sign"] + match["minus"]
    return -number if negative else number


def typed_column(name: str, cells: Any, decimal: str) -> Column:
    """`cells` is an Arrow array of strings. A column is numeric when most of its cells are."""
    numbers = _cast(cells) if decimal == "." else None
    if numbers is None:
        cells = pc.utf8_trim_whitespace(cells)
        distinct = pc.unique(cells)
        spread = distinct[:: max(1, len(distinct) // _SAMPLE)].to_pylist()
        sample = [cell for cell in spread if cell not in NO_NUMBER]
        if sample and not any(map(is_number, sample)):
            return _text_column(name, cells)
        marks = decimal_marks(sample)
        if marks["."] != marks[","]:
            decimal = max(".,", key=marks.__getitem__)
        numbers = _cast_around_gaps(cells, decimal)
    if numbers is None:
        return _spelled_column(name, cells, distinct, decimal)
    if (numbers[:_SAMPLE] > np.floor(numbers[:_SAMPLE])).any():
        return Column(name, numbers, numbers)
    # Codes such as 007, and ids too long for a float, must come out as they went in.
    if pc.any(pc.match_substring_regex(cells, r"^(0\d+|\d{16,})$")).as_py():
        return replace(_text_column(name, cells), numbers=numbers)
    if is_whole(numbers) and not np.isnan(numbers).any():
        return Column.of(name, numbers.astype(np.int64))
    return Column(name, numbers, numbers)


def _cast(cells: Any) -> Floats | None:
    try:
        # A cast that fails on every cell is slow, so a few are tried first.
        cells[: 1 + len(cells) // _SAMPLE].cast(pa.float64())
        numbers: Floats = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return numbers


def _cast_around_gaps(cells: Any, decimal: str) -> Floats | None:
    cells = pc.if_else(pc.is_in(cells, pa.array(NO_NUMBER)), None, cells)
    if decimal == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    return _cast(cells)


def _text_column(name: str, cells: Any) -> Column:
    return Column(name, cells.to_numpy(zero_copy_only=False), None)


def _spelled_column(name: str, cells: Any, distinct: Any, decimal: str) -> Column:
    """The slow way, for thousands marks, units, brackets and stray words."""
    words = distinct.to_pylist()
    codes = pc.index_in(cells, distinct).to_numpy(zero_copy_only=False)
    parsed, units = [], set()
    for word in words:
        parsed.append(_number(word, decimal))
        if (match := _match(word)) and match["unit"]:
            units.add(match["unit"].strip())
    read = np.array([number is not None for number in parsed])[codes]
    unread = ~read & np.array([word not in NO_NUMBER for word in words])[codes]
    text = _text_column(name, cells)
    is_category = len(words) <= 12 and unread.sum() > max(2, len(codes) / 10)  # As 2, 4, "more".
    if unread.sum() >= read.sum() or is_category or len(units) > 3:
        return text
    if len(units) > 1:
        raise DataError(
            f"Column {listed([name])} mixes the units {listed(sorted(units))}. "
            "Write all its numbers in one unit."
        )
    numbers = np.array(parsed, float)[codes]
    return Column(name, text.values if unread.any() or units else numbers, numbers)
