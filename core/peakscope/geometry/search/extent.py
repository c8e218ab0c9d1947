"""How far apart points are: the largest distance, and a low quantile of all distances."""

import math

import numpy as np

from peakscope.geometry.metric import COSINE, MANHATTAN, PRECOMPUTED, MetricSpace
from peakscope.geometry.search.distinct import distinct_points
from peakscope.geometry.search.tiles import RELATIVE_SLACK, Tiles
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.stages import stage

_SAMPLED_PAIRS = 150_000


def distances_from(space: MetricSpace, row: int) -> Floats:
    return space.between(np.full(space.size, row), np.arange(space.size))


@stage
def diameter(space: MetricSpace) -> float:
    """The largest distance between two points."""
    if space.code == PRECOMPUTED:
        return float(space.points.max())
    space = distinct_points(space).space
    for _ in range(2):
        space, longest = _outermost(space)
    if space.size**2 * space.cost < 2**20:
        return float(space.between(*np.triu_indices(space.size)).max())
    return _diameter_by_tiles(space, longest)


def _outermost(space: MetricSpace) -> tuple[MetricSpace, float]:
    """A long distance, and the points far enough from its middle to end one as long or longer."""
    ends = [0]
    for _ in range(2):
        distances = distances_from(space, ends[-1])
        ends.append(int(distances.argmax()))
    longest = float(distances[ends[-1]])
    radius = _lengths(space, space.points - space.points[ends[1:]].mean(axis=0))
    kept = np.flatnonzero(radius + radius.max() >= _as_length(space, longest))
    return space if len(kept) == space.size else space.subset(kept), longest


def _lengths(space: MetricSpace, offsets: Floats) -> Floats:
    """Under cosine these are chords: the triangle inequality does not hold for 1 − cos."""
    if space.code == MANHATTAN:
        return np.asarray(np.einsum("ij->i", np.abs(offsets)))
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))


def _as_length(space: MetricSpace, distance: float) -> float:
    """`distance` on the scale of `_lengths`, less a margin for rounding."""
    return (math.sqrt(2 * distance) if space.code == COSINE else distance) * (1 - 1e-9)


def _diameter_by_tiles(space: MetricSpace, known: float) -> float:
    tiles = Tiles(space)
    longest = np.full(len(tiles.blocks), known)
    middles, radii = np.empty((len(longest), space.points.shape[1])), np.empty(len(longest))
    for number, block in enumerate(tiles.blocks):
        points = space.points[tiles.order[block.place]]
        middles[number] = points.mean(axis=0)
        radii[number] = _lengths(space, points - middles[number]).max()

    def wanted(first: Ints, second: Ints) -> Flags:
        farthest = _lengths(space, middles[first] - middles[second]) + radii[first] + radii[second]
        return farthest >= _as_length(space, float(longest.max()))

    def look(i: int, j: int) -> None:
        rows, columns, tile = tiles.blocks[i], tiles.blocks[j], tiles.bounds(tiles.blocks[i], j)
        top = float(tile.max())
        floor = max(space.raw(longest.max()) * tiles.scale, top) * (1 - 2 * RELATIVE_SLACK)
        floor -= 2.01 * (rows.slack.max() + columns.slack.max())
        if top >= floor:
            a, b = np.divmod(np.flatnonzero(tile >= np.float32(floor)), tile.shape[1])
            exact = space.between(tiles.order[rows.place][a], tiles.order[columns.place][b])
            longest[i] = exact.max(initial=longest[i])

    tiles.each_pair("Finding the largest distance", wanted, look)
    return float(longest.max())


@stage
def distance_quantile(space: MetricSpace, share: float) -> float:
    """The distance within which `share` of the pairs of distinct points lie; 0 with no pair."""
    distances = pair_distances(space)
    if len(distances) == 0:
        return 0.0
    place = max(0, int(np.ceil(share * len(distances))) - 1)
    return float(np.partition(distances, place)[place])


@stage
def pair_distances(space: MetricSpace) -> Floats:
    """The distances between distinct points; on large data, those of a seeded sample of pairs."""
    size = space.size
    if size * size <= 2 * max(_SAMPLED_PAIRS, 10**7 // space.cost):
        distances = space.between(*np.triu_indices(size, 1))
    else:
        first, second = np.random.default_rng(0).integers(size, size=(2, _SAMPLED_PAIRS))
        distances = space.between(first, second)
        distinct = distinct_points(space).space
        if np.count_nonzero(distances) < _SAMPLED_PAIRS // 100 and distinct is not space:
            return pair_distances(distinct)
    return distances[distances > 0]
