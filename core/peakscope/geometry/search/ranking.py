"""Ranking points by a value, and following each to its nearest point of higher rank."""

from dataclasses import dataclass

import numpy as np

from peakscope.geometry.search.distinct import Distinct
from peakscope.geometry.search.extent import distances_from
from peakscope.geometry.search.neighbours import nearest_of_lower_rank
from peakscope.runtime.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Masters:
    """For each original row, the nearest row that ranks denser and the distance to it.

    The densest has no master (−1), and its δ is its largest distance to any point.
    """

    master: Ints
    delta: Floats


def falling_order(values: Floats) -> Ints:
    """The rows from the largest value to the smallest, ties by row number."""
    order = np.argsort(-values)  # Several times faster than a stable sort, even with the repair.
    ranked = values[order]
    steps = ranked[1:] != ranked[:-1]
    if steps.all():
        return order
    group = np.concatenate([[0], np.cumsum(steps)])
    repaired: Ints = np.sort((group << 32) + order) & 0xFFFFFFFF
    return repaired


def ranks_of(order: Ints) -> Ints:
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return rank


def find_masters(distinct: Distinct, order: Ints) -> Masters:
    """`order` lists the distinct points, densest first. A copy's master is its first twin."""
    found = nearest_of_lower_rank(distinct.space, ranks_of(order))
    master, delta = found.index[:, 0], found.distance[:, 0]
    delta[order[0]] = distances_from(distinct.space, order[0]).max()
    if len(distinct.rows) == len(distinct.inverse):
        return Masters(master, delta)
    copies = Masters(distinct.rows[distinct.inverse], np.zeros(len(distinct.inverse)))
    copies.master[distinct.rows] = distinct.original_rows(master)
    copies.delta[distinct.rows] = delta
    return copies
