"""Selecting and sorting inside kernels, where numba's own routines are slow to run and compile.

Hot loops index with unsigned integers, which spares numba's test for negative indices.
"""

from numpy import uint64

from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel, signed


@kernel()
def select(values: Floats, rows: Ints, start: int, stop: int, place: int) -> None:
    """Rearrange both so that `values[place]` is what sorting `start:stop` would put there."""
    chance = 1
    while stop - start > 1:
        chance = (chance * 48271) % 2147483647
        third = (stop - start) // 3
        at = start + chance % (third + 1)
        a, b, c = values[at], values[at + third], values[min(at + 2 * third, stop - 1)]
        pivot = max(min(a, b), min(max(a, b), c))
        # If nothing is below the pivot, a second pass sets aside the values equal to it.
        for equal_too in range(2):
            split = uint64(start)
            for i in range(uint64(start), uint64(stop)):
                value, row = values[i], rows[i]
                values[i], rows[i] = values[split], rows[split]
                values[split], rows[split] = value, row
                split += uint64(value <= pivot if equal_too else value < pivot)
            if split > uint64(start):
                break
        boundary = signed(split)
        if place >= boundary:
            start = boundary
        elif equal_too:
            return
        else:
            stop = boundary


@kernel(inline="always")
def insert(distance: Floats, index: Ints, last: int, value: float, row: int) -> None:
    """Put (value, row) in order among the sorted entries before `last`, which is overwritten."""
    at = uint64(last)
    while at > 0:
        before = at - uint64(1)
        if distance[before] < value or (distance[before] == value and index[before] < row):
            break
        distance[at], index[at] = distance[before], index[before]
        at = before
    distance[at], index[at] = value, row


@kernel()
def sort_nearest(
    distance: Floats, index: Ints, count: int, spare: Floats, spare_index: Ints, tally: Ints
) -> None:
    """Sort the first `count` by distance, then index. `tally` needs 2 · count + 2 places.

    Distances to neighbours are spread evenly enough for buckets to leave little to insertion.
    """
    low, high = distance[0], distance[0]
    for i in range(count):
        if distance[i] < low:
            low = distance[i]
        if distance[i] > high:
            high = distance[i]
    scale = 2 * count / (high - low + 1e-300)
    for bucket in range(2 * count + 2):
        tally[bucket] = 0
    for i in range(count):
        tally[uint64(int((distance[i] - low) * scale) + 1)] += 1
    passed = 0
    for bucket in range(2 * count + 2):
        passed += tally[bucket]
        tally[bucket] = passed
    for i in range(count):
        own = uint64(int((distance[i] - low) * scale))
        at = uint64(tally[own])
        tally[own] += 1
        spare[at], spare_index[at] = distance[i], index[i]
    # Carrying the largest so far forward settles most shared buckets without a branch to miss.
    carried = uint64(0)
    for i in range(count - 1):
        following = uint64(i + 1)
        change = (carried ^ following) * uint64(spare[carried] > spare[following])
        placed, carried = carried ^ change, following ^ change
        insert(distance, index, i, spare[placed], spare_index[placed])
    if count:
        insert(distance, index, count - 1, spare[carried], spare_index[carried])
