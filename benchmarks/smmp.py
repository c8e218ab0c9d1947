"""SMMP beside a vectorised NumPy version on SciPy's kd-tree."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import cKDTree
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from benchmarks.density_peaks import blobs
from benchmarks.timing import Row, compare, print_table, within_memory
from peakscope import SMMP
from peakscope.runtime.arrays import Flags, Floats, Ints


def numpy_smmp(X: Floats, eta: float = 0.1) -> Ints:
    """For more than 200 distinct rows that have several peaks."""
    n, rows = len(X), np.arange(len(X))
    X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    k_max = math.ceil(math.sqrt(n))
    distance, lists = cKDTree(X).query(X, k_max, workers=-1)
    sums = distance.cumsum(axis=1)

    def denser(k: int) -> Flags:
        rho = k / sums[:, k - 1]
        found: Flags = rho[lists[:, :k]] > rho[:, None]
        return found

    tried = np.arange(2, k_max + 1, math.ceil(k_max / 20))
    counts = np.array([n - denser(k).any(axis=1).sum() for k in tried])
    k = int(tried[counts == np.bincount(counts).argmax()].mean() + 0.5)
    root = parent = lists[rows, denser(k).argmax(axis=1)]  # A peak's is itself.
    while (root != root[root]).any():
        root = root[root]
    peaks, sub = np.unique(root, return_inverse=True)
    theta = sums[root, k - 1] / sums[:, k - 1]
    edges = np.bincount(np.delete(sub, parent[parent != rows]))

    near = lists[:, : min((k + 1) // 2, 2 * int(math.log(n)))]
    i, place = np.nonzero(sub[near] != sub[:, None])
    mutual = (near[near[i, place]] == i[:, None]).any(axis=1)
    i, first = np.unique(i[mutual], return_index=True)
    place = place[mutual][first]
    linked: set[int] = set()
    messages: dict[tuple[int, ...], list[float]] = {}
    for a, b in np.column_stack([i, near[i, place]])[np.argsort(distance[i, place])].tolist():
        if a not in linked and b not in linked:
            linked |= {a, b}
            messages.setdefault(tuple(sorted(sub[[a, b]])), []).append((theta[a] + theta[b]) / 2)
    apart = 1 - np.eye(len(peaks))
    for (a, b), values in messages.items():
        m = math.ceil(eta * min(edges[a], edges[b]))
        apart[a, b] = apart[b, a] = 1 - sum(sorted(values)[-m:]) / m
    tree = linkage(squareform(apart), "single")
    count = len(peaks) - np.diff(tree[:, 2], prepend=0).argmax()
    labels: Ints = fcluster(tree, count, "maxclust")[sub]
    return labels


def fit_a_million() -> None:
    SMMP().fit(blobs(1_000_000, 2))


def rows() -> Iterator[Row]:
    X = blobs(105_600, 2)
    if adjusted_rand_score(numpy_smmp(X[:10_000]), SMMP().fit_predict(X[:10_000])) < 1:
        raise RuntimeError("The two versions of SMMP disagree.")
    peer = "NumPy on cKDTree"
    yield compare("SMMP, 105,600 × 2", peer, lambda: numpy_smmp(X), lambda: SMMP().fit(X), 5)
    yield within_memory("SMMP, 1,000,000 × 2", fit_a_million, 2)


if __name__ == "__main__":
    print_table(rows())
