"""Distance matrices: a square table, one triangle, or lines of `i j distance`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.errors import DataError
from peakscope.data.limits import check_cells
from peakscope.data.table import Column, Table, matrix_of
from peakscope.runtime.arrays import Floats

# Shares of the largest distance that count as rounding: beside zero, and between (i, j) and (j, i).
_TOLERANCE, _ASYMMETRY = 1e-5, 1e-3
_BAND = 64  # Rows compared with their columns at a time, so that no second matrix is needed.


def checked_distances(matrix: Floats) -> Floats:
    """The matrix, rid of the rounding errors that the program which made it may have left."""
    rows, columns = matrix.shape
    if rows != columns:
        raise DataError(
            f"A precomputed distance matrix must be square, but this one is {rows} × {columns}. "
            "Choose another metric for a table of points."
        )
    if not np.isfinite(largest := matrix.max()):
        raise DataError("The distance matrix has missing or infinite cells.")
    negative, diagonal = -matrix.min(), matrix.diagonal().max()
    asymmetry = max(
        np.abs(matrix[top : top + _BAND, top:] - matrix[top:, top : top + _BAND].T).max()
        for top in range(0, rows, _BAND)
    )
    if negative > _TOLERANCE * largest:
        raise DataError("Negative values in data: distances cannot be below zero.")
    if diagonal > _TOLERANCE * largest:
        raise DataError(
            "A distance matrix must have zeros on its diagonal. "
            "Turn similarities into distances first."
        )
    if asymmetry > _ASYMMETRY * largest:
        raise DataError("A distance matrix must be symmetric. Average it with its transpose.")
    if max(negative, diagonal, asymmetry) > 0:
        matrix = np.maximum((matrix + matrix.T) / 2, 0, order="C")
        np.fill_diagonal(matrix, 0)
    return matrix


def distances_in(table: Table, insist: bool) -> tuple[Table, Floats | None]:
    """If the table is a distance matrix: one with a row for each item, and the matrix."""
    own = [column for column in table.columns if column.name not in table.beside]
    numeric = [column for column in own if column.numbers is not None]
    # One more column at either end may number the rows or hold their labels.
    spare = len(numeric) - table.n_rows
    choices = {0: [numeric], 1: [numeric[1:], numeric[:-1]], 2: [numeric[1:-1]]}.get(spare, [])
    for columns in choices:
        if len(columns) < (2 if insist else 3):
            break
        matrix = _aligned(matrix_of(columns))
        if not spare and (whole := _with_diagonal(matrix)) is not None:
            return _listed_items(table, np.arange(len(whole)) + 1, "a triangle of distances"), whole
        if (square := _square(matrix, insist and not spare)) is not None:
            inside = set(columns)
            beside = tuple(column.name for column in table.columns if column not in inside)
            return replace(table, beside=beside).noting("The table is a distance matrix."), square
    if len(own) == 4 and np.array_equal(np.diff(own[0].coded[0]), np.ones(table.n_rows - 1)):
        own = own[1:]  # The lines are numbered.
    if found := _listed(own if len(own) == 3 else numeric, insist):
        return _listed_items(table, found[1], "lines of two items and their distance"), found[0]
    if not insist:
        return table, None
    count = (1 + math.isqrt(1 + 8 * table.n_rows)) // 2
    if len(numeric) == 1 and count * (count - 1) == 2 * table.n_rows:
        matrix = np.full((count, count), np.nan)
        matrix[np.triu_indices(count, 1)] = numeric[0].numbers
        items = _listed_items(table, np.arange(count) + 1, "distances in the order of pdist")
        return items, _square(matrix, insist)
    raise DataError(
        f"A table of {table.n_rows:,} × {len(numeric):,} numbers is neither a square distance "
        "matrix nor lines of “i j distance”. Set kind to points."
    )


def _listed_items(table: Table, ids: NDArray[Any], form: str) -> Table:
    notes = (*table.notes, f"The file holds {form}.")
    return Table((Column.of("id", ids),), beside=("id",), notes=notes)


def _aligned(matrix: Floats) -> Floats:
    """An upper triangle whose ever shorter rows start at the left, moved into place."""
    lower = np.tri(len(matrix), dtype=bool)
    if np.array_equal(~np.isnan(matrix), lower[::-1]):
        moved = np.full_like(matrix, np.nan)
        moved[lower.T] = matrix[lower[::-1]]
        return moved
    return matrix


def _with_diagonal(matrix: Floats) -> Floats | None:
    """A triangle that leaves out the diagonal, as the whole matrix, which has one more row."""
    count, diagonal = len(matrix), matrix.diagonal()
    if count < 4 or not np.ptp(diagonal) > _TOLERANCE * np.fmax.reduce(matrix, axis=None):
        return None
    for half in (matrix, matrix.T):
        if np.array_equal(~np.isnan(half), np.tri(count, dtype=bool)):
            return _square(np.pad(half, ((1, 0), (0, 1)), constant_values=np.nan), insist=False)
    return None


def _square(matrix: Floats, insist: bool) -> Floats | None:
    """`matrix` completed, if it holds distances. One triangle may be empty or zero."""
    count = len(matrix)
    np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))
    below = np.tri(count, k=-1, dtype=bool)
    for half in (below, below.T):
        if np.isnan(matrix[half]).all() or (count > 3 and not matrix[half].any()):
            matrix[half] = matrix.T[half]
    try:
        if not matrix.any():
            raise DataError("The distances must not all be zero.")
        return checked_distances(matrix)
    except DataError as error:
        if insist:
            raise DataError(f"{error} Mend the matrix, or set kind to points.") from None
        return None


def _listed(columns: Sequence[Column], insist: bool) -> tuple[Floats, NDArray[Any]] | None:
    """The matrix and its items' numbers or names, if three columns list each pair's distance."""
    if len(columns) != 3 or columns[2].numbers is None:
        return None
    are_named = all(column.numbers is None for column in columns[:2])
    if not (are_named or (columns[0].whole and columns[1].whole)):
        return None
    lengths = matrix_of(columns[2:]).ravel()
    ends = np.column_stack([c.values for c in columns[:2]]) if are_named else matrix_of(columns[:2])
    codes, items = Column("", ends.ravel(), None).coded
    if not np.isfinite(lengths).all() or lengths.min() < 0 or codes.min() < 0:
        return None
    count = len(items)
    pairs = count * (count - 1) // 2
    if are_named:  # In the order in which the file brings them in.
        order = np.argsort(np.unique(codes, return_index=True)[1])
        codes, items = np.argsort(order)[codes], items[order]
        is_likely = len(lengths) in (pairs, pairs + count, 2 * pairs, count**2)
    else:
        items = items.astype(np.int64)
        is_numbered = items[0] in (0, 1) and items[-1] - items[0] == count - 1
        is_likely = is_numbered and len(lengths) >= 0.9 * pairs
    if not insist and not (count >= 4 and is_likely):
        return None
    check_cells(count, count)
    first, second = codes.reshape(-1, 2).T
    matrix = np.full((count, count), np.nan)
    matrix[first, second] = lengths
    tolerance = _TOLERANCE * lengths.max()
    is_repeated = np.count_nonzero(~np.isnan(matrix)) < len(lengths)
    is_lopsided = (np.abs(matrix - matrix.T) > _ASYMMETRY * lengths.max()).any()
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
