"""Scalings, fitted once and then applied to any rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from peakscope.data.blocks import PREPARING, blocks
from peakscope.runtime.arrays import Flags, Floats

_BLOCK_CELLS = 2**16
_FITTED_ROWS = 50_000
# Skewness beyond which a column of amounts has a heavy tail.
_HEAVY_TAIL = 1.0
# A tamed column is linear up to this quantile of its positive values, and logarithmic beyond.
_KNEE = 0.1
# Values are held within a margin of the range that leaves out this share at either end.
_STRAY_SHARE, _MARGIN = 0.01, 0.25
# No value lies further than this many units from its column's mean.
_REACH = 4


class Summary(NamedTuple):
    """Of each column."""

    low: Floats
    high: Floats
    mean: Floats
    deviation: Floats


@dataclass(frozen=True, eq=False)
class Scaler:
    """Columns with a `knee` above 0 become asinh(x / knee); all are then fenced, moved, divided.

    A new value keeps what it exceeds the fitted rows' `ends` by, so that it still lies far out.
    """

    origin: Floats
    unit: Floats
    knee: Floats | None = None
    fences: tuple[Floats, Floats] | None = None
    ends: tuple[Floats, Floats] | None = None

    def apply(self, X: Floats, is_fitted: bool = False) -> Floats:
        """The rows that it was fitted to are scaled in place."""
        X = X if is_fitted else X.astype(np.float64)
        step = max(256, _BLOCK_CELLS // X.shape[1])
        for rows in blocks(PREPARING, len(X), step):  # A block stays in the processor's cache.
            block = X[rows]
            if self.knee is not None:
                _tame(block, self.knee)
            if self.fences is not None:
                excess = 0 if is_fitted or not self.ends else block - np.clip(block, *self.ends)
                np.clip(block, *self.fences, out=block)
                block += excess
            block -= self.origin
            block /= self.unit
        return X


def summary_of(X: Floats) -> Summary:
    # Blocks turned on their side: NumPy is slow to reduce down a few long columns.
    step = max(256, _BLOCK_CELLS // X.shape[1])
    parts = []
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in blocks(PREPARING, len(X), step):
            block = np.ascontiguousarray(X[rows].T)
            parts.append([block.min(1), block.max(1), block.mean(1), block.var(1)])
        lows, highs, means, variances = np.swapaxes(parts, 0, 1)
        weights = np.diff([*range(0, len(X), step), len(X)])
        mean = np.average(means, axis=0, weights=weights)
        variance = np.average(variances + (means - mean) ** 2, axis=0, weights=weights)
    return Summary(lows.min(axis=0), highs.max(axis=0), mean, np.sqrt(variance))


def linear_scaler(summary: Summary, scaling: str) -> Scaler:
    """`standard` or `minmax`. A constant column becomes 0."""
    low, high, mean, deviation = summary
    varies = (high > low) & (deviation > 0)
    if scaling == "standard":
        return Scaler(np.where(high > low, mean, low), np.where(varies, deviation, 1))
    return Scaler(low, np.where(varies, high - low, 1))


def balanced_scaler(X: Floats, summary: Summary, flags: Flags) -> Scaler:
    """A number gets a deviation of about 1. A flag's values lie 1 apart, however rare one is."""
    sample = sample_of(X, _FITTED_ROWS).T.copy()
    sample.sort(axis=1)
    count = sample.shape[1]
    flags = flags | two_valued(sample.T, summary)
    knee = np.zeros(len(sample))
    for index in np.flatnonzero(heavy_tailed(sample.T, summary) & ~flags):
        positive = sample[index][sample[index] > 0]
        knee[index] = positive[int(_KNEE * len(positive))]
    _tame(sample.T, knee)
    strays = min(int(np.ceil(_STRAY_SHARE * count)), (count - 1) // 4)
    low, high = sample[:, strays], sample[:, -1 - strays]
    margin = _MARGIN * (high - low)
    # A column that is constant but for a few values keeps them, and counts as a flag does.
    flags = flags | (margin == 0)
    ends = np.array([summary.low, summary.high])
    _tame(ends, knee)
    fences = np.where(flags, ends[0], low - margin), np.where(flags, ends[1], high + margin)
    np.clip(sample.T, *fences, out=sample.T)
    mean = sample.mean(axis=1)
    reach = np.maximum(sample[:, -1] - mean, mean - sample[:, 0])
    unit = np.where(flags, ends[1] - ends[0], np.maximum(sample.std(axis=1), reach / _REACH))
    origin = np.where(flags, ends[0], mean)
    return Scaler(origin, np.where(unit > 0, unit, 1), knee, fences, (ends[0], ends[1]))


def sample_of(X: Floats, most: int) -> Floats:
    if len(X) <= most:
        return X
    return X[np.sort(np.random.default_rng(0).choice(len(X), most, replace=False))]


def two_valued(X: Floats, summary: Summary) -> Flags:
    at_an_end = np.equal(X, summary.low) | np.equal(X, summary.high)
    found: Flags = at_an_end.all(axis=0) & (summary.high > summary.low)
    return found


def heavy_tailed(X: Floats, summary: Summary) -> Flags:
    """The columns of amounts, never negative, that are skewed to the right."""
    scores = (X - summary.mean) / np.where(summary.deviation > 0, summary.deviation, np.inf)
    skewness = np.einsum("ij,ij,ij->j", scores, scores, scores) / len(X)
    found: Flags = (skewness > _HEAVY_TAIL) & (summary.low >= 0)
    return found


def _tame(X: Floats, knee: Floats) -> None:
    for index in np.flatnonzero(knee):
        X[:, index] = np.arcsinh(X[:, index] / knee[index])
