import base64
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter, gaussian_filter1d
from scipy.spatial.distance import cdist

from peakscope import load
from peakscope.data.dataset import Dataset
from peakscope.data.samples import load_sample
from peakscope.evaluation.explaining.images import (
    ImageShape,
    guessed_shape,
    image_address,
    possible_shapes,
    shape_named,
)
from peakscope.evaluation.explaining.items import find_rows, item, nearest_items
from peakscope.evaluation.explaining.profiles import explain, explain_selection
from peakscope.evaluation.explaining.unusual import unusual_rows
from peakscope.evaluation.explaining.words import telling_words

RANDOM = np.random.default_rng(0)
SEGMENT = np.repeat([0, 1, 2], [300, 200, 100])
PEOPLE = pd.DataFrame(
    {
        "name": [f"person {number}" for number in range(600)],
        "income": np.array([20_000, 90_000, 20_000])[SEGMENT] * RANDOM.lognormal(0, 0.1, 600),
        "age": np.array([30, 30, 70])[SEGMENT] + RANDOM.normal(0, 3, 600),
        "height": RANDOM.normal(170, 8, 600),
        "plan": np.where(RANDOM.random(600) < np.array([0.1, 0.1, 0.9])[SEGMENT], "paper", "app"),
    }
)


def people(frame=PEOPLE):
    return load(frame, features=["income", "age", "height"], ids=["name"], label="")


def test_a_table_is_described_in_its_own_units_with_its_describing_columns():
    found = explain(people(), SEGMENT)
    by_title = {contrast.title: contrast for contrast in found.contrasts}
    medians = [*PEOPLE.groupby(SEGMENT)["income"].median(), PEOPLE["income"].median()]
    assert by_title["income"].typical == pytest.approx(medians)
    assert by_title["age"].quartiles[2] == pytest.approx(PEOPLE["age"][500:].quantile([0.25, 0.75]))
    assert by_title["plan: paper"].typical[2] == (PEOPLE["plan"][500:] == "paper").mean()
    assert found.contrasts[-1].title == "height"
    assert [each.title for each in found.at_a_glance(2)] == ["plan: paper", "income"]
    assert [p.size for p in found.profiles] == [300, 200, 100]
    assert found.profiles[1].name.startswith("High income")
    assert found.profiles[2].name.startswith("High age")
    assert any(trait.startswith("plan: paper in") for trait in found.profiles[2].traits)


def test_the_effect_is_the_share_of_pairs_above_less_that_below():
    income = PEOPLE["income"].to_numpy()
    (contrast,) = [c for c in explain(people(), SEGMENT).contrasts if c.title == "income"]
    expected = [np.sign(income[c == SEGMENT, None] - income).mean() for c in range(3)]
    assert contrast.effect == pytest.approx(expected)


def test_a_rule_is_true_as_written():
    for profile in explain(people(), SEGMENT).profiles:
        met = PEOPLE.eval(profile.rule.text.replace("≤", "<=").replace(",", "")).to_numpy()
        inside = profile.label == SEGMENT
        assert (profile.rule.recall, profile.rule.precision) == (
            met[inside].mean(),
            inside[met].mean(),
        )
        assert min(profile.rule.recall, profile.rule.precision) > 0.9
        assert len(profile.rule.conditions) <= 3


def test_noise_is_described_apart_and_a_selection_like_a_cluster():
    profiles = explain(people(), SEGMENT - 1).profiles
    assert [(p.label, bool(p.name)) for p in profiles] == [(0, True), (1, True), (-1, False)]
    selection = explain_selection(people(), np.arange(500, 600))
    assert (selection.size, selection.traits[0].split(":")[0]) == (100, "high age")


def test_texts_get_their_words_and_can_be_searched():
    topics = ["my card was stolen near {}", "the exchange rate in {} is poor"]
    labels = np.arange(200) % 2
    texts = [topics[label].format(f"town{chr(97 + i % 23)} {i}") for i, label in enumerate(labels)]
    vectors = RANDOM.normal(labels[:, None], 0.1, (200, 70)) - 0.5
    data = load(pd.DataFrame({"text": texts, "embedding": list(vectors)}))
    first, second = explain(data, labels).profiles
    assert set(first.name.lower().split(", ")) == {"card", "stolen", "near"}
    assert set(second.words[:3]) == {"exchange", "rate", "poor"}
    assert item(data, first.typical[0]).text.startswith("my card")
    assert find_rows(data, "STOLEN card").tolist() == list(range(0, 200, 2))


