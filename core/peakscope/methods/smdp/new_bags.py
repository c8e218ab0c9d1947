"""Classify the bags of a second file."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.dataset import Dataset
from peakscope.data.errors import listed
from peakscope.data.new_rows import conformed
from peakscope.geometry.bags import Bags
from peakscope.methods.contract import Result
from peakscope.methods.smdp.method import METHOD
from peakscope.methods.smdp.model import Model, committee_for, trained
from peakscope.methods.smdp.result import bags_of, classes_of
from peakscope.runtime.arrays import Ints
from peakscope.runtime.stages import remembering, stage


def classify(dataset: Dataset, new: Dataset, **settings: Any) -> Result:
    """A label for each bag of `new`, from SMDP trained on all the labelled bags of `dataset`.

    Read `new` with `peakscope.data.new_rows.load_like`, so that it needs no labels of its own.
    """
    checked = METHOD.check(settings)
    with remembering():
        bags, classes = bags_of(dataset), classes_of(dataset)
        if classes.max() < 0:
            raise ValueError("No training bag has a label. Choose a label column first.")
        aligned = _aligned(dataset, new)
        model = trained(bags, classes, committee_for(bags, classes, checked))
        return Result(labels=_predicted(model, aligned), class_names=dataset.class_names)


def predictions(new: Dataset, result: Result) -> dict[str, NDArray[Any]]:
    """One row a bag: its name in the file, the predicted class, and its own label if it has one."""
    table = {
        "bag": np.arange(new.size) if new.item_names is None else new.item_names,
        "predicted": np.array(result.class_names, object)[result.labels],
    }
    if new.classes is not None:
        table["label"] = np.array([*new.class_names, ""], object)[new.classes]
    return table


def share_right(new: Dataset, result: Result) -> float | None:
    """Of the labelled new bags. None if there are none, or their classes are other ones."""
    if new.classes is None or not (known := new.classes >= 0).any():
        return None
    theirs, ours = (
        [name.casefold() for name in names] for names in (new.class_names, result.class_names)
    )
    if all({*names} <= {"0", "1"} or {*names} <= {"-1", "1"} for names in (theirs, ours)):
        theirs, ours = ([name.replace("-1", "0") for name in names] for names in (theirs, ours))
    if not {*theirs} & {*ours}:
        return None
    return float(
        np.mean(np.array(theirs)[new.classes[known]] == np.array(ours)[result.labels[known]])
    )


@stage
def _predicted(model: Model, new: Bags) -> Ints:
    return model.predict(new)


@stage
def _aligned(dataset: Dataset, new: Dataset) -> Bags:
    """The new bags, in the training data's order of features and on its scale."""
    bags, preparation = bags_of(new), dataset.preparation
    if preparation and new.preparation is preparation:
        return bags
    if preparation and new.table:
        return bags_of(conformed(dataset, new.table))
    instances = bags.instances.take(_matching_columns(dataset, new), axis=1)
    if preparation and preparation.scaler:
        instances = preparation.scaler.apply(instances)
    return Bags(instances, bags.starts)


def _matching_columns(dataset: Dataset, new: Dataset) -> list[int]:
    wanted, offered = dataset.feature_names, new.feature_names
    if _are_names(wanted) and _are_names(offered):
        places = {name: place for place, name in enumerate(offered)}
        if missing := [name for name in wanted if name not in places]:
            raise ValueError(
                f"The new bags lack the features {listed(missing)}. They need the same features "
                "as the training bags."
            )
        return [places[name] for name in wanted]
    if new.X.shape[1] != dataset.X.shape[1]:
        raise ValueError(
            f"The new bags have {new.X.shape[1]:,} features and the training bags have "
            f"{dataset.X.shape[1]:,}. They need the same features, in the same order."
        )
    return list(range(new.X.shape[1]))


def _are_names(titles: tuple[str, ...]) -> bool:
    """Not if the reader only numbered the columns."""
    return not all(title.removeprefix("column ").isdecimal() for title in titles)
