"""Binary formats, JSON and LIBSVM are parsed in a child process.

Their readers are native code that a damaged file can crash, hang or lead to fill the memory, and
the app's process serves everybody. The file goes to the child through a pipe, never to disk.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor, wait
from importlib import import_module
from pathlib import Path
from typing import Any

from peakscope.data import limits
from peakscope.data.blocks import READING
from peakscope.data.errors import DataError
from peakscope.runtime.progress import report

_NO_READER = 69
_READERS = {
    "MATLAB": ("matlab", "matlab_variables"),
    "NumPy": ("binary", "numpy_variables"),
    "Parquet": ("binary", "parquet_variables"),
    "Feather": ("binary", "feather_variables"),
    "LIBSVM": ("binary", "libsvm_variables"),
    "JSON": ("records", "json_variables"),
    "spreadsheet": ("sheets", "sheet_variables"),
    "Matrix Market": ("binary", "market_variables"),
}


def parse_apart(form: str, content: bytes) -> tuple[dict[str, Any], list[str]]:
    """The variables in a file of the format `form`, and notes on what could not be read."""
    deadline = time.monotonic() + limits.MAX_READER_SECONDS
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, form],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # It imports from where this process does, and needs no pool of threads.
        env=os.environ | {"PYTHONPATH": _import_path(), "OPENBLAS_NUM_THREADS": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    import psutil  # While the child starts.

    with child, ThreadPoolExecutor(1) as thread:
        try:
            talk = thread.submit(child.communicate, content)
            while wait([talk], timeout=0.05).not_done:
                report(READING, 0)
                with contextlib.suppress(psutil.Error):
                    # On Windows the child is a launcher, and the reader is its child.
                    family = [psutil.Process(child.pid)]
                    family += family[0].children() if psutil.WINDOWS else []
                    if sum(p.memory_info().rss for p in family) > limits.MAX_READER_BYTES:
                        raise DataError(f"The {form} file is damaged, or too large to unpack.")
                if time.monotonic() > deadline:
                    raise DataError(f"The {form} file is damaged, or takes too long to read.")
        finally:
            child.kill()
    if child.returncode == _NO_READER:
        raise DataError(f"The reader for {form} files is not installed. Install Peakscope again.")
    if child.returncode:
        raise DataError(f"The {form} file is damaged or cut short. Copy or save it again.")
    # This is the child's own answer. Nothing in the user's file is ever unpickled.
    answer: tuple[dict[str, Any], list[str]] | DataError = pickle.loads(talk.result()[0])
    if isinstance(answer, DataError):
        raise answer
    return answer


def _import_path() -> str:
    """Without the current folder, which may hold anybody's files, unless the package is in it."""
    home = Path(__file__).resolve().parents[4]
    folders = [Path(entry).resolve() for entry in sys.path if isinstance(entry, str)]
    return os.pathsep.join(map(str, [*(f for f in folders if f != Path.cwd()), home]))


def parse_here(form: str, content: bytes) -> Any:
    """What the child does."""
    module, function = _READERS[form]
    return getattr(import_module(f"{__package__}.{module}"), function)(content)


def _answer(form: str) -> None:
    warnings.simplefilter("ignore")
    try:
        answer = parse_here(form, sys.stdin.buffer.read())
    except DataError as error:
        answer = error
    except ImportError:
        sys.exit(_NO_READER)
    pickle.dump(answer, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
    sys.stdout.flush()
    os._exit(0)  # Taking the libraries down again would only keep the parent waiting.


if __name__ == "__main__":
    _answer(sys.argv[1])
