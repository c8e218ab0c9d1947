"""Subtotals among the rows."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from peakscope.data.blocks import READING
from peakscope.data.columns import names
from peakscope.data.table import Column
from peakscope.runtime.progress import tracked

_NAMING_COLUMNS, _SUMMED_COLUMNS = 3, 20
_MENTION = "(?i)total|sum|gesamt|计|总和|^(over)?all$"
_WITH_A_GROUP = re.compile(rf"(.+\W)?({names.TOTAL.pattern})(\W.+)?|(over)?all", re.IGNORECASE)


def total_rows(body: Sequence[Any], columns: Sequence[Column]) -> dict[int, str]:
    """Rows called "Subtotal"; and "East total" or "All", if they add up the rows above."""
    named: dict[int, str] = {}
    for cells, column in zip(tracked(READING, body[:_NAMING_COLUMNS]), columns, strict=False):
        if column.values.dtype == object:
            for row in pc.indices_nonzero(pc.match_substring_regex(cells, _MENTION)).to_pylist():
                if _WITH_A_GROUP.fullmatch(column.values[row]):
                    named[row] = column.values[row]
    if not named or 2 * len(named) > len(body[0]):
        return {}
    numbers = [c.numbers for c in columns[:_SUMMED_COLUMNS] if c.numbers is not None]
    found, start = {}, 0
    for row in sorted(named):
        sums = sum(
            v[row] != 0 and np.isclose(np.nansum(v[start:row]), v[row], rtol=0.01) for v in numbers
        )
        adds_up = row - start > 1 and 2 * sums >= max(1, len(numbers))
        if adds_up or (numbers and names.TOTAL.fullmatch(named[row])):
            found[row], start = named[row], row + 1
    return found
