"""The order in which to eliminate a sparse matrix's rows, so that its factor stays sparse.

This is approximate minimum degree (Amestoy, Davis & Duff, SIAM J. Matrix Anal. Appl. 17, 1996).
Eliminating a row joins its neighbours in a *clique*, which is kept as a list, not as edges. Rows
with the same neighbours merge into one of greater weight. The search gives up as soon as the
factor proves too costly, which no library's ordering offers.
"""

from dataclasses import dataclass

import numpy as np

from peakscope.linalg.lanes import inlined
from peakscope.linalg.sparse import Pattern
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.progress import report

# Columns of the table of rows. A row's list holds its cliques, then its other neighbours.
_WEIGHT, _MARK, _DEGREE, _CLIQUES, _LENGTH, _NEXT, _PREVIOUS, _OWNER = range(8)
# Columns of the table of cliques, one for each step. _OUTSIDE is valid while _SEEN is the step.
_PARENT, _SEEN, _OUTSIDE, _SIZE, _FIRST, _STOP, _PIVOT = range(7)
# Places in the tally, which carries the search over from one call of the kernel to the next.
_STEPS, _ELIMINATED, _POOL_USED, _SCANNED, _OPERATIONS = range(5)
_SCANS_PER_CALL = 2e7
_OPERATIONS_PER_SCAN = 4  # Reading one entry of a list takes as long as this many multiplications.
_FIRST_POOL_PER_ROW = 16  # The pool holds the cliques' members, and doubles when it is full.
_HASH_BUCKETS = 4093  # A prime, small enough for the buckets to stay in the processor's cache.


@dataclass(frozen=True, eq=False)
class Elimination:
    """Row i goes at `step[i]`, leaving `border[step]` rows linked, until `parent[step]` (or −1)."""

    step: Ints
    border: Ints
    parent: Ints


def eliminate(pattern: Pattern, max_operations: float) -> Elimination | None:
    """A cheap order, or None if factorising would take more multiplications than allowed."""
    size = pattern.size
    rows, cliques = (np.full((size, last + 1), -1, np.int32) for last in (_OWNER, _PIVOT))
    rows[:, _WEIGHT], rows[:, _CLIQUES] = 1, 0
    rows[:, _LENGTH] = rows[:, _DEGREE] = np.diff(pattern.start)
    heads, buckets = np.full(size + 1, -1, np.int32), np.full(size, -1, np.int32)
    lists, pool = pattern.index.copy(), np.empty(_FIRST_POOL_PER_ROW * size, np.int32)
    tally = np.zeros(_OPERATIONS + 1)
    _enlist_all(rows, heads)
    while tally[_ELIMINATED] < size:
        report("Ordering the graph", tally[_ELIMINATED] / size)
        if tally[_POOL_USED] + size > len(pool):
            pool = np.concatenate([pool, np.empty_like(pool)])
        _advance(pattern.start, lists, pool, rows, cliques, heads, buckets, tally, max_operations)
        # Rows linked to nearly all others make the search itself slow.
        if max(tally[_OPERATIONS], _OPERATIONS_PER_SCAN * tally[_SCANNED]) > max_operations:
            return None
    steps = int(tally[_STEPS])
    owner = np.where(rows[:, _OWNER] < 0, np.arange(size), rows[:, _OWNER])
    while not np.array_equal(above := owner[owner], owner):
        owner = above
    step = np.empty(size, np.int64)
    step[cliques[:steps, _PIVOT]] = np.arange(steps)
    border, parent = (cliques[:steps, column].astype(np.int64) for column in (_SIZE, _PARENT))
    return Elimination(step[owner], border, parent)


@inlined
def _enlist(rows: Ints, heads: Ints, row: int) -> None:
    first = heads[rows[row, _DEGREE]]
    rows[row, _NEXT], rows[row, _PREVIOUS] = first, -1
    if first >= 0:
        rows[first, _PREVIOUS] = row
    heads[rows[row, _DEGREE]] = row


@inlined
def _delist(rows: Ints, heads: Ints, row: int) -> None:
    before, after = rows[row, _PREVIOUS], rows[row, _NEXT]
    if after >= 0:
        rows[after, _PREVIOUS] = before
    if before >= 0:
        rows[before, _NEXT] = after
    else:
        heads[rows[row, _DEGREE]] = after


@kernel()
def _enlist_all(rows: Ints, heads: Ints) -> None:
    for row in range(len(rows)):
        _enlist(rows, heads, row)


@kernel()
def _advance(
    start: Ints,
    lists: Ints,
    pool: Ints,
    rows: Ints,
    cliques: Ints,
    heads: Ints,
    buckets: Ints,
    tally: Floats,
    max_operations: float,
) -> None:
    """Eliminate rows of least degree until the pool is full or it is time to report."""
    size, least, pause = len(rows), 0, tally[_SCANNED] + _SCANS_PER_CALL
    step, eliminated, used = int(tally[_STEPS]), int(tally[_ELIMINATED]), int(tally[_POOL_USED])
    stamps, stamp = np.zeros(2 * size, np.int64), 0
    while eliminated < size and used + size <= len(pool):
        if tally[_SCANNED] > pause or tally[_OPERATIONS] > max_operations:
            break
        while heads[least] < 0:
            least += 1
        pivot = heads[least]
        _delist(rows, heads, pivot)
        pivots, rows[pivot, _WEIGHT] = rows[pivot, _WEIGHT], 0
        first = used
        used = _gather(start, lists, pool, rows, cliques, heads, pivot, step, used)
        members = pool[first:used]
        tally[_SCANNED] += _measure_overlaps(start, lists, members, rows, cliques, step)
        pivots += _prune(start, lists, members, rows, cliques, buckets, pivot, step)
        stamp = _merge_twins(start, lists, members, rows, buckets, stamps, stamp)
        eliminated += pivots
        used, border = first, 0
        for row in members:
            if rows[row, _WEIGHT]:
                pool[used] = row
                used += 1
                border += rows[row, _WEIGHT]
        for row in pool[first:used]:
            degree = min(rows[row, _DEGREE] + border, size - eliminated) - rows[row, _WEIGHT]
            rows[row, _DEGREE], least = degree, min(least, degree)
            _enlist(rows, heads, row)
        cliques[step, _FIRST], cliques[step, _STOP] = first, used
        cliques[step, _SIZE], cliques[step, _PIVOT] = border, pivot
        tally[_OPERATIONS] += (float(border + pivots) ** 3 - float(border) ** 3) / 6
        step += 1
    tally[_STEPS], tally[_ELIMINATED], tally[_POOL_USED] = step, eliminated, used


