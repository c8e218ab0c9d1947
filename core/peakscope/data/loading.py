"""`load` a file or a frame; or `read` it once and `interpret` it under different choices."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from peakscope.data.columns.choices import bag_column, chosen_columns, fields_of
from peakscope.data.columns.fields import Field
from peakscope.data.columns.items import with_outside_labels, with_rows
from peakscope.data.columns.types import holds_classes
from peakscope.data.dataset import Dataset
from peakscope.data.errors import DataError
from peakscope.data.features.distances import Pairs, distances_in
from peakscope.data.formats.parsing import ParsedFile, read
from peakscope.data.formats.text.decoding import ENCODINGS
from peakscope.data.formats.variables import SelectedVariables, select
from peakscope.data.limits import MAX_BYTES, check_bytes
from peakscope.data.preparation import COMPONENTS, prepare
from peakscope.data.reading import CHOICES, NO_COLUMN, Reading
from peakscope.data.table import Column, Role, Table, as_text

__all__ = ["interpret", "load", "located", "read", "read_file", "source_of"]

_MOST_LABEL_OPTIONS = 100


def load(path: Any, *, labels: Any = None, **choices: Any) -> Dataset:
    """Read data and prepare it for clustering.

    Parameters
    ----------
    path : a file in any format of docs/data.md; or a pandas or Polars frame, an Arrow table, an
        array or a sparse matrix, which give what their file would.
    labels : a second file, or a series or array, with one label for each row or bag.
    **choices : the fields of `peakscope.data.reading.Reading`, such as ``variable``, ``label``,
        ``roles`` and ``scaling``. Each is worked out from the data unless it is given.

    Returns
    -------
    Dataset
        Its `notes` say how the data was read, and `resolved` holds every choice.

    Raises
    ------
    DataError
        If the data cannot be used. Its `choices` are those that may get it read.
    """
    reading = Reading.of(choices)
    return interpret(
        source_of(path), reading, None if labels is None else source_of(labels, "labels")
    )


def source_of(data: Any, name: str = "data") -> ParsedFile:
    """The file at a path, or data in memory under `name`."""
    if isinstance(data, ParsedFile):
        return data
    if isinstance(data, str | PathLike):
        return read_file(data)
    from peakscope.data.formats.frames import read_object

    return read_object(data, name)


def located(path: str | PathLike[str]) -> Path:
    """The file that `path` means: "~/a.csv" is in the home folder, and "~a.csv" is here."""
    file = Path(path)
    return file.expanduser() if file.parts[:1] == ("~",) else file


def read_file(path: str | PathLike[str]) -> ParsedFile:
    file = located(path)
    try:
        check_bytes(size := file.stat().st_size)
        with file.open("rb") as stream:
            content = stream.read(size or MAX_BYTES + 1)  # A pipe has no size.
    except OSError as error:
        raise DataError(f"Cannot open {file}: {error.strerror}.") from None
    return read(file.name, content)


def interpret(
    source: ParsedFile, reading: Reading | None = None, labels: ParsedFile | None = None
) -> Dataset:
    """The data in `source` under the choices in `reading`, with `labels` from a second file."""
    reading = reading or Reading()
    try:
        selection = select(source, reading)
        dataset = _dataset(selection, reading, labels)
    except DataError as error:
        if type(error) is DataError and source.notes:  # What was not read may be the cause.
            raise DataError(" ".join([str(error), *source.notes]), **error.choices) from None
        raise
    assert dataset.table
    has_index = source.index is not None and len(source.index) == dataset.table.n_rows
    return replace(
        dataset,
        name=source.name,
        digest=source.digest,
        labels_name=labels.name if labels else "",
        labels_digest=labels.digest if labels else "",
        notes=(*source.notes, *dataset.notes),
        reading=reading,
        options=_options(dataset, selection),
        index=source.index if has_index and dataset.resolved.orientation == "rows" else None,
        in_memory=source.in_memory or bool(labels and labels.in_memory),
    )


def _dataset(selection: SelectedVariables, reading: Reading, labels: ParsedFile | None) -> Dataset:
    table, pairs = _pairs(selection.table, reading)
    table, bag, bag_reason = (table, None, "") if pairs else bag_column(table, reading)
    table, used_header = with_outside_labels(table, selection.others, labels, bag, reading)
    if pairs:
        fields, sentinels, notes = _matrix_fields(table, reading, pairs)
    else:
        fields, sentinels, notes = fields_of(table, reading, bag, bag_reason)
    resolved = replace(
        selection.resolved,
        kind=pairs.kind if pairs else "bags" if bag else "points",
        literal=bool(reading.literal),
        types=tuple((f.name, f.type) for f in fields if not pairs or f.name in table.beside),
        missing=tuple(sentinels.items()),
        label=next(iter(_named(fields, "label")), NO_COLUMN),
        labels_header=used_header or None,
        ids=_ids(fields, chosen_columns(table, reading, "ids")),
    )
    dataset = Dataset(
        np.empty(0), notes=(*table.notes, *notes), table=table, fields=fields, resolved=resolved
    )
    if pairs:
        return replace(with_rows(dataset, pairs.distances, reading), kind="distances")
    return _with_features(dataset, reading)


def _named(fields: Sequence[Field], role: Role) -> list[str]:
    return [field.name for field in fields if field.role == role]


def _ids(fields: Sequence[Field], chosen: list[Column]) -> tuple[str, ...]:
    """The first names the rows: the user's first, or else words rather than numbers."""
    order = {column.name: place for place, column in enumerate(chosen)}
    ids = [field for field in fields if field.role == "id"]
    ids.sort(key=lambda f: (order.get(f.name, len(order)), f.column.numbers is not None))
    return tuple(field.name for field in ids)


