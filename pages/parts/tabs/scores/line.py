"""The line of scores under the pictures, and the result's notes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.channel import answer
from pages.parts.bridge.controls import Control
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.choices import OpenData
from pages.parts.state.session import this_run
from pages.parts.state.work import work
from pages.parts.tabs.scores.leading import score_controls
from pages.parts.tabs.scores.verdict import show_verdict
from peakscope.data.errors import counted, listed
from peakscope.evaluation.scores import Score, all_scores, headline

PEEKED = "chosen by looking at the true labels"
_SCORED_MID_DRAG = 50_000


def show_scores(plan: PagePlan[Any], page: ResultPage[Any]) -> None:
    """While a slider is dragged only the main score follows it; the rest fill in afterwards."""
    dataset, result = page.dataset, page.outcome
    if not this_run().hurried:
        answer()
        scores: Sequence[Score | None] = work("Scoring", lambda: all_scores(dataset, result))
    elif dataset.size <= _SCORED_MID_DRAG or dataset.classes is not None:
        scores = [work("Scoring", lambda: headline(dataset, result))]
    else:
        scores = []
    presenting = page.session.workspace.choices.presenting
    items = score_controls([score for score in scores if score], with_rest=not presenting)
    if remark := page.edited.remark:
        items.append(
            controls.group("by-hand", [controls.text("edited", remark), _drop_edits(page)])
        )
    if (label := _guessed_label(page.entry)) and any(s and s.reads_labels for s in scores):
        items.append(controls.text("truth", f"true classes: {listed([label])}", "faint"))
    items += [
        controls.text(f"remark-{i}", words, "faint") for i, words in enumerate(plan.remarks(page))
    ]
    if names := " and ".join(page.method.parameter(name).label for name in page.choices.peeked):
        items.append(controls.text("peeked", f"⚠ {names} {PEEKED}"))
    if page.choices.pin:
        items.append(controls.text("pinned", work("Comparing", lambda: _against_pin(page))))
    items += [controls.text(f"note-{i}", note, "note") for i, note in enumerate(result.notes)]
    controls.panel("scores", items, row=True)
    answer()
    show_verdict(page)


def _drop_edits(page: ResultPage[Any]) -> Control:
    def drop() -> None:
        page.edit(lambda edits, _: replace(edits, steps=()))

    words = "Go back to the method's own clusters. Their names stay."
    return controls.button("drop-edits", "Drop edits", drop, help=words)


def _guessed_label(entry: OpenData) -> str | None:
    """Scores against a column that the user never chose would puzzle, unless it is named."""
    dataset = entry.dataset
    guessed = dataset.reading.label is None and dataset.classes is not None
    own_table = dataset.kind == "points" and dataset.table and dataset.table.named
    return dataset.resolved.label if guessed and own_table and "sample" not in entry.link else None


def _against_pin(page: ResultPage[Any]) -> str:
    pin, moved = page.choices.pin, page.moved
    if pin is None or moved is None:
        return ""
    words = f"{counted(int(moved.sum()), page.item)} changed since the pinned result"
    if pin.score is None:
        return words
    score = f"{pin.score.name} {pin.score.text}"
    return f"{words} ({score}, {PEEKED})" if pin.peeked else f"{words} ({score})"
