import io
import pickle

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import xlsxwriter

from peakscope.data import limits
from peakscope.data.errors import AmbiguousError, DataError
from peakscope.data.export import export
from peakscope.data.formats.isolated.matlab import matlab_variables
from tests.reference.awkward import v5_object

X = np.random.default_rng(2).normal(size=(40, 3)).round(3)
Y = np.tile([1, 2], 20)
WORDS = np.array(["cat", "horse"])[Y - 1]
BAGS = np.split(X, [1, 4, 10, 17, 30])


def saved(write, *arguments, **keywords):
    out = io.BytesIO()
    write(out, *arguments, **keywords)
    return out.getvalue()


def cell(*columns):
    out = np.empty((len(columns[0]), len(columns)), object)
    for row, column in np.ndindex(out.shape):
        out[row, column] = columns[column][row]
    return out


def workbook(out, **sheets):
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index + 1, 1, row)


def v73(out, extend=lambda file: None):
    with h5py.File(out, "w", userblock_size=512) as file:
        sparse = scipy.sparse.csc_array(X)
        group = file.create_group("set/fea")
        group.update(data=sparse.data, ir=sparse.indices, jc=sparse.indptr)
        group.attrs.update(MATLAB_class=b"double", MATLAB_sparse=len(X))
        for word in set(WORDS):
            file[f"#refs#/{word}"] = np.array([[ord(letter)] for letter in word], np.uint16)
            file[f"#refs#/{word}"].attrs["MATLAB_class"] = b"char"
        references = [[file[f"#refs#/{word}"].ref for word in WORDS]]
        file.create_dataset("set/gnd", data=references, dtype=h5py.ref_dtype)
        file["set/gnd"].attrs["MATLAB_class"] = b"cell"
        extend(file)
    out.seek(0)
    out.write(b"MATLAB 7.3 MAT-file")


MATLAB = {
    "any names": ({"P": X, "q": Y, "k": 3, "centres": X[:2]}, Y),
    "d × n": ({"X": X.T, "Y": Y}, Y),
    "nested, with strings": ({"a": {"b": {"obs": X, "grp": cell(WORDS)}}}, WORDS),
    "sparse, with a char matrix": ({"fea": scipy.sparse.csc_array(X), "gnd": WORDS}, WORDS),
    "one-hot labels": ({"X": X, "Y": np.eye(2)[Y - 1]}, Y),
    "vectors": ({"x": X[:, 0], "y": X[:, 1], "z": X[:, 2], "label": Y}, Y),
    "mixed cell": ({"t": cell(*X.T, WORDS)}, WORDS),
}


@pytest.mark.parametrize("form", MATLAB)
@pytest.mark.usefixtures("no_child")
def test_matlab_layouts(opened, mat, form):
    variables, y = MATLAB[form]
    data = opened(mat(**variables), "a.mat")
    assert np.array_equal(data.X, X)
    assert list(data.y) == list(y)