def test_names_read_as_words_and_differ():
    labels = np.repeat(np.arange(4), 50)
    plan = np.array(["monthly", "no", "B", "B"])[labels]
    frame = pd.DataFrame({"plan": plan, "pets": np.where(labels == 3, "yes", "no")})
    data = load(frame, roles={"plan": "feature", "pets": "feature"})
    names = [profile.name for profile in explain(data, labels).profiles]
    assert names == ["Monthly, no pets", "No plan, no pets", "Plan: B, no pets", "Pets, plan: B"]


def test_the_nearest_items_are_those_of_a_literal_search():
    data = people()
    assert nearest_items(data, 17).tolist() == cdist(data.X, data.X)[17].argsort()[1:6].tolist()
    assert nearest_items(Dataset(np.ones((1, 2))), 0).tolist() == []


def test_digits_are_shown_as_images():
    digits = load_sample("digits")
    shape = guessed_shape(digits)
    assert shape == ImageShape(8, 8)
    zeros = explain(digits, digits.classes, shape).profiles[0]
    mean = np.asarray(Image.open(io.BytesIO(base64.b64decode(zeros.mean_image.split(",")[1]))))
    assert mean[3:5, 3:5].max() < 60 < 150 < mean[3:5, 2].min()
    assert (digits.classes[[*zeros.typical, *zeros.borderline]] == 0).all()
    assert item(digits, 0, shape).image == image_address(digits, shape, digits.X[0])
    assert shape_named(digits, "none") is None


@pytest.mark.parametrize(
    "shape",
    [ImageShape(12, 18), ImageShape(20, 10), ImageShape(9, 9, "rgb"), ImageShape(8, 8, "planes")],
)
def test_the_shape_of_smooth_pictures_is_found(shape):
    channels = 1 if shape.colours == "grey" else 3
    pictures = gaussian_filter(RANDOM.random((200, *shape[:2], channels)), (0, 1, 1, 0))
    rows = (np.moveaxis(pictures, 3, 1) if shape.colours == "planes" else pictures).reshape(200, -1)
    assert guessed_shape(Dataset(rows)) == shape
    assert (shape.arranged(rows) == pictures).all()
    assert shape._replace(by_columns=True) in possible_shapes(rows.shape[1])


@pytest.mark.parametrize("smoothing", [0.01, 2, 20])
def test_noise_and_spectra_are_not_taken_for_pictures(smoothing):
    assert guessed_shape(Dataset(gaussian_filter1d(RANDOM.random((200, 256)), smoothing))) is None


def test_unusual_rows_are_ranked_as_a_literal_search_ranks_them_with_their_cause():
    frame = PEOPLE.copy()
    frame.loc[17, "height"] = 1750
    data = people(frame)
    found = unusual_rows(data)
    spacing = np.sort(cdist(data.X, data.X))[:, 1:6].mean(axis=1)
    assert [each.row for each in found] == np.argsort(-spacing)[:10].tolist()
    (tall,) = [each for each in found if each.row == 17]
    assert tall.reasons[0].startswith("height 1750 (nearest rows: 1")
    assert item(data, 17).title == "person 17"


@pytest.mark.parametrize(
    "dataset",
    [
        Dataset(np.ones((1, 1))),
        Dataset(np.ones((40, 2))),
        Dataset(cdist(*[RANDOM.random((40, 2))] * 2), kind="distances"),
        load_sample("point_bags"),
    ],
)
@pytest.mark.parametrize("count", [1, 3, 110])
def test_any_data_and_count_can_be_explained(dataset, count):
    labels = np.arange(dataset.size) % count
    profiles = explain(dataset, labels).profiles
    assert [p.size for p in profiles] == np.bincount(labels)[:100].tolist()
    names = [profile.name for profile in profiles if profile.name]
    assert len(set(names)) == len(names)
    assert all(each.ratio > 1 for each in unusual_rows(dataset))


def test_a_mixed_cluster_is_named_after_the_classes_in_it():
    classes = np.repeat(np.arange(12), 10)
    vectors = np.random.default_rng(0).normal(size=(120, 70))
    data = load(pd.DataFrame({"y": classes, "embedding": list(vectors)}), label="y")
    *pure, mixed = explain(data, np.minimum(classes, 9)).profiles
    assert (pure[3].name, mixed.name) == ("Mostly class 3", "Mix of class 9 and class 10")
    assert [trait.title for trait in mixed.strongest] == ["y: 9", "y: 10", "y: 11"]


@pytest.mark.parametrize(
    "forms", ["fee fees", "transfer transferred", "currency currencies", "canceled cancelled"]
)
def test_two_forms_of_one_word_are_listed_once(forms):
    (words,) = telling_words([f"{forms} car card"] * 5 + ["rest"] * 5, np.arange(10) // 5, [0])
    assert len(words) == 3


def test_a_bag_of_images_is_not_drawn_as_one():
    assert shape_named(load_sample("digit_bags"), "8 × 8") is None
