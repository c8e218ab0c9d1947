"""Cells of text to a Column: numbers as people write them, or else text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from peakscope.data.table import MISSING_WORDS, Column, is_whole
from peakscope.runtime.arrays import Floats

NO_NUMBER = MISSING_WORDS | {
    *("-", "--", "—", "–", ".", "na", "NAN", "None", "none", "missing", "<NA>", "缺失"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    *("#NV", "#WERT!", "#ZAHL!", "#BEZUG!", "#N/D", "#N/B", "#VALEUR!", "#¡VALOR!", "#¡DIV/0!"),
}
_SAMPLE, _LONG_ID = 200, 16
# Codes such as 007, and ids too long for a float, must come out as they went in.
_CODE = r"^(0\d+|-?\d{16,}|\+\d{7,})$"
# Not (1935) or 1935-, which are read as negative but may be years, so exports keep them as written.
_BARE_NUMBER = r"^[-+−]?[\d.,' \x{a0}\x{202f}]+([eEdD][-+]?\d+)?$"
_SPELLING_SAMPLE, _FEW_VALUES = 2000, 12
_NUMBER = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?)[$€£¥]? ?(?P<inner_sign>-?)"
    r"(?P<digits>\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+|inf(?:inity)?)"
    r"(?:[ed](?P<exponent>[-+]?\d+))?(?P<minus>-?)"
    r"(?P<unit> ?(?:[%$€£¥°元]|°[cf]|[kmc]?m|[km]?g|ml|m?s)| [^\W\d][\w/]{0,7})?(?(open)\))",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"-?(?:\d{1,20}|(\d{1,20}\.(?:\d\d?|\d{4,20})))")  # 1.234 may be thousands.
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}


@lru_cache(maxsize=4096)
def _match(cell: str) -> re.Match[str] | None:
    if len(cell) > 64:
        return None
    return _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).replace("−", "-").strip())


@lru_cache(maxsize=4096)
def is_number(cell: str) -> bool:
    return any(_number(cell, mark) is not None for mark in ".,")


def number_in(cell: str) -> float | None:
    """Of a cell alone: with a decimal point if it can be read so, else with a comma."""
    number = _number(cell, ".")
    return _number(cell, ",") if number is None else number


def mixed_cells(parts: Sequence[Any]) -> Any:
    """One union of Arrow arrays of several types, of which at most one has each cell."""
    kinds = np.zeros(len(parts[0]), np.int8)
    for kind, part in enumerate(parts):
        kinds[numpy_of(part.is_valid().cast(pa.int8())) > 0] = kind
    return pa.UnionArray.from_sparse(pa.array(kinds), list(parts))


def decimal_marks(cells: Iterable[str]) -> Counter[str]:
    """How many cells can only have "." or "," as their decimal mark; "?" counts those as 1,234."""
    marks: Counter[str] = Counter()
    for cell, count in Counter(cells).items():
        point, comma = _number(cell, "."), _number(cell, ",")
        if (point is None) != (comma is None):
            marks["." if comma is None else ","] += count
        elif point != comma and "," in cell:
            marks["?"] += count
    return marks


def _number(cell: str, decimal: str) -> float | None:
    if plain := _PLAIN.fullmatch(cell):  # Most cells, at a tenth of the cost.
        return float(cell) if decimal == "." or not plain[1] else None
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


def typed_block(titles: Sequence[str], block: Sequence[Any], decimal: str) -> list[Column]:
    """Arrow columns of strings. Many short ones cost far less together, if they are of one kind."""
    if len(block) > 1 and (columns := _typed_together(titles, block, decimal)):
        return columns
    return [_typed_column(t, cells, decimal) for t, cells in zip(titles, block, strict=True)]


def _typed_together(titles: Sequence[str], block: Sequence[Any], decimal: str) -> list[Column]:
    """Empty, unless all the columns are numbers or all are words."""
    cells = pa.chunked_array([chunk for part in block for chunk in _chunks(part)]).combine_chunks()
    if (numbers := _cast(cells) if decimal == "." else None) is None:
        distinct, codes = _coded(cells)
        cells, codes = pc.utf8_trim_whitespace(distinct), codes.reshape(len(block), -1)
        if not any(map(is_number, cells[:_SAMPLE].to_pylist())):
            words = np.array(cells.to_pylist(), object)
            are_words = np.array([word not in NO_NUMBER for word in words])
            if are_words[codes].any(axis=1).all() and not any(map(is_number, words)):
                rows = zip(titles, words[codes], block, strict=True)
                return [Column(t, row, None, original=_written(part)) for t, row, part in rows]
        if (numbers := _cast_around_gaps(cells, decimal)) is None:
            return []
        numbers = numbers[codes]
    numbers = numbers.reshape(len(block), -1)
    if not (numbers > np.floor(numbers)).any(axis=1).all() and _has_codes(cells):
        return []
    are_whole = ((numbers == np.floor(numbers)) & (np.abs(numbers) < 2**53)).all(axis=1)
    rows = zip(titles, numbers, are_whole, strict=True)
    columns = [Column.of(t, row.astype(np.int64) if whole else row) for t, row, whole in rows]
    return list(map(_with_words, columns, block)) if np.isnan(numbers).any() else columns


def _chunks(cells: Any) -> list[Any]:
    return cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]


def numpy_of(numbers: Any) -> NDArray[Any]:
    """Not by `to_numpy`, which imports pandas: that takes longer than reading most files."""
    return np.from_dlpack(pa.concat_arrays(_chunks(numbers)))


def _coded(cells: Any) -> tuple[Any, NDArray[Any]]:
    """The distinct cells, and each cell's index among them."""
    distinct = pc.unique(cells)
    return distinct, numpy_of(pc.index_in(cells, distinct))


