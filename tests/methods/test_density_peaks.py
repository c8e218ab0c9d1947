import doctest
from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from peakscope import Dataset, DensityPeaks, load
from peakscope.geometry.density import sums as density
from peakscope.geometry.metric import METRICS, as_space
from peakscope.methods.dp import count as counting
from peakscope.methods.dp import estimator
from peakscope.methods.dp.method import METHOD, followed_picks
from peakscope.methods.dp.stages import decision_graph
from peakscope.methods.parameters import Number
from peakscope.runtime.stages import remembering
from tests.reference import density_peaks as reference
from tests.reference.distances import SHAPES, awkward, distance_matrix

KERNELS = ("gaussian", "cutoff", "knn")


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("metric", "d"), [*((m, d) for m in METRICS[:3] for d in (2, 9)), ("precomputed", 3)]
)
def test_every_step_matches_the_reference(shape, metric, d):
    X = awkward(shape, 740, d)
    X = distance_matrix(X) if metric == "precomputed" else X
    distances = as_space(X, metric).block(0, len(X))
    for kernel, r in [("gaussian", None), ("cutoff", None), ("knn", 0.3), ("cutoff", 1)]:
        settings = {"kernel": kernel, "r": r, "k": 7, "metric": metric, "n_clusters": 4}
        found = METHOD.run(Dataset(X), halo=True, **settings)
        assert found.dc == found.chosen["r"] * distances.max()
        rho = reference.density(distances, kernel, found.dc, 7)
        finite = np.isfinite(rho)
        np.testing.assert_allclose(found.rho[finite], rho[finite], rtol=1e-9)
        assert found.rho[~finite].min(initial=np.inf) > found.rho[finite].max(initial=0)
        master, delta = reference.masters(distances, found.rho)
        np.testing.assert_array_equal(found.master, master)
        np.testing.assert_array_equal(found.delta, delta)
        ranking = np.argsort(-found.rho * delta, kind="stable")
        np.testing.assert_array_equal(found.ranking, ranking)
        labels = reference.labels(found.rho, master, ranking[:4])
        np.testing.assert_array_equal(found.labels, labels)
        halo = reference.halo(distances, found.rho, labels, found.dc)
        np.testing.assert_array_equal(found.halo, halo)


@pytest.mark.parametrize("shape", ["blobs", "copies", "offset", "outlier", "tails", "islands"])
@pytest.mark.parametrize(("n", "d"), [(20_000, 1), (60_000, 2), (12_000, 3)])
def test_gaussian_density_of_large_data_at_any_width(shape, n, d):
    dataset = Dataset(awkward(shape, n, d))
    with remembering():
        default = METHOD.run(dataset).chosen["r"]
        for factor in (0.003, 0.1, 1, 30):
            found = METHOD.run(dataset, r=default * factor)
            rows = np.argsort(found.rho)[np.linspace(0, n - 1, 20).astype(int)]
            rho = reference.density(cdist(dataset.X[rows], dataset.X), "gaussian", found.dc, None)
            np.testing.assert_allclose(found.rho[rows], rho, rtol=1e-10)


@pytest.mark.parametrize(("metric", "d"), [("manhattan", 2), ("cosine", 3)])
def test_sums_that_would_take_too_long_are_approximate_and_say_so(metric, d, monkeypatch):
    dataset = Dataset(awkward("blobs", 12_000, d))
    exact = METHOD.run(dataset, metric=metric, r=0.1)
    monkeypatch.setattr(density, "_PAIRS_A_MINUTE", 1e6)
    rough = METHOD.run(dataset, metric=metric, r=0.1)
    assert not exact.notes
    assert "approximate" in rough.notes[0]
    assert 0 < np.abs(rough.rho / exact.rho - 1).max() < 0.01


@pytest.mark.parametrize("n", [300, 3000])
def test_two_percent_of_pairs_lie_within_the_default_cutoff(n):
    X = awkward("copies", n, 2)
    distances = pdist(X)
    share = np.mean(distances[distances > 0] < DensityPeaks().fit(X).dc_)
    assert share == pytest.approx(0.02, rel=0.3)


