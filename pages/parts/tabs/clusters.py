"""The tab that says what each cluster is, and sets the clusters against the true classes."""

from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.bridge.figure_row import figure_row
from pages.parts.figures.charts import confusion_matrix
from pages.parts.figures.figure import Figure
from pages.parts.figures.legends import groups_of
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.session import this_run
from pages.parts.state.work import work
from pages.parts.tabs.explaining.glance import glance
from pages.parts.tabs.explaining.members import explaining, shape_menu
from pages.parts.tabs.explaining.profiles import naming_button, profile_cards
from pages.parts.tabs.explaining.unusual import show_unusual
from pages.parts.tabs.inspector import floating_card
from pages.parts.tabs.scores.line import show_scores
from peakscope.evaluation.explaining.profiles import explain
from peakscope.evaluation.scores import confusion


def show_clusters(plan: PagePlan[Any], page: ResultPage[Any]) -> None:
    figure_row("described", work("Drawing", lambda: _figures(plan, page)))
    show_scores(plan, page)
    floating_card(plan, page)
    controls.panel("explained", work("Describing the clusters", lambda: _explained(page)))
    show_unusual(page)


def _figures(plan: PagePlan[Any], page: ResultPage[Any]) -> list[Figure]:
    figures = [page.in_depth(plan.pictures(page)[0])]
    if found := confusion(page.dataset, page.outcome):
        figures.append(confusion_matrix(found, bool(page.result.class_names)))
    return figures


def _explained(page: ResultPage[Any]) -> list[Control]:
    """While a slider is dragged, the last descriptions stay up, dimmed."""
    explanation = picture = cards = None
    if not this_run().hurried:
        explanation = explain(page.dataset, page.edited.labels, page.image_shape)
        groups = groups_of(page.clusters, page.display.selected_rows)
        picked = {group.code for group in groups if group.picked and group.code is not None}
        picture, cards = glance(page, explanation, picked), profile_cards(page, explanation, picked)
    heading = [
        controls.text("title", f"What each {page.group} is", "lead"),
        controls.text("note", explanation.note if explanation else "", "faint"),
        *shape_menu(page),
        *naming_button(page, explanation),
    ]
    return [
        controls.group("section", heading),
        explaining("glance", page, picture),
        explaining("profiles", page, cards),
    ]
