"""Uses the app in a browser as a person would: by the mouse, the keyboard and what is on show."""

from playwright.sync_api import expect

PATIENCE_MS = 300_000  # The first use of each method compiles it, on a machine that may be busy.

# The last gesture is answered, the script has ended, and its last run has drawn every part.
# Code that comes on first use has come, each figure fills its place, and Compare has all its tiles.
SETTLED = """() => {
    const runOf = (part) => part.querySelector("[data-run]")?.dataset.run ?? part.dataset.run;
    const all = (selector) => [...document.querySelectorAll(selector)];
    const runs = new Set(all(".stBidiComponent").map(runOf));
    const isLaidOut = ({ plot: { graph: { layout }, area } }) =>
        layout?.width === area.clientWidth && layout.height === area.clientHeight;
    return document.body.dataset.answered === "true"
        && document.body.dataset.addressed === "true"
        && document.querySelector(".stApp").dataset.testScriptState === "notRunning"
        && runs.size === 1 && !runs.has(undefined)
        && document.fonts.status === "loaded"
        && !document.querySelector('.ps-part [aria-busy="true"], [data-testid="stSkeleton"]')
        && all(".ps-figure").every(isLaidOut)
        && all(".ps-tile .ps-hint").every((hint) => hint.textContent !== "waiting…");
}"""
# A box or a lasso is reported a little after the button is let go, and then its outline goes.
OUTLINE = '.select-outline[d*="L"]'
NEXT_FRAME = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
PLACE = """(figure, [x, y]) => {
    const { frame, overlay } = figure.plot, box = overlay.getBoundingClientRect();
    return [box.left + x * frame.ax + frame.bx, box.top + y * frame.ay + frame.by];
}"""

expect.set_options(timeout=PATIENCE_MS)


class Visitor:
    def __init__(self, browser, url, width=1366, height=768, theme="light"):
        self.page, self.url = browser.new_page(), url
        self.context = self.page.context
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.emulate_media(color_scheme=theme)
        self.page.set_default_timeout(PATIENCE_MS)
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))

    def open(self, address=""):
        self.page.goto(f"{self.url}/{address}")
        return self.settle()

    def settle(self):
        """Wait until the page shows the outcome of all that was done to it."""
        self.page.evaluate(NEXT_FRAME)  # By then it has seen the mouse and the keys.
        self.page.wait_for_function(SETTLED)
        assert not self.page.get_by_test_id("stException").count(), "the page raised an exception"
        assert not self.errors, self.errors
        return self

    def go_to(self, title):
        link = self.page.get_by_test_id("stTopNavLink").filter(has_text=title)
        if link.get_attribute("aria-current") != "page":
            self.page.evaluate("document.body.dataset.addressed = 'false'")
        link.click()
        return self.settle()

    def press(self, label, role="button"):
        self.page.get_by_role(role, name=label, exact=True).first.click()
        return self.settle()

    def tab(self, label):
        return self.press(label, "tab")

    def control(self, name):
        return self.page.locator(f'.ps-controls [data-name="{name}"]').first

    def choose(self, name, label):
        self.control(name).locator("select").select_option(label=label)
        return self.settle()

    def type(self, name, text):
        box = self.control(name).locator("input[type=text]")
        box.clear()
        box.press_sequentially(str(text))
        box.press("Enter")
        return self.settle()

    def value(self, name):
        return self.control(name).locator("input[type=text]").input_value()

    def on_slider(self, name, share):
        box = self.control(name).locator("input[type=range]").bounding_box()
        return box["x"] + 8 + share * (box["width"] - 16), box["y"] + box["height"] / 2

    def slide(self, name, share):
        return self.drag([self.on_slider(name, 0.5), self.on_slider(name, share)])

    def drag(self, path):
        self.page.mouse.move(*path[0])
        self.page.mouse.down()
        for position in path[1:]:
            self.page.mouse.move(*position, steps=4)
        self.page.mouse.up()
        expect(self.page.locator(OUTLINE)).to_have_count(0)
        return self.settle()

    def upload(self, *paths, where="stSidebar"):
        box = self.page.get_by_test_id(where).locator("input[type=file]").first
        handle = box.element_handle()
        box.set_input_files(paths)
        self.page.wait_for_function("box => !box.isConnected", arg=handle)
        return self.settle()

    def download(self, click):
        with self.page.expect_download() as saved:
            click()
        self.settle()
        return saved.value.path().read_bytes()

    def figure(self, key):
        return self.page.locator(f'[data-figure="{key}"]')

    def read(self, key, expression):
        """A JavaScript expression over the `plot` that draws a figure."""
        return self.figure(key).evaluate(f"({{ plot }}) => {expression}")

    def title(self, key="scatter"):
        return self.figure(key).locator("figcaption b").inner_text()

    def picture(self, key="scatter"):
        return self.read(key, "plot.raster.canvas.toDataURL()")

    def at(self, key, x, y):
        return self.figure(key).evaluate(PLACE, [x, y])

    def at_dot(self, key, row):
        dots = "plot.spec.dots.at(-1)"
        return self.at(key, *self.read(key, f"[{dots}.x[{row}], {dots}.y[{row}]]"))

    def within(self, key, across, down):
        """A position by shares of the plotting area, from its top left corner."""
        box = self.figure(key).locator(".ps-overlay").bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def click(self, position):
        self.page.mouse.click(*position)
        return self.settle()

    def tool(self, key, name):
        self.figure(key).hover()
        return self.figure(key).locator(f'.modebar-btn[data-title="{name}"]')

    @property
    def scores(self):
        return self.page.locator('[data-key="scores"]').inner_text()

    @property
    def text(self):
        return self.page.locator(".stApp").inner_text()
