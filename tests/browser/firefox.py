"""The machine's own Firefox, over WebDriver BiDi. Playwright drives only builds of its own."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from websockets.sync.client import connect

from tests.browser.visitor import NEXT_FRAME, OUTLINE, PATIENCE_MS, PLACE, SETTLED

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
CONTROL, ENTER = "\ue009", "\ue007"
_PATIENCE_SECONDS = PATIENCE_MS / 1000
_GREETING = "WebDriver BiDi listening on "
# It is to reach the server under test, which has no name to look up, and nothing else.
_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "nimbus.rollouts.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
}


@contextmanager
def launched(folder):
    """`folder` takes its profile and its downloads."""
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    lines = (f'user_pref("{name}", {json.dumps(v)});' for name, v in (_OFFLINE | saving).items())
    (folder / "user.js").write_text("\n".join(lines))
    flags = ["--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    with subprocess.Popen([PROGRAM, *flags], stderr=subprocess.PIPE, text=True) as process:
        try:
            greeting = next(line for line in process.stderr if _GREETING in line)
            address = greeting.partition(_GREETING)[2].strip()
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


class Firefox:
    def __init__(self, socket):
        self._socket, self._number, self._events = socket, 0, []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["browsingContext.downloadEnd", "log.entryAdded"])
        self._tab = {"context": self._call("browsingContext.create", type="tab")["context"]}
        window = {"width": 1366, "height": 768}
        self._call("browsingContext.setViewport", viewport=window, **self._tab)

    def _receive(self):
        message = json.loads(self._socket.recv(_PATIENCE_SECONDS))
        assert message["type"] != "error", message
        if message["type"] == "event":
            assert message["params"].get("type") != "javascript", message  # An uncaught error.
            self._events.append(message["params"])
        return message

    def _call(self, method, **params):
        self._number += 1
        self._socket.send(json.dumps({"id": self._number, "method": method, "params": params}))
        while (message := self._receive()).get("id") != self._number:
            pass
        return message["result"]

    def _evaluate(self, script):
        done = self._call("script.evaluate", expression=script, target=self._tab, awaitPromise=True)
        assert done["type"] == "success", done
        return done["result"]

    def read(self, expression):
        return json.loads(self._evaluate(f"JSON.stringify({expression})")["value"])

    def wait_until(self, condition):
        self._evaluate(f"(async () => {{ do await {NEXT_FRAME}; while (!({condition})); }})()")
        return self

    def settle(self):
        return self.wait_until(f"({SETTLED})() && !{_find(OUTLINE)}")

    def open(self, url):
        self._call("browsingContext.navigate", url=url, wait="complete", **self._tab)
        return self.settle()

    def reload(self):
        self._call("browsingContext.reload", wait="complete", **self._tab)
        return self.settle()

    def go_to(self, path):
        self._evaluate("document.body.dataset.addressed = 'false'")
        return self.drag(self.within(f'[data-testid=stTopNavLink][href$="/{path}"]'))

    def within(self, selector, across=0.5, down=0.5):
        """A position by shares of an element, from its top left corner."""
        box = self.read(f"{_find(selector)}.getBoundingClientRect()")
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def at(self, figure, x, y):
        return self.read(f"({PLACE})({_find(f'[data-figure={figure}]')}, [{x}, {y}])")

    def _act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self._call("input.performActions", actions=[source], **self._tab)
        return self.settle()

    def point(self, position):
        return self._act("pointer", _move_to(position))

    def drag(self, first, *rest):
        """With one position, it is a click."""
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        moves = (_move_to(position) | {"duration": 100} for position in rest)
        return self._act("pointer", _move_to(first), down, *moves, up)

    def press(self, *chords):
        """The keys of each chord are held down together."""
        strokes = (
            {"type": kind, "value": key}
            for chord in chords
            for kind in ("keyDown", "keyUp")
            for key in chord
        )
        return self._act("key", *strokes)

    def upload(self, path):
        box = self._evaluate(f"window.box = {_find('input[type=file]')}")
        element = {"sharedId": box["sharedId"]}
        self._call("input.setFiles", element=element, files=[str(path)], **self._tab)
        return self.wait_until("!box.isConnected").settle()

    def download(self, selector):
        self._events.clear()
        self.drag(self.within(selector))
        while not (saved := [event["filepath"] for event in self._events if "filepath" in event]):
            self._receive()
        return Path(saved[0])

    @property
    def title(self):
        return self.read(f"{_find('[data-figure=scatter] figcaption b')}.textContent")


def _find(selector):
    return f"document.querySelector({json.dumps(selector)})"


def _move_to(position):
    return {"type": "pointerMove", "x": round(position[0]), "y": round(position[1])}
