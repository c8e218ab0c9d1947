"""Long reading and writing goes in blocks, or where it can be killed."""

import gzip
import threading

import numpy as np
import pytest
import scipy.sparse

from peakscope import load
from peakscope.data import blocks, table
from peakscope.data.errors import DataError
from peakscope.data.export import export, export_table
from peakscope.data.formats import arff, recognising
from peakscope.data.formats.text import grid, lines
from peakscope.data.writing import matlab, sheet
from peakscope.runtime import killable
from peakscope.runtime.progress import watching

ROWS = [
    (f"é{row * 7 % 40}", *map(str, pair))
    for row, pair in enumerate(np.random.default_rng(0).normal(size=(40, 2)).round(2))
]


def joined(separator, end="\n"):
    return "".join(separator.join(row) + end for row in ROWS)


FILES = {
    "Windows": ("größe,a,b\r\n" + joined(",", "\r\n")).encode("cp1252"),
    "spaces": ("n a b\n  " + joined("   ", " \n  ") + "# the end\n").encode(),
    "packed": gzip.compress(("n,a,b\n" + joined(",")).encode()),
    "ARFF": f"@attribute n string\n@attribute a real\n@attribute b real\n@data\n{joined(',')}",
}


class Cancelled(Exception):
    pass


@pytest.mark.parametrize("form", FILES)
def test_small_blocks_give_the_same_and_each_can_cancel(form, opened, no_child, monkeypatch):
    def work(last=None):
        """Cancelled at the report numbered `last`."""
        reports = []

        def watch(*_):
            reports.append(None)
            if len(reports) == last:
                raise Cancelled

        with watching(watch):
            data = opened(FILES[form])
            return data, export(data, {}, "mat"), len(reports)

    whole, _, few = work()
    for module in (blocks, recognising, matlab):
        monkeypatch.setattr(module, "PIECE_BYTES", 200)
    monkeypatch.setattr(table, "_BLOCK_WORDS", 7)
    monkeypatch.setattr(arff, "_BLOCK_CELLS", 20)
    monkeypatch.setattr(lines, "_MOST_BYTES_AT_ONCE", 0)
    data, saved, many = work()
    assert many > few
    assert data.table.arrow.equals(whole.table.arrow)
    assert data.fields[0].texts.tolist() == [row[0] for row in ROWS]
    assert np.array_equal(data.X, whole.X)
    assert np.array_equal(opened(saved, "a.mat").X, whole.X)
    for last in (*range(1, 8), *range(8, many, 25)):
        with pytest.raises(Cancelled):
            work(last)


def test_columns_are_read_on_threads_as_in_place(opened, monkeypatch):
    expected = opened(FILES["Windows"]).table.arrow
    monkeypatch.setattr(grid, "_LONG_ROWS", 1)
    assert opened(FILES["Windows"]).table.arrow.equals(expected)


def test_a_reduction_whose_process_dies_is_a_refusal(monkeypatch):
    def die(*_):
        raise killable.ProcessDied

    monkeypatch.setattr("peakscope.data.features.sparse.run_killable", die)
    with pytest.raises(DataError, match="not enough memory"):
        load(scipy.sparse.eye_array(4000))


def test_a_child_process_gives_the_same_sheet_and_the_same_refusal(opened, no_child, monkeypatch):
    monkeypatch.setattr(sheet, "_MOST_CELLS_IN_PLACE", 1)
    monkeypatch.setattr(killable, "_enabled", threading.Event())
    monkeypatch.setattr(killable, "_idle", [])
    killable.use_child_processes()
    columns = {"x": [0.1, 2.5], "name": ["a", "=b"]}
    assert opened(export_table(columns, "xlsx")).table.arrow.to_pydict() == columns
    assert len(killable._idle) == 1
    with pytest.raises(DataError, match="too much text"):
        export_table({"name": ["a", "b" * 40_000]}, "xlsx")
