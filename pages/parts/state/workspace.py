"""One user's choices and their history. It outlives a change of page, and a reload."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from pages.parts.state.choices import Choices, OpenData
from peakscope.data.errors import DataError
from peakscope.data.formats.parsing import ParsedFile
from peakscope.evaluation.scene import Scene
from peakscope.runtime.memory import total_memory
from peakscope.runtime.progress import report

UNDO_STEPS = 200
# Data that only Undo still needs may take this much.
_UNDO_BYTES = min(2**30, total_memory() // 8)
# The features, the table that they came from, and the file.
_COPIES_OF_DATA = 3

Attempt = Callable[["Workspace", Mapping[str, Any]], None]
Purpose = Literal["data", "labels", "second file"]


class Refusal(NamedTuple):
    """A file that waits for choices. `attempt` uses it, with the reading choices that it is given.

    Attributes
    ----------
    made, error : the choices of the last attempt, and why it failed.
    offered : the choices that may help, each with values worth trying.
    lines : a look at the file.
    purpose : what the file was given as.
    """

    source: ParsedFile
    attempt: Attempt
    made: Mapping[str, Any]
    error: DataError
    offered: Mapping[str, Sequence[Any]]
    lines: Sequence[tuple[str, str]]
    purpose: Purpose

    @property
    def has_layout(self) -> bool:
        """Whether its layout can be chosen."""
        return self.purpose != "labels"


@dataclass(eq=False)
class Workspace:
    """Only its methods replace `choices`. All changes between two `begin_step`s undo as one.

    Attributes
    ----------
    notice : what the last step did that the user did not ask for in so many words.
    refusals : by name, the files that could not be read.
    scene : waits for its files, which gather in `scene_files`.
    started : by name, what each long job that runs on request was started for.
    finished_runs : of experiments, so that a changed one repeats nothing.
    received : the number of the last gesture acted on.
    claimed_by, entered_by : the last session that asked for an earlier workspace, and the last
        whose address was read.
    """

    choices: Choices = field(default_factory=Choices)
    past: tuple[Choices, ...] = ()
    future: tuple[Choices, ...] = ()
    notice: str | None = None
    refusals: Mapping[str, Refusal] = field(default_factory=dict)
    scene: Scene | None = None
    scene_files: tuple[ParsedFile, ...] = ()
    started: dict[str, object] = field(default_factory=dict)
    finished_runs: dict[str, Any] = field(default_factory=dict)
    address: dict[str, str] = field(default_factory=dict)
    received: int = 0
    claimed_by: str = ""
    entered_by: str = ""
    _step_is_recorded: bool = False
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def entry(self) -> OpenData:
        return self.choices.entry

    def begin_step(self) -> None:
        self._step_is_recorded, self.notice = False, None

    def update(self, edit: Callable[[Choices], Choices]) -> None:
        """Replace the record by `edit` of it, which must be quick."""
        report("Finishing", 1)  # Work that was cancelled ends here, and changes nothing.
        with self._lock:
            before, self.choices = self.choices, edit(self.choices)
            if self.choices == before or not before.data:
                return
            if not self._step_is_recorded:
                self.past = (*self.past, before)[-UNDO_STEPS:]
            self.future, self._step_is_recorded = (), True
            if self.choices == self.past[-1]:  # The step has come back to where it began.
                self.past, self._step_is_recorded = self.past[:-1], False
            self._limit_history()

    def change(self, **fields: Any) -> None:
        self.update(lambda choices: replace(choices, **fields))

    def update_data(self, key: str, edit: Callable[[OpenData], OpenData]) -> None:
        """Nothing happens if that data has been closed meanwhile."""
        self.update(lambda now: now.with_data(edit(now.data[key])) if key in now.data else now)

    def change_display(self, key: str, **fields: Any) -> None:
        self.update_data(key, lambda entry: entry.with_display(**fields))

    def use(self, entry: OpenData) -> None:
        self.update(lambda choices: choices.using(entry))

    def undo(self) -> None:
        with self._lock:
            if self.past:
                self.past, self.future, earlier = (
                    self.past[:-1],
                    (*self.future, self.choices),
                    self.past[-1],
                )
                # An upload stays in the picker: the next change would put it beyond Redo.
                uploads = {key: its for key, its in self.choices.data.items() if its.is_upload}
                self.choices = replace(earlier, data={**uploads, **earlier.data})

    def redo(self) -> None:
        with self._lock:
            if self.future:
                self.past = (*self.past, self.choices)
                self.choices, self.future = self.future[-1], self.future[:-1]

    def forget_history(self) -> None:
        self.past, self.future, self._step_is_recorded = (), (), False

    def _limit_history(self) -> None:
        in_use = _bytes_in([self.choices])
        while len(self.past) > 1 and self.n_bytes - in_use > _UNDO_BYTES:
            self.past = self.past[1:]

    @property
    def n_bytes(self) -> int:
        return _bytes_in([*self.past, self.choices, *self.future])

    def copied(self) -> "Workspace":
        """For a duplicated tab, which then goes its own way."""
        return replace(self, started=dict(self.started), _lock=threading.RLock())


def _bytes_in(records: Iterable[Choices]) -> int:
    """Roughly. Samples as they come are shared by all users, and do not count."""
    datasets = {entry.dataset for each in records for entry in each.data.values() if entry.source}
    return _COPIES_OF_DATA * sum(dataset.X.nbytes for dataset in datasets)
