"""A clustering in words: clear clusters, weak ones, or no natural groups."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.evaluation.suggest.structure import (
    FEWEST_ROWS,
    Cloud,
    Structure,
    distinct_sample,
    structure_of,
)
from peakscope.linalg.kmeans import k_means
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.stages import remembering, stage

Evidence = Literal["clear", "weak", "none"]

_TITLES = {"clear": "Clear clusters", "weak": "Weak clusters", "none": "No natural groups"}
_LINKS = 5  # Each row is linked to this many nearest neighbours.
_SPARSE_RANK = 0.75  # Along an arbitrary cut, rows are on average sparser than half their cluster.
_NEARLY_ALL = 0.9
_MOST = 0.75
_MOST_TWIN_CLUSTERS = 100
_FEWEST_COPIES = 5


@dataclass(frozen=True)
class Verdict:
    """`why` is one sentence. "none" is about the data, so it holds for every clustering of it."""

    evidence: Evidence
    why: str

    @property
    def title(self) -> str:
        return _TITLES[self.evidence]

    def __str__(self) -> str:
        return f"{self.title}. {self.why}"


def verdict(dataset: Dataset, labels: Ints) -> Verdict:
    """How far the data itself bears out `labels`, whatever space they were found in.

    Rows labelled −1 are in no cluster. True labels are not read.
    """
    if dataset.kind == "bags":
        raise ValueError("A verdict is for points or distances, not for bags.")
    if len(labels) != dataset.size:
        raise ValueError(f"There are {len(labels):,} labels for {dataset.size:,} rows.")
    with remembering():
        structure = structure_of(dataset)
        if structure is None:
            return _on_few_rows(dataset, labels)
        if not structure.has_groups:
            why = "The rows hang together about as closely as random data of the same shape."
            return Verdict("none", why)
        return _on_grouped_data(structure, labels)


def has_no_groups(dataset: Dataset) -> bool:
    """Whether the verdict is "none", which does not depend on the clustering."""
    return verdict(dataset, np.zeros(dataset.size, np.int64)).evidence == "none"


def _on_few_rows(dataset: Dataset, labels: Ints) -> Verdict:
    rows, copies = distinct_sample(dataset)
    if len(rows) == 1:
        return Verdict("none", "The rows are all alike.")
    if copies.min() >= _FEWEST_COPIES and len(np.unique(labels[rows])) == len(rows):
        return Verdict("clear", f"Each of the {len(rows)} clusters is one row, repeated.")
    return Verdict("weak", f"With under {FEWEST_ROWS} distinct rows, groups may well be chance.")


def _on_grouped_data(structure: Structure, labels: Ints) -> Verdict:
    sizes = np.bincount(labels[labels >= 0], minlength=1)
    count, sampled = int(np.count_nonzero(sizes)), labels[structure.rows]
    if sizes.sum() < len(labels) / 2 or sampled.max() < 0:
        return Verdict("weak", "The data has structure, but most rows are in no cluster.")
    if count == 1:
        return Verdict("weak", "The data has structure that a single cluster does not show.")
    by_chance = _twin_leak(structure.twin, min(count, _MOST_TWIN_CLUSTERS))
    apart = _stand_apart(structure.data, sampled, len(sizes), by_chance)
    if apart.sum() < 2 and sizes.max() > _NEARLY_ALL * sizes.sum():
        return Verdict("weak", "The data has structure, but nearly all rows are in one cluster.")
    kept = 1 - _crossing(structure.data, sampled)[sampled >= 0].mean()
    figures = (
        f"{_percent(kept)} of a row's nearest neighbours share its cluster, against "
        f"{_percent(1 - by_chance)} in random data cut alike."
    )
    if apart.sum() >= 2 and sizes[apart].sum() >= _MOST * sizes.sum():
        which = "They" if apart.sum() == count else f"{apart.sum()} of the {count}"
        return Verdict("clear", f"{which} stand apart: {figures}")
    if apart.any():
        verb = "stands" if apart.sum() == 1 else "stand"
        return Verdict("weak", f"Only {apart.sum()} of the {count} {verb} apart from the others.")
    return Verdict("weak", "The data has structure, but these clusters run into each other.")


def _stand_apart(cloud: Cloud, labels: Ints, count: int, by_chance: float) -> Flags:
    """The clusters that fewer links leave than by chance, and those where the data is thin.

    Few links alone would pass any piece of a thin ring.
    """
    leaks, touches = _crossing(cloud, labels), _crossing(cloud, labels, links=None)
    spacing = cloud.near.distance.mean(axis=1)
    apart = np.zeros(count, bool)
    for cluster in np.unique(labels[labels >= 0]):
        members = np.flatnonzero(labels == cluster)
        members = members[np.argsort(spacing[members])]
        if not leaks[members].any():
            apart[cluster] = True
        elif leaks[members].mean() < by_chance:
            ranks = (np.arange(len(members)) + 0.5) / len(members)
            apart[cluster] = np.average(ranks, weights=touches[members]) > _SPARSE_RANK
    return apart


def _crossing(cloud: Cloud, labels: Ints, links: int | None = _LINKS) -> Floats:
    """The share of each row's links that end in another cluster."""
    ends = labels[cloud.near.index[:, :links]]
    shares: Floats = ((ends != labels[:, None]) & (ends >= 0)).mean(axis=1)
    return shares


@stage
def _twin_leak(twin: Cloud, count: int) -> float:
    size = len(twin.points)
    labels = k_means(twin.points - twin.points[0], min(count, size), np.ones(size), 0)
    return float(_crossing(twin, labels).mean())


def _percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{int(100 * share + 1e-9)}%"
