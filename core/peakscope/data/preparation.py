"""From feature columns to the matrix that methods take: fitted once, then applied to any rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from peakscope.data.blocks import PREPARING, blocks
from peakscope.data.columns.fields import Field, dates_of, days_of
from peakscope.data.errors import DataError, counted, listed, row_named
from peakscope.data.features.content import Content, content_of, usual_scaling
from peakscope.data.features.scaling import Scaler, balanced_scaler, linear_scaler, summary_of
from peakscope.data.features.sparse import basis_of, reduced
from peakscope.data.limits import check_cells
from peakscope.data.table import Column, ColumnType, as_text, matrix_of
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import tracked

COMPONENTS = 100
# Past this, squared distances overflow.
_LARGEST = 1e150
# Two rows of different categories then lie 1 apart, as with a flag.
_BALANCED_CATEGORY = 0.5**0.5
_MOST_STRAY_NOTES = 3
_DONE = {
    "none": "unscaled",
    "standard": "standardised",
    "minmax": "scaled to 0…1",
    "balanced": "balanced",
}


class Input(NamedTuple):
    """A feature column. It gives `width` features: one for each of its `levels`, if it has any."""

    name: str
    type: ColumnType
    width: int
    levels: tuple[str, ...] | None = None

    def places(self, values: Iterable[Any]) -> Ints:
        """Of each value among the levels: as it is written, or else in other capitals, or −1."""
        exact = {level: place for place, level in enumerate(self.levels or ())}
        loose = {level.casefold(): place for level, place in exact.items()}
        texts = map(as_text, values)
        return np.array([exact.get(text, loose.get(text.casefold(), -1)) for text in texts], int)


@dataclass(frozen=True, eq=False)
class Preparation:
    """Numbers are filled and scaled, and categories follow them as one feature a value.

    Attributes
    ----------
    inputs : the feature columns, in the order of their features.
    fill, fillers : the rule for missing cells, and the value that it gave for each number.
    basis : for a sparse input, the matrix that reduces it to components.
    """

    inputs: tuple[Input, ...]
    fill: str
    fillers: "Fillers"
    scaling: str = "none"
    scaler: Scaler | None = None
    content: Content = "table"
    basis: Floats | None = None

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(title for each in self.inputs for title in self._titles(each))

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """For each feature, the column that it came from."""
        return tuple(each.name for each in self.inputs for _ in range(each.width))

    @property
    def summary(self) -> str:
        if self.basis is not None:
            return f"reduced to {counted(self.basis.shape[1], 'component')}"
        return _DONE[self.scaling]

    def apply(self, fields: Sequence[Field]) -> tuple[Floats, list[str]]:
        """The features of new rows, from a field for each input, and notes on what they lack."""
        columns = {field.name: field.column for field in fields}
        numbers = self._numbers(columns)
        notes = [
            *_stray_notes([f for f in fields if not _is_categorical(f)]),
            *_fill(numbers, self),
        ]
        for each in (each for each in self.inputs if each.levels is not None):
            levels = columns[each.name].levels
            if len(unseen := levels[each.places(levels) < 0]):
                notes.append(
                    f"{listed([each.name])} has values that the training data lacks, which count "
                    f"as none of its categories: {listed(map(as_text, unseen))}."
                )
        numbers = self.scaler.apply(numbers) if self.scaler else numbers
        return self._with_categories(numbers, columns), notes

    def _titles(self, each: Input) -> list[str]:
        if each.levels is not None:
            return [f"{each.name}={level}" for level in each.levels]
        stem = each.name if self.basis is None else "component"
        is_vector = each.type == "vector"
        return [f"{stem} {i + 1}" for i in range(each.width)] if is_vector else [each.name]

    def _numbers(self, columns: Mapping[str, Column]) -> Floats:
        """Of all but the categories, with NaN where they are missing."""
        numeric = [(e, columns[e.name]) for e in self.inputs if e.levels is None]
        count = len(columns[self.inputs[0].name].values)
        check_cells(count, sum(each.width for each in self.inputs))
        if len(numeric) == 1 and numeric[0][0].type == "vector":
            return np.array(self._vectors(*numeric[0]), np.float64, order="C")
        parts = []
        for each, column in numeric:
            if each.type == "vector":
                parts += [Column.of("", part) for part in self._vectors(each, column).T]
            elif column.numbers is not None:
                parts.append(column)
            elif each.type == "date":
                parts.append(Column.of("", days_of(dates_of(column))))
            else:
                raise DataError(f"Column {listed([each.name])} holds no {each.type}s.")
        return matrix_of(parts) if parts else np.empty((count, 0))

    def _vectors(self, each: Input, column: Column) -> Any:
        vectors, width = column.vectors, column.vectors.shape[1]
        is_dense = isinstance(vectors, np.ndarray)
        if self.basis is not None and (width <= len(self.basis) or not is_dense):
            return reduced(vectors, self.basis)
        if width != each.width or not is_dense:
            raise DataError(
                f"Column {listed([each.name])} has vectors of another length, {width:,}."
            )
        return vectors

    def _with_categories(self, numbers: Floats, columns: Mapping[str, Column]) -> Floats:
        """A missing cell, or a value that fitting never saw, has none of its column's values."""
        count, start = numbers.shape
        if start == len(self.sources):
            return numbers
        X = np.zeros((count, len(self.sources)))
        X[:, :start] = numbers
        for each in (each for each in self.inputs if each.levels is not None):
            column = columns[each.name]
            column = replace(column, missing_words=column.missing_words - {*(each.levels or ())})
            if self.fill == "refuse" and column.missing.any():
                raise DataError(f"Column {listed([each.name])} has missing cells.", fill=())
            codes = np.append(each.places(column.levels), -1)[column.coded[0]]
            rows = np.flatnonzero(codes >= 0)
            X[rows, start + codes[rows]] = _BALANCED_CATEGORY if self.scaling == "balanced" else 1
            start += each.width
        return X


