import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from peakscope.data.dataset import Dataset
from peakscope.data.samples import load_sample
from peakscope.methods.contract import Method, Result
from peakscope.methods.parameters import Number
from peakscope.methods.registry import method_named
from peakscope.methods.spaces import automatic_space, fitted_space, in_space, pca_draws_badly
from peakscope.runtime.stages import remembering

WIDE = Dataset(np.random.default_rng(0).normal(size=(80, 60)))
CUT = Number(name="cut", label="Cut", effect="", default=0, span=lambda d, _: (0, d.X.shape[1]))
HALVES = Method(
    key="halves",
    title="",
    summary="",
    kinds=("points",),
    parameters=(CUT,),
    compute=lambda data, settings: Result(labels=(data.X[:, 0] > settings["cut"]).astype(int)),
)


@pytest.mark.parametrize("space", ["features", "pca", "embedding"])
def test_any_method_and_its_sliders_see_the_space(space):
    moved = in_space(WIDE, space)
    with remembering():
        (swept,) = HALVES.run_many(WIDE, [{"space": space}])
    for result in HALVES.run(WIDE, space=space), swept:
        assert np.array_equal(result.labels, moved.X[:, 0] > 0)
        assert result.chosen.get("space", "features") == space
    assert HALVES.number("cut").span(WIDE, {"space": space}) == (0, moved.X.shape[1])
    np.testing.assert_allclose(fitted_space(WIDE, space).place(WIDE.X[:5]), moved.X[:5], atol=1e-5)


@pytest.mark.parametrize(
    ("shape", "spaces"),
    [
        ((200_000, 3), ("features", "features", "features")),
        ((20, 8), ("features", "features", "features")),
        ((500, 8), ("embedding", "features", "features")),
        ((500, 80), ("embedding", "pca", "pca")),
        ((200_000, 8), ("embedding", "embedding", "features")),
    ],
)
def test_the_automatic_space_follows_the_shape(shape, spaces):
    dataset = Dataset(np.zeros(shape))
    reliances = ("density", "graph", "coordinates")
    assert tuple(automatic_space(dataset, reliance) for reliance in reliances) == spaces


def test_distances_have_an_embedding_but_no_components():
    distances = Dataset(cdist(WIDE.X, WIDE.X), kind="distances")
    assert automatic_space(distances, "density") == "features"
    assert in_space(distances, "embedding").X.shape == (80, 2)
    with pytest.raises(ValueError, match="no principal components"):
        in_space(distances, "pca")


def test_pca_draws_flat_data_well():
    assert pca_draws_badly(WIDE)
    assert not pca_draws_badly(Dataset(WIDE.X[:, :2] @ WIDE.X[:2]))


def test_a_slider_skips_no_count_and_errors_can_use_its_label():
    count = Number(
        name="n", label="Clusters", effect="", whole=True, scale="log", span=lambda *_: (1, 100)
    )
    assert count.steps(WIDE, {}, 120) == list(range(1, 101))
    with pytest.raises(ValueError, match=r"^Clusters must be a whole number"):
        count.parse("1.5", by_label=True)


def test_on_the_pixels_density_peaks_finds_only_the_zeros_as_the_lesson_says():
    digits = load_sample("digits")
    labels = method_named("dp").run(digits, space="features").labels
    assert adjusted_rand_score(digits.y == 0, labels) == 1
