"""How good results are with no tuning, how honest the verdict is, and how fast `suggest` is.

Scores are given for all sets and for each half (alternate sets by name), to show how much they
depend on the choice of sets. Noise rows are left out of the scores.
"""

import gzip
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import make_blobs

from benchmarks.graph_inputs import PUBLIC, suite_in
from benchmarks.suggest_data import structureless
from benchmarks.timing import Row, best_time, compare, print_table, within_memory
from peakscope import load, suggest
from peakscope.data.dataset import Dataset
from peakscope.evaluation.matching import agreement
from peakscope.evaluation.suggest.suggestions import suggestions
from peakscope.evaluation.suggest.usefulness import is_useful
from peakscope.evaluation.suggest.verdict import has_no_groups
from peakscope.methods.registry import method_named
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import remembering

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist.
_IMAGES_HEADER, _LABELS_HEADER = 16, 8
_LGC_DRAWS, _LGC_LABELS = 3, 3

Task = tuple[str, Callable[[Dataset], float], float]


def _ari(dataset: Dataset, labels: Ints) -> float:
    known = dataset.classes
    assert known is not None
    return agreement(known[known >= 0], labels[known >= 0])


def _suggested(dataset: Dataset) -> float:
    return _ari(dataset, suggest(dataset.X)[0].labels_)


def _first_picture(key: str, dataset: Dataset) -> float:
    return _ari(dataset, method_named(key).run(dataset, space="auto").labels)


def _told_the_count(space: str, dataset: Dataset) -> float:
    count = len(dataset.class_names)
    return _ari(
        dataset, method_named("spectral").run(dataset, n_clusters=count, space=space).labels
    )


def _from_few_labels(space: str, dataset: Dataset) -> float:
    known, accuracies = dataset.classes, []
    assert known is not None
    for seed in range(_LGC_DRAWS):
        settings = {"labels_per_class": _LGC_LABELS, "seed": seed, "space": space}
        result = method_named("lgc").run(dataset, **settings)
        hidden = known >= 0
        hidden[result.shown_rows()] = False
        accuracies.append(np.mean(result.labels[hidden] == known[hidden]))
    return float(np.mean(accuracies))


ON_REAL: Sequence[Task] = (
    ("`suggest(X)[0]`, ARI", _suggested, 0.60),
    ("DP's first picture, ARI", partial(_first_picture, "dp"), 0.53),
    ("SMMP's first picture, ARI", partial(_first_picture, "smmp"), 0.53),
    ("Spectral's first picture, ARI", partial(_first_picture, "spectral"), 0.53),
    ("Spectral's page, told the count, ARI", partial(_told_the_count, "auto"), 0.63),
    ("LGC's page, 3 labels a class, accuracy", partial(_from_few_labels, "auto"), 0.82),
)
ON_SUITES: Sequence[Task] = (
    ("`suggest(X)[0]`, ARI", _suggested, 0.80),
    ("Spectral, told the count, ARI", partial(_told_the_count, "features"), 0.80),
    ("LGC, 3 labels a class, accuracy", partial(_from_few_labels, "features"), 0.915),
)


def quality() -> Iterator[str]:
    if not PUBLIC.is_dir():
        return
    real = [load(path) for path in sorted((PUBLIC / "real").iterdir())]
    both = suite_in(PUBLIC / "suite") | suite_in(PUBLIC / "suite_b")
    suites = [Dataset(X, np.where(y < 0, np.nan, y)) for _, (X, y) in sorted(both.items())]
    yield f"\n| quality | sets | all | first half | second half | target |\n{'|---' * 6}|"
    yield from _scores("real", real, ON_REAL)
    yield from _scores("suite", suites, ON_SUITES)
    flat = [each for each in suites if each.X.shape[1] <= 3]
    for name, sets, target in (
        ("structureless", map(Dataset, structureless()), "≥ 0.9"),
        ("2-D and 3-D suite", flat, "≤ 0.1"),
        ("real", real, ""),
    ):
        yield _line('Share judged "none"', name, list(map(has_no_groups, sets)), target)
    yield from _tables()


def _scores(name: str, sets: Sequence[Dataset], tasks: Sequence[Task]) -> Iterator[str]:
    scores = []
    for dataset in sets:
        with remembering():  # The tasks share spaces, neighbours and eigenvectors.
            scores.append([score(dataset) for _, score, _ in tasks])
    for (work, _, target), column in zip(tasks, zip(*scores, strict=True), strict=True):
        yield _line(work, name, column, str(target))


def _line(work: str, name: str, scores: Sequence[float], target: str) -> str:
    means = " | ".join(f"{np.mean(part):.3f}" for part in (scores, scores[::2], scores[1::2]))
    return f"| {work} | {len(scores)} {name} | {means} | {target} |"


def _tables() -> Iterator[str]:
    yield f"\n| table | best suggestion | verdict | largest | smallest | useful? |\n{'|---' * 6}|"
    for path in sorted((PUBLIC / "tables").iterdir()):
        dataset = load(path)
        best = suggestions(dataset)[0]
        shares = np.bincount(best.labels) / dataset.size
        sizes = f"{shares.max():.0%} | {shares.min():.0%}"
        useful = "yes" if is_useful(dataset.X, best.labels) else "no"
        yield f"| {path.name} | {best.title} | {best.evidence} | {sizes} | {useful} |"


def fashion() -> tuple[Floats, Ints]:
    def read(kind: str, header: int) -> Ints:
        files = (FASHION / f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k"))
        parts = [gzip.decompress(file.read_bytes())[header:] for file in files]
        return np.frombuffer(b"".join(parts), np.uint8).astype(np.int64)

    labels = read("labels-idx1", _LABELS_HEADER)
    return read("images-idx3", _IMAGES_HEADER).reshape(len(labels), -1) / 255, labels


def _blobs(size: int) -> Floats:
    X: Floats = make_blobs(size, 32, centers=12, cluster_std=4, random_state=0)[0]
    return X


def _on_a_million() -> None:
    suggest(_blobs(1_000_000))


def _beside_evoc() -> Row:
    from evoc import EVoC

    X, y = fashion()
    single = X.astype(np.float32)
    work = f"`suggest`, Fashion-MNIST 70,000 × 784 (ARI {agreement(y, suggest(X)[0].labels_):.2f})"
    return compare(work, "EVoC", lambda: EVoC().fit_predict(single), lambda: suggest(X), 2)


def rows() -> Iterator[Row]:
    if FASHION.is_dir():
        yield _beside_evoc()
    small, large = (best_time(partial(suggest, _blobs(size)), 1) for size in (100_000, 1_000_000))
    yield Row("`suggest`, 1,000,000 × 32", "15 × its time on 100,000", 15 * small, large, 1)
    yield within_memory("`suggest`, 1,000,000 × 32", _on_a_million, 3)


if __name__ == "__main__":
    print_table(rows())
    print(*quality(), sep="\n")
