"""The chain of stages, from a Dataset of bags to everything that a page shows."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from peakscope.data.dataset import Dataset
from peakscope.geometry.bags import Bags
from peakscope.methods.contract import Result, Validation
from peakscope.methods.dp.stages import cutoff_distance
from peakscope.methods.parameters import Settings
from peakscope.methods.smdp.model import committee_for, has_two_classes, trained
from peakscope.methods.smdp.recipe import Recipe
from peakscope.methods.smdp.stages import as_bags, bag_space, graph_of, mapped, representatives
from peakscope.methods.smdp.tuning import COMMITTEE, Committee, GridSearch, tuned
from peakscope.methods.smdp.validation import Folds, held_out_predictions, make_folds
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False, kw_only=True)
class SMDPResult(Result):
    """One label a bag: held out in the first repeat if it is labelled, else the full model's.

    Attributes
    ----------
    recipe : the settings behind the arrays below; under tuning, the best on all labelled bags.
    distances : (n, n), between the bags.
    rho, delta, master, ranking, dc : their decision graph, as density peaks gives it.
    centers : the representative bags, by falling λ.
    vectors : (n, len(centers)), each bag's distances to them.
    fold : each bag's fold in the first repeat; −1 if it is in none.
    validation : the accuracy, or None if fewer than two classes are labelled.
    tuning : what the training folds chose, or None without tuning.
    """

    recipe: Recipe
    distances: Floats
    rho: Floats
    delta: Floats
    master: Ints
    ranking: Ints
    dc: float
    centers: Ints
    vectors: Floats
    fold: Ints
    validation: Validation | None
    tuning: GridSearch | None

    def columns(self) -> dict[str, NDArray[Any]]:
        representative = np.isin(np.arange(len(self.rho)), self.centers)
        return {"representative": representative, "rho": self.rho, "delta": self.delta}

    def density(self) -> Floats:
        return self.rho

    def item_distances(self) -> Floats:
        return self.distances

    def cross_validation(self) -> Validation | None:
        return self.validation


def bags_of(dataset: Dataset) -> Bags:
    if dataset.bags is None:
        raise ValueError("This data holds no bags. Choose the column that says a row's bag.")
    return as_bags(cast(list[ArrayLike], dataset.bags))


@stage
def classes_of(dataset: Dataset) -> Ints:
    return np.full(dataset.size, -1) if dataset.classes is None else dataset.classes


def compute(dataset: Dataset, settings: Settings) -> SMDPResult:
    bags, classes = bags_of(dataset), classes_of(dataset)
    committee = committee_for(bags, classes, settings)
    recipe, per_fold = committee[0], settings["representatives"] == "fold"
    space = bag_space(bags, recipe.scaling, recipe.distance)
    graph, centers = graph_of(space, recipe.kernel, recipe.r), representatives(space, recipe)

    folds = predicted = validation = tuning = None
    if has_two_classes(classes):
        dealing = (settings[name] for name in ("folds", "repeats", "stratified", "seed"))
        folds = make_folds(classes, *dealing)
        if settings["tune"]:
            tuning = tuned(bags, classes, folds, settings["kernel"], per_fold)
        predicted = (
            tuning.predicted if tuning else held_out_predictions(space, folds, recipe, per_fold)
        )
        scores = 100 * (predicted == folds.classes).mean(axis=1)
        validation = Validation(scores, _protocol(folds, settings))
    labels, fold = _labels_and_folds(bags, classes, committee, folds, predicted)
    return SMDPResult(
        labels=labels,
        class_names=dataset.class_names,
        notes=_notes(folds, settings),
        recipe=recipe,
        distances=space.points,
        rho=graph.rho,
        delta=graph.delta,
        master=graph.master,
        ranking=graph.ranking,
        dc=cutoff_distance(space, recipe.r),
        centers=centers,
        vectors=mapped(space, centers),
        fold=fold,
        validation=validation,
        tuning=tuning,
    )


@stage
def _labels_and_folds(
    bags: Bags, classes: Ints, committee: Committee, folds: Folds | None, predicted: Ints | None
) -> tuple[Ints, Ints]:
    labels, fold = np.full(bags.size, classes.max()), np.full(bags.size, -1)
    if folds is not None and predicted is not None:
        labels[folds.labelled], fold[folds.labelled] = predicted[0], folds.of[0]
        if len(unlabelled := np.flatnonzero(classes < 0)):
            labels[unlabelled] = trained(bags, classes, committee).predict_own(unlabelled)
    return labels, fold


def _protocol(folds: Folds, settings: Settings) -> str:
    kind = "stratified " if settings["stratified"] else ""
    source = "all bags" if settings["representatives"] == "all" else "the training bags alone"
    choice = f" In each training fold, leave-one-out picks {COMMITTEE} settings, which vote."
    return (
        f"{len(folds.of)} × {kind}{folds.count}-fold cross-validation of {len(folds.labelled):,} "
        f"labelled bags, seed {settings['seed']}. Representatives come from {source}."
        f"{choice if settings['tune'] else ''}"
    )


def _notes(folds: Folds | None, settings: Settings) -> tuple[str, ...]:
    if folds is None:
        return ("There is no accuracy to measure: it takes labelled bags of two classes or more.",)
    notes, size = [], len(folds.labelled)
    if folds.count < settings["folds"]:
        notes.append(f"Only {size} bags are labelled, so there are {size} folds of one bag.")
    fewest = len(folds.training(0))  # The first fold is among the largest.
    if settings["classifier"] == "knn" and not settings["tune"] and settings["k"] > fewest:
        notes.append(f"k is more than a fold's {fewest:,} training bags, so all of them vote.")
    if (np.bincount(folds.classes) == 1).any():
        notes.append("A class has only one labelled bag, which is always wrong when held out.")
    return tuple(notes)
