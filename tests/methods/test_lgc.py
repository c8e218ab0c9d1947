import doctest

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import make_blobs, make_moons
from sklearn.utils.estimator_checks import parametrize_with_checks

from peakscope import LGC
from peakscope.data.dataset import Dataset
from peakscope.data.samples import load_sample
from peakscope.evaluation.outcome import result_columns
from peakscope.evaluation.script import script
from peakscope.linalg import spreading
from peakscope.methods.lgc import estimator
from peakscope.methods.lgc.method import METHOD
from peakscope.runtime.stages import remembering
from tests.reference import graphs

MOONS, SIDE = make_moons(800, noise=0.1, random_state=1000)
FEW = np.where(np.arange(800) < 10, SIDE, -1)
BLOBS, BLOB = make_blobs(
    [60, 50, 70], centers=[[0, 0], [50, 0], [0, 90]], shuffle=False, random_state=0
)


@pytest.fixture(params=["factorised", "iterative"])
def route(request, monkeypatch):
    if request.param == "iterative":
        monkeypatch.setattr(spreading, "cheap_fronts", lambda _: None)


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks(
    [LGC(), LGC(metric="precomputed")],
    # scikit-learn excuses its own semi-supervised estimators from this one by name.
    expected_failed_checks=lambda _: {"check_classifiers_classes": "−1 means unlabelled"},
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_docstring_example():
    failed, tried = doctest.testmod(estimator)
    assert tried
    assert not failed


def test_alpha_rises_only_where_few_labels_must_cover_a_plane():
    X, y = make_moons(5000, noise=0.12, random_state=0)
    few = np.where(np.arange(5000) < 6, y, -1)
    chosen, papers = LGC().fit(X, few), LGC(alpha=0.99).fit(X, few)
    assert chosen.alpha_ == 0.999
    assert np.mean(chosen.transduction_ == y) > np.mean(papers.transduction_ == y)
    assert LGC().fit(X, np.where(np.arange(5000) < 600, y, -1)).alpha_ == 0.99
    assert LGC(sigma=0.1).fit(X, few).alpha_ == 0.99
    wide = np.hstack([X, np.random.default_rng(0).normal(size=(5000, 6))])
    assert LGC().fit(wide, few).alpha_ == 0.99


def test_the_chosen_alpha_leaves_most_rows_of_touching_classes_sure():
    assert METHOD.run(load_sample("overlapping")).spread.unsure.mean() < 0.5


def test_the_chosen_alpha_is_stated_and_gives_the_same_result_when_set():
    dataset = Dataset(MOONS, SIDE)
    automatic, (swept, _) = METHOD.run(dataset), METHOD.run_many(dataset, [{}, {"alpha": 0.5}])
    explicit = METHOD.run(dataset, alpha=automatic.chosen["alpha"])
    assert "alpha" not in explicit.chosen
    np.testing.assert_array_equal(automatic.distributions, explicit.distributions)
    np.testing.assert_allclose(swept.distributions, explicit.distributions)


def test_the_published_moons():
    def accuracy(**settings):
        return np.mean(
            LGC(graph="full", **settings).fit(MOONS, FEW).transduction_[10:] == SIDE[10:]
        )

    alphas = np.linspace(0.1, 0.91, 10)
    curve = [accuracy(alpha=alpha, sigma=0.2, metric="cosine") for alpha in alphas]
    assert alphas[np.argmax(curve)] == pytest.approx(0.28)
    assert max(curve) == pytest.approx(0.829114, abs=1e-6)
    assert accuracy(alpha=0.99, sigma=0.1) == 1


@pytest.mark.parametrize("sigma", [None, 0.03, 0.3])
def test_single_fits_and_sweeps_equal_the_exact_solution(route, sigma):
    y = np.where(np.arange(800) < 22, np.arange(800) % 11, -1)
    dataset, alphas = Dataset(MOONS, np.where(y < 0, np.nan, y)), [0.01, 0.5, 0.9, 0.99, 0.9999]
    sweep = [{"alpha": alpha, "sigma": sigma, "k": 10} for alpha in alphas]
    with remembering():
        for settings, swept in zip(sweep, METHOD.run_many(dataset, sweep), strict=True):
            exact = graphs.lgc_limit(swept.graph.affinity.toarray(), y, settings["alpha"])
            for result in (swept, METHOD.run(dataset, **settings)):
                np.testing.assert_allclose(result.distributions, graphs.shares(exact), atol=1e-6)
                assert np.array_equal(result.labels, exact.argmax(axis=1))


@pytest.mark.parametrize("alpha", [1e-200, 1e-3, 0.2])
def test_scores_far_below_the_smallest_float(route, alpha):
    X = np.cumsum(np.random.default_rng(0).uniform(0.7, 1.3, 1200))[:, None]
    given = {0: "a", 1: "b", 2: "c", 1199: "b", 1198: "a"}
    y = np.full(1200, -1)
    y[list(given)] = [0, 1, 2, 1, 0]
    exact = graphs.log_lgc_limit(graphs.affinity(X, 1, k=3), y, alpha, 700)
    assert exact.max(axis=1).min() < np.log(1e-320) - 50
    settings = {"alpha": alpha, "k": 3, "sigma": 1, "given": given}
    swept, _ = METHOD.run_many(Dataset(X), [settings, settings | {"alpha": 0.5}])
    for result in (swept, METHOD.run(Dataset(X), **settings)):
        np.testing.assert_allclose(result.distributions, softmax(exact, axis=1), atol=1e-6)
        assert np.array_equal(result.labels, exact.argmax(axis=1))


def test_rows_that_no_label_reaches(route):
    y = np.full(180, -1)
    y[[0, 60]] = 5, 7
    with pytest.warns(UserWarning, match="70 of 180 rows are unreached"):
        model = LGC(k=8, sigma=1).fit(BLOBS, y)
    assert np.array_equal(model.transduction_, np.array([5, 7, -1])[BLOB])
    assert not model.label_distributions_[BLOB == 2].any()
    assert model.predict([[1, 1], [400, 0], [0, 91]]).tolist() == [5, 7, -1]
    with pytest.warns(UserWarning, match="underflow|unreached"):
        assert np.array_equal(LGC(sigma=1e-200).fit(BLOBS, y).transduction_, y)


def test_a_group_that_labels_reach_only_over_a_bridge_is_unsure():
    result = METHOD.run(Dataset(BLOBS), given={0: "a", 60: "b"})
    columns = result.columns()
    assert np.array_equal(columns["unsure"], BLOB == 2)
    assert np.flatnonzero(columns["given"]).tolist() == [0, 60]
    assert columns["confidence"][BLOB == 2].max() < 0.51
    assert columns["confidence"][BLOB < 2].min() > 0.99
    assert "70 of 180 rows are unsure" in result.notes[0]
    y = np.select([np.arange(180) == 0, np.arange(180) == 60], [0, 1], -1)
    exact = graphs.lgc_limit(result.graph.affinity.toarray(), y, result.alpha)
    assert np.array_equal(result.labels, exact.argmax(axis=1))


@pytest.mark.parametrize(
    "settings", [{}, {"given": {0: "b", 60: "a"}, "sigma": 0.01}, {"labels_per_class": 1}]
)
@pytest.mark.parametrize("sample", ["iris", "moons"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_script_gives_the_labels_of_the_export(sample, settings):
    data, names = load_sample(sample), {}
    exec(script(data, "lgc", settings), names)
    exported = result_columns(METHOD.run(data, **settings))["cluster"]
    np.testing.assert_array_equal(names["labels"], exported, strict=True)


def test_a_label_on_any_copy_counts():
    result = METHOD.run(Dataset(np.vstack([MOONS, MOONS])), given={800: "a", 801: "b", 802: "b"})
    once = METHOD.run(Dataset(MOONS), given={0: "a", 1: "b", 2: "b"})
    assert np.array_equal(result.labels, np.tile(once.labels, 2))
    assert result.most_useful_row() == once.most_useful_row()


def test_names_as_labels():
    y = np.array(["left", "right", -1], object)[FEW]
    model = LGC().fit(MOONS, y)
    assert model.classes_.tolist() == ["left", "right"]
    assert np.array_equal(model.transduction_ == "right", LGC().fit(MOONS, FEW).transduction_)
    assert np.array_equal(model.predict(MOONS), model.transduction_)


def test_which_labels_are_shown():
    full, part = Dataset(MOONS, SIDE), Dataset(MOONS, np.where(FEW < 0, np.nan, FEW))
    drawn = METHOD.run(full)
    assert np.bincount(drawn.given.classes).tolist() == [3, 3]
    assert drawn.chosen["labels_per_class"] == 3
    assert set(drawn.given.rows) < set(METHOD.run(full, labels_per_class=4).given.rows)
    assert set(drawn.given.rows) != set(METHOD.run(full, seed=1).given.rows)
    assert METHOD.run(part).given.rows.tolist() == list(range(10))
    by_hand = METHOD.run(full, given={5: "new", 9: "1"})
    assert by_hand.class_names == ("0", "1", "new")
    assert by_hand.given.classes.tolist() == [2, 1]


def test_missing_labels_and_rows_are_named():
    with pytest.raises(ValueError, match="no labels"):
        METHOD.run(Dataset(MOONS))
    with pytest.raises(ValueError, match="row 800 does not exist"):
        METHOD.run(Dataset(MOONS), given={800: "a"})
    with pytest.raises(ValueError, match="every entry of y"):
        LGC().fit(MOONS, np.full(800, -1))


def test_changing_a_label_reuses_the_factor(monkeypatch):
    dataset = Dataset(MOONS)
    with remembering():
        METHOD.run(dataset, given={0: "a"})
        monkeypatch.setattr(spreading, "factorise", None)
        assert set(METHOD.run(dataset, given={0: "a", 1: "b"}).labels) == {0, 1}


@pytest.mark.parametrize("steps", [0, 1, 16, 37])
def test_the_iteration_can_be_watched(steps):
    result = METHOD.run(Dataset(MOONS, np.where(FEW < 0, np.nan, FEW)))
    exact = graphs.lgc_iteration(result.graph.affinity.toarray(), FEW, result.alpha, steps)
    state = result.after_steps(steps)
    np.testing.assert_allclose(state.distributions, graphs.shares(exact))
    assert np.array_equal(state.labels < 0, ~exact.any(axis=1))


@pytest.mark.parametrize("sigma", [None, 1])
def test_the_most_useful_row_lies_where_no_label_is(sigma):
    result = METHOD.run(Dataset(BLOBS), given={0: "a", 60: "b"}, sigma=sigma)
    assert BLOB[result.most_useful_row()] == 2
    assert METHOD.run(Dataset(BLOBS[:2]), given={0: "a", 1: "b"}).most_useful_row() is None


def test_row_order_shift_and_scale_change_nothing():
    labels, order = LGC().fit(MOONS, FEW).transduction_, np.random.default_rng(0).permutation(800)
    assert np.array_equal(LGC().fit(MOONS[order], FEW[order]).transduction_, labels[order])
    assert np.array_equal(LGC().fit(MOONS * 1e-7 + 3, FEW).transduction_, labels)
