"""The course: a card for each lesson, in order."""

from functools import partial

from pages.parts.bridge import controls
from pages.parts.shell.course.moving import go_to
from pages.parts.shell.course.syllabus import CHAPTERS, LESSONS
from pages.parts.state.session import session

ABOUT = (
    "Each lesson has a small task, which the page checks. Its picture shows the result before "
    "and after."
)

items = [controls.text("about", ABOUT, "lead", f"A course in {len(LESSONS)} lessons.")]
for chapter, lessons in CHAPTERS.items():
    cards = [
        controls.card(
            lesson.key,
            f"{LESSONS.index(lesson) + 1}. {lesson.title}",
            lesson.caption,
            f"lesson-{lesson.key}.png",
            partial(go_to, session(), lesson),
        )
        for lesson in lessons
    ]
    items += [controls.text(chapter, "", "lead", chapter), controls.group(chapter, cards)]
controls.panel("course", items)
