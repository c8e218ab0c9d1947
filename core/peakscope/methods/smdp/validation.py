"""Repeated cross-validation over the labelled bags."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from peakscope.geometry.metric import MetricSpace
from peakscope.methods.smdp.classifiers import (
    Classifier,
    fit_classifier,
    majority,
    nearest_classes,
    verdict,
)
from peakscope.methods.smdp.recipe import Recipe
from peakscope.methods.smdp.stages import graph_of, leading_share, mapped, representatives
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.stages import StageCache, remembering, stage
from peakscope.runtime.workers import in_parallel, serial_blas

Returned = TypeVar("Returned")

_FEW_BAGS = 600


@dataclass(frozen=True, eq=False)
class Folds:
    """`of[repeat, i]` is the fold of bag `labelled[i]`, whose class is `classes[i]`.

    A *split* holds out one fold of one repeat; they are numbered repeat by repeat.
    """

    labelled: Ints
    classes: Ints
    of: Ints
    count: int

    @property
    def splits(self) -> range:
        return range(len(self.of) * self.count)

    def held_out(self, split: int) -> Ints:
        """Positions in `labelled`."""
        return np.flatnonzero(self.of[split // self.count] == split % self.count)

    def training(self, split: int) -> Ints:
        return np.flatnonzero(self.of[split // self.count] != split % self.count)

    def assembled(self, by_split: Sequence[Ints]) -> Ints:
        """(repeats, labelled) from each split's predictions."""
        predicted = np.empty_like(self.of)
        for split, part in enumerate(by_split):
            predicted[split // self.count, self.held_out(split)] = part
        return predicted


@stage
def make_folds(classes: Ints, count: int, repeats: int, stratified: bool, seed: int) -> Folds:
    """Deal the shuffled bags out like cards, class by class if `stratified`. No fold is empty."""
    labelled = np.flatnonzero(classes >= 0)
    known, count = classes[labelled], min(count, len(labelled))
    random, of = np.random.default_rng(seed), np.empty((repeats, len(labelled)), np.int64)
    for folds in of:
        order = random.permutation(len(labelled))
        if stratified:
            order = order[np.argsort(known[order], kind="stable")]
        folds[order] = np.arange(len(labelled)) % count
    return Folds(labelled, known, of, count)


@stage
def held_out_predictions(space: MetricSpace, folds: Folds, recipe: Recipe, per_fold: bool) -> Ints:
    """(repeats, labelled): each bag's class according to a classifier that never saw its label."""
    if per_fold:
        rankings = _rankings_apart(space, folds, recipe.kernel, recipe.r)
        centers = [leading_share(ranking, recipe.u) for ranking in rankings]
    else:
        centers = [representatives(space, recipe)] * len(folds.splits)
    if recipe.classifier == "knn" and not per_fold:
        vectors = _labelled_vectors(mapped(space, centers[0]), folds.labelled)
        return np.array(
            [majority(nearest_classes(vectors, folds.classes, of, of, recipe.k)) for of in folds.of]
        )

    def predict(split: int) -> Ints:
        return verdict([fit_split(space, folds, split, recipe, centers[split])])

    return folds.assembled(over_splits(folds.splits, space.size, predict))


@stage
def _rankings_apart(space: MetricSpace, folds: Folds, kernel: str, r: float) -> list[Ints]:
    """Kept, because they serve every u and every classifier."""

    def rank(split: int) -> Ints:
        return ranking_apart(space, folds, split, kernel, r)

    return over_splits(folds.splits, space.size, rank, "Finding each fold's representatives")


def ranking_apart(space: MetricSpace, folds: Folds, split: int, kernel: str, r: float) -> Ints:
    """The bags that a split does not hold out, by falling λ among themselves."""
    others = np.delete(np.arange(space.size), folds.labelled[folds.held_out(split)])
    return others[graph_of(space.subset(others), kernel, r).ranking]


def fit_split(
    space: MetricSpace, folds: Folds, split: int, recipe: Recipe, centers: Ints
) -> tuple[Classifier, Floats]:
    """The classifier trained on a split's training bags, and the vectors of its held-out ones."""
    training, vectors = folds.training(split), space.points.take(centers, axis=1)
    model = fit_classifier(vectors[folds.labelled[training]], folds.classes[training], recipe)
    return model, vectors[folds.labelled[folds.held_out(split)]]


def over_splits(
    splits: range, size: int, work: Callable[[int], Returned], task: str = "Cross-validating"
) -> list[Returned]:
    """Small splits share the cores. Large ones run in turn, each on all of them."""

    def run(start: int, stop: int) -> list[Returned]:
        return [work(split) for split in splits[start:stop]]

    if size <= _FEW_BAGS:
        with serial_blas():
            parts = in_parallel(task, len(splits), run, min(10, _FEW_BAGS // size))
        return [outcome for part in parts for outcome in part]
    outcomes = []
    for done in range(len(splits)):
        # A fold's stages are of no use afterwards, and must not push others out of the cache.
        with as_part(task, done, len(splits)), remembering(StageCache()):
            outcomes += run(done, done + 1)
    return outcomes


@stage
def _labelled_vectors(vectors: Floats, labelled: Ints) -> MetricSpace:
    return MetricSpace(vectors if len(labelled) == len(vectors) else vectors[labelled], "euclidean")
