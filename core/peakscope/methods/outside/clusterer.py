"""Running a clusterer that we did not write, and checking what it gives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.methods.contract import Result
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Settings
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.killable import ProcessDied, run_killable
from peakscope.runtime.progress import report
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

_LEAST_SCALED_COUNT = 5  # A number of rows that shrinks with the sample stops here.
_LONGEST_ERROR = 400


class MethodError(ValueError):
    """A fault of an outside method, under that method's name."""


@dataclass(frozen=True, eq=False)
class Clusterer:
    """`cluster(X, **settings)` gives a label a row, or a fitted model that has them.

    Attributes
    ----------
    automatic : for settings left as None, how to choose them from the rows that are fitted.
    most_rows : how many rows it is fitted to at most. The others follow its model or their nearest.
    row_counts : the settings that count rows, and so shrink with a sample.
    is_quick : whether these rows take it so little time that it need not be killable.
    """

    title: str
    cluster: Callable[..., Any]
    automatic: Mapping[str, Callable[[Floats], Any]] = field(default_factory=dict)
    most_rows: Callable[[MetricSpace, Settings], int] = lambda space, settings: space.size
    row_counts: tuple[str, ...] = ()
    is_quick: Callable[[Floats], bool] = lambda rows: False

    def compute(self, dataset: Dataset, settings: Settings) -> Result:
        return _result(self, metric_space(dataset, {}), tuple(settings.items()))


@stage
def _result(clusterer: Clusterer, space: MetricSpace, given: tuple[tuple[str, Any], ...]) -> Result:
    settings = dict(given)
    rows = sampled_rows(space.size, clusterer.most_rows(space, settings))
    sample = space if len(rows) == space.size else space.subset(rows)
    chosen = {
        name: _chosen(choose, sample.points)
        for name, choose in clusterer.automatic.items()
        if settings[name] is None
    }
    used = {name: value for name, value in (settings | chosen).items() if value is not None}
    for name in clusterer.row_counts:
        scaled = round(used[name] * sample.size / space.size)
        used[name] = max(min(used[name], _LEAST_SCALED_COUNT), scaled)
    if space.metric == "precomputed":
        used["metric"] = space.metric

    labels, notes = _labels(clusterer, sample, space, used), []
    if len(labels) < space.size:
        queries = space.points[:, rows] if space.metric == "precomputed" else space.points
        labels = labels[neighbours_of(sample, queries, 1).index[:, 0]]
    if sample.size < space.size:
        notes.append(
            f"{clusterer.title} was fitted to a sample of {sample.size:,} rows, "
            "and the others were placed by it."
        )
    found = int(labels.max()) + 1
    if (asked := settings.get("n_clusters")) and asked != found:
        notes.append(f"{asked:,} clusters were asked for, but {clusterer.title} gave {found:,}.")
    if noise := np.count_nonzero(labels < 0):
        notes.append(f"{noise:,} of {space.size:,} rows are noise, in no cluster.")
    if "n_clusters" in settings and not asked:
        chosen["n_clusters"] = found
    return Result(labels=labels, chosen=chosen, notes=tuple(notes))


@stage
def _chosen(choose: Callable[[Floats], Any], rows: Floats) -> Any:
    return choose(rows)


def _labels(clusterer: Clusterer, sample: MetricSpace, space: MetricSpace, used: Settings) -> Ints:
    """For all of `space` if the clusterer's model can predict them; else for the sample."""
    task = f"Running {clusterer.title}"
    everything = None if sample is space or space.metric == "precomputed" else space.points
    call = partial(_attempt, clusterer.cluster, sample.points, everything, used)
    try:
        answer = call() if clusterer.is_quick(sample.points) else run_killable(task, call)
    except ProcessDied:
        answer = "Its process ended abruptly, perhaps for lack of memory."
    report(task, 1)  # If the fault was a watcher cancelling the work, it does so again here.
    if isinstance(answer, str):
        raise MethodError(f"{clusterer.title} failed. {answer}")
    return answer


def _attempt(
    cluster: Callable[..., Any], rows: Floats, everything: Floats | None, settings: Settings
) -> Ints | str:
    """The labels, or what went wrong, in a form that any process can read."""
    try:
        answer = cluster(rows.copy(), **settings)  # It may write to what it is given.
        if everything is not None and hasattr(answer, "predict"):
            return numbered(answer.predict(everything), len(everything))
        if hasattr(answer, "labels_"):
            answer = answer.labels_
        elif hasattr(answer, "predict"):
            answer = answer.predict(rows.copy())
        return numbered(answer, len(rows))
    except MethodError as error:
        return str(error)
    except (Exception, SystemExit) as error:
        return f"It raised {type(error).__name__}: {str(error)[:_LONGEST_ERROR]}"


def numbered(answer: Any, size: int) -> Ints:
    """Labels of any kind as 0, 1, 2, … in their order. Negative and missing ones are noise, −1."""
    import pandas as pd

    labels = np.asarray(answer, object if isinstance(answer, tuple) else None)
    if labels.shape not in ((size,), (size, 1)):
        given = f"shape {labels.shape}" if labels.ndim else f"{answer!r:.60}"
        raise MethodError(
            f"It must give one label for each of the {size:,} rows, but gave {given}."
        )
    labels = pd.Series(labels.ravel()).infer_objects().to_numpy()
    if labels.dtype.kind in "if":
        if np.isinf(labels).any() or (np.nan_to_num(labels) % 1).any():
            raise MethodError("Its labels must be whole numbers or names, not fractions.")
        labels = np.where(labels < 0, np.nan, labels)
    codes: Ints = pd.factorize(labels, sort=True)[0].astype(np.int64)
    return codes
