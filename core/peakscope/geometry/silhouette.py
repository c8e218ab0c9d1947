"""A silhouette quick enough to follow a slider: the distances are found once for all labelings."""

import numpy as np

from peakscope.geometry.metric import MetricSpace
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import in_parallel

_SAMPLED_ROWS, _SAMPLED_WIDE_ROWS = 2000, 1000
_WIDE = 100  # Features.
_NANOSECONDS_A_PIECE = 2**23


def silhouette_rows(space: MetricSpace) -> Ints:
    """The rows that the silhouette is measured on."""
    wide = space.metric != "precomputed" and space.points.shape[1] > _WIDE
    return sampled_rows(space.size, _SAMPLED_WIDE_ROWS if wide else _SAMPLED_ROWS)


def silhouette_widths(space: MetricSpace, labels: Ints) -> tuple[Ints, Floats] | None:
    """The labels of those `silhouette_rows` that are in a cluster, and the silhouette of each.

    None where it is undefined: one cluster, or every row alone.
    """
    from scipy import sparse

    labels = labels[silhouette_rows(space)]
    rows = np.flatnonzero(labels >= 0)
    _, clusters, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(rows):
        return None
    members = sparse.csr_array(
        (np.ones(len(rows), np.float32), (clusters, rows)), shape=(len(sizes), len(labels))
    )
    sums = members @ _distances(space)
    within = sums[clusters, rows] / np.maximum(sizes[clusters] - 1, 1)
    sums /= sizes[:, None].astype(np.float32)
    sums[clusters, rows] = np.inf
    nearest = sums.min(axis=0)[rows]
    larger = np.maximum(within, nearest)
    defined = (sizes[clusters] > 1) & (larger > 0)
    return labels[rows], np.divide(nearest - within, larger, np.zeros(len(rows)), where=defined)


@stage
def _distances(space: MetricSpace) -> Floats:
    """Relative to the largest, so that single precision holds them at any scale."""
    sample = space.subset(silhouette_rows(space))
    grain = _NANOSECONDS_A_PIECE // (sample.size * sample.cost)
    matrix = np.vstack(in_parallel("Measuring distances", sample.size, sample.block, grain))
    relative: Floats = (matrix / (matrix.max() or 1)).astype(np.float32)
    return relative
