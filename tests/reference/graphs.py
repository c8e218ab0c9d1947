"""The similarity graph, its spectrum and LGC, read literally on dense matrices."""

import numpy as np

from tests.reference.distances import distance_matrix, nearest


def edges(distances, graph, k=None, epsilon=None):
    others = ~np.eye(len(distances), dtype=bool)
    if graph in ("full", "epsilon"):
        return others if graph == "full" else others & (distances <= epsilon)
    listed = np.zeros_like(others)
    np.put_along_axis(listed, nearest(distances, k, others)[0], True, axis=1)
    return listed & listed.T if graph == "mutual" else listed | listed.T


def affinity(X, sigma, graph="knn", k=None, epsilon=None, metric="euclidean"):
    distances = X if metric == "precomputed" else distance_matrix(X, metric)
    apart = distances if metric == "cosine" else distances**2
    return edges(distances, graph, k, epsilon) * np.exp(-apart / (2 * sigma**2))


def local_affinity(X, k):
    """The default weights of distinct points whose graph is connected, for a k of at least 7."""
    distances = distance_matrix(X)
    width = np.sort(distances, axis=1)[:, k]
    joined = (distances <= width[:, None] * (1 + 1e-9)) & (distances > 0)
    joined |= joined.T
    gaussian = np.exp(-4 * distances**2 / np.outer(width, width))
    odd = (joined & (width[:, None] > 3 * width)).sum(axis=1) > joined.sum(axis=1) / 2
    weight = joined * (gaussian + 1e-6 + (odd[:, None] | odd) * 0.01 / joined.sum(axis=1).mean())
    nearest = np.sort(distances, axis=1)[:, 1:11]
    many_dimensions = 1 / np.log(nearest[:, -1:] / nearest[:, :-1]).mean() > 3.5 < X.shape[1]
    for _ in range(5 if many_dimensions else 1):
        scale = np.sqrt(weight.sum(axis=1)) * (1 if many_dimensions else width)
        weight /= np.outer(scale, scale)
    return weight / weight.max()


def normalised(W):
    degree = W.sum(axis=1)
    scale = np.where(degree > 0, degree, 1) ** -0.5
    return W * np.outer(scale, scale)


def spectrum(W):
    return np.linalg.eigh(np.eye(len(W)) - normalised(W))


def one_hot(y):
    return (y[:, None] == np.arange(y.max() + 1)).astype(float)


def lgc_iteration(W, y, alpha, steps):
    S, F = normalised(W), one_hot(y)
    for _ in range(steps):
        F = alpha * S @ F + (1 - alpha) * one_hot(y)
    return F


def lgc_limit(W, y, alpha):
    return (1 - alpha) * np.linalg.solve(np.eye(len(W)) - alpha * normalised(W), one_hot(y))


def log_lgc_limit(W, y, alpha, steps):
    """The logarithm of the iteration, which cannot underflow."""
    rows, columns = W.nonzero()
    links = np.log(alpha) + np.log(normalised(W)[rows, columns])[:, None]
    F = marks = np.where(one_hot(y) > 0, 0.0, -np.inf)
    for _ in range(steps):
        arriving, F = links + F[columns], marks.copy()
        np.logaddexp.at(F, rows, arriving)
    return F


def shares(F):
    totals = F.sum(axis=1, keepdims=True)
    return F / np.where(totals > 0, totals, 1)
