"""scikit-learn's clusterers, which come in by the same door as a user's own.

None of them reports progress, so each is fitted to as many rows as it handles in a few seconds.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn import cluster, mixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from peakscope.data.dataset import Dataset
from peakscope.geometry.metric import MetricSpace, as_space
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.geometry.silhouette import silhouette_widths
from peakscope.methods.outside.clusterer import Clusterer
from peakscope.methods.outside.registering import SEED, as_method
from peakscope.methods.parameters import Number, Settings
from peakscope.runtime.arrays import Floats
from peakscope.runtime.progress import tracked
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import remembering
from peakscope.runtime.workers import serial_blas

_CENTRE_WORK = 10**8  # rows × features × clusters
_PAIR_WORK = 2 * 10**9  # rows² × features
_STEP_COST = 10  # What handling a pair costs, counted in features.
_MOST_PAIRED_ROWS = 6000  # For methods that may hold every pair in memory.
_LEAST_SAMPLE = 2000
_QUICK_ROWS, _QUICK_CELLS = 3000, 200_000
_THREADED_STEP = 2 * 10**7
_MOST_GUESSED, _MOST_ON_A_SLIDER = 30, 50
_MOST_WITH_MANY_STARTS = 100  # Seeding takes time in proportion to the count.
_MOST_WITH_FULL_COVARIANCE = 30
_CORE_ROWS, _CORE_SHARE = 5, 0.95


def k_means(X: Floats, n_clusters: int, n_init: int, random_state: int) -> Any:
    count = _possible(X, n_clusters)
    starts = n_init if count <= _MOST_WITH_MANY_STARTS else 1
    return _fitted(cluster.KMeans(count, n_init=starts, random_state=random_state), X, count)


def gaussian_mixture(X: Floats, n_clusters: int, random_state: int) -> Any:
    if (count := _possible(X, n_clusters)) == 1:
        return np.zeros(len(X))
    model = mixture.GaussianMixture(
        count,
        covariance_type="full" if X.shape[1] <= _MOST_WITH_FULL_COVARIANCE else "diag",
        reg_covar=1e-6 * X.var(axis=0).mean(),  # Its default is for features of unit variance.
        random_state=random_state,
    )
    return _fitted(model, X, count)


def ward(X: Floats, n_clusters: int) -> Any:
    if (count := _possible(X, n_clusters)) == 1:
        return np.zeros(len(X))
    return cluster.AgglomerativeClustering(count).fit(X)


def dbscan(X: Floats, eps: float, min_samples: int) -> Any:
    with _threads_for(X.size):
        return cluster.DBSCAN(eps, min_samples=min_samples).fit(X - X.mean(axis=0))


def hdbscan(X: Floats, min_cluster_size: int, metric: str = "euclidean") -> Any:
    if min_cluster_size > len(X):
        return np.full(len(X), -1)
    return cluster.HDBSCAN(min_cluster_size, metric=metric, copy=False).fit(X)


def _possible(X: Floats, count: int) -> int:
    enough = len(np.unique(X[:, 0])) >= count
    return count if enough else min(count, len(np.unique(X, axis=0)))


def _fitted(model: Any, X: Floats, count: int) -> Any:
    """Centred first, or points far from the origin would lose their digits."""
    with _threads_for(X.size * count):
        return make_pipeline(StandardScaler(with_std=False), model).fit(X)


@contextmanager
def _threads_for(step_work: int) -> Iterator[None]:
    """On a busy machine OpenMP's threads wait for each other longer than a short step takes."""
    with serial_blas(), threadpool_limits(1 if step_work < _THREADED_STEP else None, "openmp"):
        yield


def _likeliest_count(X: Floats) -> int:
    """The count at which k-means has the best silhouette (Rousseeuw, 1987)."""
    sample = X[sampled_rows(len(X), _LEAST_SAMPLE)]
    space, scores = as_space(sample, "euclidean"), {1: -1.0}
    most = min(_MOST_GUESSED, math.isqrt(len(np.unique(sample, axis=0))))
    with _threads_for(sample.size * most), remembering():
        for count in tracked("Counting clusters", range(2, most + 1)):
            labels = cluster.KMeans(count, n_init=2, random_state=0).fit_predict(sample)
            if found := silhouette_widths(space, labels):
                scores[count] = float(found[1].mean())
    return max(scores, key=scores.__getitem__)


def _usual_radius(X: Floats) -> float:
    """The radius at which most rows are core points under the default number of neighbours."""
    queries = X[sampled_rows(len(X), _LEAST_SAMPLE)]
    near = neighbours_of(as_space(X, "euclidean"), queries, min(_CORE_ROWS, len(X)))
    return float(f"{np.quantile(near.distance[:, -1], _CORE_SHARE):.3g}") or 1.0


