"""Density peaks as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Self

from numpy.typing import ArrayLike

from peakscope.methods.base import ClusterEstimator
from peakscope.methods.dp.method import METHOD


class DensityPeaks(ClusterEstimator):
    """Clustering by density peaks (Rodriguez & Laio, Science 344:1492, 2014).

    A centre has a high density ρ and a long distance δ to any denser point. Every other point
    takes the label of its nearest denser point. Choose the centres in at most one way:
    `n_clusters`, `u`, the thresholds, or `centers`. With none, the count weighs the gaps in
    sorted λ = ρ·δ and the valleys between the peaks.

    Parameters
    ----------
    n_clusters : int, optional
        The number of centres.
    r : float, optional
        The cut-off distance d_c as a share of the largest distance. By default 2% of the pairs of
        distinct points lie within d_c. Try a third of that to three times it; go lower for
        more than about 50 clusters.
    u : float in (0, 1], optional
        The share of the points that are centres.
    kernel : {"gaussian", "cutoff", "knn"}, default "gaussian"
        ρ is Σ exp(−(d / d_c)²), the number of points with d < d_c, or one over the mean distance
        to the `k` nearest others.
    k : int, optional
        For the "knn" kernel; by default √n, kept between 5 and 64.
    metric : {"euclidean", "manhattan", "cosine", "precomputed"}, default "euclidean"
        With "precomputed", `X` is the (n, n) distance matrix.
    rho_min, delta_min : float, optional
        The centres are the points that reach both.
    centers : sequence of int, optional
        The rows that are centres. The densest point is always one.
    dc_percent : float in (0, 100], optional
        Instead of `r`: the percentage of the pairs of distinct points that lie within d_c.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Label c belongs to `centers_[c]`. Halo points keep their label.
    rho_, delta_ : ndarray of shape (n,)
        The decision graph.
    master_ : ndarray of shape (n,)
        The nearest denser point; −1 for the densest.
    centers_ : ndarray of shape (n_clusters_,)
        The centres' rows, by falling λ.
    halo_ : ndarray of bool, shape (n,)
        The points less dense than their cluster's border.
    dc_, r_, dc_percent_ : float
        The cut-off distance, the r that gives it, and the percentage of pairs within it.
    n_clusters_ : int

    Notes
    -----
    Unlike in the paper, a point counts towards its own density, so ρ ≥ 1, and the count can be
    chosen automatically. Ties go to the lower row number; densities that agree to 13 digits are
    tied. Equal rows always share a cluster.

    Examples
    --------
    >>> from peakscope import DensityPeaks
    >>> X = [[0, 0], [0, 1], [1, 0], [9, 9], [9, 8]]
    >>> model = DensityPeaks(n_clusters=2, r=0.1).fit(X)
    >>> model.labels_.tolist(), model.centers_.tolist()
    ([0, 0, 0, 1, 1], [0, 3])
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        r: float | None = None,
        u: float | None = None,
        kernel: str = "gaussian",
        k: int | None = None,
        metric: str = "euclidean",
        *,
        rho_min: float | None = None,
        delta_min: float | None = None,
        centers: Sequence[int] | None = None,
        dc_percent: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.r = r
        self.u = u
        self.kernel = kernel
        self.k = k
        self.metric = metric
        self.rho_min = rho_min
        self.delta_min = delta_min
        self.centers = centers
        self.dc_percent = dc_percent

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster `X`, of shape (n, d). `y` is ignored."""
        result = self._run(METHOD, self._dataset(X), halo=True)
        self._space, self.dc_percent_ = result.space, result.dc_percent
        self.labels_, self.centers_, self.halo_ = result.labels, result.centers, result.halo
        self.rho_, self.delta_, self.master_ = result.rho, result.delta, result.master
        self.dc_, self.r_, self.n_clusters_ = result.dc, result.chosen["r"], len(result.centers)
        return self
