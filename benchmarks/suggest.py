"""How well `suggest` does with no labels and no count: python -m benchmarks.suggest [SUITE].

SUITE is a folder of NAME.data.gz and NAME.labels0.gz files from Gagolewski's benchmark suite for
clustering algorithms. Generated data is always measured. Noise rows are left out of the scores.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

from benchmarks.suggest_data import Scene, scenes
from peakscope import SMMP, suggest


def suite_in(folder: Path) -> dict[str, Scene]:
    names = sorted(path.name.removesuffix(".data.gz") for path in folder.glob("*.data.gz"))
    return {
        name: (
            np.loadtxt(folder / f"{name}.data.gz"),
            np.loadtxt(folder / f"{name}.labels0.gz", dtype=int) - 1,
        )
        for name in names
    }


def measure(title: str, sets: dict[str, Scene]) -> None:
    print(f"\n| {title} | rows | suggested | ARI | SMMP | HDBSCAN | seconds |\n{'|---' * 7}|")
    rows = []
    for name, (X, y) in sets.items():
        start = time.perf_counter()
        best = suggest(X)[0]
        seconds = time.perf_counter() - start
        found = (best.labels_, SMMP().fit_predict(X), HDBSCAN(copy=True).fit_predict(X))
        rows.append([*(adjusted_rand_score(y[y >= 0], at[y >= 0]) for at in found), seconds])
        print(f"| {name} | {len(X):,} | {best!r} | {_cells(rows[-1])} |", flush=True)
    print(f"| mean | | | {_cells(np.mean(rows, axis=0).tolist())} |")


def _cells(numbers: list[float]) -> str:
    return " | ".join(f"{number:.3f}" for number in numbers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", type=Path)
    if folder := parser.parse_args().suite:
        measure("suite", suite_in(folder))
    measure("generated", scenes())
