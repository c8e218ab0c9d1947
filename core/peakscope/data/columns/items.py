"""From a table's rows to items: their bags, their labels and their names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from peakscope.data.columns import names
from peakscope.data.columns.label_files import labels_in
from peakscope.data.columns.labels import Labels, bag_members, labels_of
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted, listed
from peakscope.data.formats.parsing import ParsedFile
from peakscope.data.reading import Reading
from peakscope.data.table import Column, Table
from peakscope.runtime.arrays import Floats


def with_outside_labels(
    table: Table,
    vectors: Sequence[Column],
    labels: ParsedFile | None,
    bag: Column | None,
    reading: Reading,
) -> tuple[Table, bool]:
    """With the vectors that have one entry a bag, and the labels of a second file."""
    owners = bag_members(bag)[0] if bag else None
    count = len(bag.levels) if bag else table.n_rows
    if bag and bag.whole and np.ptp(bag.bounds) == count - 1:
        owners = bag.coded[0]  # Bags numbered 1 to n: entry i is bag i's, wherever its rows are.
    for vector in vectors:
        if len(vector.values) == count:
            table = table.with_column(vector if owners is None else vector.take(owners))
        elif names.label_rank(vector.name) in (0, 2) and all(
            names.label_rank(name) is None for name in table.names
        ):
            table = table.noting(
                f"{listed([vector.name])} is not used as the label: it has "
                f"{len(vector.values):,} entries for {count:,} items."
            )
    if labels is None:
        return table, False
    column, notes, used_header = labels_in(labels, table, count, reading)
    if owners is not None and len(column.values) != table.n_rows:
        column = column.take(owners)
    table = table.with_column(replace(column, name="label"))
    return replace(table, label=table.names[-1]).noting(*notes), used_header


def with_rows(dataset: Dataset, X: Floats, reading: Reading) -> Dataset:
    """With `X`, which has a row for each of the table's, and the bags, labels and names."""
    assert dataset.table
    table = replace(dataset.table, columns=tuple(field.column for field in dataset.fields))
    label, bag = (
        next((f.column for f in dataset.fields if f.role == role), None)
        for role in ("label", "bag")
    )
    owners, firsts = bag_members(bag) if bag else (None, np.arange(table.n_rows))
    labels = (
        labels_of(label, reading, owners) if label else Labels(missing_label=reading.missing_label)
    )
    dates = (
        f.name
        for f in dataset.fields
        if f.role == "describes" and (f.type == "date" or names.DATE.fullmatch(f.name))
    )
    naming = next(
        (table[name] for name in (*(dataset.resolved.ids or ()), *dates) if name in table), bag
    )
    if bag and naming and len(np.unique(naming.coded[0])) != len(firsts):
        naming = bag
    bags, notes = None, list(labels.notes)
    if bag and owners is not None:
        X = X[np.argsort(owners, kind="stable")]
        bags = np.split(X, np.bincount(owners).cumsum()[:-1])
        notes.append(
            f"{listed([bag.name])} puts {counted(len(X), 'row')} into {counted(len(bags), 'bag')}."
        )
    return replace(
        dataset,
        X=X,
        y=labels.y,
        bags=bags,
        kind="bags" if bag else "points",
        table=table,
        row_items=owners,
        item_names=naming.values[firsts] if naming else None,
        notes=(*dataset.notes, *notes),
        resolved=replace(
            dataset.resolved, missing_label=labels.missing_label, positive=labels.positive
        ),
    )
