"""The server behind one `peakscope.explore` handle. The other end is peakscope/cli/exploring.py.

The data lies in a workspace that is given only for a secret key. The key travels after the "#" of
the handle's address, which the page removes, so a link copied from the address bar never has it.
"""

import os
import pickle
import secrets
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import streamlit as st
from numpy.typing import NDArray

from pages.parts.server.startup import listening
from pages.parts.state.choices import Choices, OpenData
from pages.parts.state.opening.sources import OFFER, OWN
from pages.parts.state.results import edits_in_force, on_screen
from pages.parts.state.session import SESSIONS
from pages.parts.state.store import WORKSPACES
from pages.parts.state.workspace import Workspace
from peakscope.cli.serve import LOOPBACK, serve_privately
from peakscope.data.export import export
from peakscope.data.loading import interpret, source_of
from peakscope.data.reading import Reading
from peakscope.evaluation.outcome import result_columns
from peakscope.methods.contract import Method
from peakscope.methods.registry import (
    METHODS,
    add_method,
    first_method_for,
    method_named,
    methods_on,
)
from peakscope.runtime.killable import exit_with
from peakscope.runtime.stages import StageCache, remembering

_DATA_KEY = "explored"
_UNSEEN_SECONDS = 20  # Once the handle is dropped. A browser may need this long to start.


@dataclass(eq=False)
class _Watched(Workspace):
    """A workspace that the handle reads. If several tabs have one, it reads the last one used.

    `method` is the last whose page showed the handle's data.
    """

    method: str = ""
    on_use: Callable[["_Watched"], None] = lambda workspace: None

    def begin_step(self) -> None:
        super().begin_step()
        self.on_use(self)

    def update(self, edit: Callable[[Choices], Choices]) -> None:
        page = self.choices.page
        super().update(edit)
        if self.choices.page != page:
            self.on_use(self)
        shown = methods_on(self.choices.page)
        if shown and self.choices.current == _DATA_KEY:
            variant, kind = self.entry.display.variant, self.entry.dataset.kind
            key = variant if variant in shown else shown[0]
            self.method = key if kind in method_named(key).kinds else self.method


class _Host:
    """Its public methods are what the handle can ask for."""

    _latest: _Watched

    def __init__(self) -> None:
        self._cache = StageCache()

    def open(self, data: Any, choices: dict[str, Any], methods: Sequence[Method[Any]]) -> str:
        for method in methods:
            add_method(method, fingerprint=secrets.token_hex(8))
        source, labels = source_of(data), choices.pop("labels", None)
        labels = None if labels is None else source_of(labels, "labels")
        dataset = interpret(source, Reading.of(choices), labels)
        title = "Your data" if source.in_memory else source.name
        entry = OpenData(_DATA_KEY, title, dataset, OWN, source, labels)
        fitting = (method for method in methods if dataset.kind in method.kinds)
        first = next(fitting, None) or first_method_for(dataset.kind)
        self._use(_Watched(Choices().using(entry), method=first.key, on_use=self._use))
        if not methods:
            self._latest.started[OFFER] = _DATA_KEY
        key = secrets.token_urlsafe(24)
        WORKSPACES.offer(key, self._for_new_tab)
        listening.wait()
        # Streamlit knows its default page only by the bare address.
        page = "" if first.key == next(iter(METHODS)) else METHODS[first.key].page
        return f"http://{LOOPBACK}:{st.get_option('server.port')}/{page}?own=1#key={key}"

    def labels(self) -> NDArray[Any]:
        return self._added()[1]["cluster"]

    def row_columns(self) -> dict[str, NDArray[Any]]:
        entry, added = self._added()
        items = entry.dataset.row_items
        return added if items is None else {name: each[items] for name, each in added.items()}

    def parquet(self) -> bytes:
        entry, added = self._added()
        return export(entry.dataset, added, "parquet")

    def _use(self, workspace: _Watched) -> None:
        self._latest = workspace

    def _for_new_tab(self) -> Workspace:
        workspace = self._latest.copied()
        workspace.received = 0
        workspace.begin_step()
        return workspace

    def _added(self) -> tuple[OpenData, dict[str, NDArray[Any]]]:
        workspace = self._latest
        entry, method = workspace.choices.data[_DATA_KEY], method_named(workspace.method)
        caches = (state.cache for state in list(SESSIONS.values()) if state.workspace is workspace)
        with remembering(next(caches, self._cache)):
            result = on_screen(entry, method)[0]
            columns = result_columns(result, edits_in_force(entry, method, result))
        measures = result.columns()
        return entry, {name: each for name, each in columns.items() if name not in measures}


def _answer(requests: BinaryIO, replies: BinaryIO) -> None:
    served = _Host()
    try:
        while True:
            number, name, arguments = pickle.load(requests)
            value = problem = None
            try:
                value = getattr(served, name)(*pickle.loads(arguments))
            except ValueError as error:
                problem = str(error)
            except Exception as error:  # The handle waits for an answer, whatever went wrong.
                problem = f"{type(error).__name__}: {error}"
            pickle.dump((number, value, problem), replies)
            replies.flush()
    except (EOFError, OSError, pickle.UnpicklingError):
        _exit_when_unseen()


def _exit_when_unseen() -> None:
    """A handle that was never kept, as in a bare `explore(frame)`, leaves its page working."""
    seen = time.monotonic()
    while time.monotonic() - seen < _UNSEEN_SECONDS:
        time.sleep(1)
        if SESSIONS:
            seen = time.monotonic()
    os._exit(0)


def host() -> None:
    exit_with(int(sys.argv[1]))
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    unused = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1):  # What the server prints is no answer.
        os.dup2(unused, standard)
    threading.Thread(target=_answer, args=pipes, daemon=True).start()
    serve_privately()
