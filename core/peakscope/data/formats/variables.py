"""Which of a file's variables is the data, which way up it is, and what belongs beside it."""

import math
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from peakscope.data.columns import names
from peakscope.data.columns.conventions import is_label
from peakscope.data.columns.types import holds_classes
from peakscope.data.errors import AmbiguousError, DataError, listed
from peakscope.data.formats.parsing import ParsedFile, TextCells, Variable
from peakscope.data.limits import check_cells, check_table
from peakscope.data.reading import Reading
from peakscope.data.table import Column, Table, as_text, distinct_names, matrix_of

_ALL_VECTORS = "all vectors"


class SelectedVariables(NamedTuple):
    """The data as one table; the choices that gave it; the variables that could be chosen.

    `others` are the vectors of the file whose length is not the table's: perhaps one a bag.
    """

    table: Table
    resolved: Reading
    candidates: tuple[str, ...]
    others: tuple[Column, ...]


def select(source: ParsedFile, reading: Reading) -> SelectedVariables:
    parts = _parts(source, reading)
    vectors = {path: vector for path, part in parts.items() if (vector := vector_of(path, part))}
    sizes = {path: _size(part) for path, part in parts.items() if path not in vectors}
    if not any(size > 3 for size in sizes.values()):
        sizes |= {path: len(vector.values) for path, vector in vectors.items()}
        longest = [v for v in vectors.values() if len(v.values) == max(sizes.values())]
        if len(longest) > 1:
            parts[_ALL_VECTORS] = _side_by_side(longest)
            sizes, vectors = {_ALL_VECTORS: 1}, {}
    hidden = {path for path, part in source.variables.items() if getattr(part, "is_hidden", False)}
    shown = {path: size for path, size in sizes.items() if path not in hidden}
    path = reading.variable or _main_variable(shown or sizes)
    if path not in parts and (
        inside := {k: n for k, n in sizes.items() if k.startswith(f"{path}.")}
    ):
        path = _main_variable(inside)
    if path not in parts:
        raise AmbiguousError(f"The file has no {listed([path])}.", "variable", list(sizes))
    data, layout = parts[path], Reading()
    if isinstance(cells := source.variables.get(path), TextCells):
        data, layout = cells.table(reading)
    # A struct's own vectors go with it. Failing those, the ones further out do.
    near = {key: vector for key, vector in vectors.items() if key != path}
    siblings = [vector for key, vector in near.items() if _parent(key) == _parent(path)]
    outer = [vector for key, vector in near.items() if path.startswith(_parent(key))]
    inner = [v for key, v in near.items() if _parent(_parent(key)[:-1]) == _parent(path)]
    siblings += [v for v in inner if names.BAG_ID.fullmatch(v.name) and v not in siblings]
    companions = [v for v in siblings or outer if len(v.values) > 1]
    if isinstance(data, np.ndarray):
        data = data.reshape(len(data), -1)
    if isinstance(data, Table):
        data = _unpacked(data, reading)
    orientation = reading.orientation or _orientation(data, companions, source.is_matlab)
    if isinstance(data, np.ndarray):
        table = Table.of_matrix(data if orientation == "rows" else data.T)
    else:
        assert isinstance(data, Table)
        table = data if orientation == "rows" else transposed(data)
    if len(sizes) > 1 or companions:
        table = table.noting(f"The data is {listed([path])}.")
    if orientation == "columns":
        table = table.noting("Each column of the file is an item, so the table was turned.")
    table, others = _with_companions(table, companions, path)
    resolved = replace(layout, variable=path, orientation=orientation)
    return SelectedVariables(table, resolved, tuple(sizes), others)


def _unpacked(table: Table, reading: Reading) -> Table | NDArray[Any]:
    """Vectors as plain columns, where a choice speaks of their places or needs them all."""
    vectors = [column.vectors for column in table.columns if column.vectors is not None]
    titles = (*(reading.features or ()), *(reading.ids or ()), reading.label, reading.bag)
    names_a_place = (
        any(title not in (None, "", "none", *table.names) for title in titles) if vectors else False
    )
    needs_all = names_a_place or reading.kind in ("distances", "similarities")
    if all(isinstance(each, np.ndarray) for each in vectors):
        return (
            table.spread() if vectors and (needs_all or reading.orientation == "columns") else table
        )
    is_scaled = reading.scaling in ("standard", "minmax") and reading.components is None
    if not (needs_all or is_scaled or reading.components == 0):
        return table
    check_cells(*vectors[0].shape)
    matrix: NDArray[Any] = vectors[0].toarray()
    if len(table.columns) == 1:
        return matrix
    columns = (c if c.vectors is None else Column.of_vectors(c.name, matrix) for c in table.columns)
    return replace(table, columns=tuple(columns)).spread()


def _parts(source: ParsedFile, reading: Reading) -> dict[str, Variable]:
    """The variables with sheets turned into tables, except those that cannot be."""
    parts: dict[str, Variable] = {}
    for path, variable in source.variables.items():
        is_chosen = len(source.variables) == 1 or path == reading.variable
        try:
            layout = reading if is_chosen else Reading()
            parts[path] = variable.table(layout)[0] if isinstance(variable, TextCells) else variable
        except DataError:
            if is_chosen:
                raise
            parts[path] = variable
    return parts


def _parent(path: str) -> str:
    return path[: path.rfind(".") + 1]


def _leaf(path: str) -> str:
    return path.removeprefix(_parent(path))


def _size(part: Variable) -> int:
    if isinstance(part, Table):
        return sum(
            part.n_rows if c.vectors is None else math.prod(c.vectors.shape) for c in part.columns
        )
    return part.size


