"""Distances between bags, from tiles of instance products: memory never grows with instances²."""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from peakscope.geometry.metric import EUCLIDEAN, raw_distance
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.memory import require_memory
from peakscope.runtime.progress import as_part
from peakscope.runtime.workers import in_parallel, serial_blas

BAG_DISTANCES = ("average", "maximum", "minimum", "virtual")
_AVERAGE, _MAXIMUM, _MINIMUM = range(3)

_TASK = "Measuring distances between bags"
_TILE = 384
_PAIRS_IN_A_PIECE = 2**22
# |a|² + |b|² − 2a·b has lost four digits below this share of |a|² + |b|², and is measured anew.
_TRUSTED_SHARE = 1e-4


@dataclass(frozen=True, eq=False)
class Bags:
    """Bag i is `instances[starts[i] : starts[i + 1]]`. No bag is empty."""

    instances: Floats
    starts: Ints

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def bag(self, index: int) -> Floats:
        return self.instances[self.starts[index] : self.starts[index + 1]]

    def split(self) -> list[Floats]:
        return [self.instances[low:high] for low, high in pairwise(self.starts.tolist())]

    def subset(self, chosen: Ints) -> "Bags":
        sizes = np.diff(self.starts)[chosen]
        return Bags(np.vstack([self.bag(index) for index in chosen]), np.r_[0, sizes.cumsum()])

    def distinct(self) -> tuple[Ints, Ints]:
        """The bags that equal no earlier one, and for each bag its place among those."""
        places: dict[bytes, int] = {}
        twin = np.array([places.setdefault(bag.tobytes(), len(places)) for bag in self.split()])
        return np.unique(twin, return_index=True)[1], twin

    def means(self, origin: Floats) -> "Bags":
        """Each bag's mean less `origin`, as a bag of one."""
        sums = np.add.reduceat(self.instances - origin, self.starts[:-1])
        return Bags(sums / np.diff(self.starts)[:, None], np.arange(self.size + 1))


