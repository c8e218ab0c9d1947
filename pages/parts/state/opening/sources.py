"""The ways in which data gets into a workspace. All of them compute: call them inside `work`."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from pages.parts.state import going_in
from pages.parts.state.choices import MADE_ON_TAB, OpenData, Stroke, chosen_settings
from pages.parts.state.opening.refusals import try_reading
from pages.parts.state.opening.rereading import carried_over
from pages.parts.state.workspace import Workspace
from peakscope.cli.serve import FILE_VARIABLE
from peakscope.data.errors import DataError, listed
from peakscope.data.export import export_table
from peakscope.data.formats.parsing import ParsedFile
from peakscope.data.loading import interpret, read, read_file
from peakscope.data.reading import Reading
from peakscope.data.samples import SAMPLES, load_sample, sample_path
from peakscope.data.shapes import SHAPES
from peakscope.evaluation.scene import FORMAT, Scene, SceneError
from peakscope.evaluation.selection import Subset, whole_of
from peakscope.methods.parameters import Number, check_settings
from peakscope.methods.registry import method_named
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.memory import require_memory

OPENING_SAMPLE = "peaks"
# In `workspace.started`: the search for a better fit than the first result for a new file.
OFFER = "offer"
OWN = {"own": "1"}
# Reading takes about this many bytes of memory for each byte of a file.
_READING_COST = 4
_SCENE_OPENING = re.compile(rb'\s*\{\s*"format"\s*:\s*"%b"' % FORMAT.encode())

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


def sample_entry(key: str) -> OpenData:
    dataset = load_sample(key)
    return OpenData(key, SAMPLES[key].title, dataset, {"sample": key})


def open_sample(workspace: Workspace, key: str) -> None:
    workspace.use(workspace.choices.data.get(key) or sample_entry(key))


def close(workspace: Workspace, key: str) -> None:
    """Take this data out of the picker, and go on with the last of the rest."""
    rest = workspace.choices.without_data(key)
    if rest.current == key:
        rest = rest.using([*rest.data.values()][-1] if rest.data else sample_entry(OPENING_SAMPLE))
    workspace.update(lambda _: rest)


def shape_recipe(text: str) -> dict[str, Any]:
    """The arguments of `open_shape` from its link, such as "moons,1000,0.2,0"."""
    shape, *texts = text.split(",")
    given = {p.name: p.parse(each) for p, each in zip(SHAPE_PARAMETERS, texts, strict=False)}
    return {"shape": shape, **check_settings(SHAPE_PARAMETERS, given)}


def painted_points(strokes: tuple[Stroke, ...]) -> tuple[Floats, Ints]:
    X = np.concatenate([np.empty((0, 2)), *(stroke.points for stroke in strokes)])
    groups = [stroke.group + 1 for stroke in strokes]
    return X, np.repeat(groups, [len(stroke.points) for stroke in strokes]).astype(int)


def open_painted(workspace: Workspace, strokes: tuple[Stroke, ...]) -> None:
    key = MADE_ON_TAB["paint"]
    if strokes:
        _open_made(workspace, _made(key, "Painted", *painted_points(strokes), OWN), appended=True)
    else:
        close(workspace, key)
    workspace.change(strokes=strokes, data_tab="paint")


def open_shape(workspace: Workspace, shape: str, size: int, noise: float, seed: int) -> None:
    if shape not in SHAPES:
        raise DataError(f"There is no shape {listed([shape])}. Choose from {', '.join(SHAPES)}.")
    link = {"shape": f"{shape},{size},{noise},{seed}"}
    title = f"Made: {shape.replace('_', ' ')}"
    _open_made(
        workspace, _made(MADE_ON_TAB["shapes"], title, *SHAPES[shape](size, noise, seed), link)
    )


def _made(key: str, title: str, X: Floats, y: Ints, link: dict[str, str]) -> OpenData:
    """Made data goes through a file like any other, so that scenes can name it."""
    columns = dict(zip("xyz", X.T, strict=False))
    content = export_table({**columns, "class": np.asarray(y)})
    source = read(f"{key}.csv", content)
    reading = Reading(kind="points", label="class", features=tuple(columns), scaling="none")
    return OpenData(key, title, interpret(source, reading), link, source, content=content)


def _open_made(workspace: Workspace, made: OpenData, appended: bool = False) -> None:
    notice = None
    if before := workspace.choices.data.get(made.key):
        made, notice = carried_over(before, made, appended)
    workspace.use(made)
    workspace.notice = notice or workspace.notice


def _is_scene(content: bytes) -> bool:
    """Only if it says so, since JSON may as well be data."""
    if FORMAT.encode() not in content:
        return False
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):  # A record a line, or a scene that is cut short.
        return bool(_SCENE_OPENING.match(content))
    return isinstance(fields, dict) and fields.get("format") == FORMAT


def parsed(name: str, content: bytes) -> ParsedFile:
    advice = "Close data that you no longer need."
    require_memory(_READING_COST * len(content), "Reading it", advice)
    return read(name, content)


def open_upload(workspace: Workspace, name: str, content: bytes) -> str | None:
    """Open a data file or a scene. Gives the scene's method, once the scene is complete."""
    if _is_scene(content):
        workspace.scene, workspace.scene_files = Scene.from_json(content), ()
        return _open_scene(workspace)
    source, scene = parsed(name, content), workspace.scene
    if scene and source.digest in [file.digest for file in (scene.data, scene.labels) if file]:
        workspace.scene_files += (source,)
        return _open_scene(workspace)
    open_source(workspace, source)
    if scene:  # It goes on waiting for the right file.
        scene.check(source)
    return None


