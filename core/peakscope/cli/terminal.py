"""Messages and the progress bar. Both go to stderr, which leaves stdout to the result."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from peakscope.runtime.progress import watching


def say(message: str) -> None:
    """Print a line. Names from a file must not steer the terminal, so control codes are shown."""
    shown = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda code: repr(code[0])[1:-1], message)
    print(shown, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show the work that reports inside the block, once it has taken a second."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    pause = 0.1 if sys.stderr.isatty() else 2  # A log file keeps every update.
    with tqdm(
        total=1, bar_format=layout, delay=1, leave=False, miniters=0, mininterval=pause
    ) as bar:

        def show(task: str, fraction: float) -> None:
            bar.set_description_str(task, refresh=False)
            bar.n = min(fraction, 1)
            bar.update(0)

        with watching(show), redirect_stdout(sys.stderr):  # A user's method may print.
            yield
