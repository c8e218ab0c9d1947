"""From feature columns to the matrix that methods take: encode, fill, scale, and say so."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from peakscope.data.columns import names
from peakscope.data.errors import DataError, counted, listed
from peakscope.data.limits import check_cells
from peakscope.data.table import Column, as_text, matrix_of
from peakscope.runtime.arrays import Floats

# Past this, squared distances overflow.
_LARGEST = 1e150
# How many times wider one feature's spread must be than another's to suggest other units.
_UNLIKE = 5
_UNLIKE_FOR_COORDINATES = 100


class Prepared(NamedTuple):
    X: Floats
    feature_names: tuple[str, ...]
    scaling: str
    notes: list[str]


def prepare(columns: Sequence[Column], fill: str, scaling: str | None) -> Prepared:
    """Numeric columns are filled and scaled; text columns follow them, one-hot."""
    numeric = [column for column in columns if column.numbers is not None]
    text = [column for column in columns if column.numbers is None]
    notes: list[str] = []
    titles = [column.name for column in numeric]
    X = matrix_of(numeric) if numeric else np.empty((len(text[0].values), 0))
    if numeric:
        notes += _fill(X, numeric, fill)
        low, high, mean, deviation = _summary(X, titles)
        varies = high > low
        if constant := [title for title, moves in zip(titles, varies, strict=True) if not moves]:
            notes.append(f"{counted(len(constant), 'constant column')}: {listed(constant)}.")
        scaling = scaling or _usual_scaling(titles, (high - low)[varies], deviation[varies])
        if scaling != "none":
            is_standard = scaling == "standard"
            X -= np.where(varies, mean, low) if is_standard else low
            X /= np.where(varies & (deviation > 0), deviation if is_standard else high - low, 1)
            done = "standardised (mean 0, deviation 1)" if is_standard else "scaled to 0…1"
            notes.append(f"The features were {done}, so that none outweighs the others.")
    if text:
        X, added = _with_one_hot(X, text, fill)
        titles += added
        notes.append(
            f"{counted(len(text), 'text column')} became {counted(len(added), '0/1 feature')}, "
            "one for each value."
        )
    if copies := _count_copies(X):
        notes.append(f"{counted(copies, 'row')} with the same features as an earlier row: kept.")
    return Prepared(X, tuple(titles), scaling or "none", notes)


def _fill(X: Floats, columns: Sequence[Column], fill: str) -> list[str]:
    """Fill the cells of `X` that hold no finite number, in place."""
    known = np.isfinite(X)
    if known.all():
        return []
    gaps = np.flatnonzero(~known.all(axis=0))
    row = int(known[:, gaps[0]].argmin())
    where = f"row {row + 1:,} of {listed([columns[gaps[0]].name])}"
    if fill == "refuse":
        raise DataError(f"There is no number in {where}. Fill it in, or set fill to median.")
    notes: list[str] = []
    for index in gaps.tolist():
        absent, column = ~known[:, index], columns[index]
        present = X[~absent, index]
        centre = np.median if fill == "median" else np.mean
        X[absent, index] = centre(present) if fill != "zero" and len(present) else 0
        odd = np.flatnonzero(absent & ~column.missing)
        if len(odd) and len(notes) < 3:
            notes.append(
                f"{listed([column.name])} has {counted(len(odd), 'cell')} with no usable number, "
                f"such as {listed([column.values[odd[0]]])} in row {odd[0] + 1:,}: read as missing."
            )
    rows = counted(int((~known.all(axis=1)).sum()), "row")
    filler = "0" if fill == "zero" else f"the column's {fill}"
    cells = counted(int((~known).sum()), "missing cell")
    return [*notes, f"Filled {cells} in {rows} with {filler}, starting at {where}."]


def _summary(X: Floats, titles: list[str]) -> tuple[Floats, Floats, Floats, Floats]:
    """Each column's least and greatest value, mean and deviation."""
    # Blocks turned on their side: NumPy is slow to reduce down a few long columns.
    step = max(256, 2**16 // X.shape[1])
    parts = []
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, len(X), step):
            block = np.ascontiguousarray(X[start : start + step].T)
            parts.append([block.min(1), block.max(1), block.mean(1), block.var(1)])
    lows, highs, means, variances = np.swapaxes(parts, 0, 1)
    low, high = lows.min(axis=0), highs.max(axis=0)
    if (huge := np.maximum(-low, high) > _LARGEST).any():
        raise DataError(
            f"Column {listed([titles[huge.argmax()]])} holds numbers beyond {_LARGEST:g}, too "
            "large to measure distances with. If they mark missing cells, leave those blank."
        )
    weights = np.diff([*range(0, len(X), step), len(X)])
    mean = np.average(means, axis=0, weights=weights)
    variance = np.average(variances + (means - mean) ** 2, axis=0, weights=weights)
    return low, high, mean, np.sqrt(variance)


def _usual_scaling(titles: list[str], ranges: Floats, deviations: Floats) -> str:
    if len(ranges) < 2 or (len(titles) <= 3 and all(map(names.COORDINATE.fullmatch, titles))):
        return "none"
    if all(map(names.COMPONENT.fullmatch, titles)):
        return "none"
    if len(ranges) >= 16 and np.median(ranges) >= 0.4 * ranges.max():
        return "none"  # Pixels, or other readings on one scale, of which some hardly vary.
    is_numbered = len(set(map(names.stem, titles))) == 1
    unlike = _UNLIKE_FOR_COORDINATES if is_numbered and len(titles) <= 3 else _UNLIKE
    return "standard" if deviations.max() > unlike * deviations.min() else "none"


def _with_one_hot(X: Floats, columns: Sequence[Column], fill: str) -> tuple[Floats, list[str]]:
    """A missing cell has none of its column's values."""
    count, start = X.shape
    width = start + sum(len(column.coded[1]) for column in columns)
    check_cells(count, width)
    wider = np.zeros((count, width))
    wider[:, :start] = X
    titles = []
    for column in columns:
        codes, levels = column.coded
        rows = np.flatnonzero(codes >= 0)
        if fill == "refuse" and len(rows) < count:
            raise DataError(f"Column {listed([column.name])} has missing cells.")
        wider[rows, start + codes[rows]] = 1
        start += len(levels)
        titles += [f"{column.name}={as_text(level)}" for level in levels]
    return wider, titles


def _count_copies(X: Floats) -> int:
    """Rows are compared by a 64-bit mix of their bits, which takes one pass and one sort."""
    multipliers = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) | 1
    step = max(1, 2**16 // max(1, X.shape[1]))
    blocks = ((X[start : start + step] + 0.0).view(np.uint64) for start in range(0, len(X), step))
    keys = np.sort(np.concatenate([(bits ^ (bits >> 32)) @ multipliers for bits in blocks]))
    return int(np.count_nonzero(keys[1:] == keys[:-1]))
