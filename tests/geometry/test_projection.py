import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from peakscope.geometry.embedding.projection import classical_scaling, principal_components


def tapering(n, d):
    return np.random.default_rng(0).normal(size=(n, d)) / np.arange(1, d + 1)


def three_groups(n, d):
    y = np.arange(n) % 3
    return np.random.default_rng(0).normal(size=(n, d)) + 15 * np.eye(d)[y], y


@pytest.mark.parametrize("shape", [(30_000, 20), (900, 400), (40, 700), (400, 900), (1100, 1200)])
def test_pca_equals_scikit_learns(shape):
    X = tapering(*shape)
    found, expected = principal_components(X, 3), PCA(3, svd_solver="arpack", random_state=0)
    np.testing.assert_allclose(abs(found.coordinates), abs(expected.fit_transform(X)), atol=1e-6)
    np.testing.assert_allclose(found.explained, expected.explained_variance_ratio_)


def test_pca_ignores_row_order_and_a_far_origin():
    X = tapering(500, 5)
    moved = principal_components(X[::-1] + 1e9).coordinates[::-1]
    np.testing.assert_allclose(moved, principal_components(X).coordinates, atol=1e-5)


@pytest.mark.parametrize("n", [50, 700])
def test_scaling_of_euclidean_distances_is_pca(n):
    X = tapering(n, 6)
    found, expected = classical_scaling(cdist(X, X), 3), principal_components(X, 3)
    np.testing.assert_allclose(found.coordinates, expected.coordinates, atol=1e-4)
    np.testing.assert_allclose(found.explained, expected.explained, rtol=1e-4)


def test_scaling_finds_both_equal_axes_of_a_grid():
    grid = np.indices((25, 25)).reshape(2, -1).T
    drawn = classical_scaling(cdist(grid, grid), 3).coordinates
    np.testing.assert_allclose(cdist(drawn, drawn), cdist(grid, grid), atol=1e-3)
    assert not drawn[:, 2].any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (2, 4), (3, 2), (3, 9), (20, 1), (400, 1)])
def test_tiny_data_keeps_its_distances(shape):
    X = tapering(*shape)
    for found in principal_components(X, 3), classical_scaling(cdist(X, X), 3):
        assert found.coordinates.shape == (len(X), 3)
        drawn = cdist(found.coordinates, found.coordinates)
        np.testing.assert_allclose(drawn, cdist(X, X), atol=1e-4)


@pytest.mark.parametrize("shape", [(7, 3), (400, 350), (350, 400)])
def test_equal_rows_are_drawn_at_the_origin(shape):
    X = np.full(shape, 0.1)
    for found in principal_components(X), classical_scaling(cdist(X, X)):
        assert not found.coordinates.any()
        assert not any(found.explained)
