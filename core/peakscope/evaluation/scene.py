"""A scene: everything needed to get a result again, as versioned JSON."""

import base64
import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.data.errors import listed
from peakscope.data.formats.parsing import ParsedFile
from peakscope.data.loading import interpret, read_file
from peakscope.data.migration import reading_from_version_1
from peakscope.data.reading import Reading
from peakscope.data.samples import SAMPLES, sample_key, sample_path
from peakscope.evaluation.edits import Edits
from peakscope.evaluation.selection import Subset, subset, whole_of
from peakscope.methods.contract import Method, Result
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named
from peakscope.methods.spaces import FEATURES, SPACE
from peakscope.runtime.arrays import Ints

FORMAT = "peakscope scene"
VERSION = 2
MAX_SCENE_BYTES = 2**26

_LABEL_TYPE = np.dtype("<i4")

Fields = Mapping[str, Any]
Saved = TypeVar("Saved", bound=Result)


class SceneError(ValueError):
    """A scene file that cannot be used. The message names the cause."""


class File(NamedTuple):
    """A file's name, for people, and the SHA-256 of its content, which is what counts."""

    name: str
    digest: str


@dataclass(frozen=True, kw_only=True)
class Scene:
    """It holds the labels and every choice behind them, so later defaults cannot change it.

    Attributes
    ----------
    settings : every parameter, with None for those that were left to the data.
    automatic : the values that those were given.
    packed_labels : the method's labels, before the `edits`; None in a scene of version 1.
    packed_selection : 1 for each of the data's rows that was clustered, unless all were.
    chosen_by_labels : the settings that were picked by the true labels.
    image_shape : the text of the shape that the user gave the rows as images, if any.
    as_segments : the result is a split of data without natural groups, and is called so.
    """

    data: File
    labels: File | None = None
    sample: str | None = None
    reading: Reading
    method: str
    settings: Settings
    automatic: Settings = field(default_factory=dict)
    packed_labels: str | None = None
    packed_selection: str | None = None
    edits: Edits = field(default_factory=Edits)
    chosen_by_labels: tuple[str, ...] = ()
    image_shape: str | None = None
    as_segments: bool = False

    @classmethod
    def of(
        cls, dataset: Dataset, method: str, settings: Settings, result: Result | None = None
    ) -> "Scene":
        """Without their `result`, the settings are run."""
        whole = whole_of(dataset)
        if not whole.digest:
            raise SceneError("A scene needs data from a file. Download the data and open that.")
        complete = _complete(method, dataset, settings)
        result = result or method_named(method).run(dataset, **complete)
        return cls(
            data=File(whole.name, whole.digest),
            labels=File(whole.labels_name, whole.labels_digest) if whole.labels_digest else None,
            sample=sample_key(whole),
            reading=whole.resolved,
            method=method,
            settings=complete,
            automatic=_automatic(method_named(method), complete, result.repeating()),
            packed_labels=_packed(result.labels),
            packed_selection=_packed(np.bincount(dataset.rows, minlength=whole.size))
            if isinstance(dataset, Subset)
            else None,
        )

    @property
    def resolved_settings(self) -> dict[str, Any]:
        return {**self.settings, **self.automatic}

    def result(self, dataset: Dataset) -> Result:
        """The method's result with the saved labels, on the scene's own `dataset`."""
        computed: Result = method_named(self.method).run(dataset, **self.resolved_settings)
        return self.as_saved(computed)

    def as_saved(self, computed: Saved) -> Saved:
        """What `resolved_settings` give today, held to the scene, with a note where they part."""
        if self.packed_labels is None:
            afresh = _automatic(method_named(self.method), self.settings, computed.chosen)
            if not afresh:
                return computed
            values = ", ".join(f"{name} = {value:.4g}" for name, value in afresh.items())
            note = (
                "This scene is of version 1, which did not keep automatic values. These were "
                f"chosen afresh, so the result may differ from when it was saved: {values}."
            )
            return replace(computed, notes=(*computed.notes, note))
        saved = _unpacked(self.packed_labels, len(computed.labels), len(computed.class_names))
        if np.array_equal(saved, computed.labels):
            return computed
        note = "These are the labels that the scene saved. Its settings give others today."
        return replace(computed, labels=saved, notes=(*computed.notes, note))

    def to_json(self) -> bytes:
        fields = {
            "format": FORMAT,
            "version": VERSION,
            "data": self.data._asdict(),
            "labels": self.labels and self.labels._asdict(),
            "sample": self.sample,
            "method": self.method,
            "settings": dict(self.settings),
            "automatic": dict(self.automatic),
            "chosen_by_labels": self.chosen_by_labels,
            "reading": self.reading.given(),
            "image_shape": self.image_shape,
            "segments": self.as_segments,
            "edits": self.edits.to_fields(),
            "selection": self.packed_selection,
            "result": self.packed_labels,
        }
        # A line a field: an indent would give each of a lasso's rows a line of its own.
        lines = (f'  "{name}": {json.dumps(value)}' for name, value in fields.items())
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()

    @classmethod
    def from_json(cls, content: bytes) -> "Scene":
        fields = _fields(content)
        try:
            for version in range(fields["version"], VERSION):
                fields = _MIGRATIONS[version](fields)
            data, labels, sample = _file(fields["data"]), fields["labels"], fields["sample"]
            if sample is not None and sample not in SAMPLES:
                raise ValueError(f"There is no sample {listed([sample])}.")
            method = method_named(fields["method"])
            automatic = {**fields["automatic"]}
            return cls(
                data=data,
                labels=None if labels is None else _file(labels),
                sample=sample,
                reading=Reading.of({**fields["reading"]}),
                method=fields["method"],
                settings=method.check({**fields["settings"]}),
                automatic={
                    name: method.parameter(name).check(automatic[name]) for name in automatic
                },
                packed_labels=_text_or_none(fields["result"]),
                packed_selection=_text_or_none(fields.get("selection")),
                edits=Edits.from_fields(fields["edits"]),
                image_shape=_text_or_none(fields["image_shape"]),
                as_segments=fields.get("segments") is True,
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
        whole = interpret(data, self.reading, labels if self.labels else None)
        if self.packed_selection is None:
            return whole
        rows = np.flatnonzero(_unpacked(self.packed_selection, whole.size, 2) > 0)
        if not len(rows):
            raise SceneError("The scene is damaged: its selection has no rows.")
        return subset(whole, rows)


def _complete(key: str, dataset: Dataset, settings: Settings) -> Settings:
    """Every setting, with the space by name: a later "auto" might decide otherwise."""
    method = method_named(key)
    checked = method.check(settings)
    if method.has_spaces:
        checked[SPACE.name] = method.space_name(dataset, checked)
    return checked


def _automatic(method: Method[Any], settings: Settings, chosen: Settings) -> dict[str, Any]:
    """Those `chosen` values that can be given beside `settings`, and have an effect."""
    given = {name: value for name, value in settings.items() if value is not None}
    resolved: dict[str, Any] = {}
    for parameter in method.parameters:
        name, so_far = parameter.name, given | resolved
        if name in chosen and name not in given and parameter.applies(settings):
            value = {name: parameter.check(chosen[name])}
            if method.with_values(so_far, value) == so_far | value:
                resolved |= value
    return resolved


def _packed(labels: Ints) -> str:
    return base64.b64encode(zlib.compress(labels.astype(_LABEL_TYPE).tobytes())).decode()


def _unpacked(text: str, size: int, classes: int) -> Ints:
    try:
        content = zlib.decompressobj().decompress(
            base64.b64decode(text), (size + 1) * _LABEL_TYPE.itemsize
        )
        labels = np.frombuffer(content, _LABEL_TYPE).astype(np.int64)
    except (ValueError, zlib.error):
        labels = np.empty(0, np.int64)
    if len(labels) != size or labels.min() < -1 or labels.max() >= (classes or size):
        raise SceneError("The scene is damaged: its labels do not fit its data.")
    return labels


def _text_or_none(value: object) -> str | None:
    if not isinstance(value, str | None):
        raise TypeError
    return value


def _from_version_1(fields: Fields) -> Fields:
    """Every method worked on the features, and no result was kept."""
    settings = {**fields["settings"]}
    if method_named(fields["method"]).has_spaces:
        settings[SPACE.name] = FEATURES
    return {
        **fields,
        "settings": settings,
        "reading": reading_from_version_1({**fields["reading"]}).given(),
        "automatic": {},
        "image_shape": None,
        "edits": Edits().to_fields(),
        "result": None,
    }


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
