"""A report as CSV, Markdown and LaTeX."""

import re

import numpy as np

from peakscope.data.export import export_table
from peakscope.evaluation.experiments.latex import UNICODE_MACRO, as_latex
from peakscope.evaluation.experiments.plan import spelled
from peakscope.evaluation.experiments.protocol import listed, protocol, scaling_of, settings_of
from peakscope.evaluation.experiments.tables import Printed, Report, ScoreTable

_LATEX_ROWS, _LATEX_COLUMNS = 40, 5  # What a page holds; a larger table is split.
_LATEX_TABLES_HELD = 10  # LaTeX can hold few tables back for a later page.
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|~&$@#]|:(?=\S)|(?<=www)\.|(?<![a-z0-9])_|_(?![a-z0-9])")


def csv_bytes(report: Report) -> bytes:
    """A row for each cell of each table, with its protocol beside it."""
    pairs = [(table.score, cell) for table in report.tables for cell in table.cells.values()]
    cells, trials = [cell for _, cell in pairs], [cell.trial for _, cell in pairs]
    ranks = [
        table.ranking and table.ranking.mean_ranks[method]
        for table in report.tables
        for _, method in table.cells
    ]
    seeds = listed(report.experiment.seeds)
    return export_table(
        {
            "data": [trial.source.name for trial in trials],
            "method": [trial.arm.title for trial in trials],
            "settings": [settings_of(trial.arm, dict(trial.written)) for trial in trials],
            "automatic": [spelled(trial.automatic) for trial in trials],
            "score": [score for score, _ in pairs],
            "mean": np.array([cell.mean for cell in cells], dtype=float),
            "deviation": np.array([cell.deviation for cell in cells], dtype=float),
            "best": [cell.best for cell in cells],
            "mean_rank": np.array(ranks, dtype=float),
            "scaling": [scaling_of(trial.source) for trial in trials],
            "seeds": [seeds if trial.arm.seed_name else "" for trial in trials],
            "labels_chose_parameters": [trial.chosen_by_labels for trial in trials],
            "labels_gave_count": [trial.told_count for trial in trials],
            "notes": [" ".join(trial.notes) for trial in trials],
            "error": [trial.error for trial in trials],
        }
    )


def markdown_text(report: Report) -> str:
    lines = []
    for table in report.tables:
        header, rows = table.laid_out()
        body = [[_as_markdown(name), *map(_markdown_cell, row)] for name, row in rows]
        grid = [list(map(_as_markdown, header)), ["---"] + ["---:"] * (len(header) - 1), *body]
        lines += [f"### {table.score}", "", *(f"| {' | '.join(row)} |" for row in grid), ""]
    lines += ["### Protocol", "", *(f"- {_as_markdown(line)}" for line in protocol(report))]
    return "\n".join(lines) + "\n"


def latex_text(report: Report) -> str:
    """A whole document. Each of its tables can be copied into a paper as it is."""
    floats = [piece for table in report.tables for piece in _latex_tables(table)]
    lines = [
        "% To print Chinese and other scripts, compile with XeLaTeX.",
        r"\documentclass{article}",
        r"\ifdefined\XeTeXversion\IfFileExists{xeCJK.sty}{\usepackage{xeCJK}}{}\fi",
        r"\addtolength{\textwidth}{5cm}\addtolength{\oddsidemargin}{-2.5cm}",
        r"\begin{document}",
    ]
    for number, piece in enumerate(floats, 1):
        lines.append(piece)
        if number % _LATEX_TABLES_HELD == 0:
            lines.append(r"\clearpage")
    lines += [r"\section*{Protocol}", UNICODE_MACRO, r"\begin{itemize}\raggedright"]
    lines += [rf"\item {as_latex(line)}" for line in protocol(report)]
    return "\n".join([*lines, r"\end{itemize}", r"\end{document}", ""])


def _latex_tables(table: ScoreTable) -> list[str]:
    header, rows = table.laid_out()
    pieces = []
    for top in range(0, len(rows), _LATEX_ROWS):
        for left in range(0, len(header) - 1, _LATEX_COLUMNS):
            across = slice(left, left + _LATEX_COLUMNS)
            names = [header[0], *header[1:][across]]
            lines = [
                r"\begin{table}[htbp]",
                UNICODE_MACRO,
                r"\centering\small",
                rf"\caption{{{as_latex(table.score)}: mean $\pm$ deviation, best in bold.}}",
                rf"\begin{{tabular}}{{l{'c' * (len(names) - 1)}}}",
                r"\hline",
                " & ".join(map(as_latex, names)) + r" \\",
                r"\hline",
                *(
                    " & ".join([as_latex(name), *map(_latex_cell, row[across])]) + r" \\"
                    for name, row in rows[top : top + _LATEX_ROWS]
                ),
                r"\hline",
                r"\end{tabular}",
                r"\end{table}",
            ]
            pieces.append("\n".join(lines))
    return pieces


def _latex_cell(cell: Printed) -> str:
    if not cell.is_number:
        return as_latex(cell.text)
    numbers = cell.text.replace("±", r"\pm")
    return rf"$\mathbf{{{numbers}}}$" if cell.best else f"${numbers}$"


def _markdown_cell(cell: Printed) -> str:
    return f"**{cell.text}**" if cell.best else _as_markdown(cell.text)


def _as_markdown(text: str) -> str:
    printable = "".join(sign if sign.isprintable() else " " for sign in text)
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", printable)
