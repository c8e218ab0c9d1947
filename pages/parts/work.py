"""Runs a computation beside the page script, which stays free to show progress and be stopped."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import streamlit as st

from pages.parts.session import Session, this_run
from pages.parts.warmup import is_compiling
from peakscope.runtime.progress import watching
from peakscope.runtime.stages import remembering

Outcome = TypeVar("Outcome")

_POLL_SECONDS = 0.05
_QUIET_SECONDS = 0.7
_PAUSED_SECONDS = 0.25
_COMPILING = "Compiling for this computer. This happens on the first launch only"


class Stopped(Exception):
    """The user cancelled, or moved on."""

    def __str__(self) -> str:
        return "Stopped."


class _Job:
    def __init__(self, task: str, session: Session) -> None:
        self.task, self.fraction, self.wanted = task, 0.0, True
        self.future: Future[Any] = Future()
        self._session = session

    def watch(self, task: str, fraction: float) -> None:
        if not self.wanted:
            raise Stopped
        self.task, self.fraction = task, fraction

    def run(self, compute: Callable[[], Any]) -> None:
        # One job at a time: a job that was stopped leaves its finished stages to the next.
        with self._session.working, remembering(self._session.cache), watching(self.watch):
            try:
                self.watch(self.task, 0)
                self.future.set_result(compute())
            except Exception as error:
                if self.wanted:
                    self.future.set_exception(error)


def work(task: str, compute: Callable[[], Outcome]) -> Outcome:
    """The result of `compute`, which must not call Streamlit. Raises Stopped after Cancel."""
    run = this_run()
    job = _Job(task, run.session)
    threading.Thread(target=job.run, args=(compute,), daemon=True).start()
    started, shown = time.monotonic(), None
    try:
        while not wait([job.future], _POLL_SECONDS).done:
            _ = "token" in st.session_state  # Streamlit stops a superseded run here.
            waited = time.monotonic() - started
            if run.session.paused and waited > _PAUSED_SECONDS:
                raise Stopped
            state = (_COMPILING if is_compiling() else job.task, round(job.fraction, 2))
            if waited > _QUIET_SECONDS and state != shown:
                shown = state
                _show_progress(*state)
    finally:
        job.wanted = False
    if shown:
        run.progress_slot.bar.empty()
    outcome: Outcome = job.future.result()
    return outcome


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
