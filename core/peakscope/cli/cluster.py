"""`peakscope cluster FILE --method KEY --out OUT`."""

import argparse
from pathlib import Path
from typing import Any

from peakscope.cli import flags
from peakscope.cli.output import add_out_flag, add_report_flag, check_target, write_result
from peakscope.cli.terminal import progress_bar
from peakscope.data.columns.marks import marked_rows, reading_without
from peakscope.data.dataset import Dataset
from peakscope.data.errors import AmbiguousError
from peakscope.data.export import write_whole
from peakscope.data.loading import interpret, read_file
from peakscope.evaluation.scene import Scene
from peakscope.methods.registry import METHODS, method_named
from peakscope.methods.spaces import AUTO, SPACE
from peakscope.runtime.stages import remembering


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the data")
    _add_method_flag(parser)
    add_out_flag(parser)
    add_report_flag(parser)
    parser.add_argument("--labels", type=Path, metavar="FILE", help="a second file, of labels")
    parser.add_argument("--save-scene", type=Path, metavar="SCENE", help="also write a .json scene")
    # Only the chosen method is imported, and only its flags exist.
    early = argparse.ArgumentParser(parser.prog, add_help=False, allow_abbrev=False)
    _add_method_flag(early)
    method = method_named(early.parse_known_args(parser.get_default("words"))[0].method)
    flags.add_method_flags(parser, method)
    if method.takes("targets"):
        parser.add_argument("--target-column", metavar="COLUMN", help="marks the target rows")
        parser.add_argument(
            "--target-value", metavar="VALUE", help="the mark, if there are several"
        )
    flags.add_reading_flags(parser)


def _add_method_flag(parser: argparse.ArgumentParser) -> None:
    effect = "default: dp. Give it with --help to see that method's flags"
    parser.add_argument(
        "--method", type=str.lower, choices=list(METHODS), default="dp", help=effect
    )


def run(arguments: argparse.Namespace) -> None:
    method = method_named(arguments.method)
    settings = flags.settings_from(arguments, method)
    if method.has_spaces:
        settings.setdefault(SPACE.name, AUTO)
    inputs = (arguments.file, arguments.labels)
    check_target(arguments.out, inputs)
    check_target(arguments.save_scene, inputs, ("json",))
    check_target(arguments.report, inputs, ("html",))
    try:
        dataset = _dataset(arguments, settings)
    except AmbiguousError as error:
        raise AmbiguousError(error.problem, flags.flag(error.choice), error.options) from None
    with remembering():
        with progress_bar():
            result = method.run(dataset, **settings)
        scene = Scene.of(dataset, method.key, settings, result)
        write_result(dataset, scene, result, arguments.out, arguments.report)
    if arguments.save_scene:
        write_whole(arguments.save_scene, scene.to_json())


def _dataset(arguments: argparse.Namespace, settings: dict[str, Any]) -> Dataset:
    """The data. The rows that a target column marks are added to `settings`."""
    reading = flags.reading_from(arguments)
    source = read_file(arguments.file)
    labels = read_file(arguments.labels) if arguments.labels else None
    dataset = interpret(source, reading, labels)
    if column := getattr(arguments, "target_column", None):
        marked = marked_rows(dataset, column, arguments.target_value)
        settings["targets"] = (*settings.get("targets", ()), *marked)
        if (without := reading_without(dataset, column)) != reading:
            return interpret(source, without, labels)
    return dataset
