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
from peakscope.methods.parameters import Number, Rows, Settings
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

# A sampled sweep clusters so many rows in all its cells, or so many times the data if that is more.
_ROW_BUDGET, _DATA_BUDGET, _FEWEST_SAMPLED = 60_000, 2, 1500

_Place = tuple[float, ...]
_Held = tuple[tuple[str, Any], ...]


@dataclass(frozen=True, eq=False)
class Curve:
    """`scores[i]` is the score at `values[i]`, or NaN. Only cross-validation has `deviations`.

    `note` says so if the scores are those of a sample.
    """

    values: tuple[float, ...]
    scores: Floats
    deviations: Floats | None
    score_name: str
    meaning: str
    reads_labels: bool
    note: str = ""


@dataclass(frozen=True, eq=False)
class Grid:
    """`scores[j, i]` is the score at `x_values[i]` and `y_values[j]`, or NaN. See also `Curve`."""

    x_values: tuple[float, ...]
    y_values: tuple[float, ...]
    scores: Floats
    score_name: str
    meaning: str
    reads_labels: bool
    note: str = ""


@dataclass(frozen=True, eq=False)
class _Cell:
    """The little that is kept of a result: its score, or its labels on a sample."""

    score: Score | None = None
    labels: Ints | None = None


@dataclass(frozen=True, eq=False)
class _Subject:
    """What a sweep clusters, under which held settings, and the data that scores the results."""

    clustered: Dataset
    settings: Settings
    scored: Dataset
    note: str = ""


def curve(method: Method[Any], dataset: Dataset, settings: Settings, name: str) -> Curve:
    """The headline score at each step of parameter `name`, and at its value in `settings`."""
    held = _held(method, settings, (name,))
    with remembering():
        current = method.check(settings)[name]
        if current is None:
            current = _automatic_value(method, dataset, held, name)
        stepped = _curve(method, dataset, held, name, None)
        if current is None or current in stepped.values:
            return stepped
        return _curve(method, dataset, held, name, current)


def grid(
    method: Method[Any], dataset: Dataset, settings: Settings, name_x: str, name_y: str
) -> Grid:
    """The headline score over two parameters; stability if the data has no true labels."""
    if len(method.with_values({name_x: 0}, {name_y: 0})) < 2:
        raise ValueError(f"{name_x} and {name_y} set the same thing. Choose another pair.")
    with remembering():
        return _grid(method, dataset, _held(method, settings, (name_x, name_y)), name_x, name_y)


def _held(method: Method[Any], settings: Settings, swept: tuple[str, ...]) -> _Held:
    """The settings with the swept ones at their defaults, so that moving those changes nothing."""
    numbers = {p.name: p.default for p in method.parameters if isinstance(p, Number)}
    if unknown := [name for name in swept if name not in numbers]:
        raise ValueError(f"{unknown[0]!r} cannot be swept. Choose from {', '.join(numbers)}.")
    defaults = {name: numbers[name] for name in swept}
    return tuple(method.check(method.with_values(settings, defaults)).items())


@stage
def _automatic_value(method: Method[Any], dataset: Dataset, held: _Held, name: str) -> float | None:
    result = next(_results(method, dataset, [dict(held)]))
    return None if result is None else result.chosen.get(name)


@stage
def _curve(
    method: Method[Any], dataset: Dataset, held: _Held, name: str, extra: float | None
) -> Curve:
    (steps,) = _axes(method, dataset, held, (name,))
    subject = _subject(method, dataset, held, len(steps))
    values = steps if extra is None else tuple(sorted((*steps, extra)))
    cells = _sweep(method, subject, {name: values}, keep_labels=False)
    scores = [cells[value,].score for value in values]
    spreads = [score.deviation if score else None for score in scores]
    deviations = None if set(spreads) == {None} else np.array(spreads, dtype=float)
    return Curve(values, _values_of(scores), deviations, *_described(scores), subject.note)


