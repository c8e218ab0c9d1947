"""A suggestion as a scikit-learn estimator, where the method's own would not do."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from peakscope.evaluation.suggest.extension import fitted_rows, nearest_fitted, sample_of
from peakscope.geometry.embedding.reduction import is_wide
from peakscope.methods.base import MethodEstimator, dominant_feature
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named
from peakscope.methods.spaces import SPACE
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import remembering, stage


class Suggested(ClusterMixin, MethodEstimator):  # type: ignore[misc]
    """Any clustering method in any space, on all rows or on a sample.

    Parameters
    ----------
    method : str, default "kmeans"
        The method's key, as in `peakscope cluster --method`.
    n_clusters : int, optional
    settings : dict, optional
        Its other settings. "space" is one of "features", "pca" and "embedding".
    max_rows : int, optional
        Cluster a seeded sample of this many rows; the others join their nearest row in it,
        which is found approximately.
    standardise : bool, default False
        First scale each feature to mean 0 and variance 1.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
    n_clusters_ : int
    """

    _scaler: Any

    def __init__(
        self,
        method: str = "kmeans",
        n_clusters: int | None = None,
        settings: Mapping[str, Any] | None = None,
        max_rows: int | None = None,
        standardise: bool = False,
    ) -> None:
        self.method = method
        self.n_clusters = n_clusters
        self.settings = settings
        self.max_rows = max_rows
        self.standardise = standardise

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of `X`, of shape (n, d). `y` is ignored."""
        points = self._points(X)
        with remembering():
            self._scaler, points = standardised(points) if self.standardise else (None, points)
            sample = sample_of(points, "points", self.max_rows or len(points))
            labels = self._run(method_named(self.method), sample, **(self.settings or {})).labels
            is_sample = sample.size < len(points)
            self._fitted, self._fitted_labels = fitted_rows(sample.X, is_sample), labels
            if is_sample:
                labels = labels[nearest_fitted(self._fitted, points)]
        self.labels_, self.n_clusters_ = labels.copy(), int(labels.max()) + 1
        return self

    def predict(self, X: ArrayLike) -> Ints:
        """The cluster of each new row, in the original features: that of the nearest fitted row."""
        check_is_fitted(self, "labels_")
        # The stage cache knows an array by its identity, and the caller may have changed this one.
        points = self._points(X, reset=False).view()
        if self._scaler:
            points = self._scaler.transform(points)
        labels: Ints = self._fitted_labels[nearest_fitted(self._fitted, points)]
        return labels


def checked_points(X: ArrayLike) -> Floats:
    """`X` as dense float64, or the error that any of the estimators would give."""
    return Suggested()._points(X)


def learn_names(model: Any, frame: ArrayLike) -> None:
    """Give a model that was fitted to a frame's numbers the names of its columns."""
    validate_data(model, frame, skip_check_array=True)


def has_unlike_units(X: Floats) -> bool:
    """Whether a table's widest feature would drown the others. Many features share one unit."""
    return not is_wide(X) and dominant_feature(X) is not None


@stage
def standardised(X: Floats) -> tuple[Any, Floats]:
    """A fitted scaler, and `X` scaled by it."""
    scaler = StandardScaler().set_output(transform="default")
    return scaler, np.ascontiguousarray(scaler.fit_transform(X))


def estimator_for(key: str, settings: Settings, max_rows: int | None, standardise: bool) -> Any:
    """The method's own estimator, if it has one and works on all rows, just as they are."""
    method = method_named(key)
    if method.estimator and not (SPACE.name in settings or max_rows or standardise):
        return method.estimator_class()(**settings)
    others = dict(settings)
    return Suggested(key, others.pop("n_clusters"), others, max_rows, standardise)
