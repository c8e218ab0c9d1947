"""A method's result as the user has it: edited, named and coloured."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pages.parts.figures import colourings
from pages.parts.figures.figure import Colouring
from pages.parts.shell.page.lazy import lazy
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.state.results import edits_in_force
from peakscope.data.errors import counted
from peakscope.evaluation.edits import Edited, Edits, apply_edits
from peakscope.evaluation.explaining.images import ImageShape, shape_named
from peakscope.evaluation.explaining.items import item_noun
from peakscope.evaluation.matching import changed
from peakscope.evaluation.scores import mistakes
from peakscope.methods.contract import ResultType
from peakscope.methods.spaces import Space
from peakscope.runtime.arrays import Flags, Floats, Ints


@dataclass(frozen=True, eq=False)
class ClustersPage(SettingsPage[ResultType]):
    """Its members compute: use them inside `work`.

    `result` is the method's own. What is shown and saved is `edited`, or `outcome`.
    """

    result: ResultType

    @property
    def item(self) -> str:
        return item_noun(self.dataset)

    @property
    def group(self) -> str:
        return "class" if self.result.class_names else "cluster"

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
    def unedited(self) -> Self:
        """For what explains the method, which knows nothing of the edits."""
        return replace(self, entry=self.entry.with_method(self.method.key, edits=Edits()))

    def title_of(self, label: int) -> str:
        """Of a cluster or a class."""
        classes = self.result.class_names
        return classes[label] if classes and label >= 0 else self.edited.title(label)

    @property
    def headline(self) -> str:
        if classes := len(self.result.class_names):
            return counted(classes, "class")
        return counted(len(self.edited.names), "segment" if self.choices.as_segments else "cluster")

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
        if (selected := self.display.selected_rows) is not None:
            opacity = colourings.spotlight(selected, self.dataset.size)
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
