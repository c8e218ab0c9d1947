"""A result as one HTML file that needs nothing else, and prints well."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted, listed
from peakscope.evaluation.drawing.palette import colour_of
from peakscope.evaluation.drawing.paper import draw_clusters, printed
from peakscope.evaluation.drawing.places import Map, map_of
from peakscope.evaluation.edits import Edited, apply_edits
from peakscope.evaluation.explaining.images import shape_named
from peakscope.evaluation.explaining.items import item, item_noun
from peakscope.evaluation.explaining.profiles import Profile, explain
from peakscope.evaluation.explaining.unusual import unusual_rows
from peakscope.evaluation.matching import keep_colours
from peakscope.evaluation.scene import Scene
from peakscope.evaluation.scores import all_scores
from peakscope.evaluation.selection import whole_of
from peakscope.evaluation.suggest.verdict import verdict
from peakscope.methods.contract import Result
from peakscope.methods.parameters import Choice, LabelledRows, Parameter, Rows, Switch
from peakscope.methods.registry import method_named
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import remembering

_MAP_INCHES, _MAP_DPI, _MOST_DOTS = (7.0, 4.6), 160, 50_000
_MOST_CONTRASTS, _CLUSTERS_A_TABLE = 22, 12
_SHOWN_SCORES = 2
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def report_html(
    dataset: Dataset, scene: Scene, result: Result, slots: Ints | None = None, at: Map | None = None
) -> bytes:
    """To match a page, give its map and the edited clusters' `slots` in the palette."""
    with remembering():
        edited = apply_edits(result.labels, scene.edits)
        shape = shape_named(dataset, scene.image_shape)
        labels, at = edited.labels, at or map_of(dataset, result.item_distances())
        if slots is None:
            classes = np.arange(len(result.class_names))
            slots = classes if len(classes) else keep_colours(dataset.classes, labels)
        explanation = explain(dataset, labels, shape)
        profiles = explanation.profiles
        draw = partial(_draw_map, at.coordinates, labels, slots, profiles)
        picture = base64.b64encode(printed(draw, _MAP_INCHES, "png", _MAP_DPI)).decode()
        is_clustering = dataset.kind != "bags" and not result.class_names
        page = _TEMPLATES.get_template("report.html").render(
            name=dataset.name,
            headline=_headline(dataset, scene, result, edited),
            verdict=verdict(dataset, labels) if is_clustering else None,
            scores=all_scores(dataset, replace(result, labels=labels))[:_SHOWN_SCORES],
            by_hand=edited.remark,
            map_picture=picture,
            map_name=at.name,
            explanation=explanation,
            contrasts=explanation.at_a_glance(_MOST_CONTRASTS),
            clusters_a_table=_CLUSTERS_A_TABLE,
            titles={each.label: _title(each, result, edited) for each in profiles},
            colours={p.label: colour_of(slots[p.label] if p.label >= 0 else -1) for p in profiles},
            item=partial(item, dataset, shape=shape),
            unusual=unusual_rows(dataset),
            labels=labels,
            how=how_it_was_made(dataset, scene, result),
            notes=[*dataset.notes, *result.notes],
        )
    return page.encode("utf-8", "replace")


def _headline(dataset: Dataset, scene: Scene, result: Result, edited: Edited) -> str:
    items = counted(dataset.size, item_noun(dataset))
    if (whole := whole_of(dataset)) is not dataset:
        items = f"A selection of {dataset.size:,} of {counted(whole.size, 'row')},"
    if count := len(result.class_names):
        return f"{items} in {counted(count, 'class')}"
    return f"{items} in {counted(len(edited.names), 'segment' if scene.as_segments else 'cluster')}"


def _title(profile: Profile, result: Result, edited: Edited) -> str:
    if profile.label < 0:
        return edited.title(profile.label)
    if result.class_names:
        return result.class_names[profile.label]
    return edited.names[profile.label] or profile.name or edited.title(profile.label)


def _draw_map(
    at: Floats, labels: Ints, slots: Ints, profiles: Sequence[Profile], figure: Figure
) -> None:
    rows = sampled_rows(len(at), _MOST_DOTS)
    axes, at, labels = figure.add_subplot(), at[rows], labels[rows]
    draw_clusters(axes, at, labels, slots, _MAP_INCHES[0] * _MAP_INCHES[1], as_image=True)
    # An outline, since a box would hide a small cluster.
    look: dict[str, Any] = {
        "weight": "bold",
        "path_effects": [withStroke(linewidth=2.5, foreground="white")],
    }
    for profile in profiles:
        if profile.label >= 0 and len(own := at[labels == profile.label]):
            # On a member, since the middle of a ring belongs to another cluster.
            x, y = own[np.square(own - np.median(own, axis=0)).sum(axis=1).argmin()]
            axes.annotate(str(profile.label), (x, y), (2, 2), textcoords="offset points", **look)


def how_it_was_made(dataset: Dataset, scene: Scene, result: Result) -> str:
    """A paragraph for a paper's section on methods."""
    method, checked, given, automatic = method_named(scene.method), scene.settings, [], []
    for parameter in method.parameters:
        name, value = parameter.name, checked[parameter.name]
        if name == "space" or not parameter.applies(checked):
            continue
        if value is not None:
            given += _in_words(parameter, value)
        elif name in scene.automatic:
            automatic += _in_words(parameter, scene.automatic[name])
    whole = whole_of(dataset)
    sentences = [
        f"The data, {listed([whole.name])}, has "
        f"{counted(whole.size, item_noun(whole))} ({whole.works_on})."
    ]
    if whole is not dataset:
        sentences.append(f"A selection of {dataset.size:,} of them, made by hand, was used alone.")
    sentences.append(f"{method.title} was run on {method.space(dataset, checked).description}.")
    if given:
        sentences.append(f"Its settings were {'; '.join(given)}.")
    if automatic:
        sentences.append(f"These were chosen from the data: {'; '.join(automatic)}.")
    if (shown := result.shown_rows()) is not None:
        sentences.append(f"It was shown the labels of {counted(len(shown), 'row')}.")
    if validation := result.cross_validation():
        sentences.append(validation.protocol)
    if labels := [p.label for p in method.parameters if p.name in scene.chosen_by_labels]:
        sentences.append(f"The true labels were looked at to choose {' and '.join(labels)}.")
    if remark := apply_edits(result.labels, scene.edits).remark:
        sentences.append(f"The result was then {remark}.")
    return " ".join([*sentences, f"The software was Peakscope {version('peakscope')}."])


def _in_words(parameter: Parameter, value: Any) -> list[str]:
    """By its name on the page. What is switched off or empty goes without saying."""
    label = parameter.label
    if isinstance(parameter, Rows | LabelledRows):
        return [f"{label}: {counted(len(value), 'row')} picked by hand"] if value else []
    if isinstance(parameter, Switch):
        return [f"{label}: on"] if value else []
    if isinstance(parameter, Choice):
        return [f"{label}: {parameter.title_of(value)}"]
    return [f"{label} = {value:.4g}" if isinstance(value, float) else f"{label} = {value}"]
