"""Every page and tab on large uploads, through the server and without a browser."""

import time
from collections.abc import Iterator

from benchmarks.classroom import table_of_blobs
from benchmarks.timing import Row, print_table
from benchmarks.wide import PATIENCE
from tests.browser.caller import Caller
from tests.browser.server import serving

PAGES = {
    "DP": "",
    "SMMP": "smmp",
    "spectral": "spectral",
    "LGC": "lgc",
    "Compare": "compare",
    "Data": "data",
}
SHAPES = ((200_000, 2), (20_000, 20))


def _visit(url: str, title: str, content: bytes) -> Iterator[tuple[str, float]]:
    with Caller(url, PAGES[title]) as caller:
        began = time.perf_counter()
        caller.upload("large.csv", content, wait=False)
        if title not in ("Compare", "Data"):
            caller.wait(until="pictures")
            yield "upload to picture", time.perf_counter() - began
        caller.wait()
        yield "upload to the whole page", time.perf_counter() - began
        for tabs in caller.controls("tabs", "toolbar").values():
            for view, label in tabs["options"][1:]:
                began = time.perf_counter()
                caller.set(tabs["name"], view, "toolbar")
                yield f"the {label} tab", time.perf_counter() - began
                assert not caller.problem, caller.problem


def rows() -> Iterator[Row]:
    with serving() as server:
        for shape in SHAPES:
            content = table_of_blobs(*shape)
            for title in PAGES:
                for work, seconds in _visit(server.url, title, content):
                    named = f"{shape[0]:,} × {shape[1]}: {title}, {work}"
                    yield Row(named, "a minute", PATIENCE, seconds, 1)


if __name__ == "__main__":
    print_table(rows())
