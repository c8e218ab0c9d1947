"""A rule of a few conditions that picks out a cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from peakscope.evaluation.explaining.variables import Numeric, Variable
from peakscope.runtime.arrays import Flags, Ints
from peakscope.runtime.sampling import sampled_rows

_MOST_CONDITIONS = 3
_SEARCHED_ROWS, _SEARCHED_COLUMNS = 4000, 30
_THRESHOLDS, _LEVELS = 16, 12
_LEAST_GAIN = 0.01  # In F1: a condition that adds less is not worth reading.


@dataclass(frozen=True, eq=False)
class Condition:
    """`value` is a threshold, which no missing cell meets, or the index of a level."""

    variable: Variable
    value: float
    negated: bool

    def met_by(self, rows: Ints | slice) -> Flags:
        if isinstance(self.variable, Numeric):
            values = self.variable.values[rows]
            return values > self.value if self.negated else values <= self.value
        met: Flags = (self.variable.codes[rows] == self.value) != self.negated
        return met

    @property
    def text(self) -> str:
        variable = self.variable
        if isinstance(variable, Numeric):
            return f"{variable.name} {'>' if self.negated else '≤'} {variable.written(self.value)}"
        verb = "is not" if self.negated else "is"
        return f"{variable.name} {verb} {variable.levels[int(self.value)]}"


@dataclass(frozen=True)
class ClusterRule:
    """`recall` is the share of the cluster that meets it, and `precision` the converse."""

    conditions: tuple[Condition, ...]
    recall: float
    precision: float

    @property
    def text(self) -> str:
        return " and ".join(condition.text for condition in self.conditions)

    @property
    def fit(self) -> str:
        return f"true of {self.recall:.0%} of them; {self.precision:.0%} of such rows are here"


def rules_for(
    variables: Sequence[Variable], labels: Ints, clusters: Sequence[int]
) -> list[ClusterRule | None]:
    """Conditions are added one at a time, by F1 on a sample; the fit is measured on all rows."""
    rows = sampled_rows(len(labels), _SEARCHED_ROWS)
    conditions = [
        c for variable in variables[:_SEARCHED_COLUMNS] for c in _conditions(variable, rows)
    ]
    if not conditions:
        return [None] * len(clusters)
    met = np.array([condition.met_by(rows) for condition in conditions], np.float32)
    inside = (labels[rows, None] == np.array(clusters)).astype(np.float32)
    covered, sizes = np.ones_like(inside), inside.sum(axis=0)
    best = 2 * sizes / (sizes + len(rows))
    picks: list[list[Condition]] = [[] for _ in clusters]
    for _ in range(_MOST_CONDITIONS):
        f1 = 2 * (met @ (covered * inside)) / np.maximum(met @ covered + sizes, 1)
        for place, pick in enumerate(f1.argmax(axis=0)):
            if f1[pick, place] > best[place] + _LEAST_GAIN:
                best[place] = f1[pick, place]
                covered[:, place] *= met[pick]
                picks[place].append(conditions[pick])
    return [_measured(pick, labels == c) for pick, c in zip(picks, clusters, strict=True)]


def _conditions(variable: Variable, rows: Ints) -> Iterator[Condition]:
    if isinstance(variable, Numeric):
        known = variable.values[rows][np.isfinite(variable.values[rows])]
        shares = np.linspace(0, 1, _THRESHOLDS + 1)[1:-1]
        cuts = np.quantile(known, [0.02, *shares, 0.98], method="lower") if len(known) else []
        # A threshold is what it prints as, so that the rule is true as written.
        values = {
            float(int(cut) if variable.is_date else variable.written(cut).replace(",", ""))
            for cut in cuts
        }
    else:
        counts = np.bincount(variable.codes[rows] + 1)[1:]
        values = set(np.argsort(-counts, kind="stable")[:_LEVELS].tolist())
    for negated in (False, True):
        yield from (Condition(variable, value, negated) for value in sorted(values))


def _measured(conditions: list[Condition], inside: Flags) -> ClusterRule | None:
    if not conditions:
        return None
    met = np.logical_and.reduce([condition.met_by(slice(None)) for condition in conditions])
    both = np.count_nonzero(met & inside)
    return ClusterRule(tuple(conditions), both / inside.sum(), both / met.sum())
