"""Who is looking: their workspace, which outlives a reload, and their caches, which do not."""

import secrets
import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from pages.parts.server.wire import Delivered
from pages.parts.state.store import WORKSPACES, keep_sweeping
from pages.parts.state.workspace import Workspace
from peakscope.runtime.stages import StageCache

Gesture = dict[str, Any]

_LEAST_CACHE, _CACHE_PER_ROW = 240_000_000, 1000


@dataclass(eq=False)
class Session:
    """Everything here but the workspace can be made again, and goes when the browser does."""

    token: str
    workspace: Workspace
    cache: StageCache = field(default_factory=StageCache)
    delivered: dict[str, Delivered] = field(default_factory=dict)
    handlers: dict[str, Callable[[Gesture], None]] = field(default_factory=dict)
    shown: dict[tuple[str, str], Any] = field(default_factory=dict)  # Stands in during a drag.
    receiving: threading.Lock = field(default_factory=threading.Lock)
    working: threading.Lock = field(default_factory=threading.Lock)
    dragging: bool = False
    paused: bool = False
    problem: str | None = None
    export: Callable[[], tuple[str, bytes]] | None = None
    request: tuple[str, Callable[[], object]] | None = None
    destination: str | None = None
    downloads: dict[str, Callable[[], bytes | str]] = field(default_factory=dict)
    drawn: bool = False  # Until then there are no handlers.
    page: str = ""
    redraw: Callable[[], None] | None = None  # What a short run does on the page that is open.
    short_run: bool = False
    progress: tuple[str, float] | None = None

    @property
    def hurried(self) -> bool:
        """Whether all but the pictures and the main score should wait."""
        return self.dragging or self.short_run

    def size_cache(self) -> None:
        """Room for the stages behind a result or two, which grow with the data in use."""
        dataset = self.workspace.entry.dataset
        self.cache.max_bytes = (
            max(_LEAST_CACHE, _CACHE_PER_ROW * dataset.size) + 3 * dataset.X.nbytes
        )

    def ask(self, task: str, action: Callable[[], object]) -> None:
        """For gestures that need work: the next run does it, with progress, before the page."""
        self.request, self.paused = (task, action), False


@dataclass
class PageRun:
    """One pass over the page script; or a short run, whose parts gather in `messages`."""

    session: Session
    messages: list[bytes] | None = None
    received: int = 0
    answered: bool = False
    progress_slot: Any = None
    answer_slot: Any = None
    chosen: dict[str, Any] = field(default_factory=dict)
    address: dict[str, str] = field(default_factory=dict)


SESSIONS: WeakValueDictionary[str, Session] = WeakValueDictionary()
_run: ContextVar[PageRun] = ContextVar("run")


def _release(session: Session) -> None:
    WORKSPACES.park(session.token)
    # Streamlit holds on to `downloads`, and handlers would wait for the cycle collector.
    session.handlers.clear()
    session.downloads.clear()
    session.redraw, session.drawn = None, False


@st.cache_resource(scope="session", on_release=_release, show_spinner=False)
def _session(token: str) -> Session:
    keep_sweeping()
    session = SESSIONS[token] = Session(token, WORKSPACES.open(token))
    return session


def begin_run() -> PageRun:
    run = PageRun(_session(st.session_state.setdefault("token", secrets.token_urlsafe(24))))
    run.session.redraw = None
    _run.set(run)
    return run


def begin_short_run(session: Session) -> list[bytes]:
    messages: list[bytes] = []
    _run.set(PageRun(session, messages))
    return messages


def this_run() -> PageRun:
    return _run.get()


def session() -> Session:
    return _run.get().session


def workspace() -> Workspace:
    return _run.get().session.workspace
