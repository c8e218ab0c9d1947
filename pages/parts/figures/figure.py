"""A figure as plain records. The browser, the PNG, the SVG and the CSV all draw from these."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from peakscope.evaluation.drawing.palette import ACCENT, MUTED, RAMP
from peakscope.methods.parameters import Scale
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows

Layer = TypeVar("Layer")

MOST_IN_3D = 30_000


@dataclass(frozen=True, eq=False)
class Colouring:
    """Dot i has `palette[codes[i]]`, going round the palette; a code of −1 is grey.

    Attributes
    ----------
    legend : entries to list as they are.
    is_grouping : the legend lists each code, with its name and size.
    noun, rest : what to call a code that has no name, before its number; and the code −1.
    """

    codes: Ints | None = None
    palette: Sequence[str] = (ACCENT,)
    names: Sequence[str] = ()
    legend: Sequence[tuple[str, str]] = ()
    ramp_ends: tuple[str, str] | None = None
    opacity: Floats | None = None
    is_grouping: bool = False
    noun: str = ""
    rest: str = "none"

    def name_of(self, code: int) -> str:
        if code < 0:
            return self.rest
        name = self.names[code] if code < len(self.names) else ""
        return name or f"{self.noun} {code}".strip()

    def colour_of(self, code: int) -> str:
        return MUTED if code < 0 else self.palette[code % len(self.palette)]

    def slots(self, count: int) -> Ints:
        """Each dot's place in the palette followed by grey."""
        codes = np.zeros(count, int) if self.codes is None else self.codes
        return np.where(codes < 0, len(self.palette), codes.astype(int) % len(self.palette))


@dataclass(frozen=True, eq=False)
class Dots:
    """Any number of points. `items` says what they are ("row") when dot i is the data's item i."""

    x: Floats
    y: Floats
    colouring: Colouring = Colouring()
    items: str | None = None
    least_radius: float = 1.0
    z: Floats | None = None

    def drawn(self) -> "Dots":
        """A sample if they are in 3-D. The legend and its picks are still of them all."""
        if self.z is None:
            return self
        rows = sampled_rows(len(self.x), MOST_IN_3D)
        codes, opacity = self.colouring.codes, self.colouring.opacity
        colouring = replace(
            self.colouring,
            codes=None if codes is None else codes[rows],
            opacity=None if opacity is None else opacity[rows],
        )
        return Dots(self.x[rows], self.y[rows], colouring, z=self.z[rows])


@dataclass(frozen=True, eq=False)
class Markers:
    """A few points that stand out. The colour "ink" is that of the text."""

    x: ArrayLike
    y: ArrayLike
    colours: Sequence[str] = ("ink",)
    symbol: Literal["disc", "diamond", "ring", "outline"] = "disc"
    radius: float = 6
    texts: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Segments:
    x0: Floats
    y0: Floats
    x1: Floats
    y1: Floats
    colour: str = "ink"
    width: float = 1
    opacity: float = 0.5
    strength: Floats | None = None
    arrows: bool = False
    on_top: bool = False


@dataclass(frozen=True, eq=False)
class Line:
    x: ArrayLike
    y: ArrayLike
    name: str = ""
    colour: str = ACCENT
    deviation: ArrayLike | None = None
    style: Literal["line", "markers", "both", "bars"] = "both"

    @property
    def bar_width(self) -> float:
        gaps = np.abs(np.diff(np.asarray(self.x, float)))
        return 0.8 * float(gaps.min() if len(gaps) else 1)


@dataclass(frozen=True, eq=False)
class Heat:
    """Cell (i, j) is drawn at x = j, y = i. The colours start at `floor`, or the least value."""

    values: Floats
    name: str
    text_format: str | None = None
    colours: Sequence[str] = RAMP
    floor: float | None = None


@dataclass(frozen=True)
class Rule:
    """A dashed line across the figure. One with a `name` can be dragged."""

    axis: Literal["x", "y"]
    at: float
    label: str = ""
    name: str | None = None


