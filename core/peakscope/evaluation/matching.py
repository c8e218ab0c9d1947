"""How two labelings of the same items line up. A label of −1 means "in no cluster"."""

from dataclasses import dataclass

import numpy as np

from peakscope.runtime.arrays import Flags, Ints
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False)
class Overlaps:
    """The filled cells of a contingency table: `counts[i]` items have `first[i]`, `second[i]`."""

    first: Ints
    second: Ints
    counts: Ints

    def where(self, kept: Flags) -> "Overlaps":
        return Overlaps(self.first[kept], self.second[kept], self.counts[kept])

    def clustered(self) -> "Overlaps":
        return self.where((self.first >= 0) & (self.second >= 0))


def overlaps(first: Ints, second: Ints) -> Overlaps:
    """Count the items with each pair of labels, in memory that grows with the items alone."""
    if len(first) != len(second):
        raise ValueError(
            f"Labelings of {len(first):,} and {len(second):,} items cannot be compared."
        )
    width = int(second.max(initial=0)) + 2
    codes = np.multiply(first, width, dtype=np.int64)
    codes += second
    codes += width + 1
    if (int(first.max(initial=0)) + 2) * width <= 4 * len(codes):
        table = np.bincount(codes)
        cells = np.flatnonzero(table)
        counts = table[cells]
    else:
        cells, counts = np.unique(codes, return_counts=True)
    return Overlaps(cells // width - 1, cells % width - 1, counts)


def adjusted_rand(table: Overlaps) -> float:
    """The adjusted Rand index, with −1 as one more group.

    Equal to scikit-learn's, which takes seconds to import and too long to follow a slider.
    """

    def pairs(sizes: Ints) -> int:
        return int((sizes * (sizes - 1)).sum()) // 2

    together = pairs(table.counts)
    in_first, in_second = (pairs(_totals(side, table)) for side in (table.first, table.second))
    if together == in_first == in_second:
        return 1.0
    every = pairs(table.counts.sum(keepdims=True))
    chance = 2 * in_first * in_second
    return (2 * together * every - chance) / ((in_first + in_second) * every - chance)


def agreement(first: Ints, second: Ints) -> float:
    """The adjusted Rand index of two labelings."""
    return adjusted_rand(overlaps(first, second))


def best_matching(table: Overlaps) -> Overlaps:
    """The cells, one at most for each label of either side, that hold the most items together."""
    table = table.clustered()
    # A cell as large as all its rivals together is in a best matching; that settles most labels.
    reach = sum(_totals(side, table)[side + 1] for side in (table.first, table.second))
    settled = table.where(3 * table.counts > reach)
    table = table.where(
        ~np.isin(table.first, settled.first) & ~np.isin(table.second, settled.second)
    )
    if len(table.counts):
        table = table.where(_assigned(table))
    return Overlaps(
        np.concatenate([settled.first, table.first]),
        np.concatenate([settled.second, table.second]),
        np.concatenate([settled.counts, table.counts]),
    )


def renamed(labels: Ints, matching: Overlaps) -> Ints:
    """`labels`, the second side of `matching`, under their partners' names; −1 without one."""
    partner = np.full(int(labels.max(initial=0)) + 2, -1)
    partner[matching.second] = matching.first
    return partner[labels]


@stage
def changed(before: Ints, after: Ints, same_names: bool = False) -> Flags:
    """Flag the items that moved. Clusters are matched first, unless labels are `same_names`."""
    if same_names:
        return np.not_equal(before, after)
    moved = renamed(after, best_matching(overlaps(before, after))) != before
    return np.where(before < 0, after >= 0, moved)


@stage
def keep_colours(previous: Ints | None, labels: Ints) -> Ints:
    """A colour slot for each cluster of `labels`, given each item's `previous` slot (−1: none).

    A slot passes to the cluster that took the most of its items; a cluster that is offered several
    takes the one that brings the most. The other clusters get the lowest free slots.
    """
    slots = np.full(int(labels.max(initial=-1)) + 1, -1)
    if previous is not None and len(previous) == len(labels):
        table = overlaps(previous, labels).clustered()
        table = table.where(_largest_of_each(table.first, table.counts))
        table = table.where(_largest_of_each(table.second, table.counts))
        slots[table.second] = table.first
    new = slots < 0
    slots[new] = np.setdiff1d(np.arange(len(slots)), slots)[: new.sum()]
    return slots


def _totals(side: Ints, table: Overlaps) -> Ints:
    """The number of items with each label of one side, starting at label −1."""
    return np.bincount(side + 1, table.counts).astype(np.int64)


def _largest_of_each(groups: Ints, counts: Ints) -> Flags:
    order = np.lexsort((-counts, groups))
    largest = np.zeros(len(order), dtype=bool)
    largest[order] = np.diff(groups[order], prepend=-1) > 0
    return largest


def _assigned(table: Overlaps) -> Flags:
    from scipy import sparse
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    sides = (np.unique(side, return_inverse=True)[1] for side in (table.first, table.second))
    rows, columns = sorted((side.astype(np.int32) for side in sides), key=np.max)
    # The solver must match every row, so each gets a spare column of its own that gains nothing.
    gains = sparse.csr_array((table.counts + 1.0, (rows, columns)))
    gains = sparse.hstack([gains, sparse.eye_array(gains.shape[0])], format="csr")
    partner = min_weight_full_bipartite_matching(gains, maximize=True)[1]
    matched: Flags = partner[rows] == columns
    return matched
