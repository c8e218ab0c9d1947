"""When a single column decides a result, which is then no more than that column again."""

import numpy as np

from peakscope.data.columns.fields import Field
from peakscope.data.dataset import Dataset
from peakscope.data.errors import listed
from peakscope.runtime.arrays import Ints

_MOST_ROWS, _MOST_COLUMNS, _MOST_CLUSTERS = 20_000, 200, 50
_MOST_BINS, _ROWS_A_BIN = 64, 10
# A column decides if it places this share of the rows, and no other places half.
_DECIDES, _HELPS = 0.9, 0.5
_MOST_NOTES = 3
_ADVICE = "To see what the other columns say, give it the role “describes”."


def deciding_columns(dataset: Dataset, labels: Ints) -> dict[str, str]:
    """Each feature column that alone gives the clusters, or one of them, and a sentence on it."""
    fields = [f for f in dataset.fields if f.role == "feature" and f.type != "vector"]
    if (
        dataset.kind != "points"
        or dataset.content != "table"
        or not 2 < len(fields) <= _MOST_COLUMNS
    ):
        return {}
    rows = np.flatnonzero(labels >= 0)
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:_MOST_ROWS])
    clusters, members, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
    if not 1 < len(clusters) <= min(_MOST_CLUSTERS, len(rows) / _ROWS_A_BIN):
        return {}
    tables = [_cross_table(_bins(field, rows), members) for field in fields]
    # The share of the rows outside the largest cluster that knowing the column places rightly.
    gains = np.array(
        [(t.max(axis=1).sum() - sizes.max()) / (len(rows) - sizes.max()) for t in tables]
    )
    *_, second, best = np.argsort(gains)
    if gains[best] >= _DECIDES and gains[second] < _HELPS:
        name = fields[best].name
        return {name: f"{listed([name])} alone decides these clusters. {_ADVICE}"}
    found: dict[str, str] = {}
    for place, cluster in enumerate(clusters):
        overlaps = [t[:, place] / (t.sum(axis=1) + sizes[place] - t[:, place]) for t in tables]
        matches = [i for i, overlap in enumerate(overlaps) if overlap.max() >= _DECIDES]
        is_minority = 2 * sizes[place] < len(rows)
        if is_minority and len(matches) == 1 and (field := fields[matches[0]]).type != "number":
            value = field.texts[rows[_bins(field, rows) == overlaps[matches[0]].argmax()][0]]
            sentence = (
                f"Cluster {cluster} is just the rows where "
                f"{listed([field.name])} is {listed([value])}."
            )
            found.setdefault(field.name, f"{sentence} {_ADVICE}")
    return dict(list(found.items())[:_MOST_NOTES])


def _bins(field: Field, rows: Ints) -> Ints:
    """Its values; or for many numbers, bins of like size."""
    numbers = field.numbers
    cells = field.column.coded[0][rows] if numbers is None else numbers[rows]
    levels, codes, counts = np.unique(cells, return_inverse=True, return_counts=True)
    most = min(_MOST_BINS, max(2, len(rows) // _ROWS_A_BIN))
    if len(levels) <= most:
        return codes
    bins: Ints = ((counts.cumsum() - counts) * most // len(rows))[codes]
    return bins


def _cross_table(bins: Ints, members: Ints) -> Ints:
    width = members.max() + 1
    return np.bincount(bins * width + members, minlength=(bins.max() + 1) * width).reshape(
        -1, width
    )
