"""One method's settings on the data in use, and the ways to change them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pages.parts.figures import colourings
from pages.parts.shell.page.lazy import lazy
from pages.parts.shell.page.picking import Picking
from pages.parts.state.choices import (
    Display,
    MethodChoices,
    OpenData,
    Tab,
    chosen_settings,
    page_defaults,
)
from pages.parts.state.session import Session
from peakscope.data.dataset import Dataset
from peakscope.evaluation.drawing.palette import colour_of
from peakscope.methods.contract import Method, Result, ResultType
from peakscope.methods.parameters import Rows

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

    @property
    def picking(self) -> Picking:
        return Picking(self.session.workspace, self.entry)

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
