"""The server's memory: at its peak on a large file, and over a long sitting."""

import gzip
import threading
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.classroom import table_of_blobs
from benchmarks.timing import Row, print_table
from tests.browser.caller import Caller
from tests.browser.server import Server, serving
from tests.conftest import PUBLIC_DATA

MOVES, UPLOADS = 2000, 50
_SWEPT_SECONDS = 25  # The server hands free memory back every 20 seconds.


def _worms() -> bytes:
    parts = (PUBLIC_DATA / "large" / f"worms_2.{part}.gz" for part in ("data", "labels0"))
    lines = (gzip.decompress(path.read_bytes()).splitlines() for path in parts)
    return b"\n".join(map(b" ".join, zip(*lines, strict=True)))


def _peaks(page: str, content: bytes) -> tuple[float, float]:
    """Up to the first result and its curves; then with every slider at two thirds, curves too."""
    with serving() as server, Caller(server.url, page) as caller:
        samples, done = [], threading.Event()

        def watch() -> None:
            while not done.wait(0.02):
                samples.append(server.memory)

        threading.Thread(target=watch, daemon=True).start()
        caller.upload("worms.txt", content)
        opening = max(samples)
        for name, slider in caller.controls("slider").items():
            caller.set(name, slider["steps"][len(slider["steps"]) * 2 // 3], dragging=True)
            assert not caller.problem, caller.problem
        caller.set("view", "explore", "toolbar")
        done.set()
    return opening / 1e9, max(samples) / 1e9


def _at_rest(server: Server) -> float:
    time.sleep(_SWEPT_SECONDS)
    return server.memory / 1e9


def _long_sitting() -> Iterator[Row]:
    with serving() as server:
        with Caller(server.url) as caller:
            halves = []
            for half in (0, 1):
                for upload in range(UPLOADS // 2):
                    caller.upload("data.csv", table_of_blobs(50_000, 2, half * UPLOADS + upload))
                    for r in np.geomspace(0.005, 0.1, MOVES // UPLOADS):
                        caller.set("r", r, dragging=True)
                halves.append(_at_rest(server))
        work = f"memory after {MOVES:,} moves and {UPLOADS} uploads of 50,000 rows"
        yield Row(work, "after half of them", *halves, 0.9, "GB")
        yield Row(
            "memory once that session has closed",
            "while it was open",
            halves[1],
            _at_rest(server),
            1,
            "GB",
        )


def rows() -> Iterator[Row]:
    for title, page in (("DP", ""), ("SMMP", "smmp"), ("spectral", "spectral"), ("LGC", "lgc")):
        for when, peak in zip(("defaults", "sliders moved"), _peaks(page, _worms()), strict=True):
            yield Row(
                f"the app's peak: {title} on worms_2, {when}", "the limit", 1.5, peak, 1, "GB"
            )
    yield from _long_sitting()


if __name__ == "__main__":
    print_table(rows())
