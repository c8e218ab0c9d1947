from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.datasets import make_blobs

from peakscope.data.dataset import Dataset
from peakscope.evaluation.scores import all_scores, confusion, headline, mistakes
from peakscope.methods.contract import Result
from peakscope.runtime.stages import remembering

X, Y = make_blobs(300, centers=4, cluster_std=2, random_state=0)
FOUND = (X[:, 0] > 0) + 2 * (X[:, 1] > 4)


@dataclass(frozen=True, eq=False, kw_only=True)
class Classified(Result):
    def shown_rows(self):
        return np.array([0, 3])


@dataclass(frozen=True, eq=False, kw_only=True)
class Validated(Result):
    validation: object = None

    def cross_validation(self):
        return self.validation


def values(dataset, labels):
    return {score.name: score.value for score in all_scores(dataset, Result(labels=labels))}


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-12, 0), (1, 1e9), (1e60, 0)])
def test_scores_equal_scikit_learns_at_any_scale(scale, shift):
    scores = values(Dataset(X * scale + shift, Y), FOUND)
    assert next(iter(scores)) == "ARI"
    assert 0.25 < scores.pop("Matched accuracy") < 1
    assert scores == pytest.approx(
        {
            "ARI": metrics.adjusted_rand_score(Y, FOUND),
            "AMI": metrics.adjusted_mutual_info_score(Y, FOUND),
            "NMI": metrics.normalized_mutual_info_score(Y, FOUND),
            "FMI": metrics.fowlkes_mallows_score(Y, FOUND),
            "Silhouette": metrics.silhouette_score(X, FOUND),
            "Davies–Bouldin": metrics.davies_bouldin_score(X, FOUND),
            "Calinski–Harabasz": metrics.calinski_harabasz_score(X, FOUND),
        },
        rel=1e-5,
    )


def test_rows_without_a_true_label_are_left_out():
    partly = np.where(np.arange(300) < 100, np.nan, Y)
    score = headline(Dataset(X, partly), Result(labels=FOUND))
    assert score.value == pytest.approx(metrics.adjusted_rand_score(Y[100:], FOUND[100:]))
    assert not mistakes(Dataset(X, partly), Result(labels=FOUND))[:100].any()
    unlabelled = Dataset(X, np.full(300, np.nan))
    assert headline(unlabelled, Result(labels=FOUND)).name == "Silhouette"
    assert confusion(unlabelled, Result(labels=FOUND)) is None


def test_silhouette_of_a_distance_matrix_with_a_singleton_and_unclustered_rows():
    labels = FOUND.copy()
    labels[:10], labels[10] = -1, 9
    (score,) = all_scores(Dataset(cdist(X, X), kind="distances"), Result(labels=labels))
    assert score.value == pytest.approx(metrics.silhouette_score(X[10:], labels[10:]), rel=1e-5)
    assert score.note == "clustered rows only"
    assert not score.reads_labels


@pytest.mark.parametrize("labels", [np.zeros(300, int), np.arange(300), np.full(300, -1)])
def test_undefined_scores_are_left_out(labels):
    assert values(Dataset(X), labels) == {}
    assert values(Dataset(X, Y), labels)["ARI"] == 0
    assert confusion(Dataset(X, Y), Result(labels=labels)).counts.sum() == 300


@pytest.mark.parametrize("size", [1, 2, 3, 20])
def test_tiny_data_and_equal_rows_give_finite_scores(size):
    labels = np.arange(size) % 2
    assert np.isfinite(list(values(Dataset(np.ones((size, 1)), labels), labels).values())).all()


def test_thousands_of_clusters_get_sampled_scores_and_a_small_confusion_matrix():
    random = np.random.default_rng(0)
    truth = random.integers(0, 20, 20_000)
    dataset = Dataset(random.random((20_000, 2)), truth)
    result = Result(labels=random.integers(0, 5000, 20_000))
    sampled = {score.name for score in all_scores(dataset, result) if score.note == "sampled"}
    assert sampled == {"Silhouette", "Davies–Bouldin", "Calinski–Harabasz"}
    table = confusion(dataset, result)
    assert table.counts.shape == (20, 61)
    assert table.columns[-1] == "others"
    assert table.counts.sum() == 20_000


def test_confusion_puts_matches_on_the_diagonal():
    dataset = Dataset(np.zeros((8, 1)), np.array(list("aaabbbbc")))
    result = Result(labels=np.array([2, 2, 1, 0, 0, 0, -1, 0]))
    table = confusion(dataset, result)
    assert (table.rows, table.columns) == (("a", "b", "c"), ("2", "0", "1", "none"))
    assert table.counts.tolist() == [[2, 0, 1, 0], [0, 3, 0, 1], [0, 1, 0, 0]]
    assert np.flatnonzero(mistakes(dataset, result)).tolist() == [2, 6, 7]
    assert values(dataset, result.labels)["Matched accuracy"] == 5 / 8


def test_a_classifier_is_scored_on_hidden_rows_and_unreached_is_wrong():
    dataset = Dataset(np.zeros((6, 1)), np.array(list("aaabbb")))
    result = Classified(
        labels=np.array([0, 0, -1, 1, 2, 0]),
        class_names=("a", "b", "new"),
    )
    score = headline(dataset, result)
    assert (score.name, score.value) == ("Accuracy", 0.25)
    assert np.flatnonzero(mistakes(dataset, result)).tolist() == [2, 4, 5]
    assert confusion(dataset, result).columns == ("a", "b", "new", "none")


def test_bags_are_scored_by_cross_validation():
    bags = Dataset(X, Y[:2], bags=[X[:100], X[100:]], kind="bags")
    validation = SimpleNamespace(mean=88.42, std=1.2)
    assert headline(bags, Validated(labels=Y[:2], validation=validation)).text == "88.4 ± 1.2"
    assert all_scores(bags, Validated(labels=Y[:2])) == ()


def test_a_repeat_is_recalled():
    dataset = Dataset(X, Y)
    with remembering():
        for work in (headline, confusion, mistakes):
            assert work(dataset, Result(labels=FOUND)) is work(dataset, Result(labels=FOUND))
