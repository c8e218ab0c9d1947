"""The map, what the method works on, and the verdict."""

import numpy as np
import pandas as pd
import pytest

from peakscope.data.features.units import in_file_units
from peakscope.data.loading import load
from peakscope.data.samples import load_sample
from peakscope.methods.spaces import in_space
from tests.browser.caller import Caller


def figure(caller, key="scatter", row="pictures"):
    return next(each for each in caller.parts[row]["figures"] if each["key"] == key)


def said(caller, panel):
    texts = caller.controls("text", panel).values()
    return " ".join(f"{text['label']} {text['value']}".strip() for text in texts)


def as_csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def test_the_map_is_the_embedding_that_the_method_works_on(server):
    with Caller(server.url, "?sample=iris&metric=cosine") as caller:
        embedded = in_space(load_sample("iris"), "embedding", "cosine").X
        np.testing.assert_allclose(figure(caller)["dots"][0]["x"], embedded[:, 0], atol=1e-4)
        assert caller.controls("select", "toolbar")["show"]["value"] == "embedding"
        words = caller.controls("text")["works-on"]["value"]
        assert "neighbour embedding" in words
        assert load_sample("iris").works_on in words

        caller.set("space", "features")  # PCA draws these four features well.
        assert figure(caller)["axis_names"][0].startswith("PC 1")
        assert caller.controls("text")["works-on"]["value"] == load_sample("iris").works_on
        assert "space=features" in caller.parts["answer"]["address"]
        assert "space" not in caller.set("space", "embedding").parts["answer"]["address"]


def test_data_that_pca_draws_badly_opens_on_the_embedding(server):
    with Caller(server.url, "lgc?sample=digits&space=features&view=save") as caller:
        assert caller.controls("select", "toolbar")["show"]["value"] == "embedding"


def test_large_data_has_a_quick_map_before_its_result(server):
    X = np.random.default_rng(0).normal(size=(10_000, 4))
    with Caller(server.url) as caller:
        caller.upload("large.csv", as_csv(**dict(zip("abcd", X.T, strict=True))), wait=False)
        caller.wait(until="first-look")
        assert len(figure(caller, "first-look", "first-look")["dots"][0]["x"]) == len(X)
        assert "pictures" not in caller.parts
        assert figure(caller.wait(until="pictures"))["axis_names"][0] == "Embedding 1"


def test_noise_is_split_into_segments_and_they_are_called_that(server):
    with Caller(server.url, "?sample=noise") as caller:
        assert said(caller, "verdict").startswith("No natural groups.")
        caller.set("segments", True, "verdict")
        assert figure(caller)["title"].endswith(" segments")
        assert "segments=1" in caller.parts["answer"]["address"]
        assert not caller.controls("button", "verdict")
        title = figure(caller)["title"]
        scene = caller.set("view", "save", "toolbar").download("Download scene", "save-scene")
        assert f"in {title}".encode() in caller.download("Download report", "save-report")
    with Caller(server.url, "lessons") as other:
        assert figure(other.upload("scene.json", scene))["title"] == title


def test_the_verdict_waits_for_the_end_of_a_drag(server):
    with Caller(server.url) as caller:
        assert said(caller, "verdict").startswith("Clear clusters.")
        assert not said(caller.set("n_clusters", 2, dragging=True), "verdict")
        assert said(caller.set("n_clusters", 1), "verdict").startswith("Weak clusters.")


def test_compared_clusterings_each_have_a_verdict(server):
    with Caller(server.url, "compare?sample=rings") as caller:
        assert figure(caller, "spectral", "tiles")["hint"] == "ARI 1.000 · clear clusters"
        assert figure(caller, "kmeans", "tiles")["hint"].endswith("weak clusters")


def test_a_better_fit_is_offered_after_an_upload(server):
    rings = load_sample("rings")
    with Caller(server.url) as caller:
        caller.upload("rings.csv", as_csv(x=rings.X[:, 0], y=rings.X[:, 1]))
        assert said(caller, "offer").startswith("Suggest finds a better fit")
        caller.set("take", True, "offer")
        assert len(set(zip(caller.labels, rings.classes, strict=True))) == len(rings.class_names)
        assert "offer" not in caller.parts


def test_an_offer_that_was_declined_stays_away(server):
    rings = load_sample("rings")
    with Caller(server.url) as caller:
        caller.upload("rings.csv", as_csv(x=rings.X[:, 0], y=rings.X[:, 1]))
        assert "offer" not in caller.set("n_clusters", 2, dragging=True).parts
        assert "offer" in caller.set("n_clusters", 1).parts
        assert "offer" not in caller.set("decline", True, "offer").set("n_clusters", 2).parts


def test_a_column_that_decides_the_result_is_named(server):
    random = np.random.default_rng(0)
    a, b, c = random.normal(size=(3, 300))
    with Caller(server.url, "kmeans") as caller:
        caller.upload("t.csv", as_csv(a=a / 4 + 2 * (np.arange(300) % 2), b=b / 3, c=c / 3))
        assert "alone decides" in said(caller.set("n_clusters", 2), "verdict")


def test_two_columns_are_in_the_units_of_the_file(server):
    random = np.random.default_rng(0)
    income, age = random.lognormal(10, 1, 60).round(), random.uniform(20, 70, 60).round(1)
    with Caller(server.url) as caller:
        caller.upload("people.csv", as_csv(income=income, age=age, height=random.random(60)))
        drawn = figure(caller.set("show", "columns", "toolbar"))
        assert "unscaled" not in caller.controls("text")["works-on"]["value"]
        np.testing.assert_allclose(drawn["dots"][0]["x"], income, rtol=1e-6)
        np.testing.assert_allclose(drawn["dots"][0]["y"], age, rtol=1e-6)


def test_file_units_of_gaps_dates_and_categories():
    days = pd.date_range("2020-01-01", periods=40, freq="30D")
    frame = pd.DataFrame({"spend": [np.nan, *range(1, 40)], "day": days, "town": [*"abcd"] * 10})
    roles = dict.fromkeys(frame, "feature")
    data = load(frame, roles=roles, scaling="balanced")
    columns = dict(in_file_units(data, (0, 1, 2)))
    assert columns["spend"].tolist() == [20, *range(1, 40)]
    assert columns["day (year)"][0] == pytest.approx(2020, abs=0.01)
    assert columns["town=a"][:4].tolist() == [1, 0, 0, 0]
