"""The ways in which data gets into a workspace. All of them compute: call them inside `work`."""

import os
from functools import cache
from typing import Any

import numpy as np

from pages.parts.state.choices import Display
from pages.parts.state.workspace import OpenData, Question, Workspace
from peakscope.cli.serve import FILE_VARIABLE
from peakscope.data.errors import AmbiguousError, DataError, listed
from peakscope.data.export import export_table
from peakscope.data.formats.parsing import ParsedFile
from peakscope.data.loading import interpret, read, read_file
from peakscope.data.reading import Reading
from peakscope.data.samples import SAMPLES, load_sample, sample_path
from peakscope.data.shapes import SHAPES
from peakscope.evaluation.scene import Scene, SceneError
from peakscope.methods.parameters import Number, check_settings
from peakscope.methods.registry import method_named
from peakscope.runtime.arrays import Floats, Ints

OPENING_SAMPLE = "peaks"
OWN = {"own": "1"}

SHAPE_PARAMETERS = (
    Number(
        name="size",
        label="Points",
        effect="How many points to make.",
        default=1000,
        span=lambda *_: (20, 1e6),
        low=3,
        high=1e6,
        whole=True,
        scale="log",
    ),
    Number(
        name="noise",
        label="Noise",
        effect="From crisp shapes at 0 to groups that run into one another at 1.",
        default=0.2,
        span=lambda *_: (0, 1),
        high=1,
    ),
    Number(
        name="seed",
        label="Seed",
        effect="Draws other points of the same shape.",
        default=0,
        span=lambda *_: (0, 99),
        high=2**32,
        whole=True,
    ),
)


def open_first(workspace: Workspace) -> None:
    """The file that the server was started on, or else a sample."""
    open_sample(workspace, OPENING_SAMPLE)
    if path := os.environ.get(FILE_VARIABLE):
        open_source(workspace, _launch_file(path), key="launch")


@cache
def _launch_file(path: str) -> ParsedFile:
    return read_file(path)


def open_sample(workspace: Workspace, key: str) -> None:
    dataset = load_sample(key)
    fresh = OpenData(key, SAMPLES[key].title, dataset, {"sample": key})
    workspace.add(workspace.entries.get(key, fresh))


def shape_recipe(text: str) -> dict[str, Any]:
    """The arguments of `open_shape` from its link, such as "moons,1000,0.2,0"."""
    shape, *texts = text.split(",")
    given = {p.name: p.parse(each) for p, each in zip(SHAPE_PARAMETERS, texts, strict=False)}
    return {"shape": shape, **check_settings(SHAPE_PARAMETERS, given)}


def painted_points(workspace: Workspace) -> tuple[Floats, Ints]:
    strokes = workspace.strokes
    X = np.concatenate([np.empty((0, 2)), *(points for points, _ in strokes)])
    return X, np.repeat(
        [group + 1 for _, group in strokes], [len(points) for points, _ in strokes]
    ).astype(int)


def open_painted(workspace: Workspace) -> None:
    if workspace.strokes:
        open_made(workspace, "painted", "Painted", *painted_points(workspace), OWN)
    else:
        open_sample(workspace, OPENING_SAMPLE)
        workspace.entries.pop("painted", None)


def open_shape(workspace: Workspace, shape: str, size: int, noise: float, seed: int) -> None:
    if shape not in SHAPES:
        raise DataError(f"There is no shape {listed([shape])}. Choose from {', '.join(SHAPES)}.")
    link = {"shape": f"{shape},{size},{noise},{seed}"}
    title = f"Made: {shape.replace('_', ' ')}"
    open_made(workspace, "shape", title, *SHAPES[shape](size, noise, seed), link)


def open_made(
    workspace: Workspace, key: str, title: str, X: Floats, y: Ints, link: dict[str, str]
) -> None:
    """Made data goes through a file like any other, so that scenes can name it."""
    columns = dict(zip("xyz", X.T, strict=False))
    content = export_table({**columns, "class": np.asarray(y)})
    source = read(f"{key}.csv", content)
    reading = Reading(kind="points", label="class", features=tuple(columns), scaling="none")
    workspace.add(OpenData(key, title, interpret(source, reading), link, source, content=content))


def open_upload(workspace: Workspace, name: str, content: bytes) -> str | None:
    """Open a data file or a scene. Gives the scene's method, once the scene is complete."""
    if name.lower().endswith(".json"):
        workspace.scene, workspace.scene_files = Scene.from_json(content), ()
        return _open_scene(workspace)
    source, scene = read(name, content), workspace.scene
    if scene and source.digest in [file.digest for file in (scene.data, scene.labels) if file]:
        workspace.scene_files += (source,)
        return _open_scene(workspace)
    workspace.scene = None
    open_source(workspace, source)
    if scene:
        scene.check(source)
    return None


def open_source(
    workspace: Workspace, source: ParsedFile, reading: Reading | None = None, key: str | None = None
) -> None:
    workspace.question = None
    if reading is None and (known := workspace.entries.get(f"upload-{source.digest}")):
        workspace.add(known)  # The same file again: its choices and picks stay.
        return
    reading = reading or Reading()
    try:
        dataset = interpret(source, reading)
    except AmbiguousError as error:
        workspace.question = Question(source, reading, error.with_traceback(None))
        return
    link = {} if key else OWN
    workspace.add(OpenData(key or f"upload-{source.digest}", source.name, dataset, link, source))


def _open_scene(workspace: Workspace) -> str | None:
    scene = workspace.scene
    assert scene
    known = [file for entry in workspace.entries.values() for file in (entry.source, entry.labels)]
    files = {file.digest: file for file in (*known, *workspace.scene_files) if file}
    data, labels = (
        files.get(scene.data.digest),
        files.get(scene.labels.digest if scene.labels else ""),
    )
    try:
        dataset = scene.dataset(data, labels)
    except SceneError as error:
        raise SceneError(f"{error} Upload it, and the scene opens.") from None
    if scene.sample:
        open_sample(workspace, scene.sample)
    else:
        fresh = OpenData(f"upload-{dataset.digest}", dataset.name, dataset, OWN, data, labels)
        workspace.add(workspace.entries.get(fresh.key, fresh))
    entry = workspace.entry
    if (entry.dataset.resolved, entry.dataset.labels_digest) != (
        dataset.resolved,
        dataset.labels_digest,
    ):
        entry.labels = None
        reread(entry, scene.reading, labels)
    workspace.scene, workspace.scene_files = None, ()
    tuning = entry.tuning(scene.method)
    tuning.set(method_named(scene.method).non_default(scene.settings))
    tuning.by_true_labels = {name: tuning.settings.get(name) for name in scene.chosen_by_labels}
    tuning.view = "explore"
    return scene.method


def reread(entry: OpenData, reading: Reading, labels: ParsedFile | None = None) -> None:
    """Read the same file another way. If that fails, the entry stays as it was."""
    source, labels = entry.source or read_file(sample_path(entry.key)), labels or entry.labels
    dataset, before = interpret(source, reading, labels), entry.dataset
    entry.source, entry.labels, entry.dataset = source, labels, dataset
    entry.display = Display(typed_classes=entry.display.typed_classes)
    same_items = (dataset.size, dataset.resolved.variable) == (
        before.size,
        before.resolved.variable,
    )
    entry.tunings = {key: tuning.restart() for key, tuning in entry.tunings.items() if same_items}
