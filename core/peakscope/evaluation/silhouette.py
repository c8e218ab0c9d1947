"""A silhouette quick enough to follow a slider: the distances are found once for all labelings."""

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage


def silhouette_rows(dataset: Dataset) -> Ints:
    """The rows that the silhouette is measured on."""
    wide = dataset.kind == "points" and dataset.X.shape[1] > 100
    return sampled_rows(dataset.size, 1000 if wide else 2000)


def silhouette(dataset: Dataset, labels: Ints) -> float | None:
    """scikit-learn's silhouette over `silhouette_rows`, without the rows in no cluster.

    None where it is undefined: one cluster, or every row alone.
    """
    from scipy import sparse

    labels = labels[silhouette_rows(dataset)]
    rows = np.flatnonzero(labels >= 0)
    _, clusters, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(rows):
        return None
    members = sparse.csr_array(
        (np.ones(len(rows), np.float32), (clusters, rows)), shape=(len(sizes), len(labels))
    )
    sums = members @ _distances(dataset)
    within = sums[clusters, rows] / np.maximum(sizes[clusters] - 1, 1)
    sums /= sizes[:, None].astype(np.float32)
    sums[clusters, rows] = np.inf
    nearest = sums.min(axis=0)[rows]
    larger = np.maximum(within, nearest)
    defined = (sizes[clusters] > 1) & (larger > 0)
    return float(((nearest - within)[defined] / larger[defined]).sum() / len(rows))


@stage
def _distances(dataset: Dataset) -> Floats:
    """Relative to the largest, so that single precision holds them at any scale."""
    from scipy.spatial.distance import pdist, squareform

    rows = silhouette_rows(dataset)
    if dataset.kind == "distances":
        pairs = squareform(dataset.X[np.ix_(rows, rows)], checks=False)
    else:
        pairs = pdist(dataset.X[rows])
    matrix: Floats = squareform((pairs / (pairs.max() or 1)).astype(np.float32))
    return matrix
