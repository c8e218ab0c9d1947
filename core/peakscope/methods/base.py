"""What the scikit-learn estimators share: checking input, running a method, passing on notes."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from peakscope.data.dataset import Dataset, Kind
from peakscope.methods.contract import Method, ResultType
from peakscope.runtime.arrays import Floats


class MethodEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose constructor's parameters are the settings of a `Method`."""

    def _points(self, X: ArrayLike, *, reset: bool = True) -> Floats:
        """`X` as dense float64. `reset=False` checks it against what `fit` saw."""
        checked = validate_data(
            self, X, reset=reset, dtype=np.float64, order="C", accept_sparse="csr"
        )
        dense: Floats = checked if isinstance(checked, np.ndarray) else checked.toarray()
        return dense

    def _dataset(self, X: ArrayLike, y: NDArray[Any] | None = None) -> Dataset:
        kind: Kind = "distances" if self._takes_distances() else "points"
        return Dataset(self._points(X), y, kind=kind)

    def _run(self, method: Method[ResultType], dataset: Dataset, **settings: Any) -> ResultType:
        """Run `method` with those parameters that it knows, and `settings` on top of them."""
        known = {parameter.name for parameter in method.parameters}
        own = {name: value for name, value in self.get_params(deep=False).items() if name in known}
        result = method.run(dataset, **(own | settings))
        for note in result.notes:
            warnings.warn(note, UserWarning, stacklevel=3)
        return result

    def _takes_distances(self) -> bool:
        metric = getattr(self, "metric", None)
        return isinstance(metric, str) and metric == "precomputed"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._takes_distances()
        return tags
