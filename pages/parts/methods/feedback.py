"""The spectral page with feedback: targets, the two final clusterings, and the ranking."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.figures import colourings
from pages.parts.figures.charts import series
from pages.parts.figures.figure import Axis, Figure, Line, Markers
from pages.parts.shell.page.result import ResultPage
from pages.parts.shell.page.settings import SettingsPage
from pages.parts.shell.page_plan import PagePlan
from pages.parts.state.opening import sources
from pages.parts.state.workspace import Workspace
from peakscope.data.columns.marks import marked_rows, possible_marks, reading_without
from peakscope.data.dataset import Dataset
from peakscope.data.errors import DataError, counted
from peakscope.data.export import export_table
from peakscope.evaluation.drawing.palette import CLUSTERS, MUTED
from peakscope.evaluation.matching import keep_colours
from peakscope.evaluation.selection import file_rows
from peakscope.geometry.polygon import rows_inside
from peakscope.methods.feedback.method import FeedbackResult
from peakscope.runtime.arrays import Floats
from peakscope.runtime.stages import stage

Page = ResultPage[FeedbackResult]

_MOST_RINGS = 2000
_MOST_MARKED_SHARE = 0.2
_LISTED_CANDIDATES = 1000


def feedback_plan(
    variant: Callable[[SettingsPage[Any]], Sequence[Control]],
) -> PagePlan[FeedbackResult]:
    return PagePlan(
        method="feedback",
        main=("threshold", "silhouette", "n_trials", "max_clusters"),
        hidden=("targets",),
        kept_by_reset=("targets",),
        pictures=_clusterings,
        insets=_trials,
        heat_maps=(("k", "max_clusters"),),
        tools=lambda page: [*variant(page), *_target_controls(page)],
        views={"candidates": ("Candidates", _candidates)},
    )


@stage
def _mark_columns(dataset: Dataset) -> list[str]:
    """The columns of at most two values, those that are not features first."""
    columns = dataset.table.columns if dataset.table and dataset.kind == "points" else ()
    features = set(dataset.resolved.features or ())
    ordered = sorted(columns, key=lambda column: column.name in features)[:200]
    return [column.name for column in ordered if len(column.coded[1]) <= 2]


def _markings(dataset: Dataset) -> dict[str, tuple[str, str | None]]:
    """By the words for it, a column and its mark. Where either value may be the mark, both are."""
    markings: dict[str, tuple[str, str | None]] = {}
    for name in _mark_columns(dataset):
        assert dataset.table
        marks = possible_marks(dataset.table[name])
        if len({mark.lower() for mark in marks}) == 1:
            markings[name] = name, None
        else:
            markings |= {f"{name} = {mark}": (name, mark) for mark in marks}
    return markings


def _take_targets(workspace: Workspace, key: str, column: str, mark: str | None = None) -> None:
    entry = workspace.choices.data[key]
    rows = marked_rows(entry.dataset, column, mark)
    if (reading := reading_without(entry.dataset, column)) != entry.dataset.reading:
        sources.reread(workspace, key, reading)
    settings = {**entry.choices_for("feedback").settings, "targets": rows}
    workspace.update_data(key, lambda now: now.with_method("feedback", settings=settings))


def start_with_marked_rows(workspace: Workspace, key: str) -> None:
    """A label that only marks a few rows is what feedback is for, so these become the targets."""
    entry = workspace.choices.data[key]
    dataset, label = entry.dataset, entry.dataset.resolved.label
    if label and label in _mark_columns(dataset) and not entry.choices_for("feedback").settings:
        with suppress(DataError):  # Two named classes are not marks.
            if len(marked_rows(dataset, label)) <= _MOST_MARKED_SHARE * dataset.size:
                _take_targets(workspace, key, label)


def _target_controls(page: SettingsPage[FeedbackResult]) -> list[Control]:
    workspace, count = page.session.workspace, len(page.settings["targets"] or ())
    markings = _markings(page.dataset)

    def choose(key: str) -> None:
        if key == "none":
            page.change(targets=None)
        elif key.startswith("column:"):
            column, mark = markings[key.removeprefix("column:")]
            take = partial(_take_targets, workspace, page.entry.key, column, mark)
            page.session.ask("Marking the targets", take)

    options = {"marked": counted(count, "row")} if count else {}
    options |= {"none": "None"} | {f"column:{name}": name for name in markings}
    words = "Take them from a column of marks, or lasso them in the left picture."
    return [
        controls.select("targets", "Targets", options, "marked" if count else "none", choose, words)
    ]


def _clusterings(page: Page) -> list[Figure]:
    result, at, targets = page.result, page.positions, page.settings["targets"] or ()
    rows = np.array(targets[:_MOST_RINGS], int)
    rings = Markers(at.x[rows], at.y[rows], symbol="ring", radius=6)

    def add(polygon: Floats) -> None:
        present = page.latest_choices.settings.get("targets", ())
        page.change(targets=[*present, *rows_inside(polygon, at.x, at.y).tolist()] or None)

    slots = colourings.cluster_slots(page.dataset, result.labels)
    by_median = keep_colours(colourings.slots_by_item(slots, result.labels), result.median_labels)
    figures = [
        page.scatter(
            rings,
            title=f"{'Weighted mean' if result.goal_met else 'Nearest miss'}: {page.headline}",
            hint="rings are targets · lasso to add more"
            if targets
            else "lasso points to make them targets",
            tool="lasso",
            on_select=add,
            weight=1,
        ),
        page.scatter(
            rings,
            key="median",
            title=f"Median: {counted(result.median_count, 'cluster')}",
            colouring=colourings.by_cluster(result.median_labels, by_median),
            weight=1,
        ),
    ]
    return figures if result.goal_met else figures[:1]


def _trials(page: Page) -> list[Figure]:
    result = page.result
    if not result.goal_met:
        return []
    every = slice(None, None, 1 + len(result.counts) // 2000)
    trials = np.arange(1, len(result.counts) + 1)[every]
    frequency = result.candidate_frequency[result.ranking[:200]]
    figures = [
        series(
            "counts",
            "Counts by trial",
            Axis("accepted trial", whole=True),
            Axis("clusters", whole=True),
            Line(trials, result.counts[every], "accepted", MUTED, style="markers"),
            Line(trials, result.running_median[every], "running median", CLUSTERS[1], style="line"),
            Line(trials, result.running_mean[every], "running weighted mean", style="line"),
        ),
        series(
            "candidates",
            "Ranked candidates",
            Axis("rank", whole=True),
            Axis("share of trials"),
            Line(np.arange(1, len(frequency) + 1), frequency, style="line"),
            hint="listed under Candidates",
        ),
    ]
    return figures if page.settings["targets"] else figures[:1]


def _candidates(page: Page) -> None:
    result, names, targets = page.result, page.dataset.item_names, page.settings["targets"]
    if not targets:
        words = (
            "Candidates are the rows that share a cluster with the targets. Choose targets first."
        )
        controls.panel("no-candidates", [controls.text("why", words, "note")])
        return
    if not len(rows := result.ranking):
        words = "There is no ranking, since no trial met the goal."
        controls.panel("no-candidates", [controls.text("why", words, "note")])
        return
    ranking: dict[str, Any] = {"rank": np.arange(1, len(rows) + 1)}
    ranking["row"] = file_rows(page.dataset, rows)
    if names is not None:
        ranking["name"] = names[rows]
    ranking |= {"frequency": result.candidate_frequency[rows], "target": np.isin(rows, targets)}
    words = "Rows by the share of trials in which they were in the cluster with the most targets."
    download = controls.download(
        "Download ranking", partial(export_table, ranking), "candidates.csv"
    )
    controls.panel("about-candidates", [controls.text("what", words), download], row=True)
    shown = {name: values[:_LISTED_CANDIDATES] for name, values in ranking.items()}
    bar = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
    st.dataframe(
        shown, hide_index=True, height=520, row_height=28, column_config={"frequency": bar}
    )
