"""The automatic count, from the gaps between the graph's eigenvalues."""

import numpy as np

from peakscope.geometry.graph.dimension import is_flat
from peakscope.geometry.graph.similarity import Graph
from peakscope.geometry.graph.spectrum import rough_eigenvalues
from peakscope.geometry.search.distinct import distinct_points
from peakscope.runtime.stages import stage

# The highest automatic count, by number of rows: small data has few clusters, large data is slow.
_SURVEYS = ((2000, 35), (20_000, 72), (300_000, 48), (np.inf, 23))
_POINTS_A_CLUSTER, _FEW_VALUES, _MOST_PIECES = 4, 10, 100
_CRUMB_SHARE, _CRUMB_POINTS = 1 / 400, 5
_ZERO = 1e-12


@stage
def clearest_count(graph: Graph) -> int:
    """The count c after which the eigenvalues rise most clearly.

    Clusters in a plane or in space are parted by gaps, so their eigenvalues are near zero and a
    rise is relative: 1 − λ_c / λ_c+1, times ∛c so that of several clean cuts the finest wins. With
    more dimensions clusters touch, and the best ratio only splits off the most remote. There a
    rise is the step in √λ, times √c because later eigenvalues crowd together.
    """
    size, distinct = graph.space.size, distinct_points(graph.space).space.size
    if distinct <= _FEW_VALUES and graph.n_rows >= 2 * distinct:  # A few values, repeated.
        return distinct
    surveyed = next(most for rows, most in _SURVEYS if size <= rows)
    most = min(surveyed, max(2, size // _POINTS_A_CLUSTER), size - 2, distinct)
    if most < 2 or np.count_nonzero(graph.degree) < 3:
        return 1
    islands = int(np.sum(np.bincount(graph.island) > _CRUMB_SHARE * size + _CRUMB_POINTS))
    if islands > most:  # The gap lies beyond the survey.
        return min(islands, _MOST_PIECES)
    values = rough_eigenvalues(graph, most + 1) + _ZERO
    if values[-1] == _ZERO:  # Crumbs fill the survey.
        return max(2, islands)
    counts, last, following = np.arange(2, len(values)), values[1:-1], values[2:]
    if is_flat(graph.space):
        clarity = (1 - last / following) * np.cbrt(counts)
    else:
        clarity = (np.sqrt(following) - np.sqrt(last)) * np.sqrt(counts)
    return int(counts[clarity.argmax()])
