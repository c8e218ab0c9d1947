"""k-means: several starts on a weighted sample, then Lloyd's steps on every row."""

import numpy as np

from peakscope.linalg.lanes import (
    WIDTH,
    inlined,
    load,
    minus_product,
    plus_product,
    repeated,
    store,
)
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.workers import in_parallel

_TASK = "Running k-means"
_STARTS, _MAX_STEPS = 10, 300


def k_means(points: Floats, count: int, importance: Floats, seed: int) -> Ints:
    """A cluster for each row. Rows of greater `importance` are likelier to be sampled."""
    random, size = np.random.default_rng(seed), len(points)
    chance = np.minimum(1, max(2000, 30 * count) * (importance / importance.sum() + 1 / size) / 2)
    drawn = np.flatnonzero(random.random(size) < chance) if size > 2000 else np.arange(size)
    sample, weight = points[drawn], 1 / chance[drawn] if size > 2000 else np.ones(size)
    draws = random.random((_STARTS, count, 2 + int(np.log(count))))
    features = np.zeros((points.shape[1], len(sample) + -len(sample) % (4 * WIDTH)))
    features[:, : len(sample)] = sample.T

    def attempts(start: int, stop: int) -> list[tuple[float, Floats]]:
        found = []
        for attempt in range(start, stop):
            centres = sample[_spread_seeds(sample, features, weight, draws[attempt])]
            labels = _settle(sample, weight, centres)
            misses = sample - centres[labels]
            found.append((float(np.einsum("ij,ij,i->", misses, misses, weight)), centres))
        return found

    batches = in_parallel(_TASK, _STARTS, attempts, 500_000 // (sample.size * count))
    _, centres = min((found for batch in batches for found in batch), key=lambda found: found[0])
    return _settle(points, np.ones(size), centres)


def _settle(points: Floats, weight: Floats, centres: Floats) -> Ints:
    """Move `centres` by Lloyd's steps, looking only at rows that their moves may have reached."""
    (size, width), count = points.shape, len(centres)
    labels, margin = np.full(size, -1), np.full(size, -1.0)
    sums, loss = np.zeros((count, width + 1)), np.zeros(count)
    features = np.zeros((width, count + -count % (4 * WIDTH)))

    def assign(start: int, stop: int) -> tuple[int, Floats]:
        part, change = slice(start, stop), np.zeros_like(sums)
        rows = (points[part], weight[part], labels[part], margin[part])
        return _assign(*rows, features, loss, change), change

    for _ in range(_MAX_STEPS):
        features[:, :count] = centres.T
        moved = 0
        for changed, change in in_parallel(
            _TASK, size, assign, max(4096, 10**8 // (features.size + 2000))
        ):
            moved += changed
            sums += change
        if moved <= size // 10_000:
            break
        _move_centres(sums, centres, loss)
    return labels


@kernel()
def _move_centres(sums: Floats, centres: Floats, loss: Floats) -> None:
    """Centres go to their means. A row's margin shrinks by its centre's move and the longest."""
    longest = 0.0
    for centre in range(len(centres)):
        squared = 0.0
        if sums[centre, -1] > 0.5:
            for axis in range(centres.shape[1]):
                mean = sums[centre, axis] / sums[centre, -1]
                squared += (mean - centres[centre, axis]) ** 2
                centres[centre, axis] = mean
        loss[centre] = np.sqrt(squared)
        longest = max(longest, loss[centre])
    for centre in range(len(centres)):
        loss[centre] += longest


@inlined
def _distances(points: Floats, row: int, features: Floats, found: Floats) -> None:
    """Squared distances from one row to the columns of `features`, a multiple of 32 of them."""
    columns, one = features.shape[1], repeated(1.0)
    for first in range(0, columns, 4 * WIDTH):
        a = b = c = d = repeated(0.0)
        for axis in range(len(features)):
            own, at = repeated(points[row, axis]), axis * columns + first
            step = minus_product(own, one, load(features, at))
            a = plus_product(a, step, step)
            step = minus_product(own, one, load(features, at + WIDTH))
            b = plus_product(b, step, step)
            step = minus_product(own, one, load(features, at + 2 * WIDTH))
            c = plus_product(c, step, step)
            step = minus_product(own, one, load(features, at + 3 * WIDTH))
            d = plus_product(d, step, step)
        store(found, first, a)
        store(found, first + WIDTH, b)
        store(found, first + 2 * WIDTH, c)
        store(found, first + 3 * WIDTH, d)


@kernel()
def _assign(
    points: Floats,
    weight: Floats,
    labels: Ints,
    margin: Floats,
    features: Floats,
    loss: Floats,
    change: Floats,
) -> int:
    """Relabel rows, add what moves to `change`, and count the moves."""
    found, moved = np.empty(features.shape[1]), 0
    for row in range(len(points)):
        old = labels[row]
        margin[row] -= loss[old]
        if margin[row] > 0:
            continue
        _distances(points, row, features, found)
        best, least, second = 0, np.inf, np.inf
        for centre in range(len(loss)):
            second = min(second, max(least, found[centre]))
            best = centre if found[centre] < least else best
            least = min(least, found[centre])
        margin[row] = np.sqrt(second) - np.sqrt(least)
        if best != old:
            labels[row], moved = best, moved + 1
            for centre, share in ((best, weight[row]), (old, -weight[row])):
                if centre >= 0:
                    change[centre, -1] += share
                    for axis in range(points.shape[1]):
                        change[centre, axis] += share * points[row, axis]
    return moved


@kernel()
def _spread_seeds(points: Floats, features: Floats, weight: Floats, draws: Floats) -> Ints:
    """Greedy k-means++: each seed is the best of a few rows drawn by their squared distance."""
    size = len(points)
    seeds, nearest, running = np.empty(len(draws), np.int64), np.empty(size), np.empty(size)
    found, kept = np.empty(features.shape[1]), np.empty(features.shape[1])
    for row in range(size):
        nearest[row] = 1e30
    for seed in range(len(draws)):
        total, least = 0.0, np.inf
        for row in range(size):
            running[row] = total = total + weight[row] * nearest[row]
        for trial in range(draws.shape[1] if seed else 1):
            candidate = 0
            while candidate < size - 1 and running[candidate] <= draws[seed, trial] * total:
                candidate += 1
            _distances(points, candidate, features, found)
            left = 0.0
            for row in range(size):
                left += weight[row] * min(nearest[row], found[row])
            if left < least:
                least, seeds[seed], found, kept = left, candidate, kept, found
        for row in range(size):
            nearest[row] = min(nearest[row], kept[row])
    return seeds
