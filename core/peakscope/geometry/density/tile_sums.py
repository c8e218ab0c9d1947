"""Sums and maxima over the points within reach of each point, through tiles."""

from collections.abc import Callable

import numpy as np

from peakscope.geometry.density.gaussian import REACH, gaussian_total
from peakscope.geometry.density.gridding import TASK
from peakscope.geometry.metric import MetricSpace, raw_distance
from peakscope.geometry.search.tiles import RELATIVE_SLACK, Tiles
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel

_EXPONENT_ERROR = 1e-10  # What rounding may add to (d / d_c)² before a pair is measured directly.
# A tile's entry lies below the true distance by at most twice the slack, and a little rounding.
_SLACKS = 2.01


def gaussians_by_tiles(space: MetricSpace, weights: Floats, dc: float) -> Floats:
    tiles = Tiles(space, np.float64)
    raw_dc, reach = space.raw(dc) * tiles.scale, space.raw(REACH * dc) * tiles.scale

    def raws(i: int, j: int) -> Floats:
        rows, columns = tiles.blocks[i], tiles.blocks[j]
        tile = tiles.bounds(rows, j)
        # Where d_c is tiny beside the coordinates, a distance from dot products has too few digits.
        if rows.slack.max() + columns.slack.max() > _EXPONENT_ERROR * raw_dc:
            vague = rows.slack[:, None] + columns.slack > _EXPONENT_ERROR * raw_dc
            a, b = np.nonzero(vague & (tile < reach))
            exact = space.between(tiles.order[rows.place][a], tiles.order[columns.place][b])
            tile[a, b] = space.raw(exact) * tiles.scale
        if i == j:
            np.fill_diagonal(tile, 0)
        return tile

    weights, sums = weights[tiles.order], np.zeros(space.size)

    def add(i: int, j: int) -> None:
        rows, columns = tiles.blocks[i].place, tiles.blocks[j].place
        tile = raws(i, j)
        _add_gaussians(tile, weights[columns], raw_dc, space.code, sums[rows])
        if i != j:
            sums[columns] += weights[rows] @ tile

    tiles.each_pair(TASK, _closer_than(tiles, reach), add)
    return in_row_order(sums, tiles.order)


def counts_by_tiles(space: MetricSpace, weights: Floats, reach: float) -> Floats:
    tiles = Tiles(space)
    counts, sums = weights[tiles.order].astype(np.int32), np.zeros(space.size, np.int32)

    def add(i: int, j: int) -> None:
        rows, columns = tiles.blocks[i].place, tiles.blocks[j].place
        near = _within(tiles, i, j, reach)
        _add_near(near, counts[rows], counts[columns], sums[rows], sums[columns], i != j)

    tiles.each_pair(TASK, _closer_than(tiles, reach * tiles.scale), add)
    return in_row_order(sums.astype(np.float64), tiles.order)


def borders_by_tiles(space: MetricSpace, labels: Ints, rho: Floats, reach: float) -> Floats:
    """Twice each cluster's border density."""
    tiles = Tiles(space)
    labels, rho, found = labels[tiles.order], rho[tiles.order], np.zeros(space.size)

    def look(i: int, j: int) -> None:
        rows, columns = tiles.blocks[i].place, tiles.blocks[j].place
        if (labels[rows] != labels[columns][0]).any() or np.ptp(labels[columns]):
            sides = [(labels[side], rho[side], found[side]) for side in (rows, columns)]
            _raise_borders(_within(tiles, i, j, reach), *sides)

    tiles.each_pair("Finding borders", _closer_than(tiles, reach * tiles.scale), look)
    borders = np.zeros(labels.max() + 1)
    np.maximum.at(borders, labels, found)
    return borders


def in_row_order(values: Floats, order: Ints) -> Floats:
    restored = np.empty_like(values)
    restored[order] = values
    return restored


def _closer_than(tiles: Tiles, reach: float) -> Callable[[Ints, Ints], Flags]:
    return lambda first, second: tiles.gaps(tiles.boxes[first], tiles.boxes[second]) <= reach


def _within(tiles: Tiles, i: int, j: int, reach: float) -> Flags:
    """Exactly which pairs of two blocks are at a raw distance below `reach`."""
    rows, columns, space = tiles.blocks[i], tiles.blocks[j], tiles.space
    tile = tiles.bounds(rows, j)
    near = np.empty(tile.shape, bool)
    down, across = ((tiles.order[side.place], side.slack) for side in (rows, columns))
    _find_near(tile, down, across, space.points, space.code, reach, tiles.scale, near)
    return near


@kernel()
def _find_near(
    tile: Floats,
    rows: tuple[Ints, Floats],
    columns: tuple[Ints, Floats],
    points: Floats,
    code: int,
    reach: float,
    scale: float,
    near: Flags,
) -> None:
    """Entries up to `inner` are surely near, those past `outer` not; the rest are measured."""
    outer = np.float32(reach * scale * (1 + RELATIVE_SLACK))
    widest = 0.0
    for slack in columns[1]:
        widest = max(widest, slack)
    for i in range(len(tile)):
        inner = np.float32(
            reach * scale * (1 - 2 * RELATIVE_SLACK) - _SLACKS * (rows[1][i] + widest)
        )
        unsure = False
        for j in range(tile.shape[1]):
            near[i, j] = tile[i, j] <= outer
            unsure |= (tile[i, j] <= outer) & (tile[i, j] >= inner)
        for j in range(tile.shape[1] if unsure else 0):
            if (tile[i, j] <= outer) & (tile[i, j] >= inner):
                near[i, j] = raw_distance(points, rows[0][i], points, columns[0][j], code) < reach


@kernel()
def _add_near(
    near: Flags, row_weights: Ints, weights: Ints, row_sums: Ints, sums: Ints, both: bool
) -> None:
    for i in range(len(near)):
        total, own = np.int32(0), row_weights[i] if both else np.int32(0)
        for j in range(near.shape[1]):
            total = np.int32(total + weights[j] * near[i, j])
            sums[j] += own * near[i, j]
        row_sums[i] += total


@kernel()
def _add_gaussians(tile: Floats, weights: Floats, raw_dc: float, code: int, sums: Floats) -> None:
    for i in range(len(tile)):
        sums[i] += gaussian_total(tile[i], weights, len(weights), raw_dc, code)


@kernel()
def _raise_borders(
    near: Flags, rows: tuple[Ints, Floats, Floats], columns: tuple[Ints, Floats, Floats]
) -> None:
    row_labels, row_rho, row_found = rows
    labels, rho, found = columns
    for i in range(len(near)):
        label, own, bits = row_labels[i], row_rho[i], 0
        for j in range(near.shape[1]):
            pair = (own + rho[j]) * (near[i, j] & (labels[j] != label))
            found[j] = max(found[j], pair)
            # Floats above zero sort as their bits do, and only an integer maximum is vectorised.
            bits = max(bits, int(np.float64(pair).view(np.int64)))
        row_found[i] = max(row_found[i], np.int64(bits).view(np.float64))
