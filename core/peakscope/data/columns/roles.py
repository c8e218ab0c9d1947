"""Which column is the label, which names the rows, and which says what bag a row is in."""

import math
import re
from collections.abc import Sequence

import numpy as np

from peakscope.data.columns import names
from peakscope.data.errors import AmbiguousError
from peakscope.data.table import Column, Table
from peakscope.runtime.arrays import Ints

_DATE = re.compile(r"\d{1,4}([-/.年])\d{1,2}[-/.月]\d{1,4}|\d{1,2}[ -][A-Za-z]{3,9}[ -]\d{2,4}")
_PEERS = 200


def holds_classes(column: Column) -> bool:
    """Whether its values are words or whole numbers that repeat, as classes do."""
    if column.numbers is not None and not column.whole:
        return len(np.unique(column.numbers[:200])) <= min(10, len(column.numbers) / 5)
    codes, levels = column.coded
    if len(levels) and _DATE.match(str(levels[0])):
        return False
    present = np.count_nonzero(codes >= 0)
    return len(levels) > 0 and len(levels) <= max(present / 2, min(10, len(codes) - 1))


def holds_flags(column: Column) -> bool:
    """Whether its words are True and False."""
    levels = column.coded[1] if column.numbers is None else ()
    return len(levels) > 0 and all(level.lower() in names.FLAGS for level in levels)


def earlier_results(table: Table, columns: Sequence[Column]) -> list[Column]:
    """Those of `columns` that an export added: "cluster", and a method's values after it."""
    if "cluster" not in table:
        return []
    after = set(table.names[table.names.index("cluster") :])
    return [c for c in columns if c.name in after and names.RESULT.fullmatch(c.name)]


def _is_grouped(column: Column) -> bool:
    """Whether each value fills one unbroken run of rows."""
    codes, levels = column.coded
    return np.count_nonzero(np.diff(codes)) + 1 == len(levels) <= len(codes) / 1.5


def named_label(table: Table, columns: Sequence[Column]) -> Column | None:
    """The column whose name most surely says that it holds the classes."""
    ranked = [(rank, c) for c in columns if (rank := names.label_rank(c.name)) is not None]
    for _, column in sorted(ranked, key=lambda pair: pair[0]):
        if not is_coordinate(table, column) and (holds_classes(column) or _is_sure(table, column)):
            return column
    return None


def _is_sure(table: Table, column: Column) -> bool:
    return table.n_rows <= 10 and column.whole and names.label_rank(column.name) == 0


def is_coordinate(table: Table, column: Column) -> bool:
    """A y beside an x, or a y that holds measurements."""
    if column.name.lower() != "y" or column.name in table.beside or column.numbers is None:
        return False
    return "x" in table or "X" in table or not holds_classes(column)


def label_before_export(table: Table, columns: Sequence[Column]) -> Column | None:
    """In our export of a file with no header, the label is the one that the file itself had."""
    added = earlier_results(table, columns)
    own = [column for column in columns if column not in added]
    if not added or not all(re.fullmatch(r"column \d+", column.name) for column in own):
        return None
    return guessed_label(own, named=False)


def companion_label(table: Table, columns: Sequence[Column]) -> Column | None:
    """The one vector of classes that the file keeps beside the data."""
    found = [c for c in columns if c.name in table.beside and holds_classes(c)]
    found = [c for c in found if len(c.coded[1]) > 1 and not names.ID.fullmatch(c.name)]
    if len(found) > 1:
        options = [*(column.name for column in found), "none"]
        raise AmbiguousError("Several variables could be the labels.", "label", options)
    return found[0] if found else None


def guessed_label(columns: Sequence[Column], named: bool) -> Column | None:
    """The last or the first column, if it holds classes and the others do not look the same."""
    ends = sorted((-1, 0), key=lambda end: columns[end].numbers is not None) if columns else []
    return next((columns[end] for end in ends if looks_like_label(columns, end, named)), None)


