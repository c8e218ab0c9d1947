"""Density peaks as pages, commands and sweeps see it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.dataset import Dataset
from peakscope.geometry.metric import METRICS, MetricSpace
from peakscope.methods.contract import Method, Result
from peakscope.methods.dp import centres
from peakscope.methods.dp.count import automatic_centres
from peakscope.methods.dp.stages import (
    USUAL_PERCENT,
    DecisionGraph,
    cutoff_distance,
    decision_graph,
    default_k,
    percent_within,
    r_for_percent,
)
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Choice, Number, Rows, Settings, Switch
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.stages import remembering, stage

_CENTRE_SETTINGS = (("n_clusters",), ("u",), ("rho_min", "delta_min"), ("centers",))
"""The ways to choose centres. At most one may be used."""
_CUTOFF_SETTINGS = ("r", "dc_percent")
_SLIDER_K, _SLIDER_COUNT = 200, 100
_SLIDER_NARROWER, _SLIDER_WIDER = 20, 30  # Times the usual r.
_SLIDER_PERCENTS = (0.05, 50.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class DensityPeaksResult(Result):
    """Label c belongs to row `centers[c]`.

    Attributes
    ----------
    space : the rows under the metric.
    rho, delta, master : a row's density; the distance to, and row of, its nearest denser point.
    ranking : all rows by falling λ = ρ·δ.
    centers : the centres' rows, by falling λ.
    dc, dc_percent : the cut-off distance, and the percentage of pairs that lie within it.
    halo : which rows are less dense than their cluster's border; None unless asked for.
    """

    space: MetricSpace
    rho: Floats
    delta: Floats
    master: Ints
    ranking: Ints
    centers: Ints
    dc: float
    dc_percent: float
    halo: Flags | None

    def columns(self) -> dict[str, NDArray[Any]]:
        halo = {} if self.halo is None else {"halo": self.halo}
        centre = np.zeros(len(self.labels), bool)
        centre[self.centers] = True
        return {**halo, "rho": self.rho, "delta": self.delta, "centre": centre}

    def density(self) -> Floats:
        return self.rho

    def repeating(self) -> Settings:
        if np.array_equal(self.centers, self.ranking[: len(self.centers)]):
            return self.chosen
        # A count would take in the lone rows that were passed over.
        scales = {name: value for name, value in self.chosen.items() if name != "n_clusters"}
        return scales | {"centers": self.centers.tolist()}


def _scales(space: MetricSpace, settings: Settings) -> tuple[float, int]:
    k = min(settings.get("k") or default_k(space.size), max(1, space.size - 1))
    return settings.get("r") or r_for_percent(space, settings.get("dc_percent") or USUAL_PERCENT), k


def _density(space: MetricSpace, settings: Settings) -> tuple[str, float]:
    """The kernel and its width: k for knn, else d_c."""
    kernel, (r, k) = settings.get("kernel", "gaussian"), _scales(space, settings)
    return kernel, k if kernel == "knn" else cutoff_distance(space, r)


def _graph(dataset: Dataset, settings: Settings) -> DecisionGraph:
    space = metric_space(dataset, settings)
    return decision_graph(space, *_density(space, settings))


def followed_picks(dataset: Dataset, before: Settings, after: Settings) -> tuple[int, ...]:
    """The centres picked under `before`, each moved to its cluster's peak under `after`.

    A peak is the largest λ, since a cluster's densest row may lie on a neighbour's slope.
    """
    with remembering():
        old, new = (_graph(*METHOD.inputs(dataset, settings)) for settings in (before, after))
        picks: tuple[int, ...] = tuple(before["centers"])
        if new is old:
            return picks
        return centres.peaks_of(new, centres.assign(old, centres.picked_centres(old, picks)))


def _centres(space: MetricSpace, graph: DecisionGraph, settings: Settings) -> centres.Centres:
    if settings["centers"] is not None:
        return centres.picked_centres(graph, settings["centers"])
    if settings["rho_min"] is not None or settings["delta_min"] is not None:
        return centres.centres_above(graph, settings["rho_min"] or 0, settings["delta_min"] or 0)
    if settings["u"] is not None:
        return centres.top_centres(graph, centres.count_for_share(settings["u"], len(graph.rho)))
    if settings["n_clusters"] is not None:
        return centres.top_centres(graph, settings["n_clusters"])
    return automatic_centres(space, graph, *_density(space, settings))


def _refuse_rivals(settings: Settings, ways: Iterable[tuple[str, ...]], what: str) -> None:
    given = [[name for name in way if settings[name] is not None] for way in ways]
    if len(used := [names[0] for names in given if names]) > 1:
        named = " and ".join(f"{METHOD.parameter(name).label} ({name})" for name in used)
        raise ValueError(f"{named} each choose {what}. Give only one of them.")


def _compute(dataset: Dataset, settings: Settings) -> DensityPeaksResult:
    _refuse_rivals(settings, _CENTRE_SETTINGS, "the centres")
    _refuse_rivals(settings, [(name,) for name in _CUTOFF_SETTINGS], "the cut-off")
    space, graph = metric_space(dataset, settings), _graph(dataset, settings)
    r, k = _scales(space, settings)
    dc, chosen = cutoff_distance(space, r), _centres(space, graph, settings)
    labels, notes = centres.assign(graph, chosen), graph.notes + chosen.notes
    if settings["kernel"] == "knn" and (settings["k"] or 0) > k:
        notes += (f"Neighbours k was lowered to {k:,}, as there are no more other points.",)
    return DensityPeaksResult(
        labels=labels,
        chosen={"r": r, "k": k, "n_clusters": len(chosen.rows)},
        notes=notes,
        space=space,
        rho=graph.rho,
        delta=graph.delta,
        master=graph.master,
        ranking=graph.ranking,
        centers=chosen.rows,
        dc=dc,
        dc_percent=percent_within(space, dc),
        halo=centres.find_halo(graph, labels, dc) if settings["halo"] else None,
    )


def _r_span(dataset: Dataset, settings: Settings) -> tuple[float, float]:
    r = r_for_percent(metric_space(dataset, settings), USUAL_PERCENT)
    return r / _SLIDER_NARROWER, min(1.0, _SLIDER_WIDER * r)


def _uses_cutoff(settings: Settings) -> bool:
    return settings.get("kernel") != "knn" or bool(settings.get("halo"))


@stage
def _up_to_largest(values: Floats) -> tuple[float, float]:
    return 0.0, float(values.max())


METHOD: Method[DensityPeaksResult] = Method(
    key="dp",
    title="Density peaks",
    use_when="Use it for clusters that each have one dense core, whatever their outline.",
    summary=(
        "A centre is a dense point that lies far from any denser one. Every other point joins "
        "the cluster of its nearest denser point."
    ),
    kinds=("points", "distances"),
    compute=_compute,
    relies_on="density",
    estimator="DensityPeaks",
    exclusive=_CENTRE_SETTINGS,
    follow_picks=lambda *given: {"centers": followed_picks(*given)},
    alternatives=(_CUTOFF_SETTINGS,),
    # An embedding leaves small clumps within each island, which a wider kernel smooths over.
    on_embedding={"dc_percent": 2 * USUAL_PERCENT},
    parameters=(
        Number(
            name="r",
            label="Cut-off r",
            effect=(
                "The reach of a point's density, as a share of the largest distance. "
                "Small values find many fine peaks; large values blur them into a few."
            ),
            span=_r_span,
            low_open=True,
            scale="log",
            applies=_uses_cutoff,
        ),
        Number(
            name="dc_percent",
            label="Cut-off, % of pairs",
            effect=(
                "The same reach, as the percentage of all pairs of points that lie within it. "
                "The paper advises 1 to 2."
            ),
            span=lambda *_: _SLIDER_PERCENTS,
            low_open=True,
            high=100,
            scale="log",
            applies=_uses_cutoff,
        ),
        Choice(
            name="kernel",
            label="Density",
            effect=(
                "A point's density can weigh its neighbours by their distance, count those within "
                "the cut-off, or be one over the mean distance to its k nearest."
            ),
            options=("gaussian", "cutoff", "knn"),
            titles={"cutoff": "Count in cut-off", "knn": "Nearest neighbours"},
            default="gaussian",
        ),
        Number(
            name="k",
            label="Neighbours k",
            effect="How many neighbours the density averages over. More make it smoother.",
            span=lambda dataset, _: (1, max(1, min(dataset.size - 1, _SLIDER_K))),
            low=1,
            whole=True,
            scale="log",
            applies=lambda settings: settings.get("kernel") == "knn",
        ),
        Choice(
            name="metric",
            label="Distance",
            effect="How the distance between two rows is measured. Cosine compares directions.",
            options=METRICS,
            default="euclidean",
        ),
        Number(
            name="n_clusters",
            label="Clusters",
            effect="How many points become centres, the densest and most isolated first.",
            span=lambda dataset, _: (1, min(dataset.size, _SLIDER_COUNT)),
            low=1,
            whole=True,
            scale="log",
        ),
        Number(
            name="u",
            label="Share of centres u",
            effect="The share of all points that become centres, the most isolated peaks first.",
            span=lambda dataset, _: (1 / dataset.size, 1.0),
            low_open=True,
            high=1,
            scale="log",
        ),
        Number(
            name="rho_min",
            label="Least density",
            effect="Centres must be at least this dense. Raise it to rule out outliers.",
            span=lambda dataset, settings: _up_to_largest(_graph(dataset, settings).rho),
        ),
        Number(
            name="delta_min",
            label="Least distance",
            effect="Centres must be at least this far from any denser point.",
            span=lambda dataset, settings: _up_to_largest(_graph(dataset, settings).delta),
        ),
        Rows(
            name="centers",
            label="Centres",
            effect="The rows that are centres. The densest point is always one as well.",
        ),
        Switch(
            name="halo",
            label="Halo",
            effect="Flags the points that are less dense than their cluster's border with another.",
            default=False,
        ),
    ),
)
