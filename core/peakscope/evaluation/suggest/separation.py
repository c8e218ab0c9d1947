"""Three measures of how well clusters are apart, each up to 1."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from peakscope.geometry.search.neighbours import Neighbours
from peakscope.runtime.arrays import Floats, Ints

SPACING_K, _BORDER_K = 20, 10


def valley_depth(near: Neighbours, labels: Ints) -> float:
    """1 − the usual spacing inside a cluster over that at its border, averaged over the rows.

    It looks at neighbours alone, so a ring or a spiral does as well as a ball. A cluster that
    touches no other has 1.
    """
    spacing = near.distance[:, :SPACING_K].mean(axis=1)
    rows, places = np.nonzero(labels[near.index[:, :_BORDER_K]] != labels[:, None])
    across = (spacing[rows] + spacing[near.index[rows, places]]) / 2
    at_border = np.full(len(labels), np.inf)
    np.minimum.at(at_border, rows, np.maximum(across, near.distance[rows, places]))
    depths = np.ones(labels.max() + 1)
    for cluster in np.unique(labels[rows]):
        members = labels == cluster
        border = at_border[members & np.isfinite(at_border)].mean()
        depths[cluster] = 1 - np.median(spacing[members]) / border if border else 0
    return max(0.0, float(depths[labels].mean()))


def modularity(neighbours: Ints, labels: Ints) -> float:
    """Newman's: the share of links to `neighbours` that stay in a cluster, less that by chance."""
    ends = labels[neighbours]
    sizes = np.bincount(labels)
    degrees = sizes * ends.shape[1] + np.bincount(ends.ravel(), minlength=len(sizes))
    shares = degrees / degrees.sum()
    return float((ends == labels[:, None]).mean() - shares @ shares)


def centre_silhouette(points: Floats, labels: Ints) -> float:
    """The simplified silhouette, which takes distances to centres in place of those to all rows."""
    rows = np.arange(len(points))
    members = sparse.csr_array((np.ones(len(points)), (labels, rows)))
    distances = cdist(points, members @ points / np.bincount(labels)[:, None])
    own = distances[rows, labels]
    distances[rows, labels] = np.inf
    other = distances.min(axis=1)
    larger = np.maximum(own, other)
    return max(0.0, float(np.mean((other - own) / np.where(larger > 0, larger, 1))))
