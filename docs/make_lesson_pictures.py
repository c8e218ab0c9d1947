"""Draws each lesson's card from its real results: python -m docs.make_lesson_pictures"""

import numpy as np
from PIL import Image, ImageDraw

from pages.parts.server.assets import LESSON_PICTURES
from pages.parts.shell.course.moving import open_scene
from pages.parts.shell.course.syllabus import LESSONS
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.state.results import settings_and_result
from pages.parts.state.session import Session
from pages.parts.state.workspace import Workspace
from peakscope.evaluation.drawing.palette import MUTED
from peakscope.methods.registry import method_named
from peakscope.runtime.stages import remembering

SIDE, GAP, MARGIN = 240, 40, 8
SMOOTHING = 3  # Drawn this many times larger, then shrunk.
COLOURS = 128


def page_of(lesson, scene):
    """The page as that scene of the lesson opens."""
    session = Session("", Workspace())
    open_scene(session.workspace, lesson, scene)
    page = SettingsPage.of(method_named(lesson.scenes[scene].method), session)
    return ResultPage.showing(page, settings_and_result(page.entry, page.method)[1])


def draw_result(pen, page, left):
    points = np.column_stack([page.positions.x, -page.positions.y])
    points = points - (points.min(axis=0) + points.max(axis=0)) / 2
    points = points * (SIDE / 2 - MARGIN) / np.abs(points).max() + [left + SIDE / 2, SIDE / 2]
    radius = np.clip(70 / np.sqrt(len(points)), 2, 5)
    colouring = page.clusters
    colours = np.array([*colouring.palette, MUTED])[colouring.slots(len(points))]
    halo = page.result.columns().get("halo", np.zeros(len(points), bool))
    for point, colour, faint in zip(points, colours, halo, strict=True):
        pen.circle(point * SMOOTHING, radius * SMOOTHING, f"{colour}40" if faint else str(colour))


def picture_of(lesson):
    """The result as the lesson opens, an arrow, and the result of its answer."""
    image = Image.new("RGBA", ((2 * SIDE + GAP) * SMOOTHING, SIDE * SMOOTHING))
    pen = ImageDraw.Draw(image)
    with remembering():
        draw_result(pen, page_of(lesson, 0), 0)
        draw_result(pen, page_of(lesson, len(lesson.examples)), SIDE + GAP)
    arrow = np.array([[-5, -10], [5, 0], [-5, 10]]) + np.array([SIDE + GAP / 2, SIDE / 2])
    pen.line((arrow * SMOOTHING).ravel().tolist(), MUTED, 3 * SMOOTHING, "curve")
    return image.reduce(SMOOTHING).quantize(COLOURS)


if __name__ == "__main__":
    for lesson in LESSONS:
        picture_of(lesson).save(LESSON_PICTURES / f"lesson-{lesson.key}.png", optimize=True)
