"""A plug-in for the tests' server, which makes a job last for as long as a test wants.

So a test can press Cancel, however quick the machine and whatever is cached. The job is held at its
first report of progress, or else at its end. `Server.stalling` is the other half.
"""

import time
from pathlib import Path

from pages.parts.state.work import _Job
from peakscope.runtime.progress import watching

_run = _Job.run


def _is_stalled(job):
    return any(job.task.startswith(mark.stem) for mark in Path().glob("*.stalled"))


def _run_unless_stalled(job, compute):
    def hold(task, fraction):
        job.watch(task, fraction)
        while _is_stalled(job):
            time.sleep(0.02)
            job.watch(task, fraction)

    def held():
        with watching(hold):
            outcome = compute()
        hold(job.task, 1)
        return outcome

    _run(job, held if _is_stalled(job) else compute)


_Job.run = _run_unless_stalled
