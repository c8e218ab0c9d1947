"""A symmetric sparse matrix, renumbered so that linked rows lie close in memory."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from peakscope.linalg.lanes import (
    WIDTH,
    inlined,
    load,
    plus_product,
    repeated,
    store,
    times,
)
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.workers import in_parallel

_ENTRIES_PER_PIECE = 600_000


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where the entries are. Row i here is row `order[i]` of the original.

    Attributes
    ----------
    start, index : row i has entries in the columns `index[start[i]:start[i + 1]]`.
    component : the connected component of each row; each is one run of rows.
    width : the most rows at one number of steps from a component's first row.
    """

    order: Ints
    start: Ints
    index: Ints
    component: Ints
    width: int

    @property
    def size(self) -> int:
        return len(self.order)

    def restore(self, rows: Any) -> Any:
        """`rows` in the original order."""
        restored = np.empty_like(rows)
        restored[self.order] = rows
        return restored


@dataclass(frozen=True, eq=False)
class Sparse:
    """A matrix with no negative entry, and eigenvalues within [−1, 1]."""

    pattern: Pattern
    value: Floats

    def combine(
        self, scale: float, x: Floats, shift: float, y: Floats, keep: float, out: Floats
    ) -> None:
        """out = scale · S x + shift · x + keep · y, on panels. `out` may be `y`."""
        entries = (self.pattern.start, self.pattern.index, self.value)
        work = partial(_combine, *entries, scale, x, shift, y, keep, out)
        pieces = 1 + len(self.value) // _ENTRIES_PER_PIECE
        in_parallel("Multiplying by the graph", len(x), work, -(-len(x) // pieces))

    def to_scipy(self) -> Any:
        from scipy.sparse import csr_array

        shape = (self.pattern.size,) * 2
        # SciPy gives both index arrays one type, so a wide `start` would cost a copy of `index`.
        start = self.pattern.start.astype(np.int32 if len(self.value) < 2**31 else np.int64)
        return csr_array((self.value, self.pattern.index, start), shape=shape)


def pattern_of(start: Ints, index: Ints) -> Pattern:
    """The breadth-first renumbering of symmetric compressed rows (int64 start, int32 index)."""
    size = len(start) - 1
    order, component, rank = np.empty(size, np.int64), np.empty(size, np.int64), np.full(size, -1)
    new_start, new_index = np.zeros_like(start), np.empty_like(index)
    width = _renumber(start, index, order, rank, component, new_start, new_index)
    return Pattern(order, new_start, new_index, component, width)


def sparse_of(pattern: Pattern, start: Ints, index: Ints, value: Floats, scale: Floats) -> Sparse:
    """diag(scale) · the original matrix · diag(scale), in the numbering of `pattern`."""
    moved = np.empty_like(value)
    _move_scaled(pattern.order, start, index, value, scale, moved)
    return Sparse(pattern, moved)


@kernel()
def _renumber(
    start: Ints,
    index: Ints,
    order: Ints,
    rank: Ints,
    component: Ints,
    new_start: Ints,
    new_index: Ints,
) -> int:
    seen = done = filled = width = components = 0
    for seed in range(len(order)):
        if rank[seed] >= 0:
            continue
        order[seen], rank[seed] = seed, seen
        seen += 1
        while done < seen:
            level_end = seen
            width = max(width, level_end - done)
            for place in range(done, level_end):
                row = order[place]
                for entry in range(start[row], start[row + 1]):
                    other = index[entry]
                    if rank[other] < 0:
                        order[seen], rank[other] = other, seen
                        seen += 1
                    new_index[filled] = rank[other]
                    filled += 1
                component[place], new_start[place + 1] = components, filled
            done = level_end
        components += 1
    return width


@kernel()
def _move_scaled(
    order: Ints, start: Ints, index: Ints, value: Floats, scale: Floats, moved: Floats
) -> None:
    filled = 0
    for row in order:
        for entry in range(start[row], start[row + 1]):
            moved[filled] = value[entry] * (scale[row] * scale[index[entry]])
            filled += 1


@inlined
def row_product(index: Ints, first: int, value: Floats, at: int, count: int, x: Floats) -> Any:
    """Σ value[at + j] · x[index[first + j]] over j < count."""
    # With two sums, the processor need not wait for one addition before it starts the next.
    even = odd = repeated(0.0)
    for pair in range(count // 2):
        # Unsigned subscripts spare numba its check for negative ones.
        i, v = first + 2 * pair, at + 2 * pair
        lanes = load(x, WIDTH * index[np.uint64(i)])
        even = plus_product(even, repeated(value[np.uint64(v)]), lanes)
        lanes = load(x, WIDTH * index[np.uint64(i + 1)])
        odd = plus_product(odd, repeated(value[np.uint64(v + 1)]), lanes)
    if count % 2:
        lanes = load(x, WIDTH * index[np.uint64(first + count - 1)])
        even = plus_product(even, repeated(value[np.uint64(at + count - 1)]), lanes)
    return plus_product(even, repeated(1.0), odd)


@kernel()
def _combine(
    start: Ints,
    index: Ints,
    value: Floats,
    scale: float,
    x: Floats,
    shift: float,
    y: Floats,
    keep: float,
    out: Floats,
    first_row: int,
    stop_row: int,
) -> None:
    for row in range(first_row, stop_row):
        first, count = start[row], start[row + 1] - start[row]
        total = times(repeated(scale), row_product(index, first, value, first, count, x))
        total = plus_product(total, repeated(shift), load(x, WIDTH * row))
        store(out, WIDTH * row, plus_product(total, repeated(keep), load(y, WIDTH * row)))
