"""The command on real processes. Every one is started here, and listens on 127.0.0.1 alone."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from unittest import mock

import psutil
import pytest

from peakscope.data.samples import load_sample
from peakscope.evaluation.experiments.formats import csv_bytes
from peakscope.evaluation.experiments.plan import Arm, Experiment, Source
from peakscope.evaluation.experiments.pools import Pool, dask_pool, local_pool
from peakscope.evaluation.experiments.running import run_experiment
from peakscope.evaluation.experiments.store import FileStore
from peakscope.evaluation.experiments.toml_file import read_experiment
from peakscope.methods.outside.registering import run_plugin
from peakscope.methods.registry import METHODS

PLAN = """
seeds = 4
[[data]]
sample = "moons"
[[data]]
sample = "iris"
[[method]]
method = "kmeans"
n_clusters = [2, 3, 5, 8, 11, 13]
[[method]]
method = "hdbscan"
space = "auto"
[[method]]
method = "slices"
"""
# While a file "hold" lies in its folder, one run cannot end, and says which process has it.
PLUGIN = """
import os, pathlib, time
from peakscope import register

def slices(X, count=3):
    while len(X) == 150 and os.path.exists("hold"):
        pathlib.Path(f"{os.getpid()}.held").touch()
        time.sleep(0.02)
    return X[:, 0].argsort().argsort() * count // len(X)

register(slices, "slices", {"count": (2, 9)})
"""
RUNS = 2 * (6 * 4 + 2)


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    path = tmp_path_factory.mktemp("experiment") / "plan.toml"
    path.write_text(PLAN)
    path.with_name("mine.py").write_text(PLUGIN)
    return path


@pytest.fixture(scope="module")
def experiment(plan):
    """The command's words. Dask's workers start elsewhere, so they cannot import the plug-in."""
    return "-m", "peakscope", "experiment", plan, "--plugin", plan.with_name("mine.py")


@pytest.fixture(scope="module")
def expected(plan):
    with mock.patch.dict(METHODS):
        run_plugin(plan.with_name("mine.py"))
        report = run_experiment(read_experiment(plan))
        assert not report.failed
        return csv_bytes(report)


@pytest.fixture
def start(tmp_path):
    started = []

    def start_python(*arguments):
        environment = os.environ | {
            "OMP_NUM_THREADS": "1",
            "DASK_TEMPORARY_DIRECTORY": str(tmp_path),
        }
        command = [sys.executable, *map(str, arguments)]
        started.append(subprocess.Popen(command, cwd=tmp_path, env=environment))
        return started[-1]

    yield start_python
    for process in started:
        kill(process)


def kill(process):
    """End `process` and its children without warning."""
    if process.poll() is None:
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()
    process.wait()


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def held_run(folder):
    """Waits until some runs are saved and one is held, and gives that one's process."""
    wait_until(lambda: any(folder.glob("*.held")) and FileStore(folder / "finished.jsonl"))
    return int(next(folder.glob("*.held")).stem)


def test_a_killed_command_takes_its_workers_along_and_resumes(
    experiment, expected, start, tmp_path
):
    finished, hold = tmp_path / "finished.jsonl", tmp_path / "hold"
    hold.touch()
    first = start(*experiment, "--out", tmp_path, "--jobs", 2)
    held_run(tmp_path)
    workers = psutil.Process(first.pid).children(recursive=True)
    first.kill()
    first.wait()
    assert len(workers) >= 2
    wait_until(lambda: not any(map(is_alive, workers)))

    kept, done = finished.read_text(), len(FileStore(finished))
    assert done < RUNS
    hold.unlink()
    assert start(*experiment, "--out", tmp_path, "--jobs", 1).wait(180) == 0
    assert finished.read_text().startswith(kept)
    assert len(finished.read_text().removeprefix(kept).strip().splitlines()) == RUNS - done
    assert len(FileStore(finished)) == RUNS
    assert (tmp_path / "table.csv").read_bytes() == expected
    assert "**" in (tmp_path / "table.md").read_text("utf-8")
    assert r"\begin{tabular}" in (tmp_path / "table.tex").read_text("utf-8")


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_dask_gives_the_same_table_though_a_worker_is_stopped(
    experiment, expected, start, tmp_path
):
    distributed = pytest.importorskip("distributed")
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    announced = tmp_path / "scheduler.json"
    start("-m", "dask", "scheduler", *loopback, "--port", 0, "--scheduler-file", announced)
    wait_until(lambda: announced.exists() and announced.read_text().endswith("}"))
    address = json.loads(announced.read_text())["address"]
    worker = ("-m", "dask", "worker", address, *loopback, "--nthreads", 1, "--no-nanny")
    workers = [start(*worker, "--name", f"worker-{number}") for number in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        (hold := tmp_path / "hold").touch()
        command = start(*experiment, "--out", tmp_path, "--scheduler", address)
        kill({worker.pid: worker for worker in workers}[held_run(tmp_path)])
        assert len(FileStore(tmp_path / "finished.jsonl")) < RUNS
        hold.unlink()
        assert command.wait(180) == 0
        assert len(client.nthreads()) == 1
    assert (tmp_path / "table.csv").read_bytes() == expected


def test_an_absent_scheduler_is_named():
    dask = pytest.importorskip("dask")
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ValueError, match="No Dask scheduler answers"), dask_pool(address):
            pass


def test_a_run_that_kills_its_process_fails_alone():
    class Fatal:
        def __reduce__(self):
            return os._exit, (1,)

    arms = (Arm("hdbscan", {"min_cluster_size": [6, 5]}),)
    experiment = Experiment((Source.of(load_sample("iris")),), arms)
    with local_pool(2) as pool:

        def run(batches):
            fatal = [jobs[0].settings["min_cluster_size"] == 6 for _, jobs in batches]
            return pool.run([(Fatal(), [])] if any(fatal) else batches)

        report = run_experiment(experiment, pool=Pool(2, run))
    assert ["ended abruptly" in trial.error for trial in report.shown] == [True, False]
