"""New rows or bags: a second file, read as the data in use was, with layout choices of its own."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.shell.data_picker import uploader
from pages.parts.shell.file_menus import layout_choices, open_menus
from pages.parts.state.choices import OpenData, SecondFile
from pages.parts.state.opening import sources
from pages.parts.state.opening.refusals import try_reading
from pages.parts.state.session import session
from pages.parts.state.work import work
from pages.parts.state.workspace import Workspace
from peakscope.data.blocks import READING
from peakscope.data.dataset import Dataset
from peakscope.data.errors import DataError, listed
from peakscope.data.formats.parsing import ParsedFile
from peakscope.data.new_rows import load_like
from peakscope.data.reading import Reading, on_screen
from peakscope.runtime.stages import stage


def second_file(entry: OpenData, label: str) -> Dataset | None:
    """Draw its uploader and its choices, and give it with the features and scale of `entry`."""
    state = session()

    def drop(name: str, content: bytes) -> None:
        open_second_file(state.workspace, entry.key, sources.parsed(name, content), {})

    uploader(label, "second-file", drop)
    if (second := entry.second_file) is None:
        return None

    def read_again(name: str, value: Any) -> None:
        if latest := sources.still_open(state.workspace, entry.key).second_file:
            made = latest.reading.given() | {name: value}
            open_second_file(state.workspace, entry.key, latest.source, made)

    def choose(name: str, value: Any) -> None:
        state.ask(READING, partial(read_again, name, value))

    def remove() -> None:
        state.workspace.update_data(entry.key, lambda now: replace(now, second_file=None))

    new, file = None, listed([second.source.name])
    try:
        new = work(READING, partial(_read_like, entry.dataset, second))
        lines = [controls.text(f"note-{i}", note, "faint") for i, note in enumerate(new.notes)]
    except DataError as error:  # The data in use has been read another way since.
        lines = [controls.text("unfit", on_screen(error), "error", f"{file}:")]
    menus = open_menus(layout_choices(second.source), second.reading.given(), choose)
    menus.append(controls.button("remove", "Remove this file", remove))
    choices = controls.group("how", [controls.group("layout", menus)], f"How {file} is read")
    controls.panel("second-file", [*lines, choices])
    return new


def open_second_file(
    workspace: Workspace, key: str, source: ParsedFile, made: Mapping[str, Any]
) -> None:
    """If it is refused, the earlier one stays."""

    def attempt(workspace: Workspace, made: Mapping[str, Any]) -> None:
        second = SecondFile(source, Reading.of(made))
        _read_like(sources.still_open(workspace, key).dataset, second)
        workspace.update_data(key, lambda now: replace(now, second_file=second))

    try_reading(workspace, source, attempt, made, "second file")


@stage
def _read_like(training: Dataset, second: SecondFile) -> Dataset:
    return load_like(training, second.source, second.reading)
