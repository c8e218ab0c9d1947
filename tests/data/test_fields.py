"""Types, roles, and the choices that change them."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from peakscope import load
from peakscope.cli.main import main
from peakscope.data.errors import AmbiguousError, DataError
from peakscope.data.reading import Reading, on_screen

N = 60
RNG = np.random.default_rng(5)
A, B = RNG.normal(size=(2, N)).round(3)


def drawn(*values):
    return RNG.permutation(np.resize(np.array(values, object), N))


def text(**columns):
    return pd.DataFrame({"a": A, "b": B, **columns}).to_csv(index=False)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("ID#", np.arange(N) * 3, ("number", "id")),
        ("id", [f"{i // 12}.{i % 12 + 1}" for i in range(N)], ("number", "id")),
        ("customer_no", RNG.choice(10**5, N, replace=False), ("number", "id")),
        ("ZIP Code", RNG.integers(10**4, 10**5, N), ("text", "describes")),
        ("where", drawn("01067", "10115"), ("category", "describes")),
        ("contact", [f"+1555010{i:02}" for i in range(N)], ("text", "describes")),
        ("Phone", RNG.integers(10**9, 10**10, N), ("text", "describes")),
        ("joined", RNG.integers(1995, 2024, N), ("number", "describes")),
        ("seen", RNG.integers(44_000, 45_000, N), ("number", "describes")),
        ("visits_a_year", drawn(0, 1, 2, 5), ("number", "feature")),
        ("Time", drawn("04:00:00", "08:00:00"), ("date", "describes")),
        ("Gender", drawn("F", "M"), ("category", "describes")),
        ("State", drawn("NY", "CA", "TX"), ("category", "describes")),
        ("Region", drawn(1, 2, 3), ("category", "describes")),
        ("term", drawn("6 months", "1 year", "2 years"), ("category", "describes")),
        ("member", drawn("Yes", "No"), ("flag", "feature")),
        ("Churn", drawn("Yes", "No"), ("flag", "describes")),
        ("response", A * 2, ("number", "feature")),
        ("phone", drawn(0, 1), ("flag", "feature")),
        (
            "review",
            [f"it came {i} days late and was cold" for i in range(N)],
            ("text", "describes"),
        ),
    ],
)
def test_types_and_roles(opened, name, values, expected, is_first):
    frame = pd.DataFrame({"a": A, "b": B})
    frame.insert(0 if is_first else 2, name, values)
    data = opened(frame.to_csv(index=False))
    field = data.fields[0 if is_first else 2]
    assert ((field.type, field.role), data.y) == (expected, None)
    assert field.type_reason
    assert field.role_reason


@pytest.mark.parametrize("classes", [("1.1", "1.10", "1.2"), ("AS", "EU", "NA")])
def test_classes_that_look_like_numbers_or_gaps(opened, classes):
    cells = drawn(*classes, "")
    data = opened(text(label=cells))
    assert data.class_names == classes
    assert data.table.arrow["label"].fill_null("").to_pylist() == list(cells)


def test_na_is_still_missing_among_words_and_genotypes(opened):
    assert opened(text(label=drawn("cat", "dog", "NA"))).class_names == ("cat", "dog")
    assert opened(text(label=drawn("AA", "AT", "NA"))).class_names == ("AA", "AT")


def test_categories_are_features_where_they_are_most_of_the_table(opened):
    data = opened(text(**{name: drawn("p", "q", "r") for name in "cde"}, id=range(N)))
    assert data.works_on == "5 of 6 columns, balanced"
    assert data.feature_sources == ("a", "b", *"cccdddeee")


@pytest.mark.parametrize(("mark", "count"), [(-200, 5), (-999, 1), (9999, 2)])
def test_sentinels_are_missing_cells(opened, mark, count):
    content = text(c=np.r_[[mark] * count, A[count:] + 9])
    data = opened(content, scaling="none")
    assert np.allclose(data.X[:count, 2], np.median(A[count:] + 9))
    assert f"“{mark}” marks a missing cell" in " ".join(data.notes)
    assert data.fields[2].missing_share == count / N
    assert opened(content, scaling="none", missing={}).X[0, 2] == mark


def test_a_value_near_the_others_is_no_sentinel(opened):
    assert opened(text(c=np.r_[999, 999, abs(B[2:]) * 300])).resolved.missing == ()
    assert opened(text(c=np.r_[-200, -200, (A[2:] * 40).clip(-150, 150)])).resolved.missing == ()


@pytest.mark.parametrize("count", [6, 40])
def test_below_a_limit_is_a_low_value(opened, count):
    data = opened(text(lead=["<0.5"] * count + list(A[count:] + 20)), scaling="none")
    assert (data.X[:count, 2] == 0.25).all()


def test_one_choice_never_resets_another(opened):
    content = text(pet=drawn("cat", "dog"), n=drawn(1, 2, 3), label=drawn("u", "v"))
    reading = Reading().with_role("a", "describes").with_type("n", "category")
    reading = replace(reading.with_role("pet", "label").with_role("n", "feature"), footer=1)
    assert Reading.of(json.loads(json.dumps(reading.given()))) == reading
    data = opened(content, **reading.given())
    assert [f.role for f in data.fields] == [
        "describes",
        "feature",
        "label",
        "feature",
        "describes",
    ]
    assert data.feature_names == ("b", "n=1", "n=2", "n=3")
    assert opened(content, **data.resolved.given()).resolved == data.resolved
    assert dict(reading.with_role("label", "label").roles)["pet"] == "describes"
    assert "no column “gone”" in " ".join(opened(content, roles={"gone": "id"}).notes)


def test_values_in_the_files_own_units(opened):
    days = drawn("04-09-2012", "28-02-2013", None)
    data = opened(text(day=days, pet=drawn("cat", "cat", "dog")), scaling="standard")
    a, _, day, pet = data.fields
    assert np.array_equal(a.numbers, A)
    assert sum(a.histogram.counts) == N
    assert set(day.dates.astype("datetime64[D]").astype(str)) == {"2012-09-04", "2013-02-28", "NaT"}
    assert pet.histogram == ((40, 20), ("cat", "dog"))
    assert opened(text(day=days), roles={"day": "feature"}).X.shape == (N, 3)


def test_a_refusal_names_the_choices_that_would_read_the_file(opened):
    content = text(pet=drawn("cat", "dog")) + "0.5,0."
    with pytest.raises(DataError) as caught:
        opened(content)
    assert caught.value.choices == {"footer": (1,)}
    assert "set “Footer rows” to 1" in on_screen(caught.value)
    assert opened(content, footer=1).size == N


@pytest.mark.parametrize(
    ("yes", "no"), [("active", "inactive"), ("musk", "non-musk"), ("cancer", "normal")]
)
def test_one_positive_instance_makes_a_positive_bag(opened, yes, no):
    data = opened(text(bag=np.arange(N) // 3, label=[no, yes, no, no, no, no] * 10))
    assert list(data.y) == [yes, no] * 10


def test_a_positive_word_that_cannot_be_told_is_asked_for(opened):
    content = text(bag=np.arange(N) // 3, label=["oak", "elm", "oak", "oak", "oak", "oak"] * 10)
    with pytest.raises(AmbiguousError) as caught:
        opened(content)
    assert (caught.value.choice, caught.value.options) == ("positive", ("elm", "oak"))
    assert list(opened(content, positive="elm").y) == ["elm", "oak"] * 10


def test_bag_ids_may_have_gaps(opened, lines, rng):
    bags = np.repeat([i for i in range(1, 26) if i % 5], 3)
    data = opened(
        lines(bags < 12, bags, *rng.random((4, N))).replace("True", "1").replace("False", "0")
    )
    assert (data.kind, data.size) == ("bags", 20)


def test_labels_are_matched_by_name_and_the_odd_one_is_named(opened):
    names, pets = [f"Bird {i}" for i in range(N)], drawn("cat", "dog")
    labels = pd.DataFrame({"NAME": ["bird 0", "Brid 1", *names[2:]], "class": pets})[::-1]
    data = opened(text(name=names), labels=labels.to_csv(index=False))
    assert list(data.y) == [pets[0], None, *pets[2:]]
    assert "“Brid 1”" in " ".join(data.notes)
    by_id = pd.DataFrame({"ID": range(N), "class": pets})[::-1].to_csv(index=False)
    assert list(opened(text(id=range(N)), labels=by_id).y) == list(pets)
    from_r = '"","x"\n' + "".join(f'"{i + 1}","{pet}"\n' for i, pet in enumerate(pets))
    assert list(opened(text(), labels=from_r).y) == list(pets)


def test_flags_of_the_command_set_types_and_roles(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text(text(n=drawn(1, 2, 3), c=B * 2))
    out = tmp_path / "out.parquet"
    flags = f"--types n=category --roles n=feature,c=id --out {out}"
    assert main(["cluster", str(path), *flags.split()]) == 0
    assert "became 3 features" in capsys.readouterr().err
    assert load(out).table.names[:5] == ("a", "b", "n", "c", "cluster")