def middle_of(points: Floats) -> Floats:
    """A point amid the data, whatever the outliers. Subtracting it keeps whole numbers whole."""
    sample = np.sort(points[:: len(points) // 16 + 1], axis=0)
    middle: Floats = sample[len(sample) // 2]
    return middle


def distances_between(first: Bags, second: Bags, distance: str) -> Floats:
    """The (first.size, second.size) matrix. It takes half the work if `first is second`."""
    require_memory(
        8 * first.size * second.size + 16 * (first.instances.size + second.instances.size),
        f"The distances of {first.size:,} bags",
        "Use fewer bags.",
    )
    same, origin = first is second, middle_of(second.instances)
    if distance == "virtual":
        means = second.means(origin)
        return distances_between(means if same else first.means(origin), means, "minimum")

    varying = np.flatnonzero(
        np.logical_or.reduce([(bags.instances != origin).any(axis=0) for bags in {first, second}])
    )
    columns = _groups(second, origin, varying)
    rows = columns if same else _groups(first, origin, varying)
    found = np.zeros((first.size, second.size))
    small: list[tuple[_Group, _Group]] = []
    large: list[tuple[_Group, _Group]] = []
    for a, b in product(rows, columns):
        if not same or a.bags.start < b.bags.start or (a is b and len(a.starts) > 2):
            (small if len(a.norms) * len(b.norms) < _PAIRS_IN_A_PIECE else large).append((a, b))

    def fill(pairs: list[tuple[_Group, _Group]]) -> None:
        for a, b in pairs:
            block = _between_groups(a, b, BAG_DISTANCES.index(distance))
            found[a.bags, b.bags] = np.minimum(block, block.T) if a is b else block
            if same and a is not b:
                found[b.bags, a.bags] = block.T

    with serial_blas():
        grain = min(len(small) // 16, 200 // (len(varying) + 25))
        in_parallel(_TASK, len(small), lambda start, stop: fill(small[start:stop]), grain)
        for done, pair in enumerate(large):  # Each of these is spread over the cores by itself.
            with as_part(_TASK, done, len(large)):
                fill([pair])
    return found


@dataclass(frozen=True, eq=False)
class _Group:
    """Consecutive bags that fit in one tile, or one bag of any size."""

    bags: slice
    starts: Ints
    instances: Floats
    centred: Floats
    norms: Floats


def _groups(bags: Bags, origin: Floats, varying: Ints) -> list[_Group]:
    cuts = [0]
    while cuts[-1] < bags.size:
        fitting = np.searchsorted(bags.starts, bags.starts[cuts[-1]] + _TILE, "right") - 1
        cuts.append(max(int(fitting), cuts[-1] + 1))
    groups = []
    for low, high in pairwise(cuts):
        starts = bags.starts[low : high + 1]
        instances = bags.instances[starts[0] : starts[-1]]
        centred = instances.take(varying, axis=1) - origin[varying]
        norms = np.einsum("ij,ij->i", centred, centred)
        groups.append(_Group(slice(low, high), starts - starts[0], instances, centred, norms))
    return groups


def _between_groups(a: _Group, b: _Group, code: int) -> Floats:
    # The squared distance from each instance to the nearest instance of each bag opposite.
    from_a = np.full((len(a.norms), len(b.starts) - 1), np.inf)
    from_b = np.empty((len(a.starts) - 1, len(b.norms)))
    for start in range(0, len(b.norms), _TILE):
        columns = slice(start, start + _TILE)
        from_b[:, columns] = _scan_columns(a, b, columns, from_a)
    block = np.empty((len(a.starts) - 1, len(b.starts) - 1))
    _combine(from_a, from_b, a.starts, b.starts, code, block)
    return block


def _scan_columns(a: _Group, b: _Group, columns: slice, from_a: Floats) -> Floats:
    """Lower `from_a` by those instances of `b`, and give their own columns of `from_b`."""

    def scan(start: int, stop: int) -> Floats:
        rows = slice(start, stop)
        products = a.centred[rows] @ b.centred[columns].T
        from_b = np.full((len(a.starts) - 1, products.shape[1]), np.inf)
        row_side = a.instances[rows], a.norms[rows], a.starts
        column_side = b.instances[columns], b.norms[columns], b.starts
        _lower_minima(products, row_side, column_side, from_a[rows], from_b)
        return from_b

    parts = in_parallel(_TASK, len(a.norms), scan, 4 * _TILE)
    return parts[0] if len(parts) == 1 else np.minimum.reduce(parts)


_Side = tuple[Floats, Floats, Ints]


@kernel()
def _lower_minima(products: Floats, a: _Side, b: _Side, from_a: Floats, from_b: Floats) -> None:
    (a_points, a_norms, a_starts), (b_points, b_norms, b_starts) = a, b
    height, width = products.shape
    for a_bag in range(len(a_starts) - 1):
        nearest = from_b[a_bag]
        for i in range(a_starts[a_bag], min(a_starts[a_bag + 1], height)):
            squared, norm, doubtful = products[i], a_norms[i], 0
            for j in range(width):
                squared[j] = norm + b_norms[j] - 2 * squared[j]
                doubtful += squared[j] < _TRUSTED_SHARE * (norm + b_norms[j])
            for j in range(width if doubtful else 0):
                if squared[j] < _TRUSTED_SHARE * (norm + b_norms[j]):
                    squared[j] = raw_distance(a_points, i, b_points, j, EUCLIDEAN)
            for j in range(width):
                nearest[j] = min(nearest[j], squared[j])
            for b_bag in range(len(b_starts) - 1):
                least = from_a[i, b_bag]
                for j in range(b_starts[b_bag], min(b_starts[b_bag + 1], width)):
                    least = min(least, squared[np.uint64(j)])
                from_a[i, b_bag] = least


@kernel(inline="always")
def _fold(so_far: float, squared: float, code: int) -> float:
    if code == _AVERAGE:
        return so_far + float(np.sqrt(squared))
    return max(so_far, squared) if code == _MAXIMUM else min(so_far, squared)


@kernel()
def _combine(
    from_a: Floats, from_b: Floats, a_starts: Ints, b_starts: Ints, code: int, block: Floats
) -> None:
    empty = np.inf if code == _MINIMUM else 0.0
    for a_bag in range(block.shape[0]):
        forth = block[a_bag]
        forth[:] = empty
        for i in range(a_starts[a_bag], a_starts[a_bag + 1]):
            for b_bag in range(len(forth)):
                forth[b_bag] = _fold(forth[b_bag], from_a[i, b_bag], code)
        for b_bag in range(len(forth)):
            back = empty
            for j in range(b_starts[b_bag], b_starts[b_bag + 1]):
                back = _fold(back, from_b[a_bag, j], code)
            if code == _AVERAGE:
                size = a_starts[a_bag + 1] - a_starts[a_bag] + b_starts[b_bag + 1] - b_starts[b_bag]
                forth[b_bag] = (forth[b_bag] + back) / size
            else:
                forth[b_bag] = np.sqrt(_fold(forth[b_bag], back, code))
