"""A result as the columns that are added to the user's table."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.evaluation.edits import Edits, apply_edits
from peakscope.methods.contract import Result
from peakscope.runtime.arrays import Ints


def result_columns(result: Result, edits: Edits | None = None) -> dict[str, NDArray[Any]]:
    """`cluster_columns`, then `by_hand` if the user moved any rows, then the method's own."""
    edited = apply_edits(result.labels, edits or Edits())
    columns = cluster_columns(edited.labels, result.class_names, edited.names)
    if edited.by_hand.any():
        columns["by_hand"] = edited.by_hand
    return columns | result.columns()


def cluster_columns(
    labels: Ints, class_names: tuple[str, ...], names: tuple[str, ...]
) -> dict[str, NDArray[Any]]:
    """`cluster`, numbered from 0 (−1 for none) or named by class (blank for none).

    `cluster_name` follows if the user has named any cluster.
    """
    columns: dict[str, NDArray[Any]] = {"cluster": labels}
    if class_names and all(map(_is_integer, class_names)):  # The file's numbers stay numbers.
        columns["cluster"] = np.array([*map(int, class_names), np.nan])[labels]
    elif class_names:
        columns["cluster"] = np.array([*class_names, ""], object)[labels]
    if any(names):
        titles = [name or f"Cluster {label}" for label, name in enumerate(names)]
        columns["cluster_name"] = np.array([*titles, ""], object)[labels]
    return columns


def _is_integer(name: str) -> bool:
    return len(name) < 16 and name.removeprefix("-").isdecimal() and str(int(name)) == name
