"""Data of the same overall shape with no groups in it, to compare real data with.

Each feature keeps its spread and skew but has a single peak, and a Gaussian copula keeps the
correlations between features.
"""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtr, ndtri

from peakscope.runtime.arrays import Floats

_ROUNDING, _ICA_STEPS = 1e-6, 30
_PEAK_SHARE = 0.25  # A feature's peak is the middle of the shortest range with this share of rows.


def structureless_twins(points: Floats, count: int) -> list[Floats]:
    """`count` seeded tables with the shape of `points`."""
    size, random = len(points), np.random.default_rng(0)
    ordered = np.sort(points, axis=0).T
    scores = np.column_stack(list(map(_normal_scores, points.T, ordered)))
    _, spreads, axes = np.linalg.svd(scores, full_matrices=False)
    marginals = [single_peaked(values) for values in ordered]
    twins = []
    for _ in range(count):
        # Orthonormal draws repeat the correlations exactly; plain ones would add chance ones.
        draws = random.standard_normal((size, len(spreads)))
        draws = np.linalg.qr(draws - draws.mean(axis=0)).Q
        places = ndtr(draws * spreads @ axes).T * (size - 1)
        columns = zip(places, marginals, strict=True)
        twins.append(np.column_stack([np.interp(at, range(size), known) for at, known in columns]))
    return twins


def tilted_twins(points: Floats, count: int) -> list[Floats]:
    """Twins made along the data's independent axes, for a box or a wedge that lies at an angle."""
    white, spreads, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    real = spreads > _ROUNDING * spreads[0]
    white, back = white[:, real], spreads[real, None] * axes[real]
    turn = _independent_axes(white * np.sqrt(len(white)))
    return [twin @ turn.T @ back for twin in structureless_twins(white @ turn, count)]


def _independent_axes(white: Floats) -> Floats:
    """Hyvärinen's FastICA. scikit-learn's takes longer to import than a picture takes to draw."""
    turn = np.linalg.qr(np.random.default_rng(0).standard_normal((white.shape[1],) * 2)).Q
    for _ in range(_ICA_STEPS):
        bent = np.tanh(white @ turn)
        left, _, right = np.linalg.svd(white.T @ bent - turn * (1 - bent**2).sum(axis=0))
        turn = left @ right
    return turn


def single_peaked(ordered: Floats) -> Floats:
    """Sorted values moved so that their gaps shrink up to one peak and grow after it.

    This is Grenander's estimate of a density with one mode.
    """
    gaps, window = np.diff(ordered), max(2, int(_PEAK_SHARE * len(ordered)))
    peak = int(np.argmin(ordered[window:] - ordered[:-window])) + window // 2
    before = isotonic_regression(gaps[:peak], increasing=False).x
    after = isotonic_regression(gaps[peak:]).x
    return np.cumsum(np.concatenate([ordered[:1], before, after]))


def _normal_scores(values: Floats, ordered: Floats) -> Floats:
    """Standard normal values in the order of `values`. Ties share their middle rank."""
    ranks = (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2
    scores: Floats = ndtri(ranks / len(values))
    return (scores - float(scores.mean())) / (float(scores.std()) or 1)
