"""Methods and settings ranked without labels, each one click away."""

from functools import partial

from pages.parts.bridge import controls
from pages.parts.figures.positions import identity
from pages.parts.state.choices import chosen_settings
from pages.parts.state.session import session
from pages.parts.state.work import started_work
from pages.parts.state.workspace import Workspace
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named

_SHOWN = 5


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

    def adopt(method: str, settings: Settings) -> None:
        now = workspace.entry
        if now.dataset is entry.dataset:
            chosen = chosen_settings(method_named(method), settings)
            now = now.with_method(method, settings=chosen, picked_under=None)
            workspace.use(now.with_tab(method, view="explore"))
            state.destination = method

    from peakscope.evaluation.suggest.suggestions import suggestions

    rows = []
    ranked = started_work("suggest", "Ranking methods", lambda: suggestions(entry.dataset))
    for rank, found in enumerate(ranked[:_SHOWN]):
        title = f"{method_named(found.key).title}, {found.n_clusters} clusters."
        opening = controls.button(f"open-{rank}", "Open", partial(adopt, found.key, found.settings))
        reason = controls.text(f"reason-{rank}", found.reason, "beside", title)
        rows.append(controls.group(f"suggestion-{rank}", [opening, reason]))
    controls.panel("suggestions", rows)
