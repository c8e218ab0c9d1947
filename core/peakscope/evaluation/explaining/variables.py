"""The user's columns as explanations use them: numbers in the file's units, categories and text."""

from dataclasses import dataclass

import numpy as np

from peakscope.data.columns.fields import Field
from peakscope.data.dataset import Dataset
from peakscope.data.table import Column, as_text
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

_EXAMINED_TEXTS, _FEWEST_WORDS = 200, 3


@dataclass(frozen=True, eq=False)
class Numeric:
    """`values` are NaN where missing. Dates are days from 1970."""

    name: str
    values: Floats
    is_feature: bool = True
    is_date: bool = False

    def written(self, value: float) -> str:
        if not np.isfinite(value):
            return "–"
        return str(np.datetime64(int(value), "D")) if self.is_date else rounded(value)


@dataclass(frozen=True, eq=False)
class Categorical:
    """`codes` index `levels`, and are −1 where missing."""

    name: str
    codes: Ints
    levels: tuple[str, ...]
    is_feature: bool = True
    is_label: bool = False


Variable = Numeric | Categorical


def rounded(value: float) -> str:
    """Three significant digits, or all the whole ones. Years and the like get no comma."""
    if 100 <= abs(value) < 1e15:
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"
    return f"{value:z.3g}"


@stage
def variables_of(dataset: Dataset) -> tuple[Variable, ...]:
    """One value an item. The places of an embedding and plain pixels mean nothing by name."""
    if dataset.bags is not None or (dataset.kind == "points" and not dataset.fields):
        points = item_points(dataset)
        names = dataset.feature_names or [f"x{i}" for i in range(1, points.shape[1] + 1)]
        if dataset.bags is not None:
            names = [f"mean {name}" for name in names]
        return tuple(map(Numeric, names, points.T))
    skipped = ("id", "feature") if dataset.content in ("embedding", "pixels") else ("id",)
    found = (_variable(field) for field in dataset.fields if field.role not in skipped)
    return tuple(filter(None, found))


def _variable(field: Field) -> Variable | None:
    is_feature = field.role == "feature"
    if field.type in ("category", "flag") or field.role == "label":
        codes, levels = field.categories
        return Categorical(field.name, codes, levels, is_feature, field.role == "label")
    if (numbers := field.numbers) is not None:
        return Numeric(field.name, numbers, is_feature, field.type == "date")
    return None


@stage
def item_points(dataset: Dataset) -> Floats:
    """The prepared features of each row; of a bag, their mean."""
    return dataset.X if dataset.bags is None else np.array([b.mean(axis=0) for b in dataset.bags])


@stage
def text_column(dataset: Dataset) -> Column | None:
    """The column with the longest texts, if any holds texts of several words."""
    if dataset.bags is not None:
        return None
    rows = sampled_rows(dataset.size, _EXAMINED_TEXTS)

    def length(column: Column) -> float:
        texts = [as_text(value) for value in column.values[rows]]
        # A script without spaces has about a word to every two characters.
        return float(np.mean([max(len(t.split()), len(t.encode()) // 6) for t in texts]))

    columns = [f.column for f in dataset.fields if f.type == "text" and f.role != "label"]
    longest = max(columns, key=length, default=None)
    return longest if longest and length(longest) >= _FEWEST_WORDS else None


def texts_of(dataset: Dataset, rows: Ints) -> list[str] | None:
    column = text_column(dataset)
    return [as_text(value) for value in column.values[rows]] if column else None
