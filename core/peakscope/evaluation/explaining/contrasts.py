"""How each cluster differs from everyone, column by column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peakscope.evaluation.explaining.variables import Categorical, Numeric, Variable
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import tracked

LEAST_EFFECT = 0.15  # Of a contrast that is worth a word.
_MOST_LEVELS = 4
_RANKED_VALUES = 2000
_YES, _NO = ("1", "yes", "true"), ("0", "no", "false")
# Values that say nothing without their column's name, as numbers and short codes do not either.
_GRADES = ("low", "medium", "high", "small", "large", "good", "bad", "other", "none", "unknown")
_QUANTILES = np.array([0.5, 0.25, 0.75])


@dataclass(frozen=True, eq=False)
class Contrast:
    """A numeric column, or one value of a category, in each cluster and among everyone.

    Attributes
    ----------
    level : the category's value, or None for a number.
    typical : for each cluster, then for everyone: the median, or the share that has the value.
    quartiles : likewise (lower, upper), for a number.
    effect : for each cluster, from −1 to 1: by how much more often one of its rows lies above a
        row of everyone than below it. For a category that is the difference of the shares.
    """

    variable: Variable
    level: str | None
    typical: Floats
    quartiles: Floats | None
    effect: Floats

    @property
    def title(self) -> str:
        name = self.variable.name
        return name if self.level is None else f"{name}: {self.level}"

    def value(self, place: int) -> str:
        """The median or share of the cluster at `place`; −1 is everyone."""
        if isinstance(self.variable, Numeric):
            return self.variable.written(self.typical[place])
        return f"{self.typical[place]:.0%}"

    def spread(self, place: int) -> str:
        """The range that holds the middle half; nothing for a category."""
        if self.quartiles is None or not isinstance(self.variable, Numeric):
            return ""
        return " to ".join(map(self.variable.written, self.quartiles[place]))

    def phrase(self, place: int) -> str:
        """Such as "high income", "no partner", "monthly" or "grade: B"."""
        above, name = self.effect[place] > 0, self.variable.name
        if not isinstance(self.variable, Numeric):
            level = str(self.level)
            if {each.lower() for each in self.variable.levels} <= {*_YES, *_NO}:
                return name if above == (level.lower() in _YES) else f"no {name}"
            if not above:
                return f"{name}: not {level}"
            if level.lower() == "no":
                return f"no {name}"
            is_plain = re.search(r"[^\W\d_]{3}", level) and level.lower() not in (*_YES, *_GRADES)
            if is_plain:
                return level
            return f"class {level}" if self.variable.is_label else self.title
        high, low = ("late", "early") if self.variable.is_date else ("high", "low")
        return f"{high if above else low} {self.title}"

    def sentence(self, place: int) -> str:
        if self.level is not None:
            return f"{self.title} in {self.value(place)} of them, against {self.value(-1)} of all"
        return (
            f"{self.phrase(place)}: median {self.value(place)} (middle half {self.spread(place)}), "
            f"against {self.value(-1)} for all"
        )


def contrasts_of(
    variables: Sequence[Variable], rows: Ints, groups: Sequence[Ints], weights: Floats
) -> list[Contrast]:
    """`groups` are each cluster's rows or a sample of them, and `rows` everyone's.

    `weights` are the clusters' shares. The contrasts that tell them apart best come first.
    """
    found = []
    for variable in tracked("Describing the clusters", variables):
        if isinstance(variable, Numeric):
            found += _of_numbers(variable, rows, groups)
        else:
            found += _of_levels(variable, rows, groups)
    # Values that go together, such as "no internet" in six columns, are said once.
    distinct: dict[object, Contrast] = {}
    for contrast in found:
        is_shared = contrast.level is not None and contrast.variable.is_feature
        distinct.setdefault(contrast.typical.tobytes() if is_shared else contrast, contrast)
    return sorted(distinct.values(), key=lambda contrast: -(weights @ contrast.effect**2))


def _of_numbers(variable: Numeric, rows: Ints, groups: Sequence[Ints]) -> list[Contrast]:
    parts = [np.sort(variable.values[members]) for members in (*groups, rows)]
    parts = [part[np.isfinite(part)] for part in parts]
    everyone = parts[-1]
    if not len(everyone) or everyone[0] == everyone[-1]:
        return []
    quantiles, effect = np.full((len(parts), 3), np.nan), np.zeros(len(groups))
    for place, part in enumerate(parts):
        if not len(part):
            continue
        quantiles[place] = np.interp(_QUANTILES * (len(part) - 1), np.arange(len(part)), part)
        if place < len(groups):
            some = part[:: 1 + len(part) // _RANKED_VALUES]
            ranks = everyone.searchsorted(some, "left") + everyone.searchsorted(some, "right")
            effect[place] = ranks.sum() / (len(some) * len(everyone)) - 1
    return [Contrast(variable, None, quantiles[:, 0], quantiles[:, 1:], effect)]


def _of_levels(variable: Categorical, rows: Ints, groups: Sequence[Ints]) -> list[Contrast]:
    size = len(variable.levels) + 1
    shares = np.array(
        [np.bincount(variable.codes[m] + 1, minlength=size)[1:] / len(m) for m in (*groups, rows)]
    )
    effects = shares[:-1] - shares[-1]
    if size == 3 and np.isclose(shares[-1].sum(), 1):  # One value of two says it all.
        shown = [1 if variable.levels[1].lower() in _YES else shares[-1].argmin()]
    else:
        # Each cluster's most telling value, any other that it is rich in, and the best overall.
        rich = np.flatnonzero(effects.max(axis=0) >= LEAST_EFFECT)
        telling = np.argsort(-np.abs(effects).max(axis=0), kind="stable")[:_MOST_LEVELS]
        shown = sorted({*effects.argmax(axis=1).tolist(), *rich.tolist(), *telling.tolist()})
    return [
        Contrast(variable, variable.levels[level], shares[:, level], None, effects[:, level])
        for level in shown
        if 0 < shares[-1, level] < 1
    ]
