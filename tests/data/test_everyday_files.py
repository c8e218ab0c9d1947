"""Files and frames as pandas, databases and laboratories write them, and new rows for them."""

import json

import numpy as np
import pandas as pd
import pytest

from peakscope import load
from peakscope.data.export import export
from peakscope.data.new_rows import load_like
from peakscope.evaluation.handover.assigning import assign

N = 40
RNG = np.random.default_rng(2)
PLAIN = pd.DataFrame(RNG.normal(50, 9, (N, 2)).round(1), columns=["a", "b"])
KEYS = RNG.permutation(np.arange(1000, 9000))[:N]
SALES = pd.DataFrame({"shop": RNG.choice(list("abcdefgh"), 200), "day": RNG.choice([*"xyz"], 200)})
SALES[["v", "w"]] = RNG.random((200, 2))


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        *((name, KEYS, "id") for name in ("identifier", "SK_ID_CURR", "CLIENTNUM", "patient_nbr")),
        ("zip_code_prefix", RNG.choice([10001, 60601], N), "describes"),
        ("contact", RNG.integers(2 * 10**9, 9 * 10**9, N), "describes"),
        ("created_at", RNG.integers(16 * 10**11, 17 * 10**11, N), "describes"),
        ("model_year", RNG.integers(70, 83, N), "describes"),
        ("year", np.arange(1950, 1950 + N), "describes"),
        ("revenue", RNG.integers(10**9, 10**11, N), "feature"),
        ("orders_a_year", RNG.integers(0, 1500, N), "feature"),
        ("education-num", RNG.integers(1, 17, N), "feature"),
    ],
)
def test_keys_codes_and_years_are_told_from_amounts(opened, name, values, role):
    data = opened(PLAIN.assign(**{name: values}).to_csv(index=False))
    assert data.fields[-1].role == role


def test_the_margin_of_a_pivot_table_is_a_total(opened):
    pivot = SALES.pivot_table("v", "shop", "day", aggfunc="sum", margins=True)
    data = opened(pivot.to_csv())
    assert data.size == 8
    assert "totals: “All”" in " ".join(data.notes)


@pytest.mark.parametrize("keys", [["shop"], ["shop", "day"]])
def test_a_grouped_summary_reads_as_its_frame_does(opened, keys):
    summary = SALES.groupby(keys)[["v", "w"]].agg(["mean", "max"])
    data = opened(summary.to_csv(), scaling="none")
    assert data.table.names == (*keys, "v mean", "v max", "w mean", "w max")
    np.testing.assert_allclose(data.X, summary)


def test_an_export_under_numbers_for_names_opens_again(opened):
    data = load(pd.DataFrame(PLAIN.to_numpy()).assign(c=PLAIN.a.round()).rename(columns={"c": 2}))
    again = opened(export(data, {"cluster": np.arange(N) % 2}, "csv"))
    np.testing.assert_array_equal(again.X, data.X)


@pytest.mark.parametrize("header", ["a,b,similarity", "source,target,weight"])
def test_a_header_says_that_lines_are_similarities(opened, lines, header):
    first, second = np.triu_indices(8, 1)
    is_listed = np.ones(28, bool) if "sim" in header else (first < 4) == (second < 4)
    values = np.where((first < 4) == (second < 4), 0.9, 0.6)
    ends = [[f"p{i}" for i in end[is_listed]] for end in (first, second)]
    data = opened(lines(*ends, values[is_listed], header=header))
    assert data.resolved.kind == "similarities"
    assert data.X[:4, :4].max() < data.X[:4, 4:].min()


def test_two_marks_below_a_column_are_both_missing(opened):
    data = opened(PLAIN.assign(a=[-9999, -999, -999, *PLAIN.a[3:]]).to_csv(index=False))
    assert np.flatnonzero(data.fields[0].missing).tolist() == [0, 1, 2]


def test_below_an_unstated_limit_is_a_low_value(opened):
    data = opened(PLAIN.assign(a=["<LOD", *PLAIN.a[1:]]).to_csv(index=False))
    assert data.fields[0].numbers[0] == PLAIN.a[1:].min() / 2


def test_masked_cells_are_missing():
    data = load(np.ma.masked_greater(PLAIN.to_numpy(), 60))
    assert data.X.max() <= 60


@pytest.fixture
def customers():
    frame = PLAIN.assign(plan=["basic", "gold"] * (N // 2), paper=["yes", "no"] * (N // 2))
    return frame, load(frame, one_hot=True)


def test_a_new_value_far_beyond_the_balanced_range_is_unusual(customers):
    frame, data = customers
    new = load_like(data, frame[:3].assign(a=[frame.a[0], 900, -900]))
    np.testing.assert_array_equal(new.X[0], data.X[0])
    assert assign(data, np.arange(N) % 2, {}, new.X).unusual.tolist() == [False, True, True]


def test_notes_name_what_new_rows_lack(customers):
    frame, data = customers
    new = load_like(data, frame[:2].assign(plan=["Basic", "platinum"], b=[frame.b[0], None]))
    np.testing.assert_array_equal(new.X[0], data.X[0])
    assert "categories: “platinum”." in " ".join(new.notes)
    assert "Filled 1 missing cell" in " ".join(new.notes)


def test_one_json_record_is_a_new_row(customers, tmp_path):
    frame, data = customers
    (tmp_path / "new.jsonl").write_text(json.dumps(frame.iloc[0].to_dict()))
    np.testing.assert_array_equal(load_like(data, tmp_path / "new.jsonl").X, data.X[:1])
