"""Visitors share the stages of the samples, and jobs take turns."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pages.parts.state.opening import sources
from pages.parts.state.session import Session
from pages.parts.state.sharing import SharedCache
from pages.parts.state.work import Stopped, _Job
from pages.parts.state.workspace import Workspace
from peakscope.runtime.progress import watching


def test_only_the_samples_are_shared():
    first, second = visitors = Session("a", Workspace()), Session("b", Workspace())
    for visitor in visitors:
        sources.open_sample(visitor.workspace, "iris")
    assert first.stages is second.stages
    sources.open_upload(first.workspace, "own.csv", b"x,y\n1.5,2.5\n3.5,1.5\n")
    assert first.stages is first.cache


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_stage_under_way_is_awaited_and_taken_over_if_its_owner_cancels(cancelled):
    cache, begun, awaited = SharedCache(10**6, 10), threading.Event(), threading.Event()

    def slow():
        begun.set()
        assert awaited.wait(60)
        if cancelled:
            raise Stopped
        return "the first's"

    with ThreadPoolExecutor(1) as pool:
        pool.submit(cache.recall, "key", (), slow)
        assert begun.wait(60)
        with watching(lambda *_: awaited.set()):
            found = cache.recall("key", (), lambda: "the second's")
    assert found == ("the second's" if cancelled else "the first's")


def test_a_stopped_job_that_cannot_report_does_not_hold_up_the_next():
    visitor, begun, free = Session("a", Workspace()), threading.Event(), threading.Event()
    stuck, following = _Job("Stuck", visitor), _Job("Following", visitor)
    with ThreadPoolExecutor(2) as pool:
        pool.submit(stuck.run, lambda: (begun.set(), free.wait(60)))
        assert begun.wait(60)
        stuck.stop()
        pool.submit(following.run, stuck.future.done)
        assert following.future.result(30) is False
        free.set()
    assert not visitor.working.locked()
