"""Spectral clustering's parameters and result."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.geometry.metric import MetricSpace
from peakscope.methods.contract import Method
from peakscope.methods.graph_settings import (
    GRAPH_PARAMETERS,
    GRAPH_SWEEP_LIMITS,
    GraphResult,
    graph_for,
    joining_controls,
)
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Number, Settings
from peakscope.methods.spectral.count import clearest_count
from peakscope.methods.spectral.stages import (
    cluster,
    clustering_notes,
    spectrum_for,
)
from peakscope.runtime.arrays import Floats

_SLIDER_COUNT, _SLIDER_COUNT_ON_LARGE_DATA, _LARGE_SIZE = 100, 40, 200_000
# Eigenvalues below a floor count as zero. The low floor suits thin, well-parted shapes, and the
# high one blobs that touch.
_FLOORS = np.array([[1e-4], [1e-2]])


@dataclass(frozen=True, eq=False, kw_only=True)
class SpectralResult(GraphResult):
    """
    Attributes
    ----------
    space : all rows under the metric, copies too.
    eigenvalues : the smallest of I − S, ascending: one for each cluster and at least two more.
    embedding : (n, count); the eigenvectors, their rows scaled to unit length.
    """

    space: MetricSpace
    n_clusters: int
    eigenvalues: Floats
    embedding: Floats

    def count_clarity(self) -> Mapping[int, float]:
        """The relative rise after each of the eigenvalues that were found."""
        rises = (np.diff(self.eigenvalues) / (self.eigenvalues[1:] + _FLOORS)).mean(axis=0)
        return dict(enumerate(rises[1:].tolist(), start=2))


def count_span(dataset: Dataset, _: Settings) -> tuple[float, float]:
    most = _SLIDER_COUNT if dataset.size <= _LARGE_SIZE else _SLIDER_COUNT_ON_LARGE_DATA
    return 1, max(2, min(dataset.size, most))


RANDOM_STATE = Number(
    name="random_state",
    label="Seed",
    effect="Seeds the random starts. A clear result does not change with it.",
    default=0,
    span=lambda *_: (0, 99),
    whole=True,
)


def _compute(dataset: Dataset, settings: Settings) -> SpectralResult:
    built = graph_for(dataset, settings)
    graph, chosen, notes = built.graph, dict(built.chosen), built.notes
    count = settings["n_clusters"]
    if count is None:
        chosen["n_clusters"] = count = clearest_count(graph)
    elif count > dataset.size:
        notes += (f"There cannot be {count} clusters: the number of rows is {dataset.size}.",)
        count = dataset.size
    spectrum = spectrum_for(graph, count)
    clustering = cluster(graph, spectrum, count, settings["random_state"])
    found, controls = clustering.n_clusters, joining_controls(settings)
    return SpectralResult(
        labels=clustering.labels,
        chosen=chosen,
        notes=notes + clustering_notes(graph, spectrum, count, found, controls),
        graph=graph,
        space=metric_space(dataset, settings),
        n_clusters=found,
        eigenvalues=spectrum.values,
        embedding=clustering.embedding,
    )


METHOD = Method(
    key="spectral",
    title="Spectral clustering",
    summary="Joins each point to its neighbours and cuts that graph where it is weakest, by "
    "running k-means on the graph's smoothest eigenvectors.",
    use_when="Use it for long or curved clusters that hang together, such as rings and spirals.",
    kinds=("points", "distances"),
    parameters=(
        Number(
            name="n_clusters",
            label="Clusters",
            effect="How many clusters to cut. Left unset, it comes from the eigenvalue gaps.",
            span=count_span,
            scale="log",
            low=1,
            whole=True,
        ),
        *GRAPH_PARAMETERS,
        RANDOM_STATE,
    ),
    compute=_compute,
    relies_on="graph",
    estimator="Spectral",
    sweep_limits=GRAPH_SWEEP_LIMITS,
)
