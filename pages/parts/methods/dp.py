"""Density peaks, from d_c to the halo."""

from dataclasses import replace
from functools import partial

import numpy as np

from pages.parts.figures.colourings import by_value, fading
from pages.parts.figures.figure import GREY, Figure, Markers, Segments
from pages.parts.methods.drawing import arrows, depths
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import Step
from peakscope.data.errors import counted
from peakscope.evaluation.drawing.palette import RAMP
from peakscope.evaluation.selection import file_row
from peakscope.methods.dp.method import DensityPeaksResult
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows

Page = ResultPage[DensityPeaksResult]

_DENSITY = {
    "gaussian": (r"\rho_i=\sum_j e^{-(d_{ij}/d_c)^2}", "Near points count most, far ones hardly."),
    "cutoff": (r"\rho_i=\#\{\,j : d_{ij}<d_c\}", "It counts the points within d_c."),
    "knn": (
        r"\rho_i=1\big/\operatorname{mean}_{j\in\mathrm{kNN}(i)}d_{ij}",
        "Only the k nearest count.",
    ),
}
_FRAMES = (0.1, 0.25, 0.45, 0.7, 1.0)
_FEWEST_STANDING_OUT, _MOST_STANDING_OUT = 3, 30
_MOST_OUTLINED = 500
_SHORT_OF_MASTER = 0.95  # Or the master's dot would hide the arrow's head.


def steps(page: Page) -> list[Step]:
    result, (formula, counting) = page.result, _DENSITY[page.settings["kernel"]]
    if page.settings["kernel"] != "knn":
        formula = rf"d_c=r\cdot\max d_{{ij}}\qquad {formula}"
        counting += f" The cut-off distance here is {result.dc:.3g}."
        border = "Two clusters border where their points lie within the cut-off."
    else:
        counting += f" Here k = {result.chosen['k']}."
        border = f"The border alone needs a cut-off, {result.dc:.3g}; this density does not."
    assignment = [
        Step(
            "Assignment",
            r"\mathrm{label}_i=\mathrm{label}_{\,\mathrm{master}(i)}",
            "Labels flow down the arrows from the centres. One pass, from dense to sparse, labels "
            "every point.",
            partial(_assignment, page, share),
            0.8 if share < 1 else 2.5,
        )
        for share in _FRAMES
    ]
    return [
        Step(
            "Density",
            formula,
            f"A point's density says how crowded it is around it. {counting}",
            partial(_density, page),
        ),
        Step(
            "Masters",
            r"\delta_i=\min_{j:\ \rho_j>\rho_i} d_{ij}",
            "Each point's arrow goes to its master, the nearest denser point; δ is the arrow's "
            "length. Only the top of a hill needs a long one.",
            partial(_masters, page),
        ),
        Step(
            "Decision graph",
            r"(\rho_i,\ \delta_i)",
            "The same points, by density and by that length. Most lie along the floor; point at "
            "one that stands out to find it in the data.",
            partial(_graph, page, False),
        ),
        Step(
            "Centres",
            r"\lambda_i=\rho_i\,\delta_i",
            _centres_words(page),
            partial(_graph, page, True),
        ),
        *assignment,
        Step(
            "Halo",
            r"\rho_i<\max_{\substack{a\in C,\ b\notin C\\ d_{ab}<d_c}}\tfrac12(\rho_a+\rho_b)",
            "Points less dense than their cluster's border with another are its halo, drawn faint. "
            f"They keep their label. {border}",
            partial(_halo, page),
        ),
    ]


def _centres_words(page: Page) -> str:
    settings, centres = page.settings, counted(len(page.result.centers), "centre")
    if settings["centers"] is not None:
        how = f"Here they were picked by hand, which gives {centres}."
    elif settings["rho_min"] is not None or settings["delta_min"] is not None:
        how = f"Here the least density and distance were set by hand, which gives {centres}."
    elif settings["n_clusters"] is not None or settings["u"] is not None:
        how = f"They rank by density × distance, up to the number that was set: {centres}."
    else:
        how = f"They rank by density × distance, and the automatic count gives {centres}."
    return f"Centres are both dense and far from anything denser. {how}"


def _density(page: Page) -> list[Figure]:
    result = page.result
    row = int(result.ranking[0]) if page.display.inspected is None else page.display.inspected
    reach, hint = _reach(page, row)
    colouring, hint = by_value(result.rho, "density"), f"{hint} · click a point to move there"
    return [page.scatter(reach, colouring=colouring, title="Density", hint=hint)]


