"""Finished runs, kept under a key that changes with anything that could change their scores."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import METHODS
from peakscope.runtime.source_code import package_digest
from peakscope.runtime.stages import stage

VERSION = version("peakscope")


@dataclass(frozen=True)
class RunRecord:
    """What is kept of a run: an `error`, or its scores with the headline first.

    A score has one value, or one for each repeat of a cross-validation. `chosen` has the
    values that the method took for its automatic settings.
    """

    scores: dict[str, list[float]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    error: str = ""
    chosen: dict[str, Any] = field(default_factory=dict)


def key_of(dataset: Dataset, method: str, settings: Settings) -> str:
    code = package_digest(), METHODS[method].fingerprint
    described = (code, _digest(dataset), method, sorted(settings.items()))
    return hashlib.sha256(repr(described).encode()).hexdigest()


@stage
def _digest(dataset: Dataset) -> str:
    sizes = [len(bag) for bag in dataset.bags or ()]
    layout = (dataset.kind, dataset.X.shape, sizes, dataset.class_names)
    digest = hashlib.sha256(repr(layout).encode())
    for array in (dataset.X, dataset.classes):
        if array is not None:
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class FileStore(dict[str, RunRecord]):
    """A dict that appends each item to a file as a line of JSON, and starts with those there."""

    def __init__(self, path: Path):
        super().__init__()
        self._path = path
        for line in path.read_bytes().splitlines() if path.exists() else ():
            try:
                key, fields = json.loads(line)
                super().__setitem__(key, RunRecord(**fields))
            except (ValueError, TypeError):  # A line cut short by a kill; its run is made again.
                continue

    def __setitem__(self, key: str, outcome: RunRecord) -> None:
        with self._path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps([key, asdict(outcome)], default=np.generic.item))
        super().__setitem__(key, outcome)
