"""The tab that shows where the good settings are."""

from dataclasses import replace
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.figure_row import figure_row
from pages.parts.figures.charts import heat_map, in_words
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.results import for_sweeps, picks_note
from pages.parts.state.work import work
from pages.parts.tabs.explore import at_rest
from pages.parts.tabs.inspector import floating_card
from pages.parts.tabs.scores.line import show_scores
from pages.parts.tabs.suggestions import show_suggestions
from peakscope.evaluation.sweeps import Grid, grid


def tune(plan: PagePlan[Any], page: ResultPage[Any]) -> None:
    method, heat_pair = page.method, page.tab.heat_pair
    usable = [
        pair
        for pair in plan.heat_maps
        if all(method.parameter(n).applies(page.settings) for n in pair)
    ]
    pairs = {
        ",".join(pair): " × ".join(in_words(page.method.number(n)) for n in pair) for pair in usable
    }
    left, right = st.columns(2, gap="xsmall")
    with left:
        figure_row("result", work("Drawing", lambda: [page.in_depth(plan.pictures(page)[0])]))
    show_scores(plan, page)
    floating_card(plan, page)
    lower_left, lower_right = st.columns(2, gap="xsmall")
    if pairs:
        chosen = heat_pair if heat_pair in pairs else next(iter(pairs))
        with lower_right:
            choice = controls.tabs(
                "pair", pairs, chosen, lambda pair: page.change_tab(heat_pair=pair)
            )
            controls.panel("heat-pair", [controls.text("over", "Heat map over"), choice], row=True)
    if page.dataset.kind != "bags":
        with lower_left:
            show_suggestions()
    if not pairs:
        return
    x, y = chosen.split(",")
    if found := at_rest(page, chosen, lambda: _swept(page, x, y)):

        def pick(across: float, up: float) -> None:
            page.pick(found.reads_labels, **{x: across, y: up})

        numbers, values = (
            [page.method.number(x), page.method.number(y)],
            [page.value(x), page.value(y)],
        )
        with right:
            figure_row("heat", [heat_map(found, numbers, values, pick)])
        with lower_right:
            controls.panel("heat-meaning", [controls.text("meaning", found.meaning, "faint")])


def _swept(page: ResultPage[Any], x: str, y: str) -> Grid:
    method, settings = for_sweeps(page.entry, page.method)
    found = grid(method, page.dataset, settings, x, y)
    return replace(found, note=picks_note(page.entry, page.method, x, y) or found.note)
