"""Making data on the Data page: from a generator, or with a spray can."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.figure_row import figure_row
from pages.parts.figures.figure import Axis, Colouring, Dots, Figure
from pages.parts.figures.overview import overview
from pages.parts.shell.sidebar import parsed
from pages.parts.state.choices import MADE_ON_TAB, Choices, Stroke
from pages.parts.state.opening import sources
from pages.parts.state.session import session
from pages.parts.state.work import work
from pages.parts.state.workspace import Workspace
from peakscope.data.shapes import SHAPES
from peakscope.evaluation.drawing.palette import CLUSTERS
from peakscope.methods.parameters import Number
from peakscope.runtime.arrays import Floats

CANVAS = (16.0, 10.0)
_BRUSHES = 8
_POINTS_PER_UNIT = 28
_LONGEST_STROKE = 200
_SPRAY = Number(
    name="spray",
    label="Spray width",
    effect="How far the points scatter from the pointer.",
    default=Choices.spray_width,
    span=lambda *_: (0.03, 1.2),
    high=5,
    scale="log",
)


def switch_view(workspace: Workspace, view: str) -> None:
    if made := workspace.choices.data.get(MADE_ON_TAB.get(view, "")):
        workspace.use(made)
    workspace.change(data_tab=view)
    if view == "shapes" and not made:
        _make(workspace)


def _recipe(workspace: Workspace) -> dict[str, Any]:
    made = workspace.choices.data.get(MADE_ON_TAB["shapes"])
    return sources.shape_recipe(made.link["shape"] if made else "moons")


def _make(workspace: Workspace, **changes: Any) -> None:
    recipe = _recipe(workspace) | changes
    session().ask("Making points", partial(sources.open_shape, workspace, **recipe))


def _slider(number: Number, value: float, on_change: Any) -> controls.Control:
    steps = number.steps(session().workspace.entry.dataset, {}, 100)
    return controls.slider(
        number.name,
        number.label,
        steps,
        value,
        lambda v: on_change(parsed(number, v)),
        help=number.effect,
    )


def shapes() -> None:
    workspace = session().workspace
    recipe, names = _recipe(workspace), {key: key.replace("_", " ").capitalize() for key in SHAPES}

    def change(name: str, value: Any) -> None:
        _make(workspace, **{name: value})

    sliders = [
        _slider(p, recipe[p.name], partial(change, p.name)) for p in sources.SHAPE_PARAMETERS
    ]
    with st.sidebar:
        controls.panel("shape-settings", sliders)
    chosen = recipe["shape"] if workspace.choices.current == MADE_ON_TAB["shapes"] else None
    controls.panel("shapes", [controls.tabs("shape", names, chosen, partial(change, "shape"))])
    entry = workspace.entry
    figure_row("made", [work("Drawing", partial(overview, entry.dataset, entry.display))], "tall")


def sprayed(path: Floats, width: float, seed: int) -> Floats:
    """Points scattered evenly along a stroke. A click gives a round blob."""
    random = np.random.default_rng(seed)
    reach = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
    count = int(_POINTS_PER_UNIT * min(reach[-1] + 4 * width, _LONGEST_STROKE)) + 1
    along = random.uniform(0, reach[-1], count)
    centres = np.column_stack([np.interp(along, reach, side) for side in path.T])
    return random.normal(centres, width).round(4)


def paint() -> None:
    state = session()
    workspace, choices = state.workspace, state.workspace.choices

    def keep(strokes: tuple[Stroke, ...]) -> None:
        state.ask("Painting", partial(sources.open_painted, workspace, strokes))

    def stroke(path: Floats) -> None:
        now = workspace.choices
        points = sprayed(path, now.spray_width, len(now.strokes))
        keep((*now.strokes, Stroke(points, now.paint_group)))

    def choose_group(number: str) -> None:
        workspace.change(paint_group=int(number))

    spray = _slider(_SPRAY, choices.spray_width, lambda width: workspace.change(spray_width=width))
    clear = controls.button("clear", "Clear", partial(keep, ()), disabled=not choices.strokes)
    with st.sidebar:
        controls.panel("paint-settings", [spray, clear])
    groups = {str(i): f"Group {i + 1}" for i in range(_BRUSHES)}
    swatches = controls.tabs(
        "brush", groups, str(choices.paint_group), choose_group, "swatches", CLUSTERS
    )
    controls.panel("brushes", [swatches])
    X, y = sources.painted_points(choices.strokes)
    canvas = Figure(
        key="canvas",
        title=f"{len(X):,} points",
        hint="drag to spray; the group becomes the true label",
        layers=[Dots(X[:, 0], X[:, 1], Colouring(y - 1, CLUSTERS))],
        x=Axis("x", limits=(0, CANVAS[0])),
        y=Axis("y", limits=(0, CANVAS[1])),
        same_units=True,
        tool="paint",
        on_stroke=stroke,
    )
    figure_row("canvas", [canvas], "tall")
