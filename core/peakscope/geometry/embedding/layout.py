"""Lay out a neighbour graph: neighbours attract, and random pairs repel.

This is negative sampling with the kernel 1 / (1 + d²), as in LargeVis (Tang et al. 2016) and UMAP
(McInnes et al. 2018). All points take each step together, with their neighbour of one rank and
with the point a fixed number of places on, so that most of the work runs along whole arrays.
"""

import numpy as np

from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.progress import tracked

TASK = "Embedding the rows"
_STEPS = 2000
_STEPS_BETWEEN_REPORTS = 50
_REPULSIONS_PER_STEP = 5
_START_SPREAD = 3.0
_FIRST_RATE = 1.0
# Repulsion is weak for this share of the steps, while groups gather and pass through each other.
_EARLY_SHARE, _EARLY_REPULSION = 0.25, 0.1
_REPULSION = 1.0
_RANK_POWER = 1.0
_SOFTENING = 0.06  # Added to squared distances, so that no push is longer than about 2.


def lay_out(neighbours: Ints, start: Floats, seed: int) -> Floats:
    """Positions like `start`, (n, dimensions), for points with these (n, k) neighbours."""
    size, k = neighbours.shape
    random = np.random.default_rng(seed)
    # In a file sorted by class, one shift would push a whole class the same way.
    order = random.permutation(size)
    place = np.argsort(order)
    by_rank = np.ascontiguousarray(place[neighbours[order]].T, np.uint32)
    jitter = random.normal(0, 0.01, start.shape)  # Lets points that start together part.
    scaled = (start - start.mean(axis=0)) / (start[:, 0].std() or 1.0) + jitter
    positions = np.ascontiguousarray(_START_SPREAD * scaled[order].T, np.float32)

    chances = np.arange(1.0, k + 1) ** -_RANK_POWER
    ranks = random.choice(k, _STEPS, p=chances / chances.sum())
    shifts = random.integers(1, size, (_STEPS, _REPULSIONS_PER_STEP))
    done = np.arange(_STEPS) / _STEPS
    pulls = (_FIRST_RATE * (1 - done)).astype(np.float32)
    pushes = (pulls * np.where(done < _EARLY_SHARE, _EARLY_REPULSION, _REPULSION)).astype(
        np.float32
    )
    for first in tracked(TASK, range(0, _STEPS, _STEPS_BETWEEN_REPORTS)):
        steps = slice(first, first + _STEPS_BETWEEN_REPORTS)
        _take_steps(positions, by_rank, ranks[steps], shifts[steps], pulls[steps], pushes[steps])
    return np.ascontiguousarray(positions.T[place], np.float64)


@kernel()
def _take_steps(
    positions: Floats, by_rank: Ints, ranks: Ints, shifts: Ints, pulls: Floats, pushes: Floats
) -> None:
    gaps, squares = np.empty_like(positions), np.empty_like(positions[0])
    for step in range(len(ranks)):
        _attract(positions, by_rank[ranks[step]], pulls[step])
        for shift in shifts[step]:
            _repel(positions, shift, pushes[step], gaps, squares)


@kernel()
def _attract(positions: Floats, partners: Ints, rate: float) -> None:
    """Draw each point and its partner together. `positions` is (dimensions, n)."""
    for i in range(len(partners)):
        j, spread = partners[i], np.float32(1)
        for axis in range(len(positions)):
            gap = positions[axis, i] - positions[axis, j]
            spread += gap * gap
        share = rate / spread
        for axis in range(len(positions)):
            move = share * (positions[axis, i] - positions[axis, j])
            positions[axis, i] -= move
            positions[axis, j] += move


@kernel()
def _repel(positions: Floats, shift: int, rate: float, gaps: Floats, squares: Floats) -> None:
    """Push each point away from the one `shift` places on, counting round the end."""
    size = len(squares)
    squares[:] = 0
    for axis in range(len(positions)):
        line, gap = positions[axis], gaps[axis]
        _subtract(line[: size - shift], line[shift:], gap[: size - shift])
        _subtract(line[size - shift :], line[:shift], gap[size - shift :])
        for i in range(size):
            squares[i] += gap[i] * gap[i]
    for i in range(size):
        squares[i] = rate / ((np.float32(_SOFTENING) + squares[i]) * (np.float32(1) + squares[i]))
    for axis in range(len(positions)):
        line, gap = positions[axis], gaps[axis]
        for i in range(size):
            line[i] += squares[i] * gap[i]


@kernel()
def _subtract(first: Floats, second: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = first[i] - second[i]
