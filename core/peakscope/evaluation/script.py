"""A short Python script that gives the same labels as the page."""

import inspect
import textwrap
from collections.abc import Mapping
from typing import Any

import peakscope
from peakscope.data.dataset import Dataset
from peakscope.evaluation.scene import sample_key
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named

_ESTIMATORS = {
    "dp": "DensityPeaks",
    "smmp": "SMMP",
    "spectral": "Spectral",
    "feedback": "FeedbackSpectral",
    "lgc": "LGC",
}
_WIDTH = 88


def script(dataset: Dataset, method: str, settings: Settings) -> str:
    """The script leaves its result in `labels`. The user's text appears in string literals only."""
    checked = method_named(method).check(settings)
    changed = method_named(method).non_default(settings)
    sample = sample_key(dataset)
    path = f"sample_path({sample!r})" if sample else repr(dataset.name)
    choices = dataset.reading.given()
    if dataset.labels_name:
        choices["labels"] = dataset.labels_name
    estimator = _ESTIMATORS.get(method)
    steps = (
        _fitting(dataset, estimator, checked, changed) if estimator else _running(method, changed)
    )
    imports = {
        "import numpy as np": any(step.startswith(("y = ", "targets = ")) for step in steps),
        f"from peakscope import {f'{estimator}, ' if estimator else ''}load": True,
        "from peakscope.data.samples import sample_path": sample,
        "from peakscope.methods.registry import method_named": not estimator,
    }
    lines = [line for line, is_needed in imports.items() if is_needed]
    return "\n".join([*lines, "", _call("data = load", choices, path), *steps, "print(labels)", ""])


def _fitting(dataset: Dataset, estimator: str, settings: Settings, changed: Settings) -> list[str]:
    known = inspect.signature(getattr(peakscope, estimator)).parameters
    keywords = {name: value for name, value in changed.items() if name in known}
    if dataset.kind == "distances":
        keywords["metric"] = "precomputed"
    model = _call(f"model = {estimator}", keywords)
    if "given" in settings:
        return [
            *_given_labels(dataset, settings),
            model,
            "labels = model.fit(data.X, y).transduction_",
        ]
    if rows := settings.get("targets"):
        mask = ["targets = np.zeros(data.size, dtype=bool)", f"targets[{_listing(rows)}] = True"]
        return [*mask, model, "labels = model.fit(data.X, targets).labels_"]
    return [model, "labels = model.fit(data.X).labels_"]


def _given_labels(dataset: Dataset, settings: Settings) -> list[str]:
    from peakscope.methods.lgc.given import given_by_data, given_by_hand

    blank = "y = np.full(data.size, -1)  # -1 is unlabelled."
    if not settings["given"]:
        given = given_by_data(dataset, settings["labels_per_class"], settings["seed"])
        if given.per_class is None:
            return [
                "y = np.array(data.classes)  # Positions in data.class_names; -1 is unlabelled."
            ]
        shown = f"shown = {_listing(given.rows.tolist())}"
        return [shown, blank, "y[shown] = data.classes[shown]  # Positions in data.class_names."]
    given = given_by_hand(dataset, settings["given"])
    lines = [f"classes = {list(given.class_names)!r}", blank]
    for index, name in enumerate(given.class_names):
        if rows := given.rows[given.classes == index].tolist():
            lines.append(f"y[{_listing(rows)}] = classes.index({name!r})")
    return lines


def _running(method: str, changed: Settings) -> list[str]:
    """For labels that no fitted estimator has, such as predictions for held-out bags."""
    run = _call(f"result = method_named({method!r}).run", changed, "data")
    return [run, "labels = result.labels  # Positions in result.class_names."]


def _listing(rows: Any, indent: str = "") -> str:
    numbers = ", ".join(map(str, rows))
    if len(numbers) < _WIDTH / 2:
        return f"[{numbers}]"
    lines = textwrap.wrap(numbers, _WIDTH - 8)
    return "\n".join(["[", *(f"{indent}    {line}" for line in lines), f"{indent}]"])


def _call(opening: str, keywords: Mapping[str, Any], *first: str) -> str:
    arguments = list(first)
    for name, value in keywords.items():
        is_rows = isinstance(value, tuple) and all(isinstance(row, int) for row in value)
        arguments.append(f"{name}={_listing(value, '    ') if is_rows else repr(value)}")
    line = f"{opening}({', '.join(arguments)})"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return "\n".join([f"{opening}(", *(f"    {argument}," for argument in arguments), ")"])
