import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_circles

from peakscope.data.dataset import Dataset
from peakscope.data.samples import load_sample
from peakscope.evaluation.suggest.structure import structure_of
from peakscope.evaluation.suggest.structureless import single_peaked, structureless_twins
from peakscope.evaluation.suggest.verdict import verdict

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X, Y = make_blobs(400, centers=[(0, 0), (10, 0), (0, 10), (10, 10)], random_state=0)
NOISES = {
    "Gaussian": lambda random, shape: random.normal(size=shape),
    "correlated": lambda random, shape: random.normal(size=shape) @ random.random((shape[1],) * 2),
    "uniform": lambda random, shape: random.random(shape),
    "skewed": lambda random, shape: random.lognormal(size=shape),
}
TILT = np.array([[1.0, 1], [1, -1]])


def halves(points):
    return (points[:, 0] > np.median(points[:, 0])).astype(int)


@pytest.mark.parametrize("shape", [(150, 2), (20_000, 3), (400, 10), (200, 100)])
@pytest.mark.parametrize("kind", NOISES)
def test_structureless_data_has_no_natural_groups(kind, shape):
    points = NOISES[kind](np.random.default_rng(3), shape)
    assert str(verdict(Dataset(points), halves(points))).startswith("No natural groups. ")


@pytest.mark.parametrize("draw", ["random", "standard_exponential"])
def test_a_tilted_box_or_wedge_has_no_natural_groups(draw):
    points = getattr(np.random.default_rng(0), draw)((800, 2)) @ TILT
    assert verdict(Dataset(points), halves(points)).evidence == "none"


@pytest.mark.parametrize(
    ("points", "labels"),
    [
        (X, Y),
        (X * 1e3 + 1e12, Y),
        (X.repeat(12, axis=0), Y.repeat(12)),
        (X[:, :1], (X[:, 0] > 5).astype(int)),
        make_circles(500, noise=0.04, factor=0.5, random_state=1),
        make_blobs(300, 500, centers=5, random_state=1),
        (np.eye(2).repeat(40, axis=0), np.arange(2).repeat(40)),
    ],
)
def test_parted_groups_are_clear(points, labels):
    assert verdict(Dataset(np.ascontiguousarray(points)), labels).evidence == "clear"


def test_distances_get_the_verdict_of_their_points():
    assert verdict(Dataset(cdist(X, X), kind="distances"), Y).evidence == "clear"
    noise = np.random.default_rng(0).random((300, 2))
    assert verdict(Dataset(cdist(noise, noise), kind="distances"), halves(noise)).evidence == "none"


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (np.zeros(400, int), "a single cluster"),
        (np.eye(400, dtype=int)[0], "nearly all rows are in one"),
        (np.full(400, -1), "most rows are in no cluster"),
        (np.arange(400) % 4, "run into each other"),
        (np.arange(400), "run into each other"),
        (np.where((Y < 2) & (X[:, 1] > 0), Y + 4, Y), "Only 2 of the 6 stand apart"),
    ],
)
def test_a_poor_clustering_of_grouped_data_is_weak_and_says_why(labels, words):
    found = verdict(Dataset(X), labels)
    assert found.evidence == "weak"
    assert words in found.why


def test_the_share_in_the_sentence_is_the_true_one():
    points, labels = make_blobs(500, centers=[(0, 0), (5.5, 0)], random_state=0)
    nearest = np.argsort(cdist(points, points), axis=1)[:, 1:6]
    share = (labels[nearest] == labels[:, None]).mean()
    assert 0.9 < share < 1
    assert f": {int(100 * share)}% of" in verdict(Dataset(points), labels).why


@pytest.mark.parametrize("size", [1, 2, 3, 19, 20, 21, 35])
def test_little_data_gets_a_verdict(size):
    assert verdict(Dataset(X[:size]), Y[:size]).why


def test_equal_rows_and_a_grid_have_no_groups():
    assert verdict(Dataset(np.ones((40, 2))), np.zeros(40, int)).evidence == "none"
    grid = np.indices((15, 15), float).reshape(2, -1).T.copy()
    assert verdict(Dataset(grid), halves(grid)).evidence == "none"


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="3 labels for 400 rows"):
        verdict(Dataset(X), Y[:3])
    with pytest.raises(ValueError, match="not for bags"):
        verdict(load_sample("point_bags"), Y)


def test_cohesion_is_zero_for_separate_pieces():
    assert structure_of(Dataset(X)).cohesion < 1e-6


def test_a_twin_keeps_range_and_correlation_and_fills_the_gaps():
    points, _ = make_blobs(1000, centers=[(0, 0), (12, 12)], random_state=0)
    (twin,) = structureless_twins(points, 1)
    assert (twin.min(axis=0) >= points.min(axis=0)).all()
    assert (twin.max(axis=0) <= points.max(axis=0) + 1e-9).all()
    assert np.corrcoef(twin.T)[0, 1] > 0.5
    assert np.mean(abs(twin[:, 0] - 6) < 2) > 0.1 > np.mean(abs(points[:, 0] - 6) < 2)


def test_single_peaked_gaps_fall_and_then_rise():
    slopes = np.diff(single_peaked(np.sort(X[:, 0])), 2)
    assert np.flatnonzero(slopes < -1e-9).max() <= np.flatnonzero(slopes > 1e-9).min()
