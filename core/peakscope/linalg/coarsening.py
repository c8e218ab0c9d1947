"""A smaller graph with nearly the same smooth eigenvectors, to start the search from."""

from typing import Any

import numpy as np

from peakscope.linalg.sparse import Sparse, pattern_of, sparse_of
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.compiling import kernel

# A row's *share* in a link is the link's weight over the row's degree. The row may be merged along
# a link whose share is at least this part of its largest share, and is not negligible.
_STRONG_PART, _NEGLIGIBLE_SHARE = 0.4, 0.01


def coarsen(matrix: Sparse, degree: Floats) -> tuple[Sparse, Floats, Any]:
    """Merge strongly linked rows: Pᵀ S P, its degrees, and P, whose columns are orthonormal."""
    from scipy.sparse import csr_array

    size, root = matrix.pattern.size, np.sqrt(degree)
    group = np.full(size, -1)
    count = _group(matrix.pattern.start, matrix.pattern.index, matrix.value, root, group)
    merged = np.bincount(group, degree).astype(np.float64)
    share = root / np.sqrt(merged)[group]
    lift = csr_array((share, group.astype(np.int32), np.arange(size + 1, dtype=np.int32)))
    # S P is S with its columns scaled and renumbered. The next product adds up the repeats.
    links, column = matrix.to_scipy(), matrix.pattern.index
    halfway = (matrix.value * share.take(column), lift.indices.take(column), links.indptr)
    small = lift.T.tocsr() @ csr_array(halfway, (size, count))
    small = (small + small.T) / 2  # Underflow may have dropped one of a pair of entries.
    start, index = small.indptr.astype(np.int64), small.indices.astype(np.int32)
    pattern = pattern_of(start, index)
    coarse = sparse_of(pattern, start, index, small.data, np.ones(count))
    return coarse, merged[pattern.order], lift[:, pattern.order]


@kernel()
def _group(start: Ints, index: Ints, value: Floats, root: Floats, group: Ints) -> int:
    """Fill in each row's group, and count the groups.

    A row without a group starts one, with those ungrouped neighbours that are strongly linked to
    it. If there are none, it joins the neighbour to which it is most strongly linked.
    """
    strongest, partner = np.zeros(len(group)), np.zeros(len(group), np.int64)
    for row in range(len(group)):
        for entry in range(start[row], start[row + 1]):
            share = value[entry] * root[index[entry]] / root[row]
            if index[entry] != row and share > strongest[row]:
                strongest[row], partner[row] = share, index[entry]
    count = 0
    for row in range(len(group)):
        if group[row] >= 0:
            continue
        group[row], gathered = count, False
        for entry in range(start[row], start[row + 1]):
            other = index[entry]
            share = value[entry] * root[row] / root[other]
            if group[other] < 0 and share > max(_STRONG_PART * strongest[other], _NEGLIGIBLE_SHARE):
                group[other], gathered = count, True
        # A row with only negligible links has an eigenvector to itself, so it stays alone.
        if not gathered and strongest[row] > _NEGLIGIBLE_SHARE:
            if group[partner[row]] >= 0:
                group[row] = group[partner[row]]
                continue
            group[partner[row]] = count
        count += 1
    return count
