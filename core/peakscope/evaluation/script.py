"""A short Python script that gives the same labels as the page."""

import inspect
from collections.abc import Mapping
from typing import Any

from peakscope.data.dataset import Dataset
from peakscope.data.samples import sample_key
from peakscope.evaluation.edits import Edits, Merge
from peakscope.evaluation.selection import Subset, whole_of
from peakscope.methods.contract import Method
from peakscope.methods.fit_call import LINE_WIDTH, listing
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import METHODS, method_named
from peakscope.methods.spaces import EMBEDDING, FEATURES, SPACE


def script(dataset: Dataset, key: str, settings: Settings, edits: Edits | None = None) -> str:
    """The script leaves its result in `labels`. The user's text appears in string literals only."""
    method = method_named(key)
    if method.has_spaces:  # By name: a later "auto" might decide otherwise.
        settings = {**settings, SPACE.name: method.space_name(dataset, settings)}
    imports, steps = (_fitting if method.estimator else _running)(dataset, method, settings)
    if METHODS[key].fingerprint:
        imports.insert(0, "# First run the code that registers this method.")
    for_loading, loading = _loading(dataset)
    for_editing, editing = _editing(edits) if edits else ([], [])
    lines = dict.fromkeys([*imports, *for_loading, *for_editing])
    imports = sorted(lines, key=lambda line: line.startswith("from"))
    return "\n".join([*imports, "", *loading, *steps, *editing, "print(labels)", ""])


def _loading(dataset: Dataset) -> tuple[list[str], list[str]]:
    """The imports and the lines that give `data`."""
    whole, imports, lines = whole_of(dataset), [], []
    choices, sources = whole.reading.given(), [repr(whole.name)]
    if sample := sample_key(whole):
        imports.append("from peakscope.data.samples import sample_path")
        sources = [f"sample_path({sample!r})"]
    elif whole.in_memory:
        lines.append("# First give your frame or array the name `source`.")
        sources = ["source"]
    if whole.labels_name and whole.in_memory:
        lines.append("# And give its true labels the name `true_labels`.")
        sources.append("labels=true_labels")
    elif whole.labels_name:
        choices["labels"] = whole.labels_name
    lines.append(_call("data = load", choices, *sources))
    if isinstance(dataset, Subset):
        imports += ["import numpy as np", "from peakscope.evaluation.selection import subset"]
        lines += [
            f"rows = {listing(dataset.rows.tolist())}",
            "data = subset(data, np.array(rows))  # The selection, clustered alone.",
        ]
    return imports, lines


def _editing(edits: Edits) -> tuple[list[str], list[str]]:
    """The imports and the lines that put the edits into `labels`, and give their `names`."""

    def rows(numbers: tuple[int, ...]) -> str:
        return listing(numbers, "    ")

    lines = [
        "",
        "# Edits by hand. They know a cluster by some of its rows.",
        "steps = [",
    ]
    for step in edits.steps:
        if isinstance(step, Merge):
            lines.append(f'    {{"clusters": [{", ".join(map(rows, step.clusters))}]}},')
        else:
            lines.append(f'    {{"rows": {rows(step.rows)}, "into": {rows(step.into)}}},')
    lines += ["]", "names = ["]
    lines += [f'    {{"name": {n.name!r}, "cluster": {rows(n.cluster)}}},' for n in edits.names]
    lines += [
        "]",
        'edited = apply_edits(labels, Edits.from_fields({"steps": steps, "names": names}))',
        "labels, names = edited.labels, edited.names",
    ]
    return ["from peakscope.evaluation.edits import Edits, apply_edits"], lines


def _fitting(
    dataset: Dataset, method: Method[Any], settings: Settings
) -> tuple[list[str], list[str]]:
    """The imports and the lines that fit the method's estimator."""
    known = inspect.signature(method.estimator_class()).parameters
    keywords = {name: v for name, v in method.non_default(settings).items() if name in known}
    keywords |= method.space_defaults(dataset, settings)
    space, moving = method.space_name(dataset, settings), []
    if space != FEATURES:
        uses_metric = space == EMBEDDING and "metric" in keywords
        metric = {"metric": keywords.pop("metric")} if uses_metric else {}
        moving.append(_call("data = in_space", metric, "data", repr(space)))
    elif dataset.kind == "distances":
        keywords["metric"] = "precomputed"
    call = method.fit_call(dataset, method.check(settings))
    imports = ["import numpy as np"] if call.setup else []
    imports.append(f"from peakscope import {method.estimator}, load")
    if moving:
        imports.append("from peakscope.methods.spaces import in_space")
    return imports, [
        *moving,
        *call.setup,
        _call(f"model = {method.estimator}", keywords),
        f"labels = model.fit({call.arguments}).{call.attribute}",
        *call.after,
    ]


def _running(
    dataset: Dataset, method: Method[Any], settings: Settings
) -> tuple[list[str], list[str]]:
    """The same for labels that no fitted estimator has, such as predictions for held-out bags."""
    imports = ["from peakscope import load", "from peakscope.methods.registry import method_named"]
    run = _call(f"result = method_named({method.key!r}).run", method.non_default(settings), "data")
    remark = "  # Positions in result.class_names." if dataset.kind == "bags" else ""
    return imports, [run, f"labels = result.labels{remark}"]


def _call(opening: str, keywords: Mapping[str, Any], *first: str) -> str:
    arguments = list(first)
    for name, value in keywords.items():
        is_rows = isinstance(value, tuple) and all(isinstance(row, int) for row in value)
        arguments.append(f"{name}={listing(value, '    ') if is_rows else repr(value)}")
    line = f"{opening}({', '.join(arguments)})"
    if len(line) <= LINE_WIDTH and "\n" not in line:
        return line
    return "\n".join([f"{opening}(", *(f"    {argument}," for argument in arguments), ")"])
