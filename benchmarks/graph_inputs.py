"""The inputs and the quality rows that several benchmarks share."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from sklearn.datasets import make_blobs

from benchmarks.suggest_data import Scene, scenes
from benchmarks.timing import Row
from peakscope.runtime.arrays import Floats, Ints

PUBLIC = Path(__file__).resolve().parents[2] / "shared" / "data"
Score = Callable[[Floats, Ints], float]


def suite_in(folder: Path) -> dict[str, Scene]:
    names = sorted(path.name.removesuffix(".data.gz") for path in folder.glob("*.data.gz"))
    return {
        name: (
            np.loadtxt(folder / f"{name}.data.gz"),
            np.loadtxt(folder / f"{name}.labels0.gz", dtype=int) - 1,
        )
        for name in names
    }


def inputs() -> Iterator[tuple[str, Scene]]:
    if PUBLIC.is_dir():
        digits = np.loadtxt(PUBLIC / "large" / "optdigits.data", delimiter=",")
        yield "optdigits", (digits[:, :-1].copy(), digits[:, -1].astype(int))
        usps = loadmat(PUBLIC / "large" / "USPS.mat")
        yield "USPS", (usps["fea"].astype(float, "C"), usps["gnd"].ravel().astype(int) - 1)
        yield from suite_in(PUBLIC / "large").items()
    for width, count, spread in [(2, 2, 3), (2, 100, 0.2), (3, 2, 3), (3, 20, 1), (3, 100, 0.5)]:
        blobs = make_blobs(100_000, width, centers=count, cluster_std=spread, random_state=1)
        yield f"100,000 × {width}, {count} clusters", blobs
    yield "50,000 × 3, 6 clusters", make_blobs(50_000, 3, centers=6, random_state=1)


def geometric_mean(work: str, rows: list[Row], target: float) -> Row:
    theirs, ours = np.exp(np.log([(r.peer_seconds, r.our_seconds) for r in rows]).mean(axis=0))
    return Row(f"{work}, geometric mean", "the faster peer", theirs, ours, target)


def quality(work: str, ours: Score, peer: str, theirs: Score, target: float) -> Iterator[str]:
    """Lines of a table of mean scores. The target is for the public suite."""
    yield f"\n| quality | sets | {peer} | ours | target |\n{'|---' * 5}|"
    groups = {"generated": scenes(), "suite": suite_in(PUBLIC / "suite")}
    for name, sets in groups.items():
        if sets:
            means = np.mean([(theirs(X, y), ours(X, y)) for X, y in sets.values()], axis=0)
            goal = target if name == "suite" else ""
            yield f"| {work} | {len(sets)} {name} | {means[0]:.3f} | {means[1]:.4f} | {goal} |"
