"""Everything that one user has loaded and set. It outlives a change of page, and a reload."""

import copy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pages.parts.state.choices import Display, MethodChoices
from peakscope.data.dataset import Dataset
from peakscope.data.errors import AmbiguousError
from peakscope.data.formats.parsing import ParsedFile
from peakscope.data.reading import Reading
from peakscope.data.samples import SAMPLES
from peakscope.evaluation.scene import Scene
from peakscope.runtime.arrays import Floats

KEPT_UPLOADS = 4
_KEPT_BYTES = 2**29


@dataclass(eq=False)
class OpenData:
    """One data set in the picker.

    `link` is how an address names it. `content` is the file of data that was made in the app.
    """

    key: str
    title: str
    dataset: Dataset
    link: dict[str, str]
    source: ParsedFile | None = None
    labels: ParsedFile | None = None
    content: bytes | None = None
    new_bags: Dataset | None = None
    tunings: dict[str, MethodChoices] = field(default_factory=dict)
    display: Display = field(default_factory=Display)

    def tuning(self, method: str) -> MethodChoices:
        return self.tunings.setdefault(method, MethodChoices())

    @property
    def is_upload(self) -> bool:
        return self.key.startswith("upload")

    @property
    def n_bytes(self) -> int:
        """Roughly: the features, the table that they came from, and the file."""
        return 0 if self.source is None else 3 * self.dataset.X.nbytes


class Question(NamedTuple):
    """A file that waits for a choice."""

    source: ParsedFile
    reading: Reading
    error: AmbiguousError


@dataclass(eq=False)
class Workspace:
    entries: dict[str, OpenData] = field(default_factory=dict)
    current: str = ""
    question: Question | None = None
    scene: Scene | None = None  # Waits for its files, which gather in `scene_files`.
    scene_files: tuple[ParsedFile, ...] = ()
    strokes: tuple[tuple[Floats, int], ...] = ()
    choices: dict[str, Any] = field(default_factory=dict)  # Of pages other than the methods'.
    address: dict[str, str] = field(default_factory=dict)
    received: int = 0  # The number of the last gesture acted on.
    # The last session that asked for an earlier workspace, and the last whose address was read.
    claimed_by: str = ""
    entered_by: str = ""

    @property
    def entry(self) -> OpenData:
        return self.entries[self.current]

    @property
    def n_bytes(self) -> int:
        return sum(entry.n_bytes for entry in list(self.entries.values()))

    def titles(self) -> dict[str, str]:
        """Of all the data that can be picked: the user's own, then the samples."""
        own = {key: entry.title for key, entry in self.entries.items() if key not in SAMPLES}
        return own | {key: sample.title for key, sample in SAMPLES.items()}

    def add(self, entry: OpenData) -> None:
        """Make `entry` the one in use. The oldest uploads give way to it."""
        entries = {key: other for key, other in self.entries.items() if key != entry.key}
        older = [other for other in entries.values() if other.is_upload] * entry.is_upload
        while (
            len(older) >= KEPT_UPLOADS or sum(other.n_bytes for other in older[:-1]) > _KEPT_BYTES
        ):
            del entries[older.pop(0).key]
        self.entries, self.current = entries | {entry.key: entry}, entry.key

    def copied(self) -> "Workspace":
        """For a duplicated tab: the same data, with settings of its own."""
        entries = {
            key: replace(
                entry,
                tunings={name: copy.copy(tuning) for name, tuning in entry.tunings.items()},
                display=copy.copy(entry.display),
            )
            for key, entry in self.entries.items()
        }
        return replace(self, entries=entries, choices=dict(self.choices))
