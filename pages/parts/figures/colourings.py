"""What a dot's colour says: its cluster, its true label, a mistake, or a column's value."""

from collections.abc import Sequence

import numpy as np

from pages.parts.figures.figure import Colouring
from pages.parts.figures.palette import CLUSTERS, MUTED, RAMP, WRONG, colour_of
from pages.parts.state.choices import Display
from peakscope.data.dataset import Dataset
from peakscope.data.table import as_text
from peakscope.evaluation.matching import keep_colours
from peakscope.methods.registry import method_named
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.stages import stage

_NAMED_CLUSTERS = 300
_MOST_CATEGORIES = 10
_FADED = 0.16


def cluster_slots(display: Display, dataset: Dataset, labels: Ints) -> Ints:
    """Each cluster's place in the palette: the one that most of its points had last time.

    The first clustering takes the colours of the true classes.
    """
    if display.coloured is None:
        display.coloured = labels, keep_colours(dataset.classes, labels)
    elif display.coloured[0] is not labels:
        before, slots = display.coloured
        display.coloured = labels, keep_colours(slots_by_item(slots, before), labels)
    return display.coloured[1]


def slots_by_item(slots: Ints, labels: Ints) -> Ints:
    return np.append(slots, -1).astype(np.int32)[labels]


def by_cluster(labels: Ints, slots: Ints) -> Colouring:
    if not 0 < len(slots) <= _NAMED_CLUSTERS:
        return Colouring(labels, CLUSTERS)
    names = [f"cluster {label}" for label in range(len(slots))]
    return Colouring(labels, [colour_of(slot) for slot in slots], names)


def by_class(
    codes: Ints, names: Sequence[str], legend: bool = True, colours: Sequence[str] = CLUSTERS
) -> Colouring:
    names = names[:_NAMED_CLUSTERS]
    entries = [(name, colours[code % len(colours)]) for code, name in enumerate(names)]
    return Colouring(codes, colours, names, entries if legend else ())


def by_flag(flags: Flags, unset: str, flagged: str) -> Colouring:
    legend = [(unset, MUTED), (flagged, WRONG)]
    return Colouring(flags.view(np.int8), (MUTED, WRONG), (unset, flagged), legend)


@stage
def by_value(values: Floats, name: str) -> Colouring:
    """A ramp from the 1st to the 99th percentile, so that an outlier does not take all of it."""
    known = np.isfinite(values)
    if not known.any():
        return Colouring(palette=(MUTED,))
    low, high = np.percentile(values[known], [1, 99])
    if low == high:
        low, high = values[known].min(), values[known].max()
    shares = np.clip((np.where(known, values, low) - low) / (high - low or 1), 0, 1)
    codes = np.where(known, np.round(shares * (len(RAMP) - 1)), -1).astype(np.int8)
    return Colouring(codes, RAMP, ramp_ends=(f"{name} {low:.4g}", f"{high:.4g}"))


@stage
def by_column(dataset: Dataset, position: int) -> Colouring:
    assert dataset.table
    column = dataset.table.columns[position]
    codes, levels = column.coded
    if column.numbers is not None and len(levels) > _MOST_CATEGORIES:
        return by_value(column.numbers, column.name)
    return by_class(codes, [as_text(level) for level in levels[:_NAMED_CLUSTERS]])


def density_of(dataset: Dataset) -> Floats:
    """For methods that have no density of their own."""
    rho: Floats = method_named("dp").run(dataset, kernel="knn", n_clusters=1).rho
    return rho


@stage
def fading(faded: Flags) -> Floats:
    return np.where(faded, _FADED, 1).astype(np.float32)


@stage
def spotlight(rows: Ints | Flags, size: int) -> Floats:
    opacity = np.full(size, _FADED, np.float32)
    opacity[rows] = 1
    return opacity
