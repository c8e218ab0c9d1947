"""The figures whose dots are the data's items. A method's page adds its own layers to them."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pages.parts.figures.figure import Axis, Colouring, Dots, Figure, Markers, Rule, Segments
from pages.parts.figures.positions import Positions, identity, positions_for
from pages.parts.shell.page.clusters import ClustersPage
from pages.parts.shell.page.lazy import lazy
from pages.parts.shell.page.settings import SettingsPage, Shown
from peakscope.methods.contract import ResultType
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows

LONE_DOT_RADIUS = 2.4  # So that one point, which may be a centre, is seen beside a million.
_MOST_MARKERS = 1000
_MOST_NUMBERED = 60
_MOST_OUTLINED = 40  # A selection as small as this would be lost among the other dots.


@dataclass(frozen=True, eq=False)
class ResultPage(ClustersPage[ResultType]):
    """Its members compute: use them inside `work`."""

    @staticmethod
    def showing(page: SettingsPage[Any], result: Shown) -> "ResultPage[Shown]":
        return ResultPage(page.method, page.entry, page.session, page.settings, result)

    @lazy
    def positions(self) -> Positions:
        """Flat, for figures that are drawn on."""
        return positions_for(
            self.dataset, self.display, self.result.item_distances(), space=self.space
        )

    def markers(
        self,
        rows: Ints,
        x: Floats,
        y: Floats,
        numbered: bool = False,
        codes: Ints | None = None,
        **look: Any,
    ) -> Markers:
        """These items at (x, y), in their clusters' colours or by `codes`; thinned if many."""
        kept, palette = sampled_rows(len(rows), _MOST_MARKERS), self.clusters.palette
        rows = rows[kept]
        labels = self.edited.labels[rows] if codes is None else codes[kept]
        colours = [palette[label % len(palette)] if label >= 0 else "ink" for label in labels]
        texts = [str(label) for label in labels] if numbered and len(rows) <= _MOST_NUMBERED else ()
        look = {"radius": 6 if len(rows) <= _MOST_NUMBERED else 3.5, "colours": colours, **look}
        return Markers(x[rows], y[rows], texts=texts, **look)

    def lit(self, rows: Ints) -> Ints:
        """Those that a selection leaves unfaded. Markers on the others would hide it."""
        selected = self.display.selected_rows
        return rows if selected is None else rows[np.isin(rows, selected, kind="table")]

    def linked(
        self,
        at: Positions,
        *layers: Markers | Segments | Rule,
        colouring: Colouring | None = None,
        least_radius: float = 1.0,
        **look: Any,
    ) -> Figure:
        """The items `at` these places. A click or a lasso picks them out in every figure."""
        if (few := self.display.selected_rows) is not None and len(few) <= _MOST_OUTLINED:
            layers = (*layers, Markers(at.x[few], at.y[few], symbol="outline", radius=4))
        if (row := self.display.inspected) is not None:
            layers = (*layers, Markers(at.x[[row]], at.y[[row]], symbol="ring", radius=9))
        dots = Dots(at.x, at.y, colouring or self.colouring(), self.item, least_radius)
        usual: dict[str, Any] = {
            "on_click": self.picking.inspect,
            "on_select": partial(self.picking.lasso, at),
            "lists_groups": False,  # The scatter's legend serves them all.
        }
        return at.figure([dots, *layers], **usual | look)

    def scatter(self, *layers: Markers | Segments, **look: Any) -> Figure:
        usual: dict[str, Any] = {"key": "scatter", "title": self.headline, "weight": 1.35}
        usual |= {"lists_groups": True, **self.picking.by_legend}
        note: dict[str, Any] = {"hint": self.positions.note} if self.positions.note else {}
        return self.linked(self.positions, *layers, **usual | look | note)

    def in_depth(self, flat: Figure) -> Figure:
        """The 3-D view in place of the scatter, if the user asked for it."""
        distances = self.result.item_distances()
        at = positions_for(self.dataset, self.display, distances, flat=False, space=self.space)
        if flat.key != "scatter" or at.z is None:
            return flat
        kept = ("key", "title", "weight", "on_pick", "selected")
        return at.figure(flat.of(Dots), **{name: getattr(flat, name) for name in kept})

    def decision_graph(
        self, rho: Floats, delta: Floats, *layers: Markers | Segments | Rule, **look: Any
    ) -> Figure:
        axes = Axis("density ρ"), Axis("distance to a denser one δ")
        at = Positions(rho, delta, *axes, f"{identity(self.dataset)}:{self.method.key}", False)
        usual: dict[str, Any] = {
            "key": "decision-graph",
            "title": "Decision graph",
            "tool": "select",
        }
        return self.linked(at, *layers, least_radius=LONE_DOT_RADIUS, **usual | look)
