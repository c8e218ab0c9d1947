"""What the features are, and the scaling that suits them."""

import math
from collections.abc import Sequence, Set
from typing import Literal

import numpy as np

from peakscope.data.columns import names
from peakscope.data.features.scaling import Summary, heavy_tailed, sample_of, two_valued
from peakscope.data.table import is_whole, stem
from peakscope.runtime.arrays import Floats

Content = Literal["table", "coordinates", "pixels", "embedding", "counts"]

_SAMPLE_CELLS, _SAMPLE_ROWS = 2**18, 200
_MANY, _WIDE = 16, 64
_ZEROS_IN_COUNTS = 0.8
_COLOURS = 3
_RARE = 0.05
# How many times wider one feature's spread must be than another's to suggest other units.
_UNLIKE, _UNLIKE_FOR_COORDINATES = 5, 100


def image_shape(count: int) -> tuple[int, ...] | None:
    """The square grey or colour image that has `count` values."""
    if (side := math.isqrt(count)) ** 2 == count:
        return side, side
    side = math.isqrt(count // _COLOURS)
    return (side, side, _COLOURS) if _COLOURS * side**2 == count else None


def content_of(X: Floats, titles: Sequence[str], summary: Summary) -> Content:
    """Of features that are all numbers."""
    is_position = len(titles) <= 3 and all(map(names.COORDINATE.fullmatch, titles))
    if is_position or all(map(names.COMPONENT.fullmatch, titles)):
        return "coordinates"
    if len(titles) >= _MANY and all(map(names.PIXEL.fullmatch, titles)):
        return "pixels"
    if len(titles) < _WIDE:
        return "table"
    sample, is_series = _sample(X), _is_series(titles)
    has_floor = summary.low.min() >= 0 or np.median(summary.low) == summary.low.min()
    if is_series and has_floor and image_shape(len(titles)) and _share_a_scale(summary):
        return "pixels"
    if is_whole(sample):
        are_counts = summary.low.min() >= 0 and np.mean(sample == 0) >= _ZEROS_IN_COUNTS
        # A table of dummies may have an income among them, which no row leaves at 0.
        return "counts" if are_counts and (is_series or not summary.low.any()) else "table"
    are_signed = np.mean((summary.low < 0) & (summary.high > 0)) > 0.5
    is_alike = summary.deviation.max() <= _UNLIKE**2 * np.median(summary.deviation)
    return "embedding" if is_series and are_signed and is_alike else "table"


def usual_scaling(X: Floats, titles: Sequence[str], summary: Summary, types: Set[str]) -> str:
    """For a table's columns, which have these `types`."""
    is_series, deviations = _is_series(titles), summary.deviation[summary.high > summary.low]
    if len(types) > 1 and not (is_series and types == {"number", "flag"}):
        return "balanced"
    if len(deviations) < 2 or _share_a_scale(summary):
        return "none"
    unlike = _UNLIKE_FOR_COORDINATES if is_series and len(titles) <= 3 else _UNLIKE
    are_unlike, sample = deviations.max() > unlike * deviations.min(), _sample(X)
    flags = two_valued(sample, summary)
    if not is_series:
        has_tails = (heavy_tailed(sample, summary) & ~flags).any()
        return "balanced" if are_unlike or has_tails else "none"
    if not are_unlike:
        return "none"
    # Numbered columns may all be of one kind. But standardised, a rare flag is a cluster.
    shares = np.mean(sample[:, flags] == summary.high[flags], axis=0)
    has_rare_flag = len(titles) < _WIDE and (np.minimum(shares, 1 - shares) < _RARE).any()
    return "balanced" if has_rare_flag else "standard"


def _sample(X: Floats) -> Floats:
    return sample_of(X, max(_SAMPLE_ROWS, _SAMPLE_CELLS // X.shape[1]))


def _is_series(titles: Sequence[str]) -> bool:
    return len(set(map(stem, titles))) == 1


def _share_a_scale(summary: Summary) -> bool:
    """Many readings on one scale, of which some may hardly vary."""
    ranges = (summary.high - summary.low)[summary.high > summary.low]
    return len(ranges) >= _MANY and bool(np.median(ranges) >= 0.4 * ranges.max())
