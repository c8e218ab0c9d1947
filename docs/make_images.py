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

if __name__ == "__main__":
    with sync_playwright() as playwright, serving() as server:
        browser = chromium.launch(playwright)
        for name, address in SCENES.items():
            visitor = Visitor(browser, server.url).open(address)
            if name == "feedback":
                visitor.choose("targets", "disease")
            shot = Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")
            shot.save(Path(__file__).parent / "images" / f"{name}.png", optimize=True)
