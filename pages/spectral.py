"""Spectral clustering, and the feedback variant that finds the count from a goal."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.methods.feedback import feedback_plan, start_with_marked_rows
from pages.parts.methods.spectral import eigenvalues, embedding, steps
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.session import workspace
from pages.parts.tabs.method_page import method_page


def variant(page: SettingsPage[Any]) -> Sequence[Control]:
    def switch(method: str) -> None:
        page.change_display(variant=method)
        if method == "feedback":
            start = partial(start_with_marked_rows, page.session.workspace, page.entry.key)
            page.session.ask("Marking the targets", start)

    options = {"spectral": "Spectral", "feedback": "With feedback"}
    return [controls.tabs("variant", options, page.method.key, switch)]


if workspace().entry.display.variant == "feedback":
    method_page(feedback_plan(variant))
else:
    method_page(
        PagePlan(
            method="spectral",
            main=("n_clusters", "k", "epsilon", "sigma", "graph"),
            pictures=lambda page: [page.scatter(), embedding(page)],
            insets=lambda page: [eigenvalues(page)],
            curves=("k", "epsilon", "sigma"),
            heat_maps=(("k", "sigma"), ("k", "n_clusters"), ("sigma", "n_clusters")),
            steps=steps,
            tools=variant,
        )
    )