def looks_like_label(columns: Sequence[Column], end: int, named: bool) -> bool:
    column = columns[end]
    peers = [peer for peer in columns[:: 1 + len(columns) // _PEERS] if peer is not column]
    numeric = [peer for peer in peers if peer.numbers is not None]
    if not peers or not (column.numbers is None or column.whole) or not holds_classes(column):
        return False
    codes, levels = column.coded
    if len(levels) < 2:
        return False
    if column.numbers is None:
        shared = [peer for peer in peers if set(peer.coded[1]) & set(levels)]
        if len(numeric) * 2 >= len(peers):
            return not (shared and holds_flags(column))
        return not shared and (_share_values(peers) or (end == -1 and not named))
    if len(levels) > len(codes) / 2 or (len(peers) == 1 and (end == 0 or peers[0].whole)):
        return False
    low, high = range_of(column)
    twins = sum(peer.whole and range_of(peer) == (low, high) for peer in numeric)
    if all(peer.whole for peer in peers) and _is_lattice(columns):
        return False
    is_numbered = -1 <= low <= 1 and len(levels) >= 0.8 * (high - low + 1)
    is_numbered |= len(levels) <= 3 and low >= -1 and high <= 9
    if named and is_numbered and len(levels) <= 20 and _is_odd_one_out(column, peers):
        return True
    is_grouped = _is_grouped(column)
    if 3 * twins >= len(peers) and not (is_grouped and end == -1):
        return False  # One of many ratings, pixels or yes/no answers.
    if is_grouped:
        return is_numbered or (end == -1 and not named)
    if not is_numbered:
        return False
    shares = np.bincount(codes[codes >= 0]) / len(codes)
    if named:
        # A name that does not say "class" speaks against it, unless no name says anything.
        is_alone = end == -1 and len(levels) <= 20 and not any(peer.whole for peer in numeric)
        is_mute = all(len(peer.name) < 3 or peer.name[-1].isdigit() for peer in peers)
        return is_alone and (is_mute or any(_separates(codes, peer) for peer in numeric))
    if end == 0:
        return bool(shares.min() * len(levels) >= 0.4) and len(levels) <= 30 and len(peers) > 2
    if len(levels) > 2 and all(peer.whole for peer in numeric):
        # Among whole numbers, only classes of like size tell a label from one more count.
        is_alike = 3 * sum(range_of(peer)[1] <= 1.5 * high for peer in numeric) >= 2 * len(peers)
        is_even = shares.min() * len(levels) >= 0.2
        are_flags = 2 * sum(range_of(peer) == (0, 1) for peer in numeric) > len(peers)
        return bool(is_even or are_flags) and not (is_alike and high > 9)
    return True


def _is_odd_one_out(column: Column, peers: Sequence[Column]) -> bool:
    """Whether it alone is not named as one of a series, such as gene_1, gene_2, gene_3."""
    series = {names.stem(peer.name) for peer in peers}
    return len(peers) > 2 and len(series) == 1 and names.stem(column.name) not in series


def _is_lattice(columns: Sequence[Column]) -> bool:
    return len(columns) < 8 and math.prod(len(c.coded[1]) for c in columns) == len(
        columns[0].values
    )


def _separates(codes: Ints, feature: Column) -> bool:
    """Whether the groups explain most of the feature's variance."""
    assert feature.numbers is not None
    known = (codes >= 0) & (np.abs(feature.numbers) < 1e150)
    if not known.any():
        return False
    values, groups = feature.numbers[known], codes[known]
    means = np.bincount(groups, values)[groups] / np.bincount(groups)[groups]
    return bool(means.var() > 0.6 * values.var())


def _share_values(columns: Sequence[Column]) -> bool:
    """Whether text columns draw on one small alphabet, as genotypes and votes do."""
    alphabets = [set(column.coded[1]) for column in columns]
    return 2 * len(set().union(*alphabets)) <= sum(map(len, alphabets))


def range_of(column: Column) -> tuple[float, float]:
    assert column.numbers is not None
    return float(np.fmin.reduce(column.numbers)), float(np.fmax.reduce(column.numbers))


def guessed_bag(table: Table) -> tuple[Column, Column | None] | None:
    """A column named as bags are. Without names: many runs of rows that each have one label."""
    for column in table.columns:
        if names.BAG.fullmatch(column.name) and (column.numbers is None or column.whole):
            is_weak = column.name.lower() == "bags"  # As likely a count of bags.
            repeats = len(column.coded[1]) < table.n_rows and (not is_weak or _is_grouped(column))
            if repeats or names.BAG_ID.fullmatch(column.name):
                return column, None
    if table.named or len(table.columns) < 4:
        return None
    ends = (*table.columns[:3], *table.columns[-2:])
    coded = [column for column in ends if column.numbers is None or column.whole]
    for bag in coded:
        count = len(bag.coded[1])
        if count < 6 or not _is_grouped(bag):
            continue
        if bag.numbers is not None and np.ptp(range_of(bag)) >= 1.2 * count:
            continue
        same_bag = np.diff(bag.coded[0]) == 0
        for label in coded:
            codes, levels = label.coded
            if 2 <= len(levels) <= count / 3 and not np.diff(codes)[same_bag].any():
                return bag, label
    return None


def guessed_ids(table: Table, columns: Sequence[Column]) -> list[Column]:
    """Names, numberings and dates among `columns`; words, which name rows best, come first."""
    n_numeric = sum(column.numbers is not None for column in columns)
    ids = [column for column in columns if _is_id(table, column, n_numeric)]
    if len(ids) == len(columns):
        return []
    return sorted(ids, key=lambda column: column.numbers is not None or _is_date(column))


def _is_date(column: Column) -> bool:
    if column.numbers is None and any(map(_DATE.match, column.values[:3])):
        return True
    return bool(names.DATE.fullmatch(column.name))


def _is_id(table: Table, column: Column, n_numeric: int) -> bool:
    if _is_date(column):
        return True
    is_code = column.numbers is None or column.whole or column.values.dtype == object
    if not is_code:
        return False
    if names.ID.fullmatch(column.name):
        return True
    count = table.n_rows
    if column.numbers is None:
        return len(column.coded[1]) > 0.9 * count and (n_numeric > 0 or count > 16)
    if column.name in ("X", "X.1") and "y" not in table and "Y" not in table:  # R's row names.
        return count >= 10 and np.array_equal(column.numbers, np.arange(1, count + 1))
    is_first = column is table.columns[0]
    if not column.whole or not (is_first or column is table.columns[-1]):
        return False
    distinct = len(column.coded[1])
    if table.named and is_first and column.name == "column 1":  # A header with a blank corner.
        return True
    if count < 10 or n_numeric < 3 or names.COORDINATE.fullmatch(column.name):
        return False
    if distinct == count and np.ptp(range_of(column)) == count - 1:
        return True
    if table.named or not is_first or n_numeric < 4 or distinct < 0.9 * count:
        return False
    # Long serial numbers dwarf every measurement.
    others = [peer for peer in table.columns[1:_PEERS] if peer.numbers is not None]
    largest = max(np.abs(range_of(peer)).max() for peer in others)
    return bool(np.nanmedian(column.numbers) >= max(10_000, 50 * largest))


def instance_label(columns: Sequence[Column], label: Column | None) -> Column | None:
    """The last column of bags, if it is 0/1 or ±1 and marks instances of positive bags only."""
    last = columns[-1]
    if (
        len(columns) < 2
        or not last.whole
        or set(last.coded[1]) not in ({0, 1}, {-1, 1}, {-1, 0, 1})
    ):
        return None
    if label is None or len(label.coded[1]) != 2:
        return None if len(columns[-2].coded[1]) <= 3 else last
    return last if len(set(label.coded[0][last.values == 1]) - {-1}) == 1 else None


def unlabelled_mark(label: Column) -> str:
    """−1, where most rows have it beside two classes or more: scikit-learn's mark for no label."""
    codes, levels = label.coded
    is_marked = len(levels) > 2 and levels[0] == -1 and np.mean(codes == 0) > 2 / 3
    return "-1" if is_marked else ""


def repeats_label(column: Column, label: Column) -> bool:
    """Whether `column` is the label again, under the same or other codes."""
    if column.numbers is not None and not column.whole:
        return False
    (codes, levels), (classes, kinds) = column.coded, label.coded
    if len(levels) != len(kinds) or not 1 < len(kinds) <= len(codes) / 3:
        return False
    return len(np.unique(codes * (len(kinds) + 1) + classes)) == len(kinds)
