"""The lines of a generated script that fit a method's estimator."""

import textwrap
from dataclasses import dataclass
from typing import Any

LINE_WIDTH = 88


@dataclass(frozen=True)
class FitCall:
    """`labels = model.fit(arguments).attribute`, between `setup` and `after`, which have NumPy."""

    setup: tuple[str, ...] = ()
    arguments: str = "data.X"
    attribute: str = "labels_"
    after: tuple[str, ...] = ()


def listing(rows: Any, indent: str = "") -> str:
    """Row numbers as a list literal, wrapped if it is long."""
    numbers = ", ".join(map(str, rows))
    if len(numbers) < LINE_WIDTH / 2:
        return f"[{numbers}]"
    lines = textwrap.wrap(numbers, LINE_WIDTH - 8)
    return "\n".join(["[", *(f"{indent}    {line}" for line in lines), f"{indent}]"])
