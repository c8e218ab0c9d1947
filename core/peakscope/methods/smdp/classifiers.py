"""Classifiers of mapped vectors: a vote of the nearest neighbours, or an SVM."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.neighbours import nearest_neighbours, neighbours_of
from peakscope.geometry.space import Space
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
        nearest = neighbours_of(Space(self.training, "euclidean"), vectors, self.k).index
        return majority(self.classes[nearest])


Classifier = NearestVote | svm.Svm


def fit_classifier(vectors: Floats, classes: Ints, recipe: Recipe) -> Classifier:
    if recipe.classifier == "knn":
        return NearestVote(vectors, classes, recipe.k)
    return svm.fit(vectors, classes, recipe.C)


def majority(votes: Ints) -> Ints:
    """The most frequent class in each row; on a tie, the one that comes first. −1 is no vote."""
    winners = np.empty(len(votes), np.int64)
    _elect(np.ascontiguousarray(votes), np.zeros(votes.max() + 1, np.int64), winners)
    return winners


def nearest_classes(vectors: Space, classes: Ints, groups: Ints, barred: Ints, k: int) -> Ints:
    """(n, k): the classes of each row i's nearest others outside group `barred[i]`, then −1.

    One ordering of the neighbours serves every fold and every small k.
    """
    found = np.empty((vectors.size, min(k, vectors.size - 1)), np.int64)
    depth = 2 ** int(2 * k + 8).bit_length()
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
