"""How well `suggest` does with no labels and no count. Noise rows are left out of the scores."""

from collections.abc import Iterator

from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

from benchmarks import graph_inputs
from peakscope import suggest
from peakscope.runtime.arrays import Ints


def quality() -> Iterator[str]:
    def agreement(labels: Ints, y: Ints) -> float:
        return float(adjusted_rand_score(y[y >= 0], labels[y >= 0]))

    return graph_inputs.quality(
        "`suggest(X)[0]`, ARI",
        lambda X, y: agreement(suggest(X)[0].labels_, y),
        "HDBSCAN",
        lambda X, y: agreement(HDBSCAN(copy=True).fit_predict(X), y),
        0.80,
    )


if __name__ == "__main__":
    print(*quality(), sep="\n")
