"""Translates a figure into what the browser draws: plotly.js traces and canvas layers."""

import html
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from pages.parts.figures.figure import Axis, Dots, Figure, Heat, Line, Markers, Rule, Segments
from pages.parts.figures.legends import Entry, legend_of
from peakscope.evaluation.drawing.palette import MUTED, RAMP

Spec = dict[str, Any]

_GRID = "rgba(140,145,155,0.14)"
_NAME_LENGTH = 18
_MOST_LARGE_IN_3D = 5000
# From plotly.js's own place, the near corner and its labels are cut off.
_CAMERA = {"eye": {"x": 1.45, "y": 1.45, "z": 1.0}, "center": {"x": 0, "y": 0, "z": -0.2}}
# plotly.js offers the lasso only to figures with a trace that it can select from.
_SELECTABLE = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "hoverinfo": "skip"}


def browser_spec(figure: Figure) -> Spec:
    flat = figure.z is None
    traces = [trace for line in figure.of(Line) for trace in _line_traces(figure, line)]
    traces += [_heat_trace(figure, heat) for heat in figure.of(Heat)]
    return {
        "key": figure.key,
        "title": figure.title,
        "hint": figure.hint,
        "view": f"{figure.key}:{figure.view}",
        "weight": figure.weight,
        "tool": figure.tool,
        "selectable": figure.on_select is not None,
        "clickable": figure.on_click is not None,
        "formats": ["png", "svg", "csv"] if figure.table else ["png", "svg"],
        "axis_names": [figure.x.label or "x", figure.y.label or "y"],
        "legend": [entry._asdict() for entry in _legend(figure)],
        "pickable": figure.on_pick is not None,
        "layout": _layout(figure),
        "traces": (traces or [_SELECTABLE]) if flat else _clouds(figure.of(Dots)[0]),
        "dots": [_dots(dots) for dots in figure.of(Dots) if flat],
        "segments": [vars(segments) for segments in figure.of(Segments)],
        "markers": [_markers(figure, markers) for markers in figure.of(Markers)],
        "rules": [
            {**vars(rule), "at": _listed(getattr(figure, rule.axis).place([rule.at]))[0]}
            for rule in figure.of(Rule)
        ],
    }


def _plain(text: str) -> str:
    """plotly.js reads its labels as HTML."""
    return html.escape(text, quote=False)


def _short(name: str) -> str:
    return name if len(name) <= _NAME_LENGTH else f"{name[: _NAME_LENGTH - 1]}…"


def _listed(values: ArrayLike) -> Any:
    numbers = np.asarray(values, float)
    return np.where(np.isfinite(numbers), numbers.astype(object), np.array(None)).tolist()


def _layout(figure: Figure) -> Spec:
    clear = "rgba(0,0,0,0)"
    layout: Spec = {"showlegend": False, "paper_bgcolor": clear, "plot_bgcolor": clear}
    if figure.z:
        axes = {"xaxis": figure.x, "yaxis": figure.y, "zaxis": figure.z}
        scene: Spec = {
            name: {"title": {"text": _plain(axis.label)}, "gridcolor": MUTED}
            for name, axis in axes.items()
        }
        return {**layout, "scene": {**scene, "camera": _CAMERA}, "margin": dict.fromkeys("lrtb", 0)}
    longest = max((len(_short(name)) for name in figure.y.names), default=4)
    left, bottom = (
        8 if figure.y.bare else 30 + 6 * longest,
        8 if figure.x.bare else 40 if figure.x.label else 24,
    )
    layout["margin"] = {"l": left, "b": bottom, "r": 12, "t": 8, "autoexpand": False}
    layout["xaxis"], layout["yaxis"] = _axis(figure, "x"), _axis(figure, "y")
    if figure.same_units:
        layout["yaxis"]["scaleanchor"] = "x"
    return {**layout, "hovermode": "closest", "hoverlabel": {"bgcolor": "#333a45"}}


def _axis(figure: Figure, name: Literal["x", "y"]) -> Spec:
    axis: Axis = getattr(figure, name)
    limits = figure.limits(name)
    spec = {
        "type": "linear",
        "range": limits,
        "visible": not axis.bare,
        "title": {"text": _plain(axis.label), "standoff": 4, "font": {"size": 12}},
        "fixedrange": figure.tool in (None, "paint"),
        "showgrid": bool(figure.of(Line)),
        "gridcolor": _GRID,
        "showline": True,
        "linecolor": "rgba(140,145,155,0.5)",
        "zeroline": False,
        "tickfont": {"size": 11},
        "tickangle": 0,
        "exponentformat": "SI",
        "nticks": 7,
    }
    if (ticks := axis.ticks(*limits)) is not None:
        spec |= {"tickvals": list(ticks), "ticktext": [_plain(_short(t)) for t in ticks.values()]}
    return spec


