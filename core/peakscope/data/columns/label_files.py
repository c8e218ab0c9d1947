"""Labels from a second file: which column holds them, and which row is whose."""

from typing import NamedTuple

import numpy as np

from peakscope.data.columns import names
from peakscope.data.columns.types import holds_classes
from peakscope.data.errors import DataError, counted, listed
from peakscope.data.formats.parsing import ParsedFile, TextCells
from peakscope.data.formats.variables import fitted, from_one_hot, transposed, vector_of
from peakscope.data.reading import Reading
from peakscope.data.table import Column, Table, as_text, matrix_of

_MOST_KEYS = 5


class Joined(NamedTuple):
    """`used_header` says that only `labels_header` made the first row a header."""

    labels: Column
    notes: list[str]
    used_header: bool = False


def labels_in(source: ParsedFile, table: Table, count: int, reading: Reading) -> Joined:
    """One label a row of `table`, in its order; or one for each of its `count` bags."""
    found, below_first_row = _tables(source)
    notes = [f"The labels come from {listed([source.name])}."]
    for part in found:
        if joined := _by_name(part, table, bool(reading.literal)):
            return Joined(joined.labels, notes + joined.notes)
    counts = (table.n_rows, count)
    if labels := _by_position(found, counts):
        return Joined(labels, notes)
    for whole, body in below_first_row:
        if labels := _by_position([body], counts):
            first = listed([",".join(as_text(column.values[0]) for column in whole.columns)])
            if not (reading.labels_header or _first_row_is_header(whole)):
                raise DataError(
                    f"{listed([source.name])} holds {whole.n_rows:,} labels, but the data has "
                    f"{count:,} items. If its first row, {first}, is a header, delete that row or "
                    "turn labels_header on.",
                    labels_header=(True,),
                )
            notes.append(f"It has one row too many, so its first, {first}, is read as a header.")
            return Joined(labels, notes, bool(reading.labels_header))
    held = f"{found[0].n_rows:,}" if found else "no"
    raise DataError(
        f"{listed([source.name])} holds {held} labels, but the data has {count:,} items."
    )


def _tables(source: ParsedFile) -> tuple[list[Table], list[tuple[Table, Table]]]:
    """The ways to read the file; and its text tables, with and without their first row."""
    found: list[Table] = []
    below_first_row = []
    for path, part in source.variables.items():
        if isinstance(part, TextCells):
            found += [part.table(Reading())[0], part.table(Reading(header=0))[0]]
            if found[-1].n_rows > 2:
                below_first_row.append((found[-1], part.table(Reading(header=1))[0]))
        elif isinstance(part, Table):
            found.append(part.spread())
        elif vector := vector_of(path, part) or from_one_hot(path, part):
            found.append(Table((vector,)))
    for index, part in enumerate(found):
        is_coded = min(part.n_rows, len(part.columns)) > 1 and all(c.whole for c in part.columns)
        if is_coded and (vector := from_one_hot("label", matrix_of(part.columns))):
            found[index] = Table((vector,))
    found += [transposed(part) for part in found if part.n_rows == 1 and not part.named]
    return found, below_first_row


def _first_row_is_header(table: Table) -> bool:
    """R's "x" and pandas' 0 stand beside a blank corner, or never come again below."""
    codes, first = table.columns[-1].coded[0], as_text(table.columns[-1].values[0])
    has_corner = len(table.columns) > 1 and table.columns[0].missing[0]
    return bool(has_corner or (first in ("0", "x") and codes[0] not in codes[1:]))


def _likeliest(columns: list[Column]) -> Column | None:
    def doubt(column: Column) -> tuple[bool, bool]:
        return names.label_rank(column.name) is None, not holds_classes(column)

    return min(columns, key=doubt, default=None)


def _by_position(found: list[Table], counts: tuple[int, ...]) -> Column | None:
    fits = (fitted(c, count) for part in found for c in reversed(part.columns) for count in counts)
    return _likeliest(list(filter(None, fits)))


def _by_name(part: Table, table: Table, literal: bool) -> Joined | None:
    """Through a column of distinct names in each file, if most of the names agree."""

    def keys(column: Column) -> list[str]:
        texts = map(as_text, column.values)
        return list(texts) if literal else [" ".join(text.casefold().split()) for text in texts]

    for theirs in part.columns[:_MOST_KEYS] if len(part.columns) > 1 else ():
        rows = {key: row for row, key in enumerate(keys(theirs))}
        labels = _likeliest([column for column in reversed(part.columns) if column is not theirs])
        for ours in _keys_like(theirs, part, table, literal) if len(rows) == part.n_rows else ():
            places = np.array([rows.get(key, -1) for key in keys(ours)])
            matched = len(np.unique(places[places >= 0]))
            is_exact = matched == part.n_rows == table.n_rows
            is_likely = not literal and 2 * matched > min(part.n_rows, len(ours.levels))
            if labels and (is_exact or is_likely):
                return _joined(labels, theirs, ours, places)
    return None


def _keys_like(key: Column, part: Table, table: Table, literal: bool) -> list[Column]:
    """The column of the same name; or, whatever their names, other words or other ids."""
    if literal:
        return [table[key.name]] if part.named and key.name in table else []
    is_named = part.named and not names.AUTOMATIC.fullmatch(key.name)
    same = [c for c in table.columns if is_named and c.name.casefold() == key.name.casefold()]
    if key.numbers is None:
        return same + [column for column in table.columns if column.numbers is None][:_MOST_KEYS]
    is_id = names.ID.fullmatch(key.name)
    return same + [c for c in table.columns if is_id and names.ID.fullmatch(c.name)]


def _joined(labels: Column, theirs: Column, ours: Column, places: np.ndarray) -> Joined:
    notes = [f"Rows are matched by {listed([ours.name])}."]
    if len(unused := np.setdiff1d(np.arange(len(theirs.values)), places)):
        odd = listed(map(as_text, theirs.values[unused]))
        notes.append(f"The data has no row for {counted(len(unused), 'label')}: {odd}.")
    if (places >= 0).all():
        return Joined(labels.take(places), notes)
    lacking = dict.fromkeys(map(as_text, ours.values[places < 0]))
    notes.append(f"The labels file lacks {listed(lacking)}.")
    gap = "" if labels.values.dtype == object else np.nan
    return Joined(Column.of(labels.name, np.append(labels.values, gap)[places]), notes)
