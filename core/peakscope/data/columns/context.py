"""What the rules for roles know of the whole table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from peakscope.data.columns import names
from peakscope.data.table import Column, ColumnType, Table, stem


@dataclass(frozen=True, eq=False)
class Context:
    """`label_is_off` says that the user wants no label."""

    table: Table
    types: Mapping[str, ColumnType]
    label: Column | None = None
    label_is_off: bool = False

    @cached_property
    def results(self) -> set[str]:
        """The columns that an export added: "cluster" or "file_row", and our values after it."""
        after = dropwhile(lambda name: name not in ("cluster", "file_row"), self.table.names)
        return set(filter(names.RESULT.fullmatch, after))

    @cached_property
    def has_header(self) -> bool:
        titles = {column.name for column in self.table.own} - self.results
        return self.table.named and not all(map(names.AUTOMATIC.fullmatch, titles))

    @cached_property
    def n_numeric(self) -> int:
        return sum(c.numbers is not None for c in self.table.own if c.name not in self.results)

    @cached_property
    def last(self) -> Column:
        """Before any that an export added."""
        columns = self.table.columns
        return next((c for c in reversed(columns) if c.name not in self.results), columns[-1])

    @cached_property
    def first_numeric(self) -> Column | None:
        """Row numbers under a blank corner aside."""
        named = (column for column in self.table.own if column.name != "column 1")
        return next((column for column in named if column.numbers is not None), None)

    @cached_property
    def readings(self) -> str | None:
        """The stem of the table's many numbered readings, if it has them."""
        own = self.table.own
        return stem(own[len(own) // 2].name) if self.table.is_series else None
