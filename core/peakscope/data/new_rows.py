"""A second file, read as the training data was and put through its fitted preparation."""

from dataclasses import replace
from typing import Any

from peakscope.data.columns import names
from peakscope.data.columns.choices import bag_column, fields_of, viewed
from peakscope.data.columns.fields import Field
from peakscope.data.columns.items import with_outside_labels, with_rows
from peakscope.data.dataset import Dataset
from peakscope.data.errors import DataError, counted, listed
from peakscope.data.formats.parsing import LAYOUT_CHOICES
from peakscope.data.formats.variables import select
from peakscope.data.loading import source_of
from peakscope.data.reading import NO_COLUMN, Reading
from peakscope.data.table import Column, Table, matrix_of

# The choices that new rows have for themselves. All others are the training data's.
OWN_CHOICES = ("variable", "orientation", *(name for name in LAYOUT_CHOICES if name != "literal"))
_AS_TRAINED = "as in the training data"


def load_like(training: Dataset, new: Any, reading: Reading | None = None) -> Dataset:
    """New rows or bags with the training data's features, on its scale. They need no labels.

    `new` is anything that `load` takes, or a parsed file. `reading` is for its own layout, which
    is otherwise worked out afresh: the two files may have been saved in different ways.
    """
    source, trained = source_of(new), training.resolved
    reading = replace(reading or Reading(), literal=trained.literal)
    if reading.variable is None and trained.variable in source.variables:
        reading = replace(reading, variable=trained.variable)
    if reading.orientation is None and trained.orientation == "rows" and not source.is_matlab:
        reading = replace(reading, orientation="rows")
    selection = select(source, replace(reading, components=trained.components))
    dataset = conformed(training, selection.table, selection.others)
    return replace(
        dataset,
        name=source.name,
        digest=source.digest,
        reading=reading,
        index=source.index,
        in_memory=source.in_memory,
    )


def conformed(training: Dataset, table: Table, vectors: tuple[Column, ...] = ()) -> Dataset:
    """`table` under the training data's types and roles. `vectors` may have one entry a bag."""
    preparation, trained = training.preparation, training.resolved
    if preparation is None:
        raise DataError("New rows need training data whose features came from a table.")
    own = _with_training_names(training, table)
    wanted = [each.name for each in preparation.inputs]
    own = _with_vectors(training, own)
    if missing := [name for name in wanted if name not in own]:
        raise DataError(
            f"The new data lacks the columns {listed(missing)}, which the training data uses."
        )
    bag = None
    if training.kind == "bags":
        own, bag, _ = bag_column(own, Reading(bag=trained.bag if str(trained.bag) in own else None))
        if not bag:
            raise DataError(
                f"The new data holds no bags: it lacks the column {listed([trained.bag])}."
            )
    own, _ = with_outside_labels(own, vectors, None, bag, Reading())
    fields = _fields(training, own, bag)
    X, notes = preparation.apply([field for field in fields if field.role == "feature"])
    dataset = Dataset(
        X,
        table=own,
        fields=fields,
        preparation=preparation,
        notes=(*own.notes, *notes),
        feature_names=preparation.feature_names,
        resolved=trained,
    )
    dataset = with_rows(dataset, X, trained)
    return dataset if dataset.class_names else replace(dataset, y=None)


def _fields(training: Dataset, table: Table, bag: Column | None) -> tuple[Field, ...]:
    """Features are read as they were in training. Other columns may differ, and are guessed."""
    trained, literal = training.resolved, bool(training.resolved.literal)
    known, sentinels = {f.name: f for f in training.fields}, dict(trained.missing or ())
    is_feature = {name: name in known and known[name].role == "feature" for name in table.names}
    rest = tuple(column for column in table.columns if not is_feature[column.name])
    rest_table = replace(
        table, columns=rest, beside=tuple(c.name for c in rest if c.name in table.beside)
    )
    label = (
        trained.label if str(trained.label) in rest_table else None if trained.label else NO_COLUMN
    )
    roles = tuple(
        (c.name, known[c.name].role)
        for c in rest
        if c.name in known and known[c.name].role != "bag"
    )
    reading = Reading(label=label, roles=roles, features=(), missing=(), literal=literal)
    others = fields_of(rest_table, reading, bag)[0] if rest else ()
    fields = {field.name: field for field in others}
    for column in table.columns:
        if is_feature[column.name]:
            found = known[column.name].type
            column = viewed(column, found, sentinels.get(column.name, ""), literal)
            fields[column.name] = Field(column, found, "feature", _AS_TRAINED, _AS_TRAINED)
    return tuple(fields[name] for name in table.names)


def _with_training_names(training: Dataset, table: Table) -> Table:
    """By name, whatever the capitals. Where either file has no names, by place."""
    assert training.table
    if _has_names(table) and _has_names(training.table):
        spelled = {name.casefold(): name for name in training.table.names if name not in table}
        return table.renamed(spelled.get(name.casefold(), name) for name in table.names)
    roles = {field.name: field.role for field in training.fields}
    own = [column.name for column in training.table.own]
    layouts = [
        own,
        [name for name in own if roles[name] != "label"],
        [name for name in own if roles[name] not in ("label", "describes")],
        [name for name in own if roles[name] in ("feature", "bag")],
        [name for name in own if roles[name] == "feature"],
    ]
    if any(field.type == "vector" for field in training.fields):
        return table
    titles = next((layout for layout in layouts if len(layout) == len(table.own)), None)
    if titles is None:
        raise DataError(
            f"The new data has {counted(len(table.own), 'column')} and the training data has "
            f"{len(own):,}. Without names they need the same columns in the same order, but for "
            "the label."
        )
    places = iter(titles)
    return table.renamed(name if name in table.beside else next(places) for name in table.names)


def _has_names(table: Table) -> bool:
    return table.named and not all(names.AUTOMATIC.fullmatch(c.name) for c in table.own)


def _with_vectors(training: Dataset, table: Table) -> Table:
    """A vector that comes as a column for each place, as in a CSV file, gathered again."""
    for field in training.fields:
        if field.type == "vector" and field.role == "feature" and field.name not in table:
            parts = [c for c in table.own if c.numbers is not None]
            parts = [
                c for c in parts if c.name.startswith(f"{field.name} ") or not _has_names(table)
            ]
            if parts:
                gathered = set(parts)
                kept = tuple(column for column in table.columns if column not in gathered)
                vectors = Column.of_vectors(field.name, matrix_of(parts))
                table = replace(table, columns=(vectors, *kept))
    return table
