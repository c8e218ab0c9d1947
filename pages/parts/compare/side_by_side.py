"""The Compare tab with every method's result on the data in use. Tiles fill in as they finish."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.channel import answer
from pages.parts.bridge.controls import Control
from pages.parts.bridge.figure_row import figure_row
from pages.parts.compare.columns import column_controls, compared_columns
from pages.parts.figures.charts import matrix
from pages.parts.figures.colourings import by_class, by_cluster, cluster_slots, spotlight
from pages.parts.figures.figure import GREY, Axis, Colouring, Dots, Figure
from pages.parts.figures.positions import identity, positions_for
from pages.parts.shell.page.picking import Picking
from pages.parts.shell.sidebar import parsed
from pages.parts.state import address
from pages.parts.state.choices import OpenData
from pages.parts.state.session import Session, session, this_run
from pages.parts.state.work import work
from pages.parts.tabs.scores.verdict import verdict_on
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted
from peakscope.evaluation import comparison
from peakscope.evaluation.comparison import Compared
from peakscope.evaluation.explaining.items import item_noun
from peakscope.methods.registry import METHODS, method_named
from peakscope.methods.spaces import AUTO
from peakscope.runtime.progress import as_part

_SECONDS_BETWEEN_DRAWINGS = 0.6
_SLIDER_STEPS, _MOST_SCORES = 100, 5


@dataclass(frozen=True)
class _Runs:
    """The methods to compare. `finished` has those whose results the stage cache can recall."""

    dataset: Dataset
    count: int | None
    keys: Sequence[str]
    finished: set[tuple[str, int | None]]

    @staticmethod
    def of(state: Session, entry: OpenData) -> "_Runs":
        dataset, place = entry.dataset, ("compare", "finished")
        if state.shown.get(place, (None,))[0] != identity(dataset):
            state.shown[place] = identity(dataset), set()
        keys = comparison.applicable(dataset)
        return _Runs(dataset, entry.display.compared_count, keys, state.shown[place][1])

    def _name(self, key: str) -> tuple[str, int | None]:
        return key, self.count if method_named(key).takes("n_clusters") else None

    @property
    def waiting(self) -> list[str]:
        return [key for key in self.keys if self._name(key) not in self.finished]

    def result(self, key: str) -> Compared:
        return comparison.entry(self.dataset, key, self.count, AUTO)

    def advance(self) -> None:
        """Run methods until it is time to show them, or before a plug-in, which may never end."""
        until = time.monotonic() + _SECONDS_BETWEEN_DRAWINGS
        for place, key in enumerate(self.waiting):
            if place and METHODS[key].fingerprint:
                return
            done = len(self.keys) - len(self.waiting)
            with as_part(f"Running {method_named(key).title}", done, len(self.keys)):
                self.result(key)
            self.finished.add(self._name(key))
            if time.monotonic() > until:
                return


def side_by_side(entry: OpenData) -> None:
    state = session()
    this_run().address = address.of_comparison(entry)
    settings = work("Looking at the data", partial(_settings, state, entry))
    with st.sidebar:
        controls.panel("compare-settings", settings)
    runs = work("Comparing", partial(_Runs.of, state, entry))
    if runs.finished and runs.waiting and state.shown.get(("compare", "count")) != runs.count:
        work("Comparing", runs.advance)  # If a new count is quick, the tiles need not go blank.
    state.shown["compare", "count"] = runs.count

    stopped = state.paused and bool(runs.waiting)
    with st.container():
        if stopped:
            resume = controls.button("resume", "Run the rest", lambda: None, primary=True)
            controls.panel("the-rest", [controls.text("why", "Stopped."), resume], row=True)
    _draw(entry, runs, "stopped" if stopped else "waiting…")
    if runs.waiting and not stopped:
        answer()
        work("Comparing", runs.advance)
        st.rerun()


def selection_line(entry: OpenData) -> list[Control]:
    """For the toolbar, where it moves no tile."""
    if (rows := entry.display.selected_rows) is None:
        return []
    words = f"{counted(len(rows), item_noun(entry.dataset))} picked out"
    ending = Picking(session().workspace, entry).end
    close = controls.button("close", "✕", ending, help="End the selection")
    return [controls.group("picked-out", [controls.text("count", words), close])]


def _settings(state: Session, entry: OpenData) -> list[Control]:
    number, count = method_named("dp").number("n_clusters"), entry.display.compared_count

    def change(value: object) -> None:
        state.workspace.change_display(entry.key, compared_count=parsed(number, value))

    steps = number.steps(entry.dataset, {}, _SLIDER_STEPS)
    look = {"optional": True, "automatic": count is None, "placeholder": "–"}
    words = (
        "Every method runs as its page opens. On auto, each finds the number of clusters itself."
    )
    return [
        controls.slider("count", "Clusters", steps, count, change, **look),
        controls.text("defaults", words, "faint"),
        *column_controls(state, entry),
    ]


def _draw(entry: OpenData, runs: _Runs, waiting_hint: str) -> None:
    def results() -> list[Compared]:
        """One that is still to come has neither labels nor an error."""
        waiting = runs.waiting
        methods = [
            Compared(key, method_named(key).title, {}) if key in waiting else runs.result(key)
            for key in runs.keys
        ]
        columns = [comparison.column_entry(entry.dataset, name) for name in compared_columns(entry)]
        return [*methods, *columns]

    found = work("Comparing", results)
    figure_row("tiles", work("Drawing", partial(_tiles, entry, found, waiting_hint)), "tile")
    left, right = st.columns([3, 2], gap="small")
    with left:
        controls.panel("compared", [_score_table(found), *_remarks(found)])
    if not runs.waiting and len(found) > 1:
        agreement = work("Comparing", partial(_agreement, entry.dataset, found))
        with right:
            figure_row("agreement", [agreement])


def _tiles(entry: OpenData, results: Sequence[Compared], waiting_hint: str) -> list[Figure]:
    """What is picked out on one is lit on all, so that a cluster can be followed across methods."""
    dataset, selected, tiles = entry.dataset, entry.display.selected_rows, []
    picking = Picking(session().workspace, entry)
    opacity = None if selected is None else spotlight(selected, dataset.size)
    for found in results:
        distances = None
        if dataset.bags:  # Only a result can place them.
            if found.labels is None:
                continue
            distances = method_named(found.key).run(dataset).item_distances()
        at = positions_for(dataset, entry.display, distances).bare()
        colouring = replace(_colouring(dataset, found), opacity=opacity)
        dots = Dots(at.x, at.y, colouring, item_noun(dataset))
        hint = "failed" if found.error else waiting_hint
        if found.labels is not None:
            words = [f"{score.name} {score.text}" for score in found.scores[:1]]
            if not (found.classifies or dataset.bags or this_run().hurried):
                words.append(verdict_on(dataset, found.labels).title.lower())
            hint = " · ".join(words)
        gestures = {"on_select": partial(picking.lasso, at), **picking.by_legend}
        tiles.append(at.figure([dots], key=found.key, title=found.title, hint=hint, **gestures))
    return tiles


def _colouring(dataset: Dataset, found: Compared) -> Colouring:
    if found.labels is None:
        return GREY
    if found.classifies:
        return by_class(found.labels, dataset.class_names)
    return by_cluster(found.labels, cluster_slots(dataset, found.labels))


def _score_table(results: Sequence[Compared]) -> Control:
    offered = dict.fromkeys(score.name for found in results for score in found.scores)
    names, rows = list(offered)[:_MOST_SCORES], []
    for found in results:
        texts = {s.name: f"{s.text}*" if "sampled" in s.note else s.text for s in found.scores}
        rows.append(
            [
                f"{found.title} (sees some labels)" if found.classifies else found.title,
                "–" if found.labels is None else str(found.n_clusters),
                *(texts.get(name, "–") for name in names),
                _duration(found.seconds),
            ]
        )
    return controls.table("scores", ["Method", "Clusters", *names, "Time"], rows)


def _duration(seconds: float) -> str:
    if math.isnan(seconds):
        return "–"
    return f"{seconds * 1000:,.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def _remarks(results: Sequence[Compared]) -> list[Control]:
    """What several methods have in common is said once."""
    said: dict[str, list[str]] = defaultdict(list)
    for found in results:
        if found.works_on:
            said[f"Run on {found.works_on}."].append(found.title)
    for found in results:
        for note in found.notes:
            said[note].append(found.title)
    if any("sampled" in s.note for found in results for s in found.scores[:_MOST_SCORES]):
        said["Measured on a sample of the rows."].append("*")
    errors = [
        controls.text(f"error-{found.key}", found.error, "error", f"{found.title}:")
        for found in results
        if found.error
    ]
    return errors + [
        controls.text(f"remark-{i}", words, "faint", f"{', '.join(titles)}:")
        for i, (words, titles) in enumerate(said.items())
    ]


def _agreement(dataset: Dataset, results: Sequence[Compared]) -> Figure:
    shared = comparison.side_by_side(dataset, tuple(results)).agreement
    short = {key: each.page_title or each.more_title for key, each in METHODS.items()}
    titles = [short.get(found.key) or found.title for found in results]
    # So many names have room only down the side, so numbers stand for them along the bottom.
    numbers = [str(number) for number in range(1, len(results) + 1)]
    down = Axis(names=[f"{number} {title}" for number, title in zip(numbers, titles, strict=True)])
    title = "Agreement between results (ARI)"
    return matrix("agreement", title, shared, Axis(names=numbers), down, "ARI", "z.2f", floor=0)
