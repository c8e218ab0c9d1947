"""Make the runs of an experiment that its store does not hold yet."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Mapping, MutableMapping

from peakscope.data.dataset import Dataset
from peakscope.evaluation.experiments.batches import Job, run_job
from peakscope.evaluation.experiments.plan import Experiment, Run
from peakscope.evaluation.experiments.pools import Batch, Pool, WorkerDied
from peakscope.evaluation.experiments.store import RunRecord, key_of
from peakscope.evaluation.experiments.tables import Report, report_of
from peakscope.methods.registry import METHODS
from peakscope.runtime.progress import as_part, report
from peakscope.runtime.stages import remembering, scratch_cache

_TASK = "Running the experiment"
_LARGEST_BATCH = 32
_DIED = "Its process ended abruptly, most likely for lack of memory."

_Waiting = dict[str, tuple[Dataset, Job]]


def run_experiment(
    experiment: Experiment,
    store: MutableMapping[str, RunRecord] | None = None,
    pool: Pool | None = None,
) -> Report:
    """Run `experiment` on `pool`, or in this thread, putting each finished run into `store`.

    A run that fails is reported and not stored, so that it is tried again next time.
    """
    store = {} if store is None else store
    failures: dict[str, RunRecord] = {}
    keys: dict[Run, str] = {}
    waiting: _Waiting = {}
    with remembering():
        for run in experiment.runs():
            try:
                settings = run.settings
            except ValueError as error:
                keys[run] = str(error)
                failures[keys[run]] = RunRecord(error=str(error))
                continue
            keys[run] = key = key_of(run.source.dataset, run.arm.key, settings)
            if key not in store:
                method = run.arm.method if METHODS[run.arm.key].fingerprint else run.arm.key
                waiting[key] = run.source.dataset, Job(key, method, settings)
    total = len(set(keys.values()))

    def finish(outcomes: Mapping[str, RunRecord]) -> None:
        for key, outcome in outcomes.items():
            (failures if outcome.error else store)[key] = outcome
            del waiting[key]
        report(_TASK, 1 - len(waiting) / total)

    if pool:
        _spread(pool, waiting, finish)
    with remembering(scratch_cache()):
        for key, (dataset, job) in list(waiting.items()):
            with as_part(_TASK, total - len(waiting), total):
                outcome = run_job(dataset, job)
            finish({key: outcome})
    known = ChainMap(failures, store)
    return report_of(experiment, {run: known[key] for run, key in keys.items()})


def _spread(
    pool: Pool, waiting: _Waiting, finish: Callable[[Mapping[str, RunRecord]], None]
) -> None:
    while waiting:
        finish({})
        try:
            for outcomes in pool.run(_batches(waiting, pool.size)):
                finish(outcomes)
        except WorkerDied:
            # Go on one run at a time, until the one that kills its process shows itself.
            for key, (dataset, job) in list(waiting.items()):
                try:
                    finish(*pool.run([(dataset, [job])]))
                except WorkerDied:
                    finish({key: RunRecord(error=_DIED)})
                    break


def _batches(waiting: _Waiting, workers: int) -> list[Batch]:
    """Neighbouring runs stay together to share stages, yet every worker gets several batches."""
    size = min(_LARGEST_BATCH, 1 + len(waiting) // (8 * workers))
    groups = defaultdict(list)
    for dataset, job in waiting.values():
        groups[dataset, job.method].append(job)
    # Workers have no use for the user's original table.
    bare = {data: Dataset(data.X, data.y, data.bags, kind=data.kind) for data, _ in groups}
    return [
        (bare[dataset], jobs[start : start + size])
        for (dataset, _), jobs in groups.items()
        for start in range(0, len(jobs), size)
    ]
