"""Equal rows. Searching and summing over one of each is faster, and treats the copies alike."""

from dataclasses import dataclass

import numpy as np
from numpy import uint64

from peakscope.geometry.metric import MetricSpace
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False)
class Distinct:
    """The distinct points, in order of first appearance.

    Attributes
    ----------
    space : those points; the original space itself if no row repeats.
    rows : the row at which each first appears.
    counts : how many rows equal each.
    inverse : for each original row, its distinct point.
    """

    space: MetricSpace
    rows: Ints
    counts: Ints
    inverse: Ints

    def original_rows(self, points: Ints) -> Ints:
        """The first rows of `points`; −1 stays −1."""
        return np.where(points < 0, -1, self.rows[points])


@stage
def distinct_points(space: MetricSpace) -> Distinct:
    table = np.full(2 << space.size.bit_length(), -1, np.int32)
    rows, inverse = np.empty((2, space.size), np.int64)
    # Adding zero turns −0 into 0, after which equal numbers have equal bits.
    count = _number_rows((space.points + 0.0).view(np.uint64), table, rows, inverse)
    rows = rows[:count]
    kept = space if count == space.size else space.subset(rows)
    return Distinct(kept, rows, np.bincount(inverse), inverse)


@kernel()
def _number_rows(bits: Floats, table: Ints, rows: Ints, inverse: Ints) -> int:
    count = 0
    for row in range(len(bits)):  # A loop of its own lets the next one overlap its cache misses.
        mixed = uint64(0)
        for axis in range(bits.shape[1]):
            mixed ^= bits[row, axis]
            mixed = (mixed ^ (mixed >> uint64(32))) * uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ (mixed >> uint64(29))) * uint64(0xBF58476D1CE4E5B9)
        inverse[row] = mixed >> uint64(32)
    for row in range(len(bits)):
        slot = inverse[row] & (len(table) - 1)
        while table[slot] >= 0:
            twin, axis = rows[table[slot]], 0
            while axis < bits.shape[1] and bits[twin, axis] == bits[row, axis]:
                axis += 1
            if axis == bits.shape[1]:
                break
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot], rows[count] = count, row
            count += 1
        inverse[row] = table[slot]
    return count
