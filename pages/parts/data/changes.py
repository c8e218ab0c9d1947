"""What a choice on the Data page does to the reading. These compute: call them inside `work`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pages.parts.state.choices import OpenData
from pages.parts.state.opening import refusals, sources
from pages.parts.state.workspace import Workspace
from peakscope.data.dataset import Dataset
from peakscope.data.errors import DataError
from peakscope.data.formats.parsing import LAYOUT_CHOICES, ParsedFile
from peakscope.data.formats.variables import select
from peakscope.data.reading import CHOICES, Reading
from peakscope.data.table import ColumnType, Role

_GUESSED_AGAIN = (
    "The file now has other columns, so their roles were guessed again. Undo brings your choices "
    "back."
)


def choose(workspace: Workspace, key: str, name: str, value: Any) -> None:
    """Read the data again with one choice changed. If that calls for another, it is asked for."""

    def attempt(workspace: Workspace, made: Mapping[str, Any]) -> None:
        entry = sources.still_open(workspace, key)
        reading = entry.dataset.reading
        for choice in made.items():
            reading = _with_choice(entry.dataset, reading, *choice)
        lost = False
        if made.keys() & {*LAYOUT_CHOICES, "orientation"}:
            reading, lost = _following_columns(entry, reading)
        sources.reread(workspace, key, reading)
        if lost:
            workspace.notice = _GUESSED_AGAIN

    source = sources.source_of(sources.still_open(workspace, key))
    try:
        attempt(workspace, {name: value})
    except DataError as error:
        if not error.choices.keys() - {name}:
            raise
        refusals.keep_open(workspace, source, attempt, {name: value}, error)
    else:
        refusals.leave(workspace, source.name)


def set_role(workspace: Workspace, key: str, columns: Sequence[str], role: Role | None) -> None:
    dataset = sources.still_open(workspace, key).dataset
    sources.reread(workspace, key, _with_role(dataset, dataset.reading, columns, role))


def set_type(workspace: Workspace, key: str, column: str, chosen: ColumnType | None) -> None:
    reading = sources.still_open(workspace, key).dataset.reading
    sources.reread(workspace, key, reading.with_type(column, chosen))


def set_missing(workspace: Workspace, key: str, column: str, marks: str) -> None:
    """The other columns keep the marks that were guessed for them."""
    dataset = sources.still_open(workspace, key).dataset
    before = dict(dataset.resolved.missing or ())
    if marks.strip() != before.get(column, ""):
        missing = {**dict(dataset.reading.missing or ()), **before, column: marks.strip()}
        kept = tuple(pair for pair in missing.items() if pair[1])
        sources.reread(workspace, key, replace(dataset.reading, missing=kept))


def add_labels(workspace: Workspace, key: str, labels: ParsedFile) -> None:
    def attempt(workspace: Workspace, made: Mapping[str, Any]) -> None:
        dataset = sources.still_open(workspace, key).dataset
        reading = dataset.reading
        if (old := dataset.resolved.label) and dict(reading.roles or ()).get(old) == "label":
            reading = reading.with_role(old, "describes")
        given = reading.given() | {"label": None} | dict(made)
        sources.reread(workspace, key, Reading.of(given), labels=labels)

    try:
        attempt(workspace, {})
    except DataError as error:
        if not error.choices:
            raise
        refusals.keep_open(workspace, labels, attempt, {}, error, "labels")
    else:
        refusals.accept(workspace, labels.name, "labels")


def start_again(workspace: Workspace, key: str) -> None:
    variable = sources.still_open(workspace, key).dataset.reading.variable
    sources.reread(workspace, key, Reading(variable=variable), labels=None)


def _with_choice(dataset: Dataset, reading: Reading, name: str, value: Any) -> Reading:
    """`reading` with one choice made, and without the earlier ones that would overrule it."""
    if name == "variable":
        return Reading(variable=value)
    if name in ("label", "bag") and value:
        return _with_role(dataset, reading, [value], "label" if name == "label" else "bag")
    if name == "kind" and value != "bags":
        roles = tuple(pair for pair in reading.roles or () if pair[1] != "bag")
        reading = replace(reading, roles=roles or None, bag=None)
    if name == "one_hot":
        reading = _with_categories(dataset, reading, value)
    return Reading.of(reading.given() | {name: value})


def _with_role(
    dataset: Dataset, reading: Reading, columns: Sequence[str], role: Role | None
) -> Reading:
    """There is one label and one bag, so a column that loses its place to another describes."""
    roles, named = dict(reading.roles or ()), set(columns)
    if role in ("label", "bag"):
        roles |= {field.name: "describes" for field in dataset.fields if field.role == role}
    if role == "label" or dataset.resolved.label in named:
        reading = replace(reading, missing_label=None, positive=None)
    if role == "bag" or dataset.resolved.bag in named:
        reading = replace(reading, kind=None)
    roles = {name: its for name, its in roles.items() if name not in named}
    if role:
        roles |= dict.fromkeys(columns, role)
    return replace(reading, roles=tuple(roles.items()) or None)


def categories_of(dataset: Dataset) -> list[str]:
    """The columns that "Use text columns" is about."""
    fields = (field for field in dataset.fields if field.role in ("feature", "describes"))
    return [field.name for field in fields if field.type == "category"]


def _with_categories(dataset: Dataset, reading: Reading, are_used: bool) -> Reading:
    """A category that the user left out stays out. A scene's list of features follows."""
    categories = categories_of(dataset)
    named = set(categories)
    if reading.features is not None:
        others = [name for name in reading.features if name not in named]
        reading = replace(reading, features=(*others, *categories) if are_used else tuple(others))
    if are_used:
        return reading
    used = [name for name, role in reading.roles or () if role == "feature" and name in named]
    return _with_role(dataset, reading, used, None)


def _following_columns(entry: OpenData, reading: Reading) -> tuple[Reading, bool]:
    """With each column under the name that its place has now, and whether any has no place."""
    assert entry.dataset.table
    before, after = entry.dataset.table, select(sources.source_of(entry), reading).table
    if len(before.own) == len(after.own):
        places = zip(before.own, after.own, strict=True)
        names = {old.name: old.name if old.name in after else new.name for old, new in places}
    else:
        names = {}
    gone = {old.name for old in before.own if old.name not in names and old.name not in after}
    given, lost = reading.given(), False
    for choice, value in reading.given().items():
        takes = CHOICES[choice].takes
        if takes == "per column":  # Those of a column that is gone wait for it to come back.
            given[choice] = {names.get(column, column): word for column, word in value.items()}
        elif takes == "columns":
            given[choice] = [names.get(c, c) for c in value if c not in gone] or None
        elif takes == "column":
            given[choice] = None if value in gone else names.get(value, value)
        else:
            continue
        lost = lost or not gone.isdisjoint([value] if takes == "column" else value)
    return Reading.of(given), lost
