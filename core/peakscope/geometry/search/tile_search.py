"""Nearest points through tiles: shortlist by bounds, then measure the shortlist exactly."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64

from peakscope.geometry.metric import MetricSpace, from_raw, raw_ceiling, raw_distance
from peakscope.geometry.search.selection import select, sort_nearest
from peakscope.geometry.search.tiles import RELATIVE_SLACK, Tiles
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel, signed
from peakscope.runtime.workers import in_parallel


class Shortlists(NamedTuple):
    """For each query, the points that may yet be among its k nearest."""

    queries: Floats
    rows: Ints  # Where each query is in `queries`.
    keys: Ints
    slack: Floats
    limit: Floats  # A point with a bound above this cannot be.
    length: Ints
    bound: Floats
    position: Ints


class Sources(NamedTuple):
    points: Floats
    order: Ints
    keys: Ints
    slack: Floats
    code: int
    scale: float
    lower_only: bool


class TileSearch:
    """Finds the points whose key is below the query's or, unless `lower_only`, above it."""

    def __init__(self, space: MetricSpace, keys: Ints, lower_only: bool, reach: float = 0) -> None:
        self._tiles = tiles = Tiles(space, reach=reach)
        self.order = tiles.order
        self._sources = Sources(
            space.points,
            tiles.order,
            keys[tiles.order].astype(np.int32),
            np.concatenate([block.slack for block in tiles.blocks]),
            space.code,
            tiles.scale,
            lower_only,
        )

    def grain(self, k: int) -> int:
        return 256

    def search(self, queries: Floats, keys: Ints, index: Ints, distance: Floats) -> None:
        """Fill a row of `index` and `distance` for each query."""
        tiles, k, rows = self._tiles, index.shape[1], np.arange(len(queries))
        block = tiles.block_of(queries, slice(None))
        lists = _empty_lists(queries, rows, keys.astype(np.int32), block.slack, k)
        gaps = tiles.gaps(tiles.box_of(queries), tiles.boxes)
        for column in np.argsort(gaps):
            if gaps[column] <= lists.limit.max():
                start = tiles.blocks[column].place.start
                _shortlist(tiles.bounds(block, column), 0, start, False, lists, self._sources, k)
        _settle(lists, self._sources, 0, len(rows), index, distance)

    def search_all(self, task: str, index: Ints, distance: Floats) -> None:
        """`search` for the points themselves, each tile serving its rows and its columns."""
        tiles, sources, k = self._tiles, self._sources, index.shape[1]
        lists = _empty_lists(sources.points, sources.order, sources.keys, sources.slack, k)
        starts = [block.place.start for block in tiles.blocks]

        def wanted(first: Ints, second: Ints) -> Flags:
            limit = np.maximum.reduceat(lists.limit, starts)
            gaps = tiles.gaps(tiles.boxes[first], tiles.boxes[second])
            return gaps <= np.maximum(limit[first], limit[second])

        def work(i: int, j: int) -> None:
            tile = tiles.bounds(tiles.blocks[i], j)
            _shortlist(tile, starts[i], starts[j], i != j, lists, sources, k)

        tiles.each_pair(task, wanted, work)
        in_parallel(
            task,
            len(index),
            lambda start, stop: _settle(lists, sources, start, stop, index, distance),
            2**21 // (k * (tiles.space.cost + 40)),
        )


def _empty_lists(queries: Floats, rows: Ints, keys: Ints, slack: Floats, k: int) -> Shortlists:
    shape = len(rows), 2 * k + 6
    limit, count = np.full(len(rows), np.inf, np.float32), np.zeros(len(rows), np.int64)
    bound, position = np.empty(shape, np.float32), np.empty(shape, np.int32)
    return Shortlists(queries, rows, keys, slack, limit, count, bound, position)


