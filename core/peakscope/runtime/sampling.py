"""Seeded samples of large data."""

import numpy as np

from peakscope.runtime.arrays import Ints
from peakscope.runtime.stages import stage


@stage
def sampled_rows(size: int, at_most: int) -> Ints:
    """Every row of `size`, or a seeded choice of `at_most` of them, in order."""
    if size <= at_most:
        return np.arange(size)
    return np.sort(np.random.default_rng(0).choice(size, at_most, replace=False))
