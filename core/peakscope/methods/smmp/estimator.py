"""SMMP as a scikit-learn estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from peakscope.geometry.metric import MetricSpace
from peakscope.methods.base import ClusterEstimator
from peakscope.methods.smmp.method import METHOD
from peakscope.runtime.arrays import Floats


class SMMP(ClusterEstimator):
    """Stable-membership-based multi-peak clustering (Guan et al., IEEE TPAMI, 2022).

    Each local density peak roots a sub-cluster, and sub-clusters merge by how dense their common
    border is. A cluster can so have many peaks and any shape. Features are scaled to [0, 1].

    Parameters
    ----------
    n_clusters : int, optional
        By default the number that holds over the widest range of merge heights. It cannot be
        above the number of peaks or below the number of unlinked groups; a warning says so.
    k : int, optional
        The size of a neighbourhood, the point included. By default the one, up to about √n, at
        which the number of peaks is steadiest. Lower it if small clusters are missed.
    eta : float in (0, 1], default 0.1
        The share of a sub-cluster's edge points over which its similarity to another is
        averaged. Try 0.05 to 0.3; larger values cut thin bridges.

    Attributes
    ----------
    labels_, sub_labels_ : ndarray of shape (n,)
        Each row's cluster and sub-cluster. Equal rows share both.
    peaks_ : ndarray of shape (n_sub_clusters,)
        The row at the peak of each sub-cluster.
    n_clusters_, k_ : int
        The values used.

    Notes
    -----
    Different border pairs of equal length are all kept, where the authors' program keeps one.
    Ties go to the lower row number.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from peakscope import SMMP
    >>> X, _ = make_moons(400, noise=0.08, random_state=1)
    >>> SMMP().fit(X).n_clusters_
    2
    """

    _scales_features = True

    def __init__(
        self, n_clusters: int | None = None, k: int | None = None, eta: float = 0.1
    ) -> None:
        self.n_clusters = n_clusters
        self.k = k
        self.eta = eta

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster `X`, of shape (n, d). `y` is ignored."""
        dataset = self._dataset(X)
        result, spread = self._run(METHOD, dataset), np.ptp(dataset.X, axis=0)
        self._low, self._spread = dataset.X.min(axis=0), np.where(spread > 0, spread, 1)
        self._space = MetricSpace(self._like_fitted(dataset.X), "euclidean")
        self.labels_, self.sub_labels_, self.peaks_ = result.labels, result.sub_labels, result.peaks
        self.n_clusters_, self.k_ = result.chosen["n_clusters"], result.chosen["k"]
        return self

    def _like_fitted(self, points: Floats) -> Floats:
        scaled: Floats = (points - self._low) / self._spread
        return scaled
