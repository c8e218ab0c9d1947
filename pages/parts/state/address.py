"""The address bar holds the sample and the settings, so that a link reproduces a scene.

It never holds a path, anything from an upload, or anything that would bring one back.
"""

import json
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import numpy as np

from pages.parts.state import going_in
from pages.parts.state.choices import LESSON_DATA, Choices, Display, OpenData, Tab
from pages.parts.state.opening import sources
from pages.parts.state.row_runs import (
    MOST_WRITTEN_ROWS,
    read_edits,
    rows_in,
    runs_of,
    written_edits,
)
from pages.parts.state.workspace import Workspace
from peakscope.data.errors import listed
from peakscope.data.reading import Reading
from peakscope.evaluation.edits import Edits
from peakscope.evaluation.selection import Subset
from peakscope.methods.contract import Method
from peakscope.methods.parameters import LabelledRows, Parameter, Rows, Settings
from peakscope.methods.registry import METHODS, method_named, methods_on

Value = TypeVar("Value")

PARTIAL = {"partial": "1"}
LONGEST_CAPTION = 300
_LONGEST_VALUE = 6000
_AS_WRITTEN = "as Peakscope wrote it for this data"
# What a link says besides settings. A plug-in's parameter may have one of these names too.
_OWN_WORDS = re.compile(
    "own|partial|sample|shape|reading|within|method|view|step|row|peeked|segments|edits|"
    "colour|show|image|columns|lesson|example|present|caption"
)


def of_data(entry: OpenData) -> dict[str, str]:
    link = dict(entry.link)
    if "sample" in link and entry.source and (choices := entry.dataset.reading.given()):
        link["reading"] = json.dumps(choices, separators=(",", ":"))
    if isinstance(entry.dataset, Subset) and link != sources.OWN:
        rows = entry.dataset.rows
        runs = runs_of(rows.tolist()) if len(rows) <= MOST_WRITTEN_ROWS else ""
        link |= {"within": runs} if _fits(runs) else PARTIAL
    return link


def _fits(text: str) -> bool:
    """An empty text stands for what was too large to write."""
    return 0 < len(text) < _LONGEST_VALUE


def of_scene(entry: OpenData, method: Method[Any], settings: Settings) -> dict[str, str]:
    """`settings` are those in force that a page would not open on."""
    link, tab, display = of_data(entry), entry.tab_for(method.key), entry.display
    if link == sources.OWN or "partial" in link:  # The rest would be taken for other rows'.
        return link
    written = {_in_link(name): _written(method.parameter(name), v) for name, v in settings.items()}
    chosen = entry.choices_for(method.key)
    if chosen.edits:
        written["edits"] = written_edits(chosen.edits)
    if method.key != methods_on(METHODS[method.key].page)[0]:
        written["method"] = method.key
    if tab.view != Tab.view:
        written["view"] = tab.view
    if tab.view == "steps":
        written["step"] = str(tab.step)
        if display.inspected is not None:  # The steps work through the clicked row.
            written["row"] = str(display.inspected)
    if chosen.peeked:
        written["peeked"] = ",".join(chosen.peeked)
    if chosen.as_segments:
        written["segments"] = "1"
    if display.colour != Display.colour:
        written["colour"] = display.colour
    if display.show != Display.show:
        written["show"] = display.show
    if display.image_shape is not None:
        written["image"] = display.image_shape
    if display.columns != Display.columns:
        written["columns"] = ",".join(map(str, display.columns))
    fitting = {name: text for name, text in written.items() if _fits(text)}
    return link | fitting | ({} if fitting == written and not entry.labels else PARTIAL)


def of_comparison(entry: OpenData) -> dict[str, str]:
    link, display = of_data(entry), entry.display
    if link != sources.OWN and display.compared_count is not None:
        link["n_clusters"] = str(display.compared_count)
    if link != sources.OWN and display.show != Display.show:
        link["show"] = display.show
    return link


def _with_comparison(entry: OpenData, link: Mapping[str, str]) -> OpenData:
    number = method_named("dp").number("n_clusters")
    return entry.with_display(
        compared_count=number.parse(link["n_clusters"]) if "n_clusters" in link else None,
        show=link.get("show", Display.show),
    )


def _in_link(name: str) -> str:
    return f"set.{name}" if _OWN_WORDS.fullmatch(name) else name


def of_lecture(choices: Choices) -> dict[str, str]:
    """What any page's address adds: the lesson, the presenter view and the caption."""
    link = {}
    if choices.lesson and choices.current == LESSON_DATA:
        link = {"lesson": choices.lesson.key, "example": str(choices.lesson.scene)}
    if choices.presenting:
        link["present"] = "1"
    if choices.caption:
        link["caption"] = choices.caption
    return link


def follow_lecture(workspace: Workspace, link: Mapping[str, str]) -> None:
    caption = as_caption(link.get("caption", ""))
    workspace.change(presenting=link.get("present") == "1", caption=caption)


