"""Seeded generators of labelled shapes, for the samples and for "Make data".

Each is called as `generator(size, noise, seed)` and gives `(X, y)` in random row order.
`noise` is a dial from 0 (crisp) to 1 (the groups run into one another).
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from peakscope.runtime.arrays import Floats, Ints

Shape = Callable[[int, float, int], tuple[Floats, Ints]]
Placement = Callable[[Ints, float, Generator], Floats]

SHAPES: dict[str, Shape] = {}

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def _shape(shares: Sequence[float]) -> Callable[[Placement], Shape]:
    """Register a function that places points, given their groups; `shares` are the group sizes."""

    def register(place: Placement) -> Shape:
        def generate(size: int, noise: float, seed: int) -> tuple[Floats, Ints]:
            if size < 1 or not 0 <= noise <= 1 or seed < 0:
                raise ValueError(
                    "A shape needs a size of at least 1, noise from 0 to 1 and a seed of at least "
                    f"0; got size {size}, noise {noise} and seed {seed}."
                )
            random = np.random.default_rng(seed)
            ends = np.cumsum(shares) / np.sum(shares) * size
            y = random.permutation(np.searchsorted(ends, np.arange(size) + 0.5))
            return np.ascontiguousarray(place(y, noise, random)), y

        generate.__doc__ = place.__doc__
        SHAPES[place.__name__] = generate
        return generate

    return register


def _polar(radius: Floats | float, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _blurred(X: Floats, spread: Floats | float, random: Generator) -> Floats:
    return np.asarray(X + np.reshape(spread, (-1, 1)) * random.standard_normal(X.shape))


def _along(y: Ints, random: Generator) -> Floats:
    """A position from 0 to 1 for each point, spread evenly so that chance cuts no curve in two."""
    position = np.empty(len(y))
    for group in range(y.max() + 1):
        rows = np.flatnonzero(y == group)
        position[rows] = (random.permutation(len(rows)) + random.random(len(rows))) / len(rows)
    return position


def _ellipses(layout: Floats, scale: float, random: Generator) -> Floats:
    """One point for each row of `layout`: centre x and y, length, width, tilt and bend."""
    x, y, length, width, tilt, bend = layout.T
    along, across = random.standard_normal((2, len(layout)))
    along, across = scale * length * along, scale * width * (across + bend * (along**2 - 1))
    cos, sin = np.cos(tilt), np.sin(tilt)
    return np.column_stack([x + cos * along - sin * across, y + sin * along + cos * across])


@_shape([1.15, 1, 1.1, 0.9, 0.85, 0.8])
def peaks(y: Ints, noise: float, random: Generator) -> Floats:
    """Six irregular density peaks with thin outskirts."""
    layout = np.array(
        [
            [-4.3, 2.3, 0.85, 0.45, 0.6, -0.45],
            [0.2, 3.1, 0.55, 0.55, 0.0, 0.0],
            [4.4, 1.9, 0.85, 0.42, -1.0, -0.5],
            [-3.7, -2.2, 0.65, 0.45, -0.5, 0.3],
            [0.1, -0.9, 0.7, 0.38, 0.9, 0.35],
            [3.7, -2.7, 0.6, 0.42, 0.2, 0.2],
        ]
    )
    outskirts = (random.random(len(y)) < 0.1) * (0.2 + noise)
    return _blurred(_ellipses(layout[y], 0.7 + noise, random), outskirts, random)


@_shape([1] * 4)
def blobs(y: Ints, noise: float, random: Generator) -> Floats:
    """Four round clusters."""
    centres = np.array([[-3.0, 2.0], [2.2, 2.6], [-1.6, -2.4], [3.6, -1.7]])
    return _blurred(centres[y], 0.3 + 1.2 * noise, random)


@_shape([1, 1])
def moons(y: Ints, noise: float, random: Generator) -> Floats:
    """Two interlocking half circles."""
    arcs = _polar(1.0, np.pi * (_along(y, random) + y)) + np.outer(y, [1.0, 0.5])
    return _blurred(arcs, 0.01 + 0.22 * noise, random)


@_shape([1, 2, 3])
def rings(y: Ints, noise: float, random: Generator) -> Floats:
    """Three rings, one inside another."""
    return _blurred(_polar(y + 1.0, 2 * np.pi * _along(y, random)), 0.01 + 0.28 * noise, random)


@_shape([1] * 3)
def spirals(y: Ints, noise: float, random: Generator) -> Floats:
    """Three arms that thin out as they unwind."""
    turn = _along(y, random)
    arms = _polar(0.7 + 4 * turn, 2 * np.pi * (1.1 * turn + y / 3))
    return _blurred(arms, 0.01 + 0.33 * noise, random)


@_shape([1, 1, 1.4])
def uneven(y: Ints, noise: float, random: Generator) -> Floats:
    """Two tight clusters beside a wide, sparse one."""
    centres = np.array([[-3.2, 0.8], [-2.7, -0.7], [2.4, 0.0]])
    return _blurred(centres[y], np.array([0.2, 0.2, 1.2])[y] * (0.7 + 1.3 * noise), random)


@_shape([1] * 3)
def stretched(y: Ints, noise: float, random: Generator) -> Floats:
    """Three long, parallel clusters."""
    layout = np.array([[step * 1.4, -step * 0.9, 2, 0.1 + noise / 2, 0.6, 0] for step in range(3)])
    return _ellipses(layout[y], 1.0, random)


@_shape([1, 1])
def bridged(y: Ints, noise: float, random: Generator) -> Floats:
    """Two clusters joined by a thin bridge."""
    on_bridge = random.random(len(y)) < 0.12
    reach = 2.5 * (2 * y - 1) * np.where(on_bridge, 0.8 * random.random(len(y)), 1)
    spread = np.where(on_bridge, 0.12, 1) * (0.4 + noise)
    return _blurred(np.outer(reach, [1.0, 0.25]), spread, random)


@_shape([1] * 3)
def overlapping(y: Ints, noise: float, random: Generator) -> Floats:
    """Three clusters with no gap between them."""
    return _blurred(_polar(1.0, 2 * np.pi * (y / 3 + 0.25)), 0.4 + 0.6 * noise, random)


@_shape([1, 1])
def crossing(y: Ints, noise: float, random: Generator) -> Floats:
    """Two lines that cross."""
    lines = _polar(6 * _along(y, random) - 3, 0.55 - 1.1 * y)
    return _blurred(lines, 0.01 + 0.4 * noise, random)


@_shape([1, 1])
def checkerboard(y: Ints, noise: float, random: Generator) -> Floats:
    """Two classes on alternate squares of a 4 × 4 board, evenly filled."""
    row = random.integers(4, size=len(y))
    squares = np.column_stack([2 * random.integers(2, size=len(y)) + (row + y) % 2, row])
    return _blurred(squares + random.random(squares.shape), 0.2 * noise, random)


@_shape([1] * 4)
def rays(y: Ints, noise: float, random: Generator) -> Floats:
    """Four directions from the origin, each with a near, a middle and a far clump."""
    radius = np.array([1.2, 4.5, 9.0])[random.integers(3, size=len(y))]
    radius += 0.35 * random.standard_normal(len(y)).clip(-3, 3)
    return _polar(radius, 0.25 + 0.35 * y + (0.01 + 0.11 * noise) * random.standard_normal(len(y)))


@_shape([1, 1])
def linked_rings(y: Ints, noise: float, random: Generator) -> Floats:
    """Two links of a chain, in three dimensions."""
    along, across = _polar(1.0, 2 * np.pi * _along(y, random)).T
    tilt = 0.5 + y * np.pi / 2
    links = np.column_stack([along + y, across * np.cos(tilt), across * np.sin(tilt)])
    return _blurred(links, 0.01 + 0.28 * noise, random)


@_shape([1] * 50)
def many_blobs(y: Ints, noise: float, random: Generator) -> Floats:
    """Fifty small clusters, set like the seeds of a sunflower."""
    return _blurred(_polar(np.sqrt(y + 0.5), _GOLDEN_ANGLE * y), 0.06 + 0.4 * noise, random)


def planted_genes(size: int, noise: float, seed: int) -> tuple[Floats, Ints, Ints]:
    """Genes in six groups, as rows of 240 genotypes coded 0, 1 or 2.

    Returns the table, the marks (1 for a gene known to be disease-related) and the rows of the
    planted group. Only a fifth of that group is marked.
    """
    random = np.random.default_rng(seed)
    group = random.permutation(np.arange(size) % 11 + 1) // 2  # Group 0 is half the others' size.
    typical = random.integers(3, size=(6, 240))[group]
    mutated = random.random(typical.shape) < 0.2 + 0.7 * noise
    X = np.where(mutated, random.integers(3, size=typical.shape), typical)
    planted = np.flatnonzero(group == 0)
    marks = np.isin(np.arange(size), planted[::5])
    return X.astype(np.float64), marks.astype(np.int64), planted
