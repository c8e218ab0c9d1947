"""A class on one server: 30 sessions move sliders, with and without a 200,000-row job beside them.

All load goes to a server that this script starts on loopback, and ends by itself.
"""

import argparse
import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.datasets import make_blobs

from benchmarks.timing import Row, print_table
from pages.parts.state.choices import page_defaults
from peakscope.data.export import export_table
from peakscope.data.samples import load_sample
from peakscope.methods.registry import method_named
from peakscope.runtime.stages import StageCache, remembering
from tests.browser.caller import Caller
from tests.browser.server import serving

STUDENTS = 30
PAUSE_SECONDS = (1.0, 5.0)  # Between one student's moves.
DESKS = (
    ("dp", "peaks", "r"),
    ("dp", "many_blobs", "n_clusters"),
    ("smmp", "rings", "k"),
    ("spectral", "moons", "k"),
    ("spectral", "spirals", "sigma"),
    ("lgc", "overlapping", "alpha"),
    ("lgc", "digits", "k"),
    ("smdp", "digit_bags", "u"),
)


def table_of_blobs(rows: int, columns: int, seed: int = 0) -> bytes:
    X, y = make_blobs(rows, columns, centers=12, cluster_std=3, random_state=seed)
    return export_table({**{f"x{i}": column.round(4) for i, column in enumerate(X.T)}, "class": y})


def _sit(url: str, number: int) -> tuple[Caller, tuple[str, str, str]]:
    method, sample, _ = desk = DESKS[number % len(DESKS)]
    return Caller(url, f"{'' if method == 'dp' else method}?sample={sample}"), desk


def _student(caller: Caller, desk: tuple[str, str, str], seed: int, until: float) -> list[tuple]:
    chance, moves = random.Random(seed), []
    steps = caller.controls("slider")[desk[2]]["steps"]
    while (rest := chance.uniform(*PAUSE_SECONDS)) < until - time.monotonic():
        time.sleep(rest)
        value, began = chance.choice(steps), time.perf_counter()
        caller.move(desk[2], value)
        moves.append((time.perf_counter() - began, desk, value, caller.labels))
        assert not caller.wait().problem, caller.problem
    return moves


def _analyst(url: str, content: bytes, done: threading.Event) -> None:
    with Caller(url) as caller:
        caller.upload("large.csv", content, wait=False)
        for turn in range(1000):  # A new r before the last is finished: the work never runs out.
            if done.wait(30):
                return
            caller.send("settings", name="r", value=0.1 + turn / 100)


def _percentile(url: str, seconds: float, big_job: bytes | None) -> float:
    """The 95th percentile from a move to its picture. Every picture is checked afterwards."""
    seats, done = [_sit(url, number) for number in range(STUDENTS)], threading.Event()
    with ThreadPoolExecutor(STUDENTS + 1) as pool:
        analyst = pool.submit(_analyst, url, big_job, done) if big_job else None
        until = time.monotonic() + seconds
        sessions = [pool.submit(_student, *seat, seed, until) for seed, seat in enumerate(seats)]
        try:
            moves = [move for session in sessions for move in session.result()]
        finally:
            done.set()
        if analyst:
            analyst.result()
    for caller, _ in seats:
        caller.close()
    expected, stages = {}, StageCache()
    for _, desk, value, labels in moves:
        method, sample, name = desk
        if (desk, value) not in expected:
            settings = page_defaults(method_named(method)) | {name: value}
            with remembering(stages):
                result = method_named(method).run(load_sample(sample), **settings)
            expected[desk, value] = result.labels
        assert np.array_equal(labels, expected[desk, value]), (desk, value)
    return float(np.percentile([move[0] for move in moves], 95))


def rows(seconds: float = 300, alone: bool = False) -> Iterator[Row]:
    """The first round is a new server's first minutes."""
    for layer in ("default", "workqueue"):
        work = f"95th percentile of {STUDENTS} sessions over {seconds:g} s, {layer} threading"
        with serving(NUMBA_THREADING_LAYER=layer) as server:
            calm = _percentile(server.url, seconds, None)
            yield Row(work, "half a second", 0.5, calm, 1)
            if not alone:
                loaded = _percentile(server.url, seconds, table_of_blobs(200_000, 20))
                yield Row(f"{work}, beside a big job", "half a second", 0.5, loaded, 1)
            assert "Traceback" not in server.output, server.output
        if alone:
            return


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="of each of the four rounds")
    parser.add_argument("--alone", action="store_true", help="one round, with no big job")
    arguments = parser.parse_args()
    print_table(rows(min(arguments.seconds, 3600), arguments.alone))