def as_caption(text: str) -> str:
    """One line that an address can hold. Half of a surrogate pair cannot be written in one."""
    return " ".join(text.split())[:LONGEST_CAPTION].encode(errors="replace").decode()


def _written(parameter: Parameter, value: Any) -> str:
    """Rows as runs, and each class name once."""
    if isinstance(parameter, LabelledRows):
        names = sorted({name for _, name in value})
        classes = {name: runs_of([row for row, its in value if its == name]) for name in names}
        return json.dumps(classes, ensure_ascii=False, separators=(",", ":"))
    return runs_of(value) if isinstance(parameter, Rows) else str(value)


def _part(link: Mapping[str, str], word: str, form: str, read: Callable[[str], Value]) -> Value:
    """What `read` makes of the link's `word`. `form` says what that should have been."""
    try:
        return read(link[word])
    except (ValueError, TypeError, RecursionError):
        raise ValueError(f"Its {word} must be {form}, not {listed([link[word]])}.") from None


def _rows(link: Mapping[str, str], word: str, size: int) -> list[int]:
    return _part(link, word, f"rows below {size:,}, such as 0-2,5", partial(rows_in, size=size))


def _setting(link: Mapping[str, str], parameter: Parameter, size: int) -> Any:
    def labelled(text: str) -> dict[int, str]:
        classes = dict(json.loads(text))
        return {row: name for name, runs in classes.items() for row in rows_in(str(runs), size)}

    word = _in_link(parameter.name)
    if isinstance(parameter, LabelledRows):
        return parameter.check(_part(link, word, _AS_WRITTEN, labelled))
    if isinstance(parameter, Rows):
        return parameter.check(_rows(link, word, size))
    return parameter.parse(link[word])


def follow(workspace: Workspace, link: Mapping[str, str], page: str | None) -> None:
    """Set the workspace as `link` says. `page` is the key of the method whose page it opens."""
    try:
        _open_data(workspace, link)
        if page and "own" not in link:
            variants = methods_on(METHODS[page].page)
            key = link["method"] if link.get("method") in variants else page
            if "within" in link:
                rows = np.array(_rows(link, "within", workspace.entry.dataset.size), np.int64)
                going_in.go_in(workspace, workspace.entry, key, rows)
            workspace.use(with_scene(workspace.entry, link, method_named(key)))
        elif "n_clusters" in link or "show" in link:
            workspace.update_data(workspace.choices.current, partial(_with_comparison, link=link))
    except (ValueError, TypeError) as error:
        reason = error if isinstance(error, ValueError) else "It is damaged."
        raise ValueError(f"Part of this link cannot be used. {reason}") from None
    if "partial" in link:
        raise ValueError(
            "This link lacks something that an address cannot hold: a very large selection or "
            "edit, or labels from a second file. A scene file, from the Save tab, holds everything."
        )


def _open_data(workspace: Workspace, link: Mapping[str, str]) -> None:
    if "sample" in link:
        sources.open_sample(workspace, link["sample"])
        if "reading" in link or workspace.entry.source:
            given = {"reading": "{}", **link}
            made = _part(given, "reading", _AS_WRITTEN, lambda text: dict(json.loads(text)))
            sources.reread(workspace, link["sample"], Reading.of(made))
    elif "shape" in link:
        sources.open_shape(workspace, **sources.shape_recipe(link["shape"]))


def _index(text: str, count: int) -> int:
    """The nearest of `count` rows or columns."""
    return min(max(int(text), 0), count - 1)


def _columns(text: str, width: int) -> tuple[int, int]:
    x, y = (_index(column, width) for column in text.split(","))
    return (x, y) if width > 1 else Display.columns


def with_scene(entry: OpenData, link: Mapping[str, str], method: Method[Any]) -> OpenData:
    """`entry` with the settings, tab and display that `link` names."""
    size, width = entry.dataset.size, entry.dataset.X.shape[1]
    named = [parameter for parameter in method.parameters if _in_link(parameter.name) in link]
    settings = {parameter.name: _setting(link, parameter, size) for parameter in named}
    marked = link.get("peeked", "").split(",")
    peeked = {name: settings.get(name) for name in marked if method.takes(name)}

    def part(word: str, form: str, read: Callable[[str], Value], otherwise: Value) -> Value:
        return _part(link, word, form, read) if word in link else otherwise

    edits = part("edits", _AS_WRITTEN, partial(read_edits, size=size), Edits())
    columns = part("columns", "two whole numbers", partial(_columns, width=width), Display.columns)
    row = part("row", "a whole number", partial(_index, count=size), entry.display.inspected)
    step = part("step", "a whole number", int, Tab.step)
    return (
        entry.with_method(method.key, settings=settings, picked_under=None, by_true_labels=peeked)
        .with_method(method.key, as_segments="segments" in link, edits=edits, scene=None)
        .with_tab(method.key, view=link.get("view", Tab.view), step=step)
        .with_display(
            variant=method.key,
            inspected=row,
            colour=link.get("colour", Display.colour),
            show=link.get("show", Display.show),
            image_shape=link.get("image"),
            columns=columns,
        )
    )
