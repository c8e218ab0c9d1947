"""What a user does to clusters by hand: naming, merging, and moving rows.

An edit knows a cluster by a few of its rows, not by its number. It then goes to whichever cluster
holds most of them, so it follows its cluster when the settings change.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from peakscope.data.errors import counted
from peakscope.runtime.arrays import Flags, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

Anchor = tuple[int, ...]
_ANCHOR_ROWS = 25
LONGEST_NAME = 80


class Name(NamedTuple):
    cluster: Anchor
    name: str


class Merge(NamedTuple):
    clusters: tuple[Anchor, ...]


class Move(NamedTuple):
    """Into a new cluster, if `into` is empty."""

    rows: tuple[int, ...]
    into: Anchor


@dataclass(frozen=True, eq=False)
class Edited:
    """The clusters after the edits, numbered without gaps.

    Attributes
    ----------
    names : for each cluster, the name that the user gave it, or "".
    origins : each cluster's label before the edits. New clusters count on from the last of those.
    by_hand : which items are not in the cluster that the method put them in.
    """

    labels: Ints
    names: tuple[str, ...]
    origins: Ints
    by_hand: Flags

    def title(self, label: int) -> str:
        return "No cluster" if label < 0 else self.names[label] or f"Cluster {label}"

    @property
    def remark(self) -> str:
        """What must stand beside any score of these labels."""
        moved = int(np.count_nonzero(self.by_hand))
        return f"edited by hand: {counted(moved, 'row')} moved" if moved else ""


@dataclass(frozen=True)
class Edits:
    """Each way to add an edit takes the `labels` on show, which have the earlier edits in them."""

    steps: tuple[Merge | Move, ...] = ()
    names: tuple[Name, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.steps or self.names)

    def renamed(self, labels: Ints, cluster: int, name: str) -> "Edits":
        """An empty name takes the cluster's name away."""
        kept = tuple(each for each in self.names if _holder(labels, each.cluster) != cluster)
        name = " ".join(name.split())[:LONGEST_NAME]
        return replace(self, names=(*kept, Name(_anchor(labels, cluster), name)) if name else kept)

    def named_where_unnamed(self, labels: Ints, names: Mapping[int, str]) -> "Edits":
        named, edits = {_holder(labels, each.cluster) for each in self.names}, self
        for cluster in sorted(names.keys() - named):
            edits = edits.renamed(labels, cluster, names[cluster])
        return edits

    def merged(self, labels: Ints, clusters: Iterable[int]) -> "Edits":
        merge = Merge(tuple(_anchor(labels, cluster) for cluster in clusters))
        return replace(self, steps=(*self.steps, merge))

    def moved(self, labels: Ints, rows: Ints, into: int | None) -> "Edits":
        """`into` None makes the rows a cluster of their own."""
        move = Move(tuple(rows.tolist()), () if into is None else _anchor(labels, into))
        after = labels.copy()
        after[rows] = -1
        # A name stays with the part of its cluster that is left, if any is.
        names = tuple(
            Name(_anchor(after, _holder(labels, each.cluster)) or each.cluster, each.name)
            for each in self.names
        )
        return Edits((*self.steps, move), names)

    def split(self, labels: Ints, rows: Ints, parts: Ints, names: Sequence[str] = ()) -> "Edits":
        """Keep a clustering of these rows alone: each of its `parts` becomes a cluster.

        A part that is all that is left of a cluster stays in it. The largest comes last, so a
        cluster that is split whole passes its number and its name on to that one.
        """
        edits, labels = self, labels.copy()
        found, sizes = np.unique(parts[parts >= 0], return_counts=True)
        for part in found[np.argsort(sizes, kind="stable")]:
            members = rows[parts == part]
            cluster = int(labels[members[0]])
            if cluster < 0 or not np.array_equal(np.flatnonzero(labels == cluster), members):
                edits = edits.moved(labels, members, None)
                labels[members] = cluster = int(labels.max()) + 1
            if names and names[part]:
                edits = edits.renamed(labels, cluster, names[part])
        return edits

    def to_fields(self) -> dict[str, Any]:
        return {
            "steps": [step._asdict() for step in self.steps],
            "names": [name._asdict() for name in self.names],
        }

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Edits":
        """Raises TypeError or KeyError if they have the wrong form."""
        steps = (
            Move(_rows(step["rows"]), _rows(step["into"]))
            if "rows" in step
            else Merge(tuple(map(_rows, step["clusters"])))
            for step in fields["steps"]
        )
        names = (
            Name(_rows(each["cluster"]), str(each["name"])[:LONGEST_NAME])
            for each in fields["names"]
        )
        return cls(tuple(steps), tuple(names))


@stage
def apply_edits(labels: Ints, edits: Edits) -> Edited:
    try:
        unnamed = _regrouped(labels, edits.steps)
        named = [(_holder(unnamed.labels, each.cluster), each.name) for each in edits.names]
    except IndexError:
        raise ValueError("The edits name rows that this data does not have.") from None
    names = list(unnamed.names)
    for cluster, name in named:
        if cluster >= 0:
            names[cluster] = f"{names[cluster]} + {name}" if names[cluster] else name
    return replace(unnamed, names=tuple(names))


@stage
def _regrouped(labels: Ints, steps: tuple[Merge | Move, ...]) -> Edited:
    """A stage of its own, so that a new name leaves the labels the same array."""
    if not steps:
        count = int(labels.max(initial=-1)) + 1
        return Edited(labels, ("",) * count, np.arange(count), np.zeros(len(labels), bool))
    edited = _after_steps(labels, steps)
    origins = np.flatnonzero(np.bincount(edited + 1)[1:])
    renumbered = np.where(edited < 0, -1, np.searchsorted(origins, edited))
    return Edited(renumbered, ("",) * len(origins), origins, edited != labels)


def _after_steps(labels: Ints, steps: Iterable[Merge | Move]) -> Ints:
    edited, unused = labels.astype(np.int64), int(labels.max(initial=-1)) + 1
    for step in steps:
        if isinstance(step, Merge):
            if holders := {_holder(edited, anchor) for anchor in step.clusters} - {-1}:
                edited[np.isin(edited, list(holders))] = min(holders)
        elif (into := _holder(edited, step.into)) >= 0:
            edited[list(step.rows)] = into
        else:
            edited[list(step.rows)], unused = unused, unused + 1
    return edited


def _anchor(labels: Ints, cluster: int) -> Anchor:
    members = np.flatnonzero((labels == cluster) & (labels >= 0))
    return tuple(members[sampled_rows(len(members), _ANCHOR_ROWS)].tolist())


def _holder(labels: Ints, anchor: Anchor) -> int:
    """The cluster that holds most of these rows; −1 if none holds any."""
    held = labels[list(anchor)]
    return int(np.bincount(held[held >= 0]).argmax()) if (held >= 0).any() else -1


def _rows(values: Iterable[Any]) -> tuple[int, ...]:
    rows = tuple(values)
    if not all(type(row) is int and 0 <= row < 2**63 for row in rows):
        raise TypeError
    return rows
