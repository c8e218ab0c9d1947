"""A figure as PNG or SVG for a paper: black on white, with the text kept as text in the SVG."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure as Sheet
from matplotlib.lines import Line2D
from matplotlib.text import Text

from pages.parts.figures.figure import Dots, Figure, Heat, Line, Markers, Rule, Segments
from pages.parts.figures.legends import legend_of
from peakscope.evaluation.drawing import paper
from peakscope.evaluation.drawing.palette import ACCENT, MUTED, RAMP

_INCHES = (5.2, 3.9)
_LEGEND_ENTRIES = 20
_LEVEL_NAMES_LENGTH = 45
_LEAST_ARROW = 0.02  # As a share of the picture. Shorter ones are drawn without a head.


def printed(
    figure: Figure,
    format: str,
    zoom: Sequence[Sequence[float]] | None = None,
    eye: Sequence[float] | None = None,
) -> bytes:
    """`eye` is the point from which a 3-D figure is seen, relative to its centre."""

    def draw(sheet: Sheet) -> None:
        axes: Any = sheet.add_subplot(projection="3d" if figure.z else None)
        for layer in figure.layers:
            _PAINTERS[type(layer)](axes, figure, layer)
        _frame(axes, figure, zoom or [figure.limits("x"), figure.limits("y")])
        if eye:
            x, y, z = eye
            elevation, azimuth = math.atan2(z, math.hypot(x, y)), math.atan2(y, x)
            axes.view_init(math.degrees(elevation), math.degrees(azimuth))
        for text in sheet.findobj(Text):
            text.set_text(paper.printable(text.get_text()))

    return paper.printed(draw, _INCHES, format)


def _frame(axes: Any, figure: Figure, limits: Sequence[Sequence[float]]) -> None:
    axes.set(xlabel=figure.x.label, ylabel=figure.y.label, xlim=limits[0], ylim=limits[1])
    if figure.z:
        axes.set_zlabel(figure.z.label)
    elif figure.same_units:
        axes.set_aspect("equal")
    for axis, drawn, ends in zip(
        (figure.x, figure.y), (axes.xaxis, axes.yaxis), limits, strict=True
    ):
        if (ticks := {} if axis.bare else axis.ticks(*ends)) is not None:
            drawn.set_ticks(list(ticks), list(map(paper.printable, ticks.values())))
    if len("".join(figure.x.names)) > _LEVEL_NAMES_LENGTH:
        axes.tick_params("x", labelrotation=90)
    if 0 < len(entries := legend_of(figure)) <= _LEGEND_ENTRIES:
        handles = [
            Line2D([], [], marker="o", linestyle="", color=_colour(e.colour)) for e in entries
        ]
        names = [entry.text for entry in entries]
        axes.legend(handles, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def _colour(name: str) -> str:
    return {"ink": "black", "accent": ACCENT}.get(name, name)


def _dots(axes: Any, figure: Figure, dots: Dots) -> None:
    dots = dots.drawn()
    colouring, count = dots.colouring, len(dots.x)
    palette = to_rgba_array([*map(_colour, colouring.palette), MUTED])
    colours = palette[colouring.slots(count)]
    if colouring.opacity is not None:
        colours[:, 3] = colouring.opacity
    size = float(np.clip(9000 / max(count, 1), dots.least_radius**2 / 2, 22))
    where = (dots.x, dots.y) if dots.z is None else (dots.x, dots.y, dots.z)
    axes.scatter(*where, s=size, c=colours, linewidths=0, rasterized=count > paper.MOST_VECTOR_DOTS)
    if colouring.ramp_ends:
        ramp = ScalarMappable(cmap=LinearSegmentedColormap.from_list("ramp", RAMP))
        axes.figure.colorbar(ramp, ax=axes, shrink=0.6).set_ticks(
            [0, 1], labels=colouring.ramp_ends
        )


def _markers(axes: Any, figure: Figure, markers: Markers) -> None:
    x, y = figure.x.place(markers.x), figure.y.place(markers.y)
    if not len(x):
        return
    colours = [_colour(markers.colours[i % len(markers.colours)]) for i in range(len(x))]
    face, edge = ("none", colours) if markers.symbol in ("ring", "outline") else (colours, "black")
    shape = "D" if markers.symbol == "diamond" else "o"
    axes.scatter(
        x, y, s=markers.radius**2, marker=shape, facecolors=face, edgecolors=edge, zorder=3
    )
    for text, *where in zip(markers.texts, x, y, strict=False):
        axes.annotate(text, where, (5, 0), textcoords="offset points", va="center", fontsize=7)


def _segments(axes: Any, figure: Figure, layer: Segments) -> None:
    if not len(layer.x0):
        return
    ends = np.stack([layer.x0, layer.y0, layer.x1, layer.y1], axis=1).reshape(-1, 2, 2)
    opacity: Any = layer.opacity * (1 if layer.strength is None else layer.strength)
    lines = LineCollection(list(ends), colors=_colour(layer.colour), linewidths=0.6 * layer.width)
    lines.set(
        alpha=opacity,
        zorder=2 if layer.on_top else 0,
        rasterized=len(ends) > paper.MOST_VECTOR_DOTS,
    )
    axes.add_collection(lines)
    if layer.arrows:
        _arrowheads(axes, figure, layer)


def _arrowheads(axes: Any, figure: Figure, layer: Segments) -> None:
    across, up = layer.x1 - layer.x0, layer.y1 - layer.y0
    length = np.hypot(across / np.ptp(figure.limits("x")), up / np.ptp(figure.limits("y")))
    if (long := length > _LEAST_ARROW).any():
        share = _LEAST_ARROW / length[long]
        tips = layer.x1[long], layer.y1[long], across[long] * share, up[long] * share
        in_data_units = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "tip"}
        look = {"color": _colour(layer.colour), "alpha": layer.opacity, "gid": "arrowheads"}
        axes.quiver(*tips, width=0.002, headwidth=6, **in_data_units, **look)


def _line(axes: Any, figure: Figure, line: Line) -> None:
    x, y = figure.x.place(line.x), figure.y.place(line.y)
    if line.style == "bars":
        axes.bar(x, y, line.bar_width, color=line.colour)
        return
    shape = {"line": "-", "markers": "o", "both": "o-"}[line.style]
    axes.plot(x, y, shape, color=line.colour, markersize=3)
    if line.deviation is not None:
        spread = np.asarray(line.deviation, float)
        axes.fill_between(x, y - spread, y + spread, color=line.colour, alpha=0.2, linewidth=0)


def _heat(axes: Any, figure: Figure, heat: Heat) -> None:
    ramp = LinearSegmentedColormap.from_list("heat", list(heat.colours))
    image = axes.imshow(
        heat.values, cmap=ramp, vmin=heat.floor, aspect="auto", interpolation="nearest"
    )
    axes.figure.colorbar(image, ax=axes, label=heat.name)
    for (row, column), value in np.ndenumerate(heat.values) if heat.text_format else ():
        if np.isfinite(value):
            red, green, blue, opacity = image.to_rgba(value)
            light = 1 - opacity * (1 - (0.3 * red + 0.6 * green + 0.1 * blue)) > 0.5
            look = {"ha": "center", "va": "center", "color": "black" if light else "white"}
            axes.text(column, row, f"{value:{heat.text_format}}", fontsize=6, **look)


def _rule(axes: Any, figure: Figure, rule: Rule) -> None:
    at = float(getattr(figure, rule.axis).place(rule.at))
    draw = axes.axvline if rule.axis == "x" else axes.axhline
    draw(at, color="0.4", linestyle="--", linewidth=0.8)
    look = {"textcoords": "offset points", "fontsize": 7, "color": "0.3"}
    if rule.axis == "x":
        axes.annotate(rule.label, (at, 1), (3, -8), ("data", "axes fraction"), **look)
    else:
        axes.annotate(rule.label, (1, at), (0, 3), ("axes fraction", "data"), ha="right", **look)


_PAINTERS: dict[type, Any] = {
    Dots: _dots,
    Markers: _markers,
    Segments: _segments,
    Line: _line,
    Heat: _heat,
    Rule: _rule,
}
