"""What a reader needs to know about how a table was made, a sentence or two at a time."""

from collections import defaultdict
from collections.abc import Iterable

from peakscope.evaluation.experiments.plan import Arm, Source, spelled
from peakscope.evaluation.experiments.store import VERSION
from peakscope.evaluation.experiments.tables import (
    CHOSEN_BY_LABELS,
    COUNT_FROM_LABELS,
    SHOWN_LABELS,
    Report,
    Trial,
)
from peakscope.methods.parameters import Parameter
from peakscope.methods.spaces import AUTO, SPACE

_CHOICES = {
    "labels": f"{CHOSEN_BY_LABELS} The true labels chose the parameters: the best mean score on "
    "each data set is shown, which is optimistic.",
    "silhouette": "The silhouette chose the parameters on each data set, without true labels.",
    "": "The true labels did not choose among parameters.",
}


def protocol(report: Report) -> list[str]:
    experiment = report.experiment
    return [
        f"Peakscope {VERSION}. Mean ± sample deviation over seeds {listed(experiment.seeds)}; for "
        "cross-validation, over the repeats of all seeds. A method with no randomness ran once, "
        "and has no deviation. "
        "The best mean on each data set is bold. Items with no true label are not scored "
        "against labels.",
        *map(_data_line, experiment.sources),
        *(_method_line(arm, report) for arm in experiment.arms),
        *(f"{table.score}: {table.ranking.sentence}" for table in report.tables if table.ranking),
        *(f"Not run on {source.name}: {why}" for source, _, why in experiment.left_out()),
        *_remarks(report.shown),
        *map(failure_line, report.failed),
    ]


def failure_line(trial: Trial) -> str:
    settings = f" ({spelled(trial.written)})" if trial.written else ""
    return f"Failed: {trial.arm.title}{settings} on {trial.source.name}. {trial.error}"


def listed(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def scaling_of(source: Source) -> str:
    return source.dataset.resolved.scaling or "none"


def settings_of(arm: Arm, written: dict[str, object]) -> str:
    """`written`, and the default of every other parameter that has an effect beside them."""
    unsaid = {p.name: p.default for p in _in_effect(arm, written) if p.default not in (None, ())}
    return spelled(unsaid | written)


def _in_effect(arm: Arm, written: dict[str, object]) -> list[Parameter]:
    """The parameters, the seed aside, that have an effect under any of the values `written`."""
    defaults = {p.name: p.default for p in arm.method.parameters}
    matching = [
        defaults | dict(combination)
        for combination in arm.combinations
        if all(isinstance(v, list) or combination[name] == v for name, v in written.items())
    ]
    return [
        p
        for p in arm.method.parameters
        if p.name != arm.seed_name and any(map(p.applies, matching))
    ]


def _data_line(source: Source) -> str:
    data = source.dataset
    shape = {
        "points": f"{data.size:,} rows, {data.X.shape[1]:,} features",
        "bags": f"{data.size:,} bags, {data.X.shape[1]:,} features",
        "distances": f"distances between {data.size:,} items",
    }[data.kind]
    classes = f"{len(data.class_names):,} classes" if data.class_names else "no true labels"
    facts = f"Data {source.name}: {shape}, {classes}. Scaling: {scaling_of(source)}."
    return " ".join([facts, *data.notes])


def _method_line(arm: Arm, report: Report) -> str:
    grid = {name: v[0] if len(v) == 1 else v for name, v in arm.grid.items()}
    trials = [trial for trial in report.shown if trial.arm is arm]
    chooses = arm.choose != "each" and len(arm.combinations) > 1
    named = f"{arm.title} ({arm.method.title})" if arm.title != arm.method.title else arm.title
    sentences = [
        f"Method {named}: {settings_of(arm, grid) or 'defaults'}.",
    ]
    sentences += _automatic_spaces(trials)
    if tunes := True in arm.grid.get("tune", ()):
        sentences.append("With tune, parameters are chosen on each training fold's labels alone.")
    elif any(p.default is None and p.name not in grid for p in _in_effect(arm, grid)):
        sentences.append("Any other parameter is set from the data without labels.")
    if chooses or not tunes:
        sentences.append(_CHOICES[arm.choose if chooses else ""])
    if any(trial.told_count for trial in trials):
        sentences.append(f"{COUNT_FROM_LABELS} It was told the true number of classes.")
    if arm.method.needs_labels:
        sentences.append(
            f"{SHOWN_LABELS} It is shown some true labels, and scored on the other rows."
        )
    if chooses:
        sentences += [f"On {t.source.name}: {spelled(t.written)}." for t in trials if not t.error]
    return " ".join(sentences)


def _automatic_spaces(trials: Iterable[Trial]) -> list[str]:
    data: dict[str, dict[str, None]] = defaultdict(dict)
    for trial in trials:
        if trial.written.get(SPACE.name) == AUTO and SPACE.name in trial.automatic:
            data[trial.automatic[SPACE.name]][trial.source.name] = None
    return [f"The space was {space} on {listed(names)}." for space, names in data.items()]


def _remarks(trials: Iterable[Trial]) -> list[str]:
    notes: dict[str, dict[str, None]] = defaultdict(dict)
    for trial in trials:
        for note in trial.notes:
            notes[f"{trial.column} on {trial.source.name}"][note] = None
    return [f"Note for {place}: {' '.join(said)}" for place, said in notes.items()]
