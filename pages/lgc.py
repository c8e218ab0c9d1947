"""LGC: a few labels, drawn from the data or put by hand, spread along the graph."""

import numpy as np

from pages.parts.figures.charts import series
from pages.parts.figures.figure import Axis, Figure, Line, Markers
from pages.parts.methods import labelling
from pages.parts.methods.lgc import certainty, given_markers, steps
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.session import this_run
from pages.parts.tabs.method_page import method_page
from peakscope.methods.lgc.method import LGCResult

Page = ResultPage[LGCResult]


def pictures(page: Page) -> list[Figure]:
    at, layers = page.positions, [given_markers(page)]
    if not this_run().hurried and (row := page.result.most_useful_row()) is not None:
        layers.append(
            Markers(at.x[[row]], at.y[[row]], symbol="ring", radius=9, texts=["label this next"])
        )
    hint = "diamonds are the given labels · faint points are unsure"
    colouring = page.colouring(certainty(page.result.spread))
    gestures = labelling.gestures(page, labelling.given_pairs(page))
    return [
        page.scatter(*layers, colouring=colouring, hint=hint, **gestures, weight=2.2),
        confidence(page),
    ]


def confidence(page: Page) -> Figure:
    counts, edges = np.histogram(page.result.confidence, 20, (0, 1))
    line = Line((edges[:-1] + edges[1:]) / 2, counts, style="bars")
    return series(
        "confidence", "Confidence", Axis("share of the winning class"), Axis("rows"), line
    )


def shares(page: Page, row: int) -> dict[str, str]:
    result = page.result
    leading = np.argsort(-result.distributions[row])[:5]
    return {
        "Shares": ", ".join(
            f"{result.class_names[c]} {result.distributions[row, c]:.1%}" for c in leading
        )
    }


method_page(
    PagePlan(
        method="lgc",
        main=("alpha", "sigma", "k", "epsilon", "labels_per_class", "seed"),
        hidden=("given",),
        kept_by_reset=("given",),
        pictures=pictures,
        curves=("alpha", "sigma"),
        heat_maps=(("sigma", "alpha"), ("k", "alpha"), ("k", "sigma")),
        steps=steps,
        tools=labelling.brushes,
        details=shares,
        blocked=labelling.ask_for_labels,
    )
)