@dataclass(frozen=True)
class Axis:
    """`names` label the positions 0, 1, 2, …; `bare` hides numbers that mean nothing."""

    label: str = ""
    scale: Scale = "linear"
    names: Sequence[str] = ()
    limits: tuple[float, float] | None = None
    whole: bool = False
    bare: bool = False

    def place(self, values: ArrayLike) -> Floats:
        """Where values lie along the axis. Renderers only ever see a linear one."""
        numbers = np.asarray(values, float)
        if self.scale == "linear":
            return numbers
        with np.errstate(divide="ignore", invalid="ignore"):
            placed = np.log10(numbers) if self.scale == "log" else -np.log10(1 - numbers)
        return np.where(np.isfinite(placed), placed, np.nan)

    def value_at(self, position: float) -> float:
        if self.scale == "linear":
            return position
        return float(10**position if self.scale == "log" else 1 - 10**-position)

    def ticks(self, low: float, high: float) -> dict[float, str] | None:
        """Labels by position, where the renderer's own would be wrong."""
        low, high = sorted((low, high))
        if self.names:
            every = math.ceil(len(self.names) / 16)
            return {i: name for i, name in enumerate(self.names) if i % every == 0}
        if self.scale == "linear":
            few = self.whole and high - low < 8
            return {i: str(i) for i in range(math.ceil(low), math.floor(high) + 1)} if few else None
        leads = range(1, 10) if high - low < 0.8 else (1, 2, 5) if high - low < 2.2 else (1,)
        powers = range(math.floor(low) - 1, math.ceil(high) + 1, math.ceil((high - low + 1) / 7))
        values = [lead * 10.0**power for power in powers for lead in leads]
        if self.scale == "near_one":
            values = [1 - 10.0 ** -abs(power) * lead for power in powers for lead in leads]
        placed = zip(self.place(values).tolist(), values, strict=True)
        return {at: f"{value:.10g}" for at, value in placed if low <= at <= high}


@dataclass(frozen=True, eq=False, kw_only=True)
class Figure:
    """`view` names what is plotted against what: a zoom lasts for as long as it stays the same.

    The handlers get data coordinates; `on_click` also gets the dot under the pointer, or −1.
    `on_pick` gets the dots of a legend's entry, and whether to add them to the `selected` ones.
    """

    key: str
    title: str
    layers: Sequence[Dots | Markers | Segments | Line | Heat | Rule]
    x: Axis = Axis()
    y: Axis = Axis()
    z: Axis | None = None
    hint: str = ""
    view: str = ""
    weight: float = 1
    same_units: bool = False
    tool: Literal["zoom", "lasso", "select", "paint"] | None = None
    on_click: Callable[[int, float, float], None] | None = None
    on_select: Callable[[Floats], None] | None = None
    on_stroke: Callable[[Floats], None] | None = None
    on_rule: Callable[[str, float], None] | None = None
    on_pick: Callable[[Ints, bool], None] | None = None
    selected: Ints | None = None
    lists_groups: bool = True
    table: dict[str, Any] = field(default_factory=dict)

    def of(self, kind: type[Layer]) -> list[Layer]:
        return [layer for layer in self.layers if isinstance(layer, kind)]

    def limits(self, name: Literal["x", "y"]) -> tuple[float, float]:
        """The placed range that shows everything, with a margin."""
        axis: Axis = getattr(self, name)
        if axis.limits:
            low, high = axis.place(axis.limits)
            return float(low), float(high)
        if heats := self.of(Heat):
            return -0.5, heats[0].values.shape[name == "x"] - 0.5
        parts = [getattr(layer, name) for layer in [*self.of(Dots), *self.of(Markers)]]
        parts += [[rule.at] for rule in self.of(Rule) if rule.axis == name and not rule.name]
        parts += [getattr(part, name + end) for part in self.of(Segments) for end in "01"]
        for line in self.of(Line):
            values = np.asarray(getattr(line, name), float)
            spread = np.asarray(line.deviation if name == "y" and line.deviation is not None else 0)
            parts += [values, values - spread, values + spread]
            if line.style == "bars":
                half = line.bar_width / 2
                parts += [[0]] if name == "y" else [values - half, values + half]
        placed = [axis.place(part) for part in parts]
        ends = [f(part) for part in placed if part.size for f in (np.fmin.reduce, np.fmax.reduce)]
        ends = [float(end) for end in ends if np.isfinite(end)] or [0.0]
        # A level curve of scores should not suggest that they could be much over 1.
        level = 0.009 if name == "y" and self.of(Line) else 0.5
        margin = 0.06 * (max(ends) - min(ends)) or max(level, 1e-9 * abs(ends[0]))
        return min(ends) - margin, max(ends) + margin


GREY = Colouring(palette=(MUTED,))
