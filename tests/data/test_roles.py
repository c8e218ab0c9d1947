import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from peakscope.data.columns.marks import marked_rows, reading_without
from peakscope.data.errors import AmbiguousError, DataError
from peakscope.data.formats import parsing as source
from peakscope.data.loading import interpret, read
from peakscope.data.reading import Reading

N = 90
RNG = np.random.default_rng(1)
A, B, C = RNG.normal(size=(3, N)).round(3)
SORTED = np.repeat([1, 2, 3], N // 3)
MIXED = RNG.permutation(SORTED)
WORDS = np.array(["", "cat", "dog", "fox"])[MIXED]


@pytest.mark.parametrize(
    "name", ["class", "Label", "target", "y", "Species", "类别", "true_label", "classLabel"]
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_named_label_is_found_anywhere(opened, lines, name, place):
    columns, titles = [A, B], ["a", "b"]
    columns.insert(place, MIXED)
    titles.insert(place, name)
    data = opened(lines(*columns, header=",".join(titles)))
    assert data.feature_names == ("a", "b")
    assert np.array_equal(data.y, MIXED)


@pytest.mark.parametrize("label", [SORTED, MIXED, MIXED - 1, WORDS, np.where(MIXED > 1, 1, -1)])
@pytest.mark.parametrize("is_first", [True, False])
def test_an_unnamed_label_is_found_at_either_end(opened, lines, label, is_first):
    data = opened(lines(label, A, B, C) if is_first else lines(A, B, C, label))
    assert np.array_equal(data.X, np.column_stack([A, B, C]))
    assert list(data.y) == list(label)


@pytest.mark.parametrize(
    "matrix",
    [
        RNG.integers(0, 1000, (N, 2)),
        RNG.integers(0, 20, (N, 3)),
        RNG.integers(1, 6, (N, 8)),
        RNG.integers(0, 2, (N, 12)),
        RNG.integers(0, 3, (30, 400)),
        RNG.integers(0, 256, (N, 64)),
        np.indices((9, 9)).reshape(2, -1).T,
        np.indices((5, 4, 6)).reshape(3, -1).T,
        np.column_stack([A, B, RNG.integers(18, 70, N)]),
        np.column_stack([RNG.random(N) < 0.9, A, B, C]),
        np.column_stack([np.indices((8, 8)).reshape(2, -1).T, RNG.random(64)]),
        RNG.random((12, 12)),
        RNG.random((12, 30)),
    ],
    ids=lambda matrix: str(matrix.shape),
)
def test_plain_numbers_are_all_features(opened, lines, matrix):
    data = opened(lines(*matrix.T), scaling="none")
    assert (data.kind, data.y) == ("points", None)
    assert np.array_equal(data.X, matrix)


def test_y_beside_x_is_a_coordinate(opened, lines):
    data = opened(lines(SORTED, MIXED, header="x,y"))
    assert (data.feature_names, data.y) == (("x", "y"), None)


def test_a_named_count_is_a_feature(opened, lines):
    data = opened(lines(A, B, MIXED - 1, header="height,weight,children"))
    assert data.y is None


def test_no_label_slips_into_the_features(opened, lines):
    data = opened(lines(A, B, MIXED, WORDS, header="a,b,target,target_name"))
    assert data.feature_names == ("a", "b")
    assert opened(lines(A, B, C, header="a,b,target")).feature_names == ("a", "b")
    assert opened(lines(A, B, MIXED), labels=lines(WORDS)).X.shape == (N, 2)
    assert opened(lines(A, B, MIXED, header="a,b,label"), label="none").y is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("", range(N)),
        ("Unnamed: 0", range(N)),
        ("CustomerID", RNG.integers(1, 10**6, N)),
        ("序号", range(1, N + 1)),
        ("k", RNG.permutation(N)),
        ("city", [f"town {i}" for i in range(N)]),
        ("day", pd.date_range("2024-01-01", periods=N).date),
        ("date", range(45_000, 45_000 + 2 * N, 2)),
        ("id", [f"{i:04}" for i in range(N)]),
    ],
)
def test_ids_are_not_features(opened, lines, name, values):
    data = opened(lines(values, A, B, header=f"{name},a,b"))
    assert data.feature_names == ("a", "b")
    assert list(map(str, data.item_names)) == list(map(str, values))


@pytest.mark.parametrize("index", [True, False])
def test_the_header_that_pandas_numbers(opened, index):
    data = opened(pd.DataFrame(np.column_stack([A, B, C])).to_csv(index=index))
    assert np.array_equal(data.X, np.column_stack([A, B, C]))


