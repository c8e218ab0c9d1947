"""Some of a data set's items, as a data set of their own."""

import hashlib
from dataclasses import replace

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.runtime.arrays import Ints
from peakscope.runtime.stages import stage


@stage
def subset(dataset: Dataset, items: Ints) -> Dataset:
    """These items, in rising order, with their cells and the features that they had among all."""
    if dataset.bags is not None:
        raise ValueError("Bags cannot be taken apart from the others.")
    table, fields = dataset.table, dataset.fields
    if table is not None:
        table = replace(table, columns=tuple(column.take(items) for column in table.columns))
        fields = tuple(replace(f, column=c) for f, c in zip(fields, table.columns, strict=False))
    return replace(
        dataset,
        X=dataset.X[np.ix_(items, items)] if dataset.kind == "distances" else dataset.X[items],
        y=None if dataset.y is None else dataset.y[items],
        table=table,
        fields=fields,
        item_names=None if dataset.item_names is None else dataset.item_names[items],
        index=None if dataset.index is None else dataset.index[items],
        digest=hashlib.sha256(dataset.digest.encode() + items.tobytes()).hexdigest(),
        in_memory=True,  # No file holds just these.
    )
