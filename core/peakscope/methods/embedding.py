"""The neighbour embedding as a scikit-learn transformer."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from peakscope.geometry.embedding.neighbour_map import neighbour_map
from peakscope.geometry.metric import METRICS
from peakscope.methods.base import MethodEstimator
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Choice, Number
from peakscope.runtime.arrays import Floats
from peakscope.runtime.stages import remembering

_DIMENSIONS = Number(
    name="n_components",
    label="Dimensions",
    effect="The number of coordinates that each row gets.",
    default=2,
    span=lambda *_: (1, 10),
    low=1,
    high=100,
    whole=True,
)
_METRIC = Choice(
    name="metric",
    label="Distance",
    effect="How a row's neighbours are found.",
    options=METRICS,
    default="euclidean",
)


class Embedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MethodEstimator):  # type: ignore[misc]
    """A map of few dimensions on which each row lies near its nearest neighbours.

    The sizes of islands and the gaps between them mean little, and noise can form clumps too.
    Above 20,000 distinct rows, a seeded sample is laid out and the others are placed in it.

    Parameters
    ----------
    n_components : int, default 2
        The number of coordinates.
    random_state : int, RandomState or None, default 0
        One seed gives one map, whatever the number of threads.
    metric : {"euclidean", "manhattan", "cosine", "precomputed"}, default "euclidean"
        Under "euclidean", more than 50 features are first reduced to principal components.

    Attributes
    ----------
    embedding_ : ndarray of shape (n, n_components)
        The position of each row. Equal rows share one.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from peakscope import Embedding
    >>> Embedding().fit_transform(load_iris().data).shape
    (150, 2)
    """

    def __init__(
        self,
        n_components: int = 2,
        random_state: int | np.random.RandomState | None = 0,
        metric: str = "euclidean",
    ) -> None:
        self.n_components = n_components
        self.random_state = random_state
        self.metric = metric

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Lay out `X`, of shape (n, d). `y` is ignored."""
        dimensions, metric = _DIMENSIONS.check(self.n_components), _METRIC.check(self.metric)
        random, seed = check_random_state(self.random_state), self.random_state
        if not isinstance(seed, int | np.integer):
            seed = int(random.randint(np.iinfo(np.int32).max))
        dataset = self._dataset(X)
        with remembering():
            points = metric_space(dataset, {}).points
            self._map = neighbour_map(points, dimensions, metric, int(seed))
        self.embedding_, self._n_features_out = self._map.coordinates, dimensions
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        """The positions of the rows of `X`."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: ArrayLike) -> Floats:
        """Place new rows among their nearest fitted ones. The map does not move."""
        check_is_fitted(self)
        return self._map.place(self._points(X, reset=False))
