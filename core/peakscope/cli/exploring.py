"""`explore`: the app on data in memory, from a notebook or a script.

Each handle has a server process of its own, and talks to it through that process's standard input
and output. The other end is pages/parts/state/hosting.py.
"""

import contextlib
import io
import itertools
import os
import pickle
import subprocess
import sys
import threading
import webbrowser
from collections.abc import Sequence
from html import escape
from typing import Any, Self

from numpy.typing import NDArray

from peakscope.cli.serve import FILE_VARIABLE
from peakscope.data.loading import load
from peakscope.data.samples import app_folder
from peakscope.data.table import as_text, distinct_names
from peakscope.methods.outside.registering import as_methods

_HOSTING = "from pages.parts.state.hosting import host; host()"
_FRAME_HEIGHT = 760
_ENDED = "This page's server has ended. Read the labels before close(), or call explore again."


def explore(data: Any, methods: Any = (), **choices: Any) -> "Explorer":
    """Open the app on `data`: inline in Jupyter, and otherwise in the browser. It does not block.

    Parameters
    ----------
    data : a frame, an array, or anything else that `load` takes.
    methods : methods of your own: what `register` returned, clusterers, or functions of `X`.
        The page opens on the first.
    **choices : as for `load`, such as ``label``, ``roles`` and ``labels``.

    Returns
    -------
    Explorer
        Its `labels` and `frame()` give what is on screen.
    """
    own = as_methods(methods if isinstance(methods, Sequence) else [methods])
    server = _Server()  # It starts while the data is checked.
    try:
        has_index = load(data, **choices).index is not None
        url = server.ask("open", data, choices, own)
    except BaseException:
        server.end()
        raise
    explorer = Explorer(server, url, _copied_frame(data) if has_index else None)
    explorer.show()
    return explorer


def _copied_frame(data: Any) -> Any:
    """The labels belong to the rows as they were, whatever is done to the frame later."""
    return (data.to_frame() if data.ndim == 1 else data).copy()


class Explorer:
    """The handle that `explore` gives.

    Attributes
    ----------
    url : opens the page on this machine. It holds the key to the data, so keep it to yourself.
    """

    def __init__(self, server: "_Server", url: str, frame: Any) -> None:
        self.url, self._server, self._frame = url, server, frame
        self._just_shown = False

    @property
    def labels(self) -> NDArray[Any]:
        """The cluster of each row or bag as on screen now, edits by hand included; −1 is noise.

        A method that classifies gives classes. Before the page is opened, what it will open on.
        """
        labels: NDArray[Any] = self._server.ask("labels")
        return labels

    def frame(self) -> Any:
        """A pandas frame of the data with `cluster` added, on the data's own index.

        `cluster_name` and `by_hand` follow once you have named or edited clusters.
        """
        import pandas as pd

        if self._frame is None:
            return pd.read_parquet(io.BytesIO(self._server.ask("parquet")))
        added, frame = self._server.ask("row_columns"), self._frame.copy()
        names = distinct_names([*map(as_text, frame.columns), *added])[frame.shape[1] :]
        for name, values in zip(names, added.values(), strict=True):
            frame[name] = values
        return frame

    def show(self) -> None:
        """Open the page again, with the choices made so far."""
        if shell := _notebook_shell():
            page = (
                f'<iframe src="{escape(self.url)}" title="Peakscope" '
                f'style="width: 100%; height: {_FRAME_HEIGHT}px; border: 0"></iframe>'
            )
            shell.display_pub.publish({"text/html": page, "text/plain": repr(self)})
            self._just_shown = True
            shell.events.register("post_run_cell", self._end_of_cell)
        else:  # Some browsers hold up whoever starts them.
            threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def close(self) -> None:
        """End the server. Its page stops working."""
        self._server.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return "<Peakscope page>" if self._server.is_running else "<Peakscope page, closed>"

    def _ipython_display_(self) -> None:
        """As a cell's value it is shown, unless that cell has shown it already."""
        if not (self._server.is_running and _notebook_shell()):
            print(repr(self))
        elif not self._just_shown:
            self.show()

    def _end_of_cell(self, _: object) -> None:
        self._just_shown = False
        _notebook_shell().events.unregister("post_run_cell", self._end_of_cell)


def _notebook_shell() -> Any:
    """IPython's shell, if it runs in a kernel. One in a terminal cannot show a page."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


class _Server:
    """Dropping it closes the pipe, and the process then ends once its page is gone."""

    def __init__(self) -> None:
        environment = {name: value for name, value in os.environ.items() if name != FILE_VARIABLE}
        environment["PYTHONPATH"] = os.pathsep.join([str(app_folder()), *sys.path])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _HOSTING, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # Interrupting a cell must not end the page.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._numbers, self._asking = itertools.count(), threading.Lock()
        threading.Thread(target=self._process.wait, daemon=True).start()  # Leaves no zombie.

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask(self, name: str, *arguments: Any) -> Any:
        import cloudpickle

        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        number, answered = next(self._numbers), None
        request = pickle.dumps((number, name, cloudpickle.dumps(arguments)))
        with self._asking:
            try:
                requests.write(request)
                requests.flush()
                while answered != number:  # An interrupted call may have left its answer.
                    answered, value, error = pickle.load(replies)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                raise ValueError(_ENDED) from None
        if error:
            raise ValueError(error)
        return value

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        self._close_pipes()

    def _close_pipes(self) -> None:
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()

    def __del__(self) -> None:
        self._close_pipes()
