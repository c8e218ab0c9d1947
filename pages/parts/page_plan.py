"""What a method's page says about itself. `method_page` does the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Generic

from pages.parts.controls import Control
from pages.parts.figure import Figure
from pages.parts.session import this_run
from pages.parts.tuned import Controlled, Tuned
from pages.parts.work import work
from peakscope.methods.contract import Outcome


@dataclass(frozen=True)
class Step:
    """Consecutive steps with one `title` are frames of an animation."""

    title: str
    formula: str
    text: str
    figures: Callable[[], Sequence[Figure]]
    seconds: float = 3.5


@dataclass(frozen=True, kw_only=True)
class PagePlan(Generic[Outcome]):
    """
    Attributes
    ----------
    main : the parameters always on show; the others are under "More settings".
    hidden : those that gestures set.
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
    pictures: Callable[[Tuned[Outcome]], Sequence[Figure]]
    insets: Callable[[Tuned[Outcome]], Sequence[Figure]] = lambda page: ()
    curves: Sequence[str] = ()
    heat_maps: Sequence[tuple[str, str]] = ()
    steps: Callable[[Tuned[Outcome]], Sequence[Step]] | None = None
    tools: Callable[[Controlled[Outcome]], Sequence[Control]] = lambda page: ()
    on_auto: Callable[[Tuned[Outcome]], Mapping[str, float]] = lambda page: {}
    details: Callable[[Tuned[Outcome], int], Mapping[str, str]] = lambda page, row: {}
    remarks: Callable[[Tuned[Outcome]], Sequence[str]] = lambda page: ()
    views: Mapping[str, tuple[str, Callable[[Tuned[Outcome]], None]]] = field(default_factory=dict)
    # Draws an explanation and a way forward, and returns True, if the method cannot start yet.
    blocked: Callable[[Controlled[Outcome]], bool] = lambda page: False

    def run(self, page: Controlled[Outcome]) -> Tuned[Outcome]:
        compute = partial(page.method.run, page.dataset, **page.settings)
        tuned = page.showing(work(f"Running {page.method.title}", compute))
        page.tuning.last_drawn = page.method.unusual(page.settings)
        this_run().chosen = {**tuned.result.chosen, **self.on_auto(tuned)}
        return tuned
