"""The Compare tab that runs data sets × methods × grids × seeds into a table for a paper."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.compare.report import show_report
from pages.parts.state.choices import Choices, ExperimentForm
from pages.parts.state.session import session
from pages.parts.state.work import started_work
from pages.parts.state.workspace import Workspace
from peakscope.data.samples import SAMPLES, load_sample
from peakscope.data.table import distinct_names
from peakscope.evaluation.experiments.plan import AUTO, TRUE_COUNT, Arm, Experiment, Source
from peakscope.evaluation.experiments.running import run_experiment
from peakscope.methods.parameters import Choice, Number
from peakscope.methods.registry import METHODS, method_named
from peakscope.methods.spaces import FEATURES, SPACE

_CHOOSERS = {
    "each": "Show every combination",
    "labels": "Keep the best by true labels",
    "silhouette": "Keep the best by silhouette",
}
_SPACES = {FEATURES: "The features as they are", AUTO: "What suits each, as on its page"}
_EXAMPLE = "Defaults. Or lists of values, such as: {}"
_NAMES_IN_EXAMPLE = 4
_USUAL_SAMPLES = ("moons", "rings", "iris")


def parse_grid(key: str, text: str) -> dict[str, list[Any]]:
    """Read "r = 0.02, 0.05; kernel = cutoff" as lists of values."""
    method, grid = method_named(key), {}
    for part in filter(str.strip, text.split(";")):
        name, equals, values = (piece.strip() for piece in part.partition("="))
        if not equals:
            raise ValueError(
                f"{method.title}: write the values as “name = value, value; name = value”."
            )
        parse = method.parameter(name).parse
        words = re.findall(r"[^,\s]+", values)
        grid[name] = [word if word in (AUTO, TRUE_COUNT) else parse(word) for word in words]
    return grid


def _data_keys(choices: Choices) -> tuple[str, ...]:
    chosen = choices.experiment.data
    return tuple(dict.fromkeys([choices.current, *_USUAL_SAMPLES])) if chosen is None else chosen


def _planned(choices: Choices) -> Experiment:
    form, entries, arms = choices.experiment, choices.data, []
    keys = [key for key in _data_keys(choices) if key in entries or key in SAMPLES]
    data = [Source.of(entries[key].dataset if key in entries else load_sample(key)) for key in keys]
    names = distinct_names(choices.titles()[key] for key in keys)  # Files may be namesakes.
    data = [replace(source, name=name) for source, name in zip(data, names, strict=True)]
    for key in form.methods:
        method, shared = method_named(key), {}
        if method.has_spaces:
            shared[SPACE.name] = form.space
        if form.told_count and method.takes("n_clusters"):
            shared["n_clusters"] = TRUE_COUNT
        arms.append(Arm(key, shared | parse_grid(key, form.grids.get(key, "")), form.choose))
    return Experiment(tuple(data), tuple(arms), tuple(range(form.seeds)))


def _hint(key: str) -> str:
    arm = Arm(key)
    listed = [p.name for p in arm.method.parameters if isinstance(p, Number | Choice)]
    names = [name for name in listed if name != arm.seed_name][:_NAMES_IN_EXAMPLE]
    return _EXAMPLE.format("; ".join(f"{name} = …" for name in names))


def _form_controls(workspace: Workspace) -> list[Control]:
    form = workspace.choices.experiment

    def latest() -> ExperimentForm:
        return replace(workspace.choices.experiment, data=_data_keys(workspace.choices))

    def change(name: str, value: Any) -> None:
        workspace.change(experiment=replace(latest(), **{name: value}))

    def flip(name: str, key: str) -> None:
        chosen = getattr(latest(), name)
        change(
            name,
            tuple(other for other in chosen if other != key) if key in chosen else (*chosen, key),
        )

    def set_grid(key: str, text: str) -> None:
        change("grids", {**latest().grids, key: text})

    def start() -> None:
        workspace.change(experiment=latest())
        workspace.started["experiment"] = latest()

    data = workspace.choices.titles()
    methods = {key: method_named(key).title for key in METHODS if not method_named(key).needs_goal}
    seeds = {str(count): str(count) for count in (1, 3, 5, 10, 20, 30)}
    grids = [
        controls.entry(
            f"grid-{key}",
            methods[key],
            form.grids.get(key, ""),
            partial(set_grid, key),
            _hint(key),
        )
        for key in form.methods
    ]
    grids.append(
        controls.select(
            "choose", "With several values", _CHOOSERS, form.choose, partial(change, "choose")
        )
    )
    last_row = [
        controls.button("run", "Run the experiment", start, primary=True),
        controls.select(
            "seeds",
            "Random seeds",
            seeds,
            str(form.seeds),
            lambda count: change("seeds", int(count)),
        ),
        controls.select("space", "Methods work on", _SPACES, form.space, partial(change, "space")),
        controls.toggle(
            "told",
            "Tell methods the true number of classes",
            form.told_count,
            partial(change, "told_count"),
        ),
    ]
    return [
        controls.text("data-heading", "", label="Data sets"),
        controls.tabs("data-sets", data, _data_keys(workspace.choices), partial(flip, "data")),
        controls.text("method-heading", "", label="Methods"),
        controls.tabs("methods", methods, form.methods, partial(flip, "methods")),
        controls.group("grids", grids, "Parameter values to try"),
        controls.group("last", last_row),
    ]


def experiment() -> None:
    workspace = session().workspace
    choices, finished = workspace.choices, workspace.finished_runs
    controls.panel("experiment", _form_controls(workspace))
    if workspace.started.get("experiment") == choices.experiment:
        task = "Running the experiment"
        report = started_work(
            "experiment", task, lambda: run_experiment(_planned(choices), finished)
        )
        show_report(report)
