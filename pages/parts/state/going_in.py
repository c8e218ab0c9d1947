"""A selection as data of its own, which every page can cluster; and the way back from it."""

from dataclasses import replace
from typing import Any

import numpy as np

from pages.parts.state.choices import Choices, OpenData, Within
from pages.parts.state.results import on_screen
from pages.parts.state.workspace import Workspace
from peakscope.data.errors import counted
from peakscope.evaluation.selection import subset
from peakscope.methods.contract import Method
from peakscope.methods.registry import method_named
from peakscope.runtime.arrays import Ints


def go_in(workspace: Workspace, outer: OpenData, method: str, rows: Ints, name: str = "") -> None:
    """Use these rows of `outer`, selected on `method`'s page, with any earlier work on them."""
    dataset = subset(outer.dataset, rows)
    key, name = f"selection-{outer.key}-{dataset.digest}", name or "Selection"
    within = Within(outer.key, outer.dataset, method, rows, name)
    display = replace(outer.display, selected=None, inspected=None)
    inner = workspace.choices.data.get(key) or replace(
        outer, key=key, dataset=dataset, methods={}, display=display, tabs={}
    )
    inner = replace(inner, title=f"{outer.title} › {name}", within=within)
    inner = inner.with_tab(method, view="explore").with_display(variant=method)
    workspace.update(lambda choices: _tidied(choices.using(inner)))


def come_back(workspace: Workspace, key: str) -> None:
    if outer := workspace.choices.data.get(key):
        workspace.update(lambda choices: _tidied(choices.using(outer)))


def _tidied(choices: Choices) -> Choices:
    """Selections in which nothing was chosen leave the picker once the user has left them."""
    worked_on = [entry for entry in choices.data.values() if entry.methods]
    needed = {step.key for entry in (choices.entry, *worked_on) for step in choices.path_to(entry)}
    kept = {key: its for key, its in choices.data.items() if key in needed or not its.within}
    return replace(choices, data=kept)


def keep_split(workspace: Workspace, key: str, method: Method[Any]) -> None:
    """Come back, with the clusters that `method` shows inside in place of the selection."""
    inner = workspace.entry
    if inner.key != key or (within := inner.within) is None:
        return  # A second click, after the first has led back.
    outer = workspace.choices.data[within.key]
    result, parts = on_screen(inner, method)
    count = len(np.unique(parts.labels[parts.labels >= 0]))
    if count < 2:
        raise ValueError("There is no split to keep yet. Move the sliders until the rows part.")
    outer_result, shown = on_screen(outer, method_named(within.method))
    if outer_result.class_names:
        raise ValueError("These rows were selected among classes, which cannot be split.")
    edits = outer.choices_for(within.method).edits.split(
        shown.labels, within.rows, parts.labels, result.class_names or parts.names
    )
    outer = outer.with_method(within.method, edits=edits).with_display(selected=None)
    workspace.update(lambda choices: _tidied(choices.using(outer)))
    workspace.notice = (
        f"The {counted(len(within.rows), 'row')} that you went into are now {count:,} clusters."
    )
