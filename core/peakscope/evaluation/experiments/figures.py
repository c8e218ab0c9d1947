"""An experiment's figures for a paper: critical differences, and every result as a scatter."""

from dataclasses import dataclass
from functools import partial
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from peakscope.evaluation.drawing.paper import MOST_VECTOR_DOTS, draw_clusters, printable, printed
from peakscope.evaluation.drawing.places import map_of
from peakscope.evaluation.experiments.plan import Run
from peakscope.evaluation.experiments.ranks import MeanRanks
from peakscope.evaluation.experiments.tables import Report, Trial
from peakscope.evaluation.matching import keep_colours
from peakscope.evaluation.scores import headline
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import remembering

_PANEL_INCHES = 1.7
_MOST_PANELS, _MOST_DOTS_A_PANEL = 400, 20_000
_TITLE_WIDTH = 24
_LINE_INCHES = 0.22
_GAP = "\N{NO-BREAK SPACE}"  # SVG drops plain spaces at the ends of a text.


@dataclass(frozen=True, eq=False)
class _Panel:
    at: Floats
    labels: Ints
    slots: Ints
    caption: str


def scatter_grid(report: Report, format: str) -> bytes:
    """Data sets down, methods across; each as run with the first seed. Clusters that match a true
    class have its colour throughout a row."""
    trials = {(trial.source.name, trial.column): trial for trial in report.shown}
    rows, columns = (list(dict.fromkeys(place[side] for place in trials)) for side in (0, 1))
    if not 0 < len(rows) * len(columns) <= _MOST_PANELS:
        raise ValueError(
            f"The figure takes 1 to {_MOST_PANELS} scatters, and this experiment has "
            f"{len(rows) * len(columns):,}. Keep only the best of each grid."
        )
    panels = {}
    with remembering():
        for done, (place, trial) in enumerate(trials.items()):
            with as_part("Drawing the scatters", done, len(trials)):
                if not trial.error:
                    panels[place] = _panel(trial, report.experiment.seeds[0])
    inches = _PANEL_INCHES * len(columns), _PANEL_INCHES * len(rows)
    return printed(partial(_draw_grid, rows, columns, panels), inches, format)


def _panel(trial: Trial, seed: int) -> _Panel:
    dataset = trial.source.dataset
    result = trial.arm.method.run(
        dataset, **Run(trial.source, trial.arm, trial.written, seed).settings
    )
    labels, score = result.labels, headline(dataset, result)
    classifies = bool(result.class_names)
    slots = np.arange(labels.max() + 1) if classifies else keep_colours(dataset.classes, labels)
    shown = sampled_rows(dataset.size, _MOST_DOTS_A_PANEL)
    at = map_of(dataset, result.item_distances()).coordinates[shown]
    return _Panel(at, labels[shown], slots, f"{score.name} {score.text}" if score else "")


def _draw_grid(
    rows: list[str], columns: list[str], panels: dict[tuple[str, str], _Panel], figure: Figure
) -> None:
    as_image = sum(len(panel.at) for panel in panels.values()) > MOST_VECTOR_DOTS
    grid = figure.subplots(len(rows), len(columns), squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        if panel := panels.get((rows[row], columns[column])):
            draw_clusters(axes, panel.at, panel.labels, panel.slots, _PANEL_INCHES**2, as_image)
            axes.set_xlabel(panel.caption, fontsize=7, labelpad=2)
        else:
            axes.set(xticks=[], yticks=[], frame_on=False)
            axes.text(0.5, 0.5, "–", ha="center")
        if row == 0:
            axes.set_title(fill(printable(columns[column]), _TITLE_WIDTH), fontsize=9)
        if column == 0:
            axes.set_ylabel(fill(printable(rows[row]), _TITLE_WIDTH))


def can_rank(report: Report) -> bool:
    return bool(_tested(report))


def critical_differences(report: Report, format: str) -> bytes:
    """Demšar's diagram for each score: a bar joins methods that are not shown to differ."""
    if not (rankings := _tested(report)):
        raise ValueError("Ranks are tested on three methods or more, over two data sets or more.")
    heights = [_LINE_INCHES * (len(ranking.mean_ranks) + 4) for ranking in rankings.values()]

    def draw(figure: Figure) -> None:
        grid = figure.subplots(len(rankings), squeeze=False, height_ratios=heights)
        for axes, (score, ranking) in zip(grid[:, 0], rankings.items(), strict=True):
            _draw_ranks(axes, score, ranking)

    return printed(draw, (6, sum(heights)), format)


def _tested(report: Report) -> dict[str, MeanRanks]:
    rankings = {table.score: table.ranking for table in report.tables}
    return {score: r for score, r in rankings.items() if r and r.critical_difference}


def _draw_ranks(axes: Any, score: str, ranking: MeanRanks) -> None:
    ordered, groups = sorted(ranking.mean_ranks.items(), key=lambda pair: pair[1]), ranking.groups()
    count, better = len(ordered), (len(ordered) + 1) // 2
    for bar, span in enumerate(groups, 1):
        axes.plot(span, [bar / 2] * 2, "k", linewidth=3, solid_capstyle="projecting", clip_on=False)
    for place, (method, rank) in enumerate(ordered):
        on_left = place < better
        depth = len(groups) / 2 + (place + 1 if on_left else count - place)
        end = 0.9 if on_left else count + 0.1
        axes.plot([rank, rank, end], [0, depth, depth], "k", linewidth=0.8, clip_on=False)
        name = f"{_GAP}{printable(method)} ({rank:.2f}){_GAP}"
        axes.text(end, depth, name, ha="right" if on_left else "left", va="center")
    axes.set(xlim=(1, count), ylim=(len(groups) / 2 + better + 0.5, 0), yticks=[])
    axes.set_xticks(range(1, count + 1))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.set_title(
        f"Mean rank by {score} over {ranking.n_data} data sets\n"
        f"Friedman p = {ranking.p_value:.3g}, critical difference "
        f"{ranking.critical_difference:.2f}",
        fontsize=9,
    )
