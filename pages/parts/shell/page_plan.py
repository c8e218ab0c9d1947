"""What a method's page says about itself. `method_page` does the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic

from pages.parts.bridge.controls import Control
from pages.parts.figures.figure import Figure
from pages.parts.figures.positions import identity
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.state.results import settings_and_result
from pages.parts.state.session import this_run
from pages.parts.state.work import work
from peakscope.methods.contract import ResultType


@dataclass(frozen=True)
class Step:
    """Consecutive steps with one `title` are frames of an animation."""

    title: str
    formula: str
    text: str
    figures: Callable[[], Sequence[Figure]]
    seconds: float = 3.5


@dataclass(frozen=True, kw_only=True)
class PagePlan(Generic[ResultType]):
    """
    Attributes
    ----------
    main : the parameters always on show; the others are under "More settings".
    hidden : those that gestures set.
    kept_by_reset : those that hold the user's own work, such as labels, and not a way to run.
    pictures, insets : the large figures, the scatter first, and the small ones below them.
    curves : the parameters that the score is drawn against.
    heat_maps : pairs of parameters.
    tools : further controls, above the sliders.
    on_auto : values to show on sliders that are automatic, beyond the result's `chosen`.
    details : what to say of a clicked item, beyond its row.
    remarks : what to say beside the scores.
    views : further tabs, by key: a title and what draws it.
    """

    method: str
    main: Sequence[str]
    hidden: Sequence[str] = ()
    kept_by_reset: Sequence[str] = ()
    pictures: Callable[[ResultPage[ResultType]], Sequence[Figure]]
    insets: Callable[[ResultPage[ResultType]], Sequence[Figure]] = lambda page: ()
    curves: Sequence[str] = ()
    heat_maps: Sequence[tuple[str, str]] = ()
    steps: Callable[[ResultPage[ResultType]], Sequence[Step]] | None = None
    tools: Callable[[SettingsPage[ResultType]], Sequence[Control]] = lambda page: ()
    on_auto: Callable[[ResultPage[ResultType]], Mapping[str, float]] = lambda page: {}
    details: Callable[[ResultPage[ResultType], int], Mapping[str, str]] = lambda page, row: {}
    remarks: Callable[[ResultPage[ResultType]], Sequence[str]] = lambda page: ()
    views: Mapping[str, tuple[str, Callable[[ResultPage[ResultType]], None]]] = field(
        default_factory=dict
    )
    # Draws an explanation and a way forward, and returns True, if the method cannot start yet.
    blocked: Callable[[SettingsPage[ResultType]], bool] = lambda page: False

    @property
    def presented(self) -> list[str]:
        """The settings that matter in front of a class: the count, and those with a curve."""
        return [n for n in self.main if n == "n_clusters" or n in self.curves] or list(self.main)

    def compute(self, page: SettingsPage[ResultType]) -> ResultPage[ResultType]:
        """Call it inside `work`."""
        settings, result = settings_and_result(page.entry, page.method)
        shown = ResultPage.showing(replace(page, settings=settings), result)
        _ = shown.edited  # Here, where stages are remembered, for those who read it outside `work`.
        return shown

    def run(self, page: SettingsPage[ResultType]) -> ResultPage[ResultType]:
        shown = work(f"Running {page.method.title}", lambda: self.compute(page))
        page.session.last_drawn[identity(page.dataset), self.method] = page.choices
        this_run().chosen = {**shown.result.chosen, **self.on_auto(shown)}
        return shown