@pytest.mark.parametrize("side", [12, 70])
def test_mirrored_points_of_a_grid_tie(side):
    X = np.indices((side, side)).reshape(2, -1).T
    rho = DensityPeaks(r=0.1).fit(X).rho_.reshape(side, side)
    assert (rho == rho.T).all()
    assert (rho == rho[::-1]).all()


@pytest.mark.parametrize(
    ("file", "count"),
    [
        ("files/fig2_panelB.dat", 5),
        ("suite/sipu_r15.data.gz", 15),
        ("suite/sipu_d31.data.gz", 31),
        ("smmp/spiral.mat", 3),
        ("smmp/Agg.mat", 7),
        ("smmp/Flame.mat", 2),
    ],
)
def test_automatic_count_on_published_data(public_data, file, count):
    X = load(public_data / file).X if file.endswith(".mat") else np.loadtxt(public_data / file)
    assert DensityPeaks().fit(X).n_clusters_ == count


def test_saddles_match_the_reference():
    X = make_blobs(400, centers=5, cluster_std=1.5, random_state=0)[0]
    graph = decision_graph(as_space(X, "euclidean"), "gaussian", 0.6)
    saddles, members = counting._splits(graph, graph.ranking[:40], 0.6)
    expected = reference.saddles(cdist(X, X), graph.rho, graph.master, graph.ranking[:40], 1.2, 11)
    np.testing.assert_array_equal(saddles, expected)
    for count in (2, 9, 40):
        labels = reference.labels(graph.rho, graph.master, graph.ranking[:count])
        assert members[count - 1] == np.sum(labels == count - 1)


@pytest.mark.parametrize("n", [150, 600, 3000, 40_000])
@pytest.mark.parametrize("seed", [100, 101, 102])
def test_one_blob_is_one_cluster(n, seed):
    assert DensityPeaks().fit(np.random.default_rng(seed).normal(size=(n, 2))).n_clusters_ == 1


@pytest.mark.parametrize("factor", [0.1, 0.3, 1, 2])
def test_the_count_holds_over_a_range_of_r(factor):
    X = make_blobs(2000, centers=[[0, 0], [8, 0], [0, 8], [9, 9]], random_state=0)[0]
    assert DensityPeaks(r=factor * DensityPeaks().fit(X).r_).fit(X).n_clusters_ == 4


def strokes(n, seed):
    random, stroke = np.random.default_rng(seed), np.arange(n) % 3
    return random.normal(np.column_stack([5 * stroke, random.uniform(0, 4, n)]), 0.3), stroke


def test_even_strokes_are_mostly_left_whole():
    """Chance leaves a real dip in some sparse strokes, so this holds for most drawings only."""
    drawings = [strokes(450, seed) for seed in range(30)]
    whole = [adjusted_rand_score(DensityPeaks().fit_predict(X), y) == 1 for X, y in drawings]
    assert np.mean(whole) >= 0.8


def test_dense_strokes_are_left_whole():
    X, y = strokes(30_000, 0)
    assert adjusted_rand_score(DensityPeaks().fit_predict(X), y) == 1


@pytest.mark.parametrize("far", [[[999_999, 999_999]], [[1e6, 0], [0, -1e4], [-500, 300]]])
@pytest.mark.filterwarnings("ignore:Not counted as a cluster")
def test_far_rows_do_not_hide_the_clusters(far):
    X, y = make_blobs(300, centers=[[0, 0], [8, 0], [0, 8]], random_state=0)
    model = DensityPeaks().fit(np.vstack([X, far]))
    assert adjusted_rand_score(model.labels_[:300], y) == 1
    assert model.n_clusters_ == 3


def test_a_scene_repeats_centres_that_pass_over_a_far_row():
    X, _ = make_blobs(300, centers=[[0, 0], [8, 0], [0, 8]], random_state=0)
    dataset = Dataset(np.vstack([X, [999_999, 0]]))
    result = METHOD.run(dataset)
    np.testing.assert_array_equal(METHOD.run(dataset, **result.repeating()).labels, result.labels)


