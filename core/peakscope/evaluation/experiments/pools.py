"""Where batches run: on this computer's cores, or on a Dask cluster."""

import importlib.util
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from peakscope.data.dataset import Dataset
from peakscope.evaluation.experiments.batches import Job, run_batch
from peakscope.evaluation.experiments.store import RunRecord
from peakscope.runtime.killable import exit_with

Batch = tuple[Dataset, list[Job]]

_SECONDS_FOR_A_WORKER = 60


class WorkerDied(Exception):
    """A process ended abruptly. Which of the batches did it is not known."""


@dataclass(frozen=True)
class Pool:
    """`run` yields the outcomes of each batch as it ends, and may raise WorkerDied."""

    size: int
    run: Callable[[Sequence[Batch]], Iterator[dict[str, RunRecord]]]


@contextmanager
def local_pool(processes: int | None = None) -> Iterator[Pool]:
    """joblib's processes: one a core by default. With one, work stays in this process."""
    import joblib

    size = processes or joblib.cpu_count()

    def run(batches: Sequence[Batch]) -> Iterator[dict[str, RunRecord]]:
        # A memory-mapped array is read-only, for which every kernel would be compiled again.
        parallel = joblib.Parallel(
            size,
            return_as="generator_unordered",
            batch_size=1,
            max_nbytes=None,
            initializer=exit_with,
            initargs=(os.getpid(),),
        )
        try:
            yield from parallel(joblib.delayed(run_batch)(*batch) for batch in batches)
        except BrokenExecutor:
            raise WorkerDied from None

    yield Pool(size, run)


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    """The workers of the scheduler at `address`. Each needs Peakscope installed, but no data."""
    try:
        import dask
        import distributed
    except ImportError:
        raise ValueError('A scheduler needs Dask: pip install ".[dask]" in a clone.') from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {address}: {error}") from None

    def run(batches: Sequence[Batch]) -> Iterator[dict[str, RunRecord]]:
        # Data goes in the graph, once a set. Scattered data would be lost with its worker.
        held: dict[Dataset, Any] = {}
        tasks = []
        for dataset, jobs in batches:
            if dataset not in held:
                held[dataset] = dask.delayed(_Sealed(dataset), traverse=False)
            tasks.append(dask.delayed(_run_sealed)(held[dataset], _Sealed(jobs)))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            futures = client.compute(tasks, optimize_graph=False)
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except distributed.KilledWorker:
            client.cancel(futures)
            raise WorkerDied from None
        except (CancelledError, OSError):
            raise ValueError(
                f"The scheduler at {address} was lost. Run the command again to resume."
            ) from None

    with client:
        yield Pool(_ready_threads(client, address), run)


def _ready_threads(client: Any, address: str) -> int:
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
    except TimeoutError:
        raise ValueError(f"No worker has joined. Start one: dask worker {address}") from None
    found = client.run(importlib.util.find_spec, "peakscope")
    if lacking := [worker for worker, spec in found.items() if spec is None]:
        raise ValueError(f"Install Peakscope on the worker at {lacking[0]}.")
    return max(1, sum(client.nthreads().values()))


class _Sealed:
    """Hides a value from Dask, which takes records and lists apart in search of tasks."""

    def __init__(self, value: Any):
        self.value = value


def _run_sealed(dataset: _Sealed, jobs: _Sealed) -> dict[str, RunRecord]:
    return run_batch(dataset.value, jobs.value)
