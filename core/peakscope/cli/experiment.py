"""`peakscope experiment FILE.toml`: run an experiment and write its tables."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from peakscope.cli.terminal import progress_bar, say

if TYPE_CHECKING:
    from peakscope.evaluation.experiments.tables import Report

_FORMATS = ("csv", "md", "tex")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the experiment, as TOML")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="where the tables and the finished runs go (default: FILE-results, beside the file)",
    )
    parser.add_argument(
        "--figures",
        type=str.lower,
        choices=("pdf", "svg", "png"),
        help="also draw the grid of scatters and the critical-difference diagram",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="processes (default: one a core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(arguments: Namespace) -> None:
    """Print the tables. Raises ValueError for a bad file, and at the end if any run failed."""
    from peakscope.cli.output import check_target
    from peakscope.data.export import write_whole
    from peakscope.evaluation.experiments import formats
    from peakscope.evaluation.experiments.pools import dask_pool, local_pool
    from peakscope.evaluation.experiments.running import run_experiment
    from peakscope.evaluation.experiments.store import FileStore
    from peakscope.evaluation.experiments.toml_file import read_experiment

    if arguments.jobs is not None and arguments.jobs < 1:
        raise ValueError("--jobs must be at least 1.")
    experiment = read_experiment(arguments.file)
    folder = arguments.out or arguments.file.with_name(f"{arguments.file.stem}-results")
    written = [folder / f"table.{suffix}" for suffix in _FORMATS]
    inputs = [
        arguments.file.parent / name for data in experiment.sources for name in data.origin.values()
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for path in written:
        check_target(path, inputs, _FORMATS)
    store = FileStore(folder / "finished.jsonl")
    pool = dask_pool(arguments.scheduler) if arguments.scheduler else local_pool(arguments.jobs)
    with pool as workers, progress_bar():
        report = run_experiment(experiment, store, workers)
    markdown = formats.markdown_text(report)
    contents = (formats.csv_bytes(report), markdown.encode(), formats.latex_text(report).encode())
    for path, content in zip(written, contents, strict=True):
        write_whole(path, content)
    if arguments.figures:
        written += _write_figures(report, folder, arguments.figures)
    sys.stdout.buffer.write(markdown.encode())
    sys.stdout.flush()
    say(f"Wrote {', '.join(map(str, written))}.")
    if report.failed:
        raise ValueError(
            f"{len(report.failed):,} of the settings failed; the protocol says why. "
            "The tables hold the rest."
        )


def _write_figures(report: "Report", folder: Path, format: str) -> list[Path]:
    from peakscope.data.export import write_whole
    from peakscope.evaluation.experiments import figures

    drawn = {folder / f"scatters.{format}": figures.scatter_grid}
    if figures.can_rank(report):
        drawn[folder / f"ranks.{format}"] = figures.critical_differences
    for path, draw in drawn.items():
        with progress_bar():
            write_whole(path, draw(report, format))
    return list(drawn)
