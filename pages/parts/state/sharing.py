"""How visitors share one server: the stages of the samples, and the processor.

A move costs a few hundredths of a second, and the curves that follow it ten times that. In a class
everybody asks for the same curves, and would hold up the others' pictures while they are computed.
"""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from peakscope.runtime.memory import total_memory
from peakscope.runtime.progress import report
from peakscope.runtime.stages import StageCache

SHARED_BYTES = min(2**30, total_memory() // 8)
_SHARED_ENTRIES = 8192
_POLL_SECONDS = 0.05
# However many sliders are being dragged, other work gets a fifth of the time.
_TURN_SECONDS, _LONGEST_WAIT_SECONDS = 0.05, 0.2


class SharedCache(StageCache):
    """Whoever asks for a stage that another is computing waits for it, and can be cancelled."""

    def __init__(self, max_bytes: int, max_entries: int) -> None:
        super().__init__(max_bytes, max_entries)
        self._under_way: dict[Hashable, threading.Event] = {}

    def recall(self, key: Hashable, arguments: tuple[Any, ...], compute: Callable[[], Any]) -> Any:
        ours = threading.Event()
        while (theirs := self._under_way.setdefault(key, ours)) is not ours:
            while not theirs.wait(_POLL_SECONDS):
                report("Computing", 0)
        try:
            return super().recall(key, arguments, compute)
        finally:
            del self._under_way[key]
            ours.set()


SAMPLE_STAGES = SharedCache(SHARED_BYTES, _SHARED_ENTRIES)

_short_runs: set[object] = set()
_short_run_ended = threading.Condition()


@contextmanager
def right_of_way() -> Iterator[None]:
    """For a short run: somebody's hand is on a slider."""
    run = object()
    _short_runs.add(run)
    try:
        yield
    finally:
        with _short_run_ended:
            _short_runs.remove(run)
            _short_run_ended.notify_all()


class Turn:
    """One job's claim to the processor. A quick job is over before it has to give way."""

    def __init__(self) -> None:
        self._ends = time.monotonic() + _TURN_SECONDS

    def give_way(self) -> None:
        if _short_runs and time.monotonic() > self._ends:
            with _short_run_ended:
                is_clear = _short_run_ended.wait_for(lambda: not _short_runs, _LONGEST_WAIT_SECONDS)
            if not is_clear:
                self._ends = time.monotonic() + _TURN_SECONDS
