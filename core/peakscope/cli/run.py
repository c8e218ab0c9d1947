"""`peakscope run SCENE`."""

import argparse
from pathlib import Path, PureWindowsPath

from peakscope.cli.output import add_out_flag, check_target, compute_and_write
from peakscope.data.errors import listed
from peakscope.data.loading import read_file
from peakscope.data.samples import sample_path
from peakscope.evaluation.scene import MAX_SCENE_BYTES, File, Scene
from peakscope.methods.registry import method_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", type=Path, metavar="SCENE", help="a scene file")
    for role in ("data", "labels"):
        effect = f"its {role} file (default: the one of that name beside the scene, or here)"
        parser.add_argument(f"--{role}", type=Path, metavar="FILE", help=effect)
    add_out_flag(parser)


def run(arguments: argparse.Namespace) -> None:
    with arguments.scene.open("rb") as stream:
        scene = Scene.from_json(stream.read(MAX_SCENE_BYTES + 1))
    data = arguments.data or (scene.sample and sample_path(scene.sample))
    data = data or _found(scene.data, arguments.scene, "data")
    labels = scene.labels and (arguments.labels or _found(scene.labels, arguments.scene, "labels"))
    # The scene's own files are safe too, even where copies were given in their place.
    own = [p for file in (scene.data, scene.labels) if file for p in _places(file, arguments.scene)]
    check_target(arguments.out, (arguments.scene, data, arguments.labels, *own))
    dataset = scene.dataset(read_file(data), read_file(labels) if labels else None)
    compute_and_write(dataset, method_named(scene.method), scene.settings, arguments.out)


def _places(file: File, scene: Path) -> list[Path]:
    """A scene may come from anyone, so it cannot name a folder, with either kind of slash."""
    return [folder / PureWindowsPath(file.name).name for folder in (scene.parent, Path())]


def _found(file: File, scene: Path, role: str) -> Path:
    for path in _places(file, scene):
        if path.is_file():
            return path
    raise ValueError(f"The scene needs the file {listed([file.name])}. Give it with --{role}.")
