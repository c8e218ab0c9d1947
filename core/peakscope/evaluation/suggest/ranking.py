"""The candidates in order, for data small enough to try them all."""

from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.evaluation.suggest import merit
from peakscope.evaluation.suggest.candidates import (
    CLOUDS,
    DISTANCES,
    K_MEANS,
    SHAPES,
    Candidate,
    Candidates,
    candidates_for,
)
from peakscope.evaluation.suggest.usefulness import MOST_SEGMENTS, flags_of, is_table, is_useful
from peakscope.evaluation.suggest.verdict import verdict
from peakscope.geometry.graph.dimension import is_flat
from peakscope.methods.metric_space import metric_space
from peakscope.runtime.arrays import Flags, Floats
from peakscope.runtime.stages import stage

_FEW_SEGMENTS = 6
_SEGMENTS = Candidates(CLOUDS.views, tuple(range(2, MOST_SEGMENTS + 1)))


@dataclass(frozen=True, eq=False)
class Ranked:
    """`repetition` is how well the other views repeat it, and `merit` the panel's support."""

    candidate: Candidate
    repetition: float
    merit: float


@dataclass(frozen=True, eq=False)
class Ranking:
    """The best settings for each method and count, the best of all first."""

    entries: tuple[Ranked, ...]
    panel: merit.Panel


@stage
def cluster_ranking(dataset: Dataset) -> Ranking | None:
    """None if no method finds two clusters."""
    if dataset.kind == "distances":
        trials, judge = DISTANCES, merit.as_shapes
    elif not flags_of(dataset.X).size and is_flat(metric_space(dataset, {})):
        trials, judge = SHAPES, merit.as_shapes
    else:
        trials, judge = CLOUDS, merit.as_clouds
    if not (candidates := candidates_for(dataset, trials)):
        return None
    plausibility = judge(dataset, candidates)
    ranking = _ranking(candidates, plausibility, np.ones(len(candidates), bool))
    if trials is CLOUDS and _wants_segments(dataset, ranking):
        return _ranking(candidates, plausibility, _useful(dataset, candidates))
    return ranking


@stage
def segment_ranking(dataset: Dataset) -> Ranking | None:
    """Useful splits by k-means, into a few compact segments, which are easy to describe."""
    if dataset.kind == "distances":
        return cluster_ranking(dataset)
    if not (candidates := candidates_for(dataset, _SEGMENTS)):
        return None
    useful = _useful(dataset, candidates)
    compact = useful & [each.view is K_MEANS for each in candidates]
    few = compact & [each.count <= _FEW_SEGMENTS for each in candidates]
    allowed = next(choice for choice in (few, compact, useful) if choice.any())
    return _ranking(candidates, merit.as_segments(dataset, candidates), allowed)


def _wants_segments(dataset: Dataset, ranking: Ranking) -> bool:
    """Every mix of flags is an island, so where there are flags even clear gaps prove little."""
    if not is_table(dataset.X):
        return False
    best = ranking.entries[0].candidate.labels
    return bool(flags_of(dataset.X).size) or verdict(dataset, best).evidence != "clear"


def _useful(dataset: Dataset, candidates: tuple[Candidate, ...]) -> Flags:
    """The useful candidates, or all if there is none."""
    useful = np.array([is_useful(dataset.X, each.labels) for each in candidates])
    return useful if useful.any() else ~useful


def _ranking(candidates: tuple[Candidate, ...], plausibility: Floats, allowed: Flags) -> Ranking:
    repetition = merit.repetition(candidates)[allowed]
    kept = [candidates[each] for each in np.flatnonzero(allowed)]
    panel = merit.panel_of(kept, plausibility[allowed])
    entries = [
        Ranked(each, repeated, panel.support(each.labels))
        for each, repeated in zip(kept, repetition.tolist(), strict=True)
    ]
    best: dict[tuple[str, int], Ranked] = {}
    # Rounding keeps equal results in their order, which has the default settings first.
    for entry in sorted(entries, key=lambda entry: -round(entry.merit, 9)):
        best.setdefault((entry.candidate.view.key, entry.candidate.count), entry)
    return Ranking(tuple(best.values()), panel)
