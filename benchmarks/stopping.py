"""How long Cancel can take: the most processor time between two progress reports of each step."""

import argparse
import re
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import make_blobs

from benchmarks.smdp import generated_bags
from benchmarks.timing import Row, print_table
from peakscope.data.dataset import Dataset
from peakscope.data.export import export, export_table
from peakscope.data.features.deciding import deciding_columns
from peakscope.data.loading import interpret, read
from peakscope.evaluation.explaining.profiles import explain
from peakscope.evaluation.explaining.unusual import unusual_rows
from peakscope.evaluation.handover.report import report_html
from peakscope.evaluation.scene import Scene
from peakscope.evaluation.scores import all_scores
from peakscope.evaluation.suggest.suggestions import suggestions
from peakscope.evaluation.suggest.verdict import verdict
from peakscope.geometry.embedding.projection import principal_components
from peakscope.methods.registry import method_named
from peakscope.methods.spaces import in_space
from peakscope.runtime.killable import use_child_processes
from peakscope.runtime.progress import watching
from peakscope.runtime.stages import remembering

LIMIT_SECONDS = 2
_WARM_UP_ROWS = 12_000
_PLUMBING = re.compile(r"\bruntime\b|(contextlib|stopping)\.py")

Step = tuple[str, Callable[[], object]]


class _Stopwatch:
    """A watcher. Waiting for a child process costs nothing, and a child can be killed."""

    def __init__(self) -> None:
        self.longest, self.between = 0.0, ""
        self._last, self._place = time.thread_time(), "the start"

    def __call__(self, *_: object) -> None:
        callers = (frame.f_code for frame, _ in traceback.walk_stack(None))
        code = next(code for code in callers if not _PLUMBING.search(code.co_filename))
        self.lap(f"{Path(code.co_filename).stem}.{code.co_name}")

    def lap(self, place: str) -> None:
        if (gap := time.thread_time() - self._last) > self.longest:
            self.longest, self.between = gap, f"from {self._place} to {place}"
        self._last, self._place = time.thread_time(), place


def _mixed_table(rows: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
    X, groups = make_blobs(rows, 7, centers=6, random_state=0)
    random = np.random.default_rng(0)
    columns = {f"x{i}": column.round(4) for i, column in enumerate(X.T)}
    columns["id"] = np.char.add("c", np.arange(rows).astype(str)).astype(object)
    columns["town"] = random.choice(np.array(["north", "south", "east", "west"], object), rows)
    days = np.datetime64("2020-01-01") + random.integers(1500, size=rows)
    return columns | {"day": days.astype(str).astype(object)}, groups


def _table_steps(rows: int) -> Iterator[Step]:
    columns, groups = _mixed_table(rows)
    content = export_table(columns)
    source = read("table.csv", content)
    yield "reading a CSV file", partial(read, "table.csv", content)
    yield "preparing a mixed table", partial(interpret, source)
    dataset = interpret(source)
    for form in ("csv", "parquet", "mat", "xlsx"):
        yield f"export as {form}", partial(export, dataset, {"cluster": groups}, form)
    yield "the verdict", partial(verdict, dataset, groups)
    yield "deciding columns", partial(deciding_columns, dataset, groups)
    yield "explanations", partial(explain, dataset, groups)
    yield "unusual rows", partial(unusual_rows, dataset)
    yield "Suggest", partial(suggestions, dataset)
    result = method_named("kmeans").run(dataset, n_clusters=6)
    scene = Scene.of(dataset, "kmeans", {"n_clusters": 6}, result)
    yield "the report", partial(report_html, dataset, scene, result)


def _method_steps(rows: int) -> Iterator[Step]:
    dataset = Dataset(*make_blobs(rows, 2, centers=12, cluster_std=1.5, random_state=0))
    for key in ("dp", "smmp", "spectral", "lgc"):
        yield f"{key}, with its neighbours and graph", partial(method_named(key).run, dataset)
    yield "scores", partial(all_scores, dataset, method_named("dp").run(dataset))
    yield "smdp, a bag for 200 rows", partial(method_named("smdp").run, generated_bags(rows // 200))


def _wide_steps(rows: int) -> Iterator[Step]:
    dataset = Dataset(*make_blobs(rows // 10, 784, centers=12, cluster_std=4, random_state=0))
    yield "PCA, a tenth of the rows × 784", partial(principal_components, dataset.X)
    yield "the embedding of those", partial(in_space, dataset, "embedding")
    yield "the explanations of those", partial(explain, dataset, dataset.y)


GROUPS = {"table": _table_steps, "methods": _method_steps, "wide": _wide_steps}


def rows(size: int = 1_000_000, groups: tuple[str, ...] = tuple(GROUPS)) -> Iterator[Row]:
    use_child_processes()  # As the server does.
    for steps in map(GROUPS.get, groups):
        for (_, warm_up), (work, step) in zip(steps(_WARM_UP_ROWS), steps(size), strict=True):
            with remembering():
                warm_up()
            stopwatch = _Stopwatch()
            with remembering(), watching(stopwatch):
                step()
            stopwatch.lap("the end")
            named = f"{size:,} rows: {work}, {stopwatch.between}"
            yield Row(named, "the limit", LIMIT_SECONDS, stopwatch.longest, 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    arguments = parser.parse_args()
    print_table(rows(arguments.rows, arguments.groups or tuple(GROUPS)))
