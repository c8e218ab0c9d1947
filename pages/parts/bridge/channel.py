"""The two-way line to the browser: parts go out, gestures come in."""

import secrets
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from pages.parts.server.internals import component
from pages.parts.server.wire import pack
from pages.parts.state.address import of_lecture
from pages.parts.state.session import Gesture, Handler, session, this_run
from pages.parts.state.store import WORKSPACES
from pages.parts.state.work import Stopped, work


def mount(key: str, content: dict[str, Any], on_gesture: Handler | None = None) -> None:
    """Show a part. `on_gesture` is called before the next run; it must be quick and not draw."""
    run, state = this_run(), session()
    run.mounted.add(key)
    if on_gesture:
        state.handlers[key] = on_gesture
        if run.messages is None and run.download and run.download["target"] == key:
            _make_download(run.download, on_gesture)
    content = {**content, "received": run.received, "run": state.runs}
    message, delivered = pack(key, content, state.delivered.get(key, {}))
    if run.messages is None:
        callbacks = {"on_gestures_change": lambda: None} if key == "channel" else {}
        component()(key=key, data=message, **callbacks)
    else:
        run.messages.append(message)
    state.delivered[key] = delivered


def _make_download(click: Gesture, handler: Handler) -> None:
    """The part has just been drawn from the present choices, so its file is what is on show."""
    state = session()
    try:
        if download := handler(click):
            content = work("Writing the file", download.make)
            state.files[secrets.token_urlsafe()] = download.name, content
            state.workspace.notice = " ".join(work("Writing the file", download.notes))
    except (ValueError, Stopped) as error:
        state.problem = str(error)
    end_download()
    st.rerun()


def end_download() -> None:
    """Confirm the click that waited, so that the gestures after it are acted on."""
    run = this_run()
    if click := run.download:
        with run.session.receiving:
            workspace = run.session.workspace
            workspace.received = max(workspace.received, click["number"])
        run.download = None


def receive() -> bool:
    return act_on(st.session_state.get("channel", {}).get("gestures") or [])


def act_on(gestures: list[Gesture]) -> bool:
    """Act on each new gesture, in order. False if one must wait, and with it all that follow.

    It waits for the page to be drawn once, for the work that an earlier gesture asked for (unless
    that was part of a drag, which has moved on), or, as a download, for its result.
    """
    run, state = this_run(), session()
    # No Streamlit call in here, or the next gesture could stop this thread halfway.
    with state.receiving:
        for gesture in gestures:
            _reclaim(gesture)
        waiting = [gesture for gesture in gestures if gesture["number"] > state.workspace.received]
        while waiting:
            gesture = waiting[0]
            if state.lost and gesture.get("token", state.token) != state.token:
                _start_again(gesture)
            elif gesture["target"] != "hello":
                if not state.drawn or (state.request and not state.dragging):
                    break
                if gesture.get("download"):
                    run.download, state.dragging = gesture, False
                    break
                _dispatch(gesture)
            state.workspace.received = waiting.pop(0)["number"]
        run.received = state.workspace.received
    return not waiting


def _reclaim(gesture: Gesture) -> None:
    """A gesture names the workspace that it was made in, which may be an earlier session's."""
    state = session()
    token = gesture.get("token", state.token)
    if token == state.token or state.workspace.claimed_by == state.token:
        return
    if earlier := WORKSPACES.hand_over(str(token), state.token):
        state.workspace, state.drawn = earlier, False
        if not gesture.get("loaded"):  # The page has stayed open, so its address is no news.
            earlier.entered_by = state.token
    state.lost = earlier is None and not gesture.get("loaded")
    state.workspace.claimed_by = state.token


def _start_again(gesture: Gesture) -> None:
    """The workspace of this gesture is gone. All that is left of it is its last address."""
    if address := gesture.get("address"):
        state = session()
        state.link, state.workspace.entered_by = dict(parse_qsl(address)), ""


def _dispatch(gesture: Gesture) -> None:
    state, target = session(), gesture["target"]
    if target == "resend":
        state.delivered.pop(gesture["key"], None)
    elif target in state.handlers:
        if not state.dragging:  # A whole drag is one step to undo.
            state.workspace.begin_step()
        state.dragging, state.problem = bool(gesture.get("dragging")), None
        state.stopped_pages.clear()
        try:
            state.handlers[target](gesture)
        except ValueError as error:
            state.problem = str(error)


def open_channel() -> None:
    """Confirm the gestures received, and name the files that the browser is to fetch."""
    state = session()
    mount("channel", {"part": "channel", "token": state.token, "files": list(state.files)})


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
    workspace = run.session.workspace
    workspace.address = run.address | of_lecture(workspace.choices)
    with run.answer_slot:
        mount("answer", content | {"address": urlencode(workspace.address, safe=",")})
