"""A scene: everything needed to get a result again, as versioned JSON."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from peakscope.data.dataset import Dataset
from peakscope.data.errors import listed
from peakscope.data.formats.parsing import ParsedFile
from peakscope.data.loading import interpret, read_file
from peakscope.data.reading import Reading
from peakscope.data.samples import SAMPLES, sample_key, sample_path
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named
from peakscope.methods.spaces import FEATURES, SPACE

FORMAT = "peakscope scene"
VERSION = 2
MAX_SCENE_BYTES = 2**26

Fields = Mapping[str, Any]


class SceneError(ValueError):
    """A scene file that cannot be used. The message names the cause."""


class File(NamedTuple):
    """A file's name, for people, and the SHA-256 of its content, which is what counts."""

    name: str
    digest: str


@dataclass(frozen=True, kw_only=True)
class Scene:
    """`reading` and `settings` are complete, so that later defaults cannot change the result."""

    data: File
    labels: File | None = None
    sample: str | None = None
    reading: Reading
    method: str
    settings: Settings
    chosen_by_labels: tuple[str, ...] = ()  # The settings that were picked by the true labels.

    @classmethod
    def of(cls, dataset: Dataset, method: str, settings: Settings) -> "Scene":
        if not dataset.digest:
            raise SceneError("A scene needs data from a file. Download the data and open that.")
        return cls(
            data=File(dataset.name, dataset.digest),
            labels=File(dataset.labels_name, dataset.labels_digest)
            if dataset.labels_digest
            else None,
            sample=sample_key(dataset),
            reading=dataset.resolved,
            method=method,
            settings=_complete(method, dataset, settings),
        )

    def to_json(self) -> bytes:
        fields = {
            "format": FORMAT,
            "version": VERSION,
            "data": self.data._asdict(),
            "labels": self.labels and self.labels._asdict(),
            "sample": self.sample,
            "method": self.method,
            "settings": dict(self.settings),
            "chosen_by_labels": self.chosen_by_labels,
            "reading": self.reading.given(),
        }
        return json.dumps(fields, indent=2).encode() + b"\n"

    @classmethod
    def from_json(cls, content: bytes) -> "Scene":
        fields = _fields(content)
        try:
            for version in range(fields["version"], VERSION):
                fields = _MIGRATIONS[version](fields)
            data, labels, sample = _file(fields["data"]), fields["labels"], fields["sample"]
            if sample is not None and sample not in SAMPLES:
                raise ValueError(f"There is no sample {listed([sample])}.")
            return cls(
                data=data,
                labels=None if labels is None else _file(labels),
                sample=sample,
                reading=Reading.of({**fields["reading"]}),
                method=fields["method"],
                settings=method_named(fields["method"]).check({**fields["settings"]}),
                chosen_by_labels=tuple(map(str, fields.get("chosen_by_labels", ()))),
            )
        except KeyError as error:
            raise SceneError(f"The scene is damaged: it has no {error}.") from None
        except TypeError:
            raise SceneError("The scene is damaged: a field has the wrong form.") from None
        except ValueError as error:
            raise SceneError(f"The scene cannot be used. {error}") from None

    def check(self, data: ParsedFile | Dataset, labels: ParsedFile | None = None) -> None:
        """Raise a SceneError unless these are the files that the scene was made from."""
        _check_file(self.data, File(data.name, data.digest), "data")
        if self.labels and not labels:
            raise SceneError(f"The scene also needs its labels file, {listed([self.labels.name])}.")
        if self.labels and labels:
            _check_file(self.labels, File(labels.name, labels.digest), "labels")

    def dataset(self, data: ParsedFile | None = None, labels: ParsedFile | None = None) -> Dataset:
        """The scene's data, from the files that it was made from. A sample needs none."""
        if data is None and self.sample is None:
            raise SceneError(f"The scene needs its data file, {listed([self.data.name])}.")
        data = data or read_file(sample_path(str(self.sample)))
        self.check(data, labels)
        return interpret(data, self.reading, labels if self.labels else None)


def _complete(key: str, dataset: Dataset, settings: Settings) -> Settings:
    """Every setting, with the space by name: a later "auto" might decide otherwise."""
    method = method_named(key)
    checked = method.check(settings)
    if method.has_spaces:
        checked[SPACE.name] = method.space_name(dataset, checked)
    return checked


def _from_version_1(fields: Fields) -> Fields:
    """Version 1 had no spaces: every method worked on the features."""
    settings = {**fields["settings"]}
    if method_named(fields["method"]).has_spaces:
        settings[SPACE.name] = FEATURES
    return {**fields, "settings": settings}


# Each takes the fields of its version to those of the next.
_MIGRATIONS: dict[int, Callable[[Fields], Fields]] = {1: _from_version_1}


def _fields(content: bytes) -> Fields:
    try:
        fields = json.loads(content) if len(content) <= MAX_SCENE_BYTES else None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise SceneError("This is not a Peakscope scene file, or it is cut short.")
    if type(fields.get("version")) is not int or not 1 <= fields["version"] <= VERSION:
        raise SceneError(
            f"The scene has format version {listed([fields.get('version')])}, and this Peakscope "
            f"reads versions up to {VERSION}. Update Peakscope."
        )
    return fields


def _file(fields: Fields) -> File:
    file = File(fields["name"], fields["digest"])
    if not all(isinstance(part, str) for part in file):
        raise TypeError
    return file


def _check_file(wanted: File, given: File, role: str) -> None:
    if given.digest != wanted.digest:
        raise SceneError(
            f"The scene was made from other {role}: {listed([wanted.name])}, digest "
            f"{wanted.digest[:12]}. The content of {listed([given.name])} differs, digest "
            f"{given.digest[:12]}. Use the original file, unchanged."
        )
