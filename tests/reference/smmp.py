"""SMMP, step by step on the full distance matrix."""

import math
from collections import Counter, defaultdict
from types import SimpleNamespace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, squareform


def rounded(value):
    return math.floor(value + 0.5)


def smmp(X, k=None, eta=0.1):
    """For distinct rows, at least two of them."""
    n, spread = len(X), np.ptp(X, axis=0)
    X = (X - X.min(axis=0)) / np.where(spread > 0, spread, 1)
    distances = cdist(X, X)
    lists = np.argsort(distances, axis=1, kind="stable")
    sums = np.sort(distances, axis=1).cumsum(axis=1)

    def climb(k):
        rho = k / sums[:, k - 1]
        return rho, np.array(
            [next((j for j in lists[i, :k] if rho[j] > rho[i]), -1) for i in range(n)]
        )

    k_max = min(n, math.ceil(math.sqrt(n)) if n > 200 else max(15, rounded(n / 10)))
    peak_counts = {t: (climb(t)[1] < 0).sum() for t in range(2, k_max + 1, math.ceil(k_max / 20))}
    often = Counter(peak_counts.values())
    commonest = min(often, key=lambda count: (-often[count], count))
    k = k or rounded(np.mean([t for t, count in peak_counts.items() if count == commonest]))

    rho, parent = climb(k)
    peaks, sub, theta = list(np.flatnonzero(parent < 0)), np.empty(n, int), np.ones(n)
    for i in np.argsort(-rho):
        if parent[i] < 0:
            sub[i] = peaks.index(i)
        else:
            sub[i], theta[i] = sub[parent[i]], theta[parent[i]] * rho[i] / rho[parent[i]]
    edges = Counter(sub[i] for i in set(range(n)) - set(parent))

    near, pairs = lists[:, : min(rounded(k / 2), 2 * math.floor(math.log(n)))], set()
    for i in range(n):
        for j in [j for j in near[i] if sub[j] != sub[i] and i in near[j]][:1]:
            pairs.add((min(i, j), max(i, j)))
    links, linked, messages = [], set(), defaultdict(list)
    for i, j in sorted(pairs, key=lambda pair: (distances[pair], pair)):
        if not {i, j} & linked:
            links.append([i, j])
            linked |= {i, j}
            messages[frozenset((sub[i], sub[j]))].append((theta[i] + theta[j]) / 2)

    apart = 1 - np.eye(len(peaks))
    for (a, b), values in messages.items():
        m = math.ceil(eta * min(edges[a], edges[b]))
        apart[a, b] = apart[b, a] = 1 - sum(sorted(values, reverse=True)[:m]) / m
    labels, heights = sub, np.ones(len(peaks) - 1)
    if links:
        tree = linkage(squareform(apart), "single")
        heights = tree[:, 2]
        count = len(peaks) - np.diff(heights, prepend=0).argmax()
        labels = fcluster(tree, count, "maxclust")[sub]
    steps = {"rho": rho, "parent": parent, "theta": theta, "sub_labels": sub, "links": links}
    return SimpleNamespace(k=k, peak_counts=peak_counts, heights=heights, labels=labels, **steps)
