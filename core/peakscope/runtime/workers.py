"""One thread pool for the whole process, fed in small waves."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

from peakscope.runtime.progress import report

Outcome = TypeVar("Outcome")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined, unused-ignore]
_WORKER_NAME = "peakscope-worker"


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS, _WORKER_NAME)


if hasattr(os, "register_at_fork"):  # A forked child has the pool but none of its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_parallel(
    task: str, count: int, work: Callable[[int, int], Outcome], grain: int
) -> list[Outcome]:
    """Call `work(start, stop)` over `range(count)`, `grain` items at a time; outcomes in order.

    Choose a grain that takes 2 to 20 ms. The pieces do not depend on the number of threads, so
    neither do results. Few are queued at once, so other callers get their turn and the watcher
    can cancel between pieces.
    """
    grain = max(1, grain)
    pieces = [(start, min(start + grain, count)) for start in range(0, count, grain)]
    if len(pieces) < 2 or threading.current_thread().name.startswith(_WORKER_NAME):
        return [work(*piece) for piece in pieces]
    outcomes: list[Outcome] = []
    queued: deque[Future[Outcome]] = deque()
    try:
        while len(outcomes) < len(pieces):
            for piece in pieces[len(outcomes) + len(queued) : len(outcomes) + 2 * THREADS]:
                queued.append(_pool().submit(work, *piece))
            report(task, len(outcomes) / len(pieces))
            outcomes.append(queued[0].result())
            queued.popleft()
    finally:
        wait([future for future in queued if not future.cancel()])
    return outcomes


class _SerialBlas:
    """Counts its users, because the BLAS thread limit belongs to the process, not a thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._controller: Any = None
        self._limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._controller is None:
                import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)

                self._controller = ThreadpoolController()
            if self._users == 0:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._limit.restore_original_limits()


serial_blas = _SerialBlas()
"""Inside `with serial_blas():` BLAS starts no threads, so workers can each call it."""
