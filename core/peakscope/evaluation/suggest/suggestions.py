"""Methods, spaces and settings that suit the data, ranked without true labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from peakscope.data.dataset import Dataset
from peakscope.data.errors import counted
from peakscope.evaluation.matching import agreement
from peakscope.evaluation.suggest.extension import fitted_rows, nearest_fitted, sample_of
from peakscope.evaluation.suggest.ranking import (
    Ranked,
    Ranking,
    cluster_ranking,
    segment_ranking,
)
from peakscope.evaluation.suggest.verdict import Evidence, has_no_groups, verdict
from peakscope.geometry.graph.dimension import FLAT_AXES
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named
from peakscope.runtime.arrays import Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import StageCache, remembering, stage

_SHOWN, _SHOWN_IF_SAMPLED = 6, 3
_RANKED_ROWS, _RANKED_WIDE_ROWS = 8000, 6000
_MANY_ROWS, _FEW_FEATURES = 30_000, 4
_CACHE_BYTES = 2**29  # Beside the data and its scaled copy, which a cache counts too.
_ALIKE = 0.8  # The ARI from which two results count as the same.
_REPEATED, _MOSTLY_REPEATED = 0.9, 0.6
_CLEARLY_MORE_SUPPORT = 0.3
_STANDARDISED = "The features are in unlike units, so they were standardised first."


@dataclass(frozen=True, eq=False)
class Suggestion:
    """`method_named(key).run(dataset, **settings)` gives `labels`. `merit` runs from 0 to 1.

    Where that run would be slow, it is the run on a sample of `fitted_rows` rows that gives them:
    every other row has its nearest sampled row's label, and `reason` says so.
    """

    key: str
    settings: Settings
    labels: Ints
    n_clusters: int
    reason: str
    merit: float
    evidence: Evidence
    fitted_rows: int | None = None

    @property
    def title(self) -> str:
        """Such as "k-means, 4 segments". With no natural groups, they are not called clusters."""
        noun = "segment" if self.evidence == "none" else "cluster"
        return f"{method_named(self.key).title}, {counted(self.n_clusters, noun)}"


def suggest(X: ArrayLike) -> list[Any]:
    """Clusterers fitted to `X`, the most promising first. No labels and no count are needed.

    Several methods are tried at many counts, on the features, their principal components and
    their embedding. A result ranks high if the others repeat it and its clusters are well apart.
    Data with no natural groups is split into segments. Large data is ranked on a sample.
    Features in wildly unlike units are standardised.

    Parameters
    ----------
    X : array-like of shape (n, d)

    Returns
    -------
    list of estimators
        Up to six; three for large data, and one if that has many features. Each has `labels_`,
        `n_clusters_`, `predict` for new rows of the same features, `reason_`, a line on why it is
        suggested, and `evidence_`: "clear", "weak", or "none" if the data has no natural groups.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> X, _ = make_circles(400, noise=0.03, factor=0.4, random_state=0)
    >>> best = suggest(X)[0]
    >>> np.bincount(best.labels_).tolist(), best.evidence_
    ([200, 200], 'clear')
    """
    from peakscope.evaluation.suggest import estimator  # It imports scikit-learn, which is slow.

    points, fitted = estimator.checked_points(X), []
    scale = estimator.has_unlike_units(points)
    with remembering(StageCache(_CACHE_BYTES + 2 * points.nbytes)):
        dataset = Dataset(estimator.standardised(points)[1] if scale else points)
        for each in suggestions(dataset)[: 1 if _is_slow_to_fit(dataset) else None]:
            model = estimator.estimator_for(each.key, each.settings, each.fitted_rows, scale)
            model.fit(points)
            if hasattr(X, "columns"):
                estimator.learn_names(model, X)
            model.reason_ = f"{each.reason} {_STANDARDISED}" if scale else each.reason
            model.evidence_ = each.evidence
            fitted.append(model)
    return fitted


def suggestions(dataset: Dataset) -> tuple[Suggestion, ...]:
    """At least one suggestion for points or distances, the best first. True labels are not read.

    If the data has no natural groups, these are splits into segments.
    """
    _refuse_bags(dataset)
    with remembering():
        return _suggestions(dataset, has_no_groups(dataset))


def segments(dataset: Dataset) -> Suggestion:
    """The most useful split into 2 to 12 segments, for data that has no natural groups."""
    _refuse_bags(dataset)
    with remembering():
        return _suggestions(dataset, True)[0]


def better_than(dataset: Dataset, labels: Ints) -> Suggestion | None:
    """The best suggestion, if it is clearly better than the clustering `labels`."""
    with remembering():
        shown = verdict(dataset, labels).evidence
        if shown == "none" or not (ranking := cluster_ranking(_sample(dataset))):
            return None
        support = ranking.panel.support(labels[_sampled_rows(dataset)])
        if ranking.entries[0].merit - support < _CLEARLY_MORE_SUPPORT:
            return None
        best = suggestions(dataset)[0]
    is_finer = best.evidence == "clear" and best.n_clusters > labels.max() + 1
    return best if shown == "weak" or is_finer else None


def _refuse_bags(dataset: Dataset) -> None:
    if dataset.kind == "bags":
        raise ValueError("Suggestions are for points or distances. For bags, let SMDP tune itself.")


def _sampled_rows(dataset: Dataset) -> Ints:
    most = _RANKED_ROWS if dataset.X.shape[1] <= FLAT_AXES else _RANKED_WIDE_ROWS
    return sampled_rows(dataset.size, most)


def _sample(dataset: Dataset) -> Dataset:
    size = len(_sampled_rows(dataset))
    return dataset if size == dataset.size else sample_of(dataset.X, dataset.kind, size)


def _is_slow_to_fit(dataset: Dataset) -> bool:
    many = dataset.size > _MANY_ROWS and dataset.X.shape[1] > _FEW_FEATURES
    return many and dataset.kind == "points"


@stage
def _suggestions(dataset: Dataset, as_segments: bool) -> tuple[Suggestion, ...]:
    sample = _sample(dataset)
    ranking = (segment_ranking if as_segments else cluster_ranking)(sample)
    if ranking is None:
        labels, reason = np.zeros(dataset.size, np.int64), "No method finds two clusters."
        return (Suggestion("dp", {"n_clusters": 1}, labels, 1, reason, 0, "none"),)
    entries, found = ranking.entries[: _SHOWN if sample is dataset else _SHOWN_IF_SAMPLED], []
    for done, entry in enumerate(entries):
        with as_part("Running the best on all rows", done, len(entries)):
            found.append(_on_all_rows(dataset, ranking, entry))
    return tuple(sorted(found, key=lambda suggestion: -round(suggestion.merit, 9)))


def _on_all_rows(dataset: Dataset, ranking: Ranking, entry: Ranked) -> Suggestion:
    """Its merit is judged anew, since all rows may give other clusters than the sample did."""
    sample, rows, candidate = _sample(dataset), _sampled_rows(dataset), entry.candidate
    method, settings, labels = candidate.view.method, candidate.settings, candidate.labels
    fitted, sampling = None, ""
    if _is_slow_to_fit(dataset):
        fitted, labels = sample.size, labels[nearest_fitted(fitted_rows(sample.X, True), dataset.X)]
        sampling = (
            f" Fitted to a sample of {fitted:,} rows; the others join their approximate nearest "
            "neighbours in it."
        )
    elif sample is not dataset:
        settings = {**settings, **candidate.view.settings_for(dataset)}
        labels = method.run(dataset, **settings).labels
        is_kept = agreement(candidate.labels, labels[rows]) > _ALIKE
        caveat = "" if is_kept else "; all rows give other clusters"
        sampling = f" Judged on a sample of {sample.size:,} rows{caveat}."
    count, judged = int(labels.max()) + 1, verdict(dataset, labels)
    if judged.evidence == "none":
        why = f"These {count} segments are one way to divide them."
    else:
        why = _how_repeated(entry.repetition, count)
    space = f"It works on {method.space(sample, settings).description}."
    reason = f"{judged} {why} {space}{sampling}"
    merit = ranking.panel.support(labels[rows])
    return Suggestion(method.key, settings, labels, count, reason, merit, judged.evidence, fitted)


def _how_repeated(repetition: float, count: int) -> str:
    if repetition >= _REPEATED:
        return f"Other methods find the same {count} clusters."
    if repetition >= _MOSTLY_REPEATED:
        return f"Other methods mostly agree on these {count} clusters."
    return f"Other methods draw these {count} clusters differently."
