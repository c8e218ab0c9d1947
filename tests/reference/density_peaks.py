"""Density peaks, step by step on the full distance matrix."""

import numpy as np


def density(distances, kernel, dc, k):
    if kernel == "gaussian":
        return np.exp(-((distances / dc) ** 2)).sum(axis=1)
    if kernel == "cutoff":
        return (distances < dc).sum(axis=1)
    with np.errstate(divide="ignore"):
        return 1 / np.sort(distances, axis=1)[:, 1 : k + 1].mean(axis=1)


def masters(distances, rho):
    order = np.argsort(-rho, kind="stable")
    master, delta = np.full(len(rho), -1), np.full(len(rho), distances[order[0]].max())
    for place, i in enumerate(order[1:], 1):
        denser = np.sort(order[:place])
        master[i] = denser[distances[i, denser].argmin()]
        delta[i] = distances[i, master[i]]
    return master, delta


def labels(rho, master, centers):
    found = np.full(len(rho), -1)
    found[centers] = np.arange(len(centers))
    for i in np.argsort(-rho, kind="stable"):
        if found[i] < 0:
            found[i] = found[master[i]]
    return found


def saddles(distances, rho, master, centres, longest, k):
    """For each centre as it is added, the highest step between neighbours out of its cluster."""
    steps = (distances <= np.sort(distances, axis=1)[:, [k]]) & (distances <= longest)
    close = distances <= np.sort(distances, axis=1)[:, [5]]
    steps |= close & close.T
    heights, found = (steps | steps.T) * np.minimum.outer(rho, rho), [0.0]
    for count in range(2, len(centres) + 1):
        inside = labels(rho, master, centres[:count]) == count - 1
        found.append(heights[inside][:, ~inside].max())
    return np.array(found)


def halo(distances, rho, labels, dc):
    across = (distances <= dc) & (labels[:, None] != labels)
    border = np.where(across, (rho[:, None] + rho) / 2, 0).max(axis=1)
    return rho < np.array([border[labels == c].max() for c in range(labels.max() + 1)])[labels]
