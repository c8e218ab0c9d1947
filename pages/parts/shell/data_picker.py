"""The top of the sidebar: which data is in use, a place to drop a file, and Undo and Redo."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.server.internals import release_uploads
from pages.parts.state.opening import sources
from pages.parts.state.session import Session, session
from pages.parts.state.work import Stopped, work
from peakscope.data.blocks import READING
from peakscope.data.dataset import Dataset
from peakscope.data.errors import listed
from peakscope.data.samples import SAMPLES
from peakscope.methods.contract import Method
from peakscope.methods.registry import first_method_for, methods_on
from peakscope.runtime.stages import StageCache

# What browsers write in the name of an upload.
_NAME_ESCAPES = {"%22": '"', "%0D": " ", "%0A": " "}


def pick_data() -> None:
    state = session()
    picker = st.container()
    uploader("Drop a file, or a scene", "upload", partial(_open, state))
    workspace = state.workspace
    choices = workspace.choices

    def choose(key: str) -> None:
        if entry := workspace.choices.data.get(key):
            workspace.use(entry)
        else:
            state.ask("Opening the sample", partial(sources.open_sample, workspace, key))

    blurb = SAMPLES[choices.current].blurb if choices.current in SAMPLES else ""
    items = [controls.select("data", "Data", choices.titles(), choices.current, choose, blurb)]
    if workspace.scene:
        items += [
            controls.text(
                "scene", f"A scene waits for {listed([workspace.scene.data.name])}.", "note"
            ),
            controls.button(
                "leave-scene", "Leave this scene", partial(setattr, workspace, "scene", None)
            ),
        ]
    with picker:
        controls.panel("data", items)
    controls.panel("history", _history(state), row=True)


def _history(state: Session) -> list[Control]:
    workspace, entry = state.workspace, state.workspace.entry

    def travel(move: Callable[[], None]) -> None:
        move()
        if workspace.choices.page != state.page:
            variant, page = workspace.entry.display.variant, workspace.choices.page
            state.destination = variant if variant in methods_on(page) else page

    def close() -> None:
        state.cache = StageCache()
        sources.close(workspace, entry.key)

    undo, redo = partial(travel, workspace.undo), partial(travel, workspace.redo)
    buttons = [
        controls.button("undo", "Undo", undo, disabled=not workspace.past, help="Ctrl+Z"),
        controls.button("redo", "Redo", redo, disabled=not workspace.future, help="Ctrl+Shift+Z"),
    ]
    if entry.is_upload:
        closing = partial(state.ask, "Closing the data", close)
        buttons.append(controls.button("close", "Close data", closing))
    return buttons


def _open(state: Session, name: str, content: bytes) -> None:
    state.destination = sources.open_upload(state.workspace, name, content)


def uploader(label: str, key: str, use: Callable[[str, bytes], None]) -> None:
    """Hand each dropped file to `use`, once, inside `work`; then empty the box for the next."""
    state, turn = session(), st.session_state.setdefault(f"{key}-turn", 0)
    files = st.file_uploader(
        label, accept_multiple_files=True, key=f"{key}-{turn}", label_visibility="collapsed"
    )
    if not files:
        return
    state.problem = None
    state.stopped_pages.clear()
    state.workspace.begin_step()
    # A scene comes last, when the files that it needs are there.
    for file in sorted(files, key=lambda file: file.name.lower().endswith(".json")):
        name = file.name
        for escape, character in _NAME_ESCAPES.items():
            name = name.replace(escape, character)
        try:
            work(READING, partial(use, name, file.getvalue()))
        except (ValueError, Stopped) as error:
            state.problem = f"{state.problem or ''} {listed([name])}: {error}".lstrip()
    st.session_state[f"{key}-turn"] = turn + 1
    release_uploads(files)
    st.rerun()


def way_forward(explanation: str, *ways: tuple[str, Callable[[], object]]) -> None:
    buttons = [
        controls.button(f"way-{i}", label, act, primary=i == 0)
        for i, (label, act) in enumerate(ways)
    ]
    with st.container(border=True):
        controls.panel(
            "way-forward",
            [controls.text("why", explanation, "lead"), controls.group("ways", buttons)],
        )


def use_sample(key: str) -> tuple[str, Callable[[], None]]:
    state = session()
    opening = partial(sources.open_sample, state.workspace, key)
    return f"Use the sample “{SAMPLES[key].title}”", partial(
        state.ask, "Opening the sample", opening
    )


def go_to(label: str, page: str) -> tuple[str, Callable[[], None]]:
    return label, partial(setattr, session(), "destination", page)


def wrong_kind(method: Method[Any], dataset: Dataset) -> bool:
    """Explain, and offer a way forward, if `method` cannot take this data."""
    if not (why := method.objection_to(dataset)):
        return False
    if "bags" in method.kinds:
        why += " A bag is a group of rows with one label, such as the shapes of one molecule."
        way_forward(why, use_sample("digit_bags"), go_to("Choose a bag column", "data"))
    else:
        fitting = first_method_for(dataset.kind)
        onward = go_to(f"Open it in {fitting.title}", fitting.key)
        way_forward(why, onward, use_sample(sources.OPENING_SAMPLE))
    return True
