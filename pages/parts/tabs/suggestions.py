"""Methods and settings ranked without labels, each one click away."""

from functools import partial
from typing import TYPE_CHECKING

from pages.parts.bridge import controls
from pages.parts.figures.positions import identity
from pages.parts.state.choices import chosen_settings
from pages.parts.state.opening.sources import OFFER
from pages.parts.state.session import Session, session
from pages.parts.state.work import started_work
from pages.parts.state.workspace import Workspace
from peakscope.data.dataset import Dataset
from peakscope.methods.registry import method_named

if TYPE_CHECKING:
    from peakscope.evaluation.suggest.suggestions import Suggestion

_SHOWN = 5


def open_suggestion(state: Session, dataset: Dataset, found: "Suggestion") -> None:
    """With its own space: one that names none works on the features."""
    workspace, entry = state.workspace, state.workspace.entry
    if entry.dataset is not dataset:
        return
    entry = entry.with_method(
        found.key,
        settings=chosen_settings(method_named(found.key), found.settings),
        picked_under=None,
        as_segments=found.evidence == "none",
    )
    workspace.use(entry.with_tab(found.key, view="explore"))
    workspace.started.pop(OFFER, None)
    state.destination = found.key


def start_suggesting(workspace: Workspace) -> None:
    workspace.started["suggest"] = identity(workspace.entry.dataset)


def show_suggestions() -> None:
    state = session()
    workspace, entry = state.workspace, state.workspace.entry
    if workspace.started.get("suggest") != identity(entry.dataset):
        ask = partial(start_suggesting, workspace)
        words = "Ranks methods and settings for this data, without reading any labels."
        offer = [
            controls.button("suggest", "Suggest", ask, primary=True),
            controls.text("what", words, "faint"),
        ]
        controls.panel("suggestions", offer, row=True)
        return

    from peakscope.evaluation.suggest.suggestions import suggestions

    rows = []
    ranked = started_work("suggest", "Ranking methods", lambda: suggestions(entry.dataset))
    for rank, found in enumerate(ranked[:_SHOWN]):
        take = partial(open_suggestion, state, entry.dataset, found)
        opening = controls.button(f"open-{rank}", "Open", take)
        reason = controls.text(f"reason-{rank}", found.reason, "beside", f"{found.title}.")
        rows.append(controls.group(f"suggestion-{rank}", [opening, reason]))
    controls.panel("suggestions", rows)
