"""scikit-learn's k-means and HDBSCAN as methods, to compare the others with.

Neither reports progress, so each is fitted to as many rows as it handles in a few seconds.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from threadpoolctl import threadpool_limits

from peakscope.data.dataset import Dataset
from peakscope.geometry.metric import MetricSpace, as_space
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.methods.contract import Method, Result
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Number
from peakscope.runtime.arrays import Floats
from peakscope.runtime.progress import report, tracked
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage
from peakscope.runtime.workers import serial_blas

_K_MEANS_WORK = 10**8  # rows × features × clusters
_HDBSCAN_WORK = 2 * 10**9  # rows² × features
_STEP_COST = 10  # What handling a pair costs, counted in features.
_MOST_GUESSED = 30


@stage
def k_means(X: Floats, n_clusters: int | None, random_state: int) -> Result:
    report("Running k-means", 0)
    from sklearn.cluster import KMeans

    points = as_space(X, "euclidean").points
    count = n_clusters or _likeliest_count(points)
    affordable = _K_MEANS_WORK // ((points.shape[1] + _STEP_COST) * count)
    sample = points[sampled_rows(len(points), max(affordable, 3 * count, 2000))]
    notes = [_sample_note("k-means", len(sample), "centre")] * (len(sample) < len(points))
    if count > (distinct := len(np.unique(sample, axis=0))):
        notes.append(f"{count} clusters cannot be had from {distinct} distinct rows.")
        count = distinct
    # Seeding takes time in proportion to the count, so many clusters get one start.
    model = KMeans(count, n_init=10 if count <= 100 else 1, random_state=random_state)
    with _threads_for(sample.size * count):
        model.fit(sample)
    labels = model.labels_
    if len(sample) < len(points):
        offset = sample.mean(
            axis=0
        )  # `fit` centres the points to keep their digits; not `predict`.
        model.cluster_centers_ -= offset
        labels = model.predict(points - offset)
    return Result(labels=labels.astype(np.int64), chosen={"n_clusters": count}, notes=tuple(notes))


@stage
def _likeliest_count(points: Floats) -> int:
    from sklearn.cluster import KMeans
    from sklearn.metrics import calinski_harabasz_score

    sample = points[sampled_rows(len(points), 2000)]
    most = min(_MOST_GUESSED, math.isqrt(len(np.unique(sample, axis=0))))
    scores = {1: 0.0}
    with _threads_for(sample.size * most):
        for count in tracked("Counting clusters", range(2, most + 1)):
            labels = KMeans(count, n_init=2, random_state=0).fit_predict(sample)
            scores[count] = calinski_harabasz_score(sample, labels)
    return max(scores, key=scores.__getitem__)


@contextmanager
def _threads_for(step_work: int) -> Iterator[None]:
    """On a busy machine OpenMP's threads wait for each other longer than a short step takes."""
    with serial_blas(), threadpool_limits(1 if step_work < 2 * 10**7 else None, "openmp"):
        yield


@stage
def hdbscan(space: MetricSpace, min_cluster_size: int) -> Result:
    report("Running HDBSCAN", 0)
    from sklearn.cluster import HDBSCAN

    X, precomputed = space.points, space.metric == "precomputed"
    affordable = math.isqrt(_HDBSCAN_WORK // (_STEP_COST + (10 if precomputed else X.shape[1])))
    rows = sampled_rows(space.size, max(affordable, 2000))
    sample = space.subset(rows)
    smallest = max(min(min_cluster_size, 5), round(min_cluster_size * sample.size / space.size))
    if smallest > sample.size:
        note = f"There are fewer than {min_cluster_size} rows, so all of them are noise."
        return Result(labels=np.full(space.size, -1), notes=(note,))
    model = HDBSCAN(smallest, metric=space.metric, copy=True)
    labels = model.fit_predict(sample.points).astype(np.int64)
    if sample.size == space.size:
        return Result(labels=labels)
    queries = space.points[:, rows] if precomputed else space.points
    nearest = neighbours_of(sample, queries, 1).index[:, 0]
    return Result(labels=labels[nearest], notes=(_sample_note("HDBSCAN", sample.size, "of them"),))


def _sample_note(title: str, size: int, nearest: str) -> str:
    return f"{title} was fitted to a sample of {size:,} rows; each row joins the nearest {nearest}."


def _up_to_50(dataset: Dataset, least: int) -> tuple[int, int]:
    return least, max(least, min(50, dataset.size))


K_MEANS = Method(
    key="kmeans",
    title="k-means",
    summary="Each row joins the nearest of a number of centres. It finds round clusters.",
    kinds=("points",),
    parameters=(
        Number(
            name="n_clusters",
            label="Clusters",
            effect="The number of centres. Left open, the Calinski–Harabasz index chooses it.",
            low=1,
            whole=True,
            span=lambda dataset, _: _up_to_50(dataset, 1),
        ),
        Number(
            name="random_state",
            label="Seed",
            effect="Another seed starts from other centres.",
            default=0,
            high=2**32 - 1,
            whole=True,
            span=lambda *_: (0, 99),
        ),
    ),
    compute=lambda dataset, settings: k_means(dataset.X, **settings),
)

HDBSCAN = Method(
    key="hdbscan",
    title="HDBSCAN",
    summary="Keeps the dense regions that last longest as density rises, and calls the rest noise.",
    kinds=("points", "distances"),
    parameters=(
        Number(
            name="min_cluster_size",
            label="Smallest cluster",
            effect="A larger value gives fewer, larger clusters.",
            default=5,
            low=2,
            whole=True,
            scale="log",
            span=lambda dataset, _: _up_to_50(dataset, 2),
        ),
    ),
    compute=lambda dataset, settings: hdbscan(metric_space(dataset, {}), **settings),
)
