import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from peakscope import DataError, load
from peakscope.data.samples import SAMPLES, app_folder, load_sample, sample_path
from peakscope.data.shapes import planted_genes
from peakscope.methods.registry import method_named
from sample_data.make_samples import GENE_RECIPE, write_samples

pytestmark = pytest.mark.usefixtures("no_child")

ALSO_AS_MAT = [key for key in SAMPLES if key != "customers"]


def assert_alike(first, second):
    assert (first.kind, first.size) == (second.kind, second.size)
    assert first.class_names == second.class_names
    np.testing.assert_array_equal(first.X, second.X)
    np.testing.assert_array_equal(first.classes, second.classes)
    assert list(map(len, first.bags or ())) == list(map(len, second.bags or ()))


def score(key, method, **settings):
    """Accuracy for LGC, ARI for a clustering."""
    data = load_sample(key)
    labels = method_named(method).run(data, **settings).labels
    if method == "lgc":
        return (labels == data.classes).mean()
    return adjusted_rand_score(data.classes, labels)


@pytest.mark.parametrize("key", ALSO_AS_MAT)
def test_csv_and_mat_load_alike(key):
    assert_alike(load_sample(key), load(sample_path(key).with_suffix(".mat")))
    assert load_sample(key) is load_sample(key)
    assert (load_sample(key).y is None) == (key in ("linked_rings", "noise"))


def test_the_script_writes_the_files_that_are_shipped(tmp_path):
    write_samples(tmp_path)
    names = {f"{key}.csv" for key in SAMPLES} | {f"{key}.mat" for key in ALSO_AS_MAT}
    shipped = app_folder() / "sample_data"
    assert {path.name for path in tmp_path.iterdir()} == names
    assert {path.name for path in shipped.glob("*.[cm][sa][vt]")} == names
    for name in names:
        assert_alike(load(tmp_path / name), load(shipped / name))


def test_a_key_is_never_a_path():
    with pytest.raises(DataError, match="Choose from peaks"):
        load_sample("../sample_data/peaks")


@pytest.mark.parametrize(
    ("key", "method", "settings"),
    [
        ("peaks", "dp", {}),
        ("moons", "lgc", {}),
        ("rings", "smmp", {}),
        ("rings", "spectral", {}),
        ("spirals", "spectral", {}),
        ("rays", "lgc", {"metric": "cosine"}),
        ("rays", "spectral", {"metric": "cosine"}),
        ("many_blobs", "smmp", {}),
    ],
)
def test_methods_shine_where_the_blurbs_say(key, method, settings):
    assert score(key, method, **settings) > 0.98


@pytest.mark.parametrize(
    ("key", "method", "settings", "ceiling"),
    [
        ("rings", "dp", {"n_clusters": 3}, 0.3),
        ("rays", "lgc", {}, 0.9),
        ("rays", "spectral", {"n_clusters": 4}, 0.5),
        ("crossing", "spectral", {"n_clusters": 2}, 0.5),
        ("checkerboard", "lgc", {}, 0.7),
    ],
)
def test_methods_fail_where_the_blurbs_say(key, method, settings, ceiling):
    assert score(key, method, **settings) < ceiling


def test_smmp_misses_the_count_of_overlapping_peaks():
    assert method_named("smmp").run(load_sample("overlapping")).labels.max() + 1 != 3


def test_feedback_finds_the_unmarked_genes_of_the_planted_group():
    data, planted = load_sample("genes"), planted_genes(*GENE_RECIPE)[2]
    assert "disease" not in data.feature_names
    result = method_named("feedback").run(data, targets=np.flatnonzero(data.classes))
    assert set(result.ranking[: len(planted)]) == set(planted)


def test_positive_point_bags_are_those_with_points_in_the_middle():
    data = load_sample("point_bags")
    central = [np.hypot(*bag.T).min() < 1.5 for bag in data.bags]
    assert (central == data.classes).mean() > 0.97


@pytest.mark.parametrize("name", ["r", "u", "k"])
def test_each_main_slider_matters_on_the_bags_of_digits(name):
    smdp, data = method_named("smdp"), load_sample("digit_bags")
    steps = smdp.parameter(name).steps(data, {}, 8)
    assert np.ptp([smdp.run(data, **{name: step}).validation.mean for step in steps]) > 3
