"""A row of figures in the browser, and what gestures on them do."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from pages.parts.bridge.channel import mount
from pages.parts.figures.figure import Figure
from pages.parts.figures.plotly_spec import browser_spec
from pages.parts.state.session import Gesture, session
from peakscope.data.export import export_table


def figure_row(
    key: str, figures: Sequence[Figure], size: Literal["main", "low", "tall", "tile"] = "main"
) -> None:
    by_key = {figure.key: figure for figure in figures}

    def handle(gesture: Gesture) -> None:
        if figure := by_key.get(gesture["figure"]):
            _act(figure, gesture)

    specs = [browser_spec(figure) for figure in figures]
    mount(key, {"part": "board", "figures": specs, "size": size}, handle)


def _act(figure: Figure, gesture: Gesture) -> None:
    match gesture["gesture"]:
        case "click" if figure.on_click:
            x, y = figure.x.value_at(gesture["x"]), figure.y.value_at(gesture["y"])
            figure.on_click(int(gesture["row"]), x, y)
        case "select" if figure.on_select:
            figure.on_select(np.array(gesture["path"], float))
        case "stroke" if figure.on_stroke:
            figure.on_stroke(np.array(gesture["path"], float))
        case "rule" if figure.on_rule:
            figure.on_rule(gesture["name"], float(gesture["at"]))
        case "export":
            format, zoom = gesture["format"], gesture["ranges"]
            session().export = lambda: (f"{figure.key}.{format}", _saved(figure, format, zoom))


def _saved(figure: Figure, format: str, zoom: Sequence[Sequence[float]] | None) -> bytes:
    if format == "csv":
        return export_table(figure.table)
    from pages.parts.figures.matplotlib_file import printed

    return printed(figure, "svg" if format == "svg" else "png", zoom)
