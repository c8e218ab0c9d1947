"""Where files with no header keep their classes and their bags."""

import math
from collections.abc import Sequence

import numpy as np

from peakscope.data.columns.types import holds_classes
from peakscope.data.table import Column

_PEERS = 200
_FEWEST_BAGS, _MANY_COLUMNS, _MOST_FIRST_CLASSES, _LARGEST_DIGIT = 6, 10, 30, 9


def label_at_an_end(columns: Sequence[Column]) -> Column | None:
    """The last or the first column, if it holds classes and the others do not look the same."""
    ends = sorted((-1, 0), key=lambda end: columns[end].numbers is not None) if columns else []
    return next((columns[end] for end in ends if is_label(columns, end)), None)


def is_label(columns: Sequence[Column], end: int) -> bool:
    column, is_last = columns[end], end == -1
    peers = [peer for peer in columns[:: 1 + len(columns) // _PEERS] if peer is not column]
    if not (peers and _is_discrete(column) and holds_classes(column) and len(column.levels) > 1):
        return False
    if column.numbers is None:
        return _are_class_words(column, peers, is_last)
    if len(column.levels) > len(column.values) / 2 or _are_coordinates(columns, is_last):
        return False
    if is_last and is_grouped(column):
        return True
    if 3 * sum(peer.whole and peer.bounds == column.bounds for peer in peers) >= len(peers):
        return False  # One of many ratings, pixels or yes/no answers.
    return _is_numbered(column) and (is_grouped(column) or _is_no_count(column, peers, is_last))


def is_grouped(column: Column) -> bool:
    """Whether each value fills one unbroken run of rows."""
    codes, levels = column.coded
    return np.count_nonzero(np.diff(codes)) + 1 == len(levels) <= len(codes) / 1.5


def _is_discrete(column: Column) -> bool:
    return column.numbers is None or column.whole


def _are_class_words(column: Column, peers: Sequence[Column], is_last: bool) -> bool:
    """Words beside numbers; or among words, those that no other column uses."""
    alphabets = [set(peer.levels) for peer in peers if peer.numbers is None]
    theirs = set().union(*alphabets)
    have_one_alphabet = 2 * len(theirs) <= sum(map(len, alphabets))
    stand_out = theirs.isdisjoint(column.levels) and (is_last or have_one_alphabet)
    return 2 * len(alphabets) <= len(peers) or stand_out


def _are_coordinates(columns: Sequence[Column], is_last: bool) -> bool:
    """A mere pair, or every place of a lattice."""
    are_whole = len(columns) < _MANY_COLUMNS and all(column.whole for column in columns)
    if len(columns) == 2:
        return are_whole or not is_last
    return are_whole and math.prod(len(c.levels) for c in columns) == len(columns[0].values)


def _is_numbered(column: Column) -> bool:
    """Nearly every number from −1, 0 or 1 on; or two or three digits, such as 2 and 4."""
    (low, high), count = column.bounds, len(column.levels)
    is_run = low <= 1 and count >= 0.8 * (high - low + 1)
    return low >= -1 and (is_run or (count <= 3 and high <= _LARGEST_DIGIT))


def _is_no_count(column: Column, peers: Sequence[Column], is_last: bool) -> bool:
    """Only classes of like size tell a label from a count, in front or among whole numbers."""
    (codes, levels), high = column.coded, column.bounds[1]
    evenness = np.bincount(codes[codes >= 0]).min() * len(levels) / len(codes)
    if not is_last:
        return bool(evenness >= 0.4) and len(levels) <= _MOST_FIRST_CLASSES and len(peers) > 2
    if len(levels) == 2 or not all(map(_is_discrete, peers)):
        return True
    is_alike = 3 * sum(peer.bounds[1] <= 1.5 * high for peer in peers) >= 2 * len(peers)
    are_flags = 2 * sum(peer.bounds == (0, 1) for peer in peers) > len(peers)
    return bool(evenness >= 0.2 or are_flags) and not (is_alike and high > _LARGEST_DIGIT)


def bag_and_label(columns: Sequence[Column]) -> tuple[Column, Column] | None:
    """Near either end: a column of many runs of rows, and one that has one class a run."""
    ends = list(filter(_is_discrete, (*columns[:3], *columns[-2:]))) if len(columns) > 3 else []
    for bag in ends:
        count, same_bag = len(bag.levels), np.diff(bag.coded[0]) == 0
        # A narrow table may just be sorted by a measurement, whose values lie further apart.
        is_measure = len(columns) < _MANY_COLUMNS and np.ptp(bag.bounds) >= 2 * count
        for label in ends if count >= _FEWEST_BAGS and is_grouped(bag) and not is_measure else ():
            if 2 <= len(label.levels) <= count / 3 and not np.diff(label.coded[0])[same_bag].any():
                return bag, label
    return None
