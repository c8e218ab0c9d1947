"""Inside a selection: where the user is, the way back, and keeping the split."""

from functools import partial
from itertools import pairwise

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.data_picker import way_forward
from pages.parts.state import going_in
from pages.parts.state.choices import OpenData
from pages.parts.state.session import Session
from peakscope.data.errors import counted
from peakscope.methods.registry import method_named, methods_on


def breadcrumb(state: Session) -> None:
    choices = state.workspace.choices
    path = choices.path_to(choices.entry)
    if len(path) == 1:
        return
    items = []
    for depth, (outer, inner) in enumerate(pairwise(path)):
        back = partial(_back_from, state, inner)
        items += [
            controls.button(f"back-{depth}", _name(outer), back, help="Back, with no change"),
            controls.text(f"then-{depth}", "›"),
        ]
    size = f"{choices.entry.dataset.size:,} of {counted(path[0].dataset.size, 'row')}"
    items.append(controls.text("here", f"{size}, clustered alone", "beside", _name(path[-1])))
    controls.panel("breadcrumb", [*items, *_keep_button(state, choices.entry)], row=True)


def _name(entry: OpenData) -> str:
    return entry.within.name if entry.within else entry.title


def _back_from(state: Session, inner: OpenData) -> None:
    assert inner.within
    going_in.come_back(state.workspace, inner.within.key)
    state.destination = inner.within.method


def _keep_button(state: Session, entry: OpenData) -> list[Control]:
    if not (variants := methods_on(state.page)):
        return []
    method = entry.display.variant if entry.display.variant in variants else variants[0]

    def keep() -> None:
        assert entry.within
        going_in.keep_split(state.workspace, entry.key, method_named(method))
        state.destination = entry.within.method

    words = "Go back, with the clusters on show here in place of the selection."
    keeping = partial(state.ask, "Keeping the split", keep)
    return [controls.button("keep", "Keep this split", keeping, primary=True, help=words)]


def no_reading_choices(state: Session) -> None:
    """In place of the Data page."""
    whole = state.workspace.choices.path_to(state.workspace.entry)[0]
    way_forward(
        "A selection is read and prepared as the whole file is.",
        ("Show the whole file", partial(going_in.come_back, state.workspace, whole.key)),
    )
