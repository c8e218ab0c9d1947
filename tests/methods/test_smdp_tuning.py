from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from peakscope import SMDP, load
from peakscope.data.samples import load_sample
from peakscope.methods.smdp import tuning
from peakscope.methods.smdp.method import METHOD
from peakscope.methods.smdp.stages import as_bags
from peakscope.methods.smdp.validation import make_folds
from tests.reference.smdp import random_bags


def test_closed_form_losses_equal_literal_leave_one_out():
    vectors, y = np.random.default_rng(0).random((30, 5)), np.arange(30) % 3
    seen = np.arange(30) % 4 > 0
    known, truth = np.where(seen, y, -1)[None], np.eye(3)[y[seen]]

    def loss(model, X, target, method):
        found = cross_val_predict(model, X, target, cv=LeaveOneOut(), method=method)
        return np.square(found - truth).sum()

    gram = rbf_kernel(scale(vectors)[seen]) + 1
    ridges = [KernelRidge(tuning._RIDGE / C, kernel="precomputed") for C in tuning._CS]
    expected = [loss(ridge, gram, truth, "predict") for ridge in ridges]
    np.testing.assert_allclose(tuning._svm_losses(vectors, known)[:, 0], expected, rtol=1e-3)
    voters = map(KNeighborsClassifier, tuning._KS)
    expected = [loss(voter, vectors[seen], y[seen], "predict_proba") for voter in voters]
    np.testing.assert_allclose(tuning._knn_losses(vectors, known)[:, 0], expected)


@pytest.mark.parametrize("per_fold", [False, True])
def test_held_out_labels_reach_neither_the_choice_nor_the_prediction(per_fold):
    bags, y = random_bags(36)
    bags, folds = as_bags(bags), make_folds(y, 3, 1, True, 0)
    hidden = folds.held_out(0)
    forged = y.copy()
    forged[hidden] = (y[hidden] + 1) % 4
    honest = tuning.tuned(bags, y, folds, "gaussian", per_fold)
    other = tuning.tuned(bags, forged, replace(folds, classes=forged), "gaussian", per_fold)
    assert other.by_split[0] == honest.by_split[0]
    assert other.by_split[1:] != honest.by_split[1:]
    np.testing.assert_array_equal(other.predicted[0, hidden], honest.predicted[0, hidden])


def test_the_tuned_estimator_classifies_new_bags_of_three_classes():
    bags, y = random_bags(150)
    model = SMDP(tune=True).fit(bags[:90], y[:90])
    assert len({(seat["scaling"], seat["distance"]) for seat in model.settings_}) == 3
    assert model.score(bags[90:], y[90:]) > 0.8


def test_tuning_beats_the_defaults_and_says_what_it_chose():
    data = load_sample("digit_bags")
    result = METHOD.run(data, tune=True, repeats=1)
    assert result.validation.mean > METHOD.run(data).validation.mean + 10
    assert sum(result.tuning.shares["distance"].values()) == pytest.approx(1)
    assert "over 10 training folds" in result.tuning.summary
    by_hand = METHOD.run(data, **result.recipe.settings())
    np.testing.assert_array_equal(by_hand.vectors, result.vectors)


def test_nested_accuracy_on_the_benchmarks(public_data):
    sets = (load(public_data / "bags" / f"{name}+.mat") for name in ("musk1", "musk2", "elephant"))
    assert np.mean([METHOD.run(data, tune=True).validation.mean for data in sets]) >= 90
