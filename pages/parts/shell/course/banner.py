"""The line above a page: a lesson and its task, a caption, or a welcome on the first screen."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.course.lesson import Lesson
from pages.parts.shell.course.moving import end_lesson, go_to, lesson_in_use, move_by_lesson
from pages.parts.shell.course.syllabus import LESSONS
from pages.parts.shell.page.result import ResultPage
from pages.parts.state.opening.sources import OPENING_SAMPLE
from pages.parts.state.session import Session, this_run
from pages.parts.state.work import work
from peakscope.methods.registry import METHODS, methods_on

_WHAT_IT_IS = "Peakscope finds the groups in your data, and shows how."
_WHAT_TO_TRY = "Drag the Clusters slider, or drop in a file of your own."


def show_banner(state: Session) -> None:
    choices = state.workspace.choices
    lesson = lesson_in_use(choices) if methods_on(state.page) else None
    is_first_screen = state.page == next(iter(METHODS.values())).page and (
        choices.current == OPENING_SAMPLE
    )
    if lesson:
        _show("lesson", _lesson(state, lesson))
    elif choices.caption:
        _show("caption", _caption(state))
    elif is_first_screen and choices.welcome and not choices.presenting:
        _show("welcome", _welcome(state))


def _show(key: str, items: Sequence[Control]) -> None:
    with st.container(key="banner"):
        controls.panel(key, items, row=True)
        if key == "lesson":
            this_run().task_slot = st.container()


def _welcome(state: Session) -> list[Control]:
    hide = partial(state.workspace.change, welcome=False)
    return [
        controls.text("what", _WHAT_TO_TRY, "caption", _WHAT_IT_IS),
        controls.button("start", "Start the course", partial(go_to, state, LESSONS[0])),
        controls.button("close", "✕", hide, help="Hide this line"),
    ]


def _caption(state: Session) -> list[Control]:
    remove = partial(state.workspace.change, caption="")
    return [
        controls.text("caption", state.workspace.choices.caption, "caption"),
        controls.button("close", "✕", remove, help="Remove this link's caption"),
    ]


def _lesson(state: Session, lesson: Lesson) -> list[Control]:
    number, move = LESSONS.index(lesson) + 1, partial(move_by_lesson, state)
    ending = partial(state.ask, "Ending the lesson", partial(end_lesson, state.workspace))
    buttons = [
        controls.button("back", "‹ Back", partial(move, -1), disabled=number == 1),
        controls.button("next", "Next lesson ›", partial(move, 1), disabled=lesson is LESSONS[-1]),
        controls.button("close", "✕", ending, help="End the lesson, and go back to your work"),
    ]
    title = f"{number}/{len(LESSONS)} · {lesson.title}"
    caption = state.workspace.choices.caption or lesson.caption
    return [controls.text("caption", caption, "caption", title), controls.group("moves", buttons)]


def show_task(page: ResultPage[Any]) -> None:
    """The open lesson's task, checked against the result on show, beside its examples."""
    run, choices = this_run(), page.session.workspace.choices
    if choices.lesson is None or (lesson := lesson_in_use(choices)) is None:
        return
    task = lesson.task
    if not lesson.sets_task_on(page):
        words = f"Click “{lesson.examples[0].label}” to go to it."
        line = controls.text("task", words, "task", "Your task:")
    elif work("Checking the task", lambda: task.goal(page)):
        line = controls.text("task", task.moral, "solved", "✓ Solved.")
    else:
        line = controls.text("task", task.words, "task", "Your task:")
    scenes = {str(number): scene.label for number, scene in enumerate(lesson.scenes)}
    examples = controls.tabs(
        "example",
        scenes,
        str(choices.lesson.scene),
        lambda number: go_to(page.session, lesson, int(number)),
    )
    with run.task_slot or nullcontext():  # A short run redraws the panel where it is.
        controls.panel("task", [line, examples], row=True)
