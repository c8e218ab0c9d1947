"""A large sparse matrix as a few dense components."""

from functools import partial
from typing import Any

import numpy as np

from peakscope.data.blocks import PREPARING, blocks
from peakscope.data.errors import DataError
from peakscope.runtime.arrays import Floats
from peakscope.runtime.killable import ProcessDied, run_killable

_BLOCK_ROWS = 2**13


def basis_of(sparse: Any, components: int) -> Floats:
    """Its first right singular vectors, as columns."""
    if not np.isfinite(sparse.data).all():
        raise DataError(
            "The sparse matrix has missing or infinite cells. Set components to 0.", components=(0,)
        )
    try:
        return run_killable(PREPARING, partial(_singular_vectors, sparse, components))
    except ProcessDied:
        raise DataError(
            "There is not enough memory to reduce the sparse matrix. Set components lower.",
            components=(),
        ) from None


def _singular_vectors(sparse: Any, components: int) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    count = min(components, *sparse.shape)
    return np.ascontiguousarray(randomized_svd(sparse.astype(float), count, random_state=0)[2].T)


def reduced(vectors: Any, basis: Floats) -> Floats:
    """A sparse file ends at the last column that it uses, so the two widths may differ."""
    count, width = vectors.shape[0], min(vectors.shape[1], len(basis))
    X = np.empty((count, basis.shape[1]))
    for rows in blocks(PREPARING, count, _BLOCK_ROWS):
        X[rows] = vectors[rows, :width] @ basis[:width]
    return X
