"""How the file was read, as controls that read it another way."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.figures.positions import identity
from pages.parts.shell.data_picker import uploader
from pages.parts.state import sources
from pages.parts.state.choices import OpenData
from pages.parts.state.session import Session, session
from pages.parts.state.workspace import Workspace
from peakscope.data.dataset import Dataset
from peakscope.data.errors import DataError, counted
from peakscope.data.formats.parsing import LAYOUT_CHOICES
from peakscope.data.loading import interpret, read
from peakscope.data.reading import CHOICES, Reading

_ROLES = ("label", "bag", "ids", "features")
_SELDOM = (*LAYOUT_CHOICES, "fill", "missing_label", "positive", "labels_header", "components")
_MOST_OPTIONS = 2000
_FEATURES_LISTED = 30


def summary(dataset: Dataset) -> str:
    """What was read, in a sentence."""
    if dataset.kind == "distances":
        shape = f"Distances between {counted(dataset.size, 'item')}"
    else:
        items = counted(dataset.size, "bag" if dataset.bags else "row")
        shape = f"{items} with {counted(dataset.X.shape[1], 'feature')}"
    count = len(dataset.class_names)
    return (
        f"{shape}, in {count:,} {'class' if count == 1 else 'classes'}."
        if count
        else f"{shape}, and no labels."
    )


def changed(reading: Reading, name: str, value: Any) -> Reading:
    """`reading` with one choice made, and without the earlier choices that it overrules."""
    given = reading.given()
    if name == "variable":
        given = {}
    elif name in ("orientation", "kind"):  # The columns will be others.
        given = _without_columns(reading).given()
    elif name in _ROLES:
        taken = set(value) if isinstance(value, tuple) else {value} - {""}
        for role in set(_ROLES) & given.keys():
            if isinstance(given[role], tuple):
                given[role] = tuple(column for column in given[role] if column not in taken)
            elif given[role] in taken:
                del given[role]
        if name in ("label", "bag"):
            given.pop("missing_label" if name == "label" else "kind", None)
    return Reading.of(given | {name: value})


def _without_columns(reading: Reading) -> Reading:
    return Reading.of(reading.given() | dict.fromkeys((*_ROLES, "missing_label")))


def _renamed(reading: Reading, before: Dataset, after: Dataset) -> Reading:
    """`reading` with each column of `before` under the name that its place has in `after`."""
    if not (before.table and after.table and len(before.table.names) == len(after.table.names)):
        return _without_columns(reading)
    names, given = dict(zip(before.table.names, after.table.names, strict=True)), reading.given()
    for role in given.keys() & set(_ROLES):
        if isinstance(given[role], tuple):
            given[role] = tuple(names.get(column, column) for column in given[role])
        else:
            given[role] = names.get(given[role], given[role])
    return Reading.of(given)


def choose(workspace: Workspace, key: str, name: str, value: Any) -> None:
    """Read the data again with one choice changed. Columns keep their roles under new names."""
    entry = workspace.choices.data[key]
    reading = changed(entry.dataset.reading, name, value)
    try:
        sources.reread(workspace, key, reading)
    except DataError:
        if name not in LAYOUT_CHOICES:
            raise
        bare = _without_columns(reading)
        laid_out = interpret(sources.source_of(entry), bare, entry.labels)
        renamed = _renamed(reading, entry.dataset, laid_out)
        sources.reread(workspace, key, renamed)
        if renamed == bare:
            workspace.notice = (
                "The file now has other columns, so their roles were guessed again. Undo brings "
                "your choices back."
            )


def _reread(state: Session, entry: OpenData, name: str, value: Any) -> None:
    state.ask("Reading the file", partial(choose, state.workspace, entry.key, name, value))


def _menu(entry: OpenData, name: str) -> Control:
    dataset, description = entry.dataset, CHOICES[name]
    current, change = getattr(dataset.resolved, name), partial(_reread, session(), entry, name)
    if description.takes == "switch":
        return controls.toggle(name, description.label, current, change, description.effect)
    values = list(dict.fromkeys([*dataset.options[name][:_MOST_OPTIONS], current]))
    options = {
        str(i): "none" if value in ("", None) else str(value) for i, value in enumerate(values)
    }
    return controls.select(
        name,
        description.label,
        options,
        str(values.index(current)),
        lambda i: change(values[int(i)]),
        description.effect,
    )


def menus(entry: OpenData) -> None:
    dataset, state = entry.dataset, session()
    names = [
        name for name in CHOICES if name in dataset.options and CHOICES[name].takes != "columns"
    ]
    names = [name for name in names if name != "variable" or len(dataset.options[name]) > 1]

    def start_again() -> None:
        reading = Reading(variable=dataset.reading.variable)
        sources.reread(state.workspace, entry.key, reading, labels=None)

    untouched = not (dataset.reading.given() or entry.labels)
    controls.panel(
        "reading",
        [
            *(_menu(entry, name) for name in names if name not in _SELDOM),
            controls.group(
                "seldom", [_menu(entry, name) for name in names if name in _SELDOM], "More choices"
            ),
            controls.button(
                "automatic",
                "Read it automatically",
                partial(state.ask, "Reading the file", start_again),
                disabled=untouched,
            ),
            controls.text("second-file", "Labels from a second file", "faint"),
        ],
    )

    def add_labels(name: str, content: bytes) -> None:
        reading = replace(dataset.reading, label=None)
        sources.reread(state.workspace, entry.key, reading, labels=read(name, content))

    uploader("Labels from a second file", "labels", add_labels)


def column_lists(entry: OpenData) -> None:
    """The features and the ids. Of many features, it is easier to say which to leave out."""
    dataset = entry.dataset
    for name in ("features", "ids"):
        if name not in dataset.options:
            continue
        columns, chosen = dataset.options[name], getattr(dataset.resolved, name)
        inverse = name == "features" and len(chosen) > _FEATURES_LISTED
        shown = _others(columns, chosen) if inverse else list(chosen)
        picked = st.multiselect(
            "Columns that are not features" if inverse else CHOICES[name].label,
            list(dict.fromkeys([*columns[:_MOST_OPTIONS], *shown])),
            shown,
            key=f"{name}-{identity(dataset)}-{st.session_state.setdefault('lists-turn', 0)}",
            placeholder="None",
            wrap=True,
        )
        if picked != shown:
            session().workspace.begin_step()
            _reread(session(), entry, name, tuple(_others(columns, picked) if inverse else picked))
            st.session_state["lists-turn"] += 1  # If the choice is refused, the list goes back.
            st.rerun()


def _others(columns: Any, chosen: Any) -> list[str]:
    taken = set(chosen)
    return [column for column in columns if column not in taken]
