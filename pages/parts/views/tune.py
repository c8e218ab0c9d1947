"""The tab that shows where the good settings are."""

from functools import partial
from typing import Any

import streamlit as st

from pages.parts import controls
from pages.parts.board import board
from pages.parts.charts import heat_map, symbol
from pages.parts.page_plan import PagePlan
from pages.parts.tuned import Tuned
from pages.parts.views.explore import at_rest
from pages.parts.views.scores import show_scores
from pages.parts.views.suggestions import show_suggestions
from pages.parts.work import work
from peakscope.evaluation.sweeps import grid


def tune(plan: PagePlan[Any], page: Tuned[Any]) -> None:
    tuning, method = page.tuning, page.method
    usable = [
        pair
        for pair in plan.heat_maps
        if all(method.parameter(n).applies(page.settings) for n in pair)
    ]
    pairs = {
        ",".join(pair): " × ".join(symbol(page.method.number(n)) for n in pair) for pair in usable
    }
    left, right = st.columns(2, gap="xsmall")
    with left:
        board("tuned", work("Drawing", lambda: [page.in_depth(plan.pictures(page)[0])]))
    show_scores(plan, page)
    lower_left, lower_right = st.columns(2, gap="xsmall")
    if pairs:
        chosen = tuning.heat_pair if tuning.heat_pair in pairs else next(iter(pairs))
        with lower_right:
            choice = controls.tabs("pair", pairs, chosen, partial(setattr, tuning, "heat_pair"))
            controls.panel("heat-pair", [controls.text("over", "Heat map over"), choice], row=True)
    if page.dataset.kind != "bags":
        with lower_left:
            show_suggestions()
    if not pairs:
        return
    x, y = chosen.split(",")
    if found := at_rest(page, chosen, lambda: grid(method, page.dataset, page.settings, x, y)):

        def pick(across: float, up: float) -> None:
            page.pick(found.reads_labels, **{x: across, y: up})

        numbers, values = (
            [page.method.number(x), page.method.number(y)],
            [page.value(x), page.value(y)],
        )
        with right:
            board("heat", [heat_map(found, numbers, values, pick)])
        with lower_right:
            controls.panel("heat-meaning", [controls.text("meaning", found.meaning, "faint")])
