import gc
import os
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from peakscope import Dataset
from peakscope.methods.registry import method_named
from peakscope.runtime.progress import watching
from peakscope.runtime.workers import THREADS, in_parallel, serial_blas
from tests.reference.distances import awkward

DIGEST = """
import hashlib, numpy
from peakscope import Dataset
from peakscope.methods.registry import method_named
digest = hashlib.sha256()
for shape in (9000, 2), (3000, 12):
    dataset = Dataset(numpy.random.default_rng(0).normal(size=shape))
    for key in "dp", "smmp":
        result = method_named(key).run(dataset)
        digest.update(result.rho.tobytes() + result.labels.tobytes())
print(digest.hexdigest())
"""


def test_outcomes_come_in_order_even_when_nested():
    def inner(start, stop):
        return in_parallel("inner", stop - start, lambda a, b: (start + a, start + b), 2)

    assert in_parallel("outer", 7, inner, 4) == [[(0, 2), (2, 4)], [(4, 6), (6, 7)]]


def test_a_watcher_cancels_the_remaining_pieces():
    caller, done, cancelled = threading.current_thread(), [], threading.Event()

    def impatient(task, fraction):
        if done:
            cancelled.set()
            raise InterruptedError

    def work(start, _):
        if threading.current_thread() is not caller:
            cancelled.wait(60)  # Or the pool could finish everything before the caller reports.
        done.append(start)

    with watching(impatient), pytest.raises(InterruptedError):
        in_parallel("long", 100_000, work, 1)
    assert 0 < len(done) < 100_000


def test_a_caller_finishes_while_another_holds_the_pool():
    release = threading.Event()
    with ThreadPoolExecutor(1) as other:
        held = other.submit(in_parallel, "long", 64, lambda *_: release.wait(60), 1)
        assert in_parallel("short", 4, lambda start, _: start, 1) == [0, 1, 2, 3]
        release.set()
    assert all(held.result())


@pytest.mark.skipif(THREADS < 2, reason="with one thread the pool is not used")
@pytest.mark.parametrize("in_caller", [True, False])
def test_an_error_on_either_thread_reaches_the_caller(in_caller):
    caller, failed = threading.current_thread(), threading.Event()

    def work(*_):
        if (threading.current_thread() is caller) == in_caller:
            failed.set()
            raise ZeroDivisionError
        assert failed.wait(60)

    with pytest.raises(ZeroDivisionError):
        in_parallel("failing", 2 * THREADS, work, 1)


def test_what_a_job_used_is_freed_without_the_cycle_collector():
    def job():
        array = np.arange(8)
        assert in_parallel("sum", 8, lambda start, stop: array[start:stop].sum(), 4) == [6, 22]
        return weakref.ref(array)

    gc.disable()
    try:
        assert all(job()() is None for _ in range(50))
    finally:
        gc.enable()


def test_blas_gets_its_threads_back_after_the_last_user():
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    with serial_blas():
        pass
    before = threads()
    with serial_blas():
        with serial_blas():
            pass
        assert set(threads()) <= {1}
    assert threads() == before


def test_work_that_outlasts_the_main_thread_is_finished_without_the_pool():
    script = """
import atexit
from peakscope.runtime.workers import in_parallel
atexit.register(lambda: print(in_parallel("late", 4, lambda start, _: start, 1)))
"""
    environment = os.environ | {"NUMBA_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert (done.stdout.strip(), done.stderr) == (b"[0, 1, 2, 3]", b"")


def test_the_number_of_threads_changes_no_bit():
    def digest(threads):
        environment = os.environ | {"NUMBA_NUM_THREADS": threads}
        return subprocess.check_output([sys.executable, "-c", DIGEST], env=environment)

    assert digest("1") == digest("5")


@pytest.mark.parametrize("d", [2, 40])
def test_callers_at_the_same_time_get_the_same_answer(d):
    dataset = Dataset(awkward("blobs", 3000, d))

    def fit(_):
        result = method_named("dp").run(dataset, halo=True)
        return result.rho.tobytes(), result.labels.tobytes(), result.halo.tobytes()

    with ThreadPoolExecutor(4) as callers:
        assert len(set(callers.map(fit, range(4)))) == 1
