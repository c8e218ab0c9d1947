"""`load` a file; or `read` it once and `interpret` it under different choices."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from peakscope.data.columns import names, roles
from peakscope.data.columns.assignment import (
    Assignment,
    assign,
    bag_column,
    bag_members,
    label_values,
)
from peakscope.data.dataset import Dataset
from peakscope.data.distances import distances_in
from peakscope.data.errors import DataError, listed
from peakscope.data.formats.decoding import ENCODINGS
from peakscope.data.formats.parsing import ParsedFile, read
from peakscope.data.limits import MAX_BYTES, check_bytes
from peakscope.data.preparation import prepare
from peakscope.data.reading import CHOICES, NO_COLUMN, Reading
from peakscope.data.table import Column, Table, as_text
from peakscope.data.variables import Selection, labels_in, select
from peakscope.runtime.arrays import Floats, Ints

__all__ = ["interpret", "load", "located", "read", "read_file"]


def load(
    path: str | PathLike[str], *, labels: str | PathLike[str] | None = None, **choices: Any
) -> Dataset:
    """Read a data file and prepare it for clustering.

    Parameters
    ----------
    path : a text table, or a .mat, .xlsx, .arff, .npy, .npz or .parquet file, perhaps gzipped.
    labels : a second file with one label for each row or bag.
    **choices : the fields of `peakscope.data.reading.Reading`, such as ``variable``, ``label``,
        ``features`` and ``scaling``. Each is worked out from the file unless it is given.

    Returns
    -------
    Dataset
        Its `notes` say how the file was read, and `resolved` holds every choice.

    Raises
    ------
    DataError
        If the file cannot be used. An `AmbiguousError` names the choice that must be made.
    """
    reading = Reading.of(choices)
    return interpret(read_file(path), reading, None if labels is None else read_file(labels))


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
            raise DataError(" ".join([str(error), *source.notes])) from None
        raise
    return replace(
        dataset,
        name=source.name,
        digest=source.digest,
        labels_name=labels.name if labels else "",
        labels_digest=labels.digest if labels else "",
        notes=(*source.notes, *dataset.notes),
        reading=reading,
        options=_options(dataset, selection),
    )


def _dataset(selection: Selection, reading: Reading, labels: ParsedFile | None) -> Dataset:
    table, matrix = _distances(selection.table, reading)
    table, bag = bag_column(table, reading) if matrix is None else (table, None)
    owners, firsts = bag_members(bag) if bag else (None, np.arange(table.n_rows))
    table = _with_outside_labels(table, selection.others, labels, bag, owners)
    if matrix is None:
        parts = assign(table, reading, bag)
    else:
        about = tuple(table[name] for name in table.beside)
        parts = assign(replace(table, columns=about), replace(reading, features=()), None)
    label = parts.label
    gap = reading.missing_label
    gap = roles.unlabelled_mark(label) if label and gap is None else gap
    y, label_notes = label_values(label, gap, owners) if label else (None, [])
    naming = next((column for column in (*parts.ids, bag) if column), None)
    if bag and naming and len(np.unique(naming.coded[0])) != len(firsts):
        naming = bag
    dataset = Dataset(
        X=np.empty(0) if matrix is None else matrix,
        y=y,
        kind="distances" if matrix is not None else "bags" if bag else "points",
        notes=(*table.notes, *parts.notes, *label_notes),
        table=table,
        row_items=owners,
        item_names=naming.values[firsts] if naming else None,
    )
    resolved = replace(
        selection.resolved,
        kind=dataset.kind,
        label=parts.label.name if parts.label else NO_COLUMN,
        missing_label=gap,
        ids=tuple(column.name for column in parts.ids),
    )
    dataset = replace(dataset, resolved=resolved)
    return dataset if matrix is not None else _with_features(dataset, parts, bag, reading)


def _distances(table: Table, reading: Reading) -> tuple[Table, Floats | None]:
    insist = reading.kind == "distances"
    if not insist and (reading.kind or reading.features or reading.bag or table.bag):
        return table, None
    return distances_in(table, insist)


def _with_outside_labels(
    table: Table,
    vectors: Sequence[Column],
    labels: ParsedFile | None,
    bag: Column | None,
    owners: Ints | None,
) -> Table:
    """With the vectors that have one entry a bag, and the labels of a second file."""
    count = table.n_rows if owners is None else int(owners.max()) + 1
    if bag and bag.whole and np.ptp(roles.range_of(bag)) == count - 1:
        owners = bag.coded[0]  # Bags numbered 1 to n: entry i is bag i's, wherever its rows are.
    for vector in vectors:
        if len(vector.values) == count:
            table = table.with_column(vector if owners is None else vector.take(owners))
        elif names.label_rank(vector.name) in (0, 2) and not roles.named_label(
            table, table.columns
        ):
            table = table.noting(
                f"{listed([vector.name])} is not used as the label: it has "
                f"{len(vector.values):,} entries for {count:,} items."
            )
    if labels is None:
        return table
    column, notes = labels_in(labels, table, (table.n_rows, count))
    if owners is not None and len(column.values) != table.n_rows:
        column = column.take(owners)
    table = table.with_column(replace(column, name="label"))
    return replace(table, label=table.names[-1]).noting(*notes)


def _with_features(
    dataset: Dataset, parts: Assignment, bag: Column | None, reading: Reading
) -> Dataset:
    if not parts.features:
        raise DataError("No column is left to cluster on. Choose features, or set label to none.")
    text = [column.name for column in parts.features if column.numbers is None]
    if text and reading.one_hot is False:
        raise DataError(f"{listed(text)}: text can be a feature only when one_hot is on.")
    if reading.features is None and not any(
        column.numbers is not None or roles.holds_classes(column) for column in parts.features
    ):
        raise DataError(
            "The file has no columns of numbers or of repeated values, so it does not look like "
            "a table of data. If it is one, set separator or header."
        )
    fill = reading.fill or "median"
    # Distances between bags are defined on the instances as they are.
    prepared = prepare(parts.features, fill, reading.scaling or ("none" if bag else None))
    X, bags, notes = prepared.X, None, prepared.notes
    if bag and (owners := dataset.row_items) is not None:
        X = X[np.argsort(owners, kind="stable")]
        bags = np.split(X, np.bincount(owners).cumsum()[:-1])
        notes.insert(0, f"{listed([bag.name])} puts {len(X):,} rows into {len(bags):,} bags.")
    resolved = replace(
        dataset.resolved,
        bag=bag.name if bag else NO_COLUMN,
        features=tuple(column.name for column in parts.features),
        one_hot=bool(text),
        fill=fill,
        scaling=prepared.scaling,
    )
    return replace(
        dataset,
        X=X,
        bags=bags,
        feature_names=prepared.feature_names,
        notes=(*dataset.notes, *notes),
        resolved=resolved,
    )


def _options(dataset: Dataset, selection: Selection) -> dict[str, tuple[Any, ...]]:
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
    options = {}
    for name, value in resolved.items():
        usual = ENCODINGS if name == "encoding" else CHOICES[name].options
        usual = usual or by_type[CHOICES[name].takes]
        options[name] = usual if isinstance(value, tuple) or value in usual else (value, *usual)
    if label := resolved["label"]:
        options["missing_label"] = ("", *map(as_text, table[label].coded[1][:100]))
    return options
