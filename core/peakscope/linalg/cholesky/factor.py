"""Multifrontal Cholesky factorisation of diagonal · I − scale · S.

Such a matrix has no positive entry off its diagonal, so neither has its factor. Solving for a
right-hand side with no negative entry then only ever adds, and the smallest numbers of the
solution are as accurate as the largest.
"""

from dataclasses import dataclass

import numpy as np

from peakscope.linalg.cholesky.fronts import Fronts
from peakscope.linalg.lanes import (
    WIDTH,
    inlined,
    load,
    minus_product,
    repeated,
    store,
    times,
)
from peakscope.linalg.sparse import Sparse, row_product
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import report

# Places in the state, which carries the work over from one call of the kernel to the next.
_FRONT, _PIVOT, _WAITING, _STACK_USED = range(4)
_BATCH = 32  # Rows eliminated in one pass over a front.
_COPYING_COST = 16  # Filling and emptying a front costs as much as eliminating this many rows.
_OPERATIONS_PER_CALL = 2e8


@dataclass(frozen=True, eq=False)
class Factor:
    """The rows of R, where the matrix is RᵀR; each starts with 1 / its diagonal entry."""

    fronts: Fronts
    value: Floats

    def solve(self, panel: Floats) -> None:
        """Replace a panel, whose rows are in the order of `fronts`, by the solution."""
        fronts = self.fronts
        _solve(fronts.pivots, fronts.row_start, fronts.rows, self.value, panel)


def factorise(matrix: Sparse, fronts: Fronts, diagonal: float, scale: float) -> Factor:
    """The factor of diagonal · I − scale · matrix, where diagonal > scale."""
    room = (int(np.diff(fronts.row_start).max()) + 2 * WIDTH) ** 2
    sizes = (int(fronts.value_start[-1]) + WIDTH, room, fronts.stack_size + WIDTH)
    require_memory(8 * sum(sizes), "Factorising this graph", "Use a knn graph with a smaller k.")
    value, block, stack = (np.zeros(size) for size in sizes)
    count, pattern = len(fronts.pivots), matrix.pattern
    state, waiting = np.zeros(_STACK_USED + 1, np.int64), np.empty(count, np.int64)
    position = np.empty(pattern.size, np.int64)
    entries = (pattern.start, pattern.index, matrix.value, fronts.order, fronts.rank)
    shape = (fronts.pivots, fronts.parent, fronts.row_start, fronts.rows, fronts.value_start)
    while state[_FRONT] < count:
        done = fronts.rows[fronts.row_start[state[_FRONT]] + state[_PIVOT]]
        report("Factorising the graph", done / pattern.size)
        _advance(entries, shape, diagonal, scale, block, stack, waiting, position, state, value)
    return Factor(fronts, value)


@kernel()
def _advance(
    entries: tuple[Ints, Ints, Floats, Ints, Ints],
    shape: tuple[Ints, Ints, Ints, Ints, Ints],
    diagonal: float,
    scale: float,
    block: Floats,
    stack: Floats,
    waiting: Ints,
    position: Ints,
    state: Ints,
    factor: Floats,
) -> None:
    """Carry on from `state` for a few milliseconds. `block` holds a front's upper triangle."""
    start, index, value, order, rank = entries
    pivots, parent, row_start, rows, value_start = shape
    front, pivot, top, used = state[_FRONT], state[_PIVOT], state[_WAITING], state[_STACK_USED]
    operations, local = 0, np.empty(int(np.sqrt(len(block))), np.uint64)
    while front < len(pivots) and operations < _OPERATIONS_PER_CALL:
        base, size = row_start[front], row_start[front + 1] - row_start[front]
        stride = (size + 2 * WIDTH - 1) // WIDTH * WIDTH
        if pivot == 0:
            for i in range(size):
                position[rows[base + i]] = i
                for j in range(i - i % WIDTH, size, WIDTH):
                    store(block, i * stride + j, repeated(0.0))
            for i in range(pivots[front]):
                place = rows[base + i]
                block[i * stride + i] = diagonal
                for entry in range(start[order[place]], start[order[place] + 1]):
                    if rank[index[entry]] >= place:
                        block[i * stride + position[rank[index[entry]]]] -= scale * value[entry]
            while top and parent[waiting[top - 1]] == front:
                top -= 1
                child = waiting[top]
                first = row_start[child] + pivots[child]
                count = row_start[child + 1] - first
                for i in range(count):
                    local[i] = position[rows[first + i]]
                used -= count * (count + 1) // 2
                _add_child(block, stride, local, count, stack, used)
        stop = min(pivot + _BATCH, pivots[front])
        # Rounding cannot take a true pivot below the matrix's least eigenvalue.
        _eliminate(block, stride, size, pivot, stop, diagonal - scale)
        operations += (stop - pivot + _COPYING_COST) * size * size // 2
        pivot = stop
        if pivot == pivots[front]:
            _pack(block, stride, size, 0, pivot, factor, value_start[front])
            used = _pack(block, stride, size, pivot, size, stack, used)
            waiting[top] = front
            front, pivot, top = front + 1, 0, top + 1
    state[_FRONT], state[_PIVOT], state[_WAITING], state[_STACK_USED] = front, pivot, top, used


