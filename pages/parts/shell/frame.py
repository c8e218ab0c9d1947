"""What happens around every page: gestures, loading, the data picker, errors and the address."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st
from streamlit.navigation.page import Page

from pages.parts.bridge import controls
from pages.parts.bridge.channel import answer, open_channel, receive
from pages.parts.server.warmup import first_picture
from pages.parts.shell import lessons
from pages.parts.shell.data_picker import pick_data
from pages.parts.state import address, sources
from pages.parts.state.session import PageRun, begin_run
from pages.parts.state.work import ProgressSlot, Stopped, work
from peakscope.methods.registry import METHODS, first_method_for, methods_on

_NOT_YOURS = (
    "This link was made with an uploaded file, and uploads stay with the browser tab that made "
    "them. Upload the file to go on."
)


def frame(pages: Mapping[str, Page], current: Page) -> None:
    run = begin_run()
    state = run.session
    caught_up = receive()
    key = next(key for key, page in pages.items() if page.url_path == current.url_path)
    state.paused = (state.paused and key == state.page) or bool(st.session_state.get("cancel"))
    state.page = key
    with st.container(key="unseen"):
        channel_slot, run.answer_slot = st.container(), st.container()
    run.progress_slot = ProgressSlot()

    with channel_slot:
        open_channel(_exported(run))
    if not _arrive(run, key):
        return
    if request := state.request:
        _attempt(run, *request)
        if state.request is request:  # A newer run may have brought another.
            state.request = None
    if destination := state.destination:
        state.destination = None
        if destination in METHODS:
            state.workspace.entry.display.variant = destination
        if (target := METHODS[destination].page if destination in METHODS else destination) != key:
            st.switch_page(pages[target])
    with st.sidebar:
        pick_data()
    state.size_cache()
    run.address = address.of_data(state.workspace.entry)

    with st.container(key="problem"):
        if state.problem:
            dismiss = controls.button("dismiss", "✕", lambda: None, help="Dismiss")
            controls.panel(
                "message", [controls.text("problem", state.problem, "error"), dismiss], row=True
            )
        lessons.banner(state, key)
    try:
        current.run()
    except Stopped:
        resume = controls.button("resume", "Resume", lambda: None, primary=True)
        controls.panel(
            "stopped", [controls.text("stopped", "The work was stopped."), resume], row=True
        )
    except ValueError as error:
        controls.panel("failure", [controls.text("failure", str(error), "error")])
    except Exception:
        answer()  # The sliders must still work, to lead away from here.
        raise
    answer()
    first_picture.set()
    if not caught_up:
        st.rerun()


def _attempt(run: PageRun, task: str, action: Callable[[], object]) -> None:
    try:
        work(task, action)
    except (ValueError, Stopped) as error:
        run.session.problem = str(error)
    except Exception:
        run.session.request = run.session.export = None  # Or every later run would fail too.
        raise


def _exported(run: PageRun) -> tuple[str, bytes] | None:
    files: list[tuple[str, bytes]] = []
    if export := run.session.export:
        _attempt(run, "Writing the file", lambda: files.append(export()))
        if run.session.export is export:
            run.session.export = None
    return files[0] if files else None


def _arrive(run: PageRun, page: str) -> bool:
    """Fill a new workspace, from the address or from before a reload. False if that must wait."""
    state, link = run.session, st.session_state.setdefault("link", st.query_params.to_dict())
    workspace = state.workspace
    if workspace.entered_by == state.token:
        return True
    if not workspace.entries:
        if "own" in link and workspace.claimed_by != state.token:
            return False
        state.problem = _NOT_YOURS if "own" in link else None
        _attempt(run, "Opening the data", partial(sources.open_first, workspace))
        if not link and page == next(iter(METHODS.values())).page:
            state.destination = first_method_for(workspace.entry.dataset.kind).key
    # After a reload the workspace knows more than its address, unless this is another link.
    if link and link != workspace.address:
        method = next(iter(methods_on(page)), None)
        _attempt(run, "Opening the link", partial(address.follow, workspace, link, method))
    workspace.entered_by = state.token
    return True
