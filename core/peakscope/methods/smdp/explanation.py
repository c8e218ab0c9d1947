"""How the distance between two bags arises."""

from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.methods.smdp.method import METHOD
from peakscope.methods.smdp.result import bags_of
from peakscope.methods.smdp.stages import scaling_of
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage

_SENTENCES = {
    "average": "Every instance is joined to its nearest in the other bag. The mean length is",
    "maximum": "Of the gaps from an instance to its nearest in the other bag, the widest is",
    "minimum": "The closest two instances, one from each bag, are apart by",
    "virtual": "Each bag stands as the mean of its instances. The two means are apart by",
}


@dataclass(frozen=True, eq=False)
class DistanceExplanation:
    """`distance` is the mean of `lengths`.

    Attributes
    ----------
    pairs : (m, 2), the instances that count: their places in the first and in the second bag.
        Under `average` the first bag's instances come first, each with its nearest; then the
        second's. Under `virtual` there is none: draw a line between the bags' means.
    lengths : each pair's distance, after scaling; under `virtual`, the one between the means.
    """

    distance: float
    pairs: Ints
    lengths: Floats
    sentence: str


@stage
def explain_distance(
    dataset: Dataset, first: int, second: int, distance: str = "average", scaling: str = "none"
) -> DistanceExplanation:
    """The distance between bags `first` and `second`, counted from 0."""
    METHOD.check({"distance": distance, "scaling": scaling})
    bags = bags_of(dataset)
    if not (0 <= first < bags.size and 0 <= second < bags.size):
        raise ValueError(f"Choose two bags from 0 to {bags.size - 1}; got {first} and {second}.")
    both = scaling_of(bags, scaling).apply(bags.subset(np.array([first, second])))
    a, b = both.bag(0), both.bag(1)
    if distance == "virtual":
        pairs = np.empty((0, 2), np.int64)
        lengths = np.linalg.norm(np.diff(both.means(a[0]).instances, axis=0), axis=1)
    else:
        forth, back = (
            neighbours_of(MetricSpace(to, "euclidean"), of, 1) for of, to in ((a, b), (b, a))
        )
        pairs = np.r_[np.c_[np.arange(len(a)), forth.index], np.c_[back.index, np.arange(len(b))]]
        lengths = np.r_[forth.distance[:, 0], back.distance[:, 0]]
        if distance != "average":
            decisive = [lengths.argmax() if distance == "maximum" else lengths.argmin()]
            pairs, lengths = pairs[decisive], lengths[decisive]
    value = float(lengths.mean())
    return DistanceExplanation(value, pairs, lengths, f"{_SENTENCES[distance]} {value:.4g}.")
