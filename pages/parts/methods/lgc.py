"""LGC: the graph, the labels spreading, and the limit."""

from dataclasses import replace
from functools import partial

import numpy as np

from pages.parts.figures.figure import Figure, Markers
from pages.parts.methods.drawing import graph_step
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import Step
from peakscope.methods.lgc.method import LGCResult
from peakscope.methods.lgc.stages import Spread
from peakscope.runtime.arrays import Floats
from peakscope.runtime.stages import stage

Page = ResultPage[LGCResult]

_ITERATIONS = (*range(13), 14, 16, 18, 20, 24, 28, 34, 40, 50, 65, 80, 100, 150, 200)
_UNSURE_OPACITY = 0.28


def given_markers(page: Page) -> Markers:
    given, at = page.result.given, page.positions
    return page.markers(given.rows, at.x, at.y, codes=given.classes, symbol="diamond")


@stage
def certainty(spread: Spread) -> Floats:
    """An opacity: faint for the rows that an export marks as unsure."""
    return np.where(spread.unsure, _UNSURE_OPACITY, 1).astype(np.float32)


def steps(page: Page) -> list[Step]:
    spreading = [
        Step(
            "Spreading",
            rf"F_{{{t}}}=\alpha\,S\,F_{{{t - 1}}}+(1-\alpha)\,Y" if t else "F_0=Y",
            "In each iteration a point takes in its neighbours' scores, and the given labels are "
            "poured in again. Grey points have not been reached yet.",
            partial(_state, page, t),
            0.3 if t else 1.0,
        )
        for t in _ITERATIONS
    ]
    return [
        graph_step(page, given_markers(page)),
        *spreading,
        Step(
            "Limit",
            r"F^{*}=(1-\alpha)\,(I-\alpha S)^{-1}\,Y",
            "The iteration converges to the solution of one linear system, and that is the result. "
            "Each point takes the class with its largest score.",
            partial(_state, page, None),
        ),
    ]


def _state(page: Page, iteration: int | None) -> list[Figure]:
    spread = page.result.spread if iteration is None else page.result.after_steps(iteration)
    colouring = replace(page.clusters, codes=spread.labels, opacity=certainty(spread))
    title = "The limit" if iteration is None else f"Iteration {iteration}"
    reached = f"{np.mean(spread.labels >= 0):.0%} reached"
    return [page.scatter(given_markers(page), colouring=colouring, title=title, hint=reached)]
