"""What each cluster is like: its size, and the features that set it apart."""

from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage

_SMALLEST_DIFFERENCE = 0.2  # Cohen's "small effect".
_MOST_CLUSTERS, _MOST_TRAITS = 200, 3
_BLOCK_CELLS = 2**20


@dataclass(frozen=True)
class Trait:
    """`difference` is the cluster's mean less the rest's, in deviations of the whole feature."""

    feature: str
    difference: float

    @property
    def text(self) -> str:
        return f"{'high' if self.difference > 0 else 'low'} {self.feature} ({self.difference:+.1f})"


@dataclass(frozen=True)
class Profile:
    """`label` is −1 for the items in no cluster. `traits` come strongest first."""

    label: int
    size: int
    share: float
    traits: tuple[Trait, ...]

    @property
    def text(self) -> str:
        return ", ".join(trait.text for trait in self.traits)


@stage
def profiles(dataset: Dataset, labels: Ints) -> tuple[Profile, ...]:
    """The largest clusters, largest first. A distance matrix gives no traits."""
    sizes = np.bincount(labels + 1)
    shown = np.argsort(-sizes, kind="stable")[: min(_MOST_CLUSTERS, np.count_nonzero(sizes))]
    differences = _differences(dataset, labels + 1, sizes, shown)
    names = dataset.feature_names or [f"x{i + 1}" for i in range(differences.shape[1])]
    described = []
    for group, row in zip(shown.tolist(), differences, strict=True):
        strongest = np.argsort(-np.abs(row), kind="stable")[:_MOST_TRAITS]
        traits = tuple(
            Trait(names[i], float(row[i])) for i in strongest if abs(row[i]) >= _SMALLEST_DIFFERENCE
        )
        size = int(sizes[group])
        described.append(Profile(group - 1, size, size / len(labels), traits))
    return tuple(described)


def _differences(dataset: Dataset, groups: Ints, sizes: Ints, shown: Ints) -> Floats:
    from scipy import sparse

    if dataset.kind == "distances" or len(shown) < 2:
        return np.zeros((len(shown), 0))
    points = dataset.X if dataset.bags is None else np.array([b.mean(axis=0) for b in dataset.bags])
    n, width = points.shape
    members = sparse.csr_array((np.ones(n), (groups, np.arange(n))))[shown].tocsc()
    mean, sums, squares = points.mean(axis=0), np.zeros((len(shown), width)), np.zeros(width)
    step = max(1, _BLOCK_CELLS // width)
    for start in range(0, n, step):
        centred = points[start : start + step] - mean
        sums += members[:, start : start + step] @ centred
        squares += np.einsum("ij,ij->j", centred, centred)
    varies = np.ptp(points, axis=0) > 0
    deviation = np.where(varies & (squares > 0), np.sqrt(squares / n), np.inf)
    # Centred values sum to 0, so the rest's sum is the cluster's with the other sign.
    gaps: Floats = sums * (1 / sizes[shown] + 1 / (n - sizes[shown]))[:, None]
    return gaps / deviation
