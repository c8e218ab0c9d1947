"""Figures that several pages draw."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pages.parts.figures.figure import Axis, Figure, Heat, Line, Markers, Rule
from peakscope.evaluation.drawing.palette import ACCENT
from peakscope.evaluation.sweeps import Curve, Grid
from peakscope.evaluation.truth import Confusion
from peakscope.methods.parameters import Number
from peakscope.runtime.arrays import Floats

# One blue, from nearly clear to solid: the least is the faintest on a light and on a dark page.
BLUES = (f"{ACCENT}1f", f"{ACCENT}ff")
_NOTABLE_SCORE, _NOTABLE_PERCENT = 0.1, 5.0
_MARGIN = 0.06
_WRITTEN_CELLS = 150


def in_words(parameter: Number) -> str:
    """The label inside a sentence: "SVM penalty C" keeps its capitals."""
    label = parameter.label
    return label[0].lower() + label[1:] if label[1:2].islower() else label


def series(
    key: str,
    title: str,
    x: Axis,
    y: Axis,
    line: Line,
    *more: Line | Markers | Rule,
    hint: str = "",
    on_pick: Callable[[float], None] | None = None,
) -> Figure:
    """A curve whose numbers can be saved. A click picks the nearest of its x values."""
    values = np.asarray(line.x)
    table: dict[str, ArrayLike] = {x.label: values}
    for part in (line, *more):
        if isinstance(part, Line):
            table[part.name or y.label] = part.y
    if line.deviation is not None:
        table["deviation"] = line.deviation

    def click(_: int, at: float, __: float) -> None:
        if on_pick and len(values):
            on_pick(values[np.abs(x.place(values) - x.place(at)).argmin()].item())

    layers, on_click = (line, *more), click if on_pick else None
    return Figure(
        key=key, title=title, hint=hint, x=x, y=y, layers=layers, table=table, on_click=on_click
    )


def axis_spanning(label: str, values: Floats, least: float, spread: Floats | None = None) -> Axis:
    """An axis at least `least` long, so that differences too small to matter look small."""
    ends = values if spread is None else np.r_[values, values - spread, values + spread]
    ends = ends[np.isfinite(ends)]
    if not len(ends) or np.ptp(ends) >= least:
        return Axis(label)
    # Downwards where there is room: a score should not suggest that it could be over 1.
    low = float(max(ends.max() - least, min(ends.min(), 0)))
    return Axis(label, limits=(low - _MARGIN * least, low + (1 + _MARGIN) * least))


def _in_percent(scores: Floats) -> bool:
    return bool(np.nanmax(scores, initial=0) > 1)


def _notable(scores: Floats) -> float:
    """The least range that is worth a whole axis, or all the colours."""
    return _NOTABLE_PERCENT if _in_percent(scores) else _NOTABLE_SCORE


def score_curve(
    curve: Curve, parameter: Number, current: float | None, on_pick: Callable[[float], None]
) -> Figure:
    name = in_words(parameter)
    marker = [] if current is None else [Rule("x", current, f"{current:.4g}")]
    return series(
        f"curve-{parameter.name}",
        f"{curve.score_name} against {name}",
        Axis(name, parameter.scale, whole=parameter.whole),
        axis_spanning(curve.score_name, curve.scores, _notable(curve.scores), curve.deviations),
        Line(curve.values, curve.scores, deviation=curve.deviations),
        *marker,
        hint=curve.note,
        on_pick=on_pick,
    )


def heat_map(
    grid: Grid,
    parameters: Sequence[Number],
    current: Sequence[float | None],
    on_pick: Callable[[float, float], None],
) -> Figure:
    across, up = parameters
    sides = (grid.x_values, grid.y_values)

    def click(_: int, x: float, y: float) -> None:
        column, row = (
            int(np.clip(round(at), 0, len(v) - 1)) for at, v in zip((x, y), sides, strict=True)
        )
        on_pick(grid.x_values[column], grid.y_values[row])

    here = [
        np.interp(
            Axis(scale=p.scale).place([at]), Axis(scale=p.scale).place(values), range(len(values))
        )
        for p, at, values in zip(parameters, current, sides, strict=True)
        if at is not None
    ]
    marker = [Markers(here[0], here[1], symbol="ring", radius=17)] if len(here) == 2 else []
    digits = ".0f" if _in_percent(grid.scores) else "z.2f"
    known = grid.scores[np.isfinite(grid.scores)]
    floor = float(min(known.min(), known.max() - _notable(known))) if len(known) else None
    hint = "reads the true labels · click a cell" if grid.reads_labels else "click a cell"
    xs, ys = np.meshgrid(*sides)
    return Figure(
        key="heat-map",
        title=f"{grid.score_name} over {in_words(across)} and {in_words(up)}",
        hint=f"{grid.note.rstrip('.')} · {hint}" if grid.note else hint,
        x=Axis(in_words(across), names=[f"{value:g}" for value in grid.x_values]),
        y=Axis(in_words(up), names=[f"{value:g}" for value in grid.y_values]),
        layers=[Heat(grid.scores, grid.score_name, digits, floor=floor), *marker],
        on_click=click,
        table={across.name: xs.ravel(), up.name: ys.ravel(), grid.score_name: grid.scores.ravel()},
    )


def matrix(
    key: str,
    title: str,
    values: ArrayLike,
    x: Axis,
    y: Axis,
    name: str,
    digits: str = ".0f",
    floor: float | None = None,
) -> Figure:
    """A table of numbers as shades of blue, with its first row on top."""
    cells = np.asarray(values, float)
    top_down = Axis(y.label, names=y.names, bare=y.bare, limits=(len(cells) - 0.5, -0.5))
    heat = Heat(cells, name, digits if cells.size <= _WRITTEN_CELLS else None, BLUES, floor)
    table = {y.label or "name": y.names, **dict(zip(x.names, cells.T, strict=False))}
    return Figure(
        key=key, title=title, x=x, y=top_down, layers=[heat], table=table if y.names else {}
    )


def confusion_matrix(confusion: Confusion, classifies: bool) -> Figure:
    found = Axis("predicted class" if classifies else "cluster", names=confusion.columns)
    truth = Axis("true class", names=confusion.rows)
    return matrix("confusion", "Confusion matrix", confusion.counts, found, truth, "count", floor=0)
