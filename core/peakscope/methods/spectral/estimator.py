"""Spectral clustering as a scikit-learn estimator."""

from typing import Self

from numpy.random import RandomState
from numpy.typing import ArrayLike

from peakscope.methods.base import ClusterEstimator
from peakscope.methods.spectral.method import METHOD


class Spectral(ClusterEstimator):
    """Spectral clustering (Ng, Jordan & Weiss, NIPS 2001) on a sparse similarity graph.

    Takes the eigenvectors of L = I − D^−½ W D^−½ with the smallest eigenvalues, scales their rows
    to unit length and runs k-means. Unlike in the paper, the default graph joins only neighbours
    and has a local width; `graph="full"` with a `sigma` gives the paper's.

    Parameters
    ----------
    n_clusters : int, optional
        By default the count after which the eigenvalues rise most clearly.
    graph : {"knn", "mutual", "epsilon", "full"}, default "knn"
        Joins two points if either is among the other's `k` nearest, if both are, if they are at
        most `epsilon` apart, or always. "full" needs memory for n² edges.
    k : int, optional
        Try 5 to 30: fewer for thin shapes, more for noisy blobs.
    sigma : float, optional
        Weights are exp(−D / 2σ²), D the squared distance or 1 − cos. Try values near the distance
        between neighbours. By default each point has its own width.
    metric : {"euclidean", "cosine", "precomputed"}, default "euclidean"
        With "precomputed", `X` is an (n, n) matrix of distances.
    random_state : int, RandomState or None, default 0
        Seeds k-means.
    epsilon : float, optional
        The radius of the "epsilon" graph. By default nine points in ten have ten neighbours in it.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters, numbered in order of first appearance.
    n_clusters_ : int
    eigenvalues_ : ndarray
        Ascending: one for each cluster and, if there are rows enough, at least two more.
    embedding_ : ndarray of shape (n, n_clusters)
    affinity_matrix_ : sparse matrix of shape (n, n)
        With no `sigma`, equal rows are one point, and the first of them holds its edges.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> X, y = make_circles(400, noise=0.04, factor=0.5, random_state=0)
    >>> labels = Spectral(n_clusters=2).fit_predict(X)
    >>> bool(((labels == labels[0]) == (y == y[0])).all())
    True
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        graph: str = "knn",
        k: int | None = None,
        sigma: float | None = None,
        metric: str = "euclidean",
        random_state: int | RandomState | None = 0,
        epsilon: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.graph = graph
        self.k = k
        self.sigma = sigma
        self.metric = metric
        self.random_state = random_state
        self.epsilon = epsilon

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of `X`, of shape (n, d). `y` is ignored."""
        result = self._run(METHOD, self._dataset(X))
        self.labels_, self._space = result.labels, result.space
        self.n_clusters_ = result.n_clusters
        self.eigenvalues_ = result.eigenvalues
        self.embedding_ = result.embedding
        self.affinity_matrix_ = result.graph.affinity
        return self
