"""The Gaussian exp(−(d / d_c)²) in a form that compiles to vector instructions."""

import math

import numpy as np

from peakscope.geometry.metric import EUCLIDEAN
from peakscope.runtime.arrays import Floats
from peakscope.runtime.compiling import kernel

REACH = 6.0
"""Beyond this many d_c a point adds under 3e-16 to a density that is at least 1."""

REORDERED_SUMS = {"contract", "reassoc", "nsz"}
_SERIES = tuple(math.log(0.5) ** power / math.factorial(power) for power in range(13))
"""The Taylor coefficients of 2^−f, enough for full precision where |f| ≤ ½."""

_LARGEST_ARGUMENT = 200.0  # Beyond it the result adds nothing, and its exponent could overflow.
_FRACTION_BITS, _EXPONENT_BIAS = 52, 1023  # Of a float64.
_LEAST_DIVISOR = 1e-300


@kernel(fastmath={"contract"}, forceinline=True)
def decay(x: float) -> float:
    """exp(−x) for x ≥ 0, to rounding. A call to the C library would keep loops scalar."""
    halvings = min(x, _LARGEST_ARGUMENT) * (1 / math.log(2))
    whole = np.floor(halvings + 0.5)
    f, c = halvings - whole, _SERIES
    f2 = f * f
    f4 = f2 * f2
    low = c[0] + f * c[1] + f2 * (c[2] + f * c[3])
    middle = c[4] + f * c[5] + f2 * (c[6] + f * c[7])
    high = c[8] + f * c[9] + f2 * (c[10] + f * c[11]) + f4 * c[12]
    # 2^−whole is built from its bits: adding 2⁵² leaves a whole number in the lowest ones, and
    # the shift moves it to where a float keeps its exponent.
    biased = 2.0**_FRACTION_BITS + _EXPONENT_BIAS - whole
    exponent = np.float64(biased).view(np.int64) << _FRACTION_BITS
    return float((low + f4 * (middle + f4 * high)) * np.int64(exponent).view(np.float64))


@kernel(fastmath=REORDERED_SUMS)
def gaussian_total(raws: Floats, weights: Floats, count: int, raw_dc: float, code: int) -> float:
    """Turn the first `count` raw distances into Gaussians, and sum these with their weights."""
    total, inverse = 0.0, 1 / (raw_dc if raw_dc > _LEAST_DIVISOR else _LEAST_DIVISOR)
    for j in range(count):
        ratio = max(raws[j], 0.0) * inverse
        raws[j] = decay(ratio if code == EUCLIDEAN else ratio * ratio)
        total += raws[j] * weights[j]
    return total
