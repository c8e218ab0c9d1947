"""Classify the bags of a second file."""

from typing import Any

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.data.errors import listed
from peakscope.data.preparation import prepare
from peakscope.geometry.bags import Bags
from peakscope.methods.contract import Result
from peakscope.methods.smdp.method import METHOD
from peakscope.methods.smdp.model import Model, committee_for, trained
from peakscope.methods.smdp.result import bags_of, classes_of
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import remembering, stage


def classify(dataset: Dataset, new: Dataset, **settings: Any) -> Result:
    """A label for each bag of `new`, from SMDP trained on all the labelled bags of `dataset`."""
    checked = METHOD.check(settings)
    with remembering():
        bags, classes = bags_of(dataset), classes_of(dataset)
        if classes.max() < 0:
            raise ValueError("No training bag has a label. Choose a label column first.")
        aligned = _aligned(dataset, new)
        model = trained(bags, classes, committee_for(bags, classes, checked))
        return Result(labels=_predicted(model, aligned), class_names=dataset.class_names)


@stage
def _predicted(model: Model, new: Bags) -> Ints:
    return model.predict(new)


@stage
def _aligned(dataset: Dataset, new: Dataset) -> Bags:
    """The new bags, in the training data's order of features and on its scale."""
    starts = bags_of(new).starts
    instances = _unscaled(new).take(_matching_columns(dataset, new), axis=1)
    if (raw := _unscaled(dataset)) is not dataset.X:
        span = np.ptp(raw, axis=0)
        factor = np.divide(np.ptp(dataset.X, axis=0), span, out=np.ones_like(span), where=span > 0)
        instances = (instances - raw.min(axis=0)) * factor + dataset.X.min(axis=0)
    return Bags(instances, starts)


def _unscaled(dataset: Dataset) -> Floats:
    """The instances before any scaling on loading, which each file gets by its own spread."""
    table, read = dataset.table, dataset.resolved
    if table is None or dataset.row_items is None or read.scaling in (None, "none"):
        return dataset.X
    raw = prepare([table[name] for name in read.features or ()], read.fill or "median", "none").X
    return raw[np.argsort(dataset.row_items, kind="stable")]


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
