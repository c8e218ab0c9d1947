"""Keeps a workspace for a while after its browser has gone, for a reload or a lost connection.

Its key is a random token that only that browser tab holds. Nothing here touches the disk.
"""

import threading
import time
from collections.abc import Callable
from functools import cache

from pages.parts.state.workspace import Workspace
from peakscope.runtime.memory import release_memory, total_memory

KEPT_SECONDS = 3600
KEPT_BYTES = min(2**30, total_memory() // 8)
KEPT_WORKSPACES = 200
_SWEEP_SECONDS = 20


class WorkspaceStore:
    def __init__(self, seconds: float = KEPT_SECONDS, max_bytes: int = KEPT_BYTES) -> None:
        self._seconds, self._max_bytes = seconds, max_bytes
        self._workspaces: dict[str, Workspace] = {}
        self._parked_at: dict[str, float] = {}
        self._offers: dict[str, Callable[[], Workspace]] = {}
        self._lock = threading.Lock()

    def offer(self, key: str, make: Callable[[], Workspace]) -> None:
        """Any tab that asks for the workspace `key` gets one from `make`, for as long as we run."""
        self._offers[key] = make

    def open(self, token: str) -> Workspace:
        with self._lock:
            self._parked_at.pop(token, None)
            return self._workspaces.setdefault(token, Workspace())

    def park(self, token: str) -> None:
        with self._lock:
            self._parked_at[token] = time.monotonic()
        self.sweep()

    def hand_over(self, earlier: str, token: str) -> Workspace | None:
        """Give `token` an earlier session's workspace; a copy if another tab still has it open."""
        with self._lock:
            if make := self._offers.get(earlier):
                self._workspaces[token] = make()
                return self._workspaces[token]
            if earlier not in self._workspaces:
                return None
            parked = self._parked_at.pop(earlier, None) is not None
            found = self._workspaces.pop(earlier) if parked else self._workspaces[earlier].copied()
            self._workspaces[token] = found
            return found

    def sweep(self) -> None:
        """Drop the oldest while they are past their time or too many. The newest may be large."""
        with self._lock:
            for token, since in list(self._parked_at.items()):
                parked = [self._workspaces[other].n_bytes for other in self._parked_at]
                crowded = len(parked) > KEPT_WORKSPACES or sum(parked[:-1]) > self._max_bytes
                if not crowded and time.monotonic() - since < self._seconds:
                    break
                del self._parked_at[token], self._workspaces[token]

    def sweep_forever(self) -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            self.sweep()
            release_memory()


WORKSPACES = WorkspaceStore()


@cache
def keep_sweeping() -> None:
    """Start the one thread that drops workspaces when their time is up."""
    threading.Thread(target=WORKSPACES.sweep_forever, daemon=True).start()
