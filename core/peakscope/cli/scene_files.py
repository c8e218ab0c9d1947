"""Opening a scene with the files that it was made from."""

import argparse
from pathlib import Path, PureWindowsPath

from peakscope.data.dataset import Dataset
from peakscope.data.errors import listed
from peakscope.data.loading import read_file
from peakscope.data.samples import sample_path
from peakscope.evaluation.scene import MAX_SCENE_BYTES, File, Scene


def add_scene_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", type=Path, metavar="SCENE", help="a scene file")
    for role in ("data", "labels"):
        effect = f"its {role} file (default: the one of that name beside the scene, or here)"
        parser.add_argument(f"--{role}", type=Path, metavar="FILE", help=effect)


class SceneFiles:
    def __init__(self, arguments: argparse.Namespace) -> None:
        path = arguments.scene
        with path.open("rb") as stream:
            self.scene = scene = Scene.from_json(stream.read(MAX_SCENE_BYTES + 1))
        data = arguments.data or (scene.sample and sample_path(scene.sample))
        self._data = data or _found(scene.data, path, "data")
        self._labels = scene.labels and (arguments.labels or _found(scene.labels, path, "labels"))
        # The scene's own files are inputs too, even where copies were given in their place.
        own = [
            place for file in (scene.data, scene.labels) if file for place in _places(file, path)
        ]
        self.inputs = (path, self._data, arguments.labels, *own)

    def dataset(self) -> Dataset:
        labels = read_file(self._labels) if self._labels else None
        return self.scene.dataset(read_file(self._data), labels)


def _places(file: File, scene: Path) -> list[Path]:
    """A scene may come from anyone, so it cannot name a folder, with either kind of slash."""
    return [folder / PureWindowsPath(file.name).name for folder in (scene.parent, Path())]


def _found(file: File, scene: Path, role: str) -> Path:
    for path in _places(file, scene):
        if path.is_file():
            return path
    raise ValueError(f"The scene needs the file {listed([file.name])}. Give it with --{role}.")
