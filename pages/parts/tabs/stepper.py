"""The tab that walks through a method, forwards, backwards or playing."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.figure_row import figure_row
from pages.parts.figures.figure import Dots, Figure
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.choices import Display
from pages.parts.state.work import work


def step_through(plan: PagePlan[Any], page: ResultPage[Any]) -> None:
    steps = work("Preparing the steps", lambda: plan.steps(page) if plan.steps else ())
    last = len(steps) - 1

    def within(step: int) -> int:
        return min(max(step, 0), last)

    def go_to(target: int | str) -> None:
        page.change_tab(step=within(int(target)), playing=False)

    def move(by: int) -> None:
        go_to(within(page.latest.tab_for(page.method.key).step) + by)

    position = within(page.tab.step)
    step = steps[position]
    titles = [each.title for each in steps]
    chapters = {str(titles.index(title)): title for title in titles}
    buttons = [
        controls.button("back", "‹ Back", partial(move, -1), disabled=position == 0),
        controls.player(position, [each.seconds for each in steps], page.tab.playing, go_to),
        controls.button("next", "Next ›", partial(move, 1), disabled=position == last),
        controls.tabs("chapter", chapters, str(titles.index(step.title)), go_to),
    ]
    controls.panel("stepper", buttons, row=True)
    with st.container(key="step-words"):
        formula, words = st.columns([5, 6], vertical_alignment="center")
        formula.latex(step.formula)
        with words:
            controls.panel("step-text", [controls.text("text", step.text, "lead")])
    if notes := page.result.notes:
        lines = [controls.text(f"note-{i}", note, "note") for i, note in enumerate(notes)]
        controls.panel("step-notes", lines, row=True)
    figures = work("Drawing", lambda: [_recoloured(page, figure) for figure in step.figures()])
    figure_row("step", figures, "tall")


def _recoloured(page: ResultPage[Any], figure: Figure) -> Figure:
    """A step has colours of its own, until the user asks for others than the result's."""
    if page.colour == Display.colour:
        return figure
    layers = [
        replace(layer, colouring=page.colouring())
        if isinstance(layer, Dots) and layer.items
        else layer
        for layer in figure.layers
    ]
    return replace(figure, layers=layers)
