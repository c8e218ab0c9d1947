"""Films a slider being dragged on the Digits, for the README: python -m docs.make_animation"""

import io
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

from tests.browser import chromium
from tests.browser.server import serving
from tests.browser.visitor import Visitor

ADDRESS = "?sample=digits&n_clusters=2&present=1"
WIDTH, HEIGHT, COLOURS = 1260, 700, 255
COUNTS = (*range(3, 17), *range(15, 9, -1))
MOVING_MS, RESTING_MS = 200, 1800
POINTER = ((0, 0), (0, 19), (5, 15), (8, 22), (11, 21), (8, 14), (14, 14))


def frame(visitor, mouse):
    """A screenshot has no pointer, so one is drawn where the mouse is."""
    shot = Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")
    outline = [(mouse[0] + x, mouse[1] + y) for x, y in POINTER]
    ImageDraw.Draw(shot).polygon(outline, "white", "black")
    return shot


def film(visitor):
    # The slider has every small count from 1, so a count's place is the count less one.
    last = int(visitor.control("n_clusters").locator("input[type=range]").get_attribute("max"))
    start, *path = (visitor.on_slider("n_clusters", (count - 1) / last) for count in (2, *COUNTS))
    visitor.page.mouse.move(*start)
    frames = [frame(visitor, start)]
    visitor.page.mouse.down()
    for place in path:
        visitor.page.mouse.move(*place)
        frames.append(frame(visitor.settle(), place))
    visitor.page.mouse.up()
    return [*frames, frame(visitor.settle(), path[-1])]


def save(frames, path):
    first, *rest = (each.quantize(COLOURS) for each in frames)
    durations = [RESTING_MS // 2, *[MOVING_MS] * (len(rest) - 1), RESTING_MS]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


if __name__ == "__main__":
    with sync_playwright() as playwright, serving() as server:
        visitor = Visitor(chromium.launch(playwright), server.url, WIDTH, HEIGHT).open(ADDRESS)
        save(film(visitor), Path(__file__).parent / "images" / "drag.gif")
