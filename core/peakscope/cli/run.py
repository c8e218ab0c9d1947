"""`peakscope run SCENE`."""

import argparse

from peakscope.cli.output import add_out_flag, add_report_flag, check_target, write_result
from peakscope.cli.scene_files import SceneFiles, add_scene_arguments
from peakscope.cli.terminal import progress_bar
from peakscope.runtime.stages import remembering


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_arguments(parser)
    add_out_flag(parser)
    add_report_flag(parser)


def run(arguments: argparse.Namespace) -> None:
    files = SceneFiles(arguments)
    check_target(arguments.out, files.inputs)
    check_target(arguments.report, files.inputs, ("html",))
    dataset = files.dataset()
    with remembering():
        with progress_bar():
            result = files.scene.result(dataset)
        write_result(dataset, files.scene, result, arguments.out, arguments.report)
