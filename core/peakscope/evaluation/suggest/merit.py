"""What speaks for a clustering when there are no true labels.

A candidate is plausible if the other views repeat it and its clusters are well apart. The best is
the one most like the plausible ones together, which steadies the choice against a lucky score.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.evaluation.matching import agreement
from peakscope.evaluation.suggest.candidates import Candidate, plain_points
from peakscope.evaluation.suggest.separation import (
    SPACING_K,
    centre_silhouette,
    valley_depth,
)
from peakscope.geometry.graph.edges import neighbour_lists
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import tracked
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

_TASK = "Weighing the results"
_COMPARED_ROWS = 2000
_NEARLY_EQUAL = 4  # Raised to this power, only an ARI close to 1 counts for much.
_SHARPNESS = 8  # A candidate a tenth less plausible than the best has under half its say.
_LEAST_SAY = 0.01


@dataclass(frozen=True, eq=False)
class Panel:
    """The most plausible labelings of some `rows`, and the say of each. The says sum to 1."""

    rows: Ints
    labelings: list[Ints]
    says: Floats

    def support(self, labels: Ints) -> float:
        """From 0 to 1: the mean ARI between `labels` and the panel's labelings."""
        return min(1.0, float(_likeness(labels[self.rows], self.labelings) @ self.says))


def panel_of(candidates: Sequence[Candidate], plausibility: Floats) -> Panel:
    rows = _compared_rows(candidates)
    best = plausibility.max()
    says = (plausibility / best) ** _SHARPNESS if best > 0 else np.ones(len(candidates))
    heard = np.flatnonzero(says >= _LEAST_SAY)
    labelings = [candidates[each].labels[rows] for each in heard.tolist()]
    return Panel(rows, labelings, says[heard] / says[heard].sum())


@stage
def repetition(candidates: tuple[Candidate, ...]) -> Floats:
    """For each candidate, its mean ARI with what the other views give for the same count.

    Each method has the same say, however many views it has.
    """
    rows, says = _compared_rows(candidates), _view_says(candidates)
    every = sum({each.view: say for each, say in zip(candidates, says, strict=True)}.values())
    counts, found = np.array([each.count for each in candidates]), np.zeros(len(candidates))
    for at, candidate in enumerate(tracked(_TASK, candidates)):
        peers = [peer for peer in np.flatnonzero(counts == candidate.count) if peer != at]
        if peers:
            others = [candidates[peer].labels[rows] for peer in peers]
            found[at] = _likeness(candidate.labels[rows], others) @ says[peers] / (every - says[at])
    return found


@stage
def as_shapes(dataset: Dataset, candidates: tuple[Candidate, ...]) -> Floats:
    """Plausibility for clusters of any shape: repetition, valleys, and a count that stands out.

    What stands out to one view speaks for all of that count, and for all that are much the same.
    """
    rows, counts = _compared_rows(candidates), np.array([each.count for each in candidates])
    clarity = np.array([each.clarity for each in candidates]) * _view_says(candidates)
    heard = np.flatnonzero(clarity >= _LEAST_SAY)
    labelings = [candidates[each].labels[rows] for each in heard]
    near, found = neighbour_lists(plain_points(dataset), SPACING_K), repetition(candidates).copy()
    for at, each in enumerate(tracked(_TASK, candidates)):
        found[at] += valley_depth(near, each.labels) + clarity[counts == each.count].sum()
        found[at] += _likeness(each.labels[rows], labelings) ** _NEARLY_EQUAL @ clarity[heard]
    return found


@stage
def as_segments(dataset: Dataset, candidates: tuple[Candidate, ...]) -> Floats:
    """Plausibility for a few compact parts: repetition times silhouette."""
    points = plain_points(dataset).points
    points = points - points.mean(axis=0)
    widths = [centre_silhouette(points, each.labels) for each in tracked(_TASK, candidates)]
    found: Floats = repetition(candidates) * widths
    return found


@stage
def as_clouds(dataset: Dataset, candidates: tuple[Candidate, ...]) -> Floats:
    """Plausibility for compact clusters. Silhouette favours too few, and modularity too many."""
    cohesion = [max(0.0, each.modularity) for each in candidates]
    found: Floats = as_segments(dataset, candidates) * cohesion
    return found


def _compared_rows(candidates: Sequence[Candidate]) -> Ints:
    return sampled_rows(len(candidates[0].labels), _COMPARED_ROWS)


def _view_says(candidates: Sequence[Candidate]) -> Floats:
    views = Counter(view.key for view in {each.view for each in candidates})
    return np.array([1 / views[each.view.key] for each in candidates])


def _likeness(labels: Ints, others: Sequence[Ints]) -> Floats:
    return np.array([max(0.0, agreement(labels, other)) for other in others])
