"""Files as R, pandas, MATLAB, spreadsheets and data repositories hand them out."""

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from scipy.spatial.distance import cdist, pdist

from peakscope.data.errors import AmbiguousError, DataError
from peakscope.data.export import export
from tests.data.test_formats import cell, saved

pytestmark = pytest.mark.usefixtures("no_child")

N = 60
RNG = np.random.default_rng(3)
Y = np.repeat([1, 2, 3], N // 3)
X = (RNG.normal(size=(N, 4)) + 2 * Y[:, None]).round(2)
NAMES = [f"p{i}" for i in range(N)]


def text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def beside(first, rows):
    return [[one, *row] for one, row in zip(first, rows, strict=False)]


NAMED = "n,a,b,c,d\n" + text(beside(NAMES, X))
TABLES = {
    "R's X": "X,a,b,c,d\n" + text(beside(range(1, N + 1), X)),
    "readr's ...1": "...1,a,b,c,d\n" + text(beside(range(1, 2 * N, 2), X)),
    "two size lines": "60\n4\n" + text(X, " "),
    "names 1 to 4": pd.DataFrame(X, columns=[1, 2, 3, 4]).to_csv(index=False),
    "wavelengths": pd.DataFrame(X, columns=[400, 410, 420, 430]).to_csv(index=False),
    "wavelengths and names": pd.DataFrame(X, NAMES, [400.5, 401, 401.5, 402]).to_csv(),
    "wide commas": text(X, "，"),
    "total and mean": NAMED + "Total,9,9,9,9\n平均值,1,1,1,1\n",
    "joined files": text([list("abcd"), *X[:30], list("abcd"), *X[30:]]),
    "a remark beside": "a,b,c,d,\n" + text([[*X[0], 3.2], *([*x, ""] for x in X[1:])]),
    "Matrix Market": saved(scipy.io.mmwrite, scipy.sparse.coo_array(X)),
    "strings in NumPy": saved(np.save, X.astype(str)),
    "records of vectors": saved(np.save, np.array([(x,) for x in X], [("v", float, 4)])),
}


@pytest.mark.parametrize("form", TABLES)
def test_tables(opened, form):
    data = opened(TABLES[form], scaling="none")
    assert (data.y, data.X.tolist()) == (None, X.tolist())
    assert np.array_equal(opened(TABLES[form], **data.resolved.given()).X, X)


def test_oranges_three_header_rows(opened):
    head = "kind,a,b,c,d\nd,c,c,c,c\nclass,,,,\n"
    assert list(opened(head + text(beside(Y, X))).y) == list(Y)


def test_narrow_tables(opened):
    assert opened("60 2\n" + text(X[:, :2], " ")).X.shape == (N, 2)
    assert opened('"x"\n' + text(beside(range(1, N + 1), X[:, :1]), " ")).feature_names == ("x",)
    assert opened("1,5\n2,05\n3\n4,25\n").X.ravel().tolist() == [1.5, 2.05, 3, 4.25]
    assert opened(text(np.arange(30).reshape(10, 3))).size == 10


def test_true_and_false_are_features(opened):
    flags = RNG.random(N) > 0.5
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "c_x": flags, "c_y": ~flags})
    data = opened(frame.to_csv(index=False), scaling="none")
    assert np.array_equal(data.X, frame.to_numpy(float))


def test_central_european_text(opened):
    content = ("długość;szerokość;wysokość;ciężar\n" + text(X, ";")).encode("cp1250")
    assert opened(content).feature_names[0] == "długość"


LABELS = {
    "a Series": pd.Series(Y).to_csv(),
    "a Series with no index": pd.Series(Y).to_csv(index=False),
    "a partition file": "VQ PARTITIONING 2.0\n3\n60\n" + "-" * 30 + "\n" + text(Y[:, None]),
    "one-hot text": text(np.eye(3, dtype=int)[Y - 1]),
    "one-hot array": saved(np.save, np.eye(3)[Y - 1]),
}


@pytest.mark.parametrize("form", LABELS)
def test_label_files(opened, form):
    assert list(opened(text(X), labels=LABELS[form]).y) == list(Y)


def test_one_0_too_many_is_a_header_only_if_the_file_shows_it(opened):
    labels = pd.Series(Y - 1).to_csv(index=False)
    with pytest.raises(DataError, match="“0”, is a header") as caught:
        opened(text(X), labels=labels)
    assert caught.value.choices == {"labels_header": (True,)}
    data = opened(text(X), labels=labels, labels_header=True)
    assert (list(data.y), data.resolved.labels_header) == (list(Y - 1), True)
    assert "read as a header" in " ".join(data.notes)


def test_a_first_0_is_a_label_where_the_count_is_right(opened):
    data = opened(text(X), labels="0\n" + text(Y[1:, None] - 1))
    assert list(data.y) == [0, *Y[1:] - 1]
    assert "a header" not in " ".join(data.notes)


@pytest.mark.parametrize(("extra", "count"), [("1\n", 61), ("0\n0\n", 62)])
def test_other_labels_too_many_are_not_taken_for_a_name(opened, extra, count):
    with pytest.raises(DataError, match=f"{count} labels"):
        opened(text(X), labels=extra + text(Y[:, None] - 1))


