"""AnnData's .h5ad: the matrix X, a row for each cell, with the columns of `obs` beside it."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse

from peakscope.data.columns.names import label_rank
from peakscope.data.formats.isolated.binary import matrix_or_sparse
from peakscope.data.table import Column, Table, as_text


def anndata_table(file: Any, tree: dict[str, Any]) -> Table:
    """`tree` has the HDF5 `file`'s arrays. Files from before AnnData 0.7 keep records in `obs`."""
    X, attributes = tree["X"], file["X"].attrs
    if isinstance(X, dict):
        form = as_text(attributes.get("encoding-type", attributes.get("h5sparse_format")))
        shape = tuple(attributes.get("shape", attributes.get("h5sparse_shape")))
        parts = tuple(X[key].ravel() for key in ("data", "indices", "indptr"))
        sparse = scipy.sparse.csc_array if form.startswith("csc") else scipy.sparse.csr_array
        X = matrix_or_sparse(sparse(parts, shape))
    cells, *about = _columns(file["obs"], tree.get("obs"), tree.get("uns", {}))
    if isinstance(X, np.ndarray):
        genes = _columns(file["var"], tree.get("var"), {})[0].values
        table = replace(Table.of_matrix(X).renamed(map(as_text, genes)), named=True, is_matrix=True)
    else:
        table = Table((Column.of_vectors("X", X),))
    table = table.with_column(replace(cells, name="cell", mark="id"))
    for column in about:
        table = table.with_column(
            replace(column, mark=None if label_rank(column.name) in (0, 1) else "describes")
        )
    return table


def _columns(node: Any, arrays: Any, unstructured: dict[str, Any]) -> list[Column]:
    """The index, and then the other columns."""
    if not isinstance(arrays, dict):
        records = node[()]
        arrays = {name: records[name] for name in records.dtype.names}
        levels = {name: unstructured.get(f"{name}_categories") for name in arrays}
        return [_column(name, cells, levels[name]) for name, cells in arrays.items()]
    titles = map(as_text, [node.attrs["_index"], *node.attrs["column-order"]])
    levels = arrays.get("__categories", {})
    return [_column(t, arrays[t], levels.get(t)) for t in titles if arrays.get(t) is not None]


def _column(name: str, cells: Any, levels: Any) -> Column:
    if isinstance(cells, dict) and "codes" in cells:
        cells, levels = cells["codes"], cells["categories"]
    if levels is not None:
        words = np.array([*map(as_text, _column(name, levels, None).values), ""], object)
        return replace(Column.of(name, words[cells.ravel()]), declared="category")
    if isinstance(cells, dict):
        values = cells["values"].ravel()
        gap: Any = np.nan if values.dtype.kind in "biuf" else None
        return Column.of(name, np.where(cells["mask"].ravel(), gap, values))
    return Column.of(name, cells.ravel())
