"""A score over one parameter (a curve) or two (a grid).

A sweep may be interrupted at any progress report. Called again inside the same `remembering`, it
goes on from the first cell that it had not finished.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.evaluation.matching import agreement
from peakscope.evaluation.scores import Score, headline
from peakscope.methods.contract import Method, Result
from peakscope.methods.parameters import Number, Settings
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import remembering, scratch_cache, stage

STABILITY = "Stability"
_STABILITY_MEANING = (
    "How little the result changes when a setting moves by one step: the mean ARI with the "
    "neighbouring cells. A single cluster counts as 0. It reads no true labels."
)
_STABILITY_ROWS = 2000

_LARGE = 50_000
# Up to so many rows: the steps of a curve, and of each side of a grid.
_STEPS = ((5_000, 20, 10), (_LARGE, 12, 6), (math.inf, 8, 4))
# What a method reads last varies fastest, so that the stages before it are shared.
_READ_LAST = ("alpha", "n_clusters")

_Place = tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Curve:
    """`scores[i]` is the score at `values[i]`, or NaN. Only cross-validation has `deviations`."""

    values: tuple[float, ...]
    scores: Floats
    deviations: Floats | None
    score_name: str
    meaning: str
    reads_labels: bool


@dataclass(frozen=True, eq=False)
class Grid:
    """`scores[j, i]` is the score at `x_values[i]` and `y_values[j]`, or NaN."""

    x_values: tuple[float, ...]
    y_values: tuple[float, ...]
    scores: Floats
    score_name: str
    meaning: str
    reads_labels: bool


@dataclass(frozen=True, eq=False)
class _Cell:
    """The little that is kept of a result: its score, or its labels on a sample."""

    score: Score | None = None
    labels: Ints | None = None


def curve(method: Method[Any], dataset: Dataset, settings: Settings, name: str) -> Curve:
    """The headline score at each step of parameter `name`, with the other `settings` held."""
    with remembering():
        return _curve(method, dataset, _held(method, settings, (name,)), name)


def grid(
    method: Method[Any], dataset: Dataset, settings: Settings, name_x: str, name_y: str
) -> Grid:
    """The headline score over two parameters; stability if the data has no true labels."""
    if len(method.with_values({name_x: 0}, {name_y: 0})) < 2:
        raise ValueError(f"{name_x} and {name_y} set the same thing. Choose another pair.")
    with remembering():
        return _grid(method, dataset, _held(method, settings, (name_x, name_y)), name_x, name_y)


def _held(
    method: Method[Any], settings: Settings, swept: tuple[str, ...]
) -> tuple[tuple[str, Any], ...]:
    """The settings with the swept ones at their defaults, so that moving those changes nothing."""
    numbers = {p.name: p.default for p in method.parameters if isinstance(p, Number)}
    if unknown := [name for name in swept if name not in numbers]:
        raise ValueError(f"{unknown[0]!r} cannot be swept. Choose from {', '.join(numbers)}.")
    defaults = {name: numbers[name] for name in swept}
    return tuple(method.check(method.with_values(settings, defaults)).items())


@stage
def _curve(
    method: Method[Any], dataset: Dataset, held: tuple[tuple[str, Any], ...], name: str
) -> Curve:
    (values,), cells = _sweep(method, dataset, held, (name,), keep_labels=False)
    scores = [cells[value,].score for value in values]
    spreads = [score.deviation if score else None for score in scores]
    deviations = None if set(spreads) == {None} else np.array(spreads, dtype=float)
    return Curve(values, _values_of(scores), deviations, *_described(scores))


@stage
def _grid(
    method: Method[Any], dataset: Dataset, held: tuple[tuple[str, Any], ...], x: str, y: str
) -> Grid:
    unlabelled = dataset.classes is None or bool(dataset.classes.max() < 0)
    (xs, ys), cells = _sweep(method, dataset, held, (x, y), keep_labels=unlabelled)
    if unlabelled:
        stability = _stability([[cells[across, up].labels for across in xs] for up in ys])
        return Grid(xs, ys, stability, STABILITY, _STABILITY_MEANING, reads_labels=False)
    scores = [cells[across, up].score for up in ys for across in xs]
    return Grid(xs, ys, _values_of(scores).reshape(len(ys), len(xs)), *_described(scores))


@stage
def _finished_cells(*sweep: object) -> dict[_Place, _Cell]:
    """One sweep's notebook. It is filled in afterwards, and so outlives an interruption."""
    return {}


