"""A clustering judged in words, with a way to segments or to a better fit."""

from functools import partial
from typing import TYPE_CHECKING, Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.shell.page.result import ResultPage
from pages.parts.state.opening.sources import OFFER
from pages.parts.state.session import this_run
from pages.parts.state.work import started_work, work
from pages.parts.tabs.suggestions import open_suggestion
from peakscope.data.dataset import Dataset
from peakscope.data.features.deciding import deciding_columns
from peakscope.runtime.arrays import Ints
from peakscope.runtime.stages import stage

if TYPE_CHECKING:
    from peakscope.evaluation.suggest.verdict import Verdict

_deciding_columns = stage(deciding_columns)


@stage
def verdict_on(dataset: Dataset, labels: Ints) -> "Verdict":
    # It needs much of SciPy, which the first picture should not wait for.
    from peakscope.evaluation.suggest.verdict import verdict

    return verdict(dataset, labels)


def _is_clustering(page: ResultPage[Any]) -> bool:
    return page.dataset.kind != "bags" and not page.result.class_names


def show_verdict(page: ResultPage[Any]) -> None:
    """The line keeps its room during a drag, and is filled in afterwards."""
    if _is_clustering(page):
        items = [] if this_run().hurried else work("Judging the clusters", lambda: _judged(page))
        controls.panel("verdict", items, row=True)


def _judged(page: ResultPage[Any]) -> list[Control]:
    dataset, labels = page.dataset, page.outcome.labels
    judged = verdict_on(dataset, labels)
    why, way_on = judged.why, []
    if judged.evidence == "none" and page.choices.as_segments:
        why += " These segments are one way to divide them."
    elif judged.evidence == "none":
        split = partial(page.session.ask, "Finding segments", partial(_open_segments, page))
        words = "Divides the rows in the most useful way, though no gaps part them."
        way_on = [controls.button("segments", "Split into segments", split, help=words)]
    deciding = _deciding_columns(dataset, labels).values()
    return [
        controls.text("verdict", why, "beside", f"{judged.title}."),
        *way_on,
        *(controls.text(f"deciding-{i}", words, "note") for i, words in enumerate(deciding)),
    ]


def _open_segments(page: ResultPage[Any]) -> None:
    from peakscope.evaluation.suggest.suggestions import segments

    open_suggestion(page.session, page.dataset, segments(page.dataset))


def offer_better(page: ResultPage[Any]) -> None:
    """For a file that has just been opened. Call it last: any gesture breaks it off."""
    workspace = page.session.workspace
    if this_run().hurried or workspace.started.get(OFFER) != page.entry.key:
        return
    if not _is_clustering(page):
        return
    from peakscope.evaluation.suggest.suggestions import better_than

    search = partial(better_than, page.dataset, page.outcome.labels)
    if found := started_work(OFFER, "Looking for a better fit", search):
        take = partial(open_suggestion, page.session, page.dataset, found)
        decline = partial(workspace.started.pop, OFFER, None)
        words = f"Suggest finds a better fit: {found.title}."
        items = [
            controls.text("offer", words, help=found.reason),
            controls.button("take", "Open", take, primary=True),
            controls.button("decline", "✕", decline, help="Keep what is shown"),
        ]
        controls.panel("offer", items, row=True)
