import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from peakscope.data.shapes import SHAPES, planted_genes


@pytest.mark.parametrize("key", SHAPES)
def test_shapes_have_the_size_asked_for_and_follow_their_seed(key):
    for size in 1, 2, 3, 501:
        X, y = SHAPES[key](size, 0.3, 1)
        assert len(X) == len(y) == size
        assert np.isfinite(X).all()
    assert np.bincount(y).all()
    np.testing.assert_array_equal(SHAPES[key](501, 0.3, 1)[0], X)
    assert not np.allclose(SHAPES[key](501, 0.3, 2)[0], X)


@pytest.mark.parametrize("key", SHAPES)
def test_noise_blurs_the_groups(key):
    def clarity(noise):
        X, y = SHAPES[key](4000, noise, 0)
        return KNeighborsClassifier(1).fit(X[::2], y[::2]).score(X[1::2], y[1::2])

    assert clarity(0) > 0.93
    assert clarity(1) < clarity(0)


@pytest.mark.parametrize("arguments", [(0, 0.5, 0), (10, 1.5, 0), (10, np.nan, 0), (10, 0.5, -1)])
def test_impossible_requests_are_refused(arguments):
    with pytest.raises(ValueError, match="A shape needs"):
        SHAPES["blobs"](*arguments)


def test_only_some_planted_genes_are_marked():
    _, marks, planted = planted_genes(300, 0.5, 0)
    assert set(np.flatnonzero(marks)) < set(planted)
    assert marks.sum() > 4