def vector_of(path: str, part: Variable) -> Column | None:
    """`part` as one column, if it is a vector, or labels in some wider form."""
    name = _leaf(path)
    is_labels = names.label_rank(name) is not None
    if isinstance(part, Table):
        if part.columns[0].vectors is not None:
            return None
        if len(part.columns) > 1:
            is_pair = is_labels and len(part.columns) == 2
            return replace(part.columns[0 if part.bag else 1], name=name) if is_pair else None
        column = part.columns[0]
        return column if part.named and not is_labels else replace(column, name=name)
    if isinstance(part, TextCells):
        return None
    if part.ndim == 1:
        return Column.of(name, part)
    return from_one_hot(name, part) if is_labels else None


def from_one_hot(name: str, matrix: NDArray[Any]) -> Column | None:
    for one_hot in (matrix > 0, matrix.T > 0) if matrix.dtype.kind in "biuf" else ():
        if (one_hot.sum(axis=1) == 1).all():
            return Column.of(name, one_hot.argmax(axis=1) + 1)
    return None


def _side_by_side(vectors: list[Column]) -> Table:
    titles = distinct_names(vector.name for vector in vectors)
    return Table(tuple(replace(v, name=t) for v, t in zip(vectors, titles, strict=True)))


def _main_variable(sizes: dict[str, int]) -> str:
    """The only one of any size, or the only one named as data is."""
    sizable = [path for path, size in sizes.items() if 10 * size >= max(sizes.values())]
    named = [path for path in sizes if names.DATA.fullmatch(_leaf(path))]
    for paths in (named, sizable):
        if len(paths) == 1:
            return paths[0]
    raise AmbiguousError(f"The file holds {len(sizes)} data sets.", "variable", list(sizes))


def fitted(vector: Column, count: int) -> Column | None:
    """`vector` if it has `count` entries, not counting missing ones past the end."""
    if len(vector.values) < count or not vector.missing[count:].all():
        return None
    return vector.take(np.arange(count))


def _orientation(data: Variable, companions: list[Column], is_matlab: bool) -> str:
    if isinstance(data, Table) and len(data.columns) == 1 and data.columns[0].vectors is not None:
        lengths = {len(vector.values) for vector in companions}
        rows, columns = data.columns[0].vectors.shape
        return "columns" if columns in lengths and rows not in lengths else "rows"
    if isinstance(data, Table):
        is_strip = data.n_rows in (2, 3) and len(data.columns) >= 30 and not data.named
        return "columns" if is_strip and not data.bag else "rows"
    assert isinstance(data, np.ndarray)
    rows, columns = data.shape
    labels = [vector for vector in companions if holds_classes(vector)]
    for vectors in ([v for v in labels if names.label_rank(v.name) is not None], labels):
        for orientation, count in (("rows", rows), ("columns", columns)):
            if any(fitted(vector, count) for vector in vectors):
                return orientation
    if rows >= columns or data.dtype.kind not in "biuf":
        return "rows"
    if rows <= (20 if is_matlab else 3) and columns >= 10 * rows:
        return "columns"
    if not is_matlab or columns < 30 or is_label(Table.of_matrix(data).columns, -1):
        return "rows"
    # Features differ from one another in their means more than items do.
    spread = [np.nanstd(np.nanmean(data, axis=axis, dtype=float)) for axis in (0, 1)]
    return "columns" if spread[1] > spread[0] else "rows"


def transposed(table: Table) -> Table:
    """The first text column gives the new names, and the old names become a column."""
    if len(table.columns) == 1 and (sparse := table.columns[0].vectors) is not None:
        return replace(table, columns=(Column.of_vectors(table.names[0], sparse.T.tocsr()),))
    numeric = [column for column in table.columns if column.numbers is not None]
    text = [column for column in table.columns if column.numbers is None]
    titles = text[0] if text and text[0] is table.columns[0] and (numeric or table.named) else None
    kept = [column for column in table.columns if column is not titles]
    if not kept or (numeric and len(numeric) < len(kept)):
        raise DataError(
            "A table that mixes text and numbers cannot be turned. Set orientation to rows.",
            orientation=("rows",),
        )
    check_table(len(kept), table.n_rows)
    cells = matrix_of(kept) if numeric else np.column_stack([column.values for column in kept])
    turned = replace(Table.of_matrix(cells.T), notes=table.notes)
    if titles:
        turned = _renamed(turned, titles)
    if table.named:
        turned = turned.with_column(Column.of("name", np.array([c.name for c in kept])))
    return turned


def _renamed(table: Table, titles: Column) -> Table:
    return replace(table.renamed(map(as_text, titles.values)), named=True)


def _with_companions(
    table: Table, companions: list[Column], path: str
) -> tuple[Table, tuple[Column, ...]]:
    def likeness(vector: Column) -> float:
        return -SequenceMatcher(None, vector.name.lower(), _leaf(path).lower()).ratio()

    for vector in companions:
        is_names = names.FEATURE_NAMES.fullmatch(vector.name)
        if is_names and len(vector.values) == len(table.columns) and not table.beside:
            table = _renamed(table, vector)
    others = []
    for vector in sorted(companions, key=likeness):  # y_test comes first beside X_test.
        sizes = vector.values if names.BAG_SIZES.fullmatch(vector.name) and vector.whole else None
        if sizes is not None and not table.bag and sizes.min() > 0 and sizes.sum() == table.n_rows:
            owners = np.repeat(np.arange(len(sizes)) + 1, sizes.astype(np.int64))
            table = table.with_column(Column.of("bag", owners))
        elif fitting := fitted(vector, table.n_rows):
            table = table.with_column(fitting)
        else:
            others.append(vector)
    return table, tuple(others)
