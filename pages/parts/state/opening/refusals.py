"""A file that could not be read stays open for the choices that would read it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pages.parts.state.workspace import Attempt, Refusal, Workspace
from peakscope.data.errors import DataError
from peakscope.data.formats.glimpse import glimpse
from peakscope.data.formats.parsing import ParsedFile
from peakscope.data.reading import Reading


def try_reading(
    workspace: Workspace, source: ParsedFile, attempt: Attempt, made: Mapping[str, Any]
) -> None:
    """Call `attempt` with the choices `made`. If that is refused, keep `source` open for others."""
    try:
        attempt(workspace, made)
    except DataError as error:
        keep_open(workspace, source, attempt, made, error)
    else:
        leave(workspace, source.name)


def keep_open(
    workspace: Workspace,
    source: ParsedFile,
    attempt: Attempt,
    made: Mapping[str, Any],
    error: DataError,
    has_layout: bool = True,
) -> None:
    offered: Mapping[str, Sequence[Any]] = error.choices
    if (earlier := workspace.refusals.get(source.name)) and earlier.attempt is attempt:
        offered = {**earlier.offered, **offered}  # So that an answer can be taken back.
        has_layout = earlier.has_layout
    layout = {name: value for name, value in made.items() if name in ("variable", "encoding")}
    lines = glimpse(source, Reading.of(layout))
    refusal = Refusal(source, attempt, made, error.with_traceback(None), offered, lines, has_layout)
    workspace.refusals = {**workspace.refusals, source.name: refusal}


def answer(workspace: Workspace, file_name: str, name: str, value: Any) -> None:
    """Try again with one more choice made, or with that choice automatic if `value` is None."""
    if refusal := workspace.refusals.get(file_name):
        try_reading(workspace, refusal.source, refusal.attempt, {**refusal.made, name: value})


def leave(workspace: Workspace, file_name: str) -> None:
    workspace.refusals = {
        name: its for name, its in workspace.refusals.items() if name != file_name
    }