def _radius_span(dataset: Dataset, _: Settings) -> tuple[float, float]:
    space = as_space(dataset.X, "euclidean")
    usual = _usual_radius(dataset.X[sampled_rows(space.size, _paired_rows(space, {}))])
    return usual / 5, usual * 5


def _centre_rows(space: MetricSpace, settings: Settings) -> int:
    count = settings["n_clusters"] or _MOST_GUESSED
    affordable: int = _CENTRE_WORK // ((space.points.shape[1] + _STEP_COST) * count)
    return max(affordable, 3 * count, _LEAST_SAMPLE)


def _searched_rows(space: MetricSpace, _: Settings) -> int:
    features = _STEP_COST if space.metric == "precomputed" else space.points.shape[1]
    return max(math.isqrt(_PAIR_WORK // (_STEP_COST + features)), _LEAST_SAMPLE)


def _paired_rows(space: MetricSpace, settings: Settings) -> int:
    return min(_searched_rows(space, settings), _MOST_PAIRED_ROWS)


def _is_quick(X: Floats) -> bool:
    return len(X) <= _QUICK_ROWS and X.size <= _QUICK_CELLS


def _rows_number(name: str, label: str, effect: str, low: int, default: int | None) -> Number:
    return Number(
        name=name,
        label=label,
        effect=effect,
        default=default,
        low=low,
        whole=True,
        span=lambda dataset, _: (low, max(low, min(_MOST_ON_A_SLIDER, dataset.size))),
    )


_COUNTED = {"n_clusters": _likeliest_count}
_COUNT = _rows_number(
    "n_clusters",
    "Clusters",
    "The number of clusters. Left unset, the silhouette of k-means chooses it.",
    low=1,
    default=None,
)
_STARTS = Number(
    name="n_init",
    label="Starts",
    effect="How many random starts are tried. The best is kept.",
    default=10,
    low=1,
    high=1000,
    whole=True,
    span=lambda *_: (1, 20),
)

K_MEANS = as_method(
    Clusterer(
        "k-means", k_means, _COUNTED, _centre_rows, is_quick=lambda X: X.size <= _QUICK_CELLS
    ),
    "kmeans",
    "Each row joins the nearest of a number of centres.",
    (_COUNT, _STARTS, SEED),
    use_when="Use it for round clusters of similar size, or to cut data into segments.",
)
GAUSSIAN_MIXTURE = as_method(
    Clusterer("Gaussian mixture", gaussian_mixture, _COUNTED, _paired_rows, is_quick=_is_quick),
    "gmm",
    "Fits a bell-shaped cloud to each cluster.",
    (_COUNT, SEED),
    use_when="Use it for ellipses that overlap.",
)
WARD = as_method(
    Clusterer("Ward", ward, _COUNTED, _paired_rows, is_quick=_is_quick),
    "ward",
    "Merges the two groups that add the least variance, again and again.",
    (_COUNT,),
    full_name="Ward's hierarchical clustering",
    use_when="Use it for compact clusters that should nest as the count falls.",
)
DBSCAN = as_method(
    Clusterer("DBSCAN", dbscan, {"eps": _usual_radius}, _paired_rows, ("min_samples",), _is_quick),
    "dbscan",
    "Links crowded points that lie within a radius of each other, and calls the rest noise.",
    (
        Number(
            name="eps",
            label="Radius ε",
            effect="Points this close are neighbours. A larger radius joins clusters up.",
            span=_radius_span,
            low_open=True,
            scale="log",
        ),
        _rows_number(
            "min_samples",
            "Points in the radius",
            "How many points make a place crowded. More leave more rows as noise.",
            low=1,
            default=_CORE_ROWS,
        ),
    ),
    relies_on="density",
    full_name="Density-based spatial clustering of applications with noise",
    use_when="Use it for clusters of any shape that are about equally dense.",
)
HDBSCAN = as_method(
    Clusterer("HDBSCAN", hdbscan, {}, _searched_rows, ("min_cluster_size",), _is_quick),
    "hdbscan",
    "Keeps the dense regions that last longest as density rises, and calls the rest noise.",
    (
        _rows_number(
            "min_cluster_size",
            "Smallest cluster",
            "A larger value gives fewer, larger clusters.",
            low=2,
            default=5,
        ),
    ),
    kinds=("points", "distances"),
    relies_on="density",
    full_name="Hierarchical DBSCAN",
    use_when="Use it for clusters of different densities among stray points.",
)