class Fillers:
    """The value that fills each number's missing cells. Medians are dear, so each waits for use."""

    def __init__(self, fields: Sequence[Field], fill: str):
        self._fill = fill
        self._places = [(f, place) for f in fields for place in range(_dense_width(f))]

    def __getitem__(self, index: int) -> float:
        if self._fill == "zero" or index >= len(self._places):
            return 0
        field, place = self._places[index]
        numbers: Any = field.numbers if field.type != "vector" else field.column.vectors[:, place]
        present = numbers[np.isfinite(numbers)].astype(np.float64)
        centre = np.median if self._fill == "median" else np.mean
        return float(centre(present)) if len(present) else 0


def _dense_width(field: Field) -> int:
    vectors = field.column.vectors
    return 1 if vectors is None else vectors.shape[1] if isinstance(vectors, np.ndarray) else 0


def _is_categorical(field: Field) -> bool:
    is_worded_flag = field.type == "flag" and field.column.numbers is None
    return field.type in ("category", "text") or is_worded_flag


def prepare(
    fields: Sequence[Field], fill: str, scaling: str | None, components: int | None = None
) -> tuple[Preparation, Floats, list[str]]:
    """A Preparation fitted to the feature columns, their features, and notes on what it did."""
    numeric = sorted(
        (f for f in fields if not _is_categorical(f)), key=lambda f: not _dense_width(f)
    )
    categories = [
        Input(f.name, f.type, len(f.column.levels), f.categories[1])
        for f in fields
        if _is_categorical(f)
    ]
    sparse = [field.column.vectors for field in numeric if not _dense_width(field)]
    basis = basis_of(sparse[0], components or COMPONENTS) if sparse else None
    width = 0 if basis is None else basis.shape[1]
    inputs = [Input(f.name, f.type, _dense_width(f) or width) for f in numeric]
    fitted = Preparation((*inputs, *categories), fill, Fillers(numeric, fill), basis=basis)
    columns = {field.name: field.column for field in fields}
    numbers = fitted._numbers(columns)
    notes = [*_stray_notes(numeric), *_fill(numbers, fitted)]
    if basis is not None:
        notes.append(f"The {len(basis):,} sparse columns were {fitted.summary} by a truncated SVD.")
    fitted = replace(fitted, scaling=scaling or "none")
    if numeric:
        fitted = _with_scaler(fitted, numbers, scaling, notes)
    numbers = fitted.scaler.apply(numbers, is_fitted=True) if fitted.scaler else numbers
    X = fitted._with_categories(numbers, columns)
    if not X.shape[1]:
        raise DataError("The feature columns are empty. Choose other features.", features=())
    if categories:
        added = counted(X.shape[1] - numbers.shape[1], "feature")
        notes.append(f"{counted(len(categories), 'category column')} became {added}, one a value.")
    if copies := _count_copies(X):
        notes.append(f"{counted(copies, 'row')} with the same features as an earlier row: kept.")
    return fitted, X, notes