@inlined
def _add_child(block: Floats, stride: int, local: Ints, count: int, stack: Floats, at: int) -> None:
    for i in range(count):
        row = local[i] * np.uint64(stride)
        for j in range(i, count):
            block[row + local[np.uint64(j)]] += stack[np.uint64(at + j - i)]
        at += count - i


@inlined
def _pack(
    block: Floats, stride: int, size: int, first: int, stop: int, out: Floats, at: int
) -> int:
    """Copy rows first … stop − 1 of the triangle. Overwrites up to seven numbers more."""
    for i in range(first, stop):
        for j in range(0, size - i, WIDTH):
            store(out, at + j, load(block, i * stride + i + j))
        at += size - i
    return at


@inlined
def _eliminate(block: Floats, stride: int, size: int, first: int, stop: int, least: float) -> None:
    """Turn rows first … stop − 1 into rows of the factor, and take them out of the later rows."""
    for i in range(first, stop):
        for j in range(i - i % WIDTH, size, WIDTH):
            total = load(block, i * stride + j)
            for at in range(first * stride, i * stride, stride):
                total = minus_product(
                    total, repeated(block[np.uint64(at + i)]), load(block, at + j)
                )
            store(block, i * stride + j, total)
        inverse = 1 / np.sqrt(max(block[i * stride + i], least))
        for j in range(i - i % WIDTH, size, WIDTH):
            store(block, i * stride + j, times(repeated(inverse), load(block, i * stride + j)))
        block[i * stride + i] = inverse
    for i in range(stop, size, 4):  # Four rows at a time, so that each load serves four sums.
        for j in range(i - i % WIDTH, size, WIDTH):
            to = i * stride + j
            a, b = load(block, to), load(block, to + stride)
            c, d = load(block, to + 2 * stride), load(block, to + 3 * stride)
            for k in range(first, stop):
                at, lanes = k * stride + i, load(block, k * stride + j)
                a = minus_product(a, repeated(block[np.uint64(at)]), lanes)
                b = minus_product(b, repeated(block[np.uint64(at + 1)]), lanes)
                c = minus_product(c, repeated(block[np.uint64(at + 2)]), lanes)
                d = minus_product(d, repeated(block[np.uint64(at + 3)]), lanes)
            store(block, to, a)
            store(block, to + stride, b)
            store(block, to + 2 * stride, c)
            store(block, to + 3 * stride, d)


@kernel()
def _solve(pivots: Ints, row_start: Ints, rows: Ints, factor: Floats, x: Floats) -> None:
    at = place = 0
    for front in range(len(pivots)):
        stop = row_start[front + 1]
        for first in range(row_start[front], row_start[front] + pivots[front]):
            size = 0.0
            for lane in range(WIDTH):
                size += abs(x[place, lane])
            if size:  # Labels are few, so on the way forward most of their rows are zero.
                own = times(repeated(factor[at]), load(x, WIDTH * place))
                store(x, WIDTH * place, own)
                for j in range(1, stop - first):
                    to, entry = WIDTH * rows[np.uint64(first + j)], factor[np.uint64(at + j)]
                    store(x, to, minus_product(load(x, to), repeated(entry), own))
            at, place = at + stop - first, place + 1
    for front in range(len(pivots) - 1, -1, -1):
        stop = row_start[front + 1]
        for first in range(row_start[front] + pivots[front] - 1, row_start[front] - 1, -1):
            at, place = at - (stop - first), place - 1
            later = row_product(rows, first + 1, factor, at + 1, stop - first - 1, x)
            own = minus_product(load(x, WIDTH * place), repeated(1.0), later)
            store(x, WIDTH * place, times(repeated(factor[at]), own))
