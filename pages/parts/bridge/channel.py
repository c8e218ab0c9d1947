"""The two-way line to the browser: parts go out, gestures come in."""

import secrets
from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import urlencode

import numpy as np
import streamlit as st

from pages.parts.server.assets import FOLDER
from pages.parts.server.wire import pack
from pages.parts.state.session import Gesture, session, this_run
from pages.parts.state.store import WORKSPACES

_LOADER = f"""
const parts = import(new URL("{FOLDER}/main.js", location.href));
export default async (component) => (await parts).render(component);
"""


@cache
def _component(runtime: int) -> Any:
    return st.components.v2.component("peakscope", js=_LOADER, isolate_styles=False)


def mount(
    key: str, content: dict[str, Any], on_gesture: Callable[[Gesture], None] | None = None
) -> None:
    """Show a part. `on_gesture` is called before the next run; it must be quick and not draw."""
    run, state = this_run(), session()
    if on_gesture:
        state.handlers[key] = on_gesture
    content = {**content, "received": run.received}
    message, delivered = pack(key, content, state.delivered.get(key, {}))
    if run.messages is None:
        callbacks = {"on_gestures_change": lambda: None} if key == "channel" else {}
        _component(id(st.runtime.get_instance()))(key=key, data=message, **callbacks)
    else:
        run.messages.append(message)
    state.delivered[key] = delivered


def receive() -> bool:
    return act_on(st.session_state.get("channel", {}).get("gestures") or [])


def act_on(gestures: list[Gesture]) -> bool:
    """Act on each new gesture, in order. False if they must wait for the page to be drawn once."""
    run, state = this_run(), session()
    # No Streamlit call in here, or the next gesture could stop this thread halfway.
    with state.receiving:
        for gesture in gestures:
            _reclaim(gesture)
        new = [gesture for gesture in gestures if gesture["number"] > state.workspace.received]
        ready = state.drawn or all(gesture["target"] == "hello" for gesture in new)
        for gesture in new if ready else ():
            state.workspace.received = gesture["number"]
            _dispatch(gesture)
        run.received = state.workspace.received
    return ready


def _reclaim(gesture: Gesture) -> None:
    """A gesture names the workspace that it was made in, which may be an earlier session's."""
    state = session()
    if (
        gesture.get("token", state.token) == state.token
        or state.workspace.claimed_by == state.token
    ):
        return
    if earlier := WORKSPACES.hand_over(str(gesture["token"]), state.token):
        state.workspace, state.drawn = earlier, False
        if not gesture.get("loaded"):  # The page has stayed open, so its address is no news.
            earlier.entered_by = state.token
    state.workspace.claimed_by = state.token


def _dispatch(gesture: Gesture) -> None:
    state, target = session(), gesture["target"]
    if target == "resend":
        state.delivered.pop(gesture["key"], None)
    elif target in state.handlers:
        state.dragging = bool(gesture.get("dragging"))
        state.paused, state.problem = False, None
        try:
            state.handlers[target](gesture)
        except ValueError as error:
            state.problem = str(error)


def open_channel(file: tuple[str, bytes] | None = None) -> None:
    """Confirm the gestures received, and hand the browser a `file` to save."""
    run = this_run()
    content: dict[str, Any] = {"token": run.session.token}
    if file:
        bytes_ = np.frombuffer(file[1], np.int8)
        content["file"] = {"id": secrets.token_hex(4), "name": file[0], "content": bytes_}
    mount("channel", {"part": "channel", **content})


def answer() -> None:
    """Say that the quick parts of the page are out, so a dragged slider may send its next value."""
    run = this_run()
    if run.answered:
        return
    run.answered = run.session.drawn = True
    content: dict[str, Any] = {"part": "answer", "chosen": run.chosen}
    if run.messages is not None:
        mount("answer", content)
        return
    run.session.workspace.address = run.address
    with run.answer_slot:
        mount("answer", content | {"address": urlencode(run.address, safe=",")})
