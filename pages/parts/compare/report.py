"""A finished experiment: its tables, its ranks, and the files for a paper."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.state.session import session
from pages.parts.state.work import work
from peakscope.evaluation.experiments import formats
from peakscope.evaluation.experiments.protocol import failure_line, protocol
from peakscope.evaluation.experiments.tables import Report, ScoreTable
from peakscope.evaluation.experiments.toml_file import toml_text

_DIAGRAM_WIDTH = 640
_MOST_FAILURES = 3  # Beside the table. The protocol lists them all.
_HOW_TO_READ = "Rank 1 is best. A bar joins methods that these data sets do not tell apart."
_TOO_FEW = "A critical-difference diagram needs three methods with scores on two data sets."


def show_report(report: Report) -> None:
    failures = [
        controls.text(f"failed-{i}", failure_line(trial), "error")
        for i, trial in enumerate(report.failed[:_MOST_FAILURES])
    ]
    tables = work("Ranking the methods", lambda: list(map(_table, report.tables)))
    controls.panel("report", [*tables, *failures, _table_files(report)])
    if diagram := work("Drawing the ranks", partial(_diagram, report)):
        st.image(diagram, width=_DIAGRAM_WIDTH)
    lines = [controls.text(f"line-{i}", line, "faint") for i, line in enumerate(protocol(report))]
    controls.panel(
        "report-figures",
        [
            controls.text("ranks", _HOW_TO_READ if diagram else _TOO_FEW, "faint"),
            *_figure_files(report, bool(diagram)),
            controls.text("protocol", "", label="How this was measured"),
            *lines,
        ],
    )


def _table(table: ScoreTable) -> Control:
    header, rows = table.laid_out()
    cells: list[list[str | tuple[str, bool]]] = [
        [name, *((cell.text, cell.best) for cell in row)] for name, row in rows
    ]
    titles = [f"{table.score}, by {header[0].lower()}", *header[1:]]
    return controls.table(table.score, titles, cells)


def _table_files(report: Report) -> Control:
    files: dict[str, tuple[Callable[[], bytes | str], str]] = {
        "Download as CSV": (partial(formats.csv_bytes, report), "table.csv"),
        "Download as Markdown": (partial(formats.markdown_text, report), "table.md"),
        "Download as LaTeX": (partial(formats.latex_text, report), "table.tex"),
        "Download the plan": (partial(toml_text, report.experiment), "experiment.toml"),
    }
    return controls.group("files", [controls.download(label, *its) for label, its in files.items()])


def _diagram(report: Report) -> str:
    """The SVG that is downloaded, or "". It is drawn again only when the ranks change."""
    from peakscope.evaluation.experiments import figures

    shown, rankings = session().shown, {table.score: table.ranking for table in report.tables}
    drawn_for, drawn = shown.get(("experiment", "ranks"), (None, ""))
    if drawn_for != rankings:
        can_rank = figures.can_rank(report)
        drawn = figures.critical_differences(report, "svg").decode() if can_rank else ""
        shown["experiment", "ranks"] = rankings, drawn
    return str(drawn)


def _figure_files(report: Report, has_ranks: bool) -> list[Control]:
    from peakscope.evaluation.drawing.paper import FORMATS
    from peakscope.evaluation.experiments import figures

    drawings = [("ranks", "diagram", figures.critical_differences)] if has_ranks else []
    drawings.append(("scatters", "grid of scatters", figures.scatter_grid))
    return [
        controls.group(
            f"{stem}-files",
            [
                controls.download(
                    f"Download the {name} as {form.upper()}",
                    partial(draw, report, form),
                    f"{stem}.{form}",
                )
                for form in FORMATS
            ],
        )
        for stem, name, draw in drawings
    ]