def _sweep(
    method: Method[Any],
    dataset: Dataset,
    held: tuple[tuple[str, Any], ...],
    names: tuple[str, ...],
    keep_labels: bool,
) -> tuple[list[tuple[float, ...]], dict[_Place, _Cell]]:
    settings = dict(held)
    count = next(steps[len(names) - 1] for rows, *steps in _STEPS if dataset.size <= rows)
    numbers = {p.name: p for p in method.parameters if isinstance(p, Number)}
    axes = [_steps(method, numbers[name], dataset, settings, count) for name in names]
    slowest_first = sorted(names, key=lambda n: (n in _READ_LAST, list(numbers).index(n)))
    places = sorted(
        itertools.product(*axes), key=lambda place: [place[names.index(n)] for n in slowest_first]
    )
    cells = _finished_cells(method, dataset, held, names)
    left = [place for place in places if place not in cells]
    results = _results(method, dataset, [settings | dict(zip(names, p, strict=True)) for p in left])
    task, slowest = f"Trying values of {' and '.join(names)}", slowest_first[0]
    scratch = scratch_cache()
    for _, row in itertools.groupby(left, key=lambda place: place[names.index(slowest)]):
        if scratch.is_full and slowest not in _READ_LAST:
            scratch = scratch_cache()  # Free the last row's stages before making the next's.
        for place in row:
            with remembering(scratch), as_part(task, len(cells), len(places)):
                cells[place] = _cell(dataset, next(results), keep_labels)
    return axes, cells


def _steps(
    method: Method[Any], number: Number, dataset: Dataset, settings: Settings, count: int
) -> tuple[float, ...]:
    low, high = number.span(dataset, settings)
    if dataset.size > _LARGE:
        high = min(high, method.sweep_limits.get(number.name, high))
    number = replace(number, span=lambda *_: (low, high))
    if number.name != "n_clusters":
        return tuple(number.steps(dataset, settings, count))
    # Small counts matter most, and a curve should not step over the true one.
    values = replace(number, scale="log").steps(dataset, settings, count)
    return tuple(sorted({*values, min(max(len(dataset.class_names), values[0]), values[-1])}))


def _results(
    method: Method[Any], dataset: Dataset, sweep: Sequence[Settings]
) -> Iterator[Result | None]:
    """`run_many`, with None for settings that it refuses. It holds on to no result."""
    results = None
    for done, settings in enumerate(sweep):
        try:
            results = results or method.run_many(dataset, sweep[done:])
            yield next(results)
        except ValueError:
            results = None
            try:  # Cells that share work fail together, so this one may be innocent.
                yield method.run(dataset, **settings)
            except ValueError:
                yield None


def _cell(dataset: Dataset, result: Result | None, keep_labels: bool) -> _Cell:
    if result is None:
        return _Cell()
    if keep_labels:
        rows = sampled_rows(dataset.size, _STABILITY_ROWS)
        return _Cell(labels=result.labels[rows].astype(np.int32))
    return _Cell(score=headline(dataset, result))


def _values_of(scores: Sequence[Score | None]) -> Floats:
    name = _described(scores)[0]  # A cell with no hidden label left has a score of another kind.
    return np.array([score.value if score and score.name == name else np.nan for score in scores])


def _described(scores: Sequence[Score | None]) -> tuple[str, str, bool]:
    score = next((score for score in scores if score), None)
    return (score.name, score.meaning, score.reads_labels) if score else ("Score", "", False)


def _stability(labelings: list[list[Ints | None]]) -> Floats:
    shape = len(labelings), len(labelings[0])
    sums, counts = np.zeros(shape), np.zeros(shape)
    for j, i in np.ndindex(shape):
        for other in ((j + 1, i), (j, i + 1)):
            if other[0] == shape[0] or other[1] == shape[1]:
                continue
            here, there = labelings[j][i], labelings[other[0]][other[1]]
            if here is not None and there is not None:
                shared = agreement(here, there) if np.ptp(here) else 0.0
                for cell in ((j, i), other):
                    sums[cell] += shared
                    counts[cell] += 1
    return sums / np.where(counts > 0, counts, np.nan)
