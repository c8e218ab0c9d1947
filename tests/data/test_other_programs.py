"""Tables as scikit-learn, Orange, R, LibreOffice and web services write them."""

import csv
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from peakscope import load
from peakscope.data.errors import DataError
from peakscope.data.export import export

pytestmark = pytest.mark.usefixtures("no_child")

N = 60
RNG = np.random.default_rng(5)
A, B, C = RNG.normal(size=(3, N)).round(2)
Y = np.repeat([0, 1, 2], N // 3)
PETS, SIZES = RNG.choice(["cat", "dog", "fox"], N), RNG.choice(["big", "small"], N)


def roles(data):
    return {field.name: field.role for field in data.fields}


@pytest.mark.parametrize("classes", ["a", "a,b", "a,b,c", "a,b,c,d,e"])
def test_scikit_learns_first_line_is_no_header(opened, lines, classes):
    data = opened(lines(A, B, C, Y, header=f"{N},3,{classes}"), scaling="none")
    assert (data.X.tolist(), list(data.y)) == (np.c_[A, B, C].tolist(), list(Y))
    assert "not data" in data.notes[0]


@pytest.mark.parametrize(
    "header",
    [
        "C#a,b,cD#pet,mC#c",
        "a,b,Dc#pet,i#c",
        "a,b,pet,c\nc,c,d,c\n,,c,m",
        "a,b,pet,c\ncontinuous,,cat dog fox,continuous\n,,class,meta unit=kg",
        "a,b,pet,c\nc,c,discrete,c\n,,class,weight",
    ],
)
def test_oranges_headers(opened, lines, header):
    data = opened(lines(A, B, PETS, C, header=header))
    assert roles(data) == {"a": "feature", "b": "feature", "pet": "label", "c": "describes"}
    assert list(data.y) == list(PETS)
    written = export(data, {}, "csv").decode("utf-8-sig").replace('"', "")
    assert written.splitlines()[0] == header.splitlines()[0]


def test_oranges_header_over_words_with_no_roles_and_with_an_amount_to_predict(opened, lines):
    assert list(opened(lines(SIZES, PETS, header="size,pet\nd,d\n,class")).y) == list(PETS)
    data = opened(lines(A, SIZES, PETS, header="a,size,pet\nc,d,d\n,,"))
    assert (data.size, data.fields[0].numbers.tolist()) == (N, list(A))
    data = opened(lines(A, B, C, header="a,b,price\nc,c,c\n,,class"))
    assert (data.y, data.feature_names) == (None, ("a", "b"))


def test_what_only_looks_like_orange(opened, lines):
    assert opened(lines(A, B, header="C#jobs,b")).feature_names == ("C#jobs", "b")
    assert (
        opened(lines(["c", *RNG.choice([*"abcd"], N)], ["d", *SIZES], header="p,q")).size == N + 1
    )


def test_row_numbers_beside_nothing_but_words(opened):
    data = opened(pd.DataFrame({"pet": PETS, "size": SIZES}).to_csv())
    assert (data.size, data.resolved.features) == (N, ("pet", "size"))


@pytest.mark.parametrize(
    ("separator", "last"), [(",", "Region 1"), (";", "2,5"), ("\t", "2,5"), ("\t", "< 20 yrs")]
)
def test_a_number_that_another_separator_would_cut_off(opened, separator, last):
    frame = pd.DataFrame({"pet": PETS, "size": SIZES, "last": last})
    for table in (frame, frame.assign(n=Y + 10)[["n", *frame]]):
        assert opened(table.to_csv(sep=separator, index=False)).table.names == tuple(table)


def test_quoted_words_between_spaces_as_r_writes_them(opened):
    frame = pd.DataFrame({"pet": PETS, "size": SIZES, "home": "New York", "a": A})
    content = frame.to_csv(sep=" ", index=False, quoting=csv.QUOTE_NONNUMERIC)
    assert opened(content).table.arrow.to_pydict() == frame.to_dict("list")


def test_booleans_count_alike_in_a_frame_and_in_its_file(opened):
    frame = pd.DataFrame({"a": A, "pet": PETS, "b": B > 0, "c": C > 0})
    assert opened(frame.to_csv(index=False)).feature_names == load(frame).feature_names


def test_a_running_number_at_the_end_stays_an_id_in_an_export(opened, lines):
    data = opened(lines(A, B, range(N), header="a,b,t"))
    again = opened(export(data, {"cluster": Y, "rho": C}, "csv"))
    assert again.feature_names == data.feature_names == ("a", "b")


def test_empty_rows_among_the_data_are_noted(opened):
    assert "2 empty rows" in opened("a,b\n1.5,2\n,\n,\n2.5,4\n3.5,1\n,\n").notes[0]


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("docno", RNG.permutation(N), "id"),
        ("Kto", 5000 + RNG.choice(2 * N, N, replace=False), "id"),
        ("acct", RNG.integers(10**7, 10**8, N), "id"),
        ("Subject", np.repeat(np.arange(300, 320), 3), "id"),
        ("paid", RNG.choice(90_000, N, replace=False), "feature"),
        ("turnover", RNG.integers(10**7, 10**9, N), "feature"),
        ("person", RNG.integers(1, 14, N), "feature"),
        ("opened", RNG.permutation(N) + 1950, "describes"),
    ],
)
def test_numeric_keys_under_any_name(opened, lines, name, values, role):
    assert roles(opened(lines(PETS, values, A, B, header=f"pet,{name},a,b")))[name] == role


def test_ranks_are_no_keys_and_a_brand_of_phone_is_no_code(opened, lines):
    ranks = [RNG.permutation(N) for _ in range(4)]
    assert opened(lines(A, *ranks, B, header="a,p,q,r,s,b")).X.shape == (N, 6)
    assert roles(opened(lines(PETS, SIZES, header="phone,size")))["phone"] == "feature"


RECORDS = [
    {"who": {"id": i}, "size": {"a": a, "inner": {"b": b}} if i else None, "tags": ["x"] * (i % 3)}
    for i, (a, b) in enumerate(zip(A, B, strict=True))
]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps({"count": N, "results": RECORDS}, indent=1),
    ],
    ids=["list", "lines", "wrapped"],
)
def test_nested_json(opened, content):
    data = opened(content, scaling="none")
    assert data.table.names == ("who.id", "size.a", "size.inner.b", "tags")
    assert data.X[1:].tolist() == np.c_[A, B][1:].tolist()


def test_json_with_two_lists_of_records_is_refused(opened):
    with pytest.raises(DataError, match="list of records"):
        opened(json.dumps({"nodes": RECORDS, "links": RECORDS}))


def test_an_open_document_sheet(opened):
    def row(*cells):
        return "<table:table-row>{}</table:table-row>".format(
            "".join(f"<table:table-cell office:value-type={cell}/>" for cell in cells)
        )

    rows = [row(*(f'"string" office:string-value="{name}"' for name in "ab"))]
    rows += [row(*(f'"float" office:value="{x}"' for x in pair)) for pair in np.c_[A, B]]
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="S">{"".join(rows)}</table:table>'
        )
    data = opened(out.getvalue(), "a.ods", scaling="none")
    assert (data.feature_names, data.X.tolist()) == (("a", "b"), np.c_[A, B].tolist())