def _pairs(table: Table, reading: Reading) -> tuple[Table, Pairs | None]:
    is_asked = reading.kind in ("distances", "similarities")
    if not is_asked and (reading.kind or reading.features or reading.bag or table.bag):
        return table, None
    return distances_in(table, reading.kind)


def _matrix_fields(
    table: Table, reading: Reading, pairs: Pairs
) -> tuple[tuple[Field, ...], dict[str, str], list[str]]:
    """Only the columns beside a matrix have roles to choose from."""
    about = replace(table, columns=tuple(table[name] for name in table.beside))
    found, _, notes = fields_of(
        about,
        replace(
            reading,
            features=(),
            missing=(),
            roles=tuple(pair for pair in reading.roles or () if pair[1] != "feature"),
        ),
        None,
    )
    beside = {field.name: field for field in found}
    inside = (Field(c, "number", "feature", "holds numbers", pairs.kind) for c in table.columns)
    return tuple(beside.get(field.name, field) for field in inside), {}, notes


def _with_features(dataset: Dataset, reading: Reading) -> Dataset:
    assert dataset.table
    features = [field for field in dataset.fields if field.role == "feature"]
    order = {
        dataset.table[name].name: i for i, name in reversed([*enumerate(reading.features or ())])
    }
    features.sort(key=lambda field: order.get(field.name, len(order)))
    is_data = (
        f.column.numbers is not None or f.type in ("vector", "date") or holds_classes(f.column)
        for f in features
    )
    if not features or (reading.features is None and not reading.roles and not any(is_data)):
        raise _no_features(dataset.fields, reading)
    fill, bag = reading.fill or "median", next(iter(_named(dataset.fields, "bag")), NO_COLUMN)
    # Distances between bags are defined on the instances as they are.
    scaling = reading.scaling or ("none" if bag else None)
    preparation, X, notes = prepare(features, fill, scaling, reading.components)
    resolved = replace(
        dataset.resolved,
        bag=bag,
        features=tuple(field.name for field in features),
        one_hot=any(each.levels is not None for each in preparation.inputs),
        fill=fill,
        scaling=preparation.scaling,
        components=reading.components if preparation.basis is None else preparation.basis.shape[1],
    )
    dataset = with_rows(replace(dataset, resolved=resolved), X, reading)
    return replace(
        dataset,
        preparation=preparation,
        feature_names=preparation.feature_names,
        notes=(*dataset.notes, *notes),
    )


def _no_features(fields: Sequence[Field], reading: Reading) -> DataError:
    if (
        any(field.column.numbers is not None for field in fields)
        or reading.features is not None
        or reading.roles
    ):
        message = "No column is left to cluster on. Choose features, or set label to none."
        return DataError(message, features=[field.name for field in fields], label=(NO_COLUMN,))
    if reading.one_hot is False:
        return DataError(
            "The file has no numeric columns. Turn one_hot on to use its text.", one_hot=(True,)
        )
    return DataError(
        "The file has no columns of numbers or of repeated values, so it does not look like a "
        "table of data. If it is one, set separator or header.",
        separator=(),
        header=(),
    )


def _options(dataset: Dataset, selection: SelectedVariables) -> dict[str, tuple[Any, ...]]:
    """For the choices that take one value or a list. Those for each column are in `fields`."""
    table, resolved = dataset.table, dataset.resolved.given()
    assert table is not None
    columns = table.beside if dataset.kind == "distances" else table.names
    by_type: dict[str, tuple[Any, ...]] = {
        "column": (NO_COLUMN, *columns),
        "columns": columns,
        "count": tuple(range(11)),
        "switch": (False, True),
        "text": selection.candidates,
    }
    by_name: dict[str, tuple[Any, ...]] = {
        "encoding": ENCODINGS,
        "components": (0, 10, 20, 50, COMPONENTS, 200),
    }
    if label := resolved["label"]:
        classes = ("", *map(as_text, table[label].levels[:_MOST_LABEL_OPTIONS]))
        by_name |= {"missing_label": classes, "positive": classes}
    options = {}
    for name, value in resolved.items():
        if CHOICES[name].takes != "per column":
            usual = by_name.get(name) or CHOICES[name].options or by_type[CHOICES[name].takes]
            options[name] = usual if isinstance(value, tuple) or value in usual else (value, *usual)
    return options
