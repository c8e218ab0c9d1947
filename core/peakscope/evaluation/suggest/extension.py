"""From a clustering of some rows to all the others."""

from dataclasses import dataclass

from peakscope.data.dataset import Dataset, Kind
from peakscope.geometry.embedding.reduction import Reduction, is_wide, reduced
from peakscope.geometry.metric import MetricSpace, as_space
from peakscope.geometry.search.cells import Cells, cells_of
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False)
class FittedRows:
    """The rows that were clustered. Wide ones are compared by their principal components.

    Where they are a sample of large data, `cells` makes the search among them approximate.
    """

    space: MetricSpace
    reduction: Reduction | None
    cells: Cells | None


@stage
def sample_of(X: Floats, kind: Kind, most_rows: int) -> Dataset:
    """A seeded sample of at most `most_rows` rows."""
    if len(X) <= most_rows:
        return Dataset(X, kind=kind)
    rows = sampled_rows(len(X), most_rows)
    return Dataset(X[rows][:, rows].copy() if kind == "distances" else X[rows], kind=kind)


@stage
def fitted_rows(X: Floats, is_sample: bool) -> FittedRows:
    reduction = reduced(X) if is_wide(X) else None
    points = reduction.coordinates if reduction else X.copy()  # The caller may change `X`.
    space = as_space(points, "euclidean")
    return FittedRows(space, reduction, cells_of(space) if is_sample else None)


@stage
def nearest_fitted(fitted: FittedRows, X: Floats) -> Ints:
    """For each row of `X`, the nearest of the fitted rows."""
    points = fitted.reduction.place(X) if fitted.reduction else X
    if fitted.cells:
        return fitted.cells.neighbours_of(points, 1).index[:, 0]
    return neighbours_of(fitted.space, points, 1).index[:, 0]
