"""The balanced scaling, data in memory, sparse data, and new rows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from peakscope import load
from peakscope.data.errors import DataError
from peakscope.data.export import FORMATS, export
from peakscope.data.features.deciding import deciding_columns
from peakscope.data.loading import read
from peakscope.data.new_rows import load_like
from peakscope.data.samples import load_sample, sample_path
from peakscope.methods.smdp.new_bags import classify, predictions, share_right

pytestmark = pytest.mark.usefixtures("no_child")


def customers(seed, count=1200):
    rng = np.random.default_rng(seed)
    segment = rng.choice(4, count, p=[0.4, 0.3, 0.2, 0.1])
    centres = np.array([[3, 1, 5, 30], [5, 3, 5, 45], [3, 3, 7, 60], [7, 1, 7, 40]])[segment]
    frame = pd.DataFrame(
        {
            "customer": np.sort(rng.choice(10 * count, count, replace=False)),
            "spend": rng.lognormal(centres[:, 0], 0.5).round(2),
            "orders": rng.poisson(rng.lognormal(centres[:, 1], 0.3)),
            "balance": rng.lognormal(centres[:, 2], 0.5).round(2),
            "age": rng.normal(centres[:, 3], 5).round(),
            "complained": (rng.random(count) < 0.01).astype(int),
            "vip": rng.choice(["yes", "no"], count, p=[0.03, 0.97]),
            "newsletter": rng.random(count) < 0.5,
            "since": rng.integers(2005, 2025, count),
            "postal_code": rng.integers(10_000, 99_999, count),
            "tier": rng.choice(["basic", "plus", "max"], count),
        }
    )
    frame.loc[7, "age"] = 4000
    frame.loc[::50, "balance"] = np.nan
    return frame, segment


@pytest.mark.parametrize("seed", range(3))
def test_k_means_finds_planted_segments(opened, seed):
    frame, segment = customers(seed)
    data = opened(frame.to_csv(index=False))
    assert data.works_on == "7 of 11 columns, balanced"
    labels = KMeans(4, n_init=5, random_state=0).fit_predict(data.X)
    assert adjusted_rand_score(segment, labels) >= 0.9
    assert deciding_columns(data, labels) == {}


def test_nothing_outweighs_a_column_of_numbers():
    data = load(customers(0)[0], one_hot=True)
    sources = np.array(data.feature_sources)
    weights = {
        name: data.X[:, sources == name].var(axis=0).sum() for name in data.resolved.features
    }
    assert max(weights[name] for name in ("complained", "vip", "newsletter", "tier")) < 0.5
    assert all(0.7 < weights[name] < 1.001 for name in ("spend", "orders", "balance", "age"))
    assert np.abs(data.X).max() <= 4.001


def test_a_column_that_decides_is_named():
    frame, _ = customers(0)
    data = load(frame)
    assert list(deciding_columns(data, frame["newsletter"].to_numpy(int))) == ["newsletter"]
    labels = np.where(frame["complained"], 2, np.arange(len(frame)) % 2)
    assert "Cluster 2 is just the rows" in deciding_columns(data, labels)["complained"]


def test_pixels_embeddings_and_counts_stay_unscaled(rng):
    counts = rng.poisson(rng.pareto(1.5, 150) / 20, (80, 150))
    embedding = rng.normal(size=(80, 96)) * rng.uniform(0.2, 3, 96)
    for content, data in [
        ("pixels", load_sample("digits")),
        ("counts", load(counts)),
        ("embedding", load(embedding)),
    ]:
        assert (data.content, data.resolved.scaling) == (content, "none")


@pytest.mark.parametrize("library", ["pandas", "arrow", "polars"])
def test_a_frame_gives_what_its_file_would(opened, library):
    frame, _ = customers(1, 200)
    frame["tier"] = frame["tier"].astype("category")
    given = frame if library == "pandas" else pa.Table.from_pandas(frame)
    given = pytest.importorskip("polars").from_arrow(given) if library == "polars" else given
    data, file = load(given), opened(frame.to_csv(index=False))
    assert np.array_equal(data.X, file.X)
    assert [(f.type, f.role) for f in data.fields] == [(f.type, f.role) for f in file.fields]
    assert all(export(data, {}, form) for form in FORMATS)


def test_a_frame_keeps_its_index_and_is_known_by_its_content(rng):
    frame = pd.DataFrame(rng.random((20, 2)), rng.permutation(20) * 3, ["a", "b"])
    frame["odd"] = [1, "two", None, 4.5] * 5
    frame["bin"] = pd.cut(frame["b"], 3)
    data = load(frame, one_hot=False, labels=pd.Series([1, 2] * 10))
    assert (data.feature_names, data.class_names, data.in_memory) == (("a", "b"), ("1", "2"), True)
    assert data.index.equals(frame.index)
    assert load(frame.copy()).digest == data.digest
    frame.iloc[5, 0] = 9
    assert load(frame).digest != data.digest
    assert data.fields[1].numbers[5] < 1


@pytest.mark.parametrize(
    "bad", [None, 3, [], [[1, 2], [3]], pd.DataFrame(), np.ones((3, 2), complex)], ids=repr
)
def test_what_is_no_table_is_refused(bad):
    with pytest.raises(DataError):
        load(bad)


def test_a_large_sparse_matrix_is_reduced(rng):
    topic = np.arange(600) % 3
    words = rng.integers(40, size=(600, 30)) + 7000 * topic[:, None]
    counts = scipy.sparse.csr_array(
        (np.ones(words.size), (np.repeat(range(600), 30), words.ravel())), (600, 20_000)
    )
    data = load(counts, labels=topic, components=10)
    assert (data.X.shape, data.content, data.resolved.scaling) == ((600, 10), "counts", "none")
    assert adjusted_rand_score(topic, KMeans(3, n_init=3, random_state=0).fit_predict(data.X)) == 1
    assert np.allclose(load_like(data, counts[:5]).X, data.X[:5])
    assert all(export(data, {"cluster": topic}, form) for form in FORMATS)


@pytest.mark.parametrize("scaling", ["balanced", "standard", "minmax", "none"])
def test_new_rows_get_the_features_that_they_had_in_training(opened, scaling):
    frame, _ = customers(2, 300)
    frame.loc[[1, 9], "spend"] = -999
    data = opened(frame.to_csv(index=False), scaling=scaling, one_hot=True)
    new = frame[:3].drop(columns="customer").iloc[:, ::-1].rename(columns=str.upper)
    saved = read("new.csv", new.to_csv(index=False, sep=";", decimal=",").encode())
    assert np.allclose(load_like(data, saved).X, data.X[:3])
    assert np.allclose(load_like(data, frame[:1]).X, data.X[:1])
    assert not load_like(data, frame[:1].assign(tier="new")).X[0, -3:].any()
    with pytest.raises(DataError, match="lacks the columns “age”"):
        load_like(data, frame.drop(columns="age"))


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("labels", ["same", "signs", "?", "absent"])
def test_new_bags_are_read_like_the_training_file(opened, labels, header):
    frame = pd.read_csv(sample_path("point_bags"))
    data = opened(frame.to_csv(index=False, header=header), scaling="standard")
    new = frame[frame["bag"] <= 5]
    cells = {"same": new["label"], "signs": 2 * new["label"] - 1, "?": "?"}
    new = new.drop(columns="label") if labels == "absent" else new.assign(label=cells[labels])
    new = load_like(data, read("new.csv", new.to_csv(index=False, header=header).encode()))
    result = classify(data, new, k=1)
    table = predictions(new, result)
    assert list(table["bag"]) == [1, 2, 3, 4, 5]
    assert list(table["predicted"]) == list(map(str, data.y[:5]))
    assert share_right(new, result) == (1 if labels in ("same", "signs") else None)
