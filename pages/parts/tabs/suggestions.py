"""Methods and settings ranked without labels, each one click away."""

from functools import partial

from pages.parts.bridge import controls
from pages.parts.state.session import session
from pages.parts.state.work import work
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named

_SHOWN = 5


def show_suggestions() -> None:
    state = session()
    entry = state.workspace.entry
    if not entry.display.suggesting:
        ask = partial(setattr, entry.display, "suggesting", True)
        words = "Ranks methods and settings for this data, without reading any labels."
        offer = [
            controls.button("suggest", "Suggest", ask, primary=True),
            controls.text("what", words, "faint"),
        ]
        controls.panel("suggestions", offer, row=True)
        return

    def adopt(method: str, settings: Settings) -> None:
        entry.tuning(method).set(method_named(method).non_default(settings))
        entry.tuning(method).view, state.destination = "explore", method

    from peakscope.evaluation.suggest.suggestions import suggestions

    rows = []
    for rank, found in enumerate(
        work("Ranking methods", lambda: suggestions(entry.dataset))[:_SHOWN]
    ):
        title = f"{method_named(found.key).title}, {found.n_clusters} clusters."
        opening = controls.button(f"open-{rank}", "Open", partial(adopt, found.key, found.settings))
        reason = controls.text(f"reason-{rank}", found.reason, "beside", title)
        rows.append(controls.group(f"suggestion-{rank}", [opening, reason]))
    controls.panel("suggestions", rows)
