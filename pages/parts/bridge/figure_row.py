"""A row of figures in the browser, and what gestures on them do."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from pages.parts.bridge.channel import mount
from pages.parts.figures.figure import Dots, Figure
from pages.parts.figures.plotly_spec import browser_spec
from pages.parts.state.session import Download, Gesture
from peakscope.data.export import export_table


def figure_row(
    key: str, figures: Sequence[Figure], size: Literal["main", "low", "tall", "tile"] = "main"
) -> None:
    by_key = {figure.key: figure for figure in figures}

    def handle(gesture: Gesture) -> Download | None:
        figure = by_key.get(gesture["figure"])
        if figure and gesture["gesture"] == "export":
            return Download(f"{figure.key}.{gesture['format']}", partial(_saved, figure, gesture))
        if figure:
            _act(figure, gesture)
        return None

    specs = [browser_spec(figure) for figure in figures]
    mount(key, {"part": "figures", "figures": specs, "size": size}, handle)


def _act(figure: Figure, gesture: Gesture) -> None:
    match gesture["gesture"]:
        case "click" if figure.on_click:
            x, y = figure.x.value_at(gesture["x"]), figure.y.value_at(gesture["y"])
            figure.on_click(int(gesture["row"]), x, y)
        case "select" if figure.on_select:
            figure.on_select(np.array(gesture["path"], float))
        case "pick" if figure.on_pick:
            codes = figure.of(Dots)[-1].colouring.codes
            figure.on_pick(np.flatnonzero(codes == int(gesture["code"])), bool(gesture["adding"]))
        case "stroke" if figure.on_stroke:
            figure.on_stroke(np.array(gesture["path"], float))
        case "rule" if figure.on_rule:
            figure.on_rule(gesture["name"], float(gesture["at"]))


def _saved(figure: Figure, click: Gesture) -> bytes:
    if click["format"] == "csv":
        return export_table(figure.table)
    from pages.parts.figures.matplotlib_file import printed

    form = "svg" if click["format"] == "svg" else "png"
    return printed(figure, form, click["ranges"], click.get("eye"))
