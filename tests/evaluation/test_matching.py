import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from peakscope.evaluation.matching import agreement, best_matching, changed, keep_colours, overlaps


def labelings(seed):
    random = np.random.default_rng(seed)
    size = random.integers(1, 200)
    first = random.integers(0, random.integers(1, 40), size)
    noise = random.integers(0, random.integers(1, 40), size)
    return first, np.where(random.random(size) < random.random(), first * 2, noise)


def test_agreement_and_matching_equal_the_libraries():
    for seed in range(200):
        first, second = labelings(seed)
        assert agreement(first, second - 1) == pytest.approx(adjusted_rand_score(first, second))
        table = contingency_matrix(first, second)
        matching = best_matching(overlaps(first, second))
        assert matching.counts.sum() == table[linear_sum_assignment(table, maximize=True)].sum()
        assert len(set(matching.first)) == len(set(matching.second)) == len(matching.counts)


def test_a_cluster_for_every_row_needs_no_square_table():
    first = np.arange(200_000)
    second = np.random.default_rng(0).permutation(first)
    assert best_matching(overlaps(first, second)).counts.sum() == len(first)
    assert agreement(first, second) == 1


def test_narrow_integers_do_not_overflow():
    labels = np.arange(256, dtype=np.uint8).repeat(2)
    assert keep_colours(labels, labels.astype(np.int32)).tolist() == list(range(256))


def test_colours_follow_the_points_and_new_clusters_take_the_lowest_free_slots():
    previous = np.array([4] * 5 + [0] * 3 + [2] * 2 + [-1])
    labels = np.array([1, 1, 1, 0, 0, 2, 2, 2, 2, 2, 3])
    assert keep_colours(previous, labels).tolist() == [1, 4, 0, 2]


def test_colours_start_afresh_without_a_comparable_picture():
    labels = np.array([0, 1, 2, -1])
    assert keep_colours(None, labels).tolist() == [0, 1, 2]
    assert keep_colours(np.array([5, 5]), labels).tolist() == [0, 1, 2]
    assert keep_colours(labels, np.full(4, -1)).tolist() == []


def test_no_two_clusters_share_a_colour():
    for seed in range(100):
        slots = keep_colours(*labelings(seed))
        assert len(set(slots)) == len(slots)
        assert slots.min() >= 0


def test_changed_ignores_renumbering_unless_labels_are_classes():
    before = np.array([0, 0, 0, 1, 1, 1, -1, -1, 1])
    after = np.array([1, 1, 2, 0, 0, 0, -1, 3, -1])
    assert np.flatnonzero(changed(before, after)).tolist() == [2, 7, 8]
    assert np.flatnonzero(~changed(before, after, same_names=True)).tolist() == [6]
    with pytest.raises(ValueError, match="cannot be compared"):
        changed(before, after[1:])


def test_what_follows_a_slider_imports_nothing_slow():
    script = """
import sys, numpy as np
from peakscope.data.dataset import Dataset
from peakscope.evaluation import matching, scores
from peakscope.methods.contract import Result
labels = np.arange(10) % 2
matching.keep_colours(labels, labels)
for y in (labels, None):
    assert scores.headline(Dataset(np.eye(10), y), Result(labels=labels))
assert not {"sklearn", "scipy.optimize", "scipy.stats"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
