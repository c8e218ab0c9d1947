"""Density peaks as pages, commands and sweeps see it."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from peakscope.data.dataset import Dataset
from peakscope.geometry.metric import METRICS, MetricSpace
from peakscope.methods.contract import Method, Result
from peakscope.methods.dp import centres
from peakscope.methods.dp.stages import (
    DecisionGraph,
    cutoff_distance,
    decision_graph,
    default_k,
    default_r,
)
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Choice, Number, Rows, Settings, Switch
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.stages import stage

_CENTRE_SETTINGS = (("n_clusters",), ("u",), ("rho_min", "delta_min"), ("centers",))
"""The ways to choose centres. At most one may be used."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DensityPeaksResult(Result):
    """Label c belongs to row `centers[c]`.

    Attributes
    ----------
    space : the rows under the metric.
    rho, delta, master : a row's density; the distance to, and row of, its nearest denser point.
    ranking : all rows by falling λ = ρ·δ.
    centers : the centres' rows, by falling λ.
    dc : the cut-off distance.
    halo : which rows are less dense than their cluster's border; None unless asked for.
    """

    space: MetricSpace
    rho: Floats
    delta: Floats
    master: Ints
    ranking: Ints
    centers: Ints
    dc: float
    halo: Flags | None

    def columns(self) -> dict[str, NDArray[Any]]:
        halo = {} if self.halo is None else {"halo": self.halo}
        return {**halo, "rho": self.rho, "delta": self.delta}

    def density(self) -> Floats:
        return self.rho


def _scales(space: MetricSpace, settings: Settings) -> tuple[float, int]:
    k = min(settings.get("k") or default_k(space.size), max(1, space.size - 1))
    return settings.get("r") or default_r(space), k


def _graph(dataset: Dataset, settings: Settings) -> DecisionGraph:
    space, kernel = metric_space(dataset, settings), settings.get("kernel", "gaussian")
    r, k = _scales(space, settings)
    return decision_graph(space, kernel, k if kernel == "knn" else cutoff_distance(space, r))


def _centres(graph: DecisionGraph, settings: Settings) -> centres.Centres:
    if settings["centers"] is not None:
        return centres.picked_centres(graph, settings["centers"])
    if settings["rho_min"] is not None or settings["delta_min"] is not None:
        return centres.centres_above(graph, settings["rho_min"] or 0, settings["delta_min"] or 0)
    if settings["u"] is not None:
        return centres.top_centres(graph, centres.count_for_share(settings["u"], len(graph.rho)))
    return centres.top_centres(graph, settings["n_clusters"] or centres.clearest_gap(graph))


def _compute(dataset: Dataset, settings: Settings) -> DensityPeaksResult:
    given = [[name for name in way if settings[name] is not None] for way in _CENTRE_SETTINGS]
    if len(ways := [names[0] for names in given if names]) > 1:
        raise ValueError(f"{' and '.join(ways)} each choose the centres. Give only one of them.")
    space, graph = metric_space(dataset, settings), _graph(dataset, settings)
    r, k = _scales(space, settings)
    dc, chosen = cutoff_distance(space, r), _centres(graph, settings)
    labels, notes = centres.assign(graph, chosen), graph.notes + chosen.notes
    if settings["kernel"] == "knn" and (settings["k"] or 0) > k:
        notes += (f"k was lowered to {k:,}, as there are no more other points.",)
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
        halo=centres.find_halo(graph, labels, dc) if settings["halo"] else None,
    )


def _r_span(dataset: Dataset, settings: Settings) -> tuple[float, float]:
    r = default_r(metric_space(dataset, settings))
    return r / 20, min(1.0, 30 * r)


@stage
def _up_to_largest(values: Floats) -> tuple[float, float]:
    return 0.0, float(values.max())


METHOD = Method(
    key="dp",
    title="Density peaks",
    summary=(
        "A centre is a dense point that lies far from any denser one. Every other point joins "
        "the cluster of its nearest denser point."
    ),
    kinds=("points", "distances"),
    compute=_compute,
    estimator="DensityPeaks",
    exclusive=_CENTRE_SETTINGS,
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
            applies=lambda settings: settings.get("kernel") != "knn" or bool(settings.get("halo")),
        ),
        Choice(
            name="kernel",
            label="Density",
            effect=(
                "Gaussian weighs neighbours by their distance, cutoff counts those within d_c, "
                "and knn takes one over the mean distance to the k nearest."
            ),
            options=("gaussian", "cutoff", "knn"),
            default="gaussian",
        ),
        Number(
            name="k",
            label="Neighbours k",
            effect="How many neighbours the knn density averages over. More make it smoother.",
            span=lambda dataset, _: (1, max(1, min(dataset.size - 1, 200))),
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
            effect="How many of the points with the largest λ = ρ·δ become centres.",
            span=lambda dataset, _: (1, min(dataset.size, 100)),
            low=1,
            whole=True,
            scale="log",
        ),
        Number(
            name="u",
            label="Share of centres u",
            effect="The share of all points that become centres, those with the largest λ first.",
            span=lambda dataset, _: (1 / dataset.size, 1.0),
            low_open=True,
            high=1,
            scale="log",
        ),
        Number(
            name="rho_min",
            label="Least ρ of a centre",
            effect="Centres must be at least this dense. Raise it to rule out outliers.",
            span=lambda dataset, settings: _up_to_largest(_graph(dataset, settings).rho),
        ),
        Number(
            name="delta_min",
            label="Least δ of a centre",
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
