"""Which rows are data, and what kind of data a file holds."""

import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xlsxwriter
from scipy.spatial.distance import cdist

import peakscope
from peakscope.data.errors import AmbiguousError, DataError
from tests.data.test_formats import saved
from tests.data.test_layouts import NAMES, N, X, Y, beside, text

pytestmark = pytest.mark.usefixtures("no_child")

HEAD, ROWS = [list("nabcd")], beside(NAMES, X)
FRAME = pd.DataFrame(X, columns=list("abcd"))


def levels(*rows):
    names = pd.MultiIndex.from_arrays(rows, names=["upper", "lower"])
    return pd.DataFrame(X, columns=names).to_csv()


def geo(count):
    notes = [["!Series_note", f'"line {i}"'] for i in range(count)]
    samples = [["!Sample_count", 1, 1, 1, 1], ["!series_matrix_table_begin"], ["ID_REF", *"abcd"]]
    return text([*notes, *samples, *ROWS, ["!series_matrix_table_end"]], "\t")


def with_total(name):
    return text([*HEAD, *ROWS[:20], [name, *X[:20].sum(axis=0).round(2)], *ROWS[20:]])


FORMS = {
    "names that start like comments": text(
        [*HEAD, *beside(["# 4 Main", "% Arabica", "#", *NAMES[3:]], X)]
    ),
    "a row commented out": text([list("abcd"), *X[:9], ["# 1.5", 2, 3, 4], *X[9:]]),
    "numbered names": text([[1, 2, 3, 4, 5], *ROWS]),
    "numbers over words": levels([1, 1, 2, 2], list("lrlr")),
    "words over numbers": levels(list("llrr"), [1, 2, 1, 2]),
    "GEO": geo(3),
    "GEO, long": geo(300),
    "a long preamble": text([*([f"setting {i}", "on"] for i in range(120)), *HEAD, *ROWS]),
    "a subtotal": with_total("Subtotal"),
    "a group's total": with_total("East total"),
    "a name like a total": text([*HEAD, *beside([*NAMES[:9], "Total Wine", *NAMES[10:]], X)]),
    "JSON records": FRAME.to_json(orient="records"),
    "JSON lines": FRAME.to_json(orient="records", lines=True),
    "Feather": saved(lambda out: FRAME.to_feather(out)),
}


@pytest.mark.parametrize("form", FORMS)
def test_exactly_the_rows_of_data_are_clustered(opened, form):
    data = opened(FORMS[form], scaling="none")
    assert (data.y, data.X.tolist()) == (None, X.tolist())
    assert np.array_equal(opened(FORMS[form], **data.resolved.given()).X, X)


def test_rows_that_are_left_out_are_named(opened):
    assert "“Subtotal”" in " ".join(opened(FORMS["a subtotal"]).notes)
    assert "# 1.5" in " ".join(opened(FORMS["a row commented out"]).notes)
    assert opened(FORMS["a subtotal"], totals="keep").size == N + 1


@pytest.mark.parametrize("end", ["p60,1.5", "p6"])
def test_a_file_with_names_that_is_cut_short(opened, end):
    with pytest.raises(DataError, match="cut short"):
        opened(text([*HEAD, *ROWS]) + end)


def test_the_visible_sheet_and_its_merged_cells(opened):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        sheet, hidden = book.add_worksheet("Results"), book.add_worksheet("Data")
        sheet.write_row(2, 1, ["species", *"abcd"])
        for row, cells in enumerate(X):
            sheet.write_row(row + 3, 2, cells)
            hidden.write_row(row, 0, cells + 1)
        for top, name in zip((3, 23, 43), ("ash", "elm", "oak"), strict=True):
            sheet.merge_range(top, 1, top + 19, 1, name)
        hidden.hide()
    data = opened(out.getvalue(), "a.xlsx")
    assert (data.X.tolist(), data.classes.tolist()) == (X.tolist(), list(Y - 1))


def test_what_orange_and_arff_declare(opened):
    orange = text(
        [
            [*"ab", "sick", "c"],
            list("ccdc"),
            ["", "", "class", "meta"],
            *np.c_[X[:, :2], Y % 2, X[:, 2]],
        ],
        "\t",
    )
    assert (opened(orange).feature_names, opened(orange).resolved.label) == (("a", "b"), "sick")
    head = "@relation r\n@attribute z {10001,60601}\n@attribute a real\n@attribute b real\n@data\n"
    data = opened(head + "10001,1,2\n{0 60601,2 4}, {5}\n60601,3,1,{2}\n")
    assert (data.fields[0].type, data.X.tolist()) == ("category", [[1, 2], [0, 4], [3, 1]])


