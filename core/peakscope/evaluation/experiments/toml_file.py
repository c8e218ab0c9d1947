"""An experiment as a TOML file."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomli_w

from peakscope.data.loading import load
from peakscope.data.reading import Reading
from peakscope.data.samples import SAMPLES, sample_path
from peakscope.evaluation.experiments.plan import AUTO, MOST_RUNS, Arm, Experiment, Source

_ENTRIES = ("data", "method", "seeds", "scores")


def read_experiment(path: Path) -> Experiment:
    """Read the file and its data, whose paths start from the file's folder."""
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise ValueError(f"{path} cannot be opened: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        is_escape = "hex value" in str(error) or "Unescaped" in str(error)
        hint = " Write a path with / or in single quotes." if is_escape else ""
        raise ValueError(f"{path} is not a TOML file in UTF-8: {error}.{hint}") from None
    if unknown := [name for name in document if name not in _ENTRIES]:
        raise ValueError(f"There is no entry {unknown[0]!r:.60}. Use {', '.join(_ENTRIES)}.")
    arms, sources = [], []
    for number, entry in enumerate(_list_of(document, "method", dict, "[[method]] blocks"), 1):
        with _blaming(f"[[method]] number {number}"):
            arms.append(_arm(entry))
    for number, entry in enumerate(_list_of(document, "data", dict, "[[data]] blocks"), 1):
        with _blaming(f"[[data]] number {number}"):
            sources.append(_source(entry, path.parent))
    scores = _list_of(document, "scores", str, 'a list of names, such as ["ARI", "NMI"]')
    # Few keyboards have the dash of Davies–Bouldin.
    scores = [name.replace("-", "–") for name in scores]
    return Experiment(tuple(sources), tuple(arms), _seeds(document), tuple(scores))


def toml_text(experiment: Experiment) -> str:
    """The file for `peakscope experiment`."""
    head = {"seeds": list(experiment.seeds), "scores": list(experiment.scores)}
    blocks = [tomli_w.dumps({name: value for name, value in head.items() if value})]
    for source in experiment.sources:
        reading = source.dataset.reading.given()
        blocks.append(_block("data", {"name": source.name, **source.origin, **reading}))
    for arm in experiment.arms:
        entry = {"method": arm.key, "name": arm.title, "choose": arm.choose}
        blocks.append(_block("method", entry | {k: _plain(v) for k, v in arm.settings.items()}))
    return "\n".join(blocks)


def _block(title: str, entry: dict[str, Any]) -> str:
    return f"[[{title}]]\n{tomli_w.dumps(entry)}"


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return AUTO if value is None else value.item() if hasattr(value, "item") else value


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"In {place}: {error}") from None


def _list_of(document: dict[str, Any], name: str, kind: type, legal: str) -> list[Any]:
    values = document.get(name, [])
    if not isinstance(values, list) or not all(isinstance(value, kind) for value in values):
        raise ValueError(f"{name} must be written as {legal}.")
    return values


def _text(entry: dict[str, Any], name: str, default: str = "") -> str:
    value = entry.pop(name, default)
    if not isinstance(value, str):
        raise ValueError(f"{name} must be text in quotes; got {value!r:.60}.")
    return value


def _seeds(document: dict[str, Any]) -> tuple[int, ...]:
    seeds = document.get("seeds", len(Experiment.seeds))
    if type(seeds) is int and seeds <= MOST_RUNS:
        return tuple(range(seeds))
    return tuple(_list_of(document, "seeds", int, f"a list, or a count up to {MOST_RUNS:,}"))


def _arm(entry: dict[str, Any]) -> Arm:
    key, name, choose = _text(entry, "method"), _text(entry, "name"), _text(entry, "choose", "each")
    return Arm(key, entry, choose, name)


def _source(entry: dict[str, Any], folder: Path) -> Source:
    name = _text(entry, "name")
    origin = {role: text for role in ("file", "sample", "labels") if (text := _text(entry, role))}
    if ("file" in origin) == ("sample" in origin):
        raise ValueError("Give either a file or a sample.")
    if "sample" in origin:
        path, title = sample_path(origin["sample"]), SAMPLES[origin["sample"]].title
    else:
        path, title = folder / origin["file"], Path(origin["file"]).name
    labels = folder / origin["labels"] if "labels" in origin else None
    return Source(name or title, load(path, labels=labels, **Reading.of(entry).given()), origin)