@pytest.mark.parametrize(
    ("usual", "other", "count", "is_slip"),
    [
        ("Iris setosa", "IRIS SETOSA", 3, True),
        ("Iris setosa", "Iris  setosa", 20, True),
        ("山鸢尾", "山 鸢尾", 1, True),
        ("no", "No", 2, True),
        ("M", "m", 1, True),
        ("a", "A", 10, False),
        ("AA", "Aa", 1, False),
        ("AaBb", "aabb", 1, False),
        ("1 12 x", "11 2 x", 1, False),
    ],
)
def test_slips_in_labels(opened, usual, other, count, is_slip):
    clean = [usual] * 40 + ["rest"] * 20
    written = [other] * count + clean[count:]
    data = opened("class,a,b,c,d\n" + text(beside(written, X)))
    assert list(data.y) == (clean if is_slip else written)
    assert list(data.table["class"].values) == written


D = cdist(X[:9], X[:9]).round(3)
PAIRS = list(zip(*np.triu_indices(9, 1), strict=True))
IDS = np.arange(9) * 7 + 101
DISTANCES = {
    "lower, no diagonal": text([D[i, :i] for i in range(1, 9)], " "),
    "upper, from the left": text([D[i, i:] for i in range(9)], " "),
    "upper, no diagonal": text([D[i, i + 1 :] for i in range(8)], " "),
    "PHYLIP": "9\n" + text(beside(NAMES, D), " "),
    "PHYLIP, lower": "9\n" + text(beside(NAMES, [D[i, :i] for i in range(9)]), " "),
    "names 1 to n": pd.DataFrame(D, columns=range(1, 10)).to_csv(index=False),
    "ids on both sides": pd.DataFrame(D, IDS, IDS).rename_axis("town").to_csv(),
    "index and label": pd.DataFrame(D, columns=NAMES[:9]).assign(label=[1, 2, 3] * 3).to_csv(),
    "named pairs": "from,to,km\n" + text([NAMES[20 - i], NAMES[20 - j], D[i, j]] for i, j in PAIRS),
    "numbered pairs": pd.DataFrame([[i, j, D[i, j]] for i, j in PAIRS], None, [*"ijd"]).to_csv(),
}


@pytest.mark.parametrize("form", DISTANCES)
def test_distances(opened, form):
    data = opened(DISTANCES[form])
    assert (data.kind, data.X.tolist(), data.table.n_rows) == ("distances", D.tolist(), 9)
    assert np.array_equal(opened(DISTANCES[form], **data.resolved.given()).X, D)


def test_condensed_distances_on_request(opened):
    assert np.array_equal(opened(saved(np.save, pdist(X[:9]).round(3)), kind="distances").X, D)


BAGS = np.split(X, [3, 4, 10, 17, 25, 30, 33, 41, 50])
SIZES, SIGNS = [len(bag) for bag in BAGS], np.repeat([1, 0], 5)
MARKS = [np.full((size, 1), sign) for size, sign in zip(SIZES, SIGNS, strict=True)]
OWNERS = np.repeat(range(1, 11), SIZES)
BAG_FILES = {
    "instance labels first": {"data": cell(MARKS, BAGS, SIGNS)},
    "only instance labels": {"data": cell(BAGS, MARKS)},
    "a cell of instance labels": {"bags": cell(BAGS), "labels": cell(MARKS)},
    "positive and negative": {"pos_bags": cell(BAGS[:5]), "neg_bags": cell(BAGS[5:])},
    "PRTools": {"x": {"data": X, "nlab": SIGNS[OWNERS - 1], "ident": {"milbag": OWNERS}}},
    "sizes": {"X": X, "bag_sizes": SIZES, "y": SIGNS},
}


@pytest.mark.parametrize("form", BAG_FILES)
def test_bags(opened, mat, form):
    data = opened(mat(**BAG_FILES[form]), "a.mat")
    assert [bag.tolist() for bag in data.bags] == [bag.tolist() for bag in BAGS]
    assert list(data.y) == list(SIGNS)


@pytest.mark.parametrize("count", [1, 2])
def test_few_bags_and_bags_of_one(opened, mat, count):
    assert opened(mat(data=cell(BAGS[:count], SIGNS, NAMES)), "a.mat").size == count
    for name in ("bag", "bag_id"):
        data = opened(f"{name},a,b,c,d\n" + text(beside(range(count), X)))
        assert [bag.shape for bag in data.bags] == [(1, 4)] * count


def test_views_and_few_images(opened, mat):
    with pytest.raises(AmbiguousError):
        opened(mat(X=cell([X, X + 1]), Y=Y), "a.mat")
    assert opened(mat(X=RNG.random((8, 8, 6)), y=[1, 2] * 3), "a.mat").X.shape == (6, 64)


def test_a_wide_table_is_typed_as_its_columns_are_alone(opened):
    kinds = [["1", " 2"], ["1.5", "?"], ["AT", "NA"], ["007", "8"], ["1 kg", "2 kg"], ["", "?"]]
    columns = [(kind * 4)[:7] for kind in kinds for _ in range(260)]
    header = [f"c{index}" for index in range(len(columns))]
    wide = opened(text([header, *zip(*columns, strict=True)])).table.columns
    alone = opened(text([header[::260], *zip(*columns[::260], strict=True)])).table.columns
    for index, column in enumerate(wide):
        twin = alone[index // 260]
        assert repr((column.values, column.numbers)) == repr((twin.values, twin.numbers))


def test_earlier_results_are_no_features(opened):
    data = opened("class,a,b,c,d\n" + text(beside(Y, X)))
    again = opened(export(data, {"cluster": Y % 2, "rho": X[:, 0], "delta": X[:, 1]}, "csv"))
    assert again.feature_names == data.feature_names


def test_text_like_a_sheets_markup_stays_text(opened):
    odd = "<r>a & <b</r>"
    content = export(opened(NAMED.replace("p1,", f"{odd},")), {}, "xlsx")
    assert opened(content, "a.xlsx").item_names[1] == odd
