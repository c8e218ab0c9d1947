"""Lessons: each makes one point with a few examples, and stays on show while they are open."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.state import address, sources
from pages.parts.state.choices import LESSON_DATA, OpenLesson
from pages.parts.state.session import Session
from pages.parts.state.workspace import Workspace
from peakscope.methods.registry import METHODS, method_named


class Example(NamedTuple):
    """`query` is as in the address bar."""

    label: str
    method: str
    query: str


class Lesson(NamedTuple):
    title: str
    point: str
    examples: tuple[Example, ...]


LESSONS = (
    Lesson(
        "Reading a decision graph",
        "Centres stand apart: dense, and far from anything denser. Ask for more than stand out and "
        "a real cluster is cut up.",
        (
            Example("Six stand out", "dp", "sample=peaks"),
            Example("Too many", "dp", "sample=peaks&n_clusters=10"),
            Example("Step by step", "dp", "sample=peaks&view=steps"),
        ),
    ),
    Lesson(
        "A ring has no peak",
        "Density peaks gives each cluster one peak, so it cuts rings into slices. SMMP lets a "
        "cluster have many.",
        (
            Example("DP fails", "dp", "sample=rings&n_clusters=3"),
            Example("SMMP succeeds", "smmp", "sample=rings"),
        ),
    ),
    Lesson(
        "The halo",
        "Where clusters overlap, the points on the way down are anyone's guess. The halo sets them "
        "aside and leaves the cores.",
        (
            Example("Without", "dp", "sample=overlapping&n_clusters=3"),
            Example("With the halo", "dp", "sample=overlapping&n_clusters=3&halo=true"),
        ),
    ),
    Lesson(
        "σ too small, σ too large",
        "A tiny σ breaks the graph into crumbs. A huge one joins everything, and spectral "
        "clustering cuts straight like k-means.",
        (
            Example("Too small", "spectral", "sample=rings&graph=full&n_clusters=3&sigma=0.005"),
            Example("Right", "spectral", "sample=rings&graph=full&n_clusters=3&sigma=0.1"),
            Example("Too large", "spectral", "sample=rings&graph=full&n_clusters=3&sigma=1.5"),
        ),
    ),
    Lesson(
        "What α does",
        "With a low α a point follows the nearest label, even across a gap. Near 1, labels travel "
        "along the whole cluster.",
        (
            Example(
                "α = 0.1", "lgc", "sample=moons&graph=full&sigma=0.12&labels_per_class=1&alpha=0.1"
            ),
            Example(
                "α = 0.99",
                "lgc",
                "sample=moons&graph=full&sigma=0.12&labels_per_class=1&alpha=0.99",
            ),
        ),
    ),
    Lesson(
        "Cosine against Euclidean",
        "Here the class is a direction. Euclidean neighbours stay within a clump; cosine "
        "neighbours reach along the whole ray.",
        (
            Example("Euclidean", "lgc", "sample=rays&labels_per_class=1"),
            Example("Cosine", "lgc", "sample=rays&labels_per_class=1&metric=cosine"),
        ),
    ),
    Lesson(
        "Eigenvalues count clusters",
        "Each loose part of the graph gives an eigenvalue near zero. The gap after them tells the "
        "count.",
        (
            Example("Three spirals", "spectral", "sample=spirals&view=steps&step=2"),
            Example("The result", "spectral", "sample=spirals"),
        ),
    ),
    Lesson(
        "When neighbours mislead",
        "Graph methods trust that near points belong together. Where two lines cross that is "
        "false, and no setting mends it.",
        (
            Example("The result", "spectral", "sample=crossing&n_clusters=2"),
            Example("Its mistakes", "spectral", "sample=crossing&n_clusters=2&colour=mistakes"),
        ),
    ),
    Lesson(
        "How far apart are two bags?",
        "A bag's label may rest on a few of its instances, so the way that distance is measured "
        "decides what can be learned.",
        (
            Example("Average", "smdp", "sample=point_bags"),
            Example("Maximum", "smdp", "sample=point_bags&distance=maximum"),
            Example("Between means", "smdp", "sample=point_bags&distance=virtual"),
        ),
    ),
)


def link_of(example: Example) -> dict[str, str]:
    return dict(parse_qsl(example.query))


def open_example(workspace: Workspace, lesson: Lesson, example: Example) -> None:
    """On a copy of the sample, so that it opens clean and the user's own work on it stays."""
    link, choices = link_of(example), workspace.choices
    sample = sources.sample_entry(link["sample"])
    copy = replace(sample, key=LESSON_DATA, title=f"Lesson: {sample.title}")
    before = choices.current
    if choices.lesson and before == LESSON_DATA:
        before = choices.lesson.data_before
    workspace.use(address.with_scene(copy, link, method_named(example.method)))
    workspace.change(
        lesson=OpenLesson(LESSONS.index(lesson), lesson.examples.index(example), before)
    )


def end_lesson(workspace: Workspace) -> None:
    if lesson := workspace.choices.lesson:
        if before := workspace.choices.data.get(lesson.data_before):
            workspace.use(before)
        sources.close(workspace, LESSON_DATA)
        workspace.change(lesson=None)


def example_buttons(
    state: Session, lesson: Lesson, current: Example | None = None
) -> list[Control]:
    def begin(example: Example) -> None:
        state.ask("Opening the lesson", partial(open_example, state.workspace, lesson, example))
        state.destination = example.method

    return [
        controls.button(
            f"example-{number}", example.label, partial(begin, example), primary=example == current
        )
        for number, example in enumerate(lesson.examples)
    ]


def banner(state: Session, page: str) -> None:
    """The open lesson's point and examples, while its data and page are in use."""
    choices = state.workspace.choices
    if choices.lesson is None or choices.current != LESSON_DATA:
        return
    lesson = LESSONS[choices.lesson.number]
    example = lesson.examples[choices.lesson.example]
    if page != METHODS[example.method].page:
        return
    ending = partial(state.ask, "Ending the lesson", partial(end_lesson, state.workspace))
    close = controls.button("close", "✕", ending, help="End the lesson, and go back to your work")
    point = controls.text("point", lesson.point, "beside", f"{lesson.title}:")
    controls.panel("lesson", [point, *example_buttons(state, lesson, example), close], row=True)
