"""Fashion-MNIST on the opening page, through the server: the first points, then a slider."""

import io
import statistics
import time
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.embedding import fashion
from benchmarks.timing import Row, print_table
from benchmarks.wide import PATIENCE
from tests.browser.caller import Caller
from tests.browser.server import serving

_FIRST_POINTS_SECONDS, _MOVE_SECONDS = 2, 0.1
_MOVES, _IDLE_PERCENT = 7, 5


def rows() -> Iterator[Row]:
    file = io.BytesIO()
    np.save(file, fashion().X.astype(np.uint8))
    with serving() as server, Caller(server.url, "?sample=digits") as caller:
        while psutil.Process(server.process.pid).cpu_percent(1) > _IDLE_PERCENT:
            pass  # The server is still loading its kernels.
        caller.upload("fashion.npy", file.getvalue(), wait=False)
        moments = {"upload": time.perf_counter()}
        for part in ("toolbar", "first-look", "pictures", "verdict", None):
            caller.wait(until=part)
            moments[part or "end"] = time.perf_counter()
        read = moments["toolbar"]
        yield Row("Reading the file", "a minute", PATIENCE, read - moments["upload"], 1)
        first = moments["first-look"] - read
        yield Row("From then to the first points", "two seconds", _FIRST_POINTS_SECONDS, first, 1)
        for part, what in (("pictures", "clusters"), ("verdict", "verdict"), ("end", "whole page")):
            yield Row(f"From then to the {what}", "a minute", PATIENCE, moments[part] - read, 1)
        for name in ("n_clusters", "r"):
            steps, times = caller.controls("slider")[name]["steps"], []
            for value in steps[len(steps) // 2 :][:_MOVES]:
                began = time.perf_counter()
                caller.drag(name, value)
                times.append(time.perf_counter() - began)
            caller.set(name, value)  # The button is let go.
            median = statistics.median(times)
            yield Row(f"An update while dragging {name}", "ten a second", _MOVE_SECONDS, median, 1)


if __name__ == "__main__":
    print_table(rows())
