"""What reading a file can raise."""

from collections.abc import Iterable, Sequence


class DataError(ValueError):
    """A file or a reading choice that cannot be used. The message names the cause."""


class AmbiguousError(DataError):
    """The file can be read in several ways: set the reading choice `choice` to one of `options`."""

    def __init__(self, problem: str, choice: str, options: Sequence[str | int]):
        super().__init__(problem, choice, options)
        self.problem, self.choice, self.options = problem, choice, tuple(options)

    def __str__(self) -> str:
        return f"{self.problem} Set {self.choice} to one of: {listed(self.options, 40)}."


def listed(names: Iterable[object], most: int = 6) -> str:
    """The first few of `names`, quoted, for a message."""
    names = list(names)
    shown = ", ".join(f"“{name!s:.80}”" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
