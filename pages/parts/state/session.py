"""Who is looking: their workspace, which outlives a reload, and their caches, which do not."""

import secrets
import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import streamlit as st

from pages.parts.server.wire import Delivered
from pages.parts.state.choices import MethodChoices
from pages.parts.state.sharing import SAMPLE_STAGES, SHARED_BYTES
from pages.parts.state.store import WORKSPACES, keep_sweeping
from pages.parts.state.workspace import Workspace
from peakscope.runtime.memory import total_memory
from peakscope.runtime.stages import StageCache

Gesture = dict[str, Any]

_LEAST_CACHE, _CACHE_PER_ROW, _CACHED_COPIES = 240_000_000, 1000, 3
_ALL_CACHES = total_memory() // 2 - SHARED_BYTES


class Download(NamedTuple):
    """A file's name, what makes its content, and what gives the notes for whoever takes it."""

    name: str
    make: Callable[[], bytes | str]
    notes: Callable[[], list[str]] = list


Handler = Callable[[Gesture], Download | None]


@dataclass(eq=False)
class Session:
    """Everything here but the workspace can be made again, and goes when the browser does.

    Attributes
    ----------
    link : the address that the visitor came by.
    lost : the workspace that the browser asked for is gone, as after a restart of the server.
    shown : by method and name, slow work's last outcome, which stands in during a drag.
    last_drawn : by data and method, the choices to go back to if new ones fail.
    files : by a random key, the name and content of downloads that the browser has yet to fetch.
    stopped_pages : those on which work was cancelled. It stays so until the next gesture.
    running : the name of the job in `workspace.started` that is under way.
    runs : how many times the page script has begun. Each part says which run drew it.
    redraw : what a short run does on the page that is open.
    """

    token: str
    workspace: Workspace
    link: dict[str, str] | None = None
    lost: bool = False
    cache: StageCache = field(default_factory=StageCache)
    delivered: dict[str, Delivered] = field(default_factory=dict)
    handlers: dict[str, Handler] = field(default_factory=dict)
    shown: dict[tuple[str, str], Any] = field(default_factory=dict)
    last_drawn: dict[tuple[str, str], MethodChoices] = field(default_factory=dict)
    files: dict[str, tuple[str, bytes | str]] = field(default_factory=dict)
    receiving: threading.Lock = field(default_factory=threading.Lock)
    working: threading.Lock = field(default_factory=threading.Lock)
    dragging: bool = False
    stopped_pages: set[str] = field(default_factory=set)
    running: str = ""
    problem: str | None = None
    request: tuple[str, Callable[[], object]] | None = None
    destination: str | None = None
    runs: int = 0
    drawn: bool = False  # Until then there are no handlers.
    page: str = ""
    redraw: Callable[[], None] | None = None
    progress: tuple[str, float] | None = None

    @property
    def paused(self) -> bool:
        return self.page in self.stopped_pages

    @property
    def stages(self) -> StageCache:
        """Everybody's cache for a sample as it comes, and this visitor's own for other data."""
        choices = self.workspace.choices
        entry = choices.data.get(choices.current)
        is_common = entry and entry.sample and not entry.source and not entry.second_file
        return SAMPLE_STAGES if is_common else self.cache

    def size_cache(self) -> None:
        """Room for the stages behind a result or two, within this visitor's share of the memory."""
        dataset = self.workspace.entry.dataset
        wanted = (
            max(_LEAST_CACHE, _CACHE_PER_ROW * dataset.size) + _CACHED_COPIES * dataset.X.nbytes
        )
        self.cache.max_bytes = min(wanted, _ALL_CACHES // max(len(SESSIONS), 1))

    def ask(self, task: str, action: Callable[[], object]) -> None:
        """For gestures that need work: the next run does it, before any later gesture."""
        self.request = task, action
        self.stopped_pages.clear()


@dataclass
class PageRun:
    """One pass over the page script; or a short run, whose parts gather in `messages`.

    `download` is a click that waits for its part to be drawn from the present choices.
    """

    session: Session
    messages: list[bytes] | None = None
    received: int = 0
    answered: bool = False
    progress_slot: Any = None
    answer_slot: Any = None
    task_slot: Any = None
    chosen: dict[str, Any] = field(default_factory=dict)
    address: dict[str, str] = field(default_factory=dict)
    download: Gesture | None = None
    mounted: set[str] = field(default_factory=set)

    @property
    def hurried(self) -> bool:
        """Whether all but the pictures and the main score should wait."""
        return self.session.dragging or self.messages is not None


SESSIONS: WeakValueDictionary[str, Session] = WeakValueDictionary()
_run: ContextVar[PageRun] = ContextVar("run")


def _release(session: Session) -> None:
    WORKSPACES.park(session.token)
    session.handlers.clear()  # They would wait for the cycle collector.
    session.files.clear()
    session.redraw, session.drawn = None, False
    SESSIONS.pop(session.token, None)


@st.cache_resource(scope="session", on_release=_release, show_spinner=False)
def _session(token: str) -> Session:
    keep_sweeping()
    session = SESSIONS[token] = Session(token, WORKSPACES.open(token))
    return session


def begin_run() -> PageRun:
    run = PageRun(_session(st.session_state.setdefault("token", secrets.token_urlsafe(24))))
    run.session.redraw = None
    run.session.runs += 1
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
