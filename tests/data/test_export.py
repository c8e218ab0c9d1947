import csv
import io

import numpy as np
import pytest
import scipy.io
from python_calamine import CalamineWorkbook

from peakscope.data.dataset import Dataset
from peakscope.data.errors import DataError
from peakscope.data.export import FORMATS, export, export_notes, export_table

TEXT = (
    "id,地区,a,=b,cluster\n007,北京,-1.5,10,x\n008,=1+1,,20,y\n"
    "12345678901234567890,@SUM(A1),0.1,30,x\n"
)
ADDED = {"cluster": np.array([0, 1, 0]), "halo": np.array([True, False, False])}


def csv_rows(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_csv_keeps_the_users_table(opened):
    assert csv_rows(export(opened(TEXT), ADDED, "csv")) == [
        ["id", "地区", "a", "'=b", "cluster", "cluster_2", "halo"],
        ["007", "北京", "-1.5", "10", "x", "0", "1"],
        ["008", "'=1+1", "", "20", "y", "1", "0"],
        ["12345678901234567890", "'@SUM(A1)", "0.1", "30", "x", "0", "0"],
    ]


def test_a_sign_that_may_be_none_is_exported_as_written(opened):
    dataset = opened("size,served\n1.5,1935-\n2.5,(1941)\n3.5,1950\n")
    served = [row[1] for row in csv_rows(export(dataset, {}, "csv"))]
    assert served == ["served", "1935-", "(1941)", "1950"]


def test_a_sheet_keeps_text_and_numbers_apart(opened):
    book = CalamineWorkbook.from_filelike(io.BytesIO(export(opened(TEXT), ADDED, "xlsx")))
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python() == [
        ["id", "地区", "a", "=b", "cluster", "cluster_2", "halo"],
        ["007", "北京", -1.5, 10, "x", 0, 1],
        ["008", "=1+1", "", 20, "y", 1, 0],
        ["12345678901234567890", "@SUM(A1)", 0.1, 30, "x", 0, 0],
    ]


def test_matlab_variables(opened):
    saved = scipy.io.loadmat(io.BytesIO(export(opened(TEXT), ADDED, "mat")), simplify_cells=True)
    assert np.array_equal(saved["data"], [[-1.5, 10], [np.nan, 20], [0.1, 30]], equal_nan=True)
    assert list(saved["column_names"]) == ["a", "=b"]
    assert (saved["column"][0], list(saved["cluster_2"])) == ("北京", [0, 1, 0])


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.usefixtures("no_child")
def test_an_export_reads_back(opened, lines, rng, form):
    data = opened(
        lines(*rng.normal(size=(2, 30)).round(6), np.tile([1, 2], 15), header="a,b,class")
    )
    again = opened(export(data, {"cluster": np.tile([0, 1, 2], 10)}, form), f"a.{form}")
    assert np.array_equal(again.X, data.X)
    assert np.array_equal(again.y, data.y)


def test_each_instance_gets_its_bags_value(opened):
    rows = csv_rows(export(opened("bag,a\nq,1.5\np,2.5\nq,3.5\n"), {"cluster": [7, 8]}, "csv"))
    assert [row[2] for row in rows[1:]] == ["7", "8", "7"]


def test_data_that_was_not_read_and_plain_tables():
    rows = csv_rows(export(Dataset(np.eye(2)), {"cluster": [0, 1]}, "csv"))
    assert rows[:2] == [["column 1", "column 2", "cluster"], ["1", "0", "0"]]
    rows = csv_rows(export_table({"r": [-0.5, np.nan], "name": ["-2+3", "-2"]}))
    assert rows == [["r", "name"], ["-0.5", "'-2+3"], ["", "-2"]]


def test_too_many_rows_for_a_sheet():
    with pytest.raises(DataError, match="at most"):
        export_table({"a": np.zeros(2**20)}, "xlsx")


def test_the_note_on_guarded_cells_counts_our_own_columns(opened):
    data, added = opened("a,b\n1.5,2\n2.5,1\n"), {"cluster_name": ["=x", "plain"]}
    assert export_notes(data, "csv") == export_notes(data, "xlsx", added) == []
    assert "1 cell, such as “=x”" in export_notes(data, "csv", added)[0]
