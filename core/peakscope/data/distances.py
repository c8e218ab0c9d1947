"""Distance matrices: a square table, or lines of `i j distance`."""

from collections.abc import Sequence

import numpy as np

from peakscope.data.errors import DataError
from peakscope.data.limits import check_cells
from peakscope.data.table import Column, matrix_of
from peakscope.runtime.arrays import Floats, Ints

_TOLERANCE = 1e-6


def square_distances(columns: Sequence[Column], insist: bool) -> Floats | None:
    """The matrix, if the columns form one. One triangle may be empty or zero."""
    count = len(columns[0].values) if columns else 0
    if len(columns) != count or count < (2 if insist else 3):
        return None
    matrix = matrix_of(columns)
    tolerance = _TOLERANCE * np.fmax.reduce(matrix, axis=None)
    if (np.abs(matrix.diagonal()) > tolerance).any() or (matrix < -tolerance).any():
        problem = "Distances must be zero on the diagonal and never negative."
    else:
        np.fill_diagonal(matrix, 0)
        below = np.tri(count, k=-1, dtype=bool)
        for half in (below, below.T):
            blank = np.isnan(matrix[half]).all() or (count > 3 and not matrix[half].any())
            if blank:
                matrix[half] = matrix.T[half]
        if not np.isfinite(matrix).all():
            problem = "The distance matrix has missing or infinite cells."
        elif not matrix.any() or np.abs(matrix - matrix.T).max() > 1000 * tolerance:
            problem = "The distance from i to j must equal that from j to i, and not all be zero."
        else:
            return np.maximum((matrix + matrix.T) / 2, 0)
    if insist:
        raise DataError(f"{problem} Mend the matrix, or set kind to points.")
    return None


def listed_distances(columns: Sequence[Column], insist: bool) -> tuple[Floats, Ints] | None:
    """The matrix and its items' numbers, if three columns list each pair and its distance."""
    if len(columns) != 3 or not (columns[0].whole and columns[1].whole):
        return None
    lines = matrix_of(columns)
    if not np.isfinite(lines).all() or lines[:, 2].min() < 0:
        return None
    items = np.unique(lines[:, :2]).astype(np.int64)
    count = len(items)
    pairs = count * (count - 1) // 2
    is_numbered = count >= 4 and items[0] in (0, 1) and items[-1] - items[0] == count - 1
    if not insist and not (is_numbered and len(lines) >= 0.9 * pairs):
        return None
    check_cells(count, count)
    first, second = np.searchsorted(items, lines[:, :2].T)
    matrix = np.full((count, count), np.nan)
    matrix[first, second] = lines[:, 2]
    tolerance = _TOLERANCE * lines[:, 2].max()
    is_repeated = np.count_nonzero(~np.isnan(matrix)) < len(lines)
    is_lopsided = (np.abs(matrix - matrix.T) > 1000 * tolerance).any()
    if is_repeated or is_lopsided or (matrix.diagonal() > tolerance).any():
        if insist:
            raise DataError("Each pair must have one distance, and an item none to itself.")
        return None
    matrix = np.fmax(matrix, matrix.T)
    np.fill_diagonal(matrix, 0)
    if len(gaps := np.argwhere(np.isnan(matrix))):
        raise DataError(
            f"The lines look like “i j distance”, but {len(gaps) // 2:,} of the {pairs:,} pairs "
            f"are missing, such as {items[gaps[0, 0]]} and {items[gaps[0, 1]]}. "
            "List every pair, or set kind to points."
        )
    return matrix, items
