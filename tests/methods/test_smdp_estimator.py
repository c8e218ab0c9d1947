import doctest

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from peakscope import SMDP
from peakscope.methods.smdp import estimator, stages
from tests.reference import smdp as reference
from tests.reference.smdp import random_bags


@parametrize_with_checks([SMDP(), SMDP(classifier="svm")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("module", [estimator, stages])
def test_docstring_examples(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("classifier", ["knn", "svm"])
def test_unlabelled_bags_become_representatives_and_minus_one_is_a_class(classifier):
    bags, y = random_bags(70, classes=2)
    y, new = 2 * y[:30] - 1, bags[50:]
    model = SMDP(classifier=classifier).fit(bags[:30], y, unlabeled=bags[30:50])
    matrix = reference.bag_matrix(bags, bags[:50], "average")
    centers = reference.representatives(matrix[:50], 0.2, 0.6, "gaussian")
    np.testing.assert_array_equal(model.centers_, centers)
    np.testing.assert_allclose(model.transform(new), matrix[50:, centers])
    expected = reference.predict(matrix[:30, centers], y, matrix[50:, centers], classifier)
    np.testing.assert_array_equal(model.predict(new), expected)
    assert set(expected) == {-1, 1}
    gaps = SMDP(classifier=classifier).fit(bags[:50], [*y, *[None] * 20])
    np.testing.assert_array_equal(gaps.predict(new), expected)


def test_ragged_bags_work_in_scikit_learns_tools():
    bags, y = random_bags(60, classes=2)
    names = np.array(["inert", "musk"])[y]
    ours = SMDP().cross_validate(bags, names, folds=5, representatives="fold")
    cells = np.array(bags, dtype=object)
    assert 100 * cross_val_score(SMDP(), cells, names).mean() == pytest.approx(ours.mean, abs=10)


def test_mistakes_are_named():
    bags, y = random_bags()
    with pytest.raises(ValueError, match="45 bags and 44 labels"):
        SMDP().fit(bags, y[1:])
    with pytest.raises(ValueError, match="u must be a number, above 0 and at most 1"):
        SMDP(u=2).fit(bags, y)
    with pytest.raises(ValueError, match="2 features"):
        SMDP().fit(bags, y).predict([bag[:, :2] for bag in bags])
    with pytest.raises(ValueError, match="two classes"), pytest.warns(UserWarning, match="two"):
        SMDP().cross_validate(bags, 0 * y)


@pytest.mark.parametrize("classifier", ["knn", "svm"])
def test_pandas_output_and_roc_auc(classifier):
    random, y = np.random.default_rng(0), np.arange(30) % 2
    bags = [random.normal(4 * label, size=(3, 2)) for label in y]
    model = SMDP(classifier=classifier).set_output(transform="pandas")
    assert model.fit_transform(bags, y).columns[:2].tolist() == ["smdp0", "smdp1"]
    assert cross_val_score(model, bags, y, cv=3, scoring="roc_auc").min() == 1
    assert hasattr(model, "predict_proba") == (classifier == "knn")