@kernel()
def _shortlist(
    tile: Floats, top: int, left: int, both: bool, lists: Shortlists, sources: Sources, k: int
) -> None:
    """Offer each column to its row's list and, if `both`, each row to its column's."""
    width, room, higher_too = tile.shape[1], lists.bound.shape[1], not sources.lower_only
    limit, count, bound, position = lists.limit, lists.length, lists.bound, lists.position
    keys = sources.keys[left : left + width]
    limits = limit[left : left + width] if both else np.full(width, -np.inf, np.float32)
    words = np.zeros(width // 8 + 1, np.uint64)
    marks, hits = words.view(np.uint8), np.empty(len(words), np.int64)
    scratch = _scratch(room)
    for i in range(len(tile)):
        key, own = lists.keys[top + i], limit[top + i]
        # Marking is vectorised; the marks are then read eight at a time.
        for j in range(width):
            lower, higher = keys[j] < key, keys[j] > key
            for_row = (tile[i, j] <= own) & (lower | (higher & higher_too))
            for_column = (tile[i, j] <= limits[j]) & (higher | (lower & higher_too))
            marks[j] = np.uint8(for_row) | (np.uint8(for_column) << 1)
        marked = 0
        for word in range(len(words)):
            hits[uint64(marked)] = word
            marked += words[word] != 0
        for hit in range(marked):
            bits = words[hits[hit]]
            while bits:
                bit = np.int64(trailing_zeros(bits))
                bits &= bits - uint64(1)
                j = 8 * hits[hit] + (bit >> 3)
                query, source = (left + j, top + i) if bit & 1 else (top + i, left + j)
                owner, value = uint64(query), tile[i, uint64(j)]
                at = uint64(count[owner])
                bound[owner, at], position[owner, at] = value, source
                count[owner] += value <= limit[owner]
                if count[owner] == room:
                    _shorten(lists, sources, query, k, scratch, np.bool_(False))


Scratch = tuple[Floats, Ints, Floats, Ints, Ints]


@kernel()
def _scratch(room: int) -> Scratch:
    rows, spare_rows = np.empty(room, np.int64), np.empty(room, np.int64)
    return np.empty(room), rows, np.empty(room), spare_rows, np.empty(2 * room + 2, np.int64)


@kernel()
def _shorten(
    lists: Shortlists, sources: Sources, query: int, k: int, scratch: Scratch, exactly: np.bool_
) -> None:
    """Drop the points that k others are sure to beat. If that leaves too many, or if `exactly`,
    measure them all, which leaves their distances and rows sorted in `scratch`."""
    near, rows, spare, spare_rows, tally = scratch
    bound, position, count = lists.bound, lists.position, lists.length[query]
    if count > k:
        for at in range(count):
            slack = lists.slack[query] + sources.slack[position[query, at]]
            near[at] = bound[query, at] + abs(bound[query, at]) * RELATIVE_SLACK + 2 * slack
        select(near, rows, signed(0), count, k - 1)
        limit = min(near[k - 1] * (1 + RELATIVE_SLACK), lists.limit[query])
        lists.limit[query], kept = limit, 0
        for at in range(count):
            bound[query, kept], position[query, kept] = bound[query, at], position[query, at]
            kept += bound[query, at] <= limit
        count = kept
    if exactly or 2 * count > k + bound.shape[1]:
        for at in range(count):
            row = sources.order[position[query, at]]
            raw = raw_distance(lists.queries, lists.rows[query], sources.points, row, sources.code)
            near[at], rows[at] = from_raw(raw, sources.code), (row << 32) + position[query, at]
        sort_nearest(near, rows, count, spare, spare_rows, tally)
        count = min(count, k)
        for at in range(count):
            raw = raw_ceiling(near[at], sources.code) * sources.scale
            bound[query, at], position[query, at] = raw * (1 - 2e-7), rows[at] & 0xFFFFFFFF
            if at == k - 1:
                lists.limit[query] = raw * (1 + RELATIVE_SLACK)
    lists.length[query] = count


@kernel()
def _settle(
    lists: Shortlists, sources: Sources, start: int, stop: int, index: Ints, distance: Floats
) -> None:
    k, scratch = index.shape[1], _scratch(lists.bound.shape[1])
    for query in range(start, stop):
        _shorten(lists, sources, query, k, scratch, np.bool_(True))
        row, count = lists.rows[query], lists.length[query]
        for at in range(k):
            index[row, at] = scratch[1][at] >> 32 if at < count else -1
            distance[row, at] = scratch[0][at] if at < count else np.inf