def test_libsvm(opened):
    data = opened(text([[y, f"1:{x[0]}", f"3:{x[1]}"] for y, x in zip(Y, X, strict=True)], " "))
    assert (data.X[:, ::2].tolist(), list(data.y)) == (X[:, :2].tolist(), list(Y))


def test_windows_1252_that_shows_late_with_old_mac_line_ends(opened):
    content = "a,b,city\r" + "1.5,2.5,Bern\r" * 6000 + "1.5,2.5,Zürich\r"
    assert opened(content.encode("cp1252")).table["city"].values[-1] == "Zürich"


def anndata(out, matrix, is_old):
    cells, genes = (
        np.array(NAMES[:12], "S"),
        np.array([f"G{c}" for c in range(N - 1)] + ["ID"], "S"),
    )
    codes, kinds = np.arange(12, dtype=np.int8) % 2, np.array([b"B", b"T"])
    with h5py.File(out, "w") as file:
        if is_old:
            file["X"], file["uns/phase_categories"] = matrix, kinds
            file["obs"] = np.rec.fromarrays([cells, codes], names="index,phase")
            file["var"] = np.rec.fromarrays([genes], names="index")
            return
        sparse = scipy.sparse.csr_array(matrix)
        file.create_group("X").update(
            data=sparse.data, indices=sparse.indices, indptr=sparse.indptr
        )
        file["X"].attrs.update({"encoding-type": "csr_matrix", "shape": matrix.shape})
        file.create_dataset("obs/_index", data=NAMES[:12], dtype=h5py.string_dtype())
        file.update({"var/_index": genes, "obs/phase/codes": codes, "obs/phase/categories": kinds})
        file["obs"].attrs.update({"_index": "_index", "column-order": ["phase"]})
        file["var"].attrs.update({"_index": "_index", "column-order": []})


@pytest.mark.parametrize("is_old", [True, False])
def test_anndata_has_a_row_for_each_cell(opened, rng, is_old):
    matrix = rng.poisson(2, (12, N)).astype(np.float32)
    data = opened(saved(anndata, matrix, is_old), "a.h5ad", scaling="none")
    assert (data.X.tolist(), list(data.item_names)) == (matrix.tolist(), NAMES[:12])
    assert (data.fields[-1].role, list(data.fields[-1].texts)) == ("describes", ["B", "T"] * 6)


D = cdist(X[::3], X[::3])
SAME = Y[::3, None] == Y[::3]
PAIRS = list(zip(*np.triu_indices(len(D)), strict=True))
SIMILAR = {
    "a kernel": text(np.exp(-D / 4).round(4)),
    "correlations": text(
        np.corrcoef(SAME + np.random.default_rng(0).normal(0, 0.2, D.shape)).round(4)
    ),
    "a graph": text(SAME - np.eye(len(D), dtype=int)),
    "lines": text([[i + 1, j + 1, np.exp(-D[i, j] / 4).round(4)] for i, j in PAIRS], " "),
}


@pytest.mark.parametrize("form", SIMILAR)
def test_similar_items_are_near(opened, form):
    data = opened(SIMILAR[form])
    assert (data.kind, data.resolved.kind, data.size) == ("distances", "similarities", len(D))
    assert data.X[SAME].mean() < 0.6 * data.X[~SAME].mean()
    assert np.array_equal(opened(SIMILAR[form], **data.resolved.given()).X, data.X)


def test_a_matrix_that_could_be_either_is_asked_about(opened):
    content = text((np.exp(-D / 2) - np.eye(len(D))).round(5))
    with pytest.raises(AmbiguousError) as caught:
        opened(content)
    assert caught.value.choice == "kind"
    assert np.array_equal(
        opened(content, kind="distances").X, np.loadtxt(io.StringIO(content), delimiter=",")
    )


def test_nearly_symmetric_distances_are_averaged(opened, rng):
    matrix = (D * rng.uniform(0.98, 1.02, D.shape)).round(3)
    data = opened(text(matrix))
    assert np.allclose(data.X, (matrix + matrix.T) / 2)
    assert "averaged" in " ".join(data.notes)


def test_the_reader_imports_from_where_the_program_does(tmp_path):
    np.save(tmp_path / "a.npy", X)
    shutil.copytree(
        Path(peakscope.__file__).parent,
        tmp_path / "moved/peakscope",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    with (tmp_path / "moved/peakscope/data/formats/isolated/binary.py").open("a") as module:
        module.write("\nnumpy_variables = lambda _: ({'data': np.ones((7, 2))}, [])\n")
    program = (
        "import sys; sys.path.insert(0, 'moved'); "
        "import peakscope; print(peakscope.load('a.npy').size)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, check=True
    )
    assert json.loads(done.stdout) == 7