def _with_scaler(
    fitted: Preparation, X: Floats, scaling: str | None, notes: list[str]
) -> Preparation:
    summary, titles = summary_of(X), fitted.feature_names[: X.shape[1]]
    if (huge := np.maximum(-summary.low, summary.high) > _LARGEST).any():
        raise DataError(
            f"Column {listed([titles[huge.argmax()]])} holds numbers beyond {_LARGEST:g}, too "
            "large to measure distances with. If they mark missing cells, leave those blank.",
            missing=(),
        )
    if constant := [titles[index] for index in np.flatnonzero(summary.high == summary.low)]:
        notes.append(f"{counted(len(constant), 'constant column')}: {listed(constant)}.")
    types = {each.type for each in fitted.inputs}
    content: Content = "table"
    if fitted.basis is not None:
        content = "counts"
    elif types <= {"number", "flag", "vector"}:
        content = content_of(X, titles, summary)
    if content == "table" and "vector" in types and len(fitted.inputs) == 1:
        content = "embedding"
    if scaling is None:
        is_table = content == "table" and not ("vector" in types and len(fitted.inputs) == 1)
        scaling = usual_scaling(X, titles, summary, types) if is_table else "none"
    scaler = None
    if scaling == "balanced":
        flags = [each.type == "flag" for each in fitted.inputs for _ in range(each.width)]
        scaler = balanced_scaler(X, summary, np.array(flags[: len(titles)]))
        notes.append(
            "The features were balanced, so that no flag, category or "
            "stray value outweighs a column of numbers."
        )
        if tamed := [titles[index] for index in np.flatnonzero(np.asarray(scaler.knee))]:
            notes.append(f"Heavy tails were tamed by a logarithm in {listed(tamed)}.")
    elif scaling != "none":
        scaler = linear_scaler(summary, scaling)
        notes.append(f"The features were {_DONE[scaling]}, so that none outweighs the others.")
    return replace(fitted, scaling=scaling, scaler=scaler, content=content)


def _fill(X: Floats, fitted: Preparation) -> list[str]:
    """Fill the cells of `X` that hold no finite number, in place."""
    known = np.isfinite(X)
    if known.all():
        return []
    gaps = np.flatnonzero(~known.all(axis=0))
    where = f"{row_named(int(known[:, gaps[0]].argmin()))} of {listed([fitted.sources[gaps[0]]])}"
    if fitted.fill == "refuse":
        raise DataError(
            f"There is no number in {where}. Fill it in, or set fill to median.", fill=()
        )
    for index in tracked(PREPARING, gaps.tolist()):
        X[~known[:, index], index] = fitted.fillers[index]
    rows = counted(int((~known.all(axis=1)).sum()), "row")
    filler = "0" if fitted.fill == "zero" else f"the column's {fitted.fill}"
    cells = counted(int((~known).sum()), "missing cell")
    return [f"Filled {cells} in {rows} with {filler}, starting at {where}."]


def _stray_notes(fields: Sequence[Field]) -> list[str]:
    notes = []
    for field in (field for field in fields if field.column.values.dtype == object):
        if len(odd := np.flatnonzero(field.missing & ~field.column.missing)):
            notes.append(
                f"{listed([field.name])} has {counted(len(odd), 'cell')} with no usable number, "
                f"such as {listed([field.column.values[odd[0]]])} in {row_named(odd[0])}: "
                "read as missing."
            )
    return notes[:_MOST_STRAY_NOTES]


def _count_copies(X: Floats) -> int:
    """Rows are compared by a 64-bit mix of their bits, which takes one pass and one sort."""
    multipliers = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) | 1
    step = max(1, 2**16 // max(1, X.shape[1]))
    parts = ((X[rows] + 0.0).view(np.uint64) for rows in blocks(PREPARING, len(X), step))
    keys = np.sort(np.concatenate([(bits ^ (bits >> 32)) @ multipliers for bits in parts]))
    return int(np.count_nonzero(keys[1:] == keys[:-1]))