def test_the_header_that_r_leaves_short(opened, lines):
    text = lines([f'"{i + 1}"' for i in range(N)], A, B, header='"a","b"').replace(",", " ")
    assert opened(text).feature_names == ("a", "b")


def test_years_as_names(opened, lines):
    data = opened(lines([f"c{i}" for i in range(N)], A, B, C, header="country,2019,2020,2021"))
    assert (data.feature_names, data.size) == (("2019", "2020", "2021"), N)


@pytest.mark.parametrize("header", [None, "s1,s2,s3,s4"])
def test_genotypes_are_one_hot(opened, lines, rng, header):
    data = opened(lines(*rng.choice(["AA", "AT", "TT"], (4, N)), header=header))
    assert (data.X.shape, data.y) == ((N, 12), None)
    assert (data.X.sum(axis=1) == 4).all()


def test_text_features_on_request(opened, lines):
    text = lines(A, WORDS, B, header="a,pet,b")
    assert opened(text).feature_names == ("a", "b")
    assert opened(text, one_hot=True).feature_names == ("a", "b", "pet=cat", "pet=dog", "pet=fox")


@pytest.mark.parametrize(
    ("header", "factor", "scaling"),
    [("x,y", 1000, "none"), (None, 20, "none"), ("age,pay", 20, "balanced"), ("a,b", 3, "none")],
)
def test_usual_scaling(opened, lines, header, factor, scaling):
    assert opened(lines(A, B * factor, header=header)).resolved.scaling == scaling


def test_scalings_and_their_notes(opened, lines):
    text = lines([*A, A[0]], [*B + 1e9, B[0] + 1e9], [0.1] * (N + 1), header="a,b,c")
    standard, minmax = opened(text, scaling="standard"), opened(text, scaling="minmax")
    assert np.allclose(standard.X.std(axis=0), [1, 1, 0])
    assert np.allclose(standard.X.mean(axis=0), 0, atol=1e-6)
    assert (minmax.X.min(), *minmax.X.max(axis=0)) == (0, 1, 1, 0)
    for words in ("1 constant column", "1 row with the same", "standardised"):
        assert words in " ".join(standard.notes)


def test_choices_by_hand(opened, lines):
    text = lines(A, B, C, MIXED, header="a,b,c,class")
    assert opened(text, features=["c", 1]).feature_names == ("c", "a")
    assert opened(text, ids="b").feature_names == ("a", "c")
    assert opened(text, label=-1, missing_label=1).class_names == ("2", "3")
    turned = opened("gene,s1,s2,s3\ng1,1,2,3\ng2,4,5,7\n", orientation="columns")
    assert turned.X.tolist() == [[1, 4], [2, 5], [3, 7]]
    assert (turned.feature_names, list(turned.item_names)) == (("g1", "g2"), ["s1", "s2", "s3"])
    for choices in ({"label": "nope"}, {"scaling": "big"}, {"header": -1}, {"features": []}):
        with pytest.raises(DataError):
            opened(text, **choices)


def test_every_option_gives_data_or_a_data_error_and_parses_once(lines, monkeypatch):
    parses, parse = [], source.text_table
    monkeypatch.setattr(source, "text_table", lambda *given: parses.append(1) or parse(*given))
    file = read("a.csv", lines(A, B, WORDS, header="a,b,class").encode())
    data = interpret(file)
    assert Reading.of(json.loads(json.dumps(data.resolved.given()))) == data.resolved
    interpret(file, dataclasses.replace(data.resolved, scaling="minmax"))
    assert len(parses) == 1
    for name, options in data.options.items():
        for option in options:
            try:
                assert np.isfinite(interpret(file, Reading.of({name: option})).X).all()
            except DataError:
                continue


@pytest.mark.parametrize("header", ["", "label\n"])
@pytest.mark.parametrize("values", [MIXED, WORDS, np.char.add("big ", WORDS)])
def test_labels_from_a_second_file(opened, lines, header, values):
    assert list(opened(lines(A, B), labels=header + lines(values)).y) == list(values)


def test_a_second_file_is_matched_by_id_and_counted(opened, lines):
    text, ids = lines(range(N), A, B, header="id,a,b"), np.arange(N)[::-1]
    assert list(opened(text, labels=lines(ids, WORDS[ids], header="id,class")).y) == list(WORDS)
    assert list(opened(text, labels=",".join(map(str, MIXED))).y) == list(MIXED)
    with pytest.raises(DataError, match="89 labels"):
        opened(text, labels=lines(MIXED[1:]))


