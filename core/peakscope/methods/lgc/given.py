"""Which labels the method is shown."""

from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.methods.parameters import Settings
from peakscope.runtime.arrays import Ints
from peakscope.runtime.stages import stage

USUAL_PER_CLASS = 3


@dataclass(frozen=True, eq=False)
class Given:
    """The labelled `rows`, ascending, and their `classes`, as indices into `class_names`."""

    rows: Ints
    classes: Ints
    class_names: tuple[str, ...]
    per_class: int | None = None


def given_for(dataset: Dataset, settings: Settings) -> Given:
    if settings["given"]:
        return given_by_hand(dataset, settings["given"])
    return given_by_data(dataset, settings["labels_per_class"], settings["seed"])


@stage
def given_by_hand(dataset: Dataset, pairs: tuple[tuple[int, str], ...]) -> Given:
    rows, typed = zip(*pairs, strict=True)
    if rows[-1] >= dataset.size:
        raise ValueError(
            f"Labelled row {rows[-1]} does not exist: rows run from 0 to {dataset.size - 1}."
        )
    names = (*dataset.class_names, *sorted(set(typed) - set(dataset.class_names)))
    number = {name: index for index, name in enumerate(names)}
    return Given(np.array(rows), np.array([number[name] for name in typed]), names)


@stage
def given_by_data(dataset: Dataset, per_class: int | None, seed: int) -> Given:
    """Up to `per_class` rows of each class. With one seed, a larger draw holds every smaller."""
    classes = dataset.classes
    if classes is None or classes.max() < 0:
        raise ValueError(
            "LGC needs a few labelled rows, but this data has no labels. "
            "Choose a label column, or give some rows a class by hand."
        )
    rows = np.flatnonzero(classes >= 0)
    if per_class is None and len(rows) == dataset.size:
        per_class = USUAL_PER_CLASS
    if per_class is not None:
        rows = np.random.default_rng(seed).permutation(rows)
        rows = rows[np.argsort(classes[rows], kind="stable")]
        turn = np.arange(len(rows)) - np.searchsorted(classes[rows], classes[rows])
        rows = np.sort(rows[turn < min(per_class, len(rows))])
    return Given(rows, classes[rows], dataset.class_names, per_class)
