"""Density peaks: the scatter beside the decision graph, on which centres are picked."""

import numpy as np

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.figures.charts import series
from pages.parts.figures.colourings import fading
from pages.parts.figures.figure import Axis, Figure, Line, Markers, Rule
from pages.parts.methods.dp import steps
from pages.parts.methods.drawing import chain, written_chain
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.tabs.method_page import method_page
from peakscope.data.errors import counted
from peakscope.evaluation.drawing.palette import MUTED
from peakscope.geometry.polygon import rows_inside
from peakscope.methods.dp.method import DensityPeaksResult
from peakscope.runtime.arrays import Floats

Page = ResultPage[DensityPeaksResult]

PICKED = ("centers", "rho_min", "delta_min")


def pictures(page: Page) -> list[Figure]:
    result, at = page.result, page.positions
    colouring = page.colouring(None if result.halo is None else fading(result.halo))
    row = page.display.inspected
    masters = [] if row is None else [at.path(chain(row, result.master, result.centers))]
    centres = page.markers(page.lit(result.centers), at.x, at.y, numbered=True)
    hint = (
        "halo points are faint"
        if result.halo is not None
        else "click a point to follow it to its centre"
    )
    return [page.scatter(*masters, centres, colouring=colouring, hint=hint), decision_graph(page)]


def decision_graph(page: Page) -> Figure:
    result, limits = page.result, thresholds(page)

    def toggle_centre(row: int, *_: float) -> None:
        if row >= 0:
            now = page.latest_choices
            picks = None if now.picked_under else now.settings.get("centers")
            page.change(centers=set(picks or result.centers.tolist()) ^ {row} or None)

    def pick_centres(polygon: Floats) -> None:
        if rows := rows_inside(polygon, result.rho, result.delta).tolist():
            page.change(centers=rows)

    def move_threshold(name: str, at: float) -> None:
        moved = limits | {name: max(at, 0)}
        page.change(**{name: float(f"{value:.4g}") for name, value in moved.items()})

    return page.decision_graph(
        result.rho,
        result.delta,
        Rule("x", limits["rho_min"], "least density", "rho_min"),
        Rule("y", limits["delta_min"], "least distance", "delta_min"),
        page.markers(result.centers, result.rho, result.delta),
        hint="box or click the centres, or drag a line",
        on_click=toggle_centre,
        on_select=pick_centres,
        on_rule=move_threshold,
    )


def thresholds(page: Page) -> dict[str, float]:
    """Those that were set, or else a pair that parts the present centres from the rest."""
    result, given = page.result, {name: page.settings[name] for name in ("rho_min", "delta_min")}
    if set(given.values()) != {None}:
        return {name: value or 0.0 for name, value in given.items()}
    rho, delta = result.rho[result.centers].min(), result.delta[result.centers].min()
    rho_min = float(result.rho.min() + rho) / 2
    rivals = result.delta.max(initial=0, where=(result.delta < delta) & (result.rho >= rho_min))
    return {"rho_min": rho_min, "delta_min": float(rivals + delta) / 2}


def sorted_lambda(page: Page) -> list[Figure]:
    result = page.result
    rows = result.ranking[: int(np.clip(3 * len(result.centers), 25, 200))]
    ranks, values = np.arange(1, len(rows) + 1), result.rho[rows] * result.delta[rows]
    chosen = np.isin(rows, result.centers)
    colours = page.markers(rows[chosen], result.rho, result.delta).colours
    return [
        series(
            "sorted-lambda",
            "Likeliest centres",
            Axis("rank", whole=True),
            Axis("density × distance", "log"),
            Line(ranks, values, colour=MUTED, style="markers"),
            Markers(ranks[chosen], values[chosen], colours, radius=4),
            hint="click to cut",
            on_pick=lambda count: page.change(n_clusters=count),
        )
    ]


def picks_in_force(page: SettingsPage[DensityPeaksResult]) -> list[Control]:
    """Picks and thresholds have no slider of their own, yet they decide the count."""
    chosen = page.choices.settings
    if "centers" in chosen:
        words = f"{counted(len(chosen['centers']), 'centre')} picked by hand"
    elif chosen.keys() & set(PICKED):
        words = "Centres set by the dashed lines"
    else:
        return []
    drop = controls.button(
        "drop-picks",
        "Drop picks",
        lambda: page.change(**dict.fromkeys(PICKED)),
        help="Let the method choose the centres.",
    )
    return [controls.group("picks", [controls.text("picked", words, "beside"), drop])]


def masters(page: Page, row: int) -> dict[str, str]:
    result = page.result
    rows = chain(row, result.master, result.centers)
    return {
        "Density, distance": f"{result.rho[row]:.4g}, {result.delta[row]:.4g}",
        "Way to its centre": written_chain(page.dataset, rows),
    }


method_page(
    PagePlan(
        method="dp",
        main=("r", "k", "n_clusters", "u", "halo", "kernel"),
        hidden=PICKED,
        tools=picks_in_force,
        pictures=pictures,
        insets=sorted_lambda,
        curves=("r", "k", "n_clusters"),
        heat_maps=(("r", "n_clusters"), ("r", "u"), ("k", "n_clusters")),
        steps=steps,
        on_auto=lambda page: {
            "u": len(page.result.centers) / page.dataset.size,
            "dc_percent": page.result.dc_percent,
        },
        details=masters,
    )
)
