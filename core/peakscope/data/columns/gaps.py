"""Cells that stand in for a measurement: −999 for none, and <0.5 for one too low to tell."""

import re
from dataclasses import replace
from itertools import chain, takewhile

import numpy as np

from peakscope.data.formats.text.numbers import number_in
from peakscope.data.table import Column, as_text

_NINES = re.compile(r"-?9{2,}(\.9+)?")
_ROUND_NEGATIVE = re.compile(r"-\d00+|-32768")
_LEAST_ALONE = 999  # A lone 99 is as likely a count.
_FAR = 3  # Times the range of the other values.
_FEWEST_OTHERS = 5
_LIMIT = re.compile(r"([<≤>≥])=?\s*(.+)")
_UNSTATED_LIMIT = re.compile(r"<\s*(l?lo[dq]|m?dl|rl)|bdl|blo?q", re.IGNORECASE)


def _is_customary(value: float) -> bool:
    return bool(_NINES.fullmatch(as_text(value)) or _ROUND_NEGATIVE.fullmatch(as_text(value)))


def sentinels_in(column: Column) -> list[str]:
    """Its least or greatest values, if they are customary marks and far from all the others."""
    if column.numbers is None or column.numbers.itemsize == 1:
        return []
    if not any(map(_is_customary, column.bounds)):
        return []
    values = np.unique(column.numbers[np.isfinite(column.numbers)]).astype(float)
    lowest = takewhile(lambda value: value < 0 and _is_customary(value), values)
    suspects = list(dict.fromkeys([*lowest, *filter(_is_customary, column.bounds)]))
    others = column.numbers[np.isfinite(column.numbers) & ~np.isin(column.numbers, suspects)]
    if len(others) < _FEWEST_OTHERS or (low := float(others.min())) == (
        high := float(others.max())
    ):
        return []

    def is_sentinel(value: float) -> bool:
        recurs = np.count_nonzero(column.numbers == value) > 1
        is_far = max(low - value, value - high) > _FAR * (high - low)
        if value < 0 <= low and (recurs or value <= -_LEAST_ALONE):
            return True  # The only negative value.
        return is_far and bool(recurs or abs(value) >= _LEAST_ALONE)

    return [as_text(value) for value in suspects if is_sentinel(value)]


def without_sentinels(column: Column, sentinels: str) -> Column:
    """`sentinels` has the values that mean missing, with spaces between several."""
    words = {sentinels, *sentinels.split()}
    column = replace(column, missing_words=column.missing_words | words)
    if column.numbers is None:
        return column
    is_marked = np.isin(column.numbers, [n for n in map(number_in, words) if n is not None])
    numbers = np.where(is_marked, np.nan, column.numbers)
    values = column.values if column.values.dtype == object else numbers
    return replace(column, values=values, numbers=numbers, original=column.cells)


def with_limits(column: Column) -> Column:
    """Below a limit is half of it, as laboratories reckon, and above a limit is the limit."""
    if column.values.dtype != object or column.vectors is not None:
        return column
    codes, levels = column.coded
    # The levels are sorted, so those that start with each sign stand together.
    signed = (range(*np.searchsorted(levels, [sign, chr(ord(sign) + 1)])) for sign in "<≤>≥")
    limits = {
        index: (match[1] in "<≤", limit)
        for index in chain(*signed)
        if (match := _LIMIT.fullmatch(levels[index])) and (limit := number_in(match[2])) is not None
    }
    if column.numbers is not None and (positive := column.numbers[column.numbers > 0]).size:
        # "<LOD" does not say where the limit lies, so the least measurement stands for it.
        unstated = (i for i, level in enumerate(levels) if _UNSTATED_LIMIT.fullmatch(level))
        limits |= dict.fromkeys(unstated, (True, float(positive.min())))
    if not limits:
        return column
    numbers = column.numbers
    if numbers is None:  # Limits may outnumber the measurements. "<18" beside "18-25" is a class.
        plain = np.array([*map(number_in, levels), None], float)
        if np.count_nonzero(~np.isnan(plain)) < max(_FEWEST_OTHERS, len(levels) - len(limits)):
            return column
        numbers = plain[codes]
    stand_ins = np.full(len(levels) + 1, np.nan)
    for index, (is_below, limit) in limits.items():
        stand_ins[index] = limit / 2 if is_below and limit > 0 else limit
    return replace(column, numbers=np.where(np.isnan(stand_ins[codes]), numbers, stand_ins[codes]))
