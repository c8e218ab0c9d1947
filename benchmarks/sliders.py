"""The server's processor time for one move of every main slider, on every sample."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.timing import Row, print_table
from peakscope.data.samples import SAMPLES, load_sample
from tests.browser.caller import Caller, flattened
from tests.browser.server import Server, serving

POSITIONS = 8
SHOWN = 12


class Move(NamedTuple):
    seconds: float
    address: str
    name: str


def _main_sliders(caller: Caller) -> list[dict]:
    """Those that are not in a section which has to be opened."""
    items = caller.parts.get("settings", {}).get("items", ())
    on_show = (item for item in items if not (item["type"] == "group" and item["label"]))
    return [item for item in flattened(on_show) if item["type"] == "slider"]


def _moves_on(server: Server, address: str) -> Iterator[Move]:
    with Caller(server.url, f"{address}&view=save") as caller:
        caller.set("view", "explore", "toolbar", dragging=True)  # Which leaves out the curves.
        for slider in _main_sliders(caller):
            steps, began = slider["steps"], server.processor_seconds
            for position in np.linspace(0, len(steps) - 1, POSITIONS).round().astype(int):
                caller.drag(slider["name"], steps[position])
            yield Move((server.processor_seconds - began) / POSITIONS, address, slider["name"])
            caller.set("reset", True, dragging=True)


def moves() -> list[Move]:
    """The dearest first."""
    found: list[Move] = []
    with serving() as server:
        for address in ("?sample=digits", "spectral?sample=digits"):  # The kernels are loaded.
            Caller(server.url, f"{address}&metric=cosine").close()
        for sample in SAMPLES:
            is_bags = load_sample(sample).kind == "bags"
            for page in ("smdp",) if is_bags else ("", "smmp", "spectral", "lgc"):
                found += _moves_on(server, f"{page}?sample={sample}")
    return sorted(found, reverse=True)


def rows() -> Iterator[Row]:
    found = moves()
    for seconds, address, name in found[:SHOWN]:
        yield Row(f"a move of {name} on /{address}", "ten a second", 0.1, seconds, 1)
    median = found[len(found) // 2].seconds
    yield Row(f"the median of all {len(found)} sliders", "ten a second", 0.1, median, 1)


if __name__ == "__main__":
    print_table(rows())
