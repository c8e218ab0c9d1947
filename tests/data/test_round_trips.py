"""An export is the user's table: each cell equal in value, and in type where formats have one."""

import csv
import datetime
import io
import os

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
import scipy.io
import xlsxwriter
from python_calamine import CalamineWorkbook

from peakscope.data.export import FORMATS, export, export_notes, write_whole

pytestmark = pytest.mark.usefixtures("no_child")

N = 14
WORDS = ["n/a", " indented", "@handle", "-/-", "NA", "北京", 'a "b", c', "1.10", "+15550100", "007"]


def random_table(seed):
    rng, start = np.random.default_rng(seed), datetime.datetime(2021, 3, 1)

    def gaps(values):
        return [None if rng.random() < 0.15 else value for value in values]

    columns = {
        "measure": (rng.normal(size=N) * 10.0 ** rng.integers(-8, 9)).tolist(),
        "count": gaps(rng.integers(-50, 50, N).tolist()),
        "paid": gaps((rng.random(N) < 0.5).tolist()),
        "day": gaps([start.date() + datetime.timedelta(int(d)) for d in rng.integers(999, size=N)]),
        "at": [
            start + datetime.timedelta(hours=int(h), seconds=7) for h in rng.integers(99, size=N)
        ],
        "end": gaps(rng.choice(WORDS, N).tolist()),
        "邮编": gaps(rng.choice(["01067", "10115", "00501"], N).tolist()),
        "version": ["1.10", "1.1", *rng.choice(["1.10", "1.1", "2.0"], N - 2).tolist()],
    }
    return {name: columns[name] for name in rng.permutation(list(columns)).tolist()}


def as_written(cell):
    return "" if cell is None else str(cell).upper() if isinstance(cell, bool) else str(cell)


def written(columns, form, sheet_name="Orders"):
    out = io.BytesIO()
    if form == "parquet":
        pyarrow.parquet.write_table(pa.table(columns), out)
    elif form == "csv":
        text = io.StringIO()
        csv.writer(text).writerows(
            [columns, *zip(*(map(as_written, c) for c in columns.values()), strict=True)]
        )
        out.write(text.getvalue().encode())
    else:
        options = {
            "in_memory": True,
            "default_date_format": "yyyy-mm-dd hh:mm",
            "strings_to_formulas": False,
        }
        with xlsxwriter.Workbook(out, options) as book:
            sheet = book.add_worksheet(sheet_name)
            for index, (name, cells) in enumerate(columns.items()):
                sheet.write_column(0, index, [name, *cells])
    return out.getvalue()


def cells_in(content, form):
    """By other readers than the product's own, with None for a blank."""
    if form == "parquet":
        return pyarrow.parquet.read_table(pa.BufferReader(content)).to_pydict()
    if form == "csv":
        rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    else:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    return {
        name: [None if c == "" else c for c in cells] for name, *cells in zip(*rows, strict=True)
    }


def kind(cell):
    return float if type(cell) is int else type(cell)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("target", FORMATS)
@pytest.mark.parametrize("source", ["csv", "xlsx", "parquet"])
def test_every_cell_comes_back(opened, source, target, seed):
    content = written(random_table(seed), source)
    data = opened(content, f"a.{source}")
    saved = export(data, {"cluster": np.arange(N) % 2}, target)
    if target == "mat":  # Its variables have no order or dates, so it goes on to Parquet.
        saved, target = export(opened(saved, "a.mat"), {}, "parquet"), "parquet"
    before, after = cells_in(content, source), cells_in(saved, target)
    assert list(after) == [*before, "cluster"]
    for name, cells in before.items():
        for old, new in zip(cells, after[name], strict=True):
            if "csv" not in (source, target):
                assert (new, kind(new)) == (old, kind(old)), name
            elif name in ("measure", "count") and old is not None:
                assert float(new) == float(old), name
            else:
                assert as_written(new) == as_written(old), name


def test_a_sheet_keeps_its_name_and_its_mixed_cells(opened):
    columns = {
        "a  b": [1.5, "n/a", True, 4, "=1+1", datetime.date(2020, 1, 2)],
        "c": [1.5, 2, 3, 4, 5, 7],
    }
    content = written(columns, "xlsx", "Q1 orders")
    saved = export(opened(content, "a.xlsx"), {}, "xlsx")
    assert CalamineWorkbook.from_filelike(io.BytesIO(saved)).sheet_names == ["Q1 orders"]
    assert repr(cells_in(saved, "xlsx")) == repr(cells_in(content, "xlsx"))


def test_words_among_numbers_and_sentinels_are_exported_as_they_were(opened):
    cells = ["1.5", "?", "<0.5", "-999", "2.5", "3", "4.25", "2", "1.75"]
    data = opened(written({"a": cells, "b": [1.5, 2.5, 4] * 3}, "csv"))
    assert cells_in(export(data, {}, "csv"), "csv")["a"] == cells
    assert cells_in(export(data, {}, "xlsx"), "xlsx")["a"][:4] == [1.5, "?", "<0.5", -999]


@pytest.mark.parametrize("target", FORMATS)
def test_long_ids_and_vectors_with_nulls(opened, rng, target):
    ids = [None, *range(1234567890123456789, 1234567890123456789 + 7 * 11, 7)]
    vectors = [*rng.normal(size=(11, 3)).tolist(), None]
    data = opened(written({"user_id": ids, "v": vectors}, "parquet"), "a.parquet")
    assert (data.X.shape, data.content) == ((12, 3), "embedding")
    again = opened(export(data, {}, target), f"a.{target}")
    assert list(again.table["user_id"].values) == list(map(as_written, ids))
    assert np.array_equal(again.X, data.X)


def test_only_cells_that_could_run_are_guarded_and_that_is_said(opened):
    plain, risky = (
        ["-/-", "@handle", "+1 (555) 0100", "- none"],
        ["=1+1", "@SUM(A1)", "-2+3", "+cmd|' /C x'!A0"],
    )
    data = opened(written({"note": plain + risky, "a": [1.5, 2.5] * 4, "b": range(8)}, "csv"))
    assert cells_in(export(data, {}, "csv"), "csv")["note"] == plain + [f"'{c}" for c in risky]
    assert "4 cells" in export_notes(data, "csv")[0]
    assert export_notes(data, "xlsx") == []


@pytest.mark.parametrize("has_label", [True, False])
def test_matlab_names_are_legal_and_the_file_reads_as_the_original(opened, rng, has_label):
    columns = {
        "编号": range(30),
        "身高": rng.random(30),
        "体重": rng.random(30),
        "end": ["p", "q"] * 15,
    }
    columns |= {"类别": [1, 2, 3] * 10} if has_label else {}
    data = opened(written(columns, "csv"))
    content = export(data, {"cluster": np.arange(30) % 2}, "mat")
    saved = scipy.io.loadmat(io.BytesIO(content))
    assert saved["data"].shape == (30, 2)
    assert {"column", "column_end", "cluster"} <= saved.keys()
    again = opened(content, "a.mat")
    assert np.array_equal(again.X, data.X)
    assert (again.feature_names, again.class_names) == (data.feature_names, data.class_names)
    assert list(again.item_names) == list(data.item_names)


def test_a_file_is_written_whole_or_not_at_all(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    write_whole(path := tmp_path / "keep.csv", b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space") as caught:
        write_whole(path, b"new")
    assert (caught.value.filename, path.read_bytes()) == (str(path), b"old")
    assert list(tmp_path.iterdir()) == [path]
