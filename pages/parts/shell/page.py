"""One method's result on the data in use, with what is needed to draw it and to change it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from pages.parts.figures import colourings
from pages.parts.figures.figure import Axis, Colouring, Dots, Figure, Markers, Rule, Segments
from pages.parts.figures.positions import Positions, identity, positions_for
from pages.parts.shell.lazy import lazy
from pages.parts.state.choices import (
    Display,
    MethodChoices,
    OpenData,
    Selection,
    Tab,
    chosen_settings,
    page_defaults,
)
from pages.parts.state.results import edits_in_force
from pages.parts.state.session import Session
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted
from peakscope.evaluation.drawing.palette import colour_of
from peakscope.evaluation.edits import Edited, Edits, apply_edits
from peakscope.evaluation.explaining.images import ImageShape, shape_named
from peakscope.evaluation.matching import changed
from peakscope.evaluation.scores import mistakes
from peakscope.geometry.polygon import rows_inside
from peakscope.methods.contract import Method, Result, ResultType
from peakscope.methods.parameters import Rows
from peakscope.methods.spaces import Space
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.sampling import sampled_rows

LONE_DOT_RADIUS = 2.4  # So that one point, which may be a centre, is seen beside a million.
_MOST_MARKERS = 1000
_MOST_NUMBERED = 60

Shown = TypeVar("Shown", bound=Result)


@dataclass(frozen=True, eq=False)
class SettingsPage(Generic[ResultType]):
    """The method and its settings, before there is a result.

    Draw from `entry`, which is the record as it was when the run began. A gesture's handler may
    run after others have changed it, so it reads `latest`. `settings` are all those in force.
    """

    method: Method[ResultType]
    entry: OpenData
    session: Session
    settings: dict[str, Any]

    @staticmethod
    def of(method: Method[Shown], session: Session) -> "SettingsPage[Shown]":
        """For the data in use, as the choices are now."""
        entry = session.workspace.entry
        return SettingsPage(method, entry, session, entry.choices_for(method.key).complete(method))

    @property
    def dataset(self) -> Dataset:
        return self.entry.dataset

    @property
    def display(self) -> Display:
        return self.entry.display

    @property
    def choices(self) -> MethodChoices:
        return self.entry.choices_for(self.method.key)

    @property
    def tab(self) -> Tab:
        return self.entry.tab_for(self.method.key)

    @property
    def latest(self) -> OpenData:
        return self.session.workspace.choices.data.get(self.entry.key, self.entry)

    @property
    def latest_choices(self) -> MethodChoices:
        return self.latest.choices_for(self.method.key)

    @property
    def space_name(self) -> str:
        return self.method.space_name(self.dataset, self.settings)

    def showing(self, result: Shown) -> "ResultPage[Shown]":
        method: Any = self.method
        return ResultPage(method, self.entry, self.session, self.settings, result)

    @lazy
    def colour_options(self) -> dict[str, str]:
        return colourings.colour_options(self.dataset, self.method.colour_by)

    @property
    def colour(self) -> str:
        """What the user chose to colour by, if this page offers it."""
        return self.display.colour if self.display.colour in self.colour_options else Display.colour

    def class_colours(self, more: Sequence[str] = ()) -> dict[str, str]:
        """A class keeps its colour when another is added by hand."""
        names = dict.fromkeys([*self.dataset.class_names, *self.display.typed_classes, *more])
        return {name: colour_of(slot) for slot, name in enumerate(names)}

    def is_automatic(self, name: str) -> bool:
        """Whether neither this parameter nor another way to say the same has been set."""
        chosen = self.choices.settings
        rest = self.method.with_values(chosen, {name: None})
        return name not in chosen and len(rest) > len(chosen)

    def update(self, edit: Callable[[OpenData], OpenData]) -> None:
        self.session.workspace.update_data(self.entry.key, edit)

    def change_choices(self, **fields: Any) -> None:
        self.update(lambda entry: entry.with_method(self.method.key, **fields))

    def change_display(self, **fields: Any) -> None:
        self.update(lambda entry: entry.with_display(**fields))

    def change_tab(self, **fields: Any) -> None:
        self.update(lambda entry: entry.with_tab(self.method.key, **fields))

    def change(self, **values: Any) -> None:
        """Set these parameters, and give up those that decide the same thing another way."""
        method, before = self.method, self.latest_choices
        moved = method.with_values(before.settings, values)
        settings = chosen_settings(method, page_defaults(method) | moved)
        if settings == before.settings:
            return
        picks = [name for name in before.settings if isinstance(method.parameter(name), Rows)]
        picked_under = None
        if any(name in settings and name not in values for name in picks):
            picked_under = before.picked_under or before.complete(method)
        self.change_choices(settings=settings, picked_under=picked_under)
        if replaced := [method.parameter(name).label for name in picks if name not in moved]:
            self.session.workspace.notice = (
                f"This replaces the {replaced[0].lower()} that you picked. Undo brings them back."
            )

    def pick(self, by_true_labels: bool, **values: Any) -> None:
        """`change`, for values read off a curve or a heat map."""
        self.change(**values)
        if by_true_labels:
            now = self.latest_choices
            picked = {name: now.settings.get(name) for name in values}
            self.change_choices(by_true_labels={**now.by_true_labels, **picked})


@dataclass(frozen=True, eq=False)
class ResultPage(SettingsPage[ResultType]):
    """Its members compute: use them inside `work`.

    `result` is the method's own. What is shown and saved is `edited`, or `outcome`.
    """

    result: ResultType

    @property
    def item(self) -> str:
        return "bag" if self.dataset.kind == "bags" else "row"

    def value(self, name: str) -> Any:
        """What the user set or, failing that, what the method chose."""
        given = self.settings[name]
        return self.result.chosen.get(name) if given is None else given

    @property
    def edits(self) -> Edits:
        return edits_in_force(self.entry, self.method, self.result)

    @lazy
    def edited(self) -> Edited:
        return apply_edits(self.result.labels, self.edits)

    @lazy
    def outcome(self) -> ResultType:
        """The result with the edited labels, for scores."""
        return replace(self.result, labels=self.edited.labels) if self.edits.steps else self.result

    @property
    def unedited(self) -> "ResultPage[ResultType]":
        """For what explains the method, which knows nothing of the edits."""
        return replace(self, entry=self.entry.with_method(self.method.key, edits=Edits()))

    def title_of(self, label: int) -> str:
        """Of a cluster or a class."""
        classes = self.result.class_names
        return classes[label] if classes and label >= 0 else self.edited.title(label)

    def edit(self, change: Callable[[Edits, Ints], Edits]) -> None:
        """`change` is given the edits so far and the labels on show."""
        self.change_choices(edits=change(self.latest_choices.edits, self.edited.labels))

    def rename(self, cluster: int, name: str) -> None:
        """An empty name takes the cluster's name away."""
        self.edit(lambda edits, labels: edits.renamed(labels, cluster, name))

    @lazy
    def space(self) -> Space:
        """What the method worked on. Whatever explains the result reads the data from here."""
        return self.method.space(self.dataset, self.settings)

    @lazy
    def positions(self) -> Positions:
        """Flat, for figures that are drawn on."""
        return positions_for(
            self.dataset, self.display, self.result.item_distances(), space=self.space
        )

    @lazy
    def clusters(self) -> Colouring:
        labels, names = self.edited.labels, self.result.class_names
        if names:
            colours = self.class_colours(names)
            return colourings.by_class(labels, names, colours=[colours[name] for name in names])
        return colourings.by_cluster(labels, self.slots, self.edited.names)

    @property
    def slots(self) -> Ints:
        """Each cluster's or class's place in the palette."""
        if names := self.result.class_names:
            in_order = {name: slot for slot, name in enumerate(self.class_colours(names))}
            return np.array([in_order[name] for name in names])
        own = colourings.cluster_slots(self.dataset, self.result.labels)
        return colourings.inherited_slots(own, self.edited.origins)

    @lazy
    def image_shape(self) -> ImageShape | None:
        return shape_named(self.dataset, self.display.image_shape)

    @lazy
    def moved(self) -> Flags | None:
        """The items that changed since the pinned result."""
        pin, classifies = self.choices.pin, bool(self.result.class_names)
        return changed(pin.labels, self.result.labels, classifies) if pin else None

    def colouring(self, opacity: Floats | None = None) -> Colouring:
        """As the user chose. A selection, then a pin, takes the place of the page's `opacity`."""
        if self.display.selected is not None:
            opacity = colourings.spotlight(self.display.selected.rows, self.dataset.size)
        elif self.moved is not None and self.moved.any():
            opacity = colourings.spotlight(self.moved, self.dataset.size)
        return replace(self._colours(), opacity=opacity)

    def _colours(self) -> Colouring:
        dataset, (by, _, column) = self.dataset, self.colour.partition(":")
        if by == "truth" and dataset.classes is not None:
            return colourings.by_class(dataset.classes, dataset.class_names)
        if by == "mistakes" and (wrong := mistakes(dataset, self.outcome)) is not None:
            return colourings.by_flag(wrong, "right", "wrong")
        if by == "density":
            rho = self.result.density()
            return colourings.by_value(
                colourings.density_of(dataset) if rho is None else rho, "density"
            )
        if by in self.method.colour_by:
            return colourings.by_value(self.result.columns()[by], by)
        if by == "column":
            return colourings.by_column(dataset, int(column))
        return self.clusters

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

    def inspect(self, row: int, *_: float) -> None:
        """A click on nothing also ends a selection."""
        if row >= 0:
            self.change_display(inspected=row)
        else:
            self.change_display(inspected=None, selected=None)

    def select(self, at: Positions, polygon: Floats) -> None:
        self.select_rows(rows_inside(polygon, at.x, at.y))

    def select_rows(self, rows: Ints) -> None:
        """`rows` rise. None of them ends the selection."""
        self.change_display(selected=Selection(rows) if len(rows) else None, inspected=None)

    def pick_out(self, rows: Ints, adding: bool = False) -> None:
        """Select a group, or add it to the selection. A second time takes it out again."""
        selected = self.latest.display.selected
        before = rows[:0] if selected is None else selected.rows
        if not adding:
            self.select_rows(rows[:0] if np.array_equal(before, rows) else rows)
            return
        held = np.zeros(self.dataset.size, bool)
        held[before] = True
        held[rows] = not held[rows].all()
        self.select_rows(np.flatnonzero(held))

    @property
    def selected_rows(self) -> Ints | None:
        return None if self.display.selected is None else self.display.selected.rows

    def linked(
        self,
        at: Positions,
        *layers: Markers | Segments | Rule,
        colouring: Colouring | None = None,
        least_radius: float = 1.0,
        **look: Any,
    ) -> Figure:
        """The items `at` these places. A click or a lasso picks them out in every figure."""

        if (row := self.display.inspected) is not None:
            layers = (*layers, Markers(at.x[[row]], at.y[[row]], symbol="ring", radius=9))
        dots = Dots(at.x, at.y, colouring or self.colouring(), self.item, least_radius)
        usual: dict[str, Any] = {
            "on_click": self.inspect,
            "on_select": partial(self.select, at),
            "lists_groups": False,  # The scatter's legend serves them all.
        }
        return at.figure([dots, *layers], **usual | look)

    def scatter(self, *layers: Markers | Segments, **look: Any) -> Figure:
        usual: dict[str, Any] = {"key": "scatter", "title": self.headline, "weight": 1.35}
        usual |= {"lists_groups": True, "on_pick": self.pick_out, "selected": self.selected_rows}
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

    @property
    def headline(self) -> str:
        if classes := len(self.result.class_names):
            return "1 class" if classes == 1 else f"{classes:,} classes"
        return counted(len(self.edited.names), "segment" if self.choices.as_segments else "cluster")


def chain(row: int, parent: Ints, roots: Sequence[int] | Ints) -> Ints:
    """`row`, its parent, and so on up to the first of `roots`."""
    rows, stops = [row], set(np.asarray(roots).tolist())
    while rows[-1] not in stops and parent[rows[-1]] >= 0:
        rows.append(int(parent[rows[-1]]))
    return np.array(rows)
