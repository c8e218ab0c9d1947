"""Opening a lesson, by a click or a link; moving through the course; and leaving it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from pages.parts.shell.course.lesson import Lesson
from pages.parts.shell.course.syllabus import LESSONS
from pages.parts.state import address
from pages.parts.state.choices import LESSON_DATA, Choices, OpenLesson
from pages.parts.state.opening import sources
from pages.parts.state.session import Session
from pages.parts.state.workspace import Workspace
from peakscope.methods.registry import method_named

_BY_KEY = {lesson.key: lesson for lesson in LESSONS}
_SCENES = [(lesson, scene) for lesson in LESSONS for scene in range(len(lesson.scenes))]


def lesson_in_use(choices: Choices) -> Lesson | None:
    """The open lesson, unless the user has turned to other data meanwhile."""
    return (
        _BY_KEY[choices.lesson.key] if choices.lesson and choices.current == LESSON_DATA else None
    )


def open_scene(workspace: Workspace, lesson: Lesson, scene: int = 0) -> None:
    """On a copy of the sample, so that it opens clean and the user's own work on it stays."""
    example, choices = lesson.scenes[scene], workspace.choices
    sample = sources.sample_entry(example.link["sample"])
    copy = replace(sample, key=LESSON_DATA, title=f"Lesson: {sample.title}")
    before = choices.current
    if choices.lesson and before == LESSON_DATA:
        before = choices.lesson.data_before
    # A caption of the user's own was written for what was on show.
    caption = choices.caption if lesson is lesson_in_use(choices) else ""
    workspace.use(address.with_scene(copy, example.link, method_named(example.method)))
    workspace.change(lesson=OpenLesson(lesson.key, scene, before), caption=caption)


def go_to(state: Session, lesson: Lesson, scene: int = 0) -> None:
    state.ask("Opening the lesson", partial(open_scene, state.workspace, lesson, scene))
    state.destination = lesson.scenes[scene].method


def move_by_lesson(state: Session, by: int) -> None:
    if lesson := lesson_in_use(state.workspace.choices):
        target = LESSONS.index(lesson) + by
        if 0 <= target < len(LESSONS):
            go_to(state, LESSONS[target])


def move_by_scene(state: Session, by: int) -> None:
    """Through a lesson's examples and its answer, and on into the next lesson."""
    choices = state.workspace.choices
    if choices.lesson and (lesson := lesson_in_use(choices)):
        target = _SCENES.index((lesson, choices.lesson.scene)) + by
        if 0 <= target < len(_SCENES):
            go_to(state, *_SCENES[target])


def end_lesson(workspace: Workspace) -> None:
    if lesson := workspace.choices.lesson:
        if before := workspace.choices.data.get(lesson.data_before):
            workspace.use(before)
        sources.close(workspace, LESSON_DATA)
        workspace.change(lesson=None, caption="")


def follow_link(state: Session, link: Mapping[str, str], method: str | None) -> None:
    """`address.follow`, inside the lesson that `link` names, if it names one."""
    workspace, lesson = state.workspace, _BY_KEY.get(link.get("lesson", ""))
    try:
        if lesson is None:
            address.follow(workspace, link, method)
            if "lesson" in link:
                workspace.notice = "This link names a lesson that is not in the course."
            return
        numbers = {str(scene): scene for scene in range(len(lesson.scenes))}
        scene = numbers.get(link.get("example", ""), 0)
        example = lesson.scenes[scene]
        if "sample" not in link:
            open_scene(workspace, lesson, scene)
            state.destination = example.method
        elif link["sample"] == example.link["sample"] and "reading" not in link:
            open_scene(workspace, lesson, scene)
            address.follow(workspace, {k: v for k, v in link.items() if k != "sample"}, method)
        else:
            address.follow(workspace, link, method)
    finally:
        address.follow_lecture(workspace, link)
