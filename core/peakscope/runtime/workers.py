"""One thread pool for the whole process, which helps callers a small piece at a time."""

import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, ContextVar
from functools import cache
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

from peakscope.runtime.progress import report

Returned = TypeVar("Returned")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined, unused-ignore]
_in_piece = ContextVar("in_piece", default=False)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(1, THREADS - 1), "peakscope-worker")


if hasattr(os, "register_at_fork"):  # A forked child has the pool but none of its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def in_parallel(
    task: str, count: int, work: Callable[[int, int], Returned], grain: int
) -> list[Returned]:
    """Call `work(start, stop)` over `range(count)`, `grain` items at a time; outcomes in order.

    Choose a grain that takes 2 to 20 ms. The pieces do not depend on the number of threads, so
    neither do results. The caller works through them itself, so it never waits behind another's
    job, and its watcher can cancel between pieces. The pool helps each caller in turn.
    """
    grain = max(1, grain)
    pieces = [(start, min(start + grain, count)) for start in range(0, count, grain)]
    if len(pieces) < 2 or _in_piece.get():
        return [work(*piece) for piece in pieces]
    job = _Job(work, pieces)
    apart = Context()  # A piece sees no watcher and no cache, whichever thread it gets.
    try:
        for _ in range(min(THREADS, len(pieces)) - 1):
            job.ask_for_help()
        while job.waiting:
            report(task, 1 - len(job.waiting) / len(pieces))
            apart.run(job.do_one)
    finally:
        job.waiting.clear()
        errors = [helper.exception() for helper in job.helpers if not helper.cancel()]
    if error := next(filter(None, errors), None):
        raise error
    return job.outcomes


class _Job:
    def __init__(self, work: Callable[[int, int], Any], pieces: list[tuple[int, int]]) -> None:
        self.work, self.waiting = work, deque(enumerate(pieces))
        self.outcomes: list[Any] = [None] * len(pieces)
        self.helpers: list[Future[None]] = []

    def do_one(self) -> None:
        try:
            place, piece = self.waiting.popleft()
        except IndexError:
            return
        _in_piece.set(True)
        self.outcomes[place] = self.work(*piece)

    def ask_for_help(self) -> None:
        # The pool's queue may hold a cancelled request for a while, and must not hold the arrays.
        try:
            self.helpers.append(_pool().submit(_Job._help_once, weakref.proxy(self)))
        except RuntimeError as error:
            # Python closes every pool when the main thread ends. The caller then works alone.
            if "shutdown" not in str(error):
                raise

    def _help_once(self) -> None:
        try:
            self.do_one()
            if self.waiting:
                self.ask_for_help()
        except BaseException:
            self.waiting.clear()
            raise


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
