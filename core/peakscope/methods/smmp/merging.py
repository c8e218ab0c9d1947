"""From sub-clusters to clusters: border links, single linkage and the most stable cut."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.metric import MetricSpace
from peakscope.methods.smmp.stages import SubClusters
from peakscope.runtime.arrays import Flags, Floats, Ints
from peakscope.runtime.compiling import kernel
from peakscope.runtime.stages import stage


@dataclass(frozen=True, eq=False)
class Links:
    """`ends` is (links, 2), shortest link first; a link's message is the mean θ of its ends."""

    ends: Ints
    messages: Floats


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Single linkage of the sub-clusters.

    Attributes
    ----------
    merges : the two sub-clusters whose links make each merge.
    linkage : in SciPy's format, those merges at 1 − similarity, then the unlinked groups at 1.
    counts, stability : each number of clusters that can be chosen, falling, and the width of the
        interval of heights over which it holds.
    """

    merges: Ints
    linkage: Floats
    counts: Ints
    stability: Floats

    @property
    def most(self) -> int:
        return len(self.linkage) + 1

    @property
    def fewest(self) -> int:
        return self.most - len(self.merges)

    @property
    def most_stable(self) -> int:
        return int(self.counts[self.stability.argmax()])


@stage
def border_links(space: MetricSpace, parts: SubClusters) -> Links:
    partner = np.full(space.size, -1)
    _propose(parts.border_lists, parts.labels, partner)
    proposer = np.flatnonzero(partner >= 0)
    first, second = np.minimum(proposer, partner[proposer]), np.maximum(proposer, partner[proposer])
    # A pair proposed from both ends comes twice, and is refused the second time.
    order = np.lexsort((second, first, space.between(first, second)))
    pairs, kept = np.column_stack([first, second])[order], np.zeros(len(order), bool)
    _match(pairs, np.zeros(space.size, bool), kept)
    return Links(pairs[kept], parts.theta[pairs[kept]].mean(axis=1))


@stage
def merge_sub_clusters(parts: SubClusters, links: Links, eta: float) -> Hierarchy:
    pairs, heights = _dissimilarities(parts, links, eta)
    order, size = np.argsort(heights, kind="stable"), len(parts.peaks)
    # Pairing every sub-cluster with the first at height 1 joins whatever no link does.
    unlinked = np.column_stack([np.zeros(size, np.int64), np.arange(size)])
    pairs, heights = np.vstack([pairs[order], unlinked]), np.append(heights[order], np.ones(size))
    linkage, used = np.empty((size - 1, 4)), np.zeros(len(pairs), bool)
    _link(pairs, heights, np.arange(2 * size), np.ones(2 * size), linkage, used)
    used[len(order) :] = False
    widths = np.diff(linkage[: used.sum() + 1, 2], prepend=0) if size > 1 else np.ones(1)
    return Hierarchy(pairs[used], linkage, size - np.arange(len(widths)), widths)


def _dissimilarities(parts: SubClusters, links: Links, eta: float) -> tuple[Ints, Floats]:
    """Each linked pair of sub-clusters, and 1 − the sum of its m largest messages over m."""
    sides, size = np.sort(parts.labels[links.ends], axis=1), len(parts.peaks)
    keys = sides[:, 0] * size + sides[:, 1]
    order = np.lexsort((-links.messages, keys))
    _, starts, pair = np.unique(keys[order], return_index=True, return_inverse=True)
    pairs = sides[order[starts]]
    # The margin keeps 0.07 · 100 from being rounded up to 8.
    m = np.ceil(eta * parts.edge_counts[pairs].min(axis=1) * (1 - 1e-12))
    counted = np.arange(len(order)) - starts[pair] < m[pair]
    return pairs, np.maximum(1 - np.bincount(pair, links.messages[order] * counted) / m, 0)


@stage
def cut(hierarchy: Hierarchy, count: int) -> Ints:
    """Each sub-cluster's cluster when there are `count`, numbered by first appearance."""
    size = hierarchy.most
    root = np.arange(2 * size)
    joined = hierarchy.linkage[: size - count, :2].astype(np.int64)
    root[joined] = size + np.arange(len(joined))[:, None]
    for _ in range(size.bit_length()):
        root = root[root]
    _, first, cluster = np.unique(root[:size], return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[cluster]


@kernel()
def _propose(lists: Ints, labels: Ints, partner: Ints) -> None:
    for i in range(len(lists)):
        for place in range(lists.shape[1]):
            other = lists[i, place]
            if labels[other] != labels[i]:
                for back in range(lists.shape[1]):
                    if lists[other, back] == i:
                        partner[i] = other
                if partner[i] >= 0:
                    break


@kernel()
def _match(pairs: Ints, taken: Flags, kept: Flags) -> None:
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        if not (taken[a] or taken[b]):
            taken[a] = taken[b] = kept[pair] = True


@kernel()
def _link(
    pairs: Ints, heights: Floats, above: Ints, sizes: Floats, linkage: Floats, used: Flags
) -> None:
    """Kruskal's algorithm, with a new node for each merge."""
    merged = 0
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        while above[a] != a or above[b] != b:
            above[a], above[b] = above[above[a]], above[above[b]]
            a, b = above[a], above[b]
        if a != b:
            node = len(linkage) + 1 + merged
            above[a] = above[b] = node
            sizes[node] = sizes[a] + sizes[b]
            linkage[merged, 0], linkage[merged, 1] = min(a, b), max(a, b)
            linkage[merged, 2], linkage[merged, 3] = heights[pair], sizes[node]
            used[pair] = True
            merged += 1
