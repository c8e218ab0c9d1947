"""The embedding, and methods under the automatic space, beside UMAP and EVoC.

The peers come from `pip install umap-learn evoc`, and the images from Debian's
dataset-fashion-mnist, or from the folder that FASHION_MNIST names.
"""

import gzip
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, within_memory
from peakscope.data.dataset import Dataset
from peakscope.methods.registry import method_named
from peakscope.methods.spaces import in_space

FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
WARM_UP_ROWS = 5000


def fashion() -> Dataset:
    def read(name: str, header: int) -> np.ndarray:
        files = (FASHION / f"{part}-{name}-ubyte.gz" for part in ("train", "t10k"))
        contents = (gzip.decompress(file.read_bytes())[header:] for file in files)
        return np.frombuffer(b"".join(contents), np.uint8)

    return Dataset(read("images-idx3", 16).reshape(-1, 784).astype(float), read("labels-idx1", 8))


def blobs(size: int, features: int) -> Dataset:
    random = np.random.default_rng(0)
    y = random.integers(10, size=size)
    return Dataset(random.normal(size=(size, features)) + random.normal(0, 2, (10, features))[y], y)


def seconds(run: Callable[[Dataset], object], dataset: Dataset) -> float:
    """One run, after a warm-up on a few rows: the peers are too slow to repeat."""
    run(Dataset(dataset.X[:WARM_UP_ROWS]))
    start = time.perf_counter()
    run(dataset)
    return time.perf_counter() - start


def ours(key: str) -> Callable[[Dataset], object]:
    return lambda dataset: method_named(key).run(dataset, space="auto")


def umap_pipeline(dataset: Dataset) -> object:
    from sklearn.cluster import HDBSCAN
    from sklearn.decomposition import PCA
    from umap import UMAP

    mapped = UMAP().fit_transform(PCA(50).fit_transform(dataset.X))
    return HDBSCAN(min_cluster_size=dataset.size // 100, min_samples=10, copy=True).fit(mapped)


def evoc(dataset: Dataset) -> object:
    from evoc import EVoC

    return EVoC().fit_predict(dataset.X.astype(np.float32))


def neighbour_accuracy(dataset: Dataset) -> float:
    """How well 10 neighbours on the map classify held-out rows."""
    from sklearn.model_selection import cross_val_score
    from sklearn.neighbors import KNeighborsClassifier

    mapped = in_space(dataset, "embedding").X
    return float(cross_val_score(KNeighborsClassifier(10), mapped, dataset.y).mean())


def _a_million_rows() -> None:
    ours("dp")(blobs(1_000_000, 32))


def rows() -> Iterator[Row]:
    images = fashion()
    work = f"Embedding and DP, Fashion-MNIST (10-NN accuracy {neighbour_accuracy(images):.3f})"
    theirs = seconds(umap_pipeline, images)
    yield Row(work, "PCA, UMAP, HDBSCAN", theirs, seconds(ours("dp"), images), 5)
    table = blobs(200_000, 20)
    theirs = seconds(evoc, table)
    for key in ("dp", "smmp", "spectral"):
        work = f"{method_named(key).title}, automatic space, 200,000 × 20"
        yield Row(work, "EVoC", theirs, seconds(ours(key), table), 2)
    tenth, whole = (seconds(ours("dp"), blobs(size, 32)) for size in (100_000, 1_000_000))
    work = "Embedding and DP, 1,000,000 × 32"
    yield Row(work, "15 times ours on 100,000", 15 * tenth, whole, 1)
    yield within_memory(work, _a_million_rows, 3)
