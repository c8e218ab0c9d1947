"""Refuse work that cannot fit, before it starts, and return what is no longer used."""

import ctypes
import gc
import platform

import psutil

# M_ARENA_MAX, M_MMAP_THRESHOLD and M_TRIM_THRESHOLD.
_MALLOC_OPTIONS = {-8: 2, -3: 4 * 2**20, -1: 32 * 2**20}


def require_memory(n_bytes: float, work: str, alternative: str) -> None:
    """Raise a ValueError that names `work` and its `alternative` if `n_bytes` are not free."""
    free = psutil.virtual_memory().available
    if n_bytes > 0.8 * free:
        raise ValueError(
            f"{work} needs about {n_bytes / 1e9:,.1f} GB of memory and {free / 1e9:,.1f} GB "
            f"are free. {alternative}"
        )


def keep_heap_small() -> None:
    """glibc would give each thread a heap, and leave freed arrays of up to 32 MB in it."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, value)


def release_memory() -> None:
    """Collect cycles and hand free pages back, which a long-lived server must ask for."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
