"""Spectral clustering beside scikit-learn's solvers, and how good its defaults are."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

from benchmarks import graph_inputs
from benchmarks.timing import Row, best_time, fastest, print_table
from peakscope import FeedbackSpectral, Spectral
from peakscope.runtime.arrays import Floats, Ints


def peer_labels(X: Floats, count: int, solver: str = "arpack") -> Ints:
    model = SpectralClustering(
        count, affinity="nearest_neighbors", eigen_solver=solver, random_state=0
    )
    with warnings.catch_warnings(action="ignore"):
        return np.asarray(model.fit_predict(X))


def rows() -> Iterator[Row]:
    found = []
    for name, (X, y) in graph_inputs.inputs():
        count = int(y.max()) + 1
        # arpack factorises the graph, which takes minutes on 100,000 points in three dimensions.
        solvers = ("amg",) if X.shape[1] == 3 else ("arpack", "amg")
        seconds, solver = fastest({s: partial(peer_labels, X, count, s) for s in solvers})
        ours = best_time(partial(Spectral(count).fit, X))
        found.append(Row(f"Spectral, {name}", f"scikit-learn, {solver}", seconds, ours, 2))
        yield found[-1]
    yield graph_inputs.geometric_mean("Spectral", found, 3)
    genes = np.random.default_rng(0).integers(3, size=(300, 9446))
    ours = best_time(partial(FeedbackSpectral().fit, genes, np.arange(300) < 20))
    yield Row("Feedback spectral, 100 trials, 300 × 9,446", "the time limit", 1, ours, 1)


def quality() -> Iterator[str]:
    def agreement(y: Ints, labels: Ints) -> float:
        return float(adjusted_rand_score(y[y >= 0], labels[y >= 0]))

    return graph_inputs.quality(
        "Spectral with the true count, ARI",
        lambda X, y: agreement(y, Spectral(int(y.max()) + 1).fit_predict(X)),
        "scikit-learn",
        lambda X, y: agreement(y, peer_labels(X, int(y.max()) + 1)),
        0.82,
    )


if __name__ == "__main__":
    print_table(rows())
    print(*quality(), sep="\n")
