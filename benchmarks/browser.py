"""The app in Chromium: gesture to repaint, drags, a million points, and the first picture."""

import argparse
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import sliders
from benchmarks.timing import Row, print_table
from tests.browser import chromium
from tests.browser.server import serving
from tests.browser.visitor import Visitor

PEER_PAGES = Path(__file__).parent / "peer_pages"
REPEATS = 7
DRAGGED_PAGES = (
    *(f"{page}?sample=peaks" for page in ("", "smmp", "spectral", "lgc")),
    "smdp?sample=digit_bags",
    "?shape=peaks,10000",
)
# Besides, so many of the sliders that cost the server most, on whichever sample.
DEAREST_DRAGGED = 8

# Resolves, after the next gesture, to the milliseconds until `state` differs and a frame is out.
_STOPWATCH = """(state) => {
    const read = new Function(`return ${state}`), before = read();
    window.lap = new Promise((resolve) => {
        const listening = new AbortController();
        const begin = ({ timeStamp }) => {
            listening.abort();
            const poll = () => [undefined, before].includes(read())
                ? requestAnimationFrame(poll)
                : setTimeout(() => resolve(performance.now() - timeStamp));
            requestAnimationFrame(poll);
        };
        const options = { capture: true, signal: listening.signal };
        for (const type of ["keydown", "pointerup"]) addEventListener(type, begin, options);
    });
}"""
_SCATTER = "document.querySelector('[data-figure=scatter]').plot"
_PEER_TRACES = "document.querySelector('.js-plotly-plot')?._fullData?.length"
# Moves a slider at every frame, to and fro, and counts the scatter's repaints.
_DRAG = """async (range) => {
    let paints = 0;
    const count = ({ target }) => (paints += target.dataset.figure === "scatter");
    addEventListener("painted", count);
    range.dispatchEvent(new PointerEvent("pointerdown"));
    const start = performance.now();
    for (let t = 0; t < 4000; t = performance.now() - start) {
        range.value = range.max * (0.1 + 0.8 * Math.abs(1 - t / 2000));
        range.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
    }
    removeEventListener("painted", count);
    range.dispatchEvent(new PointerEvent("pointerup"));
    return paints / 4;
}"""


