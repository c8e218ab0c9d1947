import json

import numpy as np
import pytest

from peakscope.evaluation.edits import Edits, apply_edits

LABELS = np.repeat([0, 1, 2, -1], [100, 60, 40, 5])


def test_a_name_follows_its_cluster_when_numbers_and_borders_change():
    edits = Edits().renamed(LABELS, 1, "  big   spenders ").renamed(LABELS, 2, "new")
    assert apply_edits(LABELS, edits).names == ("", "big spenders", "new")
    later = np.repeat([2, 0, 1], [110, 55, 40])
    assert apply_edits(later, edits).names == ("big spenders", "new", "")
    assert apply_edits(np.zeros(205, int), edits).names == ("big spenders + new",)
    assert apply_edits(LABELS, edits.renamed(LABELS, 1, "")).title(1) == "Cluster 1"
    assert not apply_edits(LABELS, edits).remark


def test_merging_and_moving_are_counted_as_by_hand():
    edits = Edits().merged(LABELS, [0, 1])
    merged = apply_edits(LABELS, edits)
    assert np.bincount(merged.labels + 1).tolist() == [5, 160, 40]
    assert (merged.origins.tolist(), merged.remark) == ([0, 2], "edited by hand: 60 rows moved")
    moved = apply_edits(LABELS, edits.moved(merged.labels, np.arange(200, 205), 1))
    assert np.bincount(moved.labels).tolist() == [160, 45]


def test_a_name_stays_with_what_is_left_of_its_cluster():
    edits = Edits().renamed(LABELS, 0, "fours").moved(LABELS, np.arange(90), None)
    edited = apply_edits(LABELS, edits)
    assert (edited.names, edited.labels[0]) == (("fours", "", "", ""), 3)


def test_a_kept_split_replaces_its_cluster():
    edits = Edits().split(LABELS, np.arange(100, 160), np.repeat([0, 1], 30))
    assert np.bincount(apply_edits(LABELS, edits).labels + 1).tolist() == [5, 100, 30, 40, 30]


@pytest.mark.parametrize("seed", range(10))
def test_any_edits_do_what_they_say_and_survive_json(seed):
    random, edits = np.random.default_rng(seed), Edits()
    for _ in range(8):
        shown = apply_edits(LABELS, edits).labels
        first, second = random.integers(shown.max() + 1, size=2).tolist()
        rows, expected = np.unique(random.integers(205, size=30)), shown.copy()
        if random.random() < 0.4:
            edits = edits.merged(shown, [first, second]).renamed(shown, first, "a")
            expected[shown == second] = first
        else:
            into = first if random.random() < 0.5 else None
            edits = edits.moved(shown, rows, into)
            expected[rows] = 999 if into is None else into
        found = apply_edits(LABELS, edits).labels
        assert ((found[:, None] == found) == (expected[:, None] == expected)).all()
    assert Edits.from_fields(json.loads(json.dumps(edits.to_fields()))) == edits


def test_edits_for_other_data_are_refused():
    with pytest.raises(ValueError, match="does not have"):
        apply_edits(LABELS[:50], Edits().merged(LABELS, [1, 2]))


def test_the_largest_part_of_a_split_keeps_the_number_and_the_name():
    named, parts = Edits().renamed(LABELS, 1, "shoes"), np.repeat([0, 1, 2], [15, 40, 5])
    edited = apply_edits(LABELS, named.split(LABELS, np.arange(100, 160), parts, ["boots", "", ""]))
    assert edited.names == ("", "shoes", "", "", "boots")
    assert edited.labels[[100, 120, 159]].tolist() == [4, 1, 3]
