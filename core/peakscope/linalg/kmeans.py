"""k-means: several starts on a weighted sample, then Lloyd's steps on every row."""

from functools import partial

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
from peakscope.runtime.progress import report, tracked
from peakscope.runtime.workers import in_parallel

_TASK = "Running k-means"
_MOST_STARTS, _MAX_STEPS = 10, 300
_LEAST_SAMPLE, _SAMPLE_PER_CLUSTER = 2000, 30
_ROWS_PER_MOVE = 10_000  # The steps end once no more than one row in this many changes cluster.
_GROUP = 4 * WIDTH  # The distances that `_distances` works on at once.
_FAR = 1e30  # The squared distance to the nearest seed while there is none.
# Work, in differences of coordinates: the least worth a thread, the most between two chances to
# cancel, and the fixed cost of a row.
_LEAST_WORK, _MOST_WORK, _WORK_PER_ROW = 500_000, 100_000_000, 2000
# Past this work for seeding there are fewer starts. With hundreds of clusters they differ little.
_SEEDING_WORK = 20_000_000_000


def k_means(points: Floats, count: int, importance: Floats, seed: int) -> Ints:
    """A cluster for each row. Rows of greater `importance` are likelier to be sampled."""
    random = np.random.default_rng(seed)
    sample, weight = _sample(points, count, importance, random)
    seeds = _seeds(sample, weight, count, random)

    def attempt(seed_rows: Ints) -> tuple[float, Floats]:
        centres = sample[seed_rows]
        labels = _settle(sample, weight, centres)
        misses = sample - centres[labels]
        return float(np.einsum("ij,ij,i->", misses, misses, weight)), centres

    def best_of(start: int, stop: int) -> tuple[float, Floats]:
        return min(map(attempt, seeds[start:stop]), key=lambda found: found[0])

    # A piece cannot be cancelled, so long attempts run in turn and each spreads its own steps.
    step_work = sample.size * count
    grain = len(seeds) if step_work > _MOST_WORK / 2 else _LEAST_WORK // step_work
    _, centres = min(in_parallel(_TASK, len(seeds), best_of, grain), key=lambda found: found[0])
    return _settle(points, np.ones(len(points)), centres)


def _sample(
    points: Floats, count: int, importance: Floats, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Some rows, half drawn evenly and half by importance, and how many rows each stands for."""
    size = len(points)
    if size <= _LEAST_SAMPLE:
        return np.ascontiguousarray(points), np.ones(size)
    wanted = max(_LEAST_SAMPLE, _SAMPLE_PER_CLUSTER * count)
    chance = np.minimum(1, wanted * (importance / importance.sum() + 1 / size) / 2)
    drawn = np.flatnonzero(random.random(size) < chance)
    return points[drawn], 1 / chance[drawn]


def _seeds(sample: Floats, weight: Floats, count: int, random: np.random.Generator) -> Ints:
    """For each start, the rows at which its centres begin."""
    trials = 2 + int(np.log(count))  # As in scikit-learn.
    starts = min(_MOST_STARTS, max(1, _SEEDING_WORK // (count * trials * sample.size)))
    draws = random.random((starts, count, trials))
    features = np.zeros((sample.shape[1], len(sample) + -len(sample) % _GROUP))
    features[:, : len(sample)] = sample.T
    seeds, nearest = np.empty((starts, count), np.int64), np.full((starts, len(sample)), _FAR)
    at_once = max(1, _MOST_WORK // (trials * sample.size))

    def add(first: int, start: int, stop: int) -> None:
        for own in range(start, stop):
            own_draws = draws[own, : first + at_once]
            _add_seeds(sample, features, weight, own_draws, first, nearest[own], seeds[own])

    for first in tracked(_TASK, range(0, count, at_once)):
        in_parallel(_TASK, starts, partial(add, first), _LEAST_WORK // (sample.size * count))
    return seeds


def _settle(points: Floats, weight: Floats, centres: Floats) -> Ints:
    """Move `centres` by Lloyd's steps, and return each row's cluster.

    A row's *margin* is how much nearer its own centre is than any other, at least. Rows whose
    margin is still above zero after the centres' moves are not looked at.
    """
    (size, width), count = points.shape, len(centres)
    labels, counted_in, margin = np.full(size, -1), np.full(size, -1), np.full(size, -1.0)
    sums, loss = np.zeros((count, width + 1)), np.zeros(count)
    features = np.zeros((width, count + -count % _GROUP))

    def assign(start: int, stop: int) -> None:
        _assign(points[start:stop], labels[start:stop], margin[start:stop], features, loss)

    for step in range(_MAX_STEPS):
        report(_TASK, step / _MAX_STEPS)
        features[:, :count] = centres.T
        in_parallel(_TASK, size, assign, _MOST_WORK // (features.size + _WORK_PER_ROW))
        if _update_sums(points, weight, labels, counted_in, sums) <= size // _ROWS_PER_MOVE:
            break
        _move_centres(sums, centres, loss)
    return labels


@kernel()
def _update_sums(
    points: Floats, weight: Floats, labels: Ints, counted_in: Ints, sums: Floats
) -> int:
    """Move relabelled rows between the clusters' sums, whose last column is weight; count them."""
    moved = 0
    for row in range(len(points)):
        if labels[row] == counted_in[row]:
            continue
        for centre, share in ((labels[row], weight[row]), (counted_in[row], -weight[row])):
            if centre >= 0:
                sums[centre, -1] += share
                for axis in range(points.shape[1]):
                    sums[centre, axis] += share * points[row, axis]
        counted_in[row] = labels[row]
        moved += 1
    return moved


@kernel()
def _move_centres(sums: Floats, centres: Floats, loss: Floats) -> None:
    """Centres go to their means. A row's margin shrinks by its centre's move and the longest."""
    longest = 0.0
    for centre in range(len(centres)):
        squared = 0.0
        if sums[centre, -1] > 0.5:  # A row weighs at least 1, so the cluster is not empty.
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
    """Squared distances from one row to the columns of `features`, in whole groups."""
    columns, one = features.shape[1], repeated(1.0)
    for first in range(0, columns, _GROUP):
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
def _assign(points: Floats, labels: Ints, margin: Floats, features: Floats, loss: Floats) -> None:
    """Give the nearest centre to each row whose margin is used up."""
    found = np.empty(features.shape[1])
    for row in range(len(points)):
        margin[row] -= loss[labels[row]]
        if margin[row] > 0:
            continue
        _distances(points, row, features, found)
        best, least, second = 0, np.inf, np.inf
        for centre in range(len(loss)):
            second = min(second, max(least, found[centre]))
            best = centre if found[centre] < least else best
            least = min(least, found[centre])
        labels[row], margin[row] = best, np.sqrt(second) - np.sqrt(least)


@kernel()
def _add_seeds(
    points: Floats,
    features: Floats,
    weight: Floats,
    draws: Floats,
    first: int,
    nearest: Floats,
    seeds: Ints,
) -> None:
    """Greedy k-means++: each seed is the best of a few rows drawn by their squared distance."""
    size = len(points)
    running = np.empty(size)
    found, kept = np.empty(features.shape[1]), np.empty(features.shape[1])
    for seed in range(first, len(draws)):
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
