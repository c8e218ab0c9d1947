"""Eight numbers at a time, for kernels.

A sparse matrix is applied to a *panel* of eight columns at once, so that each index that is read
pays for a whole cache line of arithmetic. numba does not vectorise so short a loop by itself;
LLVM fits these vectors to whatever registers the processor has.

`load` and `store` go through raw pointers. A kernel that hands them anything but a C-contiguous
float64 array does not compile, and with NUMBA_BOUNDSCHECK=1 they check their offsets too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic, models, register_model

from peakscope.runtime.arrays import Floats
from peakscope.runtime.compiling import kernel

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_operation: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic

inlined = kernel(forceinline=True, _nrt=False)
"""For helpers of inner loops, which allocate nothing. Counting references doubles their cost."""


def new_panels(*shape: int) -> Floats:
    """Zeros of shape (*shape, WIDTH), each row on a cache line of its own."""
    size = int(np.prod(shape)) * WIDTH
    room = np.zeros(size + WIDTH)
    skip = -room.ctypes.data // room.itemsize % WIDTH
    return room[skip : skip + size].reshape(*shape, WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


register_model(_LanesType)(_LanesModel)
_LANES = _LanesType()


def _require_flat_floats(array: Any) -> None:
    if not (isinstance(array, types.Array) and array.dtype == types.float64):
        raise TypingError(f"Lanes need an array of float64, not {array}.")
    if array.layout != "C" or not array.aligned:
        raise TypingError(f"Lanes need an aligned, C-contiguous array, not {array}.")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, offset = context.make_array(signature.args[0])(context, builder, values[0]), values[1]
    if context.enable_boundscheck:
        for lane in (offset, builder.add(offset, offset.type(WIDTH - 1))):
            cgutils.do_boundscheck(context, builder, lane, array.nitems)
    return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())


@_operation
def load(_: Any, array: Any, offset: Any) -> Any:
    """The eight numbers from `offset` on in a contiguous float64 array, taken as flat."""
    _require_flat_floats(array)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _LANES(array, types.int64), emit


@_operation
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """The reverse of `load`."""
    _require_flat_floats(array)
    if not array.mutable:
        raise TypingError(f"Lanes cannot be stored in {array}.")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=8)
        return context.get_dummy_value()

    return types.none(array, types.int64, _LANES), emit


@_operation
def repeated(_: Any, number: Any) -> Any:
    """`number` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _LANES(types.float64), emit


@_operation
def times(_: Any, first: Any, second: Any) -> Any:
    """first × second, lane by lane."""
    return _LANES(_LANES, _LANES), lambda context, builder, signature, values: builder.fmul(*values)


@_operation
def plus_product(_: Any, total: Any, first: Any, second: Any) -> Any:
    """total + first × second, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, shape, f"llvm.fmuladd.v{WIDTH}f64")
        return builder.call(fused, [values[1], values[2], values[0]])

    return _LANES(_LANES, _LANES, _LANES), emit


@_operation
def minus_product(_: Any, total: Any, first: Any, second: Any) -> Any:
    """total − first × second, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        product = builder.fmul(values[1], values[2], flags=["contract"])
        return builder.fsub(values[0], product, flags=["contract"])

    return _LANES(_LANES, _LANES, _LANES), emit
