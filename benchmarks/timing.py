"""Time our code beside a peer's, and write the outcome as a row of a Markdown table."""

import multiprocessing
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from multiprocessing.connection import Connection

import psutil

HEADER = "| work | peer | peer's time | ours | ratio | target | met? |\n" + "|---" * 7 + "|"


@dataclass(frozen=True)
class Row:
    """`target` is the least that the peer's time divided by ours should be."""

    work: str
    peer: str
    peer_seconds: float
    our_seconds: float
    target: float
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.our_seconds

    @property
    def met(self) -> bool:
        return self.ratio >= self.target

    def __str__(self) -> str:
        times = f"{self.peer_seconds:.3g} {self.unit} | {self.our_seconds:.3g} {self.unit}"
        verdict = f"{self.ratio:.2f}× | {self.target:.3g}× | {'yes' if self.met else 'no'}"
        return f"| {self.work} | {self.peer} | {times} | {verdict} |"


def best_time(run: Callable[[], object], repeats: int = 5, budget: float = 4.0) -> float:
    """The shortest of up to `repeats` calls after a warm-up; fewer once `budget` seconds pass."""
    times: list[float] = []
    while len(times) < 2 or (len(times) <= repeats and sum(times[1:]) < budget):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def fastest(peers: Mapping[str, Callable[[], object]], patience: float = 90) -> tuple[float, str]:
    """The quickest peer's time and name. Each is stopped once it can no longer win."""
    times: dict[str, float] = {}
    for name, run in peers.items():
        # Not a pool: joblib allows a pool's workers one core only.
        ours, theirs = multiprocessing.Pipe()
        child = multiprocessing.get_context("spawn").Process(target=_time_peer, args=(run, theirs))
        child.start()
        if ours.poll(min([patience, *(8 + 3 * seconds for seconds in times.values())])):
            times[name] = ours.recv()
        child.kill()
        child.join()
    return min(((seconds, name) for name, seconds in times.items()), default=(patience, "stopped"))


def _time_peer(run: Callable[[], object], report: Connection) -> None:
    """A first call of over four seconds is its own warm-up."""
    start = time.perf_counter()
    run()
    first = time.perf_counter() - start
    report.send(first if first > 4 else min(first, best_time(run, 1)))


def compare(
    work: str, peer: str, theirs: Callable[[], object], ours: Callable[[], object], target: float
) -> Row:
    return Row(work, peer, best_time(theirs), best_time(ours), target)


def within_memory(work: str, run: Callable[[], object], gigabytes: float) -> Row:
    """The most memory that a fresh process holds during `run`, a module-level function."""
    child = multiprocessing.get_context("spawn").Process(target=run)
    child.start()
    watched, peak = psutil.Process(child.pid), 0
    while child.is_alive():
        peak = max(peak, watched.memory_info().rss)
        child.join(0.005)
    if child.exitcode:
        raise RuntimeError(f"{work} failed.")
    return Row(work, "the memory limit", gigabytes, peak / 1e9, 1, "GB")


def print_table(rows: Iterable[Row]) -> None:
    print(HEADER)
    for row in rows:
        print(row, flush=True)