def _streamlit(script: str):
    command = (sys.executable, "-m", "streamlit", "run", PEER_PAGES / script)
    quiet = {"STREAMLIT_SERVER_ADDRESS": "127.0.0.1", "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "0"}
    return serving(command=command, port_flag="--server.port", **quiet)


def _latency(page, state: str, gesture, rest) -> float:
    laps = []
    for repeat in range(REPEATS + 1):
        page.evaluate(_STOPWATCH, state)
        gesture(repeat)
        laps.append(page.evaluate("lap") / 1000)
        rest()
    return statistics.median(laps[1:])


def _peer_latency(browser, size: int) -> float:
    with _streamlit("recolour.py") as server, browser.new_page() as page:
        page.goto(f"{server.url}/?size={size}")
        page.wait_for_function(_PEER_TRACES, timeout=120_000)
        slider = page.get_by_role("slider")
        return _latency(
            page, _PEER_TRACES, lambda _: slider.press("ArrowRight"), lambda: time.sleep(1.5)
        )


def _gestures(browser, visitor: Visitor, size: int, target: float) -> Iterator[Row]:
    peer, data = _peer_latency(browser, size), f"shape=peaks,{size}"

    def row(work: str, gesture) -> Row:
        ours = _latency(visitor.page, f"{_SCATTER}.spec", gesture, visitor.settle)
        return Row(f"{work}, {size:,} points", "recolouring `px.scatter`", peer, ours, target)

    def next_count(_: int) -> None:
        visitor.control("n_clusters").locator("input[type=range]").press("ArrowRight")

    def click_on(figure: str):
        return lambda repeat: visitor.page.mouse.click(*visitor.at_dot(figure, 100 + repeat))

    visitor.open(f"?{data}")
    yield row("DP, the count", next_count)
    yield row("DP, a centre picked", click_on("decision-graph"))
    visitor.open(f"smmp?{data}")
    yield row("SMMP, the count", next_count)
    visitor.open(f"spectral?{data}")
    yield row("spectral, the count", next_count)
    visitor.open(f"lgc?{data}").tab("1")
    yield row("LGC, a label picked", click_on("scatter"))


def _drags(visitor: Visitor, dearest: list[sliders.Move]) -> Iterator[Row]:
    drags = [(move.address, move.name) for move in dearest]
    for address in DRAGGED_PAGES:
        for slider in visitor.open(address).page.locator(".ps-slider:visible").all():
            drags.append((address, slider.get_attribute("data-name")))
    found = []
    for address, name in dict.fromkeys(drags):
        rate = visitor.open(address).control(name).locator("input[type=range]").evaluate(_DRAG)
        work = f"an update while dragging {name} on /{address}"
        found.append(Row(work, "ten a second", 0.1, 1 / rate, 1))
        yield found[-1]
    slowest = min(found, key=lambda row: row.ratio)
    yield replace(slowest, work=f"the slowest: {slowest.work}")


def _million(visitor: Visitor) -> Iterator[Row]:
    visitor.open("?shape=peaks,1000000")
    timed = "{{ const t = performance.now(); {}; return (performance.now() - t) / 1000 }}".format
    work = {
        "a frame of zoom or pan": "plot.paint()",
        "hover": "plot.hover(plot.raster.nearest(200, 99) + 1); plot.hover(-1)",
    }
    for name, script in work.items():
        seconds = statistics.median(visitor.read("scatter", timed(script)) for _ in range(REPEATS))
        yield Row(f"{name}, 1,000,000 points", "ten a second", 0.1, seconds, 1)

    def lasso(repeat: int) -> None:
        mouse = visitor.page.mouse
        mouse.move(*visitor.within("scatter", 0.2 + repeat / 50, 0.1))
        mouse.down()
        for corner in ((0.7, 0.15), (0.6, 0.9), (0.25, 0.8)):
            mouse.move(*visitor.within("scatter", *corner), steps=8)
        mouse.up()

    visitor.tool("scatter", "Lasso Select").click()
    seconds = _latency(visitor.page, f"{_SCATTER}.spec", lasso, visitor.settle)
    yield Row("a lasso lit up, 1,000,000 points", "half a second", 0.5, seconds, 1)


def _launch(browser, start, ready: str) -> float:
    laps = []
    for _ in range(4):
        with browser.new_page() as page:
            began = time.perf_counter()
            with start() as server:
                page.goto(server.url, wait_until="commit")
                page.wait_for_function(ready, timeout=120_000)
                laps.append(time.perf_counter() - began)
    return statistics.median(laps[1:])


def _first_picture(browser) -> Iterator[Row]:
    text = "document.querySelector('[data-testid=stText]')"
    empty = _launch(browser, lambda: _streamlit("empty.py"), text)
    points = "document.querySelector('[data-figure=scatter]')?.plot.frame"
    for work, ready in (("first picture", points), ("axes", "document.querySelector('.xtick')")):
        ours = _launch(browser, serving, ready)
        yield Row(f"launch to the {work}", "an empty Streamlit page", empty, ours, 0.5)


def rows(only_drags: bool = False) -> Iterator[Row]:
    dearest = sliders.moves()[:DEAREST_DRAGGED]
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        with serving() as server:
            visitor = Visitor(browser, server.url)
            yield from _drags(visitor, dearest)
            if only_drags:
                return
            yield from _gestures(browser, visitor, 10_000, 5)
            yield from _gestures(browser, visitor, 100_000, 10)
            yield from _million(visitor)
            visitor.context.close()
        yield from _first_picture(browser)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drags", action="store_true", help="time the dragged sliders only")
    print_table(rows(parser.parse_args().drags))
