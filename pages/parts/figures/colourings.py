"""What a dot's colour says: its cluster, its true label, a mistake, or a column's value."""

from collections.abc import Callable, Sequence

import numpy as np

from pages.parts.figures.figure import Colouring
from peakscope.data.columns.fields import Field
from peakscope.data.dataset import Dataset
from peakscope.data.table import as_text
from peakscope.evaluation.drawing.palette import CLUSTERS, MUTED, RAMP, WRONG, colour_of
from peakscope.methods.registry import method_named
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

_NAMED_CLUSTERS = 300
_MOST_CATEGORIES = 10
_MINUTES_A_DAY = 24 * 60
_FADED = 0.16
LISTED_COLUMNS = 1000
_REGION_ROWS, _REGION_FEATURES, _REGION_SHARE = 2000, 100, 0.02


def colour_options(dataset: Dataset, measures: Sequence[str] = ()) -> dict[str, str]:
    options = {"cluster": "Result"}
    if dataset.classes is not None:
        options |= {"truth": "True label", "mistakes": "Mistakes"}
    options |= {"density": "Density"} | {name: name.capitalize() for name in measures}
    if dataset.table is not None and dataset.table.n_rows == dataset.size:
        fields = dataset.fields
        # Of very many columns, those that describe are the ones to keep.
        places = sorted(range(len(fields)), key=lambda place: fields[place].role == "feature")
        for place in sorted(places[:LISTED_COLUMNS]):
            if can_colour(dataset, fields[place]):
                options[f"column:{place}"] = fields[place].name
    return options


def can_colour(dataset: Dataset, field: Field) -> bool:
    """If it has one value for each row of the data. A vector has many."""
    return field.type != "vector" and len(field.column.values) == len(dataset.X)


@stage
def cluster_slots(dataset: Dataset, labels: Ints) -> Ints:
    """Each cluster's place in the palette: that of the first region of which it holds the most.

    Regions depend on the data alone. So the same result always has the same colours, and a cluster
    keeps its colour while a slider splits or merges others.
    """
    slots = np.full(int(labels.max(initial=-1)) + 1, -1)
    for slot, rows in enumerate(_colour_regions(dataset)):
        held = labels[rows]
        if len(held := held[held >= 0]) and slots[most := np.bincount(held).argmax()] < 0:
            slots[most] = slot
    unplaced = slots < 0
    slots[unplaced] = np.setdiff1d(np.arange(len(slots)), slots)[: unplaced.sum()]
    return slots


def inherited_slots(slots: Ints, origins: Ints) -> Ints:
    """After edits, a cluster keeps the slot of its origin. New ones take the lowest free slots."""
    free = np.setdiff1d(np.arange(int(origins.max(initial=0)) + 1), slots)
    return np.concatenate([slots, free])[origins]


@stage
def _colour_regions(dataset: Dataset) -> list[Ints]:
    """Items for each colour: the true classes, then patches spread out as k-means++ seeds are."""
    rows = np.arange(dataset.size)[sampled_rows(dataset.size, _REGION_ROWS)]
    regions = []
    if dataset.classes is not None:
        count = min(len(dataset.class_names), len(CLUSTERS))
        regions = [rows[dataset.classes[rows] == code] for code in range(count)]
    if dataset.bags:  # Bags are only ever classified.
        return regions
    width = dataset.X.shape[1]
    points = dataset.X[np.ix_(rows, np.arange(width)[sampled_rows(width, _REGION_FEATURES)])]
    points = points / (np.abs(points).max() or 1)
    random, to_seeds = np.random.default_rng(0), np.full(len(rows), 4.0 * width)
    while len(regions) < len(CLUSTERS) and to_seeds.any():
        seed = random.choice(len(rows), p=to_seeds / to_seeds.sum())
        distances = np.square(points - points[seed]).sum(axis=1)
        nearest = np.argsort(distances, kind="stable")[: 1 + int(_REGION_SHARE * len(rows))]
        regions.append(rows[nearest])
        to_seeds = np.minimum(to_seeds, distances)
    return regions


def slots_by_item(slots: Ints, labels: Ints) -> Ints:
    return np.append(slots, -1).astype(np.int32)[labels]


def by_cluster(labels: Ints, slots: Ints, names: Sequence[str] = ()) -> Colouring:
    """`names` are those that the user gave, and empty for the other clusters."""
    few = 0 < len(slots) <= _NAMED_CLUSTERS
    palette = [colour_of(slot) for slot in slots] if few else CLUSTERS
    given = names if any(names) else ()
    return Colouring(labels, palette, given, is_grouping=True, noun="Cluster", rest="No cluster")


def by_class(codes: Ints, names: Sequence[str], colours: Sequence[str] = CLUSTERS) -> Colouring:
    return Colouring(codes, colours, names[:_NAMED_CLUSTERS], is_grouping=True)


def by_flag(flags: Flags, unset: str, flagged: str) -> Colouring:
    return Colouring(flags.view(np.int8), (MUTED, WRONG), (unset, flagged), is_grouping=True)


@stage
def by_value(
    values: Floats, name: str, spell: Callable[[float], str] = "{:.4g}".format
) -> Colouring:
    """A ramp from the 1st to the 99th percentile, so that an outlier does not take all of it."""
    known = np.isfinite(values)
    if not known.any():
        return Colouring(palette=(MUTED,))
    low, high = np.percentile(values[known], [1, 99])
    if low == high:
        low, high = values[known].min(), values[known].max()
    shares = np.clip((np.where(known, values, low) - low) / (high - low or 1), 0, 1)
    codes = np.where(known, np.round(shares * (len(RAMP) - 1)), -1).astype(np.int8)
    return Colouring(codes, RAMP, ramp_ends=(f"{name} {spell(low)}", spell(high)))


@stage
def by_column(dataset: Dataset, position: int) -> Colouring:
    field = dataset.fields[position]
    codes, levels = field.column.coded
    numbers = field.numbers
    if field.type == "date" and numbers is not None and np.isfinite(numbers).any():
        is_written_as_number = field.column.numbers is not None
        return by_value(numbers, field.name, _whole if is_written_as_number else _date)
    if numbers is not None and len(levels) > _MOST_CATEGORIES:
        return by_value(numbers, field.name)
    if field.type == "text" and len(levels) > _MOST_CATEGORIES:
        # Colours that go round would suggest groups, so only the commonest texts get one.
        commonest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:_MOST_CATEGORIES]
        slots = np.full(len(levels) + 1, -1)
        slots[commonest] = np.arange(len(commonest))
        codes, levels = slots[codes], levels[commonest]
    return by_class(codes, [as_text(level) for level in levels[:_NAMED_CLUSTERS]])


def _whole(number: float) -> str:
    return f"{number:.0f}"


def _date(days: float) -> str:
    """A time of day alone is kept as one on 1 January 1970."""
    moment = np.datetime64(round(days * _MINUTES_A_DAY), "m")
    date, _, time = str(moment).partition("T")
    return time if 0 <= days < 1 else date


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
