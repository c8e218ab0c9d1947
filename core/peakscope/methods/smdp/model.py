"""SMDP trained on all labelled bags, for bags whose class is unknown."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.bags import Bags, distances_between
from peakscope.methods.parameters import Settings
from peakscope.methods.smdp.classifiers import Classifier, fit_classifier, verdict
from peakscope.methods.smdp.recipe import Recipe
from peakscope.methods.smdp.stages import Scaling, bag_space, mapped, representatives, scaling_of
from peakscope.methods.smdp.tuning import Committee, full_committee
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import tracked
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False)
class Member:
    """One trained recipe. `centers` are the representatives' places among the `training` bags."""

    recipe: Recipe
    training: Bags
    scaling: Scaling
    centers: Ints
    vectors: Floats
    classifier: Classifier

    def transform(self, new: Bags) -> Floats:
        chosen = self.scaling.apply(self.training.subset(self.centers))
        return distances_between(self.scaling.apply(new), chosen, self.recipe.distance)


@dataclass(frozen=True, eq=False)
class Model:
    """One member, or under tuning several that vote, best first."""

    members: tuple[Member, ...]

    def predict(self, new: Bags) -> Ints:
        return verdict([(member.classifier, member.transform(new)) for member in self.members])

    def predict_own(self, rows: Ints) -> Ints:
        """`predict` for some of the training bags, whose distances are known."""
        return verdict([(member.classifier, member.vectors[rows]) for member in self.members])


def committee_for(bags: Bags, classes: Ints, settings: Settings) -> Committee:
    if settings["tune"] and has_two_classes(classes):
        return full_committee(bags, classes, settings["kernel"])
    return (Recipe.of(settings),)


def has_two_classes(classes: Ints) -> bool:
    return bool(((classes >= 0) & (classes < classes.max())).any())


@stage
def trained(bags: Bags, classes: Ints, committee: Committee) -> Model:
    """`classes` is −1 for unlabelled bags, which can only be representatives."""
    labelled, members = np.flatnonzero(classes >= 0), []
    for recipe in tracked("Training", committee):
        space = bag_space(bags, recipe.scaling, recipe.distance)
        centers = representatives(space, recipe)
        vectors, scaling = mapped(space, centers), scaling_of(bags, recipe.scaling)
        classifier = fit_classifier(vectors[labelled], classes[labelled], recipe)
        members.append(Member(recipe, bags, scaling, centers, vectors, classifier))
    return Model(tuple(members))
