"""The clusterings that `suggest` chooses among: a few views of the data, each at many counts."""

from dataclasses import dataclass, field
from typing import Any

from peakscope.data.dataset import Dataset
from peakscope.evaluation.suggest.separation import modularity
from peakscope.evaluation.suggest.usefulness import MOST_SEGMENTS
from peakscope.geometry.graph.edges import USUAL_K, neighbour_lists
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.distinct import distinct_points
from peakscope.methods.contract import Method
from peakscope.methods.metric_space import metric_space
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named
from peakscope.methods.spaces import EMBEDDING, FEATURES, automatic_space, in_space
from peakscope.runtime.arrays import Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.stages import stage

_TASK = "Trying methods and settings"
_PROPOSALS_A_VIEW = 2
_ROWS_A_CLUSTER = 5
_LEAST_K = 4
_ROWS_A_NEIGHBOUR = 8
_QUICK_ROWS = 2000
_PARTS = 4  # Proposing counts is about one of this many parts of the work.


@dataclass(frozen=True, eq=False)
class View:
    """A method with its settings, but for the count.

    Attributes
    ----------
    embedded : it works on the embedding; else on the features, or on many features' components.
    k_factor : its neighbourhood, as a multiple of the k that the method would choose.
    proposes : whether the counts that stand out to it are put to all the views.
    """

    key: str
    embedded: bool = False
    k_factor: float = 1
    proposes: bool = True
    fixed: Settings = field(default_factory=dict)

    @property
    def method(self) -> Method[Any]:
        return method_named(self.key)

    def settings_for(self, dataset: Dataset) -> dict[str, Any]:
        settings = dict(self.fixed)
        if (space := EMBEDDING if self.embedded else plain_space(dataset)) != FEATURES:
            settings["space"] = space
        if self.k_factor != 1:
            usual = self.method.run(dataset, n_clusters=2, **settings).chosen["k"]
            settings["k"] = max(_LEAST_K, round(usual * self.k_factor))
        return settings


@dataclass(frozen=True, eq=False)
class Candidates:
    """Every view is asked for each of `counts`, and for those that the views propose."""

    views: tuple[View, ...]
    counts: tuple[int, ...]


K_MEANS = View("kmeans", proposes=False, fixed={"n_init": 2})
# The paper's cut-off keeps the fine peaks, among which the merit can then choose.
EMBEDDED_PEAKS = View("dp", embedded=True, fixed={"dc_percent": 2.0})
# With few features clusters have any shape, and the neighbourhood's size decides what is found.
SHAPES = Candidates(
    views=(
        View("smmp"),
        View("spectral"),
        *(View("spectral", k_factor=factor) for factor in (0.5, 2)),
        *(View("smmp", k_factor=factor) for factor in (0.6, 1.5, 2)),
    ),
    counts=tuple(range(2, 9)),
)
# With many they are mostly compact, and what methods of different kinds agree on is the guide.
CLOUDS = Candidates(
    views=(View("spectral", proposes=False), K_MEANS, View("smmp"), EMBEDDED_PEAKS),
    counts=(*range(2, 17), 18, 20, 23, 26, 30, 34, 40, 46, 56, 70),
)
DISTANCES = Candidates(
    views=(View("spectral"), View("spectral", k_factor=0.5), View("dp"), EMBEDDED_PEAKS),
    counts=tuple(range(2, 13)),
)


@dataclass(frozen=True, eq=False)
class Candidate:
    """`clarity`, from 0 to 1, is how far `count` stands out to the view."""

    view: View
    settings: Settings
    count: int
    labels: Ints
    clarity: float
    modularity: float


def plain_space(dataset: Dataset) -> str:
    """The features, or their principal components if they are many."""
    return automatic_space(dataset, "coordinates")


def plain_points(dataset: Dataset) -> MetricSpace:
    """Where candidates are measured: never on the embedding, which exaggerates every gap."""
    return metric_space(in_space(dataset, plain_space(dataset)), {})


@stage
def candidates_for(dataset: Dataset, trials: Candidates) -> tuple[Candidate, ...]:
    """Candidates of two clusters or more; none if no method can find two."""
    distinct = distinct_points(metric_space(dataset, {})).space.size
    most = min(distinct, max(2, dataset.size // _ROWS_A_CLUSTER))
    proposed: set[int] = set()
    for done, view in enumerate(trials.views):
        with as_part(_TASK, done, _PARTS * len(trials.views)):
            proposed.update(_proposals(dataset, view) if view.proposes else ())
    counts = sorted(count for count in proposed.union(trials.counts) if 2 <= count <= most)
    found: list[Candidate] = []
    before = len(counts) // (_PARTS - 1) + 1
    for done, count in enumerate(counts):
        if count in proposed or not _is_far_too_many(dataset, count, found):
            with as_part(_TASK, before + done, before + len(counts)):
                found += filter(None, (_candidate(dataset, view, count) for view in trials.views))
    return tuple(found)


def _candidate(dataset: Dataset, view: View, count: int) -> Candidate | None:
    settings = {**view.settings_for(dataset), "n_clusters": count}
    result = view.method.run(dataset, **settings)
    if result.labels.max() + 1 != count:
        return None
    k = max(1, min(USUAL_K, dataset.size // _ROWS_A_NEIGHBOUR))
    cohesion = modularity(neighbour_lists(plain_points(dataset), k).index[:, :k], result.labels)
    clarity = result.count_clarity().get(count, 0.0)
    return Candidate(view, settings, count, result.labels, clarity, cohesion)


def _is_far_too_many(dataset: Dataset, count: int, found: list[Candidate]) -> bool:
    """Modularity errs towards many clusters, so slow trials end at twice the count of its peak."""
    if dataset.size <= _QUICK_ROWS or count <= MOST_SEGMENTS or not found:
        return False
    return count > 2 * max(found, key=lambda each: each.modularity).count


def _proposals(dataset: Dataset, view: View) -> list[int]:
    result = view.method.run(dataset, **view.settings_for(dataset))
    clarity = result.count_clarity()
    clearest = sorted(clarity, key=lambda count: -clarity[count])[:_PROPOSALS_A_VIEW]
    return [int(result.labels.max()) + 1, *clearest]
