"""A result beside the true labels: which items count, which are wrong, and how they are mixed."""

from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.evaluation.matching import Overlaps, best_matching, overlaps, renamed
from peakscope.methods.contract import Result
from peakscope.runtime.arrays import Flags, Ints
from peakscope.runtime.stages import stage

_MOST_SHOWN = 60


@dataclass(frozen=True, eq=False)
class Marking:
    """`truth` is −1 for an item that does not count: its label is missing, or the method saw it.

    `table` has the classes first and the result's labels second, for the items that count.
    """

    truth: Ints
    labels: Ints
    table: Overlaps
    classifies: bool


@dataclass(frozen=True, eq=False)
class Confusion:
    """`counts[i, j]` items of class `rows[i]` are in `columns[j]`; matches lie on the diagonal."""

    counts: Ints
    rows: tuple[str, ...]
    columns: tuple[str, ...]


def marking_of(dataset: Dataset, result: Result) -> Marking | None:
    """None if no item has a true label that was hidden from the method."""
    if dataset.classes is None:
        return None
    given = result.shown_rows()
    return _marking(dataset.classes, result.labels, given, bool(result.class_names))


@stage
def _marking(truth: Ints, labels: Ints, given: Ints | None, classifies: bool) -> Marking | None:
    if given is not None:
        truth = truth.copy()
        truth[given] = -1
    table = overlaps(truth, labels)
    table = table.where(table.first >= 0)
    return Marking(truth, labels, table, classifies) if len(table.counts) else None


@stage
def mistakes_in(marking: Marking) -> Flags:
    found = marking.labels
    if not marking.classifies:
        found = renamed(found, best_matching(marking.table))
    return np.not_equal(found, marking.truth) & (marking.truth >= 0)


@stage
def confusion_in(
    marking: Marking, class_names: tuple[str, ...], label_names: tuple[str, ...]
) -> Confusion:
    table = marking.table
    classes = _largest(table.first, table.counts)
    if marking.classifies:
        leading = classes
    else:
        matching = best_matching(table)
        partner = dict(zip(matching.first.tolist(), matching.second.tolist(), strict=True))
        classes.sort(key=lambda label: label not in partner)
        leading = [partner[label] for label in classes if label in partner]
    clustered = table.clustered()
    clusters = list(dict.fromkeys(leading + _largest(clustered.second, clustered.counts)))
    clusters = clusters[:_MOST_SHOWN]
    if table.second.min() < 0:
        clusters.append(-1)

    counts = np.zeros((len(classes) + 1, len(clusters) + 1), dtype=np.int64)
    np.add.at(
        counts, (_places(table.first, classes), _places(table.second, clusters)), table.counts
    )
    rows = [class_names[label] for label in classes]
    columns = [
        "none" if label < 0 else label_names[label] if label_names else str(label)
        for label in clusters
    ]
    # The last row and column pool the rest, and go if they are empty.
    height = len(rows) + int(counts[-1].any())
    width = len(columns) + int(counts[:, -1].any())
    return Confusion(
        counts[:height, :width], (*rows, "others")[:height], (*columns, "others")[:width]
    )


def _largest(labels: Ints, counts: Ints) -> list[int]:
    sizes = np.bincount(labels, counts)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_SHOWN]
    return sorted(largest[sizes[largest] > 0].tolist())


def _places(labels: Ints, shown: list[int]) -> Ints:
    """Where each label stands in `shown`; one past the end if it is not there."""
    places = np.full(max(int(labels.max()), *shown) + 2, len(shown))
    places[shown] = np.arange(len(shown))
    return places[labels]
