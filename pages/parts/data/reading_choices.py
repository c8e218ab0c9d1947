"""The sidebar of the Data page: the choices that hold for the whole file."""

from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.data import changes
from pages.parts.shell.data_picker import uploader
from pages.parts.shell.file_menus import OnChoice, menu, values_for
from pages.parts.state.choices import OpenData
from pages.parts.state.opening import sources
from pages.parts.state.session import session
from peakscope.data.blocks import READING
from peakscope.data.dataset import Dataset
from peakscope.data.errors import listed
from peakscope.data.reading import CHOICES

_OFTEN = ("variable", "kind", "orientation", "one_hot", "scaling")


def menus(entry: OpenData) -> None:
    dataset, state = entry.dataset, session()

    def choose(name: str, value: Any) -> None:
        choosing = partial(changes.choose, state.workspace, entry.key, name, value)
        state.ask(READING, choosing)

    def start_again() -> None:
        state.ask(READING, partial(changes.start_again, state.workspace, entry.key))

    def add_labels(name: str, content: bytes) -> None:
        changes.add_labels(state.workspace, entry.key, sources.parsed(name, content))

    shown = {name: _control(dataset, name, choose) for name in CHOICES if _applies(dataset, name)}
    seldom = [control for name, control in shown.items() if name not in _OFTEN]
    untouched = not (dataset.reading.given() or entry.labels)
    controls.panel(
        "reading",
        [
            controls.text("whose", f"How {listed([entry.title])} is read", "faint"),
            *(control for name, control in shown.items() if name in _OFTEN),
            controls.group("seldom", seldom, "More choices"),
            controls.button("automatic", "Read it automatically", start_again, disabled=untouched),
            controls.text("second-file", "Labels from a second file", "faint"),
        ],
    )
    uploader("Labels from a second file", "labels", add_labels)


def _applies(dataset: Dataset, name: str) -> bool:
    """The label, the bag and the features are roles in the table of columns."""
    if name not in dataset.options or name in ("label", "bag", "features"):
        return False
    if name == "ids":
        return len(dataset.resolved.ids or ()) > 1
    if name == "one_hot":
        return bool(changes.categories_of(dataset))
    return name != "variable" or len(dataset.options[name]) > 1


def _control(dataset: Dataset, name: str, choose: OnChoice) -> Control:
    description, current = CHOICES[name], getattr(dataset.resolved, name)
    if description.takes == "switch":
        asked = getattr(dataset.reading, name)
        is_on = current if asked is None else asked
        change = partial(choose, name)
        return controls.toggle(name, description.label, is_on, change, description.effect)
    if name == "ids":
        return controls.select(
            name,
            "Rows are named by",
            {column: column for column in current},
            current[0],
            lambda first: choose(name, tuple(dict.fromkeys([first, *current]))),
        )
    return menu(name, values_for(name, dataset.options[name]), current, choose)
