"""Which points a lasso holds."""

import numpy as np

from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.workers import in_parallel


def rows_inside(polygon: Floats, x: Floats, y: Floats) -> Ints:
    """The rows inside the (m, 2) `polygon`, by the even-odd rule."""
    (left, bottom), (right, top) = polygon.min(axis=0), polygon.max(axis=0)
    rows = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    corners = np.array(polygon, float, order="C")
    x, y, inside = x[rows].astype(float), y[rows].astype(float), np.zeros(len(rows), bool)

    def test(start: int, stop: int) -> None:
        _flip_at_crossings(corners, x[start:stop], y[start:stop], inside[start:stop])

    in_parallel("Selecting", len(rows), test, 2**14)
    return rows[inside]


@kernel()
def _flip_at_crossings(corners: Floats, x: Floats, y: Floats, inside: Flags) -> None:
    for corner in range(len(corners)):
        x0, y0 = corners[corner - 1, 0], corners[corner - 1, 1]
        x1, y1 = corners[corner, 0], corners[corner, 1]
        slope = (x1 - x0) / (y1 - y0)
        for i in range(len(x)):
            inside[i] ^= ((y0 > y[i]) != (y1 > y[i])) & (x[i] < x0 + (y[i] - y0) * slope)
