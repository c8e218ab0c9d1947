"""Density peaks, from d_c to the halo."""

from dataclasses import replace
from functools import partial

import numpy as np

from pages.parts.figures.colourings import by_value, fading
from pages.parts.figures.figure import GREY, Figure, Segments
from pages.parts.methods.drawing import arrows, depths
from pages.parts.shell.page import ResultPage
from pages.parts.shell.page_plan import Step
from peakscope.methods.dp.method import DensityPeaksResult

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


def steps(page: Page) -> list[Step]:
    result, (formula, counting) = page.result, _DENSITY[page.settings["kernel"]]
    if page.settings["kernel"] != "knn":
        formula = rf"d_c=r\cdot\max d_{{ij}}\qquad {formula}"
        counting += f" Here d_c = {result.dc:.3g}."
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
            "The same points, by density and by δ. Most lie along the floor; point at one that "
            "stands out to find it in the data.",
            partial(_graph, page, False),
        ),
        Step(
            "Centres",
            r"\lambda_i=\rho_i\,\delta_i",
            f"Centres are both dense and far from anything denser. There are {len(result.centers)} "
            "here; a high δ with a low ρ is an outlier.",
            partial(_graph, page, True),
        ),
        *assignment,
        Step(
            "Halo",
            r"\rho_i<\max_{\substack{a\in C,\ b\notin C\\ d_{ab}<d_c}}\tfrac12(\rho_a+\rho_b)",
            "Points less dense than their cluster's border with another are its halo, drawn faint. "
            "They keep their label. A cluster that touches no other has no halo.",
            partial(_halo, page),
        ),
    ]


def _density(page: Page) -> list[Figure]:
    result, at = page.result, page.positions
    row = int(result.ranking[0]) if page.display.inspected is None else page.display.inspected
    angles = np.linspace(0, 2 * np.pi, 65)
    x, y = at.x[row] + result.dc * np.cos(angles), at.y[row] + result.dc * np.sin(angles)
    # A circle is true only where the picture's distances are the data's.
    true_to_scale = page.dataset.X.shape[1] == 2 and page.settings["metric"] == "euclidean"
    circle, hint = [], ""
    if true_to_scale and page.settings["kernel"] != "knn":
        circle = [Segments(x[:-1], y[:-1], x[1:], y[1:], width=2, opacity=1, on_top=True)]
        hint = "the circle's radius is d_c · click a point to move it"
    return [page.scatter(*circle, colouring=by_value(result.rho, "ρ"), title="Density", hint=hint)]


def _masters(page: Page) -> list[Figure]:
    result = page.result
    lines, hint = arrows(page.positions, result.master, result.ranking)
    return [page.scatter(lines, colouring=by_value(result.rho, "ρ"), title="Masters", hint=hint)]


def _graph(page: Page, with_centres: bool) -> list[Figure]:
    result, at = page.result, page.positions
    colouring = GREY if with_centres else by_value(result.rho, "ρ")
    centres = result.centers if with_centres else result.centers[:0]
    in_graph = page.markers(centres, result.rho, result.delta, numbered=True)
    return [
        page.scatter(
            page.markers(centres, at.x, at.y, numbered=True), colouring=colouring, title="Data"
        ),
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
    colouring, hint = replace(page.clusters, opacity=fading(halo)), f"{halo.sum():,} halo points"
    return [
        page.scatter(page.markers(page.result.centers, at.x, at.y), colouring=colouring, hint=hint)
    ]
