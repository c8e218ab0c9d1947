"""How good a result is: against the true labels where there are some, and by its shape."""

from dataclasses import dataclass, replace

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.evaluation.matching import adjusted_rand, best_matching
from peakscope.evaluation.truth import Confusion, Marking, confusion_in, marking_of, mistakes_in
from peakscope.geometry.silhouette import silhouette_rows, silhouette_widths
from peakscope.methods.contract import Result
from peakscope.methods.metric_space import metric_space
from peakscope.runtime.arrays import Flags, Ints
from peakscope.runtime.progress import report
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

CROSS_VALIDATED = "Accuracy (%)"
MEANINGS = {
    "ARI": "Adjusted Rand index: how often pairs of rows are grouped as the true labels group "
    "them. 1 is perfect and 0 is chance.",
    "AMI": "Adjusted mutual information: how much the clusters tell about the true labels. "
    "1 is perfect and 0 is chance.",
    "NMI": "Normalised mutual information, from 0 to 1. Unlike AMI, it rises with the number of "
    "clusters even by chance.",
    "FMI": "Fowlkes–Mallows index: the geometric mean of precision and recall over pairs of rows, "
    "from 0 to 1.",
    "Matched accuracy": "The share of rows that are right when clusters are paired with classes, "
    "one to one, in the best way.",
    "Accuracy": "The share of the rows with a hidden label that got the right class. A row that "
    "no label reached counts as wrong.",
    CROSS_VALIDATED: "The percentage of held-out bags that got the right class: the mean and "
    "deviation over the repeats of cross-validation.",
    "Silhouette": "How much nearer rows are to their own cluster than to the next, from −1 to 1. "
    "It reads no true labels, and favours round clusters.",
    "Davies–Bouldin": "The spread of clusters relative to the distance between them. Lower is "
    "better. It reads no true labels, and favours round clusters.",
    "Calinski–Harabasz": "The variance between clusters relative to that within them. It reads "
    "no true labels, and favours round clusters.",
}
SHAPE_SCORES = ("Silhouette", "Davies–Bouldin", "Calinski–Harabasz")
LOWER_IS_BETTER = ("Davies–Bouldin",)

# scikit-learn's AMI, Davies–Bouldin and Calinski–Harabasz take time in proportion to
# rows × clusters. Past these products, about a second's work, they get a sample.
_AMI_WORK, _SHAPE_WORK, _FEWEST_SAMPLED = 10**7, 2 * 10**8, 3000
_SHAPE_CELLS = 2**23  # scikit-learn's scores cannot be stopped, and a slider would wait for them.


@dataclass(frozen=True)
class Score:
    """`note` qualifies the value ("sampled"); `meaning` is a tooltip."""

    name: str
    value: float
    deviation: float | None = None
    note: str = ""
    meaning: str = ""

    @property
    def reads_labels(self) -> bool:
        """Whether a setting chosen by this score was chosen by looking at the true labels."""
        return self.name not in SHAPE_SCORES

    @property
    def text(self) -> str:
        if self.deviation is not None:
            return f"{self.value:.1f} ± {self.deviation:.1f}"
        return f"{self.value:,.0f}" if abs(self.value) >= 1000 else f"{self.value:z.3f}"


def headline(dataset: Dataset, result: Result) -> Score | None:
    """The one score that is cheap enough to follow a slider, or None where none is defined."""
    if dataset.kind == "bags":
        if (validation := result.cross_validation()) is None:
            return None
        return replace(_score(CROSS_VALIDATED, validation.mean), deviation=float(validation.std))
    if marking := marking_of(dataset, result):
        return _noting_noise(_main_score(marking), result)
    return _silhouette_score(dataset, result.labels)


def all_scores(dataset: Dataset, result: Result) -> tuple[Score, ...]:
    """Every score that is defined for this result, the headline first."""
    scores = [headline(dataset, result)]
    if dataset.kind != "bags":
        if marking := marking_of(dataset, result):
            scores += [_noting_noise(score, result) for score in _label_scores(marking)]
            scores.append(_silhouette_score(dataset, result.labels))
        if dataset.kind == "points":
            scores += _centroid_scores(dataset, result.labels)
    return tuple(score for score in scores if score)


