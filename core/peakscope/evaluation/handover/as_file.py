"""Data that came from memory, as a file that a scene can name."""

from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.data.export import export
from peakscope.data.loading import interpret, read
from peakscope.data.reading import Reading
from peakscope.runtime.stages import stage

_NO_FILE = (
    "No file gives this data back exactly, so a scene cannot be saved for it. Save the data "
    "yourself and open that file, or download the script."
)


class DataFile(NamedTuple):
    """`dataset` is what reading `content` gives."""

    content: bytes
    dataset: Dataset


def file_name(dataset: Dataset) -> str:
    return f"{PurePath(dataset.name).stem}.parquet"


@stage
def as_file(dataset: Dataset) -> DataFile:
    """Raises ValueError unless the file gives the same features and true labels."""
    content = export(dataset, {}, "parquet")
    reading = Reading(
        kind=dataset.resolved.kind,
        scaling=dataset.resolved.scaling,
        missing=dataset.resolved.missing,
        literal=dataset.resolved.literal,
    )
    for field in dataset.fields:
        reading = reading.with_type(field.name, field.type).with_role(field.name, field.role)
    source = read(file_name(dataset), content)
    for attempt in (dataset.reading, reading):
        try:
            again = interpret(source, attempt)
        except ValueError:
            continue
        if np.array_equal(again.X, dataset.X) and again.class_names == dataset.class_names:
            return DataFile(content, again)
    raise ValueError(_NO_FILE)
