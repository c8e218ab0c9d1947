"""LGC as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from peakscope.data.dataset import Dataset
from peakscope.geometry.graph.similarity import weights_from_new_points
from peakscope.methods.base import MethodEstimator
from peakscope.methods.lgc.method import METHOD
from peakscope.runtime.arrays import Floats, Ints


class LGC(ClassifierMixin, MethodEstimator):  # type: ignore[misc]
    """Learning with local and global consistency (Zhou, Bousquet, Lal, Weston & Schölkopf, 2003).

    Solves F = (1 − α)(I − αS)⁻¹ Y, so exactly that rows far from every label, whose scores are
    tiny, still get the right class. Unlike in the paper, the default graph joins only neighbours
    and has a local width; `graph="full"` with a `sigma` gives the paper's.

    Parameters
    ----------
    alpha : float in (0, 1), optional
        Try 0.9, 0.99 and 0.999. Nearer 1, labels travel further along their clusters. By default
        it is the paper's 0.99, or up to 0.999 where few labels must cover a plane of many points.
    graph, k, sigma, metric, epsilon
        The similarity graph, as for `Spectral`.

    Attributes
    ----------
    alpha_ : float
        The α that was used.
    classes_ : ndarray of shape (c,)
    transduction_ : ndarray of shape (n,)
        Each row's class; −1 where no label can reach it.
    label_distributions_ : ndarray of shape (n, c)
        The rows of F, scaled to sum to 1; zeros where no label can reach. They are all but
        even in a group that lies apart from every labelled row.
    unsure_ : ndarray of bool, shape (n,)
        The rows whose class has less than two thirds, or that lie apart from every labelled row.
    affinity_matrix_ : sparse matrix of shape (n, n)

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(400, noise=0.05, random_state=0)
    >>> model = LGC().fit(X, np.where(np.arange(400) < 6, y, -1))
    >>> float((model.transduction_ == y).mean())
    1.0
    >>> model.predict([[0, 1], [1, -0.5]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        alpha: float | None = None,
        graph: str = "knn",
        k: int | None = None,
        sigma: float | None = None,
        metric: str = "euclidean",
        epsilon: float | None = None,
    ) -> None:
        self.alpha = alpha
        self.graph = graph
        self.k = k
        self.sigma = sigma
        self.metric = metric
        self.epsilon = epsilon

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Spread the labels `y`, of shape (n,), over the rows of `X`.

        −1, "-1", None and NaN mark the unlabelled rows.
        """
        points, labels = self._dataset(X), column_or_1d(_as_array(y), warn=True)
        check_consistent_length(points.X, labels)
        known = ~pd.isna(labels)
        known[known] = ~pd.Series(labels[known], dtype=object).isin([-1, "-1"]).to_numpy()
        if not known.any():
            raise ValueError("LGC needs a few labelled rows, but every entry of y is −1 or blank.")
        given = labels[known]
        if given.dtype == object and not isinstance(given[0], str):  # Numbers beside None.
            given = np.array(given.tolist())
        check_classification_targets(given)
        codes = np.full(len(labels), np.nan)
        self.classes_, codes[known] = np.unique(given, return_inverse=True)
        dataset = Dataset(points.X, codes, kind=points.kind)
        result = self._run(METHOD, dataset, labels_per_class=dataset.size)
        self.alpha_, self.transduction_ = result.alpha, self._named(result.labels)
        self.label_distributions_, self.unsure_ = result.distributions, result.spread.unsure
        self.affinity_matrix_ = result.graph.affinity
        self._space, self._k = result.graph.space, self.k or result.chosen.get("k")
        self._widths, self._rows = result.graph.widths, result.graph.points.rows
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """(m, c): the weighted mean of the distributions of each new row's nearest fitted rows."""
        check_is_fitted(self)
        points = self._points(X, reset=False)
        weights = weights_from_new_points(self._space, self._widths, points, self._k)
        shares = weights @ self.label_distributions_[self._rows]
        totals = shares.sum(axis=1, keepdims=True)
        scaled: Floats = shares / np.where(totals > 0, totals, 1)
        return scaled

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each new row; −1 if all the fitted rows near it are unreached."""
        shares = self.predict_proba(X)
        return self._named(np.where(shares.any(axis=1), shares.argmax(axis=1), -1))

    def _named(self, labels: Ints) -> NDArray[Any]:
        names: NDArray[Any] = self.classes_
        if labels.min() < 0:
            signed = names.dtype.kind in "if"
            names = np.append(
                names.astype(
                    names.dtype if signed else int if names.dtype.kind in "ub" else object
                ),
                -1,
            )
        return names[labels]


def _as_array(y: ArrayLike) -> ArrayLike:
    """NumPy would turn a NaN that stands among names in a list into the name "nan"."""
    return np.asarray(pd.Series(y)) if isinstance(y, list | tuple) and np.ndim(y) == 1 else y
