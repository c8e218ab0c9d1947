"""What reading a file can raise, and the wording that messages and notes share."""

from collections.abc import Iterable, Sequence
from typing import Any


class DataError(ValueError):
    """A file or a reading choice that cannot be used. The message names the cause.

    `choices` has the fields of `Reading` that may get the file read, each with the values worth
    trying. No values means any that the choice takes.
    """

    def __init__(self, *message: Any, **choices: Sequence[Any]):
        super().__init__(*message)
        self.choices = {name: tuple(values) for name, values in choices.items()}


class AmbiguousError(DataError):
    """The file can be read in several ways: set the reading choice `choice` to one of `options`."""

    def __init__(self, problem: str, choice: str, options: Sequence[str | int]):
        super().__init__(problem, choice, options, **{choice: options})
        self.problem, self.choice, self.options = problem, choice, tuple(options)

    def __str__(self) -> str:
        return f"{self.problem} Set {self.choice} to one of: {listed(self.options, 40)}."


def listed(names: Iterable[object], most: int = 6) -> str:
    """The first few of `names`, quoted, for a message."""
    names = list(names)
    shown = ", ".join(f"“{name!s:.80}”" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith("ss") else f"{noun}s"
    return f"1 {noun}" if count == 1 else f"{count:,} {plural}"


def row_named(index: int) -> str:
    """A row of data, under the number that tables and the library give it."""
    return f"row {index:,} (counting from 0)"