def open_source(workspace: Workspace, source: ParsedFile, key: str | None = None) -> None:
    link, key = ({}, key) if key else (OWN, f"upload-{source.digest}")

    def attempt(workspace: Workspace, made: Mapping[str, Any]) -> None:
        if known := workspace.choices.data.get(key):
            workspace.use(known)  # The same file again: its choices and picks stay.
        else:
            dataset = interpret(source, Reading.of(made))
            workspace.use(OpenData(key, source.name, dataset, link, source))
            workspace.started[OFFER] = key

    try_reading(workspace, source, attempt, {})


def _open_scene(workspace: Workspace) -> str | None:
    scene = workspace.scene
    assert scene
    opened = workspace.choices.data
    known = [file for entry in opened.values() for file in (entry.source, entry.labels)]
    files = {file.digest: file for file in (*known, *workspace.scene_files) if file}
    data, labels = (
        files.get(scene.data.digest),
        files.get(scene.labels.digest if scene.labels else ""),
    )
    try:
        clustered = scene.dataset(data, labels)
    except SceneError as error:
        raise SceneError(f"{error} Upload it, and the scene opens.") from None
    dataset = whole_of(clustered)
    if scene.sample:
        entry = opened.get(scene.sample) or sample_entry(scene.sample)
    else:
        key = f"upload-{dataset.digest}"
        entry = opened.get(key) or OpenData(key, dataset.name, dataset, OWN, data, labels)
    notice, present = None, entry.dataset
    if (present.resolved, present.labels_digest) != (dataset.resolved, dataset.labels_digest):
        read_anew = replace(entry, dataset=dataset, source=source_of(entry), labels=labels)
        entry, notice = carried_over(entry, read_anew)
    workspace.use(entry)
    if isinstance(clustered, Subset):
        going_in.go_in(workspace, entry, scene.method, clustered.rows)
    workspace.use(_as_saved(workspace.entry, scene))
    workspace.scene, workspace.scene_files, workspace.notice = None, (), notice
    return scene.method


def _as_saved(entry: OpenData, scene: Scene) -> OpenData:
    settings = chosen_settings(method_named(scene.method), scene.resolved_settings)
    peeked = {name: settings.get(name) for name in scene.chosen_by_labels}
    return (
        entry.with_method(scene.method, settings=settings, picked_under=None, by_true_labels=peeked)
        .with_method(scene.method, edits=scene.edits, scene=scene, as_segments=scene.as_segments)
        .with_tab(scene.method, view="explore")
        .with_display(image_shape=scene.image_shape)
    )


def still_open(workspace: Workspace, key: str) -> OpenData:
    """For a gesture, which may come after its data has been closed."""
    if key not in workspace.choices.data:
        raise DataError("The data that this is for has been closed.")
    return workspace.choices.data[key]


def source_of(entry: OpenData) -> ParsedFile:
    return entry.source or read_file(sample_path(str(entry.sample)))


def reread(workspace: Workspace, key: str, reading: Reading, **files: ParsedFile | None) -> None:
    """Read the same file another way, or with other `labels`. If that fails, nothing changes."""
    entry = workspace.choices.data[key]
    source, labels = source_of(entry), files.get("labels", entry.labels)
    dataset = interpret(source, reading, labels)
    entry, notice = carried_over(
        entry, replace(entry, dataset=dataset, source=source, labels=labels)
    )
    workspace.update(lambda choices: choices.with_data(entry))
    workspace.notice = notice
