"""The two inner loops of `gridding`, with a whole line of the window held in vector registers.

Written as numba loops they reload that line for every row and test the arrays for overlap, and
take half as long again. Both are callable from kernels only. Their arguments are the grid, the
flat index of the square's corner in it, the windows (rows 1 and 2 weigh the square's rows and
columns) and a factor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WINDOW = 32
_LINE = ir.VectorType(ir.DoubleType(), WINDOW)


class _Square:
    """Emits the instructions that reach a WINDOW × WINDOW square of the grid."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        grid, self._windows = (
            context.make_array(signature.args[at])(context, builder, values[at]) for at in (0, 2)
        )
        self._builder, self._factor = builder, values[3]
        self._corner = builder.gep(grid.data, [values[1]])
        self._row_length = builder.extract_value(grid.shape, 2)
        self._across = builder.gep(self._windows.data, [cgutils.intp_t(2 * WINDOW)])

    def rows(self) -> Any:
        return cgutils.for_range(self._builder, cgutils.intp_t(WINDOW))

    def column_weights(self) -> Any:
        return self._builder.load(self._builder.bitcast(self._across, _LINE.as_pointer()), align=8)

    def line_at(self, row: Any) -> Any:
        first = self._builder.gep(self._corner, [self._builder.mul(row, self._row_length)])
        return self._builder.bitcast(first, _LINE.as_pointer())

    def add_weighted(self, target: Any, row: Any, line: Any) -> None:
        """target += factor · the weight of `row` · line."""
        builder = self._builder
        at = builder.gep(self._windows.data, [builder.add(row, cgutils.intp_t(WINDOW))])
        weight = builder.fmul(builder.load(at), self._factor)
        one = builder.insert_element(_LINE(None), weight, cgutils.int32_t(0))
        every = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, WINDOW)(None))
        scaled = builder.fmul(every, line, flags=["contract"])
        total = builder.fadd(builder.load(target, align=8), scaled, flags=["contract"])
        builder.store(total, target, align=8)


@intrinsic  # type: ignore[untyped-decorator]
def spread_square(_: Any, grid: Any, corner: Any, windows: Any, factor: Any) -> Any:
    """square += factor · outer(windows[1], windows[2])."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        square = _Square(context, builder, signature, values)
        weights = square.column_weights()
        with square.rows() as loop:
            square.add_weighted(square.line_at(loop.index), loop.index, weights)

    return types.void(grid, types.intp, windows, types.float64), generate


@intrinsic  # type: ignore[untyped-decorator]
def read_square(_: Any, grid: Any, corner: Any, windows: Any, factor: Any) -> Any:
    """factor · windows[1] @ square @ windows[2]."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        square = _Square(context, builder, signature, values)
        sums = cgutils.alloca_once_value(builder, _LINE(None))
        with square.rows() as loop:
            square.add_weighted(sums, loop.index, builder.load(square.line_at(loop.index), align=8))
        terms, count = builder.fmul(builder.load(sums), square.column_weights()), WINDOW
        while count := count // 2:
            lanes = ir.VectorType(cgutils.int32_t, count)
            halves = (lanes(list(range(start, start + count))) for start in (0, count))
            terms = builder.fadd(*(builder.shuffle_vector(terms, terms, half) for half in halves))
        return builder.extract_element(terms, cgutils.int32_t(0))

    return types.float64(grid, types.intp, windows, types.float64), generate
