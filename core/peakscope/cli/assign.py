"""`peakscope assign SCENE NEW --out OUT`."""

import argparse
from pathlib import Path

from peakscope.cli import flags
from peakscope.cli.output import add_out_flag, check_target, write_table
from peakscope.cli.scene_files import SceneFiles, add_scene_arguments
from peakscope.cli.terminal import progress_bar, say
from peakscope.data.errors import counted
from peakscope.data.new_rows import OWN_CHOICES, load_like
from peakscope.evaluation.edits import apply_edits
from peakscope.evaluation.handover.assigning import assign, check_assignable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_arguments(parser)
    parser.add_argument("new", type=Path, metavar="NEW", help="the new rows")
    add_out_flag(parser)
    flags.add_reading_flags(parser, OWN_CHOICES)


def run(arguments: argparse.Namespace) -> None:
    files = SceneFiles(arguments)
    check_target(arguments.out, (*files.inputs, arguments.new))
    scene, dataset = files.scene, files.dataset()
    check_assignable(dataset)
    new = load_like(dataset, arguments.new, flags.reading_from(arguments))
    with progress_bar():
        result = scene.result(dataset)
        edited = apply_edits(result.labels, scene.edits)
        assignment = assign(dataset, edited.labels, scene.settings, new.X)
    for note in (*new.notes, *result.notes):
        say(note)
    write_table(new, assignment.columns(edited, result.class_names), arguments.out)
    summary = f"Assigned {counted(new.size, 'row')}, {assignment.unusual.sum():,} of them unusual."
    say(f"{summary} Wrote {arguments.out}." if arguments.out else summary)
