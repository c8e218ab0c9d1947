"""What the scikit-learn estimators share: checking input, running a method, passing on notes."""

import warnings
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from peakscope.data.dataset import Dataset, Kind
from peakscope.geometry.metric import MetricSpace
from peakscope.methods.contract import Method, ResultType
from peakscope.methods.prediction import nearest_labels
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows

_USE_LOAD = "Use peakscope.load(frame).X, which"
_WILD_RATIO = 100
_ROWS_FOR_UNITS = 500


class MethodEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose constructor's parameters are the settings of a `Method`."""

    _scales_features = False
    """Whether the method scales the features itself, so that their units do not matter."""

    def _points(self, X: ArrayLike, *, reset: bool = True, copy: bool = False) -> Floats:
        """`X` as dense float64. `reset=False` checks it against what `fit` saw."""
        if issparse(X) and self._takes_distances():
            raise ValueError(
                "A sparse matrix cannot be used with metric='precomputed': every pair needs its "
                "distance, and an absent one would count as 0. Pass a dense matrix, or the points."
            )
        form = {"dtype": np.float64, "order": "C", "accept_sparse": "csr", "copy": copy}
        try:
            checked = validate_data(self, X, reset=reset, **form)
        except (TypeError, ValueError) as error:
            if (fault := _fault_of_cells(X)) is None:
                raise
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"{fault} ({str(error).splitlines()[0]})") from None
        dense: Floats = checked if isinstance(checked, np.ndarray) else checked.toarray()
        return dense

    def _dataset(self, X: ArrayLike, y: NDArray[Any] | None = None) -> Dataset:
        """Points are copied: a model keeps them, and the caller may go on to change `X`."""
        kind: Kind = "distances" if self._takes_distances() else "points"
        points = self._points(X, copy=kind == "points")
        if kind == "points" and not self._scales_features:
            _warn_of_units(points)
        return Dataset(points, y, kind=kind)

    def _run(self, method: Method[ResultType], dataset: Dataset, **settings: Any) -> ResultType:
        """Run `method` with those parameters that it knows, and `settings` on top of them."""
        known = {parameter.name for parameter in method.parameters}
        own = {name: value for name, value in self.get_params(deep=False).items() if name in known}
        if isinstance(own.get("random_state", 0), np.random.RandomState | None):
            seeds = check_random_state(own["random_state"])
            own["random_state"] = int(seeds.randint(np.iinfo(np.int32).max))
        result = method.run(dataset, **(own | settings))
        for note in result.notes:
            warnings.warn(note, UserWarning, stacklevel=3)
        return result

    def _takes_distances(self) -> bool:
        metric = getattr(self, "metric", None)
        return isinstance(metric, str) and metric == "precomputed"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self._takes_distances()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._takes_distances()
        return tags


class ClusterEstimator(ClusterMixin, MethodEstimator):  # type: ignore[misc]
    """A clusterer that can place new rows. Its `fit` sets `labels_` and `_space`."""

    labels_: Ints
    _space: MetricSpace

    def predict(self, X: ArrayLike) -> Ints:
        """The cluster of each new row: that of the nearest fitted row.

        With `metric="precomputed"`, `X` holds the (m, n) distances to the fitted rows.
        """
        check_is_fitted(self, "labels_")
        points = self._like_fitted(self._points(X, reset=False))
        return nearest_labels(self._space, self.labels_, points)

    def _like_fitted(self, points: Floats) -> Floats:
        """New rows, scaled as the method scaled those of `_space`."""
        return points


def _fault_of_cells(X: ArrayLike) -> str | None:
    """What `load` would mend in a table that scikit-learn refused, if anything."""
    cells = np.asarray(X, dtype=object)
    if cells.ndim != 2:
        return None
    if not all(isinstance(cell, Number | np.bool_) for cell in cells.flat):
        return f"X holds text or blanks. {_USE_LOAD} encodes categories and fills blanks."
    if (cells != cells).any():
        return f"X holds blanks. {_USE_LOAD} fills them."
    return None


def dominant_feature(points: Floats) -> tuple[int, float] | None:
    """The feature that would drown the others, if any, and how many times as wide it spreads.

    Spreads are taken between percentiles, so that an outlier does not pass for a unit.
    """
    sample = points[sampled_rows(len(points), _ROWS_FOR_UNITS)]
    low, high = np.quantile(sample, [0.05, 0.95], axis=0)
    spreads = np.sort((high - low)[high > low])
    ratio = spreads[-1] / spreads[len(spreads) // 4] if len(spreads) else 1
    return (int(np.argmax(high - low)), float(ratio)) if ratio > _WILD_RATIO else None


def _warn_of_units(points: Floats) -> None:
    if dominant := dominant_feature(points):
        warnings.warn(
            f"Column {dominant[0]} of X spreads {dominant[1]:,.0f} times as wide as others, which "
            f"hardly count in distances. {_USE_LOAD} scales them alike.",
            UserWarning,
            stacklevel=4,
        )
