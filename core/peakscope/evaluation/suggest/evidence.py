"""What speaks for a clustering when there are no true labels."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.evaluation.matching import agreement
from peakscope.evaluation.suggest.candidates import Candidate
from peakscope.geometry.graph.edges import neighbour_lists
from peakscope.geometry.search.neighbours import Neighbours
from peakscope.methods.metric_space import metric_space
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import tracked
from peakscope.runtime.sampling import sampled_rows

_COMPARED_ROWS = 2000
_SPACING_K, _BORDER_K = 20, 10
_NEARLY_EQUAL = 4  # Raised to this power, only an ARI close to 1 counts for much.


class Evidence(NamedTuple):
    """Five measures, each from 0 to 1. The first two are stability and the others validity.

    Attributes
    ----------
    agreement : how well other methods and neighbourhood sizes repeat it, given the same count.
    lifetime : over how much of SMMP's merging it, or something very like it, holds.
    eigengap : how clearly the neighbour graph falls into this many parts.
    valley : how much sparser the data is at the clusters' borders than inside them.
    evenness : the entropy of the sizes over its greatest value; low if outliers are a cluster.
    """

    agreement: float
    lifetime: float
    eigengap: float
    valley: float
    evenness: float

    @property
    def merit(self) -> float:
        return float(np.average(self, weights=_WEIGHTS))


_WEIGHTS = Evidence(agreement=1, lifetime=1, eigengap=2, valley=1, evenness=2)


def evidence_for(dataset: Dataset, candidates: Sequence[Candidate]) -> list[Evidence]:
    alike = _agreements(candidates, sampled_rows(dataset.size, _COMPARED_ROWS))
    views = Counter(view.key for view in {candidate.view for candidate in candidates})
    # Density peaks cuts odd shapes apart, so it is a witness only where SMMP cannot be.
    witnesses = {"spectral", "smmp" if "smmp" in views else "dp"}
    say = np.array([(c.view.key in witnesses) / views[c.view.key] / 2 for c in candidates])
    lifetimes = np.array([c.view.lifetimes.get(c.count, 0) / views[c.view.key] for c in candidates])
    counts = np.array([candidate.count for candidate in candidates])
    near = neighbour_lists(metric_space(dataset, {}), _SPACING_K)
    found = []
    for candidate, shared in zip(candidates, alike, strict=True):
        peers = counts == candidate.count
        gaps = [c.eigengap for c in itertools.compress(candidates, peers) if c.eigengap is not None]
        shares = np.bincount(candidate.labels) / dataset.size
        evidence = Evidence(
            agreement=float(shared[peers] @ say[peers]),
            lifetime=float(shared**_NEARLY_EQUAL @ lifetimes),
            eigengap=float(np.mean(gaps or 0)),
            valley=valley_depth(near, candidate.labels),
            evenness=float(-shares @ np.log(shares) / np.log(len(shares))),
        )
        found.append(evidence)
    return found


def valley_depth(near: Neighbours, labels: Ints) -> float:
    """1 − the usual spacing inside a cluster over that at its border, averaged over the rows.

    It looks at neighbours alone, so a ring or a spiral does as well as a ball. A cluster that
    touches no other has 1.
    """
    spacing = near.distance[:, :_SPACING_K].mean(axis=1)
    rows, places = np.nonzero(labels[near.index[:, :_BORDER_K]] != labels[:, None])
    across = (spacing[rows] + spacing[near.index[rows, places]]) / 2
    at_border = np.full(len(labels), np.inf)
    np.minimum.at(at_border, rows, np.maximum(across, near.distance[rows, places]))
    depths = np.ones(labels.max() + 1)
    for cluster in np.unique(labels[rows]):
        members = labels == cluster
        border = at_border[members & np.isfinite(at_border)].mean()
        depths[cluster] = 1 - np.median(spacing[members]) / border if border else 0
    return max(0.0, float(depths[labels].mean()))


def _agreements(candidates: Sequence[Candidate], rows: Ints) -> Floats:
    labelings = [candidate.labels[rows] for candidate in candidates]
    alike = np.eye(len(labelings))
    for i in tracked("Weighing the results", range(len(labelings))):
        alike[i, :i] = alike[:i, i] = [agreement(labelings[i], other) for other in labelings[:i]]
    return np.maximum(alike, 0)
