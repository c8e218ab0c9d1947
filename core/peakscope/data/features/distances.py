"""Distance matrices: a square table, one triangle, or lines of `i j distance`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from peakscope.data.columns import names
from peakscope.data.errors import AmbiguousError, DataError
from peakscope.data.features.similarities import distances_from, guessed_kind
from peakscope.data.limits import check_cells
from peakscope.data.table import Column, Table, matrix_of
from peakscope.runtime.arrays import Floats

# Shares of the largest distance that count as rounding: beside zero, and between (i, j) and (j, i).
_TOLERANCE, _ASYMMETRY = 1e-5, 1e-3
_MOST_ASYMMETRY = 0.2  # As between the ways there and back.
_ENDS_OF_EDGES = (("source", "target"), ("from", "to"))
_BAND = 64  # Rows compared with their columns at a time, so that no second matrix is needed.


class Pairs(NamedTuple):
    """The distances between items, and the `kind` of values that the file held."""

    distances: Floats
    kind: str
    notes: tuple[str, ...] = ()


def _asymmetry(matrix: Floats) -> float:
    return max(
        float(np.abs(matrix[top : top + _BAND, top:] - matrix[top:, top : top + _BAND].T).max())
        for top in range(0, len(matrix), _BAND)
    )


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
    asymmetry = _asymmetry(matrix)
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


def distances_in(table: Table, kind: str | None) -> tuple[Table, Pairs | None]:
    """If the table holds distances or similarities: one with a row for each item, and those."""
    numeric = [column for column in table.own if column.numbers is not None]
    # One more column at either end may number the rows or hold their labels.
    spare = len(numeric) - table.n_rows
    choices = {0: [numeric], 1: [numeric[1:], numeric[:-1]], 2: [numeric[1:-1]]}.get(spare, [])
    for columns in choices:
        if len(columns) < (2 if kind else 3):
            break
        matrix = _aligned(matrix_of(columns))
        whole = None if spare else _with_diagonal(matrix)
        if whole is not None and (pairs := _square(whole, kind, insist=False)):
            return _listed_items(table, np.arange(len(whole)) + 1, "a triangle", pairs), pairs
        if pairs := _square(matrix, kind, insist=bool(kind) and not spare):
            inside = set(columns)
            beside = tuple(column.name for column in table.columns if column not in inside)
            return replace(table, beside=beside).noting(
                f"The table is a matrix of {pairs.kind}.", *pairs.notes
            ), pairs
    own = list(table.own)
    if len(own) == 4 and np.array_equal(np.diff(own[0].coded[0]), np.ones(table.n_rows - 1)):
        own = own[1:]  # The lines are numbered.
    lines = own if len(own) == 3 else numeric
    if found := _listed(lines, kind):
        return _listed_items(table, found[1], "a line for each pair", found[0]), found[0]
    if not kind:
        return table, None
    count = (1 + math.isqrt(1 + 8 * table.n_rows)) // 2
    if len(numeric) == 1 and count * (count - 1) == 2 * table.n_rows:
        matrix = np.full((count, count), np.nan)
        matrix[np.triu_indices(count, 1)] = numeric[0].numbers
        if pairs := _square(matrix, kind, insist=True):
            return _listed_items(table, np.arange(count) + 1, "the order of pdist", pairs), pairs
    raise DataError(
        f"A table of {table.n_rows:,} × {len(numeric):,} numbers is neither a square matrix of "
        f"{kind} nor lines of “i j value”. Set kind to points.",
        kind=("points",),
    )


def _kind_by_names(lines: Sequence[Column]) -> str | None:
    """A header may say what the lines hold: "a, b, similarity", or "source, target, weight"."""
    first, second, value = (column.name.lower() for column in lines)
    is_graph = (first, second) in _ENDS_OF_EDGES and value == "weight"
    return "similarities" if is_graph or names.SIMILARITY.fullmatch(value) else None


def _listed_items(table: Table, ids: NDArray[Any], form: str, pairs: Pairs) -> Table:
    notes = (*table.notes, f"The file holds {pairs.kind}, in {form}.", *pairs.notes)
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
            is_own = (diagonal >= np.fmax.reduce(half, axis=1)).all()  # Similarities to itself.
            return None if is_own else np.pad(half, ((1, 0), (0, 1)), constant_values=np.nan)
    return None


def _square(matrix: Floats, kind: str | None, insist: bool) -> Pairs | None:
    """`matrix` completed, if it compares items. One triangle may be empty or zero."""
    count = len(matrix)
    np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))
    below = np.tri(count, k=-1, dtype=bool)
    for half in (below, below.T):
        if np.isnan(matrix[half]).all() or (count > 3 and not matrix[half].any()):
            matrix[half] = matrix.T[half]
    try:
        return _pairs(matrix, kind)
    except AmbiguousError:
        raise
    except DataError as error:
        if insist:
            raise DataError(
                f"{error} Mend the matrix, or set kind to points.", kind=("points", "similarities")
            ) from None
        return None


def _pairs(matrix: Floats, kind: str | None) -> Pairs:
    if not matrix.any() or not np.isfinite(matrix).all():
        raise DataError("The matrix must have no missing or infinite cells, and not only zeros.")
    notes = []
    asymmetry = _asymmetry(matrix) / np.abs(matrix).max()
    if asymmetry > _ASYMMETRY:
        # Without the user's word, only a diagonal of zeros shows that these are not features.
        if asymmetry > _MOST_ASYMMETRY or not (
            kind or (len(matrix) > 3 and not matrix.diagonal().any())
        ):
            raise DataError("The matrix must be symmetric. Average it with its transpose.")
        matrix = (matrix + matrix.T) / 2
        notes.append(
            f"The two directions of a pair differ by up to {asymmetry:.1%} of the largest value, "
            "and were averaged."
        )
    if (kind or guessed_kind(matrix)) == "similarities":
        distances, note = distances_from(matrix)
        return Pairs(checked_distances(distances), "similarities", (*notes, note))
    return Pairs(checked_distances(matrix), "distances", tuple(notes))


def _listed(columns: Sequence[Column], kind: str | None) -> tuple[Pairs, NDArray[Any]] | None:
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
    # Two columns of names that draw on the same items are the ends of edges.
    said = _kind_by_names(columns) if np.isin(*codes.reshape(-1, 2).T).any() else None
    if not kind and not (count >= 4 and (is_likely or said)):
        return None
    check_cells(count, count)
    first, second = codes.reshape(-1, 2).T
    matrix = np.full((count, count), np.nan)
    matrix[first, second] = lengths
    is_repeated = np.count_nonzero(~np.isnan(matrix)) < len(lengths)
    is_lopsided = (np.abs(matrix - matrix.T) > _ASYMMETRY * lengths.max()).any()
    if is_repeated or is_lopsided:
        if kind:
            raise DataError("Each pair must have one value.", kind=("points",))
        return None
    kind, matrix = kind or said, np.fmax(matrix, matrix.T)
    np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))
    if kind == "similarities":
        matrix = np.nan_to_num(matrix)  # A list of edges leaves out the pairs with no link.
    if len(gaps := np.argwhere(np.isnan(matrix))):
        if not kind and matrix.diagonal().max() > _TOLERANCE * lengths.max():
            return None
        raise DataError(
            f"The lines look like “i j distance”, but {len(gaps) // 2:,} of the {pairs:,} pairs "
            f"are missing, such as {items[gaps[0, 0]]} and {items[gaps[0, 1]]}. "
            "List every pair, or set kind to points or similarities.",
            kind=("points", "similarities"),
        )
    found = _square(matrix, kind, insist=bool(kind))
    return found and (found, items)
