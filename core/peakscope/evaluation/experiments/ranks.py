"""Comparing methods over data sets by their ranks (Demšar, JMLR 7:1, 2006)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

LEVEL = 0.05
_FEWEST_FOR_FRIEDMAN = 3  # Methods.


@dataclass(frozen=True)
class MeanRanks:
    """Rank 1 is best, and ties share their ranks. The tests take three methods or more.

    `critical_difference` is Nemenyi's: mean ranks this far apart differ at `LEVEL`.
    """

    mean_ranks: Mapping[str, float]
    n_data: int
    statistic: float | None = None
    p_value: float | None = None
    critical_difference: float | None = None

    @property
    def sentence(self) -> str:
        ranked = f"Mean ranks are over the {self.n_data} data sets on which all have a score."
        if self.p_value is None:
            return ranked
        finding = (
            f"Ranks {self.critical_difference:.2f} or more apart differ (Nemenyi, α = {LEVEL})."
            if self.p_value < LEVEL
            else f"That shows no difference between the methods at α = {LEVEL}."
        )
        freedom = len(self.mean_ranks) - 1
        test = (
            f"Friedman test: chi-square({freedom}) = {self.statistic:.2f}, p = {self.p_value:.3g}."
        )
        return f"{ranked} {test} {finding}"

    def groups(self) -> list[tuple[float, float]]:
        """The widest spans of mean ranks within which no two methods are shown to differ."""
        ranks = sorted(self.mean_ranks.values())
        differ = self.p_value is not None and self.p_value < LEVEL
        reach = self.critical_difference if differ and self.critical_difference else math.inf
        spans, covered = [], 0
        for first, low in enumerate(ranks):
            last = max(place for place, rank in enumerate(ranks) if rank - low < reach)
            if last > max(first, covered):
                spans.append((low, ranks[last]))
                covered = last
        return spans


def ranking_of(methods: Sequence[str], merits: Sequence[Sequence[float]]) -> MeanRanks | None:
    """`merits` has a row for each data set, higher being better. None with too few to rank."""
    if len(methods) < 2 or len(merits) < 2:
        return None
    from scipy import stats

    table, count = np.array(merits), len(methods)
    ranks = stats.rankdata(-table, axis=1)
    mean_ranks = dict(zip(methods, ranks.mean(axis=0).tolist(), strict=True))
    if count < _FEWEST_FOR_FRIEDMAN:
        return MeanRanks(mean_ranks, len(table))
    statistic, p_value = stats.friedmanchisquare(*table.T) if np.ptp(ranks) else (0, 1)
    q = stats.studentized_range.ppf(1 - LEVEL, count, np.inf) / math.sqrt(2)
    difference = q * math.sqrt(count * (count + 1) / (6 * len(table)))
    return MeanRanks(mean_ranks, len(table), float(statistic), float(p_value), float(difference))
