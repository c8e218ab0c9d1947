"""Whether a symmetric matrix holds similarities, and the distances that they give."""

import numpy as np

from peakscope.data.errors import AmbiguousError
from peakscope.runtime.arrays import Floats

_SAMPLE_ITEMS, _FEWEST_ITEMS = 64, 6
# Squared and cosine distances are at most twice any way round. Beyond this, they are no distances.
_DETOUR = 3
_SOME_PAIRS = 0.1


def guessed_kind(matrix: Floats) -> str:
    """Similarities if each item is most like itself, or if zeros mean "no link"."""
    diagonal = matrix.diagonal()
    if diagonal.min() > 0 and (diagonal >= matrix.max(axis=1)).all():
        return "similarities"
    if diagonal.any() or matrix.min() < 0 or len(matrix) < _FEWEST_ITEMS:
        return "distances"
    items = np.unique(np.linspace(0, len(matrix) - 1, _SAMPLE_ITEMS).astype(int))
    rows = matrix[items]
    direct, way_round = rows[:, items], np.array([(row + rows).min(axis=1) for row in rows])
    # Two items at distance 0 would have the same distances to all others.
    apart = np.array([np.abs(row - rows).max(axis=1) for row in rows]) > matrix.max() / _DETOUR
    if np.mean(apart & (direct == 0)) > _SOME_PAIRS:
        return "similarities"
    if np.mean(direct > _DETOUR * way_round) > _SOME_PAIRS and matrix.max() <= 1:
        problem = "The matrix may hold distances (large is far) or similarities (large is near)."
        raise AmbiguousError(problem, "kind", ("similarities", "distances", "points"))
    return "distances"


def distances_from(similarities: Floats) -> tuple[Floats, str]:
    """The distances, and a note on how they were made."""
    own = similarities.diagonal()
    if own.any():
        distances = np.maximum((own[:, None] + own) / 2 - similarities, 0)
        return distances, "A distance is an item's similarity to itself less that to the other."
    # A graph says nothing of most pairs, so items are compared by whom they are linked to.
    links = similarities + np.diag(similarities.max(axis=1))
    products = links @ links.T
    squares = products.diagonal()
    distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))
    return distances, "It is read as a graph: items are near if they have the same neighbours."
