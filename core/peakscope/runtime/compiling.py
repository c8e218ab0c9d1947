"""The one way a function becomes a numba kernel."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from peakscope.runtime.source_code import digest_with_imports

Function = TypeVar("Function", bound=Callable[..., Any])

signed = cast(Callable[[Any], int], numba.int64)
"""A plain int64 inside a kernel, where `int` leaves an unsigned number or a constant as it is."""


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first call, without the GIL, cached on disk.

    Kernels are serial and `workers.in_parallel` spreads them over the cores: numba's own
    parallel mode aborts the process when two threads enter it and OpenMP is missing.
    """

    def compile_lazily(function: Function) -> Function:
        # numba notices edits to a kernel's own file only, not to the kernels and constants that
        # are compiled into it. It names cache files by the function, so the name carries the rest.
        sources = digest_with_imports(Path(function.__code__.co_filename))
        function.__qualname__ = f"{function.__qualname__}_{sources}"
        chosen = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
        try:
            return cast(Function, numba.njit(cache=True, **chosen)(function))
        except RuntimeError:  # Neither the install nor the home folder is writable.
            return cast(Function, numba.njit(**chosen)(function))

    return compile_lazily
