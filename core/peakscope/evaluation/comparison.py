"""The same data under every method that applies to it."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numba.core import event

from peakscope.data.dataset import Dataset
from peakscope.data.errors import listed
from peakscope.evaluation.matching import agreement, keep_colours
from peakscope.evaluation.scores import Score, all_scores
from peakscope.methods.contract import Method, Result
from peakscope.methods.outside.clusterer import MethodError, numbered
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import METHODS, method_named
from peakscope.methods.spaces import FEATURES, SPACE
from peakscope.runtime import killable
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.stages import StageCache, remembering, scratch_cache, stage


@dataclass(frozen=True, eq=False)
class Compared:
    """One method's outcome. Where there is an `error` there are no `labels`.

    `seconds` is a whole run from the data in its space, which `works_on` describes. `classifies`
    marks a method that was shown some true labels.
    """

    key: str
    title: str
    settings: Settings
    labels: Ints | None = None
    n_clusters: int = 0
    scores: tuple[Score, ...] = ()
    seconds: float = np.nan
    notes: tuple[str, ...] = ()
    classifies: bool = False
    error: str = ""
    works_on: str = ""


@dataclass(frozen=True, eq=False)
class Comparison:
    """`agreement[i, j]` is the ARI between entries i and j, or NaN if either failed.

    `colours[i]` is a colour slot for each cluster of entry i. It is the index of the class that
    the cluster matches; without true labels, of the cluster of the first entry.
    """

    entries: tuple[Compared, ...]
    agreement: Floats
    colours: tuple[Ints | None, ...]


def applicable(dataset: Dataset) -> tuple[str, ...]:
    """The keys of the methods that can run on `dataset` with nothing more from the user."""
    labelled = bool(dataset.class_names)
    return tuple(
        method.key
        for method in map(method_named, METHODS)
        if dataset.kind in method.kinds
        and not method.needs_goal
        and (labelled or not method.needs_labels)
    )


def compare(
    dataset: Dataset,
    n_clusters: int | None = None,
    columns: Sequence[str] = (),
    space: str = FEATURES,
) -> Comparison:
    """Every applicable method at its defaults in `space`, told `n_clusters` if it takes a count.

    Each of `columns` names a column of labels made elsewhere, which stands as one more result.
    Called again after an interruption, inside the same `remembering`, it keeps what was finished.
    """
    keys = applicable(dataset)
    entries = []
    for done, key in enumerate(keys):
        with as_part(f"Running {method_named(key).title}", done, len(keys)):
            entries.append(entry(dataset, key, n_clusters, space))
    entries += [column_entry(dataset, name) for name in columns]
    return side_by_side(dataset, tuple(entries))


def entry(
    dataset: Dataset, key: str, n_clusters: int | None = None, space: str = FEATURES
) -> Compared:
    """One entry of `compare`, for a page that shows each as it comes."""
    takes_count = method_named(key).takes("n_clusters")
    return _entry(dataset, key, n_clusters if takes_count else None, space)


@stage
def _entry(dataset: Dataset, key: str, n_clusters: int | None, space: str) -> Compared:
    method = method_named(key)
    settings = {} if n_clusters is None else {"n_clusters": n_clusters}
    try:
        shared = method.space(dataset, {SPACE.name: space})  # Made once for all, so not timed.
        result, seconds = _timed(method, shared.dataset, settings)
    except ValueError as error:
        return Compared(key, method.title, settings, error=str(error))
    if shared.note:
        result = replace(result, notes=(shared.note, *result.notes))
    unscored = Compared(key, method.title, settings, seconds=seconds, works_on=shared.description)
    return _scored(dataset, unscored, result)


@stage
def column_entry(dataset: Dataset, name: str) -> Compared:
    table, unscored = dataset.table, Compared(f"column:{name}", name, {})
    if table is None or name not in table or table.n_rows != dataset.size:
        return replace(unscored, error=f"There is no column {listed([name])} with a label a row.")
    codes, levels = table.columns[list(table.names).index(name)].coded
    try:
        labels = np.append(numbered(levels, len(levels)), -1)[codes]
    except MethodError as error:
        return replace(unscored, error=str(error))
    return _scored(dataset, unscored, Result(labels=labels))


def _scored(dataset: Dataset, compared: Compared, result: Result) -> Compared:
    with remembering(scratch_cache()):
        scores = all_scores(dataset, result)
    return replace(
        compared,
        labels=result.labels,
        n_clusters=int(np.count_nonzero(np.bincount(result.labels + 1)[1:])),
        scores=scores,
        notes=result.notes,
        classifies=bool(result.class_names),
    )


def _timed(method: Method[Any], dataset: Dataset, settings: Settings) -> tuple[Result, float]:
    """A run that recalls nothing, made again if it had to compile, import or start something."""
    for _ in range(2):
        loaded = len(sys.modules), killable.children_started
        with (
            remembering(StageCache()),
            event.install_recorder("numba:compiler_lock") as compiling,  # type: ignore[no-untyped-call, unused-ignore]
        ):
            start = time.perf_counter()
            result = method.run(dataset, **settings)
            seconds = time.perf_counter() - start
        if not compiling.buffer and (len(sys.modules), killable.children_started) == loaded:
            break
    return result, seconds


@stage
def side_by_side(dataset: Dataset, entries: tuple[Compared, ...]) -> Comparison:
    found = [(i, entry.labels) for i, entry in enumerate(entries) if entry.labels is not None]
    shared = np.full((len(entries), len(entries)), np.nan)
    for done, (i, first) in enumerate(found):
        for j, second in found[done:]:
            shared[i, j] = shared[j, i] = agreement(first, second)
    model = dataset.classes if dataset.class_names or not found else found[0][1]
    colours = {
        i: np.arange(labels.max() + 1) if entries[i].classifies else keep_colours(model, labels)
        for i, labels in found
    }
    return Comparison(entries, shared, tuple(map(colours.get, range(len(entries)))))
