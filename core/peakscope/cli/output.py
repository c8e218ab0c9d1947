"""What `cluster` and `run` share: compute, write the table, and say what came of it."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from peakscope.cli.terminal import progress_bar, say
from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted
from peakscope.data.export import FORMATS, export, export_notes, write_whole
from peakscope.data.features.deciding import deciding_columns
from peakscope.data.loading import located
from peakscope.evaluation.outcome import result_columns
from peakscope.methods.contract import Method, Result
from peakscope.methods.parameters import Settings


def add_out_flag(parser: argparse.ArgumentParser) -> None:
    effect = "the .csv, .xlsx, .parquet or .mat file to write (default: CSV on standard output)"
    parser.add_argument("--out", type=Path, metavar="OUT", help=effect)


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
    if not out.parent.is_dir():
        raise ValueError(f"There is no folder {out.parent} to write {out.name} in.")


def _format_of(out: Path) -> str:
    return out.suffix.lower().removeprefix(".")


def compute_and_write(
    dataset: Dataset, method: Method[Any], settings: Settings, out: Path | None
) -> None:
    for note in dataset.notes:
        say(note)
    form = _format_of(out) if out else "csv"
    with progress_bar():
        result: Result = method.run(dataset, **settings)
        added = result_columns(result)
        content = export(dataset, added, form)
    # Classes were asked for, so a column that gives them away is no fault.
    deciding = {} if result.class_names else deciding_columns(dataset, result.labels)
    for note in (*result.notes, *deciding.values(), *export_notes(dataset, form)):
        say(note)
    for name in added:
        if dataset.table and name in dataset.table:
            say(f"The file has a column “{name}” already, so the new one has a number added.")
    if out:
        write_whole(out, content)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    say(f"{method.title}: {_summary(dataset, result)}." + (f" Wrote {out}." if out else ""))


def _summary(dataset: Dataset, result: Result) -> str:
    groups = len(np.unique(result.labels[result.labels >= 0]))
    found = f"{groups:,} class{'es' * (groups != 1)}" if result.class_names else ""
    items = counted(dataset.size, "row" if dataset.bags is None else "bag")
    summary = f"{items} in {found or counted(groups, 'cluster')}"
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