OTHERS = {
    "a.npy": saved(np.save, np.column_stack([X, Y]).astype(">f8")),
    "a.npz": saved(np.savez_compressed, X, Y),
    "v4.mat": saved(scipy.io.savemat, {"X": X, "y": Y}, format="4"),
    "strings.parquet": saved(pd.DataFrame(X, None, [*"abc"]).assign(y=Y).astype(str).to_parquet),
    "a.parquet": saved(pd.DataFrame({"v": list(X), "class": Y}, index=Y * 7).to_parquet),
    "title.xlsx": saved(workbook, s=[["Title"], [], [*"abc", "class"], *np.column_stack([X, Y])]),
    "two.xlsx": saved(workbook, points=X, classes=Y[:, None], about=[["Made in 2024"]]),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_formats(opened, name):
    data = opened(OTHERS[name], name)
    assert np.array_equal(data.X, X)
    assert list(data.y) == list(Y)


@pytest.mark.usefixtures("no_child")
def test_v73_with_an_object_and_a_link(opened):
    def extend(file):
        file["names"] = np.zeros((1, 6), np.uint32)
        file["names"].attrs.update(MATLAB_class=b"string", MATLAB_object_decode=3)
        file["elsewhere"] = h5py.ExternalLink("other.h5", "/data")

    data = opened(saved(v73, extend), "a.mat")
    assert np.array_equal(data.X, X)
    assert list(data.y) == list(WORDS)
    assert "“names”" in data.notes[0]
    assert "cellstr" in data.notes[0]


@pytest.mark.usefixtures("no_child")
def test_several_data_sets_are_offered(opened, mat):
    content = mat(X_train=X[:20], y_train=Y[:20], X_test=X[20:], y_test=Y[20:] + 5)
    with pytest.raises(AmbiguousError) as caught:
        opened(content, "a.mat")
    assert (caught.value.choice, caught.value.options) == ("variable", ("X_train", "X_test"))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert set(opened(content, "a.mat", variable="X_test").y) == {6, 7}


MARKED = [np.column_stack([bag, [y - 1] * len(bag)]) for bag, y in zip(BAGS, Y, strict=False)]
OWNERS = np.repeat(range(1, 7), [len(bag) for bag in BAGS])
BAG_FILES = {
    "cell": {"data": cell(BAGS, Y[:6])},
    "instance labels": {"data": cell(MARKED, Y[:6])},
    "labels apart": {"bags": cell(BAGS).T, "labels": Y[:6]},
    "d × n bags": {"data": cell([bag.T for bag in BAGS], Y[:6]).T},
    "one label a bag": {"features": X, "bag_ids": OWNERS, "labels": Y[:6]},
    "unlabelled": {"data": cell(BAGS)},
}


@pytest.mark.parametrize("form", BAG_FILES)
@pytest.mark.usefixtures("no_child")
def test_matlab_bags(opened, mat, form):
    data = opened(mat(**BAG_FILES[form]), "a.mat")
    assert [bag.tolist() for bag in data.bags] == [bag.tolist() for bag in BAGS]
    assert data.y is None if form == "unlabelled" else list(data.y) == list(Y[:6])


def test_arff_dense_sparse_and_relational(opened):
    head = "% note\n@RELATION r\n@attribute 'a b' real\n@attribute c real\n"
    data = opened(head + "@attribute k {'x y',z}\n@DATA\n1.5, 2 ,'x y'\n{1 4}\n?,3,z % why\n")
    assert data.X.tolist() == [[1.5, 2], [0, 4], [0.75, 3]]
    assert (data.feature_names, list(data.y)) == (("a b", "c"), ["x y", "x y", "z"])
    data = opened(
        "@relation r\n@attribute id {p,q}\n@attribute bag relational\n@attribute a real\n"
        "@attribute b real\n@end bag\n@attribute class {0,1}\n@data\np,'1,2\\n3,4',1\nq,\"5,6\",0\n"
    )
    assert [bag.tolist() for bag in data.bags] == [[[1, 2], [3, 4]], [[5, 6]]]
    assert (list(data.y), list(data.item_names)) == ([1, 0], ["p", "q"])


def test_pickles_are_not_opened(opened, tmp_path):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    with pytest.raises(DataError, match="Python objects"):
        opened(saved(np.save, np.array([Touch()])), "a.npy")
    assert not (tmp_path / "touched").exists()


def test_matlab_limits(mat, monkeypatch):
    nested = X
    for _ in range(limits.MAX_NESTING + 2):
        nested = {"a": nested}
    with pytest.raises(DataError, match="nested deeper"):
        matlab_variables(mat(a=nested))
    with pytest.raises(DataError, match="cells are more"):
        matlab_variables(mat(a=scipy.sparse.csc_array((10**7, 10**4))))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(DataError, match="unpacks to more"):
        matlab_variables(saved(scipy.io.savemat, {"X": X}, do_compression=True))


@pytest.mark.parametrize("limit", ["MAX_READER_BYTES", "MAX_READER_SECONDS"])
def test_a_reader_past_its_limit_is_stopped(opened, mat, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(DataError, match=r"too large|too long"):
        opened(mat(X=X), "a.mat")


@pytest.mark.parametrize("name", OTHERS)
def test_cut_files(opened, name):
    with pytest.raises(DataError, match="cut short"):
        opened(OTHERS[name][: len(OTHERS[name]) // 2], name)


def test_octave_text(opened, lines):
    def block(name, matrix):
        head = (
            f"# name: {name}\n# type: matrix\n# rows: {len(matrix)}\n# columns: {len(matrix.T)}\n"
        )
        return head + lines(*matrix.T).replace(",", " ") + "\n\n"

    data = opened("# Created by Octave 9.2.0\n" + block("X", X) + block("y", Y[:, None]), "a.mat")
    assert np.array_equal(data.X, X)
    assert list(data.y) == list(Y)


@pytest.mark.usefixtures("no_child")
def test_a_cell_of_labels_with_gaps(opened, mat):
    data = opened(mat(X=X, y=cell(["rare", "", *WORDS[2:]])), "a.mat")
    assert list(data.y[:3]) == ["rare", None, "cat"]


def test_v5_objects_are_all_named_and_the_rest_loads(opened, mat):
    data = opened(mat(X=X) + v5_object("species", "string") + v5_object("sites", "table"), "a.mat")
    assert np.array_equal(data.X, X)
    assert "“species”, “sites”" in data.notes[0]


def complex_sparse(file):
    values = np.array([(1, 2)], [("real", float), ("imag", float)])
    file.create_group("odd").update(data=values, ir=[0], jc=[0, 1])
    file["odd"].attrs.update(MATLAB_class=b"double", MATLAB_sparse=2)


ODD_NODES = {
    "complex sparse": complex_sparse,
    "named type": lambda file: file.update(odd=np.dtype(float)),
    "ragged": lambda file: file.create_dataset("odd", (2,), h5py.vlen_dtype(float)),
    "null references": lambda file: file.create_dataset("odd", (2,), h5py.ref_dtype),
}


@pytest.mark.parametrize("node", ODD_NODES)
@pytest.mark.usefixtures("no_child")
def test_an_odd_hdf5_node_is_named_and_the_rest_loads(opened, node):
    data = opened(saved(v73, ODD_NODES[node]), "a.mat")
    assert np.array_equal(data.X, X)
    assert "Could not read “odd" in data.notes[0]


@pytest.mark.usefixtures("no_child")
def test_an_hdf5_node_with_no_shape_is_empty(opened):
    content = saved(v73, lambda file: file.update(nothing=h5py.Empty(float)))
    assert np.array_equal(opened(content, "a.mat").X, X)


@pytest.mark.usefixtures("no_child")
def test_records_of_many_fields(opened, rng):
    wide = rng.normal(size=(6, 800))
    records = wide.view([(f"feature_{number}", float) for number in range(800)])
    assert np.array_equal(opened(saved(np.save, records), "a.npy").X, wide)


@pytest.mark.usefixtures("no_child")
def test_long_doubles_can_be_exported(opened):
    data = opened(saved(np.save, X.astype(np.longdouble)), "a.npy")
    assert np.array_equal(opened(export(data, {}, "csv")).X, X)


def test_parquet_periods_are_no_feature(opened):
    months = pd.period_range("2020", periods=len(X), freq="M")[np.arange(len(X)) * 7 % 30]
    table = pd.DataFrame(X, None, [*"abc"]).assign(sold=months)
    assert opened(saved(table.to_parquet), "a.parquet").feature_names == ("a", "b", "c")
