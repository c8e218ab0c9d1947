"""SMDP beside one BLAS distance matrix plus scikit-learn's cross-validation."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.timing import Row, best_time, compare, print_table
from peakscope.data.dataset import Dataset
from peakscope.data.loading import load
from peakscope.methods.smdp.method import METHOD
from peakscope.runtime.arrays import Floats
from peakscope.runtime.stages import remembering

PEER = "BLAS + scikit-learn"
BAG_FILES = Path(__file__).resolve().parents[2] / "shared" / "data" / "bags"
STEPS = [step / 10 for step in range(1, 11)]
GRID = [{"r": r, "u": u} for r, u in product(STEPS, repeat=2)]


def peer_distances(dataset: Dataset) -> Floats:
    """Average Hausdorff, in slabs of whole bags where one matrix would not fit."""
    sizes = np.array([len(bag) for bag in dataset.bags or ()])
    starts = np.r_[0, sizes.cumsum()]
    sums = []
    for slab in np.array_split(np.arange(len(sizes)), len(dataset.X) ** 2 // 10**8 + 1):
        low, high = starts[slab[0]], starts[slab[-1] + 1]
        instances = euclidean_distances(dataset.X[low:high], dataset.X)
        nearest = np.minimum.reduceat(instances, starts[:-1], axis=1)
        sums.append(np.add.reduceat(nearest, starts[slab] - low))
    one_way = np.vstack(sums)
    return np.asarray((one_way + one_way.T) / (sizes[:, None] + sizes))


def peer_accuracy(
    dataset: Dataset, distances: Floats, r: float = 0.2, u: float = 0.6, classifier: str = "knn"
) -> float:
    rho = np.exp(-((distances / (r * distances.max())) ** 2)).sum(axis=1)
    delta = np.where(rho > rho[:, None], distances, distances.max()).min(axis=1)
    vectors = distances[:, np.argsort(-rho * delta)[: max(1, int(u * len(rho)))]]
    svm = make_pipeline(StandardScaler(), SVC(C=10))
    model = KNeighborsClassifier(3) if classifier == "knn" else svm
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
    return float(cross_val_score(model, vectors, dataset.classes, cv=folds).mean())


def whole_run(name: str, dataset: Dataset, classifier: str, target: float) -> Row:
    return compare(
        f"SMDP, distances and 10×10 folds, {classifier}, {name}",
        PEER,
        lambda: peer_accuracy(dataset, peer_distances(dataset), classifier=classifier),
        lambda: METHOD.run(dataset, classifier=classifier),
        target,
    )


def grid(name: str, dataset: Dataset) -> Row:
    """The peer is timed on the diagonal of the grid, a tenth of the cells."""

    def ours() -> None:
        with remembering():
            list(METHOD.run_many(dataset, GRID))

    distances = peer_distances(dataset)
    tenth = best_time(lambda: [peer_accuracy(dataset, distances, v, v) for v in STEPS], 1)
    work = f"SMDP, 10 × 10 grid of r and u, {name}"
    return Row(work, f"{PEER}, from a tenth of the cells", 10 * tenth, best_time(ours), 20)


def generated_bags(count: int) -> Dataset:
    random = np.random.default_rng(0)
    y, sizes = np.arange(count) % 2, random.integers(2, 9, count)
    X = random.normal(size=(sizes.sum(), 20))
    X[sizes.cumsum() - 1] += y[:, None]
    return Dataset(X, y, np.split(X, sizes.cumsum()[:-1]), kind="bags")


def rows() -> Iterator[Row]:
    for name in ("Musk2", "Elephant") if BAG_FILES.is_dir() else ():
        dataset = load(BAG_FILES / f"{name.lower()}+.mat")
        yield whole_run(name, dataset, "knn", 3)
        yield whole_run(name, dataset, "svm", 2)
        yield grid(name, dataset)
    yield whole_run("5,000 bags", generated_bags(5000), "knn", 2)


if __name__ == "__main__":
    print_table(rows())
