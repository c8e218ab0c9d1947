"""SMDP trained on all labelled bags, for bags whose class is unknown."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.bags import Bags, distances_between
from peakscope.methods.parameters import Settings
from peakscope.methods.smdp.classifiers import Classifier, fit_classifier, majority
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
    classifier: Classifier

    def transform(self, new: Bags) -> Floats:
        chosen = self.scaling.apply(self.training.subset(self.centers))
        return distances_between(self.scaling.apply(new), chosen, self.recipe.distance)


@dataclass(frozen=True, eq=False)
class Model:
    """One member, or under tuning several that vote, best first."""

    members: tuple[Member, ...]

    def predict(self, new: Bags) -> Ints:
        votes = [member.classifier.predict(member.transform(new)) for member in self.members]
        return majority(np.column_stack(votes))

    def predict_own(self, rows: Ints) -> Ints:
        """`predict` for some of the training bags, whose distances are known."""
        votes = []
        for member in self.members:
            space = bag_space(member.training, member.recipe.scaling, member.recipe.distance)
            votes.append(member.classifier.predict(space.points[np.ix_(rows, member.centers)]))
        return majority(np.column_stack(votes))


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
        classifier = fit_classifier(mapped(space, centers)[labelled], classes[labelled], recipe)
        members.append(Member(recipe, bags, scaling_of(bags, recipe.scaling), centers, classifier))
    return Model(tuple(members))
