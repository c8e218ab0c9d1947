"""A result as the columns that are added to the user's table."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.methods.contract import Result


def result_columns(result: Result) -> dict[str, NDArray[Any]]:
    """`cluster`, numbered from 0 or named by class (blank for none), then the method's own."""
    cluster: NDArray[Any] = result.labels
    if result.class_names:
        cluster = np.array([*result.class_names, ""], object)[result.labels]
        # Classes that the file numbers stay numbers.
        if all(_is_integer(name) for name in result.class_names):
            cluster = np.array([*map(int, result.class_names), np.nan])[result.labels]
    return {"cluster": cluster, **result.columns()}


def _is_integer(name: str) -> bool:
    return len(name) < 16 and name.removeprefix("-").isdecimal() and str(int(name)) == name