@stage
def _grid(method: Method[Any], dataset: Dataset, held: _Held, x: str, y: str) -> Grid:
    unlabelled = dataset.classes is None or bool(dataset.classes.max() < 0)
    xs, ys = _axes(method, dataset, held, (x, y))
    subject = _subject(method, dataset, held, len(xs) * len(ys))
    cells = _sweep(method, subject, {x: xs, y: ys}, keep_labels=unlabelled)
    if unlabelled:
        stability = _stability([[cells[across, up].labels for across in xs] for up in ys])
        return Grid(
            xs, ys, stability, STABILITY, _STABILITY_MEANING, reads_labels=False, note=subject.note
        )
    scores = [cells[across, up].score for up in ys for across in xs]
    table = _values_of(scores).reshape(len(ys), len(xs))
    return Grid(xs, ys, table, *_described(scores), subject.note)


@stage
def _subject(method: Method[Any], dataset: Dataset, held: _Held, cells: int) -> _Subject:
    settings = dict(held)
    budget = max(_ROW_BUDGET, _DATA_BUDGET * dataset.size)
    rows = sampled_rows(dataset.size, max(_FEWEST_SAMPLED, budget // cells))
    if len(rows) == dataset.size or not _suits_a_sample(method, dataset, settings):
        return _Subject(dataset, settings, dataset)
    moved, own = method.inputs(dataset, settings)  # The sample keeps its place in the space.
    scored = _rows_of(dataset, rows)
    clustered = scored if moved is dataset else _rows_of(moved, rows)
    return _Subject(clustered, own, scored, f"On a sample of {len(rows):,} rows.")


def _suits_a_sample(method: Method[Any], dataset: Dataset, settings: Settings) -> bool:
    """A graph of nearest neighbours adapts to fewer rows. Densities, radii and picks do not."""
    if dataset.kind != "points" or method.relies_on != "graph" or method.needs_labels:
        return False
    active = [p for p in method.parameters if p.applies(settings)]
    picks = any(isinstance(p, Rows) and settings[p.name] for p in active)
    radius = any(p.name == "epsilon" for p in active)
    return not (picks or radius or settings.get("metric") == "precomputed")


def _rows_of(dataset: Dataset, rows: Ints) -> Dataset:
    return Dataset(dataset.X[rows], None if dataset.y is None else dataset.y[rows])


@stage
def _finished_cells(*sweep: object) -> dict[_Place, _Cell]:
    """One sweep's notebook. It is filled in afterwards, and so outlives an interruption."""
    return {}


def _axes(
    method: Method[Any], dataset: Dataset, held: _Held, names: tuple[str, ...]
) -> list[tuple[float, ...]]:
    count = next(steps[len(names) - 1] for rows, *steps in _STEPS if dataset.size <= rows)
    return [_steps(method, method.number(name), dataset, dict(held), count) for name in names]


def _sweep(
    method: Method[Any], subject: _Subject, axes: dict[str, tuple[float, ...]], keep_labels: bool
) -> dict[_Place, _Cell]:
    names, listed = tuple(axes), [p.name for p in method.parameters]
    slowest_first = sorted(names, key=lambda name: (name in _READ_LAST, listed.index(name)))
    places = sorted(
        itertools.product(*axes.values()),
        key=lambda place: [place[names.index(name)] for name in slowest_first],
    )
    cells = _finished_cells(method, subject, names)
    left = [place for place in places if place not in cells]
    asked = {place: dict(zip(names, place, strict=True)) for place in left}
    results = _results(method, subject.clustered, [{**subject.settings, **asked[p]} for p in left])
    task, slowest = f"Trying values of {' and '.join(names)}", slowest_first[0]
    scratch, done = scratch_cache(), len(places) - len(left)
    for value, row in itertools.groupby(left, key=lambda place: place[names.index(slowest)]):
        for place in row:
            with remembering(scratch), as_part(task, done, len(places)):
                cells[place] = _cell(subject.scored, next(results), asked[place], keep_labels)
            done += 1
        if scratch.is_full and slowest not in _READ_LAST:
            scratch.forget(value)  # Free this row's stages before making the next's.
    return cells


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


def _cell(dataset: Dataset, result: Result | None, asked: Settings, keep_labels: bool) -> _Cell:
    """Blank where the settings were refused, or where the count asked for cannot be had."""
    count = asked.get("n_clusters")
    if result is None or (count and result.chosen.get("n_clusters", count) != count):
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
