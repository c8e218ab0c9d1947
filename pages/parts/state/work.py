"""Runs a computation beside the page script, which stays free to show progress and be stopped."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import Any, TypeVar

import streamlit as st

from pages.parts.server.warmup import is_compiling
from pages.parts.state.session import PageRun, Session, this_run
from pages.parts.state.sharing import Turn
from peakscope.runtime.memory import sharing_memory
from peakscope.runtime.progress import watching
from peakscope.runtime.stages import remembering

Returned = TypeVar("Returned")

_POLL_SECONDS = 0.05
_SHORT_SECONDS = 0.4
_QUIET_SECONDS = 0.5
_ABANDON_SECONDS = 1
# After Cancel the page is drawn again from its finished stages, which report no progress. A job
# that does report is given a moment; a silent one may first have to wait for the abandoned one.
_PAUSED_SECONDS, _PAUSED_SILENT_SECONDS = 0.25, 1.25
_COMPILING = "Compiling for this computer. This happens on the first launch only"
_OUT_OF_MEMORY = "The memory ran out. Use less data, or settings that need less."


class Stopped(Exception):
    """The user cancelled, or moved on."""

    def __str__(self) -> str:
        return "Stopped."


class _Job:
    def __init__(self, task: str, session: Session) -> None:
        self.task, self.wanted = task, True
        self.future: Future[Any] = Future()
        self.reports_since = math.inf
        self._session, self._turn = session, Turn()
        self._locks: list[threading.Lock] = []

    def watch(self, task: str, fraction: float) -> None:
        if not self.wanted:
            raise Stopped
        self._session.progress = task, fraction
        self.reports_since = min(self.reports_since, time.monotonic())
        self._give_way()

    def _give_way(self) -> None:
        self._turn.give_way()

    def run(self, compute: Callable[[], Any]) -> None:
        # One job at a time: a job that was stopped leaves its finished stages to the next.
        state = self._session
        with self._alone(), sharing_memory(), remembering(state.stages), watching(self.watch):
            try:
                self.watch(self.task, 0)
                self.reports_since = math.inf
                self.future.set_result(compute())
            except MemoryError:
                self.future.set_exception(ValueError(_OUT_OF_MEMORY))
            except Exception as error:
                if self.wanted:
                    self.future.set_exception(error)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        self._session.working.acquire()
        self._locks.append(self._session.working)
        try:
            yield
        finally:
            self._make_way()

    def stop(self) -> None:
        """It ends at its next report. If one long library call delays that, the next job starts."""
        self.wanted = False
        if not self.future.done():
            timer = threading.Timer(_ABANDON_SECONDS, self._make_way)
            timer.daemon = True
            timer.start()

    def _make_way(self) -> None:
        with suppress(IndexError):  # Only the first call finds the lock.
            self._locks.pop().release()


class _ShortJob(_Job):
    """If it is slow it goes on, so that the page's run finds its stages, until the next gesture."""

    def __init__(self, task: str, session: Session) -> None:
        super().__init__(task, session)
        self._occasion = self._situation()

    def _situation(self) -> tuple[object, ...]:
        state = self._session
        return state.workspace.received, state.page, state.paused, state.drawn, state.cache

    def watch(self, task: str, fraction: float) -> None:
        self.wanted = self._situation() == self._occasion
        super().watch(task, fraction)

    def _give_way(self) -> None:
        """It has the right of way."""


def work(task: str, compute: Callable[[], Returned]) -> Returned:
    """The result of `compute`, which must not call Streamlit. Raises Stopped after Cancel."""
    run = this_run()
    job = (_Job if run.messages is None else _ShortJob)(task, run.session)
    threading.Thread(target=copy_context().run, args=(job.run, compute), daemon=True).start()
    if run.messages is None:
        _attend(job, run)
    elif not wait([job.future], _SHORT_SECONDS).done:
        raise Stopped
    outcome: Returned = job.future.result()
    return outcome


def started_work(name: str, task: str, compute: Callable[[], Returned]) -> Returned:
    """`work` for the job `name` of `workspace.started`, from which Cancel removes it."""
    state = this_run().session
    state.running = name
    outcome = work(task, compute)
    state.running = ""
    return outcome


def _attend(job: _Job, run: PageRun) -> None:
    started, shown = time.monotonic(), None
    try:
        while not wait([job.future], _POLL_SECONDS).done:
            _ = "token" in st.session_state  # Streamlit stops a superseded run here.
            waited = time.monotonic() - started
            if run.session.paused and not run.download:
                if _outstays_cancel(job, waited):
                    raise Stopped
                continue
            task, fraction = run.session.progress or (job.task, 0)
            state = (_COMPILING if is_compiling() else task, round(fraction, 2))
            if waited > _QUIET_SECONDS and state != shown:
                shown = state
                _show_progress(*state)
    finally:
        job.stop()
    if shown:
        run.progress_slot.bar.empty()


def _outstays_cancel(job: _Job, waited: float) -> bool:
    reporting = time.monotonic() - job.reports_since
    return reporting > _PAUSED_SECONDS or waited > _PAUSED_SILENT_SECONDS


class ProgressSlot:
    """A place for the bar and its Cancel button, both unseen until work takes long."""

    def __init__(self) -> None:
        self.box = st.container(key="progress", horizontal=True, vertical_alignment="center")
        self.bar = self.box.empty()
        self.offers_cancel = False


def _show_progress(task: str, fraction: float) -> None:
    slot = this_run().progress_slot
    slot.bar.progress(min(max(fraction, 0.0), 1.0), f"{task[:1].upper()}{task[1:]}…")
    if not slot.offers_cancel:
        slot.offers_cancel = True
        slot.box.button("Cancel", key="cancel")