def _reach(page: Page, row: int) -> tuple[Markers | Segments, str]:
    """What counts for a row's density: a circle where that is true, or else the points."""
    result, at, size = page.result, page.positions, page.dataset.size
    by_neighbours = page.settings["kernel"] == "knn"
    is_plane = at.true_to is page.space.dataset.X and result.space.metric == "euclidean"
    if is_plane and not by_neighbours:
        angles = np.linspace(0, 2 * np.pi, 65)
        x, y = at.x[row] + result.dc * np.cos(angles), at.y[row] + result.dc * np.sin(angles)
        circle = Segments(x[:-1], y[:-1], x[1:], y[1:], width=2, opacity=1, on_top=True)
        return circle, "the circle's radius is the cut-off"
    distances = result.space.between(np.full(size, row), np.arange(size))
    distances[row] = np.inf
    if by_neighbours:
        near, which = np.argsort(distances)[: result.chosen["k"]], "nearest to"
    else:
        near, which = np.flatnonzero(distances < result.dc), "within the cut-off of"
    drawn = near[sampled_rows(len(near), _MOST_OUTLINED)]
    some = "some of " if len(drawn) < len(near) else ""
    outlines = Markers(at.x[drawn], at.y[drawn], symbol="outline", radius=4)
    points = counted(len(near), "point")
    return outlines, f"outlined: {some}the {points} {which} row {file_row(page.dataset, row)}"


def _standing_out(page: Page) -> Ints:
    """The rows with the largest λ: about as many as there are centres."""
    count = np.clip(len(page.result.centers), _FEWEST_STANDING_OUT, _MOST_STANDING_OUT)
    return page.result.ranking[:count]


def _enlarged(page: Page, x: Floats, y: Floats) -> Markers:
    """Those rows in their density's colour, but with a rim, since the densest are the palest."""
    rows, codes = _standing_out(page), by_value(page.result.rho, "density").codes
    assert codes is not None
    return Markers(x[rows], y[rows], [RAMP[code] for code in codes[rows]], radius=5.5)


def _masters(page: Page) -> list[Figure]:
    result, at, tops = page.result, page.positions, _standing_out(page)
    lines, hint = arrows(at, result.master, result.ranking)
    tops = tops[result.master[tops] >= 0]
    x0, y0, x1, y1 = at.ends(tops, result.master[tops])
    ends = x0, y0, x0 + _SHORT_OF_MASTER * (x1 - x0), y0 + _SHORT_OF_MASTER * (y1 - y0)
    long = Segments(*ends, width=2.2, opacity=0.9, arrows=True, on_top=True)
    layers, colouring = (lines, long, _enlarged(page, at.x, at.y)), by_value(result.rho, "density")
    return [page.scatter(*layers, colouring=colouring, title="Masters", hint=hint)]


def _graph(page: Page, with_centres: bool) -> list[Figure]:
    result, at = page.result, page.positions
    colouring = GREY if with_centres else by_value(result.rho, "density")

    def marked(x: Floats, y: Floats) -> Markers:
        if with_centres:
            return page.markers(result.centers, x, y, numbered=True)
        return _enlarged(page, x, y)

    in_graph = marked(result.rho, result.delta)
    return [
        page.scatter(marked(at.x, at.y), colouring=colouring, title="Data"),
        page.decision_graph(result.rho, result.delta, in_graph, colouring=colouring, tool="zoom"),
    ]


def _assignment(page: Page, share: float) -> list[Figure]:
    result, at = page.result, page.positions
    depth = depths(result.master, result.centers)
    reached = np.where(depth <= np.quantile(depth, share), result.labels, -1)
    parent = result.master.copy()
    parent[result.centers] = -1
    lines, hint = arrows(at, parent, result.ranking)
    layers = replace(lines, opacity=0.3), page.markers(result.centers, at.x, at.y)
    return [page.scatter(*layers, colouring=replace(page.clusters, codes=reached), hint=hint)]


def _halo(page: Page) -> list[Figure]:
    halo, at = page.method.run(page.dataset, **page.settings | {"halo": True}).halo, page.positions
    assert halo is not None
    colouring, hint = (
        replace(page.clusters, opacity=fading(halo)),
        counted(int(halo.sum()), "halo point"),
    )
    return [
        page.scatter(page.markers(page.result.centers, at.x, at.y), colouring=colouring, hint=hint)
    ]
