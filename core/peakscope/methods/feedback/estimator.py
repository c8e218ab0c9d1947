"""Feedback spectral clustering as a scikit-learn estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin

from peakscope.methods.base import MethodEstimator
from peakscope.methods.feedback.method import METHOD
from peakscope.runtime.arrays import Ints


class FeedbackSpectral(ClusterMixin, MethodEstimator):  # type: ignore[misc]
    """Spectral clustering that finds its number of clusters from a goal (Li, Wu, Wu et al.).

    A trial starts at a random count and is accepted when one cluster, its *candidate group*,
    holds at least `threshold` target rows; clusters that tie for the most are all candidates.
    The paper gives neither the way to adjust the count nor the weights of its mean. Ours: lower
    the count by one (below `min_clusters`, go on from `max_clusters`), and weight each count by
    how often it was accepted.

    Parameters
    ----------
    threshold : int, optional
        By default 4, or the number of targets if there are fewer. Try from a third of the targets
        to all of them. Higher gives fewer clusters.
    n_trials : int, default 100
    random_state : int, RandomState or None, default 0
        Seeds the starting counts and k-means.
    min_clusters : int, default 2
    max_clusters : int, optional
        By default √n, at most 19.
    silhouette : float, optional
        With no targets, the goal is a silhouette of at least this; by default 0.25.
    graph, k, sigma, metric, epsilon
        The similarity graph, as for `Spectral`.

    Attributes
    ----------
    labels_, n_clusters_ : the clustering at the weighted mean of the accepted counts.
    median_labels_, median_count_ : the clustering at their median.
    counts_, running_median_, running_mean_ : ndarray of shape (n_trials,)
    candidate_frequency_ : ndarray of shape (n,)
        The share of trials in which each row was in the candidate group.
    ranking_ : ndarray of shape (n,)
        The rows by falling frequency.
    goal_met_ : bool
        If no count meets the goal there is a warning, `counts_` and `ranking_` are empty, and the
        labels are those of the count that came closest.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> X, y = make_blobs(100, centers=[[0, 0], [20, 0], [0, 20]], shuffle=False, random_state=0)
    >>> model = FeedbackSpectral(threshold=8).fit(X, np.arange(100) < 8)
    >>> y[model.ranking_[:20]].tolist() == [0] * 20
    True
    """

    def __init__(
        self,
        threshold: int | None = None,
        n_trials: int = 100,
        random_state: int | np.random.RandomState | None = 0,
        min_clusters: int = 2,
        max_clusters: int | None = None,
        silhouette: float | None = None,
        graph: str = "knn",
        k: int | None = None,
        sigma: float | None = None,
        metric: str = "euclidean",
        epsilon: float | None = None,
    ) -> None:
        self.threshold = threshold
        self.n_trials = n_trials
        self.random_state = random_state
        self.min_clusters = min_clusters
        self.max_clusters = max_clusters
        self.silhouette = silhouette
        self.graph = graph
        self.k = k
        self.sigma = sigma
        self.metric = metric
        self.epsilon = epsilon

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, *, targets: ArrayLike | None = None
    ) -> Self:
        """Cluster `X`, of shape (n, d). `y`, also called `targets`, is the mask of target rows."""
        dataset, mask = self._dataset(X), y if targets is None else targets
        rows = None if mask is None else _marked(mask, dataset.size)
        result = self._run(METHOD, dataset, targets=rows)
        self.labels_ = result.labels
        self.n_clusters_ = result.n_clusters
        self.median_labels_ = result.median_labels
        self.median_count_ = result.median_count
        self.counts_ = result.counts
        self.running_median_ = result.running_median
        self.running_mean_ = result.running_mean
        self.candidate_frequency_ = result.candidate_frequency
        self.ranking_ = result.ranking
        self.goal_met_ = result.goal_met
        return self

    def fit_predict(
        self, X: ArrayLike, y: ArrayLike | None = None, *, targets: ArrayLike | None = None
    ) -> Ints:
        """`fit`, then `labels_`."""
        return self.fit(X, y, targets=targets).labels_


def _marked(mask: ArrayLike, size: int) -> Ints:
    marks = np.asarray(mask)
    if marks.shape != (size,) or marks.dtype.kind in "US":
        raise ValueError(f"targets must be a mask: true or false for each of the {size:,} rows.")
    rows = np.flatnonzero(marks.astype(float) > 0)
    if not len(rows):
        raise ValueError("targets marks no row. Mark some, or omit it to aim for a silhouette.")
    return rows
