"""The record that every reader returns and every method takes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from peakscope.runtime.arrays import Floats, Ints

Kind = Literal["points", "bags", "distances"]


class DataError(ValueError):
    """A file or a reading choice that cannot be used. The message names the cause."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Prepared data. An *item* is what gets a cluster: a row, or a bag.

    Attributes
    ----------
    X : float64, C order. Points: (n, d). Bags: all instances, bag after bag. Distances: (n, n).
    y : one label an item, as the file wrote it (NaN or None where it is missing), or None.
    bags : one (n_i, d) view of `X` a bag, or None.
    notes : how the file was read and prepared, a sentence each.
    """

    X: Floats
    y: NDArray[Any] | None = None
    bags: list[Floats] | None = None
    feature_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    name: str = "data"
    kind: Kind = "points"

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
        return codes.astype(np.int64), tuple(map(str, names))
