"""The record that every reader returns and every method takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from peakscope.data.columns.fields import Field
from peakscope.data.errors import DataError, counted
from peakscope.data.features.content import Content
from peakscope.data.preparation import Preparation
from peakscope.data.reading import Reading
from peakscope.data.table import Table, as_text
from peakscope.runtime.arrays import Floats, Ints

__all__ = ["DataError", "Dataset", "Kind"]

Kind = Literal["points", "bags", "distances"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Prepared data. An *item* is what gets a cluster: a row, or a bag.

    Attributes
    ----------
    X : float64, C order. Points: (n, d). Bags: all instances, bag after bag. Distances: (n, n).
    y : one label an item, as the file wrote it (NaN or None where it is missing), or None.
    bags : one (n_i, d) view of `X` a bag, or None.
    notes : how the file was read and prepared, a sentence each.
    table : the user's own rows and columns, in their order, before any preparation.
    fields : for each column of `table`, its type, its role and the reasons for them.
    preparation : what turned the fields into `X`, fit to do the same for new rows.
    index : the index of the pandas frame that it came from, one entry a row of `table`.
    row_items : for bags, the item that each row of `table` belongs to; else row i is item i.
    item_names : a name for each row or bag, where the file has them.
    reading : the choices that were asked for. `resolved` has the automatic ones filled in, and
        None for those that mean nothing for this file.
    options : for each choice that applies to this file, the values that it may take.
    digest : SHA-256 of the whole file, or of the content of data that was `in_memory`.
        `labels_name` and `labels_digest` are the labels file's.
    """

    X: Floats
    y: NDArray[Any] | None = None
    bags: list[Floats] | None = None
    feature_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    name: str = "data"
    kind: Kind = "points"
    table: Table | None = None
    row_items: Ints | None = None
    item_names: NDArray[Any] | None = None
    reading: Reading = field(default_factory=Reading)
    resolved: Reading = field(default_factory=Reading)
    options: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    digest: str = ""
    labels_name: str = ""
    labels_digest: str = ""
    fields: tuple[Field, ...] = ()
    preparation: Preparation | None = None
    index: Any = None
    in_memory: bool = False

    @property
    def content(self) -> Content:
        """What the features are: a table's columns, coordinates, pixels, an embedding or counts."""
        return self.preparation.content if self.preparation else "table"

    @property
    def feature_sources(self) -> tuple[str, ...]:
        """For each column of `X`, the name of the table's column that it came from."""
        return self.preparation.sources if self.preparation else self.feature_names

    @property
    def works_on(self) -> str:
        """What methods work on, such as "12 of 20 columns, balanced"."""
        if self.kind == "distances":
            return f"distances between {counted(self.size, 'item')}"
        if not self.preparation:
            return counted(self.X.shape[1], "column")
        used, columns = len(self.preparation.inputs), counted(len(self.fields), "column")
        share = columns if used == len(self.fields) else f"{used:,} of {columns}"
        return f"{share}, {self.preparation.summary}"

    @property
    def size(self) -> int:
        """The number of items."""
        return len(self.X if self.bags is None else self.bags)

    @property
    def classes(self) -> Ints | None:
        """`y` as indices into `class_names`, −1 where the label is missing."""
        return None if self.y is None else self._coded[0]

    @property
    def class_names(self) -> tuple[str, ...]:
        return () if self.y is None else self._coded[1]

    @cached_property
    def _coded(self) -> tuple[Ints, tuple[str, ...]]:
        import pandas as pd

        codes, names = pd.factorize(self.y, sort=True)
        return codes.astype(np.int64), tuple(map(as_text, names))
