"""What the commands share: writing the table and the report, and saying what came of it."""

import argparse
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from peakscope.cli.terminal import progress_bar, say
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted
from peakscope.data.export import FORMATS, export, export_notes, write_whole
from peakscope.data.features.deciding import deciding_columns
from peakscope.data.loading import located
from peakscope.evaluation.edits import apply_edits
from peakscope.evaluation.outcome import result_columns
from peakscope.evaluation.scene import Scene
from peakscope.evaluation.selection import row_column
from peakscope.evaluation.suggest.verdict import verdict
from peakscope.methods.contract import Result
from peakscope.methods.registry import method_named


def add_out_flag(parser: argparse.ArgumentParser) -> None:
    effect = "the .csv, .xlsx, .parquet or .mat file to write (default: CSV on standard output)"
    parser.add_argument("--out", type=Path, metavar="OUT", help=effect)


def add_report_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="also write a report")


def check_target(
    out: Path | None, inputs: Iterable[Path | None], formats: tuple[str, ...] = FORMATS
) -> None:
    """Refuse a file that cannot or must not be written, before any work is done."""
    if out is None:
        return
    paths = [located(path) for path in inputs if path]
    if out.exists() and any(path.exists() and out.samefile(path) for path in paths):
        raise ValueError(f"{out} is an input file, and is never overwritten. Choose another name.")
    if _format_of(out) not in formats:
        raise ValueError(f"The name {out} must end in .{' or .'.join(formats)}.")
    if out.is_dir():
        raise ValueError(f"{out} is a folder. Give the name of a file to write.")
    if not out.parent.is_dir():
        raise ValueError(f"There is no folder {out.parent} to write {out.name} in.")


def _format_of(out: Path) -> str:
    return out.suffix.lower().removeprefix(".")


def write_table(dataset: Dataset, added: Mapping[str, ArrayLike], out: Path | None) -> None:
    form = _format_of(out) if out else "csv"
    with progress_bar():
        content = export(dataset, added, form)
    for note in export_notes(dataset, form, added):
        say(note)
    for name in added:
        if dataset.table and name in dataset.table:
            say(f"The file has a column “{name}” already, so the new one has a number added.")
    if out:
        write_whole(out, content)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()


def write_result(
    dataset: Dataset, scene: Scene, result: Result, out: Path | None, report: Path | None
) -> None:
    """Call it inside the `remembering` that the result was computed in."""
    method, edited = method_named(scene.method), apply_edits(result.labels, scene.edits)
    notes = [*dataset.notes, *result.notes]
    if not result.class_names:  # Where classes were asked for, a column may well give them away.
        notes += deciding_columns(dataset, result.labels).values()
    if method.has_spaces:
        notes.append(f"It worked on {method.space(dataset, scene.settings).description}.")
    if edited.remark:
        notes.append(f"The result was {edited.remark}.")
    for note in notes:
        say(note)
    write_table(dataset, row_column(dataset) | result_columns(result, scene.edits), out)
    if report:
        _write_report(dataset, scene, result, report)
    if dataset.kind != "bags" and not result.class_names:
        say(str(verdict(dataset, edited.labels)))
    written = " and ".join(str(path) for path in (out, report) if path)
    summary = f"{method.title}: {_summary(dataset, replace(result, labels=edited.labels))}."
    say(f"{summary} Wrote {written}." if written else summary)


def _write_report(dataset: Dataset, scene: Scene, result: Result, path: Path) -> None:
    from peakscope.evaluation.handover.report import report_html

    with progress_bar():
        write_whole(path, report_html(dataset, scene, result))


def _summary(dataset: Dataset, result: Result) -> str:
    groups = len(np.unique(result.labels[result.labels >= 0]))
    items = counted(dataset.size, "row" if dataset.bags is None else "bag")
    summary = f"{items} in {counted(groups, 'class' if result.class_names else 'cluster')}"
    if left := np.count_nonzero(result.labels < 0):
        summary += f", {left:,} in none"
    if validation := result.cross_validation():
        summary += f", cross-validated accuracy {validation.mean:.1f} ± {validation.std:.1f}%"
    chosen = [
        f"{name} = {value:.4g}"
        for name, value in result.chosen.items()
        if isinstance(value, int | float)
    ]
    return f"{summary} ({', '.join(chosen)})" if chosen else summary
