"""Turns a PagePlan into a page: the sidebar, the toolbar and the tab that is open."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.channel import end_download
from pages.parts.figures.positions import identity
from pages.parts.shell.course.banner import show_task
from pages.parts.shell.data_picker import wrong_kind
from pages.parts.shell.messages import failure
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.shell.sidebar import method_controls, reset_button
from pages.parts.shell.toolbar import toolbar
from pages.parts.state import address
from pages.parts.state.choices import Tab, chosen_settings
from pages.parts.state.session import this_run
from pages.parts.state.work import Stopped, work
from pages.parts.tabs.clusters import show_clusters
from pages.parts.tabs.explore import explore
from pages.parts.tabs.first_look import first_look, needs_first_look
from pages.parts.tabs.handover.downloads import labels_button
from pages.parts.tabs.handover.new_rows import new_rows
from pages.parts.tabs.handover.save import save
from pages.parts.tabs.stepper import step_through
from pages.parts.tabs.tune import tune
from peakscope.data.dataset import Dataset
from peakscope.methods.registry import method_named

View = tuple[str, Callable[[ResultPage[Any]], None]]

_PRESENTED_VIEWS = ("explore", "steps", "clusters")


def _views(plan: PagePlan[Any], dataset: Dataset) -> dict[str, View]:
    views: dict[str, View] = {"explore": ("Explore", partial(explore, plan))}
    if plan.steps:
        views["steps"] = "Step through", lambda page: step_through(plan, page.unedited)
    if plan.heat_maps:
        views["tune"] = "Tune", partial(tune, plan)
    views["clusters"] = "Clusters", partial(show_clusters, plan)
    if dataset.kind == "points":
        views["new"] = "New rows", new_rows
    return {**views, **plan.views, "save": ("Save", save)}


def method_page(plan: PagePlan[Any]) -> None:
    run = this_run()
    page = SettingsPage.of(method_named(plan.method), run.session)
    views = _views(plan, page.dataset)
    view = page.tab.view if page.tab.view in views else Tab.view
    run.address = _address(page)
    if wrong_kind(page.method, page.dataset) or plan.blocked(page):
        return

    top = st.container(horizontal=True, vertical_alignment="center", key="top")
    is_slow = needs_first_look(page)
    side: Any = st.sidebar.empty() if is_slow else st.sidebar
    body: Any = st.empty() if is_slow else st
    try:
        with top:
            titles = {key: title for key, (title, _) in views.items()}
            if run.session.workspace.choices.presenting:
                titles = {key: titles[key] for key in titles if key in (*_PRESENTED_VIEWS, view)}
            controls.panel("toolbar", toolbar(page, titles, view), row=True)
        if is_slow:
            first_look(page, side, body)
        sliders = work("Looking at the data", lambda: method_controls(page, plan))
        with side:
            controls.panel("settings", sliders)
        shown = plan.run(page)
        if is_slow:
            work("Drawing", lambda: shown.positions)
    except (ValueError, Stopped) as error:
        _fall_back(page, error)
        if isinstance(error, Stopped):
            raise
        failure(run.session, error, reset_button(page, plan))
        return

    run.address = _address(shown)
    show_task(shown)
    with top:
        controls.panel("download", [labels_button(shown)])
    with body.container(key=f"view-{view}"):
        views[view][1](shown)


def _address(page: SettingsPage[Any]) -> dict[str, str]:
    return address.of_scene(page.entry, page.method, chosen_settings(page.method, page.settings))


def _fall_back(page: SettingsPage[Any], error: Exception) -> None:
    """Draw the page again with the settings that last gave a result, if those were others."""
    drawn = page.session.last_drawn.get((identity(page.dataset), page.method.key))
    if drawn and drawn.settings != page.choices.settings:
        page.change_choices(settings=drawn.settings, picked_under=drawn.picked_under)
        page.session.problem = f"{error} The settings from before are back."
        end_download()
        st.rerun()
