"""What the method works on: said in words, and one click to change."""

from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.page.settings import SettingsPage
from peakscope.methods.spaces import (
    AUTO,
    EMBEDDING,
    FEATURES,
    PCA,
    SPACE,
    automatic_space,
    spaces_for,
)


def is_worth_choosing(page: SettingsPage[Any]) -> bool:
    """Data in a plane gains little from another space, so there the choice is tucked away."""
    return page.dataset.X.shape[1] > 2 or page.space_name != FEATURES


def space_choice(page: SettingsPage[Any]) -> list[Control]:
    if not page.method.has_spaces or page.dataset.kind == "bags":
        return []
    automatic = automatic_space(page.dataset, page.method.relies_on)
    as_given = "Distances" if page.dataset.kind == "distances" else "Features"
    titles = {FEATURES: as_given, PCA: "PCA", EMBEDDING: "Embedding"}

    def choose(name: str) -> None:
        page.change(space=AUTO if name == automatic else name)

    options = {name: titles[name] for name in spaces_for(page.dataset)}
    return [controls.tabs(SPACE.name, options, page.space_name, choose)]


def space_statement(page: SettingsPage[Any]) -> Control:
    """This computes the space, so call it inside `work`."""
    words = page.dataset.works_on
    if page.space_name != FEATURES:
        description = page.method.space(page.dataset, page.settings).description
        words = f"{description} ({words})" if page.dataset.kind == "points" else description
    return controls.text("works-on", words, "faint", SPACE.label)
