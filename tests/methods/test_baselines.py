import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import silhouette_score

from peakscope.data.dataset import Dataset
from peakscope.methods.registry import method_named


@pytest.mark.parametrize("key", ["kmeans", "ward", "gmm"])
def test_the_automatic_count_finds_round_clusters(key):
    X = make_blobs(200, centers=8 * np.eye(4), random_state=0)[0]
    assert method_named(key).run(Dataset(X)).chosen["n_clusters"] == 4


def test_the_automatic_count_has_the_best_silhouette():
    X = make_moons(300, noise=0.05, random_state=0)[0]
    fits = {count: KMeans(count, n_init=2, random_state=0).fit(X) for count in range(2, 18)}
    best = max(fits, key=lambda count: silhouette_score(X, fits[count].labels_))
    assert method_named("kmeans").run(Dataset(X)).chosen["n_clusters"] == best