def test_the_count_of_a_large_distance_matrix_is_that_of_its_points(monkeypatch):
    monkeypatch.setattr(counting, "_SAMPLED_POINTS", 200)
    X = make_blobs(900, centers=[[0, 0], [6, 0], [0, 6], [7, 7]], random_state=0)[0]
    assert DensityPeaks(metric="precomputed").fit(cdist(X, X)).n_clusters_ == 4


@pytest.mark.parametrize("change", [{"r": 0.01}, {"r": 0.08}, {"kernel": "knn", "k": 12}])
def test_picks_follow_their_peaks(change):
    X, y = make_blobs(900, centers=[[0, 0], [8, 0], [0, 8], [9, 9]], random_state=0)
    dataset = Dataset(X)
    picks = METHOD.run(dataset, n_clusters=4).centers.tolist()
    before = METHOD.check({"centers": picks})
    assert followed_picks(dataset, before, before | {"halo": True}) == before["centers"]
    moved = followed_picks(dataset, before, before | change)
    found = METHOD.run(dataset, centers=moved, **change)
    assert moved != before["centers"]
    assert not found.notes
    assert adjusted_rand_score(found.labels, y) > 0.99
    assert tuple(np.flatnonzero(found.columns()["centre"])) == moved


def test_a_note_says_that_the_densest_point_joined_the_picks():
    dataset = Dataset(awkward("blobs", 200, 2))
    found = METHOD.run(dataset, centers=METHOD.run(dataset).ranking[1:3].tolist())
    assert len(found.centers) == 3
    assert "densest point" in found.notes[0]


def test_the_cutoff_as_a_percentage_of_pairs():
    X = awkward("blobs", 300, 2)
    model = DensityPeaks(dc_percent=7).fit(X)
    assert np.mean(pdist(X) < model.dc_) == pytest.approx(0.07, abs=1e-4)
    assert DensityPeaks(r=model.r_).fit(X).dc_percent_ == pytest.approx(7, abs=0.01)


def test_decision_graph_of_the_papers_figure(public_data):
    model = DensityPeaks().fit(np.loadtxt(public_data / "files/fig2_panelB.dat"))
    product = np.sort(model.rho_ * model.delta_)[:-8:-1]
    np.testing.assert_allclose(product, [176, 24, 18, 17, 17, 3.8, 1.8], rtol=0.05)


@pytest.mark.parametrize("d", [2, 3, 10])
@pytest.mark.parametrize("count", [2, 3, 7, 16, 30])
def test_automatic_count_on_separate_blobs(count, d):
    rng = np.random.default_rng(count + d)
    places = np.column_stack(np.divmod(np.arange(count), 6)) * 12 + rng.random((count, 2))
    centres = np.pad(places, ((0, 0), (0, d - 2))).repeat(rng.integers(50, 120, count), axis=0)
    assert DensityPeaks().fit(centres + rng.normal(size=centres.shape)).n_clusters_ == count


@pytest.mark.parametrize("seed", range(4))
def test_one_tight_cluster_does_not_crumble_the_loose_ones(seed):
    # The tight one holds 2% of all pairs by itself, so d_c is far below the others' spacing.
    centres = 12 * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])
    X, y = make_blobs([30] * 7, centers=centres, cluster_std=[0.1] + [1] * 6, random_state=seed)
    assert adjusted_rand_score(DensityPeaks().fit_predict(X), y) == 1


def test_a_few_repeated_values_are_the_clusters():
    assert DensityPeaks().fit(np.eye(3).repeat(20, axis=0)).n_clusters_ == 3


