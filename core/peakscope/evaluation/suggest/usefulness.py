"""Whether a split of a table is of use as segments, whatever the gaps in the data."""

import numpy as np

from peakscope.geometry.embedding.reduction import is_wide
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.stages import stage

MOST_SEGMENTS = 12
_LARGEST_SHARE, _SMALLEST_SHARE = 0.75, 0.01
_RARE = 0.1
_NEARLY_ALL = 0.8
_FLAGS_IF_MIXED = 0.25


@stage
def flags_of(X: Floats) -> Flags:
    """A column for each feature that has just two values: whether a row has the rarer one."""
    low, high = X.min(axis=0), X.max(axis=0)
    flags = (high == X)[:, ((low == X) | (high == X)).all(axis=0) & (low < high)]
    rarer: Flags = flags ^ (flags.mean(axis=0) > 1 / 2)
    return rarer


def is_table(X: Floats) -> bool:
    """Few features, or many flags among numbers: rows of a table, and not images or embeddings."""
    return not is_wide(X) or bool(_FLAGS_IF_MIXED <= flags_of(X).shape[1] / X.shape[1] < 1)


def is_useful(X: Floats, labels: Ints) -> bool:
    """A handful of segments, of which none holds most rows, hardly any, or just a rare flag's."""
    shares = np.bincount(labels) / len(labels)
    if len(shares) > MOST_SEGMENTS:
        return False
    if shares.max() > _LARGEST_SHARE or shares.min() < _SMALLEST_SHARE:
        return False
    flags = flags_of(X)
    rare = flags[:, flags.mean(axis=0) < _RARE]
    return not any(
        (rare[labels == segment].mean(axis=0) > _NEARLY_ALL).any() for segment in range(len(shares))
    )
