"""The Compare tab that runs data sets × methods × grids × seeds into a table for a paper."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from pages.parts.bridge import controls
from pages.parts.bridge.controls import Control
from pages.parts.state.choices import Choices, ExperimentForm
from pages.parts.state.session import session
from pages.parts.state.work import started_work
from pages.parts.state.workspace import Workspace
from peakscope.data.samples import SAMPLES, load_sample
from peakscope.evaluation.experiments import formats
from peakscope.evaluation.experiments.plan import AUTO, TRUE_COUNT, Arm, Experiment, Source
from peakscope.evaluation.experiments.protocol import protocol
from peakscope.evaluation.experiments.running import run_experiment
from peakscope.evaluation.experiments.tables import Report
from peakscope.evaluation.experiments.toml_file import toml_text
from peakscope.methods.parameters import Choice, Number
from peakscope.methods.registry import METHODS, method_named

_CHOOSERS = {
    "each": "Show every combination",
    "labels": "Keep the best by true labels",
    "silhouette": "Keep the best by silhouette",
}
_EXAMPLE = "Defaults. Or a grid, such as: {}"
_USUAL_SAMPLES = ("moons", "rings", "iris")


def parse_grid(key: str, text: str) -> dict[str, list[Any]]:
    """Read "r = 0.02, 0.05; kernel = cutoff" as lists of values."""
    method, grid = method_named(key), {}
    for part in filter(str.strip, text.split(";")):
        name, equals, values = (piece.strip() for piece in part.partition("="))
        if not equals:
            raise ValueError(
                f"{method.title}: write a grid as “name = value, value; name = value”."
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
    for key in form.methods:
        counts = form.told_count and any(
            p.name == "n_clusters" for p in method_named(key).parameters
        )
        grid = parse_grid(key, form.grids.get(key, ""))
        arms.append(Arm(key, ({"n_clusters": TRUE_COUNT} if counts else {}) | grid, form.choose))
    return Experiment(tuple(data), tuple(arms), tuple(range(form.seeds)))


def _hint(key: str) -> str:
    parameters = method_named(key).parameters
    return _EXAMPLE.format(
        "; ".join(f"{p.name} = …" for p in parameters[:4] if isinstance(p, Number | Choice))
    )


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
    last_row = [
        controls.button("run", "Run", start, primary=True),
        controls.select(
            "seeds", "Seeds", seeds, str(form.seeds), lambda count: change("seeds", int(count))
        ),
        controls.select("choose", "Of a grid", _CHOOSERS, form.choose, partial(change, "choose")),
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
        controls.group("grids", grids, "Parameter grids"),
        controls.group("last", last_row),
    ]


def experiment() -> None:
    workspace = session().workspace
    choices, finished = workspace.choices, workspace.finished_runs
    controls.panel("experiment", _form_controls(workspace))
    if workspace.started.get("experiment") == choices.experiment:
        task = "Running the experiment"
        _show(started_work("experiment", task, lambda: run_experiment(_planned(choices), finished)))


def _show(report: Report) -> None:
    items = []
    for table in report.tables:
        header, rows = table.laid_out()
        cells: list[list[str | tuple[str, bool]]] = [
            [name, *((cell.text, cell.best) for cell in row)] for name, row in rows
        ]
        items.append(
            controls.table(
                table.score, [f"{table.score}, by {header[0].lower()}", *header[1:]], cells
            )
        )
    items += [
        controls.text(f"protocol-{i}", line, "faint") for i, line in enumerate(protocol(report))
    ]
    files = [
        controls.download("CSV", partial(formats.csv_bytes, report), "table.csv"),
        controls.download("Markdown", partial(formats.markdown_text, report), "table.md"),
        controls.download("LaTeX", partial(formats.latex_text, report), "table.tex"),
        controls.download(
            "Experiment file", partial(toml_text, report.experiment), "experiment.toml"
        ),
    ]
    controls.panel("report", [controls.group("files", files), *items])
