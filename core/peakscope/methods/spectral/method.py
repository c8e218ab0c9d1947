"""Spectral clustering's parameters and result."""

from dataclasses import dataclass

from peakscope.data.dataset import Dataset
from peakscope.methods.contract import Method
from peakscope.methods.graph_settings import (
    GRAPH_PARAMETERS,
    GRAPH_SWEEP_LIMITS,
    GraphResult,
    graph_for,
)
from peakscope.methods.parameters import Number, Settings
from peakscope.methods.spectral.stages import clearest_count, cluster, spectrum_for
from peakscope.runtime.arrays import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class SpectralResult(GraphResult):
    """
    Attributes
    ----------
    eigenvalues : the smallest of I − S, ascending: one for each cluster and at least two more.
    embedding : (n, count); the eigenvectors, their rows scaled to unit length.
    """

    n_clusters: int
    eigenvalues: Floats
    embedding: Floats


def count_span(dataset: Dataset, _: Settings) -> tuple[float, float]:
    return 1, max(2, min(dataset.size, 100 if dataset.size <= 200_000 else 40))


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
    return SpectralResult(
        labels=clustering.labels,
        chosen=chosen,
        notes=notes + clustering.notes,
        graph=graph,
        n_clusters=clustering.n_clusters,
        eigenvalues=spectrum.values,
        embedding=clustering.embedding,
    )


METHOD = Method(
    key="spectral",
    title="Spectral clustering",
    summary="Joins each point to its neighbours and cuts that graph where it is weakest, by "
    "running k-means on the graph's smoothest eigenvectors. It follows clusters of any shape.",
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
    estimator="Spectral",
    sweep_limits=GRAPH_SWEEP_LIMITS,
)