def _has_codes(cells: Any) -> bool:
    lengths = numpy_of(pc.binary_length(cells))
    starts = pc.or_(pc.starts_with(cells, "0"), pc.starts_with(cells, "+")).cast(pa.int8())
    # The pattern is slow, so it is tried only if some cell could match.
    suspects = ((numpy_of(starts) > 0) & (lengths > 1)) | (lengths >= _LONG_ID)
    return bool(suspects.any() and pc.any(pc.match_substring_regex(cells, _CODE)).as_py())


def _written(cells: Any) -> Any:
    """The cells as the file has them, outer spaces included. An empty one is null."""
    cells = pa.concat_arrays(_chunks(cells))
    is_filled = pc.binary_length(cells).cast(pa.bool_())
    return cells if pc.all(is_filled).as_py() else pc.if_else(is_filled, cells, None)


def _with_words(column: Column, cells: Any, is_number: NDArray[Any] | None = None) -> Column:
    """A column of numbers whose other cells, such as n/a or 12 kg, keep their words."""
    assert column.numbers is not None
    is_number = ~np.isnan(column.numbers) if is_number is None else is_number
    if is_number.all():
        return column
    numbers = pa.array(column.numbers, mask=~is_number)
    numbers = numbers.cast(pa.int64()) if column.whole else numbers
    words = pc.if_else(is_number, None, _written(cells))
    if words.null_count == len(words):
        return replace(column, original=numbers)
    return replace(column, original=mixed_cells([numbers, words]) if is_number.any() else words)


def _spelling(cells: Any) -> Any:
    """The cells, if some end in a 0 that no fixed format explains, as 1.10 does beside 1.2."""
    sample = cells[:_SPELLING_SAMPLE]
    if not pc.any(pc.match_substring_regex(sample, r"^ *\d+\.\d+0$")).as_py():
        return None
    decimals = {len(cell.partition(".")[2]) for cell in sample.to_pylist() if "." in cell}
    return _written(cells) if len(decimals) > 1 else None


def _typed_column(name: str, written: Any, decimal: str) -> Column:
    """A column is numeric when most of its cells are."""
    cells, numbers = written, _cast(written) if decimal == "." else None
    if numbers is None:
        cells = pc.utf8_trim_whitespace(cells)
        distinct, codes = _coded(cells)
        spread = distinct[:: max(1, len(distinct) // _SAMPLE)].to_pylist()
        sample = [cell for cell in spread if cell not in NO_NUMBER]
        if sample and not any(map(is_number, sample)):
            return _text_column(name, written, distinct, codes)
        marks = decimal_marks(sample)
        if marks["."] != marks[","]:
            decimal = max(".,", key=marks.__getitem__)
        numbers = _cast_around_gaps(cells, decimal)
    if numbers is None:
        return _spelled_column(name, written, distinct, codes, decimal)
    if (numbers[:_SAMPLE] > np.floor(numbers[:_SAMPLE])).any():
        return _with_words(Column(name, numbers, numbers, spelling=_spelling(written)), written)
    if _has_codes(cells):
        return replace(_text_column(name, written, *_coded(cells)), numbers=numbers)
    if is_whole(numbers) and not np.isnan(numbers).any():
        return Column.of(name, numbers.astype(np.int64))
    return _with_words(Column(name, numbers, numbers), written)


def _cast(cells: Any) -> Floats | None:
    try:
        # A cast that fails on every cell is slow, so a few are tried first.
        cells[: 1 + len(cells) // _SAMPLE].cast(pa.float64())
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return numpy_of(numbers.fill_null(np.nan) if numbers.null_count else numbers)


def _cast_around_gaps(cells: Any, decimal: str) -> Floats | None:
    cells = pc.if_else(pc.is_in(cells, pa.array(NO_NUMBER)), None, cells)
    if decimal == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    return _cast(cells)


def _text_column(name: str, written: Any, distinct: Any, codes: NDArray[Any]) -> Column:
    values = np.array(distinct.to_pylist(), object)[codes]
    return Column(name, values, None, original=_written(written))


def _spelled_column(
    name: str, written: Any, distinct: Any, codes: NDArray[Any], decimal: str
) -> Column:
    """The slow way, for thousands marks, units, brackets and stray words."""
    words = distinct.to_pylist()
    parsed, units = [], set()
    for word in words:
        parsed.append(_number(word, decimal))
        if (match := _match(word)) and match["unit"]:
            units.add(match["unit"].strip())
    read = np.array([number is not None for number in parsed])[codes]
    unread = ~read & np.array([word not in NO_NUMBER for word in words])[codes]
    text = _text_column(name, written, distinct, codes)
    # As 2, 4 and "more".
    is_category = len(words) <= _FEW_VALUES and unread.sum() > max(2, len(codes) / 10)
    if unread.sum() >= read.sum() or is_category or len(units) > 1:
        return text
    numbers = np.array(parsed, float)[codes]
    is_bare = numpy_of(pc.match_substring_regex(distinct, _BARE_NUMBER).cast(pa.int8()))[codes] > 0
    column = Column(name, text.values if unread.any() or units else numbers, numbers)
    return _with_words(column, written, read & is_bare)