@kernel()
def _gather(
    start: Ints,
    lists: Ints,
    pool: Ints,
    rows: Ints,
    cliques: Ints,
    heads: Ints,
    pivot: int,
    step: int,
    used: int,
) -> int:
    """Append the pivot's neighbours to the pool: the new clique, which absorbs the pivot's own."""
    base = start[pivot]
    for place in range(rows[pivot, _CLIQUES] + 1):
        if place < rows[pivot, _CLIQUES]:
            clique = lists[base + place]
            cliques[clique, _PARENT] = step
            found = pool[cliques[clique, _FIRST] : cliques[clique, _STOP]]
        else:
            found = lists[base + place : base + rows[pivot, _LENGTH]]
        for row in found:
            if rows[row, _WEIGHT] and rows[row, _MARK] != step:
                rows[row, _MARK], pool[used] = step, row
                used += 1
                _delist(rows, heads, row)
    return used


@kernel()
def _measure_overlaps(
    start: Ints, lists: Ints, members: Ints, rows: Ints, cliques: Ints, step: int
) -> int:
    """Find how much of each clique that touches the new one lies outside it."""
    scanned = 0
    for row in members:
        scanned += rows[row, _LENGTH]
        for place in range(start[row], start[row] + rows[row, _CLIQUES]):
            clique = lists[place]
            if cliques[clique, _SEEN] != step:
                cliques[clique, _SEEN], cliques[clique, _OUTSIDE] = step, cliques[clique, _SIZE]
            cliques[clique, _OUTSIDE] -= rows[row, _WEIGHT]
    return scanned


@kernel()
def _prune(
    start: Ints,
    lists: Ints,
    members: Ints,
    rows: Ints,
    cliques: Ints,
    buckets: Ints,
    pivot: int,
    step: int,
) -> int:
    """Drop from the members' lists what the new clique covers; count rows that go with the pivot.

    The others are hashed into `buckets`, through the links that the degree lists are not using.
    """
    along = 0
    for row in members:
        base = kept = start[row]
        outside = key = 0
        for place in range(base, base + rows[row, _CLIQUES]):
            clique = lists[place]
            if cliques[clique, _PARENT] >= 0:
                continue
            if cliques[clique, _OUTSIDE] == 0:
                cliques[clique, _PARENT] = step
            else:
                lists[kept] = clique
                kept, key, outside = kept + 1, key + clique, outside + cliques[clique, _OUTSIDE]
        after_cliques = kept
        for place in range(base + rows[row, _CLIQUES], base + rows[row, _LENGTH]):
            other = lists[place]
            if rows[other, _WEIGHT] and rows[other, _MARK] != step:
                lists[kept] = other
                kept, key, outside = kept + 1, key + other, outside + rows[other, _WEIGHT]
        if outside == 0:
            along += rows[row, _WEIGHT]
            rows[row, _WEIGHT], rows[row, _OWNER] = 0, pivot
            continue
        # There is room: the list has lost the pivot, or a clique that held it.
        lists[kept] = lists[after_cliques]
        lists[after_cliques] = step
        rows[row, _CLIQUES], rows[row, _LENGTH] = after_cliques + 1 - base, kept + 1 - base
        rows[row, _DEGREE] = min(rows[row, _DEGREE], outside)
        bucket = key % min(len(buckets), _HASH_BUCKETS)
        rows[row, _PREVIOUS], rows[row, _NEXT] = bucket, buckets[bucket]
        buckets[bucket] = row
    return along


@kernel()
def _merge_twins(
    start: Ints, lists: Ints, members: Ints, rows: Ints, buckets: Ints, stamps: Ints, stamp: int
) -> int:
    """Merge members whose lists are equal, and empty the buckets."""
    for member in members:
        if not rows[member, _WEIGHT]:
            continue
        row = buckets[rows[member, _PREVIOUS]]
        buckets[rows[member, _PREVIOUS]] = -1
        while row >= 0 and rows[row, _NEXT] >= 0:
            count, length = rows[row, _CLIQUES], rows[row, _LENGTH]
            stamp += 1
            for place in range(length):
                stamps[2 * lists[start[row] + place] + (place < count)] = stamp
            last, other = row, rows[row, _NEXT]
            while other >= 0:
                place = 0
                if rows[other, _LENGTH] == length and rows[other, _CLIQUES] == count:
                    while (
                        place < length
                        and stamps[2 * lists[start[other] + place] + (place < count)] == stamp
                    ):
                        place += 1
                if place == length:
                    rows[row, _WEIGHT] += rows[other, _WEIGHT]
                    rows[other, _WEIGHT], rows[other, _OWNER] = 0, row
                    rows[last, _NEXT] = rows[other, _NEXT]
                else:
                    last = other
                other = rows[other, _NEXT]
            row = rows[row, _NEXT]
    return stamp
