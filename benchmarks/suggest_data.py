"""Random data of many kinds, to check `suggest` on data that it was not tuned to."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.random import Generator

from peakscope.runtime.arrays import Floats, Ints

Scene = tuple[Floats, Ints]


def scenes(each: int = 6, seed: int = 2027) -> dict[str, Scene]:
    """`each` data sets of every kind. The label −1 marks noise, which is left out of scores."""
    random = np.random.default_rng(seed)
    kinds = (gaussians, heavy_tails, many_features, slabs, arcs, shells, mixed, cluttered)
    return {f"{kind.__name__} {i + 1}": kind(random) for kind in kinds for i in range(each)}


def structureless(seed: int = 2027) -> Iterator[Floats]:
    """One Gaussian, uniform and skewed data, each also with correlated features."""
    random = np.random.default_rng(seed)
    for shape in product((100, 1000, 100_000), (2, 3, 5, 10, 30, 100)):
        mixing = random.normal(size=(shape[1], shape[1]))
        for draw in (random.standard_normal, random.random, random.standard_exponential):
            yield draw(shape)
            yield draw(shape) @ mixing
        yield random.lognormal(size=shape)


def gaussians(random: Generator) -> Scene:
    """Up to 30 tilted ellipses of unequal size, which may touch."""
    centres = _apart(random, random.integers(2, 31), 2, random.uniform(3.2, 6))
    return _joined([_ellipse(random, random.integers(50, 200), 2) + at for at in centres])


def heavy_tails(random: Generator) -> Scene:
    centres = _apart(random, random.integers(2, 9), 3, 7)
    return _joined([random.standard_t(3, (random.integers(30, 400), 3)) + at for at in centres])


def many_features(random: Generator) -> Scene:
    """Clusters in 5 to 30 dimensions, with features in unlike units."""
    width = int(random.integers(5, 31))
    centres = _apart(random, random.integers(2, 9), width, random.uniform(3.5, 6))
    X, y = _joined([_ellipse(random, random.integers(30, 200), width) + at for at in centres])
    return X * random.lognormal(0, 0.5, width), y


def slabs(random: Generator) -> Scene:
    """Evenly filled boxes in a row, with narrow gaps."""
    left, parts = 0.0, []
    for _ in range(random.integers(2, 6)):
        width, height = random.uniform(1, 3), random.uniform(2, 6)
        size = int(width * height * random.uniform(35, 80))
        parts.append(random.uniform((left, 0), (left + width, height), (size, 2)))
        left += width + random.uniform(0.35, 0.8)
    return _joined(parts)


def arcs(random: Generator) -> Scene:
    """Wavy lines, one above another."""
    waves, parts = random.uniform(0.5, 2), []
    for level in range(random.integers(2, 6)):
        along = random.uniform(0, random.uniform(5, 10), random.integers(200, 500))
        line = np.column_stack([along, np.sin(waves * along) + 1.6 * level])
        parts.append(random.normal(line, random.uniform(0.04, 0.16)))
    return _joined(parts)


def shells(random: Generator) -> Scene:
    """A core inside circles or spheres."""
    width = int(random.integers(2, 4))
    parts = [random.normal(0, 0.2, (random.integers(60, 300), width))]
    for level in range(1, random.integers(2, 5)):
        size = random.integers(150, 300) * level * (width - 1)
        parts.append(_shell(random, size, width, 1.6 * level))
    return _joined(parts)


def mixed(random: Generator) -> Scene:
    """Blobs, rings and squares side by side."""
    makers = (
        lambda size: _ellipse(random, size, 2) * random.uniform(0.3, 1),
        lambda size: _shell(random, size + 100, 2, random.uniform(1.2, 2.4)),
        lambda size: random.uniform(-1.8, 1.8, (size, 2)),
    )
    centres = _apart(random, random.integers(3, 10), 2, 6)
    return _joined([makers[random.integers(3)](random.integers(60, 400)) + at for at in centres])


def cluttered(random: Generator) -> Scene:
    """Another kind, under uniform noise."""
    X, y = (mixed, arcs, gaussians)[random.integers(3)](random)
    size = int(len(X) * random.uniform(0.03, 0.12))
    noise = random.uniform(X.min(axis=0) - 1, X.max(axis=0) + 1, (size, X.shape[1]))
    return np.vstack([X, noise]), np.concatenate([y, np.full(size, -1)])


def _ellipse(random: Generator, size: int, width: int) -> Floats:
    turn = np.linalg.qr(random.normal(size=(width, width)))[0]
    return random.normal(0, random.uniform(0.45, 1.15, width), (size, width)) @ turn


def _shell(random: Generator, size: int, width: int, radius: float) -> Floats:
    points = random.normal(size=(size, width))
    points *= radius / np.linalg.norm(points, axis=1, keepdims=True)
    return random.normal(points, random.uniform(0.05, 0.18))


def _apart(random: Generator, count: int, width: int, gap: float) -> list[Floats]:
    """Places at least `gap` from one another, drawn ever wider until there are enough."""
    places: list[Floats] = []
    reach = gap / 10
    while len(places) < count:
        place = random.uniform(-reach, reach, width)
        if all(np.linalg.norm(place - other) >= gap for other in places):
            places.append(place)
        else:
            reach *= 1.03
    return places


def _joined(parts: list[Floats]) -> Scene:
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
