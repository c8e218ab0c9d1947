"""A visitor who does whatever the page offers, at random. A seed gives the same visit again."""

import random

import numpy as np

from peakscope.data.samples import sample_path
from tests.browser.caller import Caller, flattened
from tests.reference.awkward import as_csv, awkward_points

_TYPED = ("3", "7", "0.5", "0,25", "auto", "-1", "12", "many")
_WORDS = ("cat", "Größe", 'a "b", <c>', "=1+1", "群", "2", "")
_LARGEST_VALUE = 2000  # Make shapes goes up to a million points.
# The share of the steps that each kind of gesture gets, where the page offers it.
_WEIGHTS = {
    "slider": 5,
    "figure": 5,
    "button": 4,
    "select": 3,
    "tabs": 3,
    "page": 2,
    "entry": 2,
    "history": 2,
    "legend": 2,
    "columns": 4,
    "explaining": 3,
    "card": 2,
    "toggle": 1,
    "presenter": 0.3,
    "download": 1,
    "upload": 1,
    "reload": 1,
    "cancel": 2,
}


def _files():
    mixed = sample_path("customers").read_bytes().splitlines(keepends=True)[:121]
    return {
        "flowers.csv": sample_path("iris").read_bytes(),
        "bags.mat": sample_path("point_bags").with_suffix(".mat").read_bytes(),
        "mixed.csv": b"".join(mixed),
        "grid.csv": as_csv(awkward_points()["grid"], {}),
        "empty.csv": b"",
    }


FILES = _files()


def figures_of(caller):
    return [(key, each) for key, part in caller.parts.items() for each in part.get("figures", ())]


def controls_of(caller):
    parts = caller.parts.items()
    return [(key, each) for key, part in parts for each in flattened(part.get("items", ()))]


