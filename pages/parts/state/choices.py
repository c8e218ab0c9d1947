"""What the user has set: for one method on one data set, and for how that data is drawn."""

from dataclasses import dataclass, field
from typing import NamedTuple

from peakscope.evaluation.scores import Score
from peakscope.methods.parameters import Settings
from peakscope.runtime.arrays import Ints

_UNDO_STEPS = 50


class Pin(NamedTuple):
    labels: Ints
    score: Score | None
    peeked: bool


@dataclass(eq=False)
class MethodChoices:
    """`settings` holds only what the user chose. It is replaced, never changed in place."""

    settings: Settings = field(default_factory=dict)
    last_drawn: Settings | None = None
    history: tuple[Settings, ...] = ()
    by_true_labels: Settings = field(default_factory=dict)
    pin: Pin | None = None
    pinning: bool = False
    view: str = "explore"
    step: int = 0
    playing: bool = False
    heat_pair: str = ""
    mid_drag: bool = False

    def set(self, settings: Settings, dragging: bool = False) -> None:
        """A whole drag is one step to undo."""
        kept = {name: value for name, value in settings.items() if value is not None}
        if kept != self.settings and not self.mid_drag:
            self.history = (*self.history, self.settings)[-_UNDO_STEPS:]
        self.mid_drag = dragging and (self.mid_drag or kept != self.settings)
        self.settings = kept

    def undo(self) -> None:
        if self.history:
            self.settings, self.history = self.history[-1], self.history[:-1]

    def toggle_pin(self) -> None:
        """The result is pinned by the next run, which has it."""
        self.pin, self.pinning = None, self.pin is None

    def fall_back(self, to_defaults: bool) -> bool:
        """Return to the settings last drawn or, if allowed, the defaults. False if it cannot."""
        if self.last_drawn is not None and self.last_drawn != self.settings:
            self.settings, self.mid_drag = self.last_drawn, False
            if self.history[-1:] == (self.settings,):
                self.history = self.history[:-1]
            return True
        if to_defaults and self.settings:
            self.set({})  # Undo brings the picks back.
            self.last_drawn = None
            return True
        return False

    def restart(self) -> "MethodChoices":
        """For the same items read another way: the settings stay, and what was computed goes."""
        return MethodChoices(
            self.settings, history=self.history, by_true_labels=self.by_true_labels, view=self.view
        )

    @property
    def peeked(self) -> list[str]:
        """The settings that still have a value picked from a score against the true labels."""
        return [name for name, v in self.by_true_labels.items() if self.settings.get(name) == v]


@dataclass(eq=False)
class Display:
    colour: str = "cluster"
    show: str = "auto"
    columns: tuple[int, int] = (0, 1)
    inspected: int | None = None
    selected: Ints | None = None
    brush: str | None = None
    typed_classes: tuple[str, ...] = ()
    # The last clustering drawn and each of its clusters' colour, for the next one to keep.
    coloured: tuple[Ints, Ints] | None = None
    variant: str = ""  # The method last opened, for a page that shows several.
    suggesting: bool = False
    compared_count: int | None = None
