"""The record that every reader returns and every method takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from peakscope.data.errors import DataError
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
    row_items : for bags, the item that each row of `table` belongs to; else row i is item i.
    item_names : a name for each row or bag, where the file has them.
    reading : the choices that were asked for. `resolved` has the automatic ones filled in, and
        None for those that mean nothing for this file.
    options : for each choice that applies to this file, the values that it may take.
    digest : SHA-256 of the whole file. `labels_name` and `labels_digest` are the labels file's.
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