def _line_traces(figure: Figure, line: Line) -> list[Spec]:
    x, y = np.asarray(line.x, float), np.asarray(line.y, float)
    trace: Spec = {
        "x": _listed(figure.x.place(x)),
        "y": _listed(figure.y.place(y)),
        "hovertext": [f"{a:.6g}: {b:.4g}" for a, b in zip(x, y, strict=True)],
        "hoverinfo": "text",
        "marker": {"color": line.colour},
    }
    if line.style == "bars":
        return [{**trace, "type": "bar", "width": line.bar_width}]
    trace["marker"]["size"] = 5
    trace["mode"] = {"line": "lines", "markers": "markers", "both": "lines+markers"}[line.style]
    traces = [{**trace, "type": "scatter", "line": {"color": line.colour, "width": 2}}]
    if line.deviation is not None:
        spread = np.asarray(line.deviation, float)
        known = np.isfinite(y + spread)
        band = {
            "x": _listed(figure.x.place(np.r_[x[known], x[known][::-1]])),
            "y": _listed(np.r_[(y - spread)[known], (y + spread)[known][::-1]]),
        }
        fill = {"fill": "toself", "fillcolor": f"{line.colour}33", "hoverinfo": "skip"}
        traces.insert(0, {"type": "scatter", "mode": "none", **band, **fill})
    return traces


def _heat_trace(figure: Figure, heat: Heat) -> Spec:
    scale = [[i / (len(heat.colours) - 1), colour] for i, colour in enumerate(heat.colours)]
    trace = {"type": "heatmap", "z": _listed(heat.values.round(4)), "colorscale": scale}
    trace |= {"showscale": False, "hoverinfo": "z", "hoverongaps": False}
    if heat.floor is not None:  # plotly.js heeds neither end without the other.
        trace |= {"zmin": heat.floor, "zmax": float(np.nanmax(heat.values, initial=heat.floor))}
    if heat.text_format:
        cells = [[f"{v:{heat.text_format}}" if v == v else "" for v in row] for row in heat.values]
        trace |= {"text": cells, "texttemplate": "%{text}", "xgap": 2, "ygap": 2}
        trace |= {"textfont": {"size": 11}}
        if heat.colours != RAMP:  # plotly.js would choose the text's colour as if on white.
            trace["textfont"] = {"size": 11, "color": "ink"}
    return trace


def _dots(dots: Dots) -> Spec:
    colouring = dots.colouring
    sent = ("codes", "palette", "names", "noun", "rest", "opacity")
    shown = {name: getattr(colouring, name) for name in sent}
    return {
        "x": dots.x,
        "y": dots.y,
        "items": dots.items,
        "least_radius": dots.least_radius,
    } | shown


def _clouds(dots: Dots) -> list[Spec]:
    """One trace for each opacity, since plotly.js blends single dots badly in 3-D."""
    dots = dots.drawn()
    assert dots.z is not None
    count, places = len(dots.x), {"x": dots.x, "y": dots.y, "z": dots.z}
    colours = np.array([*dots.colouring.palette, MUTED])[dots.colouring.slots(count)]
    opacity = np.ones(count) if dots.colouring.opacity is None else dots.colouring.opacity
    traces = []
    for level in np.unique(opacity).tolist():
        rows = opacity == level
        marker = {"size": 3 if count < _MOST_LARGE_IN_3D else 1.5, "color": colours[rows].tolist()}
        trace = {"type": "scatter3d", "mode": "markers", "hoverinfo": "x+y+z", "marker": marker}
        traces.append(trace | {"opacity": level} | {n: v[rows].tolist() for n, v in places.items()})
    return traces


def _markers(figure: Figure, markers: Markers) -> Spec:
    return {**vars(markers), "x": figure.x.place(markers.x), "y": figure.y.place(markers.y)}


def _legend(figure: Figure) -> list[Entry]:
    entries = legend_of(figure)
    for dots in figure.of(Dots):
        if ends := dots.colouring.ramp_ends:
            entries.append(_scale(" to ".join(ends), RAMP))
    for heat in figure.of(Heat):
        known = heat.values[np.isfinite(heat.values)]
        if len(known) and not heat.text_format:
            low = known.min() if heat.floor is None else heat.floor
            entries.append(_scale(f"{heat.name} {low:.3g} to {known.max():.3g}", heat.colours))
    return entries


def _scale(name: str, colours: Sequence[str]) -> Entry:
    return Entry(name, f"linear-gradient(to right, {', '.join(colours)})")
