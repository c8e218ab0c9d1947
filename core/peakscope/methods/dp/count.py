"""The automatic centres: how many of the largest λ = ρ·δ are peaks of their own.

Peaks with no significant valley between them are one cluster (d'Errico, Facco, Laio & Rodriguez,
Information Sciences 560, 2021), and the eye cuts sorted λ at a wide gap. The count weighs both.
"""

import math

import numpy as np

from peakscope.data.errors import counted
from peakscope.geometry.metric import MetricSpace
from peakscope.geometry.search.neighbours import nearest_neighbours, neighbours_of
from peakscope.methods.dp.centres import Centres, assign, top_centres
from peakscope.methods.dp.stages import USUAL_PERCENT, DecisionGraph, cutoff_distance, r_for_percent
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.sampling import sampled_rows
from peakscope.runtime.stages import stage

_MOST_CLUSTERS, _POINTS_A_CLUSTER, _FEWEST_CANDIDATES = 1000, 4, 4
_FEW_VALUES = 10
_SAMPLED_POINTS, _NEIGHBOURS = 5000, 11
_LONGEST_STEP = 2  # In d_c. A longer step could cross a valley without a point in it.
_CLOSE_NEIGHBOURS = 5  # Points among each other's nearest few are joined at any length.
_LEAST_DEPTH = 0.05
_LEAST_ERROR = 0.1  # On large data chance is gone, but no real cluster is quite level.
_GAP_WEIGHT, _WIDEST_GAP = 0.5, 1.5
_ISLANDS_WEIGHT = 0.15


@stage
def automatic_centres(
    space: MetricSpace, graph: DecisionGraph, kernel: str, width: float
) -> Centres:
    """The c largest λ with the best score, but for lone rows. `width` is d_c, or k under knn.

    Each centre after the first adds the depth of the valley that parts it from those before, as
    a share of its density, less that density's standard error and a margin. The gap
    ln(λ_c / λ_c+1) counts half; the first gap a quarter, since λ_1 is large by convention.
    A count that ends with an island, where the next centre would cut through rows, earns more.
    """
    size = len(graph.place)
    if size <= _FEW_VALUES and len(graph.rho) >= 2 * size:  # A few values, repeated.
        return top_centres(graph, size)
    most = min(size - 1, max(size // _POINTS_A_CLUSTER, _FEWEST_CANDIDATES), _MOST_CLUSTERS)
    if most < 2:
        return top_centres(graph, 1)
    top = graph.ranking[: most + 1]
    peaks = graph.rho[top[:-1]]
    # Steps as short as a small d_c would crumble every cluster.
    usual = cutoff_distance(space, r_for_percent(space, USUAL_PERCENT))
    saddles, members = _splits(graph, top[:-1], math.inf if kernel == "knn" else max(width, usual))
    if kernel == "knn":  # In a plane, the square of this ρ is a density, known to 1 / √k.
        depths = 1 - (saddles / peaks) ** 2 - width**-0.5
    else:
        depths = 1 - saddles / peaks - np.maximum(peaks**-0.5, _LEAST_ERROR)
    votes = depths - _LEAST_DEPTH
    log_product = np.log(np.maximum(graph.rho[top] * graph.delta[top], np.finfo(float).tiny))
    gaps = np.minimum(-np.diff(log_product), _WIDEST_GAP)
    votes[0], gaps[0] = 0, gaps[0] / 2
    # A far outlier has a huge λ. It is no reason to stop counting, nor to go on.
    outliers = (members == 1) & (saddles == 0)
    votes[outliers] = gaps[outliers] = 0
    ends_islands = (saddles == 0) & ~outliers & np.append(saddles[1:] > 0, False)
    ends_islands[0] = False
    scores = np.cumsum(votes) + _GAP_WEIGHT * gaps + _ISLANDS_WEIGHT * ends_islands
    count = 1 + int(scores.argmax())
    if votes[:count].max() <= 0 and scores[count - 1] < 2 * scores[0]:
        count = 1  # With no significant valley at all, the first gap counts in full.
    if not (lone := int(outliers[:count].sum())):
        return top_centres(graph, count)
    note = (
        f"Not counted as a cluster: {counted(lone, 'row')} far from all others. "
        "Such a row joins the cluster of its nearest denser point."
    )
    return Centres(top[:count][~outliers[:count]], (note,))


def _splits(graph: DecisionGraph, centres: Ints, dc: float) -> tuple[Floats, Ints]:
    """For each centre as it is added, the highest pass out of its cluster, and the cluster's size.

    Passes are steps between neighbours: on large data in a sample, where steps are longer.
    """
    labels, space, rows = assign(graph, Centres(centres)), graph.distinct.space, graph.distinct.rows
    sample, sampled = _sample(space)
    among = nearest_neighbours(sampled, _NEIGHBOURS)
    first, second, length = sample, among.index, among.distance
    if sampled is not space:
        points = graph.distinct.inverse[centres]
        queries = space.points[points]
        if space.metric == "precomputed":
            queries = queries[:, sample]
        around = neighbours_of(sampled, queries, _NEIGHBOURS)
        first = np.concatenate([first, points])
        second, length = np.vstack([second, around.index]), np.vstack([length, around.distance])
    short = length <= _LONGEST_STEP * dc * math.sqrt(space.size / sampled.size)
    reach = length[:, :_CLOSE_NEIGHBOURS].max(axis=1)
    short |= length <= np.minimum(reach[:, None], reach[second])
    first, second = rows[np.repeat(first, short.sum(axis=1))], rows[sample[second[short]]]
    saddles, members = np.zeros(len(centres)), np.bincount(labels)
    height = np.minimum(graph.rho[first], graph.rho[second])
    above = labels[graph.master[centres]]
    _trace_splits(above, labels[first], labels[second], height, saddles, members)
    return saddles, members


@stage
def _sample(space: MetricSpace) -> tuple[Ints, MetricSpace]:
    points = sampled_rows(space.size, _SAMPLED_POINTS)
    return points, space if len(points) == space.size else space.subset(points)


@kernel()
def _trace_splits(
    above: Ints, first: Ints, second: Ints, height: Floats, saddles: Floats, members: Ints
) -> None:
    """`above[c]` is the cluster of centre c's master, and a step joins `first` to `second`."""
    source = np.zeros(len(above), np.int64)  # The cluster that each was split from.
    for centre in range(len(above) - 1, 0, -1):
        source[centre] = above[centre]
        while source[centre] > centre:
            source[centre] = above[source[centre]]
        members[source[centre]] += members[centre]
    for step in range(len(height)):
        earlier, later = min(first[step], second[step]), max(first[step], second[step])
        while earlier != later:
            saddles[later] = max(saddles[later], height[step])
            earlier, later = min(earlier, source[later]), max(earlier, source[later])
