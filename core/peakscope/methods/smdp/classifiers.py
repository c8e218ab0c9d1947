"""Classifiers of mapped vectors: a vote of the nearest neighbours, or an SVM."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import nearest_neighbours, neighbours_of
from peakscope.methods.smdp import svm
from peakscope.methods.smdp.recipe import Recipe
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel


@dataclass(frozen=True, eq=False)
class NearestVote:
    training: Floats
    classes: Ints
    k: int

    def predict(self, vectors: Floats) -> Ints:
        return majority(self._votes(vectors))

    def margins(self, vectors: Floats) -> Floats:
        """(n, classes): from −1 for no vote to 1 for all, like the output of an SVM."""
        shares: Floats = one_hot(self._votes(vectors), self.classes.max() + 1).mean(axis=1)
        return 2 * shares - 1

    def _votes(self, vectors: Floats) -> Ints:
        return self.classes[
            neighbours_of(MetricSpace(self.training, "euclidean"), vectors, self.k).index
        ]


Classifier = NearestVote | svm.Svm


def fit_classifier(vectors: Floats, classes: Ints, recipe: Recipe) -> Classifier:
    if recipe.classifier == "knn":
        return NearestVote(vectors, classes, recipe.k)
    return svm.fit(vectors, classes, recipe.C)


def verdict(opinions: Sequence[tuple[Classifier, Floats]]) -> Ints:
    """The classes of some bags, from classifiers that each see them as their own vectors."""
    if len(opinions) == 1:
        return opinions[0][0].predict(opinions[0][1])
    margins = [classifier.margins(vectors) for classifier, vectors in opinions]
    return np.asarray(np.sum(margins, axis=0).argmax(axis=1))


def one_hot(classes: Ints, count: int) -> Floats:
    """A last axis of `count` classes; all zero for −1."""
    return np.eye(count + 1, count)[classes]


def majority(votes: Ints) -> Ints:
    """The most frequent class in each row; on a tie, the one that comes first. −1 is no vote."""
    winners = np.empty(len(votes), np.int64)
    _elect(np.ascontiguousarray(votes), np.zeros(votes.max() + 1, np.int64), winners)
    return winners


def nearest_classes(
    vectors: MetricSpace, classes: Ints, groups: Ints, barred: Ints, k: int
) -> Ints:
    """(n, k): the classes of each row i's nearest others outside group `barred[i]`, then −1.

    One ordering of the neighbours serves every fold and every small k.
    """
    found = np.empty((vectors.size, min(k, vectors.size - 1)), np.int64)
    # With many bags the search costs the same at any small depth, so one covers the whole slider.
    depth = max(2 ** int(2 * k + 8).bit_length(), 64 if vectors.size > 1000 else 0)
    while True:
        order = nearest_neighbours(vectors, min(depth, vectors.size - 1)).index
        if _gather(order, classes, groups, barred, found) or depth >= vectors.size - 1:
            return found
        depth *= 4


@kernel()
def _gather(order: Ints, classes: Ints, groups: Ints, barred: Ints, found: Ints) -> bool:
    complete = True
    for i in range(len(order)):
        count = 0
        for j in order[i]:
            if count < found.shape[1] and groups[j] != barred[i]:
                found[i, count] = classes[j]
                count += 1
        for place in range(count, found.shape[1]):
            found[i, place], complete = -1, False
    return complete


@kernel()
def _elect(votes: Ints, tally: Ints, winners: Ints) -> None:
    for i in range(len(votes)):
        for vote in votes[i]:
            tally[vote] += vote >= 0
        most = 0
        for vote in votes[i]:
            if vote >= 0:
                if tally[vote] > most:
                    winners[i], most = vote, tally[vote]
                tally[vote] = 0
