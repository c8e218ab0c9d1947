"""LGC beside LabelSpreading and graphlearning, and how good its defaults are."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.semi_supervised import LabelSpreading

from benchmarks import graph_inputs
from benchmarks.timing import Row, best_time, fastest, print_table
from peakscope import LGC
from peakscope.data.dataset import Dataset
from peakscope.methods.lgc.method import METHOD
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import remembering


def three_a_class(y: Ints, seed: int = 0) -> Ints:
    random, shown = np.random.default_rng(seed), np.full(len(y), -1)
    for label in range(y.max() + 1):
        shown[random.permutation(np.flatnonzero(y == label))[:3]] = label
    return shown


def label_spreading(X: Floats, shown: Ints) -> Ints:
    model = LabelSpreading(kernel="knn", n_neighbors=10, alpha=0.99, max_iter=1000, n_jobs=-1)
    with warnings.catch_warnings(action="ignore"):
        return np.asarray(model.fit(X, shown).transduction_)


def random_walk(X: Floats, shown: Ints) -> Ints:
    """graphlearning is handed exact neighbours; its own are approximate in many dimensions."""
    import graphlearning

    distance, index = NearestNeighbors(n_neighbors=11, n_jobs=-1).fit(X).kneighbors(X)
    W = graphlearning.weightmatrix.knn(None, 10, knn_data=(index, distance))
    given = np.flatnonzero(shown >= 0)
    return np.asarray(graphlearning.ssl.randomwalk(W, alpha=0.99).fit_predict(given, shown[given]))


def alpha_curve(dataset: Dataset) -> None:
    with remembering():
        alphas = METHOD.number("alpha").steps(dataset, {}, 20)
        for _ in METHOD.run_many(dataset, [{"alpha": alpha, "k": 10} for alpha in alphas]):
            pass


def rows() -> Iterator[Row]:
    found, peers = [], {"LabelSpreading": label_spreading, "graphlearning": random_walk}
    for name, (X, y) in graph_inputs.inputs():
        shown = three_a_class(y)
        seconds, peer = fastest({by: partial(f, X, shown) for by, f in peers.items()})
        ours = best_time(partial(LGC(alpha=0.99, k=10).fit, X, shown))
        found.append(Row(f"LGC, {name}", peer, seconds, ours, 1))
        yield found[-1]
        curve = best_time(partial(alpha_curve, Dataset(X, np.where(shown < 0, np.nan, shown))))
        yield Row(f"LGC, 20 values of α, {name}", "three of our single fits", 3 * ours, curve, 1)
    yield graph_inputs.geometric_mean("LGC", found, 2)


def accuracy(classify: Callable[[Floats, Ints], Ints], X: Floats, y: Ints) -> float:
    draws = [three_a_class(y, seed) for seed in range(3)]
    return float(np.mean([(classify(X, at) == y)[(at < 0) & (y >= 0)].mean() for at in draws]))


def quality() -> Iterator[str]:
    return graph_inputs.quality(
        "LGC, 3 labels a class, 3 draws, accuracy",
        partial(accuracy, lambda X, shown: LGC().fit(X, shown).transduction_),
        "LabelSpreading, α = 0.99",
        partial(accuracy, label_spreading),
        0.92,
    )


if __name__ == "__main__":
    print_table(rows())
    print(*quality(), sep="\n")
