"""The piece of an experiment that one worker is handed."""

import time
from dataclasses import dataclass
from typing import Any

from peakscope.data.dataset import Dataset
from peakscope.evaluation.experiments.store import RunRecord
from peakscope.evaluation.scores import CROSS_VALIDATED, all_scores
from peakscope.methods.contract import Method
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named
from peakscope.runtime.progress import report
from peakscope.runtime.stages import remembering

_SECONDS_BETWEEN_SAVES = 5


@dataclass(frozen=True, eq=False)
class Job:
    """A run, reduced to what a worker needs beside the data.

    `method` is the key of one of ours, or a user's own method, which the worker does not have.
    """

    key: str
    method: str | Method[Any]
    settings: Settings


def run_batch(dataset: Dataset, jobs: list[Job]) -> dict[str, RunRecord]:
    """Run jobs that share stages. Stops early, after one at least, so that a kill loses little."""
    start, finished = time.monotonic(), {}
    with remembering():
        for job in jobs:
            finished[job.key] = run_job(dataset, job)
            if time.monotonic() - start > _SECONDS_BETWEEN_SAVES:
                break
    return finished


def run_job(dataset: Dataset, job: Job) -> RunRecord:
    """Whatever goes wrong becomes an outcome, so that the other runs go on."""
    try:
        method = method_named(job.method) if isinstance(job.method, str) else job.method
        result = method.run(dataset, **job.settings)
        scores = all_scores(dataset, result)
    except Exception as error:
        report("Running", 1)  # If this was a watcher cancelling the work, it does so again here.
        cause = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
        return RunRecord(error=f"{cause}{error}" or "It failed without giving a reason.")
    values = {score.name: [score.value] for score in scores}
    if validation := result.cross_validation():
        values[CROSS_VALIDATED] = [float(value) for value in validation.scores]
    qualified = [f"{score.name}: {score.note}." for score in scores if score.note]
    if (shown := result.shown_rows()) is not None:
        qualified.append(f"It was shown the labels of {len(shown):,} rows.")
    return RunRecord(values, [*result.notes, *qualified], chosen=dict(result.chosen))
