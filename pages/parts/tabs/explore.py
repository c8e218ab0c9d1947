"""The opening tab: the pictures first, then the scores, and the curves when they are ready."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from pages.parts.bridge.figure_row import figure_row
from pages.parts.figures.charts import score_curve
from pages.parts.figures.figure import Figure
from pages.parts.figures.positions import identity
from pages.parts.shell.course.banner import show_task
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.results import for_sweeps, picks_note
from pages.parts.state.session import this_run
from pages.parts.state.work import work
from pages.parts.tabs.inspector import inspect
from pages.parts.tabs.scores.line import show_scores
from pages.parts.tabs.scores.verdict import offer_better
from pages.parts.tabs.selection import show_selection
from peakscope.evaluation.sweeps import Curve, curve

Slow = TypeVar("Slow")


def explore(plan: PagePlan[Any], page: ResultPage[Any]) -> None:
    _pictures(plan, page)
    line = st.container(key="score-line")
    line.empty()  # A container with nothing in it would keep no room for the scores.

    def scores() -> None:
        with line:
            show_scores(plan, page)

    if _has_small_figures(page):
        _small_figures(plan, page, scores)
    elif page.display.inspected is None and page.display.selected is not None:
        show_selection(page, page.display.selected.rows)
        scores()
    else:
        scores()
        if page.display.inspected is not None:
            inspect(plan, page, page.display.inspected)
    page.session.redraw = partial(_redraw, plan, page)
    offer_better(page)


def _small_figures(plan: PagePlan[Any], page: ResultPage[Any], scores: Callable[[], None]) -> None:
    """`scores` answers the gesture, so it comes after the quick insets and before the curves."""
    insets, names = work("Drawing", lambda: plan.insets(page)), _curve_names(plan, page)
    shares = [count for count in (len(insets), len(names)) if count]
    slots = st.columns(shares, gap="xsmall") if shares else []
    if insets:
        with slots[0]:
            figure_row("insets", insets, "low")
    scores()
    if names:
        # Streamlit leaves the old curves up meanwhile, which is wrong if they are other data's.
        with slots[-1] if _last_outcome(page, names[0]) else slots[-1].empty():
            figure_row("curves", _curves(page, names), "low")


def _redraw(plan: PagePlan[Any], before: ResultPage[Any]) -> None:
    """The same parts in their places, for new settings."""
    now = SettingsPage.of(before.method, before.session)
    if now.dataset is not before.dataset or now.tab != before.tab:
        return
    page = plan.run(now)
    _pictures(plan, page)
    show_task(page)
    if _has_small_figures(page):
        figure_row("insets", work("Drawing", lambda: plan.insets(page)), "low")
        figure_row("curves", _curves(page, _curve_names(plan, page)), "low")
    show_scores(plan, page)


def _has_small_figures(page: ResultPage[Any]) -> bool:
    """A card or a selection takes their place, and the back of a hall could not read them."""
    is_picking = page.display.inspected is not None or page.display.selected is not None
    return not (is_picking or page.session.workspace.choices.presenting)


def _pictures(plan: PagePlan[Any], page: ResultPage[Any]) -> None:
    figure_row("pictures", work("Drawing", lambda: list(map(page.in_depth, plan.pictures(page)))))


def _curve_names(plan: PagePlan[Any], page: ResultPage[Any]) -> list[str]:
    return [name for name in plan.curves if page.method.parameter(name).applies(page.settings)]


def at_rest(page: ResultPage[Any], key: str, compute: Callable[[], Slow]) -> Slow | None:
    """Slow work waits for the end of a drag; until then its last outcome stands in."""
    if not this_run().hurried:
        found = work("Trying other settings", compute)
        page.session.shown[page.method.key, key] = identity(page.dataset), found
    outcome: Slow | None = _last_outcome(page, key)
    return outcome


def _last_outcome(page: ResultPage[Any], key: str) -> Any:
    its_data, outcome = page.session.shown.get((page.method.key, key), (None, None))
    return outcome if its_data == identity(page.dataset) else None


def _curves(page: ResultPage[Any], names: Sequence[str]) -> list[Figure]:
    def pick(found: Curve, name: str, value: float) -> None:
        page.pick(found.reads_labels, **{name: value})

    def sweep(name: str) -> Curve:
        method, settings = for_sweeps(page.entry, page.method)
        found = curve(method, page.dataset, settings, name)
        return replace(found, note=picks_note(page.entry, page.method, name) or found.note)

    figures = []
    for name in names:
        if found := at_rest(page, name, partial(sweep, name)):
            on_pick = partial(pick, found, name)
            figures.append(score_curve(found, page.method.number(name), page.value(name), on_pick))
    return figures
