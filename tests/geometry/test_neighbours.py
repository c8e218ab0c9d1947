import numpy as np
import pytest
from scipy.spatial import cKDTree

from peakscope.data.dataset import Dataset
from peakscope.geometry.metric import METRICS, as_space
from peakscope.geometry.search.distinct import distinct_points
from peakscope.geometry.search.neighbours import (
    nearest_in_other_group,
    nearest_neighbours,
    nearest_of_lower_rank,
    neighbours_of,
    visit_neighbours,
)
from peakscope.methods.metric_space import metric_space
from tests.reference.distances import SHAPES, awkward, distance_matrix, nearest


def space_of(X, metric):
    return as_space(distance_matrix(X) if metric == "precomputed" else X, metric)


def assert_found(found, expected):
    np.testing.assert_array_equal(found.index, expected[0])
    np.testing.assert_array_equal(found.distance, expected[1])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("metric", "d"), [*((m, d) for m in METRICS[:3] for d in (2, 37)), ("precomputed", 3)]
)
def test_every_search_is_exact(shape, metric, d):
    space = space_of(awkward(shape, 750, d), metric)
    distances, rows = space.block(0, space.size), np.arange(space.size)
    index, distance = nearest(distances, 60, rows[:, None] != rows)
    for k in (1, 10, 60):
        assert_found(nearest_neighbours(space, k), (index[:, :k], distance[:, :k]))
    groups = np.random.default_rng(0).integers(40, size=space.size) // 38 + rows // 500
    expected = nearest(distances, 1, groups[:, None] != groups)
    assert_found(nearest_in_other_group(space, groups), expected)
    rank = np.random.default_rng(1).permutation(space.size)
    assert_found(nearest_of_lower_rank(space, rank), nearest(distances, 1, rank[:, None] > rank))


@pytest.mark.parametrize(("n", "d"), [(50_000, 2), (6000, 7), (3000, 40)])
def test_larger_data_agrees_with_scipy(n, d):
    X = awkward("blobs", n, d)
    distance, index = cKDTree(X).query(X[::7], 6)
    found = nearest_neighbours(as_space(X, "euclidean"), 5)
    np.testing.assert_array_equal(found.index[::7], index[:, 1:])
    np.testing.assert_allclose(found.distance[::7], distance[:, 1:])


@pytest.mark.parametrize("d", [1, 3, 40])
def test_visiting_gives_the_same_lists(d):
    space = as_space(awkward("blobs", 1500, d), "euclidean")
    expected, seen = nearest_neighbours(space, 90), []

    def visit(rows, part):
        assert_found(part, (expected.index[rows], expected.distance[rows]))
        seen.extend(rows)

    visit_neighbours(space, 90, visit, np.arange(0, 1500, 3))
    assert sorted(seen) == list(range(0, 1500, 3))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("d", [2, 40])
@pytest.mark.parametrize("zero_row", [0, -1])
def test_new_points(metric, d, zero_row):
    X = awkward("blobs", 900, d)
    X[zero_row] = 0
    distances = distance_matrix(X, metric.replace("precomputed", "euclidean"))[800:, :800]
    new = distances if metric == "precomputed" else X[800:]
    found = neighbours_of(space_of(X[:800], metric), new, 4)
    np.testing.assert_allclose(found.distance, nearest(distances, 4)[1], atol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(distances, found.index, 1), found.distance)


@pytest.mark.parametrize("d", [1, 50])
@pytest.mark.parametrize("n", [1, 2, 3])
def test_k_is_cut_to_the_other_rows(n, d):
    space = as_space(awkward("blobs", n, d), "euclidean")
    assert nearest_neighbours(space, 5).index.shape == (n, n - 1)
    assert (nearest_in_other_group(space, np.zeros(n, int)).index == -1).all()


def test_many_equal_rows():
    found = nearest_neighbours(as_space(np.ones((100_000, 3)), "euclidean"), 2)
    assert found.index[:3].tolist() == [[1, 2], [0, 2], [0, 1]]
    assert (found.index[3:] == [0, 1]).all()


def test_distinct_points_keep_their_first_order():
    distinct = distinct_points(as_space(np.array([[2], [0.0], [2], [-0.0], [1]]), "euclidean"))
    assert distinct.rows.tolist() == [0, 1, 4]
    assert distinct.inverse.tolist() == [0, 1, 0, 1, 2]


def test_cosine_distance():
    space = as_space(np.array([[1e200, 0], [0, 1e-200], [-3, 0], [0, 0], [0, 0]]), "cosine")
    found = space.between(np.array([0, 0, 0, 3]), np.array([1, 2, 3, 4]))
    np.testing.assert_allclose(found, [1, 2, 1, 0])


@pytest.mark.parametrize(
    ("X", "metric", "cause"),
    [
        ([[np.nan]], "euclidean", "missing"),
        ([[1e200], [0]], "euclidean", "Rescale"),
        (np.zeros((0, 2)), "cosine", "at least one row"),
        (np.zeros((3, 2)), "precomputed", "square"),
        ([[0, 1], [2, 0]], "precomputed", "symmetric"),
        ([[1, 0.5], [0.5, 1]], "precomputed", "diagonal"),
        ([[0, -1], [-1, 0]], "precomputed", "below zero"),
    ],
)
def test_unusable_data_is_named(X, metric, cause):
    with pytest.raises(ValueError, match=cause):
        metric_space(Dataset(np.array(X)), {"metric": metric})
