"""Some of a data set's items, as a data set of their own."""

import hashlib
from dataclasses import dataclass, replace
from dataclasses import fields as attributes_of

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.runtime.arrays import Ints
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False, kw_only=True)
class Subset(Dataset):
    """Item i is item `rows[i]` of `whole`, which is not a subset itself."""

    whole: Dataset
    rows: Ints


@stage
def subset(dataset: Dataset, items: Ints) -> Subset:
    """These items, in rising order, with their cells and the features that they had among all."""
    if dataset.bags is not None:
        raise ValueError("Bags cannot be taken apart from the others.")
    table, fields = dataset.table, dataset.fields
    if table is not None:
        table = replace(table, columns=tuple(column.take(items) for column in table.columns))
        fields = tuple(replace(f, column=c) for f, c in zip(fields, table.columns, strict=False))
    whole, rows = whole_of(dataset), file_rows(dataset, items)
    shared = {each.name: getattr(dataset, each.name) for each in attributes_of(Dataset)}
    return replace(
        Subset(**shared, whole=whole, rows=rows),
        X=dataset.X[np.ix_(items, items)] if dataset.kind == "distances" else dataset.X[items],
        y=None if dataset.y is None else dataset.y[items],
        table=table,
        fields=fields,
        item_names=None if dataset.item_names is None else dataset.item_names[items],
        index=None if dataset.index is None else dataset.index[items],
        digest=hashlib.sha256(whole.digest.encode() + rows.tobytes()).hexdigest(),
        in_memory=True,  # No file holds just these.
    )


def whole_of(dataset: Dataset) -> Dataset:
    return dataset.whole if isinstance(dataset, Subset) else dataset


def file_rows(dataset: Dataset, items: Ints) -> Ints:
    """The numbers that these items have in the whole data, by which users know them."""
    return (dataset.rows[items] if isinstance(dataset, Subset) else items).astype(np.int64)


def file_row(dataset: Dataset, item: int) -> int:
    return int(dataset.rows[item]) if isinstance(dataset, Subset) else item


def row_column(dataset: Dataset) -> dict[str, Ints]:
    """What the export of a subset adds first, so that its rows can be found in the file."""
    return {"file_row": dataset.rows} if isinstance(dataset, Subset) else {}
