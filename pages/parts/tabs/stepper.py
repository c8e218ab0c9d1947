"""The tab that walks through a method, forwards, backwards or playing."""

from functools import partial
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.figure_row import figure_row
from pages.parts.shell.page import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.work import work


def step_through(plan: PagePlan[Any], page: ResultPage[Any]) -> None:
    steps = work("Preparing the steps", lambda: plan.steps(page) if plan.steps else ())
    tuning, last = page.tuning, len(steps) - 1
    position = tuning.step = min(max(tuning.step, 0), last)
    step = steps[position]

    def go_to(target: int | str) -> None:
        tuning.step, tuning.playing = int(target), False

    def move(by: int) -> None:
        tuning.step += by

    titles = [each.title for each in steps]
    chapters = {str(titles.index(title)): title for title in titles}
    buttons = [
        controls.button("back", "‹ Back", partial(move, -1), disabled=position == 0),
        controls.player(position, [each.seconds for each in steps], tuning.playing, go_to),
        controls.button("next", "Next ›", partial(move, 1), disabled=position == last),
        controls.tabs("chapter", chapters, str(titles.index(step.title)), go_to),
    ]
    controls.panel("stepper", buttons, row=True)
    with st.container(key="step-words"):
        formula, words = st.columns([5, 6], vertical_alignment="center")
        formula.latex(step.formula)
        with words:
            controls.panel("step-text", [controls.text("text", step.text, "lead")])
    figure_row("step", work("Drawing", step.figures), "tall")
