"""A file that could not be read stays open for the choices that would read it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pages.parts.state.workspace import Attempt, Purpose, Refusal, Workspace
from peakscope.data.errors import DataError
from peakscope.data.formats.glimpse import glimpse
from peakscope.data.formats.parsing import ParsedFile
from peakscope.data.reading import Reading


def try_reading(
    workspace: Workspace,
    source: ParsedFile,
    attempt: Attempt,
    made: Mapping[str, Any],
    purpose: Purpose = "data",
) -> None:
    """Call `attempt` with the choices `made`. If that is refused, keep `source` open for others."""
    try:
        attempt(workspace, made)
    except DataError as error:
        keep_open(workspace, source, attempt, made, error, purpose)
    else:
        accept(workspace, source.name, purpose)


def accept(workspace: Workspace, file_name: str, purpose: Purpose = "data") -> None:
    """There is room for one labels file and one second file, so their rivals stop waiting."""
    leave(workspace, file_name)
    for name, refusal in workspace.refusals.items():
        if refusal.purpose == purpose != "data":
            leave(workspace, name)


def keep_open(
    workspace: Workspace,
    source: ParsedFile,
    attempt: Attempt,
    made: Mapping[str, Any],
    error: DataError,
    purpose: Purpose = "data",
) -> None:
    offered: Mapping[str, Sequence[Any]] = error.choices
    if (earlier := workspace.refusals.get(source.name)) and earlier.attempt is attempt:
        offered = {**earlier.offered, **offered}  # So that an answer can be taken back.
    layout = {name: value for name, value in made.items() if name in ("variable", "encoding")}
    lines = glimpse(source, Reading.of(layout))
    refusal = Refusal(source, attempt, made, error.with_traceback(None), offered, lines, purpose)
    workspace.refusals = {**workspace.refusals, source.name: refusal}


def answer(workspace: Workspace, file_name: str, name: str, value: Any) -> None:
    """Try again with one more choice made, or with that choice automatic if `value` is None."""
    if refusal := workspace.refusals.get(file_name):
        made = {**refusal.made, name: value}
        try_reading(workspace, refusal.source, refusal.attempt, made, refusal.purpose)


def leave(workspace: Workspace, file_name: str) -> None:
    workspace.refusals = {
        name: its for name, its in workspace.refusals.items() if name != file_name
    }
