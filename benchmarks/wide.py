"""Every option, reader, export and command on inputs of several shapes, to find the worst gap.

Few of these have a peer. Work over a minute is where exact answers stop being worth their wait.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.csv
from sklearn.datasets import make_blobs

from benchmarks.smdp import generated_bags
from benchmarks.timing import Row, best_time, print_table
from peakscope import load
from peakscope.data.dataset import Dataset
from peakscope.data.export import export, export_table
from peakscope.data.samples import sample_path
from peakscope.geometry.embedding.projection import principal_components
from peakscope.methods.registry import method_named

PATIENCE = 60
DEFAULTS = (("dp", {}), ("smmp", {}), ("spectral", {"n_clusters": 12}), ("lgc", {}))
OPTIONS = (
    *(("dp", {"kernel": kernel}) for kernel in ("cutoff", "knn")),
    *(("dp", {"metric": metric}) for metric in ("manhattan", "cosine")),
    ("dp", {"halo": True}),
    ("spectral", {}),
    *(("spectral", {"n_clusters": 12, "graph": graph}) for graph in ("mutual", "epsilon")),
    ("spectral", {"n_clusters": 12, "metric": "cosine"}),
    *(("lgc", {"graph": graph}) for graph in ("mutual", "epsilon")),
)
FULL = (("spectral", {"n_clusters": 12, "graph": "full"}), ("lgc", {"graph": "full"}))
RUNS = {
    (5_000, 8): (*DEFAULTS, *FULL),
    (100_000, 2): OPTIONS,
    (20_000, 20): OPTIONS,
    (200_000, 20): DEFAULTS,
    (20_000, 784): DEFAULTS,
    (1_000_000, 2): DEFAULTS,
}


def _blobs(rows: int, columns: int) -> Dataset:
    return Dataset(
        *make_blobs(rows, columns, centers=12, cluster_std=1 + columns**0.3 / 2, random_state=7)
    )


def _once(work: str, run: Callable[[], object]) -> Row:
    start = time.perf_counter()
    run()
    return Row(work, "a minute", PATIENCE, time.perf_counter() - start, 1)


def _methods() -> Iterator[Row]:
    for (rows, columns), runs in RUNS.items():
        dataset, small = _blobs(rows, columns), _blobs(2000, columns)
        for key, settings in runs:
            method = method_named(key)
            method.run(small, **settings)
            options = "".join(f", {name} = {value}" for name, value in settings.items())
            yield _once(
                f"{rows:,} × {columns}: {key}{options}", partial(method.run, dataset, **settings)
            )
        yield _once(f"{rows:,} × {columns}: PCA", partial(principal_components, dataset.X))
    bags = generated_bags(5000)
    for distance in method_named("smdp").parameter("distance").options:
        yield _once(
            f"5,000 bags: smdp, {distance}",
            partial(method_named("smdp").run, bags, distance=distance),
        )


def _write(dataset: Dataset, path: Path) -> None:
    path.write_bytes(export(dataset, {}, path.suffix[1:]))


def _files(folder: Path) -> Iterator[Row]:
    file, values = folder / "large.csv", np.random.default_rng(0).normal(size=(10, 1_000_000))
    file.write_bytes(export_table({f"x{i}": column for i, column in enumerate(values)}))
    allowed = 1.5 * best_time(partial(pyarrow.csv.read_csv, file)) + 1
    yield Row(
        "load a 1,000,000 × 10 CSV",
        "1.5 × pyarrow + 1 s",
        allowed,
        best_time(partial(load, file)),
        1,
    )
    file.write_bytes(export_table({f"x{i}": column[:200_000] for i, column in enumerate(values)}))
    dataset = load(file)
    for form in ("csv", "mat", "xlsx"):
        saved = folder / f"saved.{form}"
        yield _once(f"200,000 × 10: write .{form}", partial(_write, dataset, saved))
        yield _once(f"200,000 × 10: load .{form}", partial(load, saved))


def _commands(folder: Path) -> Iterator[Row]:
    for key in ("dp", "smmp", "spectral", "lgc", "smdp"):
        file = sample_path("point_bags" if key == "smdp" else "peaks")
        words = [sys.executable, "-m", "peakscope", "cluster", file, "--method", key]
        run = partial(
            subprocess.run, [*words, "--out", folder / "out.csv"], check=True, capture_output=True
        )
        yield Row(
            f"`peakscope cluster --method {key}` on a sample",
            "a minute",
            PATIENCE,
            best_time(run, 2),
            1,
        )


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _files(Path(folder))
        yield from _commands(Path(folder))
    yield from _methods()


if __name__ == "__main__":
    print_table(rows())
