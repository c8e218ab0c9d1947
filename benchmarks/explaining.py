"""The Clusters tab, a card, a search, a hover and a selection on a large table, by the server."""

import io
import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from benchmarks.timing import Row, print_table
from tests.browser.caller import Caller
from tests.browser.server import serving

ROWS, NUMBERS, CATEGORIES, SEGMENTS = 200_000, 10, 4, 8
_LIMIT = "the limit"
_RIGHT_HALF = [[0, -1e6], [1e6, -1e6], [1e6, 1e6], [0, 1e6]]


def customers(size: int) -> bytes:
    random = np.random.default_rng(0)
    segment = random.integers(SEGMENTS, size=size)
    numbers = random.normal(random.normal(0, 3, (SEGMENTS, NUMBERS))[segment]).round(3)
    frame = pd.DataFrame(numbers, columns=[f"measure {letter}" for letter in "abcdefghij"])
    for place in range(CATEGORIES):
        codes = (segment * (place + 1) + (random.random(size) < 0.2)) % 5
        frame[f"kind {place}"] = np.array(["north", "south", "east", "west", "abroad"])[codes]
    frame["customer id"] = [f"C{row}" for row in range(size)]
    content = io.BytesIO()
    frame.to_parquet(content)
    return content.getvalue()


def _timed(work: str, action: Callable[[], object], limit: float) -> Row:
    """Only the first time counts, since a second would find it remembered."""
    began = time.perf_counter()
    action()
    return Row(f"{ROWS:,} rows: {work}", _LIMIT, limit, time.perf_counter() - began, 1)


def rows() -> Iterator[Row]:
    with serving() as server, Caller(server.url, "kmeans?sample=iris") as caller:
        caller.upload("customers.parquet", customers(ROWS), wait=False).wait(until="toolbar")
        caller.send_all(
            {"target": "toolbar", "name": "show", "value": "pca"},
            {"target": "settings", "name": "space", "value": "features"},
            {"target": "settings", "name": "n_clusters", "value": SEGMENTS},
        ).wait(until="verdict")
        opening = {"name": "view", "value": "clusters"}
        yield _timed(
            "the Clusters tab", lambda: caller.send("toolbar", **opening).wait("explained"), 1
        )
        yield _timed("then its unusual rows", caller.wait, 1)
        yield _timed("a hover", lambda: caller.hover(7).raise_for_status(), 0.1)
        yield _timed("a row's card", lambda: caller.set("unusual", {"show": 7}, "unusual"), 1)
        yield _timed("a search", lambda: caller.set("search", "c1234", "toolbar"), 1)
        caller.send("toolbar", name="view", value="explore").wait(until="verdict")
        lasso = {"figure": "scatter", "gesture": "select", "path": _RIGHT_HALF}
        yield _timed(
            "a selection's summary",
            lambda: caller.send("pictures", **lasso).wait("selection-rows"),
            1,
        )
        assert not caller.problem, caller.problem


if __name__ == "__main__":
    print_table(rows())
