"""Turns a PagePlan into a page: the sidebar, the toolbar and the tab that is open."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.shell.data_picker import wrong_kind
from pages.parts.shell.page import ResultPage, SettingsPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.shell.sidebar import method_controls
from pages.parts.shell.toolbar import toolbar
from pages.parts.state import address
from pages.parts.state.choices import Pin
from pages.parts.state.session import this_run
from pages.parts.state.work import Stopped, work
from pages.parts.tabs.clusters import show_clusters
from pages.parts.tabs.explore import explore
from pages.parts.tabs.save import labels_button, save
from pages.parts.tabs.stepper import step_through
from pages.parts.tabs.tune import tune
from peakscope.evaluation.scores import headline
from peakscope.methods.registry import method_named


def method_page(plan: PagePlan[Any]) -> None:
    run, method = this_run(), method_named(plan.method)
    entry = run.session.workspace.entry
    tuning = entry.tuning(method.key)
    page = SettingsPage(method, entry.dataset, tuning, entry.display, run.session)
    views: dict[str, tuple[str, Callable[[ResultPage[Any]], None]]] = {
        "explore": ("Explore", partial(explore, plan)),
        **({"steps": ("Step through", partial(step_through, plan))} if plan.steps else {}),
        **({"tune": ("Tune", partial(tune, plan))} if plan.heat_maps else {}),
        "clusters": ("Clusters", partial(show_clusters, plan)),
        **plan.views,
        "save": ("Save", partial(save, entry)),
    }
    if tuning.view not in views:
        tuning.view = "explore"
    run.address = address.of_scene(entry, method)
    if wrong_kind(method, entry.dataset) or plan.blocked(page):
        return

    try:
        sliders = work("Looking at the data", lambda: method_controls(page, plan))
        with st.sidebar:
            controls.panel("settings", sliders)
        top = st.container(horizontal=True, vertical_alignment="center", key="top")
        with top:
            titles = {key: title for key, (title, _) in views.items()}
            controls.panel("toolbar", toolbar(page, titles), row=True)
        tuned = plan.run(page)
    except (ValueError, Stopped) as error:
        if not tuning.fall_back(to_defaults=isinstance(error, ValueError)):
            raise
        restored = "The settings from before" if tuning.settings else "The defaults"
        run.session.problem = f"{error} {restored} are back."
        st.rerun()

    if tuning.pinning:
        score = work("Scoring", lambda: headline(entry.dataset, tuned.result))
        tuning.pin, tuning.pinning = Pin(tuned.result.labels, score, bool(tuning.peeked)), False
    with top:
        labels_button(tuned)
    with st.container(key=f"view-{tuning.view}"):
        views[tuning.view][1](tuned)
