"""SMMP as pages, commands and sweeps see it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.dataset import Dataset
from peakscope.geometry.search.distinct import Distinct
from peakscope.methods.contract import Method, Result
from peakscope.methods.parameters import Number, Settings
from peakscope.methods.smmp.merging import (
    Hierarchy,
    Links,
    border_links,
    cut,
    merge_sub_clusters,
)
from peakscope.methods.smmp.stages import (
    SubClusters,
    Sweep,
    decision_masters,
    largest_k,
    scaled_points,
    sub_clusters,
    sweep_k,
)
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import stage

_LEAST_K = 2  # A point and one other. It stands for the k of a single distinct row too.


@dataclass(frozen=True, eq=False, kw_only=True)
class SMMPResult(Result):
    """Distances are those between the scaled features.

    Attributes
    ----------
    rho, theta : each row's density and representativeness.
    parent : the row that each row follows: −1 at a peak, and for a copy its first twin.
    peaks, sub_labels : the row at the peak of each sub-cluster, and each row's sub-cluster.
    links : the border links, as pairs of rows with their messages.
    hierarchy : the merges of sub-clusters, and the stability of each number of clusters.
    points, parts : the stages' own records, numbered by distinct point.
    """

    rho: Floats
    theta: Floats
    parent: Ints
    peaks: Ints
    sub_labels: Ints
    links: Links
    hierarchy: Hierarchy
    points: Distinct
    parts: SubClusters

    @cached_property
    def sweep(self) -> Sweep:
        """The number of peaks at each tried k. If k was given, this is computed on first use."""
        return sweep_k(self.points.space)

    @cached_property
    def delta(self) -> Floats:
        """Each row's distance to the nearest denser point, computed on first use."""
        return decision_masters(self.points, self.parts).delta

    def density(self) -> Floats:
        return self.rho

    def count_clarity(self) -> Mapping[int, float]:
        counts, widths = self.hierarchy.counts.tolist(), self.hierarchy.stability.tolist()
        return dict(zip(counts, widths, strict=True))

    def columns(self) -> dict[str, NDArray[Any]]:
        return {"sub_cluster": self.sub_labels, "rho": self.rho, "theta": self.theta}


@stage
def _by_row(points: Distinct, parts: SubClusters, links: Links) -> dict[str, Any]:
    parent = points.rows[points.inverse]
    parent[points.rows] = points.original_rows(parts.parent)
    return {
        "rho": parts.rho[points.inverse],
        "theta": parts.theta[points.inverse],
        "parent": parent,
        "peaks": points.rows[parts.peaks],
        "sub_labels": parts.labels[points.inverse],
        "links": Links(points.rows[links.ends], links.messages),
    }


@stage
def _labels(clusters: Ints, sub_labels: Ints) -> Ints:
    return np.take(clusters, sub_labels)


def _parts(dataset: Dataset, settings: Settings) -> tuple[Distinct, int, SubClusters]:
    points = scaled_points(dataset.X)
    k = min(settings.get("k") or sweep_k(points.space).k, points.space.size)
    return points, k, sub_clusters(points.space, k)


def _compute(dataset: Dataset, settings: Settings) -> SMMPResult:
    points, k, parts = _parts(dataset, settings)
    links = border_links(points.space, parts)
    hierarchy = merge_sub_clusters(parts, links, settings["eta"])
    asked = settings["n_clusters"] or hierarchy.most_stable
    count = min(max(asked, hierarchy.fewest), hierarchy.most)
    notes = []
    if (settings["k"] or 0) > k:
        notes.append(f"k was lowered to {k:,}, the number of distinct rows.")
    if asked > count:
        notes.append(
            f"{asked:,} clusters cannot be had: each needs a density peak, and k = {k:,} gives "
            f"only {count:,}. Lower k for more peaks."
        )
    if asked < count:
        notes.append(
            f"The number of clusters cannot go down to {asked:,}: the sub-clusters form "
            f"{count:,} groups with no link between them. Raise k to link more."
        )
    rows = _by_row(points, parts, links)
    return SMMPResult(
        labels=_labels(cut(hierarchy, count), rows["sub_labels"]),
        chosen={"k": max(k, _LEAST_K), "n_clusters": count},
        notes=tuple(notes),
        hierarchy=hierarchy,
        points=points,
        parts=parts,
        **rows,
    )


def _k_span(dataset: Dataset, settings: Settings) -> tuple[float, float]:
    size = scaled_points(dataset.X).space.size
    return 2, max(2, min(size, 2 * largest_k(size)))


METHOD = Method(
    key="smmp",
    title="SMMP",
    full_name="Stable-membership multi-peak clustering",
    use_when="Use it for clusters of any shape with valleys between them. It finds the count.",
    summary=(
        "Every local density peak gathers a sub-cluster. Sub-clusters that meet at a dense "
        "border merge, and the number of clusters that holds longest is kept."
    ),
    kinds=("points",),
    compute=_compute,
    relies_on="density",
    estimator="SMMP",
    parameters=(
        Number(
            name="k",
            label="Neighbours k",
            effect=(
                "The size of the neighbourhood that gives a point its density. "
                "Small values find many peaks; large values find few and link them more."
            ),
            span=_k_span,
            low=_LEAST_K,
            whole=True,
        ),
        Number(
            name="eta",
            label="Border share η",
            effect=(
                "How much of a sub-cluster's edge must touch another for the two to be similar. "
                "Larger values keep apart those joined by a thin bridge."
            ),
            default=0.1,
            span=lambda dataset, settings: (0.01, 1.0),
            low_open=True,
            high=1,
            scale="log",
        ),
        Number(
            name="n_clusters",
            label="Clusters",
            effect="Where the merging stops. There cannot be more clusters than peaks.",
            span=lambda dataset, settings: (1, len(_parts(dataset, settings)[2].peaks)),
            low=1,
            whole=True,
        ),
    ),
)
