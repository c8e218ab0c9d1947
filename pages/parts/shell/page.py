"""One method's result on the data in use, with what is needed to draw it and to change it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from pages.parts.figures import colourings
from pages.parts.figures.figure import Axis, Colouring, Dots, Figure, Marks, Rule, Segments
from pages.parts.figures.palette import colour_of
from pages.parts.figures.positions import Positions, identity, positions_for
from pages.parts.state.choices import Display, MethodChoices
from pages.parts.state.session import Session
from peakscope.data.dataset import Dataset
from peakscope.evaluation.matching import changed
from peakscope.evaluation.scores import mistakes
from peakscope.geometry.polygon import rows_inside
from peakscope.methods.contract import Method, Result, ResultType
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.sampling import sampled_rows

LONE_DOT_RADIUS = 2.4  # So that one point, which may be a centre, is seen beside a million.
_MOST_MARKS = 1000
_MOST_NUMBERED = 60

Shown = TypeVar("Shown", bound=Result)


@dataclass(eq=False)
class SettingsPage(Generic[ResultType]):
    """The method and its settings, before there is a result."""

    method: Method[ResultType]
    dataset: Dataset
    tuning: MethodChoices
    display: Display
    session: Session

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.method.check(self.tuning.settings)

    def renewed(self) -> "SettingsPage[ResultType]":
        """With the settings as they are now."""
        return SettingsPage(self.method, self.dataset, self.tuning, self.display, self.session)

    def showing(self, result: Shown) -> "ResultPage[Shown]":
        method: Any = self.method
        return ResultPage(method, self.dataset, self.tuning, self.display, self.session, result)

    def class_colours(self, more: Sequence[str] = ()) -> dict[str, str]:
        """A class keeps its colour when another is added by hand."""
        names = dict.fromkeys([*self.dataset.class_names, *self.display.typed_classes, *more])
        return {name: colour_of(slot) for slot, name in enumerate(names)}

    def is_automatic(self, name: str) -> bool:
        """Whether neither this parameter nor another way to say the same has been set."""
        rest = self.method.with_values(self.tuning.settings, {name: None})
        return name not in self.tuning.settings and len(rest) > len(self.tuning.settings)

    def change(self, **values: Any) -> None:
        moved = self.method.with_values(self.tuning.settings, values)
        self.tuning.set(self.method.non_default(moved), self.session.dragging)

    def pick(self, by_true_labels: bool, **values: Any) -> None:
        """`change`, for values read off a curve or a heat map."""
        self.change(**values)
        if by_true_labels:
            picked = {name: self.tuning.settings.get(name) for name in values}
            self.tuning.by_true_labels = {**self.tuning.by_true_labels, **picked}


@dataclass(eq=False)
class ResultPage(SettingsPage[ResultType]):
    """Its members compute: use them inside `work`."""

    result: ResultType

    @property
    def item(self) -> str:
        return "bag" if self.dataset.kind == "bags" else "row"

    def value(self, name: str) -> Any:
        """What the user set or, failing that, what the method chose."""
        given = self.settings[name]
        return self.result.chosen.get(name) if given is None else given

    @cached_property
    def positions(self) -> Positions:
        """Flat, for figures that are drawn on."""
        return positions_for(self.dataset, self.display, self.result.item_distances())

    @cached_property
    def clusters(self) -> Colouring:
        labels, names = self.result.labels, self.result.class_names
        if names:
            colours = self.class_colours(names)
            return colourings.by_class(labels, names, colours=[colours[name] for name in names])
        slots = colourings.cluster_slots(self.display, self.dataset, labels)
        return colourings.by_cluster(labels, slots)

    @cached_property
    def moved(self) -> Flags | None:
        """The items that changed since the pinned result."""
        pin, classifies = self.tuning.pin, bool(self.result.class_names)
        return changed(pin.labels, self.result.labels, classifies) if pin else None

    def colouring(self, opacity: Floats | None = None) -> Colouring:
        """As the user chose. A selection, then a pin, takes the place of the page's `opacity`."""
        if self.display.selected is not None:
            opacity = colourings.spotlight(self.display.selected, self.dataset.size)
        elif self.moved is not None and self.moved.any():
            opacity = colourings.spotlight(self.moved, self.dataset.size)
        return replace(self._colours(), opacity=opacity)

    def _colours(self) -> Colouring:
        dataset, (by, _, column) = self.dataset, self.display.colour.partition(":")
        if by == "truth" and dataset.classes is not None:
            return colourings.by_class(dataset.classes, dataset.class_names)
        if by == "mistakes" and (wrong := mistakes(dataset, self.result)) is not None:
            return colourings.by_flag(wrong, "right", "wrong")
        if by == "density":
            rho = self.result.density()
            return colourings.by_value(colourings.density_of(dataset) if rho is None else rho, "ρ")
        if by in self.method.colour_by:
            return colourings.by_value(self.result.columns()[by], by)
        if by == "column":
            return colourings.by_column(dataset, int(column))
        return self.clusters

    def marks(
        self,
        rows: Ints,
        x: Floats,
        y: Floats,
        numbered: bool = False,
        codes: Ints | None = None,
        **look: Any,
    ) -> Marks:
        """These items at (x, y), in their clusters' colours or by `codes`; thinned if many."""
        kept, palette = sampled_rows(len(rows), _MOST_MARKS), self.clusters.palette
        rows = rows[kept]
        labels = self.result.labels[rows] if codes is None else codes[kept]
        colours = [palette[label % len(palette)] if label >= 0 else "ink" for label in labels]
        texts = [str(label) for label in labels] if numbered and len(rows) <= _MOST_NUMBERED else ()
        look = {"radius": 6 if len(rows) <= _MOST_NUMBERED else 3.5, "colours": colours, **look}
        return Marks(x[rows], y[rows], texts=texts, **look)

    def linked(
        self,
        at: Positions,
        *layers: Marks | Segments | Rule,
        colouring: Colouring | None = None,
        least_radius: float = 1.0,
        **look: Any,
    ) -> Figure:
        """The items `at` these places. A click or a lasso picks them out in every figure."""

        def inspect(row: int, *_: float) -> None:
            self.display.inspected = row if row >= 0 else None
            if row < 0:
                self.display.selected = None

        def select(polygon: Floats) -> None:
            rows = rows_inside(polygon, at.x, at.y)
            self.display.selected = rows if len(rows) else None

        if (row := self.display.inspected) is not None:
            layers = (*layers, Marks(at.x[[row]], at.y[[row]], symbol="ring", radius=9))
        dots = Dots(at.x, at.y, colouring or self.colouring(), self.item, least_radius)
        return at.figure([dots, *layers], **{"on_click": inspect, "on_select": select} | look)

    def scatter(self, *layers: Marks | Segments, **look: Any) -> Figure:
        usual: dict[str, Any] = {"key": "scatter", "title": self.headline, "weight": 1.35}
        note: dict[str, Any] = {"hint": self.positions.note} if self.positions.note else {}
        return self.linked(self.positions, *layers, **usual | look | note)

    def in_depth(self, flat: Figure) -> Figure:
        """The 3-D view in place of the scatter, if the user asked for it."""
        distances = self.result.item_distances()
        at = positions_for(self.dataset, self.display, distances, flat=False)
        if flat.key != "scatter" or at.z is None:
            return flat
        return at.figure(flat.of(Dots), key=flat.key, title=flat.title, weight=flat.weight)

    def decision_graph(
        self, rho: Floats, delta: Floats, *layers: Marks | Segments | Rule, **look: Any
    ) -> Figure:
        axes = Axis("density ρ"), Axis("distance to a denser one δ")
        at = Positions(rho, delta, *axes, f"{identity(self.dataset)}:{self.method.key}", False)
        usual: dict[str, Any] = {
            "key": "decision-graph",
            "title": "Decision graph",
            "tool": "select",
        }
        return self.linked(at, *layers, least_radius=LONE_DOT_RADIUS, **usual | look)

    @property
    def headline(self) -> str:
        count = len(self.result.class_names) or int(self.result.labels.max()) + 1
        singular, plural = (
            ("class", "classes") if self.result.class_names else ("cluster", "clusters")
        )
        return f"{count:,} {singular if count == 1 else plural}"


def chain(row: int, parent: Ints, roots: Sequence[int] | Ints) -> Ints:
    """`row`, its parent, and so on up to the first of `roots`."""
    rows, stops = [row], set(np.asarray(roots).tolist())
    while rows[-1] not in stops and parent[rows[-1]] >= 0:
        rows.append(int(parent[rows[-1]]))
    return np.array(rows)
