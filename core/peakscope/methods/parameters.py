"""A parameter is described once. Validation, sliders, flags and sweeps all read this."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from peakscope.data.dataset import Dataset

Settings = Mapping[str, Any]
Scale = Literal["linear", "log", "near_one"]


def _always(settings: Settings) -> bool:
    """Not a lambda, so that a parameter sent to another process still equals the one there."""
    return True


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """`name` is the keyword and the flag, `label` what a page shows, `effect` what it changes.

    A default of None means "choose from the data". `applies` says whether the parameter has any
    effect under the other settings.
    """

    name: str
    label: str
    effect: str
    default: Any = None
    applies: Callable[[Settings], bool] = _always

    def check(self, value: Any, *, by_label: bool = False) -> Any:
        """`value` as a plain, hashable Python value, or a ValueError that says what is legal.

        `by_label` makes the error name the parameter as a page does.
        """
        if value is None and self.default is None:
            return None
        try:
            return self._convert(value)
        except (TypeError, ValueError, OverflowError):
            called = self.label if by_label else self.name
            raise ValueError(f"{called} must be {self.legal}; got {value!r:.60}.") from None

    def parse(self, text: str, *, by_label: bool = False) -> Any:
        """`check` for text from a command line or an address."""
        try:
            value = self._read(text.strip())
        except ValueError:
            value = text
        return self.check(value, by_label=by_label)

    @property
    def legal(self) -> str:
        raise NotImplementedError

    def _convert(self, value: Any) -> Any:
        raise NotImplementedError

    def _read(self, text: str) -> Any:
        return text


@dataclass(frozen=True, kw_only=True)
class Number(Parameter):
    """`low` and `high` bound what is legal; `span` is the part worth a slider on given data.

    `unset_title` is what a page shows while it is unset and no one value stands for that.
    """

    span: Callable[[Dataset, Settings], tuple[float, float]]
    low: float = 0
    high: float = math.inf
    low_open: bool = False
    high_open: bool = False
    whole: bool = False
    scale: Scale = "linear"
    unset_title: str = "–"

    @property
    def legal(self) -> str:
        bounds = [f"{'above' if self.low_open else 'at least'} {self.low:.10g}"]
        if self.high < math.inf:
            bounds.append(f"{'below' if self.high_open else 'at most'} {self.high:.10g}")
        return f"a {'whole number' if self.whole else 'number'}, {' and '.join(bounds)}"

    def _convert(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real):
            raise TypeError
        number = float(value)
        above = number > self.low if self.low_open else number >= self.low
        below = number < self.high if self.high_open else number <= self.high
        if not (above and below and math.isfinite(number)) or (self.whole and number % 1):
            raise ValueError
        return int(number) if self.whole else number

    def _read(self, text: str) -> float:
        number = float(text)
        return int(number) if number.is_integer() else number

    def steps(self, dataset: Dataset, settings: Settings, count: int) -> list[float]:
        """Up to `count` round values over the span, evenly spaced on this parameter's scale.

        Whole numbers are all there if `count` allows it.
        """
        low, high = self.span(dataset, settings)
        if self.whole and high - low < count:
            return list(range(round(low), round(high) + 1))
        if self.scale == "near_one":
            values = [round(1 - _round(gap), 12) for gap in np.geomspace(1 - low, 1 - high, count)]
        else:
            spacing = np.geomspace if self.scale == "log" else np.linspace
            values = [round(v) if self.whole else _round(v) for v in spacing(low, high, count)]
        return sorted(set(values))


@dataclass(frozen=True, kw_only=True)
class Choice(Parameter):
    """`titles` are the words that a page shows for options whose own word is a code."""

    options: tuple[str, ...]
    titles: Mapping[str, str] = field(default_factory=dict, compare=False)

    def title_of(self, option: str) -> str:
        return self.titles.get(option, option[:1].upper() + option[1:])

    @property
    def legal(self) -> str:
        return f"one of {', '.join(self.options)}"

    def _convert(self, value: Any) -> str:
        if not isinstance(value, str) or value not in self.options:
            raise ValueError
        return str(value)

    def _read(self, text: str) -> str:
        return text.lower()


@dataclass(frozen=True, kw_only=True)
class Switch(Parameter):
    @property
    def legal(self) -> str:
        return "true or false"

    def _convert(self, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise TypeError
        return bool(value)

    def _read(self, text: str) -> Any:
        return {"true": True, "false": False}.get(text.lower(), text)


@dataclass(frozen=True, kw_only=True)
class Rows(Parameter):
    """Rows picked by hand, as a sorted tuple."""

    @property
    def legal(self) -> str:
        return "a list of row numbers, counted from 0"

    def _convert(self, value: Any) -> tuple[int, ...]:
        return tuple(sorted({_row(row) for row in value}))

    def _read(self, text: str) -> list[int]:
        return [int(row) for row in text.replace(",", " ").split()]


@dataclass(frozen=True, kw_only=True)
class LabelledRows(Parameter):
    """Class names given by hand, as a sorted tuple of (row, name); a row's last name counts."""

    @property
    def legal(self) -> str:
        return "pairs of a row number and a class name, such as 0=cat,17=dog"

    def _convert(self, value: Any) -> tuple[tuple[int, str], ...]:
        return tuple(sorted((_row(row), str(name)) for row, name in dict(value).items()))

    def _read(self, text: str) -> list[tuple[int, str]]:
        pairs = (pair.split("=", 1) for pair in text.split(","))
        return [(int(row), name.strip()) for row, name in pairs]


def check_settings(parameters: Iterable[Parameter], given: Settings) -> dict[str, Any]:
    """Every parameter's checked value, from `given` or by default."""
    known = {parameter.name: parameter for parameter in parameters}
    if unknown := [name for name in given if name not in known]:
        raise ValueError(f"There is no setting {unknown[0]!r}. Choose from {', '.join(known)}.")
    return {name: p.check(given.get(name, p.default)) for name, p in known.items()}


def _row(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
        raise ValueError
    return int(value)


def _round(value: float) -> float:
    return float(f"{value:.3g}")
