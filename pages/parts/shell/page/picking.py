"""Picking items out by a click, a lasso or a legend. It holds on every page."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pages.parts.figures.positions import Positions
from pages.parts.state.choices import OpenData, Selection
from pages.parts.state.workspace import Workspace
from peakscope.geometry.polygon import rows_inside
from peakscope.runtime.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Picking:
    """Handlers for gestures on the items of `entry`."""

    workspace: Workspace
    entry: OpenData

    @property
    def by_legend(self) -> dict[str, Any]:
        """The fields of a figure whose legend picks its groups out."""
        return {"on_pick": self.pick_out, "selected": self.entry.display.selected_rows}

    def inspect(self, row: int, *_: float) -> None:
        """A click on nothing also ends a selection."""
        if row >= 0:
            self.workspace.change_display(self.entry.key, inspected=row)
        else:
            self.end()

    def end(self) -> None:
        self.select(np.empty(0, np.int64))

    def lasso(self, at: Positions, polygon: Floats) -> None:
        self.select(rows_inside(polygon, at.x, at.y))

    def select(self, rows: Ints) -> None:
        """`rows` rise. None of them ends the selection."""
        selected = Selection(rows) if len(rows) else None
        self.workspace.change_display(self.entry.key, selected=selected, inspected=None)

    def pick_out(self, rows: Ints, adding: bool = False) -> None:
        """Select a group, or add it to the selection. A second time takes it out again."""
        latest = self.workspace.choices.data.get(self.entry.key, self.entry).display.selected_rows
        before = rows[:0] if latest is None else latest
        if not adding:
            self.select(rows[:0] if np.array_equal(before, rows) else rows)
            return
        held = np.zeros(self.entry.dataset.size, bool)
        held[before] = True
        held[rows] = not held[rows].all()
        self.select(np.flatnonzero(held))
