"""Calls that cannot be interrupted, such as a user's own method, run in a child process.

That is for the server, where Cancel must work and a crash must not end everybody's visit.
Elsewhere the call is made in place, unless `everywhere`. Children are kept for the next call, so
sliders stay live.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from peakscope.runtime.progress import report

Returned = TypeVar("Returned")

# A quick call is left to finish, since a child that is killed takes a second to replace.
_GRACE_SECONDS = 0.5
_POLL_SECONDS = 0.1
_IDLE_CHILDREN = 2

_enabled = threading.Event()
_idle: list[subprocess.Popen[bytes]] = []
children_started = 0


class ProcessDied(Exception):
    """The child ended without an answer."""


def use_child_processes() -> None:
    _enabled.set()


def run_killable(task: str, call: Callable[[], Returned], everywhere: bool = False) -> Returned:
    """The value of `call`, which must not raise. The watcher can cancel it at any time."""
    report(task, 0)
    if not (everywhere or _enabled.is_set()):
        return call()
    import cloudpickle

    request, child = cloudpickle.dumps(call), _free_child()
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(_ask, child, request)
        try:
            wait([answer], _GRACE_SECONDS)
            while wait([answer], _POLL_SECONDS).not_done:
                report(task, 0)
            returned: Returned = answer.result()
        except BaseException:
            _end(child)
            raise
    if len(_idle) < _IDLE_CHILDREN:
        _idle.append(child)
    else:
        _end(child)
    return returned


def _free_child() -> subprocess.Popen[bytes]:
    global children_started
    with contextlib.suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            pass
        return child
    children_started += 1
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(os.getpid())],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for the server.
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _ask(child: subprocess.Popen[bytes], request: bytes) -> Any:
    assert child.stdin
    assert child.stdout
    try:
        child.stdin.write(request)
        child.stdin.flush()
        return pickle.load(child.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        raise ProcessDied from None


def _end(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    child.wait()


def exit_with(parent: int) -> None:
    """End this process when that one has gone, even if it was killed without warning."""
    import psutil

    def watch() -> None:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _answer_calls(parent: int) -> None:
    exit_with(parent)
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a call prints is no answer.
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        pickle.dump(pickle.load(sys.stdin.buffer)(), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


if __name__ == "__main__":
    _answer_calls(int(sys.argv[1]))
