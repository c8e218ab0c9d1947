"""Rows that lie far from all others."""

from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.evaluation.explaining.variables import Categorical, Numeric, variables_of
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.methods.metric_space import metric_space
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

NEIGHBOURS = 5
_SCREENING_WORK = 10**9  # rows × reference rows × features
_FEWEST_REFERENCE_ROWS, _MOST_REFERENCE_ROWS = 50, 5000
_SHORTLISTED, _TYPICAL_ROWS = 200, 100
_MOST_REASONS = 3
_LEAST_SHARE = 0.5  # Of the strongest reason, for another to be given.
_RARE_SHARE = 0.05

Departure = tuple[float, str]  # Its size, in deviations of the whole column, and its words.


@dataclass(frozen=True)
class UnusualRow:
    """`ratio` is its mean distance to its nearest rows, over that of a typical row."""

    row: int
    ratio: float
    reasons: tuple[str, ...]
    nearest: tuple[int, ...]

    @property
    def text(self) -> str:
        far = f"{self.ratio:,.1f} times as far from its nearest rows as a typical row"
        return "; ".join([far, *self.reasons])


def can_rank(dataset: Dataset) -> bool:
    return dataset.kind != "bags" and dataset.size > NEIGHBOURS + 1


@stage
def unusual_rows(dataset: Dataset, count: int = 10) -> tuple[UnusualRow, ...]:
    """The most unusual first. On large data, distances to a sample shortlist the candidates."""
    if not can_rank(dataset):
        return ()
    space = metric_space(dataset, {})
    candidates, typical = _shortlist(space), sampled_rows(space.size, _TYPICAL_ROWS)
    index, distance = nearest_rows(space, np.concatenate([candidates, typical]))
    spacing = distance.mean(axis=1)
    ordinary = spacing[len(candidates) :]
    usual = np.median(ordinary) or ordinary.mean() or spacing.mean()
    ranked = np.argsort(-spacing[: len(candidates)], kind="stable")[:count]
    return tuple(
        UnusualRow(
            int(candidates[i]),
            spacing[i] / usual,
            _reasons(dataset, candidates[i], index[i]),
            tuple(index[i].tolist()),
        )
        for i in ranked
        if spacing[i] > usual
    )


def nearest_rows(space: MetricSpace, rows: Ints, count: int = NEIGHBOURS) -> tuple[Ints, Floats]:
    """For each of `rows`, the nearest other rows and their distances."""
    count = min(count, space.size - 1)
    near = neighbours_of(space, space.points[rows], count + 1)
    others = np.argsort(near.index == rows[:, None], axis=1, kind="stable")[:, :count]
    return np.take_along_axis(near.index, others, 1), np.take_along_axis(near.distance, others, 1)


def _shortlist(space: MetricSpace) -> Ints:
    affordable = _SCREENING_WORK // (space.size * space.cost)
    rows = sampled_rows(
        space.size, int(np.clip(affordable, _FEWEST_REFERENCE_ROWS, _MOST_REFERENCE_ROWS))
    )
    queries = space.points[:, rows] if space.metric == "precomputed" else space.points
    # The second nearest, since a sampled row finds itself first.
    reach = neighbours_of(space.subset(rows), queries, 2).distance[:, 1]
    return np.sort(np.argsort(-reach, kind="stable")[:_SHORTLISTED])


def _reasons(dataset: Dataset, row: int, neighbours: Ints) -> tuple[str, ...]:
    """The features in which it departs most from its own nearest rows."""
    departures = []
    for variable in variables_of(dataset):
        if isinstance(variable, Numeric) and variable.is_feature:
            departures.append(_in_a_number(variable, row, neighbours))
        elif isinstance(variable, Categorical) and variable.is_feature:
            departures.append(_in_a_category(variable, row, neighbours))
    strongest = sorted(filter(None, departures), reverse=True)[:_MOST_REASONS]
    return tuple(words for size, words in strongest if size >= _LEAST_SHARE * strongest[0][0] > 0)


def _in_a_number(variable: Numeric, row: int, neighbours: Ints) -> Departure | None:
    own, theirs = variable.values[row], variable.values[neighbours]
    theirs = theirs[np.isfinite(theirs)]
    if not (np.isfinite(own) and len(theirs) and (deviation := _deviation(variable))):
        return None
    centre = float(np.median(theirs))
    words = f"{variable.name} {variable.written(own)} (nearest rows: {variable.written(centre)})"
    return abs(own - centre) / deviation, words


def _in_a_category(variable: Categorical, row: int, neighbours: Ints) -> Departure | None:
    """A value that most of its neighbours lack counts as up to a deviation, a rare one as more."""
    if (code := variable.codes[row]) < 0:
        return None
    own, share = f"{variable.name}: {variable.levels[code]}", _shares(variable)[code]
    if share < _RARE_SHARE:
        rarity = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
        return 1 - np.log10(share), f"{own} ({rarity} of all rows)"
    theirs = variable.codes[neighbours]
    usual, unlike = np.bincount(theirs + 1).argmax() - 1, float(np.mean(theirs != code))
    if usual in (code, -1):
        return None
    return unlike, f"{own} (nearest rows: {variable.levels[usual]})"


@stage
def _deviation(variable: Numeric) -> float:
    return float(variable.values[np.isfinite(variable.values)].std())


@stage
def _shares(variable: Categorical) -> Floats:
    return np.bincount(variable.codes + 1)[1:] / len(variable.codes)