def mistakes(dataset: Dataset, result: Result) -> Flags | None:
    """Flag the items in the wrong class, or in a cluster that is not their class's best match."""
    marking = marking_of(dataset, result)
    return mistakes_in(marking) if marking else None


def confusion(dataset: Dataset, result: Result) -> Confusion | None:
    """Classes against clusters. Past 60 of either, the smallest are pooled as "others"."""
    marking = marking_of(dataset, result)
    return confusion_in(marking, dataset.class_names, result.class_names) if marking else None


def _score(name: str, value: float, note: str = "") -> Score:
    return Score(name, float(value), None, note, MEANINGS[name])


def _noting_noise(score: Score, result: Result) -> Score:
    if result.class_names or result.labels.min() >= 0:
        return score
    return replace(score, note=", ".join(filter(None, (score.note, "noise as one group"))))


@stage
def _main_score(marking: Marking) -> Score:
    table = marking.table
    if marking.classifies:
        right = table.counts[table.first == table.second].sum()
        return _score("Accuracy", right / table.counts.sum())
    return _score("ARI", adjusted_rand(table))


@stage
def _label_scores(marking: Marking) -> tuple[Score, ...]:
    report("Scoring", 0)
    from sklearn import metrics

    table = marking.table
    truth, found = np.repeat(table.first, table.counts), np.repeat(table.second, table.counts)
    groups = min(len(np.unique(table.first)), len(np.unique(table.second)))
    rows = sampled_rows(len(truth), max(_AMI_WORK // groups, _FEWEST_SAMPLED))
    scores = [_score("ARI", adjusted_rand(table))] if marking.classifies else []
    adjusted = metrics.adjusted_mutual_info_score(truth[rows], found[rows])
    scores.append(_score("AMI", adjusted, "sampled" if len(rows) < len(truth) else ""))
    report("Scoring", 0.3)
    scores.append(_score("NMI", metrics.normalized_mutual_info_score(truth, found)))
    scores.append(_score("FMI", metrics.fowlkes_mallows_score(truth, found)))
    if not marking.classifies:
        scores.append(_score("Matched accuracy", best_matching(table).counts.sum() / len(truth)))
    return tuple(scores)


@stage
def _silhouette_score(dataset: Dataset, labels: Ints) -> Score | None:
    space = metric_space(dataset, {})
    if (measured := silhouette_widths(space, labels)) is None:
        return None
    sampled = len(silhouette_rows(space)) < dataset.size
    return _score("Silhouette", measured[1].mean(), _shape_note(labels, sampled))


@stage
def _centroid_scores(dataset: Dataset, labels: Ints) -> tuple[Score, ...]:
    report("Scoring", 0.6)
    from sklearn import metrics

    clustered = np.flatnonzero(labels >= 0)
    count = max(1, int(np.count_nonzero(np.bincount(labels[clustered]))))
    affordable = _SHAPE_WORK // count if count <= _FEWEST_SAMPLED else _FEWEST_SAMPLED
    affordable = min(affordable, max(_SHAPE_CELLS // dataset.X.shape[1], _FEWEST_SAMPLED))
    rows = clustered[sampled_rows(len(clustered), affordable)]
    found = labels[rows]
    if not 1 < len(np.unique(found)) < len(rows):
        return ()
    # scikit-learn loses the digits of points far from the origin, and takes tiny spreads for 0.
    points = dataset.X[rows]
    points -= points.mean(axis=0)
    if not (spread := max(points.max(), -points.min())):
        return ()
    points *= 1e3 / spread
    note = _shape_note(labels, len(rows) < len(clustered))
    return (
        _score("Davies–Bouldin", metrics.davies_bouldin_score(points, found), note),
        _score("Calinski–Harabasz", metrics.calinski_harabasz_score(points, found), note),
    )


def _shape_note(labels: Ints, sampled: bool) -> str:
    remarks = ["sampled"] if sampled else []
    if labels.min() < 0:
        remarks.append("clustered rows only")
    return ", ".join(remarks)