def test_bags_in_a_table_need_not_be_in_order(opened):
    data = opened("bag,a,label\nq,1.5,1\np,2.5,0\nq,3.5,1\n")
    assert [bag.ravel().tolist() for bag in data.bags] == [[1.5, 3.5], [2.5]]
    assert (list(data.y), list(data.item_names)) == ([1, 0], ["q", "p"])
    assert opened("bag_id,a\n1,1.5\n2,2.5\n1,3.5\n").y is None
    with pytest.raises(AmbiguousError, match="bag"):
        opened("a,b\n1,2\n", kind="bags")


@pytest.mark.parametrize(
    "form", ["plain", "named", "numbered", "triangle", "upper lines", "all lines", "from zero"]
)
def test_distance_matrices(opened, lines, form):
    points = np.column_stack([A, B])[:9]
    matrix = cdist(points, points).round(4)
    upper, every = np.triu_indices(9, 1), tuple(np.indices((9, 9)).reshape(2, -1))
    text = {
        "plain": lines(*matrix),
        "named": pd.DataFrame(matrix, list("abcdefghi"), list("abcdefghi")).to_csv(),
        "numbered": pd.DataFrame(matrix).to_csv(),
        "triangle": lines(*np.triu(matrix)),
        "upper lines": lines(upper[0] + 1, upper[1] + 1, matrix[upper]).replace(",", " "),
        "all lines": lines(every[0] + 1, every[1] + 1, matrix[every]),
        "from zero": lines(*upper, matrix[upper], header="i,j,d"),
    }[form]
    data = opened(text)
    assert (data.kind, data.y, data.table.n_rows) == ("distances", None, 9)
    assert np.array_equal(data.X, matrix)
    assert np.array_equal(opened(text, **data.resolved.given()).X, matrix)
    assert list(opened(text, labels=lines(MIXED[:9])).y) == list(MIXED[:9])


def test_a_missing_pair_is_named(opened, lines):
    first, second = np.triu_indices(9, 1)
    with pytest.raises(DataError, match="such as 0 and 1"):
        opened(lines(first[1:], second[1:], second[1:] / 7))


@pytest.mark.parametrize(
    ("yes", "no"), [(1, 0), ("yes", "no"), ("x", ""), ("TRUE", "FALSE"), (1, "")]
)
def test_a_column_of_marks(opened, lines, yes, no):
    text = lines(A, [yes if i in (3, 7) else no for i in range(N)], B, header="a,mark,b")
    data = opened(text)
    assert marked_rows(data, "mark") == (3, 7)
    assert opened(text, **reading_without(data, "mark").given()).feature_names == ("a", "b")


def test_unclear_marks_need_their_value(opened, lines):
    data = opened(lines(A, B, WORDS, header="a,b,pet"))
    with pytest.raises(DataError, match="which value"):
        marked_rows(data, "pet")
    assert marked_rows(data, "pet", "dog") == tuple(np.flatnonzero(MIXED == 2))


@pytest.mark.parametrize("gap", ["", "?", -1])
@pytest.mark.parametrize("header", [None, "a,b,label"])
def test_a_partly_labelled_file(opened, lines, gap, header):
    data = opened(lines(A, B, [*SORTED[::15], *[gap] * (N - 6)], header=header))
    assert (data.X.shape, data.class_names) == ((N, 2), ("1", "2", "3"))
    assert data.classes.tolist() == [0, 0, 1, 1, 2, 2] + [-1] * (N - 6)


def test_the_odd_name_after_a_series_is_the_label(opened, lines, rng):
    data = opened(lines(*rng.integers(0, 2, (5, N)), header="snp1,snp2,snp3,snp4,disease"))
    assert (data.resolved.label, data.X.shape) == ("disease", (N, 4))


def test_labels_that_differ_only_in_spelling_are_noted(opened, lines):
    data = opened(lines(A, B, ["Cat.", *WORDS[1:]], header="a,b,class"))
    assert "“Cat.”, “cat” differ only in spelling" in " ".join(data.notes)


def test_pairs_numbered_with_leading_zeros(opened, lines):
    first, second = np.triu_indices(9, 1)
    assert opened(lines([f"{i:02}" for i in first], second, second / 7)).X.shape == (9, 9)
