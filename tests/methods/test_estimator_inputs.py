import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from peakscope import LGC, SMMP, DensityPeaks, FeedbackSpectral, Spectral

X, Y = make_blobs(240, centers=[[3, 0], [20, 12], [0, 20]], random_state=0)
NEW, NEW_Y = make_blobs(60, centers=[[3, 0], [20, 12], [0, 20]], random_state=1)
FEW = np.where(np.arange(240) < 15, Y, -1)
ESTIMATORS = [DensityPeaks, Spectral, LGC]


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
@pytest.mark.parametrize("estimator", [DensityPeaks, Spectral])
def test_fitted_rows_get_their_label_back_and_new_rows_their_cluster(estimator, metric):
    fitted, new = np.vstack([X[:20], X]), NEW
    if metric == "precomputed":
        fitted, new = cdist(fitted, fitted), cdist(NEW, fitted)
    model = estimator(n_clusters=9, metric=metric).fit(fitted)
    assert np.array_equal(model.predict(fitted), model.labels_)
    if metric != "cosine":
        model = estimator(n_clusters=3, metric=metric).fit(fitted)
        assert adjusted_rand_score(model.predict(new), NEW_Y) == 1


@pytest.mark.filterwarnings("error")
def test_smmp_scales_new_rows_as_it_scaled_its_own():
    model = SMMP().fit(X * [1, 1e5])
    assert np.array_equal(model.predict(X * [1, 1e5]), model.labels_)
    assert adjusted_rand_score(model.predict(NEW * [1, 1e5]), NEW_Y) == 1


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_changing_the_data_afterwards_leaves_the_model_alone(estimator):
    mine = X.copy()
    model = estimator().fit(mine, FEW)
    before = model.predict(NEW)
    mine *= 5
    assert np.array_equal(model.predict(NEW), before)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_sparse_distance_matrix_is_refused(estimator):
    distances = cdist(X, X)
    with pytest.raises(ValueError, match="absent one would count as 0"):
        estimator(metric="precomputed").fit(csr_array(distances * (distances < 2)), FEW)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(
    "column",
    [["a", "b"] * 120, [1.0, None] * 120, pd.array([1, None] * 120), pd.Categorical(["a"] * 240)],
)
def test_text_and_blanks_point_to_load(estimator, column):
    with pytest.raises(ValueError, match=r"load\(frame\)"):
        estimator().fit(pd.DataFrame({"u": X[:, 0], "v": column}), FEW)


@pytest.mark.filterwarnings("error")
def test_wild_units_point_to_load_but_an_outlier_does_not():
    with pytest.warns(UserWarning, match=r"Column 1 .*load\(frame\)"):
        Spectral(3).fit(X * [1, 5000])
    Spectral(3).fit(np.vstack([X, [0, 1e6]]))


@pytest.mark.parametrize("estimator", [Spectral, FeedbackSpectral])
def test_random_state_as_scikit_learn_has_it(estimator):
    first, second = (estimator(random_state=np.random.RandomState(1)).fit(X) for _ in range(2))
    assert np.array_equal(first.labels_, second.labels_)
    assert estimator(random_state=None).fit(X).n_clusters_ > 1


@pytest.mark.parametrize("blank", [None, np.nan, "-1", -1, pd.NA])
@pytest.mark.parametrize("container", [list, pd.Series, lambda y: np.array(y, object)])
def test_every_way_to_leave_a_row_unlabelled(blank, container):
    for names in (["a", "b", "c"], [4, 5, 6]):
        model = LGC().fit(X, container([names[label] if label >= 0 else blank for label in FEW]))
        assert model.transduction_.tolist() == [names[label] for label in Y]
