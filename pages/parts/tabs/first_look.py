"""A quick map of large data, on show while its embedding is computed."""

from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.figure_row import figure_row
from pages.parts.figures.figure import GREY, Dots, Figure
from pages.parts.figures.positions import identity, instance_positions
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.shell.works_on import space_choice
from pages.parts.state.work import work
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted

# Smaller data is done so soon that a quick map would only flash by.
_FEWEST_ROWS, _FEWEST_FEATURES = 10_000, 4


def needs_first_look(page: SettingsPage[Any]) -> bool:
    """Whether the data is large, and this page has yet to draw it in any way."""
    dataset = page.dataset
    rows, features = dataset.X.shape
    if dataset.kind != "points" or rows < _FEWEST_ROWS or features < _FEWEST_FEATURES:
        return False
    return (identity(dataset), page.method.key) not in page.session.last_drawn


def first_look(page: SettingsPage[Any], sidebar: Any, body: Any) -> None:
    """Draws into these two places, which the page fills anew once it has a result and its map."""
    with sidebar:  # The way out, for one who would rather not wait.
        controls.panel("space-meanwhile", space_choice(page))
    with body:
        figure_row("first-look", [work("Drawing", lambda: _quick_map(page.dataset))], "tall")


def _quick_map(dataset: Dataset) -> Figure:
    at = instance_positions(dataset)
    title, hint = counted(dataset.size, "row"), "a first look by PCA, before the result"
    return at.figure([Dots(at.x, at.y, GREY)], key="first-look", title=title, hint=hint)
