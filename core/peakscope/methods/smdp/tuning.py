"""Settings chosen from training labels alone.

Every candidate is scored by leave-one-out within the training bags. With a hundred bags the very
best score is largely luck, so a committee decides: the leading few ways to measure distance (a
scaling and a bag distance), each with its own best r, u and classifier.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from peakscope.geometry.bags import BAG_DISTANCES, Bags
from peakscope.geometry.metric import MetricSpace
from peakscope.methods.smdp import svm
from peakscope.methods.smdp.classifiers import Classifier, nearest_classes, one_hot, verdict
from peakscope.methods.smdp.recipe import Recipe
from peakscope.methods.smdp.stages import SCALINGS, bag_space, leading_share, representatives
from peakscope.methods.smdp.validation import Folds, fit_split, over_splits, ranking_apart
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import as_part
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import StageCache, remembering, stage
from peakscope.runtime.workers import serial_blas

COMMITTEE = 3
_METRICS = tuple(product(SCALINGS, BAG_DISTANCES))
_R_AND_U = ((0.2, 1.0), (0.1, 0.7), (0.3, 0.7), (0.1, 0.4), (0.3, 0.4))
_CS, _KS = (10.0, 100.0, 1.0), (3, 7)
_MOST_JUDGES = 400
_RIDGE = 0.3
_TASK = "Choosing settings"

Committee = tuple[Recipe, ...]
Spaces = dict[tuple[str, str], MetricSpace]


@dataclass(frozen=True, eq=False)
class GridSearch:
    """What was chosen. A committee lists its settings best first.

    Attributes
    ----------
    by_split : chosen within each training fold.
    predicted : (repeats, labelled), the vote of each fold's committee on its held-out bags.
    """

    by_split: tuple[Committee, ...]
    predicted: Ints

    @property
    def shares(self) -> dict[str, dict[Any, float]]:
        """For each setting, the share of the committee seats that each value won, largest first."""
        seats = [recipe.settings() for committee in self.by_split for recipe in committee]
        shares = {}
        for name in (name for name in Recipe._fields if name != "kernel"):
            if counts := Counter(seat[name] for seat in seats if name in seat):
                shares[name] = {value: won / len(seats) for value, won in counts.most_common()}
        return shares

    @property
    def summary(self) -> str:
        parts = (
            f"{name}: " + ", ".join(f"{value} ({share:.0%})" for value, share in shares.items())
            for name, shares in self.shares.items()
        )
        return f"Chosen over {len(self.by_split)} training folds. {'; '.join(parts)}."


@stage
def candidate_spaces(bags: Bags) -> Spaces:
    require_memory(
        8 * (len(_METRICS) + 4) * bags.size**2, f"Tuning on {bags.size:,} bags", "Turn tuning off."
    )
    spaces = {}
    for done, metric in enumerate(_METRICS):
        with as_part("Measuring distances between bags", done, len(_METRICS)):
            spaces[metric] = bag_space(bags, *metric)
    return spaces


@stage
def full_committee(bags: Bags, classes: Ints, kernel: str) -> Committee:
    """The choice on all labelled bags. `classes` is −1 for the others."""
    return _choose(candidate_spaces(bags), classes, [np.arange(0)], kernel)[0]


@stage
def tuned(bags: Bags, classes: Ints, folds: Folds, kernel: str, per_fold: bool) -> GridSearch:
    """Nested cross-validation: choose in each training fold, then classify its held-out bags."""
    spaces = candidate_spaces(bags)
    held_out = [folds.labelled[folds.held_out(split)] for split in folds.splits]

    def choose_apart(split: int) -> Committee:
        others = np.delete(np.arange(bags.size), held_out[split])
        return _choose(spaces, classes, [np.arange(0)], kernel, others)[0]

    shared: dict[Recipe, Ints] = {}
    if per_fold:
        by_split = over_splits(folds.splits, bags.size, choose_apart, _TASK)
    else:
        by_split = _choose(spaces, classes, held_out, kernel)
        with remembering(StageCache()):
            shared = {
                recipe: representatives(spaces[recipe[:2]], recipe)
                for recipe in set().union(*by_split)
            }

    def opinion(split: int, recipe: Recipe) -> tuple[Classifier, Floats]:
        space = spaces[recipe[:2]]
        if per_fold:
            centers = leading_share(ranking_apart(space, folds, split, kernel, recipe.r), recipe.u)
        else:
            centers = shared[recipe]
        return fit_split(space, folds, split, recipe, centers)

    def vote(split: int) -> Ints:
        return verdict([opinion(split, recipe) for recipe in by_split[split]])

    predicted = folds.assembled(over_splits(folds.splits, bags.size, vote))
    return GridSearch(tuple(by_split), predicted)


def _choose(
    spaces: Spaces, classes: Ints, hidden: Sequence[Ints], kernel: str, among: Ints | None = None
) -> list[Committee]:
    """For each set of `hidden` bags, the best recipes by the labels of the others.

    Only the bags `among` take any part, if given.
    """
    classes = classes if among is None else classes[among]
    labelled = np.flatnonzero(classes >= 0)
    judges = labelled[sampled_rows(len(labelled), _MOST_JUDGES)]
    # From here on the hidden labels are gone.
    known = np.array([np.where(np.isin(judges, rows), -1, classes[judges]) for rows in hidden])
    recipes: list[Recipe] = []
    losses: list[Floats] = []
    for done, (metric, whole) in enumerate(spaces.items()):
        space = whole if among is None else whole.subset(among)
        with as_part(_TASK, done, len(spaces)), remembering(StageCache()), serial_blas():
            for r, u in _R_AND_U:
                base = Recipe(*metric, kernel, r, u, "svm")
                vectors = space.points[np.ix_(judges, representatives(space, base))]
                recipes += [base._replace(C=C) for C in _CS]
                recipes += [base._replace(classifier="knn", k=k) for k in _KS]
                losses += [*_svm_losses(vectors, known), *_knn_losses(vectors, known)]
    by_metric = np.transpose(losses).reshape(len(hidden), len(spaces), -1)
    champions = by_metric.argmin(axis=2) + by_metric.shape[2] * np.arange(len(spaces))
    leading = np.argsort(by_metric.min(axis=2), axis=1, kind="stable")[:, :COMMITTEE]
    seats = np.take_along_axis(champions, leading, axis=1)
    return [tuple(recipes[index] for index in row) for row in seats]


def _svm_losses(vectors: Floats, known: Ints) -> Floats:
    """(C, sets): the leave-one-out squared error of the least-squares SVM with the same kernel.

    It has a closed form, and the inverse for a part of the bags follows from the one for all.
    """
    standard = svm.Units.of(vectors).apply(vectors)
    gram = svm.similarities(standard, standard).astype(np.float64) + 1  # 1 stands for the bias.
    inverses = np.linalg.inv([gram + np.eye(len(gram)) * _RIDGE / C for C in _CS])
    diagonals = np.diagonal(inverses, axis1=1, axis2=2)
    losses = np.empty((len(_CS), len(known)))
    for column, classes in enumerate(known):
        hidden, seen = np.flatnonzero(classes < 0), classes >= 0
        weights, strip = inverses @ one_hot(classes, classes.max() + 1), inverses[:, hidden]
        correction = np.linalg.inv(strip[:, :, hidden]) @ strip
        weights -= correction.mT @ weights[:, hidden]
        diagonal = diagonals - np.einsum("chn,chn->cn", correction, strip)
        residuals = weights[:, seen] / diagonal[:, seen, None]
        losses[:, column] = np.einsum("cnk,cnk->c", residuals, residuals)
    return losses


def _knn_losses(vectors: Floats, known: Ints) -> Floats:
    """(k, sets): the leave-one-out squared error of the shares of the vote."""
    space, barred = MetricSpace(vectors, "euclidean"), np.full(len(vectors), -1)
    losses = np.empty((len(_KS), len(known)))
    for column, classes in enumerate(known):
        seen, count = classes >= 0, classes.max() + 1
        nearest = nearest_classes(space, classes, classes, barred, max(_KS))[seen]
        votes, truth = one_hot(nearest.T, count), one_hot(classes[seen], count)
        losses[:, column] = [np.square(votes[:k].sum(axis=0) / k - truth).sum() for k in _KS]
    return losses
