"""SMMP, from the choice of k to the stable cut."""

from dataclasses import replace

import numpy as np

from pages.parts.figures.charts import series
from pages.parts.figures.colourings import by_value
from pages.parts.figures.figure import Axis, Colouring, Figure, Line, Markers, Rule, Segments
from pages.parts.methods.drawing import arrows
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import Step
from peakscope.data.errors import counted
from peakscope.evaluation.drawing.palette import CLUSTERS
from peakscope.methods.smmp.method import SMMPResult

Page = ResultPage[SMMPResult]

_MOST_BARS = 40
_MOST_LEAVES = 200


def steps(page: Page) -> list[Step]:
    result, at = page.result, page.positions
    parts = Colouring(result.sub_labels, CLUSTERS)
    peaks = Markers(at.x[result.peaks[:400]], at.y[result.peaks[:400]], radius=3.5)
    of_parts = counted(len(result.peaks), "sub-cluster")

    def trees() -> list[Figure]:
        lines, hint = arrows(at, result.parent)
        return [
            page.scatter(
                replace(lines, opacity=0.35), peaks, colouring=parts, title=of_parts, hint=hint
            )
        ]

    def links() -> list[Figure]:
        ends, messages = result.links.ends[:15_000], result.links.messages[:15_000]
        lines = Segments(
            *at.ends(*ends.T), width=3, opacity=1, strength=0.3 + 0.7 * messages, on_top=True
        )
        return [
            page.scatter(
                lines, colouring=parts, title=counted(len(result.links.ends), "border link")
            )
        ]

    return [
        Step(
            "Choosing k",
            r"\rho_i(k)=k\Big/\sum_{j\in k\text{-list}(i)}d_{ij}",
            f"A peak has no denser point among its k nearest. {_choice_of_k(page)}",
            lambda: [
                page.scatter(
                    peaks, colouring=by_value(result.rho, "density"), title="Density and peaks"
                ),
                peaks_against_k(page),
            ],
        ),
        Step(
            "Sub-clusters",
            r"\mathrm{parent}(i)=\operatorname*{argmin}_{j\in k\text{-list}(i),\ "
            r"\rho_j>\rho_i}d_{ij}",
            "Every other point follows its nearest denser neighbour uphill. Each peak gathers a "
            "sub-cluster, and one cluster may have many.",
            trees,
        ),
        Step(
            "Representativeness",
            r"\theta_i=\theta_{\mathrm{parent}(i)}\,\frac{\rho_i}{\rho_{\mathrm{parent}(i)}}",
            "θ is 1 at a peak and falls with density on the way down. It says how typical a point "
            "is of its sub-cluster, whether that is dense or sparse.",
            lambda: [
                page.scatter(
                    peaks,
                    colouring=by_value(result.theta, "typicality"),
                    title="Representativeness",
                )
            ],
        ),
        Step(
            "Border links",
            r"\mathrm{message}(i,j)=\tfrac12(\theta_i+\theta_j)",
            "Mutual neighbours in different sub-clusters are linked. A link between typical points "
            "is strong evidence that there is no valley between the two.",
            links,
        ),
        Step(
            "Dendrogram",
            r"\mathrm{sim}=\frac1m\sum_{t=1}^{m}\mathrm{message}_{(t)}\qquad "
            r"m=\lceil\eta\cdot\text{edge count}\rceil",
            "Two sub-clusters are as similar as their m strongest links. The most similar merge "
            "first; groups with no link between them meet only at the top.",
            lambda: [
                page.scatter(peaks, colouring=parts, title=of_parts),
                _dendrogram(page, False),
            ],
        ),
        Step(
            "Stable cut",
            r"\operatorname*{argmax}_t\ (h_t-h_{t-1})",
            _choice_of_count(page),
            lambda: [page.scatter(), _dendrogram(page, True)],
        ),
    ]


def _choice_of_k(page: Page) -> str:
    sweep, used = page.result.sweep, page.result.chosen["k"]
    votes = np.bincount(sweep.peak_counts)
    if votes.max() > 1:
        words = (
            f"Of the {len(sweep.tried)} values of k that were tried, {votes.max()} give "
            f"{counted(int(votes.argmax()), 'peak')}, and no number has more of them. "
            f"Their mean is k = {sweep.k}."
        )
    else:
        words = (
            "No two values of k give the same number of peaks here, so the rule falls back on the "
            f"one with the fewest, k = {sweep.k}."
        )
    if page.settings["k"] is None:
        return words
    return f"{words} What is shown has k = {used}, which was set by hand."


def _choice_of_count(page: Page) -> str:
    stable, used = page.result.hierarchy.most_stable, page.result.chosen["n_clusters"]
    words = f"The rule cuts where nothing merges for longest: at {counted(stable, 'cluster')} here."
    if page.settings["n_clusters"] is None:
        return words
    return f"{words} The count was set by hand, and the cut that is shown gives {used:,}."


def peaks_against_k(page: Page) -> Figure:
    sweep, k = page.result.sweep, page.value("k")
    return series(
        "peaks-against-k",
        "Peaks against k",
        Axis("k", whole=True),
        Axis("peaks", "log"),
        Line(sweep.tried, sweep.peak_counts),
        Rule("x", k, str(k)),
        on_pick=lambda k: page.change(k=k),
    )


def stability(page: Page) -> Figure:
    hierarchy, count = page.result.hierarchy, page.result.chosen["n_clusters"]
    nearest = np.sort(np.argsort(np.abs(hierarchy.counts - count), kind="stable")[:_MOST_BARS])
    return series(
        "stability",
        "Stability of each count",
        Axis("clusters", whole=True),
        Axis("width of interval"),
        Line(hierarchy.counts[nearest], hierarchy.stability[nearest], style="bars"),
        Rule("x", count, str(count)),
        on_pick=lambda count: page.change(n_clusters=count),
    )


def _dendrogram(page: Page, cut: bool) -> Figure:
    result = page.result
    linkage, leaves = result.hierarchy.linkage, len(result.peaks)
    # A merge's members lie side by side: hand out room from the root down.
    sizes = np.r_[np.ones(leaves), linkage[:, 3]]
    start = np.zeros(len(sizes))
    children = linkage[:, :2].astype(int)
    for merge, (left, right) in reversed(list(enumerate(children))):
        start[left], start[right] = start[leaves + merge], start[leaves + merge] + sizes[left]
    x, height = start + sizes / 2, np.r_[np.zeros(leaves), linkage[:, 2]]
    (left, right), top = children.T, linkage[:, 2]
    brackets = Segments(
        np.r_[x[left], x[right], x[left]],
        np.r_[height[left], height[right], top],
        np.r_[x[left], x[right], x[right]],
        np.r_[top, top, top],
        width=1.5,
        opacity=0.8,
    )
    palette, codes = (
        (page.clusters.palette, result.labels[result.peaks]) if cut else (CLUSTERS, range(leaves))
    )
    shown = min(leaves, _MOST_LEAVES)
    colours = [palette[code % len(palette)] for code in codes[:shown]]
    layers: list[Segments | Markers | Rule] = [
        brackets,
        Markers(x[:shown], np.zeros(shown), colours, radius=4),
    ]
    if cut:
        done = leaves - result.chosen["n_clusters"]
        layers.append(Rule("y", float(np.r_[0, top, 1][done : done + 2].mean()), page.headline))
    up = Axis("1 − similarity", limits=(-0.04, 1.04))
    return Figure(key="dendrogram", title="Dendrogram", x=Axis(bare=True), y=up, layers=layers)