class Wanderer:
    """`steps` says what it has done.

    An `impatient` one also cancels half of all work that lasts long enough to offer Cancel. Which
    work does depends on the machine, so its seed may not give the same visit again.
    """

    def __init__(self, server, address, seed, impatient=False):
        self.server, self.impatient = server, impatient
        self.caller, self.chance = Caller(server.url, address), random.Random(seed)
        self.steps, self.files = [f"open {address}"], dict(FILES)

    @property
    def cancelled(self):
        """Whether Cancel was the last gesture. A step that finds nothing to do sends none."""
        return self.steps[-1] == "cancel"

    def step(self):
        offers = {kind: [] for kind in _WEIGHTS} | {"upload": list(self.files), "reload": [None]}
        offers["page"] = list(self.caller.pages)
        for panel, control in controls_of(self.caller):
            kind = "history" if panel == "history" else control["type"]
            if kind in offers and not control.get("disabled") and control.get("options", True):
                offers[kind].append((panel, control))
        offers["figure"] = [
            (row, figure)
            for row, figure in figures_of(self.caller)
            if "xaxis" in figure["layout"] and (figure["clickable"] or figure["tool"])
        ]
        offers["legend"] = [
            (row, figure["key"], entry["code"])
            for row, figure in figures_of(self.caller)
            for entry in figure["legend"]
            if figure["pickable"] and entry["code"] is not None
        ]
        if "download" in self.caller.parts:
            offers["cancel"] = [offer for offer in offers["slider"] if offer[0] == "settings"]
        kinds = [kind for kind in offers if offers[kind]]
        (kind,) = self.chance.choices(kinds, [_WEIGHTS[kind] for kind in kinds])
        getattr(self, f"_use_{kind}")(self.chance.choice(offers[kind]))

    def _send(self, target, **gesture):
        self.steps.append(f"{target} {gesture}")
        is_impatient = self.chance.random() < 0.5 and self.impatient
        if self.caller.send(target, **gesture).shows_progress():
            if is_impatient:
                self.steps.append("cancel")
                self.caller.press_cancel()
            else:
                self.caller.wait()

    def _set(self, offer, value, **more):
        panel, control = offer
        self._send(panel, name=control["name"], value=value, **more)

    def _use_slider(self, offer):
        panel, slider = offer
        steps = [step for step in slider["steps"] if step <= _LARGEST_VALUE] or slider["steps"]
        way, value = self.chance.choice(("drag", "move", "type")), self.chance.choice(steps)
        if way == "type":
            self._set(offer, self.chance.choice(_TYPED))
        elif way == "move" and panel == "settings":
            self.steps.append(f"move {slider['name']} {value}")
            self.caller.move(slider["name"], value, until=None).wait()
        else:
            passed = {"name": slider["name"], "value": self.chance.choice(steps), "dragging": True}
            self.steps.append(f"{panel} {passed}")
            self.caller.send(panel, **passed).wait()
            self._set(offer, value)

    def _use_cancel(self, offer):
        panel, slider = offer
        value = self.chance.choice(slider["steps"])
        self.steps += [f"stalled: {slider['name']} {value}", "cancel"]
        with self.server.stalling("Running"):
            self.caller.send(panel, name=slider["name"], value=value).cancel()

    def _use_select(self, offer):
        self._set(offer, self.chance.choice(offer[1]["options"])[0])

    def _use_button(self, offer):
        self._set(offer, True)

    def _use_columns(self, offer):
        if rows := offer[1]["rows"]:
            row, choice = self.chance.choice(rows), self.chance.choice(("type", "role"))
            value = self.chance.choice(row[choice]["options"])
            self._set(offer, {"column": row["name"], "choice": choice, "value": value})

    def _use_explaining(self, offer):
        number, name = self.chance.randrange(3), self.chance.choice(_WORDS)
        ways = {"show": number}, {"pick": number, "adding": True}, {"rename": number, "name": name}
        self._set(offer, self.chance.choice(ways))

    def _use_legend(self, offer):
        row, figure, code = offer
        self._send(row, figure=figure, gesture="pick", code=code, adding=self.chance.random() < 0.5)

    def _use_toggle(self, offer):
        self._set(offer, not offer[1]["value"])

    _use_tabs, _use_presenter = _use_select, _use_toggle
    _use_history = _use_card = _use_button

    def _use_entry(self, offer):
        self._set(offer, self.chance.choice(_WORDS))

    def _use_download(self, offer):
        self._set(offer, True, download=True)
        if self.caller.parts["channel"]["files"] or not (self.cancelled or self.caller.problem):
            assert self.caller.saved_file()

    def _use_page(self, path):
        self.steps.append(f"go to {path!r}")
        self.caller.go_to(path)

    def _use_upload(self, name):
        self.steps.append(f"upload {name}")
        self.caller.upload(name, self.files[name])

    def _use_reload(self, _):
        self.steps.append("reload")
        self.caller = self.caller.reloaded()

    def _use_figure(self, offer):
        row, figure = offer
        ranges = [figure["layout"][axis]["range"] for axis in ("xaxis", "yaxis")]
        corners = [[self.chance.uniform(*ends) for ends in ranges] for _ in range(2)]
        (left, low), (right, high) = corners
        dots = len(figure["dots"][-1]["x"]) if figure["dots"] else 0
        ways = []
        if figure["clickable"]:
            item = self.chance.randrange(-1, dots)
            ways.append({"gesture": "click", "row": item, "x": left, "y": low})
        if figure["selectable"]:
            box = [[left, low], [right, low], [right, high], [left, high]]
            ways.append({"gesture": "select", "path": box})
        if figure["tool"] == "paint":
            ways.append({"gesture": "stroke", "path": np.linspace(*corners, 3).tolist()})
        for rule in [rule for rule in figure["rules"] if rule["name"]][:1]:
            at = left if rule["axis"] == "x" else low
            ways.append({"gesture": "rule", "name": rule["name"], "at": at})
        if ways:
            self._send(row, figure=figure["key"], **self.chance.choice(ways))
