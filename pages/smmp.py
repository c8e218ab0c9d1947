"""SMMP: the scatter, its decision graph, and the two curves that choose k and the count."""

from pages.parts.figures.figure import Figure
from pages.parts.methods.drawing import chain, written_chain
from pages.parts.methods.smmp import peaks_against_k, stability, steps
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.tabs.method_page import method_page
from peakscope.data.errors import counted
from peakscope.methods.smmp.method import SMMPResult

Page = ResultPage[SMMPResult]


def pictures(page: Page) -> list[Figure]:
    result, at, row = page.result, page.positions, page.display.inspected
    parents = [] if row is None else [at.path(chain(row, result.parent, result.peaks))]
    peaks = page.markers(page.lit(result.peaks), at.x, at.y, radius=4.5)
    return [
        page.scatter(*parents, peaks, hint=f"from {counted(len(result.peaks), 'density peak')}"),
        page.decision_graph(
            result.rho,
            result.delta,
            page.markers(result.peaks, result.rho, result.delta, radius=4.5),
            hint="peaks are marked · drag to find points",
        ),
    ]


def parents(page: Page, row: int) -> dict[str, str]:
    result = page.result
    rows = chain(row, result.parent, result.peaks)
    return {
        "Density, typicality": f"{result.rho[row]:.4g}, {result.theta[row]:.3g}",
        "Parents up to the peak": written_chain(page.dataset, rows),
    }


method_page(
    PagePlan(
        method="smmp",
        main=("k", "eta", "n_clusters"),
        pictures=pictures,
        insets=lambda page: [peaks_against_k(page), stability(page)],
        curves=("k",),
        heat_maps=(("k", "eta"), ("k", "n_clusters")),
        steps=steps,
        details=parents,
    )
)
