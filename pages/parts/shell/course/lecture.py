"""The foot of the sidebar: the presenter view, and a caption for the link."""

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.shell.course.moving import move_by_scene
from pages.parts.state.address import LONGEST_CAPTION, as_caption
from pages.parts.state.session import Session

_KEYS = {"forward": 1, "back": -1}


def lecture_controls(state: Session) -> None:
    workspace, choices = state.workspace, state.workspace.choices

    def act(gesture: object) -> None:
        if isinstance(gesture, bool):
            workspace.change(presenting=gesture)
        elif isinstance(gesture, str) and gesture in _KEYS:
            move_by_scene(state, _KEYS[gesture])

    items = [controls.presenter(choices.presenting, act)]
    if not choices.presenting:
        box = controls.entry(
            "caption",
            "",
            choices.caption,
            lambda text: workspace.change(caption=as_caption(str(text))),
            "Type a caption, then Enter",
            LONGEST_CAPTION,
        )
        how = controls.text("how", "It shows above the page, and goes with its address.", "faint")
        items.insert(0, controls.group("captioning", [box, how], "Add a caption to the link"))
    with st.container(key="lecture-tools"):
        controls.panel("lecture", items)
