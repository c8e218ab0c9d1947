"""SMDP as a scikit-learn estimator."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from peakscope.data.dataset import Dataset
from peakscope.geometry.bags import Bags
from peakscope.methods.base import MethodEstimator
from peakscope.methods.contract import Validation
from peakscope.methods.smdp.classifiers import Classifier, NearestVote, verdict
from peakscope.methods.smdp.method import METHOD
from peakscope.methods.smdp.model import committee_for, trained
from peakscope.methods.smdp.stages import as_bags
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.stages import remembering

_TIE_BREAK = 1e-9


class SMDP(ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, MethodEstimator):  # type: ignore[misc]
    """Semi-supervised multi-instance learning with density peaks (Yang, Zhang & Min, 2020).

    Density peaks picks representative bags, labelled or not. A bag becomes the vector of its
    distances to them, and a classifier learns from those vectors.

    Bags are a list of (n_instances, n_features) arrays. A plain table is taken as bags of one
    instance each. A label of −1 is a class like any other; None and NaN mark unlabelled bags.

    Parameters
    ----------
    r : float, default=0.2
        The cut-off distance, as a share of the largest distance between bags. Try 0.05 to 0.5.
    u : float, default=0.6
        The share of the bags that become representatives. Try 0.2 to 1.
    distance : {"average", "maximum", "minimum", "virtual"}, default="average"
        One of three Hausdorff distances, or the distance between the bags' means.
    kernel : {"gaussian", "cutoff"}, default="gaussian"
        How density is measured.
    classifier : {"knn", "svm"}, default="knn"
        Nearest neighbours, or an RBF SVM on standardised vectors, which is often more accurate.
    k : int, default=3
        The neighbours that vote. A tie goes to the class of the nearest among the tied.
    C : float, default=10
        The SVM's penalty. Try 1 to 100.
    scaling : {"none", "standard", "minmax"}, default="none"
        How the instances' features are scaled first.
    tune : bool, default=False
        Choose all of the above but `kernel` by leave-one-out on the training bags. The three
        best pairs of scaling and distance then vote, each with its own best other settings;
        `centers_` and `transform` are those of the first.

    Attributes
    ----------
    centers_ : ndarray of shape (n_representatives,)
        The representatives, by falling λ. `unlabeled` bags are numbered after `bags`.
    classes_ : ndarray of shape (n_classes,)
    settings_ : list of dict
        The settings in use: one, or under `tune` those that vote, best first.

    Notes
    -----
    The paper has a fifth bag distance, which is not offered. `scaling` and `tune` are additions.

    Examples
    --------
    >>> from peakscope import SMDP
    >>> bags = [[[0, 0], [x, 1]] for x in (1, 2, 3, 11, 12, 13)]
    >>> y = [-1, -1, -1, 1, 1, 1]
    >>> SMDP().fit(bags, y).predict([[[0, 0], [14, 1]]]).tolist()
    [1]
    >>> SMDP().cross_validate(bags, y, folds=3).latex
    '$100.0_{0.0}$'
    """

    def __init__(
        self,
        r: float = 0.2,
        u: float = 0.6,
        distance: str = "average",
        kernel: str = "gaussian",
        classifier: str = "knn",
        k: int = 3,
        C: float = 10.0,
        scaling: str = "none",
        tune: bool = False,
    ):
        self.r = r
        self.u = u
        self.distance = distance
        self.kernel = kernel
        self.classifier = classifier
        self.k = k
        self.C = C
        self.scaling = scaling
        self.tune = tune

    def fit(self, bags: Any, y: ArrayLike, unlabeled: Any = None) -> "SMDP":
        """Learn from `bags` with one label each. `unlabeled` bags may be representatives."""
        settings = METHOD.check(self.get_params())
        joined, classes, self.classes_ = self._training(bags, y, unlabeled)
        with remembering():
            self._model = trained(joined, classes, committee_for(joined, classes, settings))
        self.centers_ = self._model.members[0].centers
        self._n_features_out = len(self.centers_)
        self.settings_ = [member.recipe.settings() for member in self._model.members]
        return self

    def transform(self, X: Any) -> Floats:
        """(n_bags, n_representatives): each bag's distances to the representatives."""
        check_is_fitted(self, "centers_")
        return self._model.members[0].transform(self._bags(X, reset=False))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each bag."""
        check_is_fitted(self, "centers_")
        return self.classes_[self._model.predict(self._bags(X, reset=False))]

    def decision_function(self, X: Any) -> Floats:
        """Each class's margin, (n_bags, n_classes); with two classes, the second's lead."""
        margins = self._margins(X)
        return margins[:, 1] - margins[:, 0] if margins.shape[1] == 2 else margins

    @available_if(lambda self: self.classifier == "knn" and not self.tune)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """(n_bags, n_classes): each class's share of the neighbours' votes."""
        votes = self._margins(X) + 1
        shares: Floats = votes / votes.sum(axis=1, keepdims=True)
        return shares

    def _margins(self, X: Any) -> Floats:
        """The members' mean margins. Of tied classes, the one that `predict` gives leads."""
        check_is_fitted(self, "centers_")
        bags = self._bags(X, reset=False)
        opinions = [(member.classifier, member.transform(bags)) for member in self._model.members]
        each = [_steady_margins(classifier, vectors) for classifier, vectors in opinions]
        margins: Floats = np.mean(each, axis=0, dtype=np.float64)
        margins[np.arange(bags.size), verdict(opinions)] += _TIE_BREAK
        return margins

    def cross_validate(
        self, bags: Any, y: ArrayLike, unlabeled: Any = None, **protocol: Any
    ) -> Validation:
        """Accuracy in percent, as `.mean`, `.std`, `.scores` and `.latex`. Nothing is fitted.

        `protocol` may set `folds` (10), `repeats` (10), `stratified` (True), `seed` (0) and
        `representatives`: from "all" bags (the default), or from each training "fold".
        """
        joined, classes, _ = SMDP()._training(bags, y, unlabeled)
        labels = np.where(classes < 0, np.nan, classes)
        dataset = Dataset(joined.instances, labels, joined.split(), kind="bags")
        validation = self._run(METHOD, dataset, **protocol).validation
        if validation is None:
            raise ValueError("Cross-validation needs labelled bags of at least two classes.")
        return validation

    def _training(self, X: Any, y: ArrayLike, unlabeled: Any) -> tuple[Bags, Ints, NDArray[Any]]:
        """All bags, their class numbers (−1 for none) and the classes."""
        if y is None:
            raise ValueError("SMDP requires y to be passed, but the target y is None.")
        bags, labels = self._bags(X, reset=True), column_or_1d(y, warn=True)
        if len(labels) != bags.size:
            raise ValueError(
                f"There are {bags.size} bags and {len(labels)} labels. Give one a bag."
            )
        known = np.flatnonzero([label is not None and label == label for label in labels.tolist()])
        if len(known) == 0:
            raise ValueError("No bag has a label: y is all None or NaN. Label at least one.")
        given = np.array(labels[known].tolist()) if labels.dtype == object else labels[known]
        check_classification_targets(
            check_array(given, ensure_2d=False, dtype=None, input_name="y")
        )
        if unlabeled is not None and len(unlabeled):
            bags = as_bags([*bags.split(), *self._bags(unlabeled, reset=False).split()])
        classes = np.full(bags.size, -1)
        names, classes[known] = np.unique(given, return_inverse=True)
        return bags, classes, names.astype(labels.dtype)

    def _bags(self, X: Any, reset: bool) -> Bags:
        if not _holds_tables(X):
            return as_bags(list(self._points(X, reset=reset)))
        bags = as_bags(list(X))
        self._points(bags.instances[:1], reset=reset)
        return bags


def _steady_margins(classifier: Classifier, vectors: Floats) -> Floats:
    """An SVM's single-precision sums depend on the batch, so it sees one bag at a time."""
    if isinstance(classifier, NearestVote):
        return classifier.margins(vectors)
    return np.vstack([classifier.margins(vector[None]) for vector in vectors])


def _holds_tables(X: Any) -> bool:
    """Whether `X` is a sequence of bags, rather than a table or something that is neither."""
    is_sequence = isinstance(X, list | tuple) or getattr(X, "ndim", 2) != 2
    return is_sequence and any(np.iterable(bag) and any(map(np.iterable, bag)) for bag in X)
