"""Methods and settings that suit the data, ranked without true labels."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from peakscope.data.dataset import Dataset
from peakscope.evaluation.matching import agreement
from peakscope.evaluation.suggest.candidates import Candidate, candidates_for
from peakscope.evaluation.suggest.evidence import Evidence, evidence_for
from peakscope.geometry.search.neighbours import neighbours_of
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named
from peakscope.runtime.arrays import Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import remembering, stage

_SHOWN, _SHOWN_IF_SAMPLED = 6, 3
_RANKED_ROWS, _RANKED_WIDE_ROWS = 8000, 4000
_MANY_ROWS, _FEW_FEATURES = 30_000, 4
_ALIKE = 0.8  # The ARI from which two results count as the same.


@dataclass(frozen=True, eq=False)
class Suggestion:
    """`method_named(key).run(dataset, **settings)` gives `labels`. `merit` runs from 0 to 1.

    Where that run would take minutes, `labels` are a preview: each row has its nearest sampled
    row's, and `reason` names the sample.
    """

    key: str
    settings: Settings
    labels: Ints
    n_clusters: int
    reason: str
    merit: float


def suggest(X: ArrayLike) -> list[Any]:
    """Clusterers fitted to `X`, the most promising first. No labels and no count are needed.

    SMMP, spectral clustering and density peaks are tried at several neighbourhood sizes and
    counts. A result ranks high if the others repeat it, if it holds long while SMMP merges, and if
    the neighbour graph and the density show gaps where it cuts. Large data is ranked on a sample.

    Parameters
    ----------
    X : array-like of shape (n, d)

    Returns
    -------
    list of SMMP, Spectral or DensityPeaks
        Up to six, fitted to all rows; three for large data, and one if that has many features.
        Each also has `reason_`, a line on why it is suggested.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> X, _ = make_circles(400, noise=0.03, factor=0.4, random_state=0)
    >>> np.bincount(suggest(X)[0].labels_).tolist()
    [200, 200]
    """
    from sklearn.utils import check_array

    checked = check_array(X, dtype=np.float64, order="C", accept_sparse="csr")
    points = checked if isinstance(checked, np.ndarray) else checked.toarray()
    fitted = []
    with remembering():
        dataset = Dataset(points)
        for suggestion in suggestions(dataset)[: 1 if _is_slow_to_fit(dataset) else None]:
            kind = method_named(suggestion.key).estimator_class()
            # A data frame goes in as it is, so that the estimator learns its column names.
            estimator = kind(**suggestion.settings).fit(X if hasattr(X, "columns") else points)
            estimator.reason_ = suggestion.reason
            fitted.append(estimator)
    return fitted


def suggestions(dataset: Dataset) -> tuple[Suggestion, ...]:
    """At least one suggestion for points or distances, the best first. True labels are not read."""
    if dataset.kind == "bags":
        raise ValueError("Suggestions are for points or distances. For bags, let SMDP tune itself.")
    with remembering():
        return _suggestions(dataset)


@stage
def _suggestions(dataset: Dataset) -> tuple[Suggestion, ...]:
    wide = dataset.X.shape[1] > 50
    rows = sampled_rows(dataset.size, _RANKED_WIDE_ROWS if wide else _RANKED_ROWS)
    if len(rows) == dataset.size:
        return _ranked(dataset)[:_SHOWN]
    best = _ranked(_sample(dataset, rows))
    if _is_slow_to_fit(dataset):
        nearest = _nearest_sampled(dataset, rows)
        note = f" Judged on a sample of {len(rows):,} rows."
        return tuple(
            replace(each, labels=each.labels[nearest], reason=each.reason + note)
            for each in _cheapest_first(best)[:_SHOWN_IF_SAMPLED]
        )
    best = best[:_SHOWN_IF_SAMPLED]
    whole = []
    for done, suggestion in enumerate(best):
        with as_part("Running the best on all rows", done, len(best)):
            whole.append(_on_all_rows(dataset, rows, suggestion))
    return tuple(sorted(whole, key=lambda suggestion: -suggestion.merit))


def _is_slow_to_fit(dataset: Dataset) -> bool:
    many = dataset.size > _MANY_ROWS and dataset.X.shape[1] > _FEW_FEATURES
    return many and dataset.kind == "points"


@stage
def _nearest_sampled(dataset: Dataset, rows: Ints) -> Ints:
    return neighbours_of(metric_space(_sample(dataset, rows), {}), dataset.X, 1).index[:, 0]


def _cheapest_first(ranked: tuple[Suggestion, ...]) -> tuple[Suggestion, ...]:
    """The spectral suggestions, after the best of all if none of them repeats that one.

    With many rows and features a search for neighbours is most of the work. Spectral clustering
    needs short lists; SMMP needs far longer ones, and density peaks all pairs.
    """
    spectral = tuple(suggestion for suggestion in ranked if suggestion.key == "spectral")
    if spectral and agreement(ranked[0].labels, spectral[0].labels) > _ALIKE:
        return spectral
    return (ranked[0], *spectral)


@stage
def _sample(dataset: Dataset, rows: Ints) -> Dataset:
    X = dataset.X[np.ix_(rows, rows)] if dataset.kind == "distances" else dataset.X[rows]
    return Dataset(X, kind=dataset.kind)


@stage
def _ranked(dataset: Dataset) -> tuple[Suggestion, ...]:
    """The best settings for each method and count."""
    if not (candidates := candidates_for(dataset)):
        labels = method_named("dp").run(dataset, n_clusters=1).labels
        return (Suggestion("dp", {"n_clusters": 1}, labels, 1, "No method finds two clusters.", 0),)
    judged = map(_suggestion, candidates, evidence_for(dataset, candidates))
    best: dict[tuple[str, int], Suggestion] = {}
    # Rounding keeps equal results in their order, which has the default settings first.
    for suggestion in sorted(judged, key=lambda suggestion: -round(suggestion.merit, 9)):
        best.setdefault((suggestion.key, suggestion.n_clusters), suggestion)
    return tuple(best.values())


def _suggestion(candidate: Candidate, evidence: Evidence) -> Suggestion:
    view, count = candidate.view, candidate.count
    settings = {**view.settings, "n_clusters": count}
    reason = _reason(evidence, count)
    return Suggestion(view.key, settings, candidate.labels, count, reason, evidence.merit)


def _on_all_rows(dataset: Dataset, rows: Ints, on_sample: Suggestion) -> Suggestion:
    """Its merit falls by as much as the whole data's clusters differ from the sample's."""
    settings = dict(on_sample.settings)
    if on_sample.key == "smmp" and "k" in settings:  # SMMP's own k grows as √n.
        settings["k"] = round(settings["k"] * math.sqrt(dataset.size / len(rows)))
    labels = method_named(on_sample.key).run(dataset, **settings).labels
    kept = max(0.0, agreement(on_sample.labels, labels[rows]))
    caveat = "" if kept > _ALIKE else "; all rows give other clusters"
    return replace(
        on_sample,
        settings=settings,
        labels=labels,
        n_clusters=int(labels.max()) + 1,
        reason=f"{on_sample.reason} Judged on a sample of {len(rows):,} rows{caveat}.",
        merit=on_sample.merit * kept,
    )


def _reason(evidence: Evidence, count: int) -> str:
    repeated = _wording(
        evidence.agreement,
        (0.9, f"Other methods and settings find the same {count} clusters"),
        (0.6, f"Other methods and settings mostly agree on these {count} clusters"),
        (-math.inf, f"Other methods and settings disagree about these {count} clusters"),
    )
    parted = _wording(
        evidence.valley,
        (0.7, "clear gaps lie between them"),
        (0.2, "the data thins out between them"),
        (-math.inf, "they touch with hardly a gap"),
    )
    stands_out = max(evidence.lifetime, evidence.eigengap) > 0.35
    return f"{repeated}; {parted}{', and this count stands out' * stands_out}."


def _wording(value: float, *steps: tuple[float, str]) -> str:
    return next(words for least, words in steps if value >= least)
