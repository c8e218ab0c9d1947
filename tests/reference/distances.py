"""Distances and neighbours by their definitions, and data that is hard on faster routes."""

import numpy as np
from scipy.spatial.distance import cdist


def distance_matrix(X, metric="euclidean"):
    if metric == "cosine":
        # Half the squared chord is 1 − cos without the loss of digits near zero.
        lengths = np.linalg.norm(X, axis=1, keepdims=True)
        unit = np.hstack([X / np.where(lengths, lengths, 1), lengths == 0])
        return cdist(unit, unit, "sqeuclidean") / 2
    return cdist(X, X, {"manhattan": "cityblock"}.get(metric, metric))


def nearest(distances, k, allowed=True):
    """Each row's k nearest allowed columns, ties by number; −1 and ∞ where they run out."""
    distances = np.where(allowed, distances, np.inf)
    index = np.argsort(distances, axis=1, kind="stable")[:, :k]
    distance = np.take_along_axis(distances, index, axis=1)
    return np.where(np.isinf(distance), -1, index), distance


def _blobs(rng, n, d):
    return rng.normal(size=(n, d)) + 6 * rng.normal(size=(5, d))[rng.integers(5, size=n)]


SHAPES = {
    "blobs": _blobs,
    "grid": lambda rng, n, d: rng.integers(2 + 60 // d**2, size=(n, d)) * 0.1,
    "copies": lambda rng, n, d: _blobs(rng, n, d)[(rng.random(n) ** 6 * n / 4).astype(int)],
    "offset": lambda rng, n, d: rng.normal(size=(n, d)) + 1e9,
    "outlier": lambda rng, n, d: np.vstack([_blobs(rng, n - 1, d), np.full((1, d), 1e12)]),
    "tails": lambda rng, n, d: rng.standard_cauchy((n, d)),
    "islands": lambda rng, n, d: rng.normal(size=(n, d)) + 1e7 * rng.integers(3, size=(n, 1)),
}


def awkward(shape, n, d):
    return SHAPES[shape](np.random.default_rng(n + d), n, d)
