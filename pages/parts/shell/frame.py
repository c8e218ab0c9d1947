"""What happens around every page: gestures, loading, the data picker, errors and the address."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st
from streamlit.navigation.page import Page

from pages.parts.bridge import controls
from pages.parts.bridge.channel import answer, end_download, open_channel, receive
from pages.parts.server.warmup import first_picture
from pages.parts.shell.breadcrumb import breadcrumb, no_reading_choices
from pages.parts.shell.course.banner import show_banner
from pages.parts.shell.course.lecture import lecture_controls
from pages.parts.shell.course.moving import follow_link
from pages.parts.shell.data_picker import pick_data
from pages.parts.shell.file_menus import show_refusals
from pages.parts.shell.messages import failure, show_messages
from pages.parts.state import address
from pages.parts.state.opening import sources
from pages.parts.state.session import PageRun, begin_run
from pages.parts.state.work import ProgressSlot, Stopped, work
from peakscope.methods.registry import METHODS, first_method_for, methods_on

_NOT_YOURS = (
    "This link was made with an uploaded file, and uploads stay with the browser tab that made "
    "them. Upload the file to go on."
)
_RESTARTED = "The server no longer has your data, as after a restart. Upload the file to go on."
_NO_FILE = "No file was saved, since its result is not on show."


def frame(pages: Mapping[str, Page], current: Page) -> None:
    run = begin_run()
    state = run.session
    page = next(key for key, its in pages.items() if its.url_path == current.url_path)
    caught_up = receive()
    if run.download and (page != state.page or st.session_state.get("cancel")):
        _give_up_download(run)
    if st.session_state.get("cancel"):
        state.stopped_pages.add(page)
        state.workspace.started.pop(state.running, None)
    state.page, state.running = page, ""
    with st.container(key="unseen"):
        channel_slot, run.answer_slot = st.container(), st.container()
    run.progress_slot = ProgressSlot()
    with channel_slot:
        open_channel()
    if not _arrive(run, page):
        return

    while request := state.request:
        _attempt(run, *request)
        if state.request is request:  # A newer run may have brought another.
            state.request = None
        caught_up = receive()
    if (target := _destination(run)) != page:
        st.switch_page(pages[target])
    state.workspace.change(page=page)
    with st.sidebar:
        pick_data()
        lecture_controls(state)
    state.size_cache()
    run.address = address.of_data(state.workspace.entry)
    with st.container(key="problem"):
        show_messages(state)
        show_refusals(state)
        show_banner(state)
        breadcrumb(state)
    _draw(run, current)

    first_picture.set()
    if run.download:
        _give_up_download(run)
    elif caught_up:
        # A gesture on what is no longer on show must do nothing.
        state.handlers = {key: its for key, its in state.handlers.items() if key in run.mounted}
    if not caught_up:
        st.rerun()


def _draw(run: PageRun, current: Page) -> None:
    try:
        if run.session.page == "data" and run.session.workspace.entry.within:
            no_reading_choices(run.session)
        else:
            current.run()
    except Stopped:
        resume = controls.button("resume", "Resume", lambda: None, primary=True)
        controls.panel(
            "stopped", [controls.text("stopped", "The work was stopped."), resume], row=True
        )
    except ValueError as error:
        failure(run.session, error)
    except Exception:
        end_download()
        answer()  # The sliders must still work, to lead away from here.
        raise
    answer()


def _give_up_download(run: PageRun) -> None:
    run.session.problem = run.session.problem or _NO_FILE
    end_download()


def _destination(run: PageRun) -> str:
    """The page to show: where a gesture asked to go, by a page's or a method's key, or this one."""
    state = run.session
    destination, state.destination = state.destination, None
    if destination in METHODS:
        state.workspace.change_display(state.workspace.choices.current, variant=destination)
        return METHODS[destination].page
    return destination or state.page


def _attempt(run: PageRun, task: str, action: Callable[[], object]) -> None:
    try:
        work(task, action)
    except (ValueError, Stopped) as error:
        run.session.problem = str(error)
    except Exception:
        run.session.request = None  # Or every later run would fail too.
        raise


def _arrive(run: PageRun, page: str) -> bool:
    """Fill a new workspace, from the address or from before a reload. False if that must wait."""
    state, workspace = run.session, run.session.workspace
    if state.link is None:
        state.link = st.query_params.to_dict()
    if workspace.entered_by == state.token:
        return True
    link, is_new = state.link, not workspace.choices.data
    if is_new:
        if "own" in link and workspace.claimed_by != state.token:
            return False
        _attempt(run, "Opening the data", partial(sources.open_first, workspace))
        if not link and page == next(iter(METHODS.values())).page:
            state.destination = first_method_for(workspace.entry.dataset.kind).key
    if "own" in link and (is_new or state.lost):
        state.problem = _RESTARTED if state.lost else _NOT_YOURS
    # After a reload the workspace knows more than its address, unless this is another link.
    if link and link != workspace.address:
        method = next(iter(methods_on(page)), None)
        workspace.begin_step()
        _attempt(run, "Opening the link", partial(follow_link, state, link, method))
    if is_new:
        workspace.forget_history()
    workspace.entered_by = state.token
    return True
