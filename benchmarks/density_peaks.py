"""Density peaks beside pydpc, DADApy and one SciPy neighbour query."""

import io
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.spatial import cKDTree
from sklearn.datasets import make_blobs

from benchmarks.timing import Row, best_time, compare, print_table, within_memory
from peakscope import DensityPeaks
from peakscope.runtime.arrays import Floats

# DADApy needs NumPy 1, so uv gives it an environment of its own. The last line is its best time.
DADAPY = """
import io, sys, timeit, dadapy, numpy
X = numpy.load(io.BytesIO(sys.stdin.buffer.read()))
def run():
    data = dadapy.Data(X, maxk=30)
    data.compute_distances()
    data.set_id(X.shape[1])
    data.compute_density_kNN(30)
    data.compute_DecGraph()
print(min(timeit.repeat(run, number=1, repeat=2)))
"""


def blobs(n: int, d: int) -> Floats:
    X: Floats = make_blobs(n, d, centers=10, random_state=0)[0]
    return X


def pydpc_fit(X: Floats) -> None:
    from pydpc import Cluster

    model = Cluster(X, autoplot=False)
    model.assign(0, np.sort(model.delta)[-11])


def dadapy_time(X: Floats) -> float:
    np.save(data := io.BytesIO(), X)
    uv = [sys.executable, "-m", "uv", "run", "--quiet", "--no-project", "--isolated"]
    command = [*uv, "--with", "dadapy>=0.3.4", "python", "-c", DADAPY]
    done = subprocess.run(command, input=data.getvalue(), stdout=subprocess.PIPE, check=True)
    return float(done.stdout.split()[-1])


def fit_a_million() -> None:
    DensityPeaks(r=0.002).fit(blobs(1_000_000, 2))


def small_rows() -> Iterator[Row]:
    for n, d, target in [(10_000, 2, 100), (5620, 64, 10)]:
        X = blobs(n, d)
        ours = partial(DensityPeaks(n_clusters=10).fit, X)
        yield compare(f"DP, Gaussian, {n:,} × {d}", "pydpc", partial(pydpc_fit, X), ours, target)
    X = blobs(30_000, 2)
    seconds = best_time(partial(DensityPeaks(kernel="knn", k=30).fit, X))
    yield Row("DP, kNN density, 30,000 × 2", "DADApy", dadapy_time(X), seconds, 30)


def large_rows() -> Iterator[Row]:
    X, work = blobs(1_000_000, 2), "DP, Gaussian, 1,000,000 × 2"
    query = best_time(lambda: cKDTree(X).query(X, 10, workers=-1))
    for r in (None, 0.2, 0.002, 0.0002, 0.00002):
        seconds = best_time(partial(DensityPeaks(r=r).fit, X), repeats=2)
        yield Row(f"{work}, r = {r or 'default'}", "SciPy's 10 neighbours", query, seconds, 1)
    yield within_memory(work, fit_a_million, 1)


def rows() -> Iterator[Row]:
    yield from small_rows()
    yield from large_rows()


if __name__ == "__main__":
    print_table(rows())
