"""What a lesson is made of, and the goals that its task can set."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import numpy as np

from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page.settings import SettingsPage
from peakscope.data.samples import load_sample
from peakscope.evaluation.scores import headline
from peakscope.runtime.arrays import Ints

Goal = Callable[[ResultPage[Any]], bool]


class Example(NamedTuple):
    """`query` is as in the address bar."""

    label: str
    method: str
    query: str

    @property
    def link(self) -> dict[str, str]:
        """A later value of a name replaces an earlier one, and "auto" takes it away."""
        return {name: text for name, text in dict(parse_qsl(self.query)).items() if text != "auto"}


class Task(NamedTuple):
    """It is set on a lesson's first example. `answer` is a query with settings that meet `goal`."""

    words: str
    goal: Goal
    answer: str
    moral: str


@dataclass(frozen=True)
class Lesson:
    key: str
    title: str
    caption: str
    task: Task
    examples: tuple[Example, ...]

    @property
    def answer(self) -> Example:
        first = self.examples[0]
        return Example("Show an answer", first.method, f"{first.query}&{self.task.answer}")

    @property
    def scenes(self) -> tuple[Example, ...]:
        return (*self.examples, self.answer)

    @property
    def task_settings(self) -> list[str]:
        """The names of the controls that the task needs."""
        return [name for name, _ in parse_qsl(self.task.answer)]

    def sets_task_on(self, page: SettingsPage[Any]) -> bool:
        first = self.examples[0]
        return page.method.key == first.method and page.dataset is load_sample(first.link["sample"])


def all_of(*goals: Goal) -> Goal:
    return lambda page: all(goal(page) for goal in goals)


def clusters(count: int) -> Goal:
    return lambda page: len(page.edited.names) == count


def score_of(least: float) -> Goal:
    def is_met(page: ResultPage[Any]) -> bool:
        score = headline(page.dataset, page.outcome)
        return score is not None and score.value >= least

    return is_met


def purity_of(least: float) -> Goal:
    """This share of the rows are of their cluster's commonest class."""

    def is_met(page: ResultPage[Any]) -> bool:
        assert page.dataset.classes is not None
        counts = _counts(page, page.dataset.classes)
        return bool(counts.max(axis=1).sum() >= least * page.dataset.size)

    return is_met


def cluster_mostly(column: str, value: str) -> Goal:
    """Over half the rows of some cluster have this value in the column."""

    def is_met(page: ResultPage[Any]) -> bool:
        assert page.dataset.table
        codes, levels = page.dataset.table[column].coded
        counts = _counts(page, codes)
        return bool((2 * counts[:, list(levels).index(value)] > counts.sum(axis=1)).any())

    return is_met


def ticked(name: str) -> Goal:
    return lambda page: bool(page.settings[name])


def left_automatic(name: str) -> Goal:
    return lambda page: page.is_automatic(name)


def _counts(page: ResultPage[Any], codes: Ints) -> Ints:
    """Rows by cluster and code. Noise is one cluster."""
    labels = page.outcome.labels + 1
    counts = np.zeros((labels.max() + 1, codes.max() + 1), int)
    np.add.at(counts, (labels, codes), 1)
    return counts
