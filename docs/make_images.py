"""Takes the manual's screenshots: python -m docs.make_images"""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser import chromium
from tests.browser.server import serving
from tests.browser.visitor import Visitor

SCENES = {
    "app": "",
    "density-peaks": "?view=steps&step=3",
    "smmp": "smmp?sample=rings&view=steps&step=5",
    "spectral": "spectral?sample=spirals&view=steps&step=4",
    "feedback": "spectral?sample=genes&method=feedback",
    "lgc": "lgc?sample=moons&labels_per_class=1&view=steps&step=6",
    "smdp": "smdp?sample=point_bags&view=steps&step=1",
}

FOLDER = Path(__file__).parent / "images"
SMALL_WIDTH = 860


def save_small(name, screenshot):
    shot = Image.open(io.BytesIO(screenshot)).convert("RGB")
    shot.thumbnail((SMALL_WIDTH, shot.height), Image.Resampling.LANCZOS)
    shot.save(FOLDER / f"walk-through-{name}.png", optimize=True)


def walk_through(visitor):
    page = visitor.open("?sample=customers").tab("Clusters").page
    save_small("clusters", visitor.control("glance").screenshot())
    visitor.tab("Explore").figure("scatter").get_by_role("button", name="Cluster 3").click()
    visitor.settle().type("name", "Bargain hunters")
    save_small("selection", page.locator(".st-key-view-explore").screenshot())
    visitor.press("Cluster them alone")
    top, bottom = (
        page.locator(f'[data-key="{key}"]').bounding_box() for key in ("breadcrumb", "verdict")
    )
    area = top | {"height": bottom["y"] + bottom["height"] - top["y"]}
    save_small("inside", page.screenshot(clip=area))


if __name__ == "__main__":
    with sync_playwright() as playwright, serving() as server:
        browser = chromium.launch(playwright)
        for name, address in SCENES.items():
            visitor = Visitor(browser, server.url).open(address)
            if name == "feedback":
                visitor.choose("targets", "disease")
            shot = Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")
            shot.save(FOLDER / f"{name}.png", optimize=True)
        walk_through(Visitor(browser, server.url))
