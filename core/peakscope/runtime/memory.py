"""Refuse work that cannot fit, before it starts, and return what is no longer used."""

import ctypes
import gc
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import psutil

CONTROL_GROUP = Path("/sys/fs/cgroup")
# A container's limit, its use, and the statistic for cached files, which give way to a program.
_CONTROL_FILES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes", "total_inactive_file"),
)
_USABLE_SHARE = 0.8
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_MALLOC_OPTIONS = {_M_ARENA_MAX: 2, _M_MMAP_THRESHOLD: 4 * 2**20, _M_TRIM_THRESHOLD: 32 * 2**20}

_job: ContextVar[object | None] = ContextVar("job", default=None)
_reserved: dict[object, float] = {}
_reserving = threading.Lock()


def total_memory() -> int:
    """The machine's memory, or the container's limit if that is lower."""
    return min([psutil.virtual_memory().total, *(limit for limit, _ in _container_limits())])


def free_memory() -> int:
    left = (max(limit - used, 0) for limit, used in _container_limits())
    return min([psutil.virtual_memory().available, *left])


def _container_limits() -> Iterator[tuple[int, int]]:
    """The limit and the use, under either version of Linux's control groups."""
    for limit_name, use_name, cache_name in _CONTROL_FILES:
        limit_file = CONTROL_GROUP / limit_name
        try:
            limit, used = int(limit_file.read_text()), int((CONTROL_GROUP / use_name).read_text())
            words = limit_file.with_name("memory.stat").read_text().split()
        except (OSError, ValueError):  # There is no such file, or its limit is "max".
            continue
        statistics = dict(zip(words[::2], words[1::2], strict=True))
        yield limit, used - int(statistics.get(cache_name, 0))


@contextmanager
def sharing_memory() -> Iterator[None]:
    """What the work in this block requires is reserved until it ends, so no other job gets it."""
    job = object()
    token = _job.set(job)
    try:
        yield
    finally:
        _job.reset(token)
        with _reserving:
            _reserved.pop(job, None)


def require_memory(n_bytes: float, work: str, alternative: str) -> None:
    """Raise a ValueError that names `work` and its `alternative` if `n_bytes` are not free."""
    job = _job.get()
    with _reserving:
        others = sum(size for other, size in _reserved.items() if other is not job)
        free = max(free_memory() - others, 0)
        if n_bytes > _USABLE_SHARE * free:
            raise ValueError(
                f"{work} needs about {n_bytes / 1e9:,.1f} GB of memory and {free / 1e9:,.1f} GB "
                f"are free. {alternative}"
            )
        if job is not None:
            _reserved[job] = max(n_bytes, _reserved.get(job, 0))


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
