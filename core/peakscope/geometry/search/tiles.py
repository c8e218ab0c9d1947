"""Distances a tile at a time: the route for many dimensions and for a given matrix.

A tile holds lower bounds on raw distances, from one matrix product. They are tight enough to
settle nearly every comparison, and the few that remain are measured exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.metric import MANHATTAN, PRECOMPUTED, MetricSpace
from peakscope.geometry.search.tree import halved_spans, kd_tree
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.progress import as_part
from peakscope.runtime.workers import in_parallel, serial_blas

_BLOCK_SIZE = 720
RELATIVE_SLACK = 1e-6
"""A scaled raw distance is at most bound · (1 + RELATIVE_SLACK) + 2 · (both points' slack)."""


@dataclass(frozen=True, eq=False)
class Block:
    """Points ready to be the rows of a tile. `place` is where they are in `Tiles.order`."""

    place: slice
    operand: Floats
    slack: Floats


class Tiles:
    """The points in blocks of near ones. Bounds are in units of 1 / `scale` raw distances."""

    def __init__(self, space: MetricSpace, dtype: type[np.floating] = np.float32, reach: float = 0):
        """`reach` is the largest coordinate among the points to be compared with these."""
        self.space, self._dtype = space, dtype
        self.order: Ints
        self.boxes: Floats
        largest = max(space.points.max(), -space.points.min(), reach)
        # A power of two scales exactly, and this one keeps squares within float32.
        self._stretch = 2.0 ** (40 - int(np.frexp(largest)[1]))
        self.scale = self._stretch ** (1 if space.code in (MANHATTAN, PRECOMPUTED) else 2)
        if space.code == PRECOMPUTED:
            count = 1 << ((space.size - 1) // _BLOCK_SIZE).bit_length()
            self.order, points = np.arange(space.size), space.points
            spans, self.boxes = halved_spans(space.size, count)[count:], np.zeros((count, 2))
        else:
            tree = kd_tree(space, _BLOCK_SIZE)
            self.order, points = tree.order, tree.points
            spans, self.boxes = tree.spans[tree.leaves :], tree.boxes[tree.leaves :]
            self._centre = np.median(points[:: 1 + len(points) // 128], axis=0)

        def prepare(block: int, _: int) -> tuple[Block, Floats]:
            place = slice(*map(int, spans[block]))
            rows = self.block_of(points[place], place)
            return rows, self._as_columns(rows.operand)

        grain = 1 if points.size > 2**18 else len(spans)
        parts = in_parallel(
            "Preparing", len(spans), lambda a, b: [prepare(i, b) for i in range(a, b)], grain
        )
        self.blocks, self._columns = zip(*(pair for part in parts for pair in part), strict=True)

    def block_of(self, points: Floats, place: slice) -> Block:
        if self.space.code == PRECOMPUTED:
            return Block(place, points, np.full(len(points), 1e-30))
        width = points.shape[1]
        # Rounding the coordinates, then a sum of `width` terms in any order, errs by less.
        error = (width + 8) * float(np.finfo(self._dtype).eps)
        manhattan = self.space.code == MANHATTAN
        operand = np.zeros((len(points), width + (-width % 4 + 1 if manhattan else 2)), self._dtype)
        moved = operand[:, :width]
        np.multiply(points - self._centre, self._stretch, out=moved, casting="same_kind")
        if manhattan:
            slack = error * np.abs(moved).sum(axis=1, dtype=np.float64) + 1e-30
            operand[:, -1] = -slack
        else:
            squares = np.einsum("ij,ij->i", moved, moved, dtype=np.float64)
            slack = 1.5 * error * squares + 1e-30
            operand[:, -2], operand[:, -1] = squares - slack, 1
        return Block(place, operand, slack)

    def _as_columns(self, operand: Floats) -> Floats:
        if self.space.code == PRECOMPUTED:
            return operand
        if self.space.code == MANHATTAN:
            return np.ascontiguousarray(operand.T)
        columns = -2 * operand
        columns[:, -2], columns[:, -1] = 1, operand[:, -2]
        return columns.T

    def bounds(self, rows: Block, column: int) -> Floats:
        """A new tile of lower bounds from `rows` to the block numbered `column`."""
        columns: Floats = self._columns[column]
        if self.space.code == PRECOMPUTED:
            shrunk = self.scale * (1 - 2 * float(np.finfo(self._dtype).eps))
            return (rows.operand[:, self.blocks[column].place] * shrunk).astype(self._dtype)
        if self.space.code == MANHATTAN:
            tile = np.empty((len(rows.operand), columns.shape[1]), self._dtype)
            _manhattan(rows.operand, columns, tile)
            return tile
        return rows.operand @ columns

    def box_of(self, points: Floats) -> Floats:
        if self.space.code == PRECOMPUTED:
            return np.zeros(2)
        return np.concatenate([points.min(axis=0), points.max(axis=0)])

    def gaps(self, first: Floats, second: Floats) -> Floats:
        """The least scaled raw distance between two boxes."""
        width = first.shape[-1] // 2
        gap = np.maximum(first[..., :width] - second[..., width:], 0)
        gap = np.maximum(second[..., :width] - first[..., width:], gap) * (1 - 1e-12)
        total: Floats = (gap if self.space.code == MANHATTAN else gap * gap).sum(axis=-1)
        return total * self.scale

    def each_pair(
        self, task: str, wanted: Callable[[Ints, Ints], Flags], work: Callable[[int, int], None]
    ) -> None:
        """Call `work(i, j)` once for each wanted pair of blocks, i ≤ j, near blocks first.

        A block is in one pair a round, so `work` may write to what belongs to either without a
        lock, and always does so in the same order.
        """
        count = len(self.blocks)
        with serial_blas():
            for turn in range(count):
                first = np.flatnonzero(np.arange(count) <= np.arange(count) ^ turn)
                chosen = first[wanted(first, first ^ turn)].tolist()

                def some(
                    start: int, stop: int, chosen: list[int] = chosen, turn: int = turn
                ) -> None:
                    for block in chosen[start:stop]:
                        work(block, block ^ turn)

                with as_part(task, turn, count):
                    in_parallel(task, len(chosen), some, 1 + len(chosen) // 16)


@kernel()
def _manhattan(rows: Floats, columns: Floats, tile: Floats) -> None:
    """The last feature holds each point's share of the bound; the rest come in fours."""
    last = len(columns) - 1
    for first in range(0, len(rows), 8):  # These rows of the tile stay in the fastest cache.
        stop = min(first + 8, len(rows))
        for i in range(first, stop):
            for j in range(tile.shape[1]):
                tile[i, j] = rows[i, last] + columns[last, j]
        for axis in range(0, last, 4):
            for i in range(first, stop):
                a, b = rows[i, axis], rows[i, axis + 1]
                c, d = rows[i, axis + 2], rows[i, axis + 3]
                for j in range(tile.shape[1]):
                    tile[i, j] += (abs(a - columns[axis, j]) + abs(b - columns[axis + 1, j])) + (
                        abs(c - columns[axis + 2, j]) + abs(d - columns[axis + 3, j])
                    )