@pytest.mark.filterwarnings("ignore:The densest point")
def test_ways_to_choose_centres_agree():
    X = awkward("blobs", 400, 2)
    model = DensityPeaks(n_clusters=5).fit(X)
    centers = model.centers_
    thresholds = {"rho_min": model.rho_[centers].min(), "delta_min": model.delta_[centers].min()}
    for settings in ({"u": 0.014}, thresholds, {"centers": centers[1:]}):
        np.testing.assert_array_equal(DensityPeaks(**settings).fit_predict(X), model.labels_)
    assert DensityPeaks(u=1e-9).fit(X).n_clusters_ == 1
    assert DensityPeaks(u=0.29).fit(X[:100]).n_clusters_ == 29


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n_clusters": 2, "u": 0.5}, "only one"),
        ({"delta_min": 1, "centers": [0]}, "only one"),
        ({"r": 0.1, "dc_percent": 2}, "each choose the cut-off"),
        ({"centers": [50]}, "0 to 49"),
        ({"r": 0}, "above 0"),
        ({"metric": "precomputed"}, "square"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        DensityPeaks(**settings).fit(awkward("blobs", 50, 2))


@pytest.mark.parametrize(
    ("settings", "cause", "count"),
    [
        ({"rho_min": 1e9}, "No point reaches", 1),
        ({"n_clusters": 99}, "distinct points is 50", 50),
        ({"kernel": "knn", "k": 99, "n_clusters": 2}, "lowered to 49", 2),
    ],
)
def test_requests_that_cannot_be_met_are_explained(settings, cause, count):
    with pytest.warns(UserWarning, match=cause):
        assert DensityPeaks(**settings).fit(awkward("blobs", 50, 2)).n_clusters_ == count


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("metric", METRICS[:3])
@pytest.mark.parametrize(
    "X", [[[1.0]], [[0.0], [1]], np.eye(3), np.eye(9), np.zeros((900, 2)), np.eye(2).repeat(40, 0)]
)
def test_tiny_and_equal_data_at_the_ends_of_every_slider(X, metric, kernel):
    dataset, base = Dataset(np.array(X)), {"kernel": kernel, "metric": metric, "halo": True}
    with remembering():
        for parameter in (p for p in METHOD.parameters if isinstance(p, Number)):
            for value in parameter.span(dataset, base):
                found = METHOD.run(dataset, **base, **{parameter.name: value})
                assert np.isfinite(found.rho * found.delta).all()
                assert np.count_nonzero(found.master < 0) == 1
                assert set(found.labels) == set(range(len(found.centers)))


@pytest.mark.parametrize("d", [2, 9])
@pytest.mark.parametrize("r", [1e-300, 1e300])
@pytest.mark.parametrize("kernel", KERNELS[:2])
def test_extreme_r(kernel, r, d):
    rho = DensityPeaks(r=r, kernel=kernel).fit(1e30 * awkward("blobs", 1600, d)).rho_
    np.testing.assert_allclose(rho, 1 if r < 1 else 1600)


@pytest.mark.parametrize("d", [2, 12])
def test_row_order_shift_and_scale_change_nothing(d):
    X, model = awkward("blobs", 500, d), DensityPeaks(n_clusters=5)
    labels, order = model.fit_predict(X), np.random.default_rng(0).permutation(500)
    assert adjusted_rand_score(labels[order], model.fit_predict(X[order])) == 1
    for changed in (X + 1e6, X * 1e-60, X * 1e60):
        np.testing.assert_array_equal(model.fit_predict(changed), labels)


def test_a_distance_matrix_ignores_the_metric_and_results_are_remembered():
    X = awkward("blobs", 200, 2)
    dataset = Dataset(distance_matrix(X), kind="distances")
    with remembering():
        found = METHOD.run(dataset, metric="cosine")
        assert METHOD.run(dataset).labels is found.labels
    assert found.halo is None
    np.testing.assert_array_equal(found.labels, DensityPeaks().fit_predict(X))


def test_a_copy_is_no_centre_beside_its_twin():
    distances = np.array([[0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 2], [1, 1, 2, 0]])
    model = DensityPeaks(n_clusters=3, r=0.5, metric="precomputed").fit(distances)
    assert model.labels_.tolist() == [0, 0, 2, 1]


def test_docstring_example():
    assert doctest.testmod(estimator) == (0, 4)


@parametrize_with_checks([DensityPeaks()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_embedding_has_a_wider_cutoff_unless_one_is_given():
    dataset = Dataset(make_blobs(200, 6, random_state=0)[0])
    run = partial(METHOD.run, dataset, space="embedding")
    assert run().dc_percent == pytest.approx(4, abs=0.1)
    assert run(dc_percent=1).dc_percent == pytest.approx(1, abs=0.1)
    assert run(r=0.3).chosen["r"] == 0.3
