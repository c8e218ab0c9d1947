import tracemalloc

import numpy as np
import pytest

from peakscope import bag_distances, load
from peakscope.geometry import bags as geometry
from peakscope.geometry.bags import BAG_DISTANCES, distances_between
from peakscope.methods.smdp.stages import as_bags
from peakscope.runtime.progress import watching
from tests.reference.smdp import bag_matrix, random_bags


def awkward(name):
    bags, _ = random_bags(24)
    return {
        "plain": bags,
        "far origin": [bag + 1e9 for bag in bags],
        "far outlier": [np.full((1, 4), 1e12), *bags],
        "shared instances": [np.vstack([bag, bags[0][:1], bags[1] + 1e-9]) for bag in bags],
        "all equal": [np.full((size, 3), 0.1) for size in (1, 2, 4)],
        "one feature": [bag[:, :1] for bag in bags],
        "one bag": bags[:1],
        "large bags": [np.vstack(bags), *bags[:3], np.vstack(bags[5:]) * 1.5],
    }[name]


@pytest.mark.parametrize("distance", BAG_DISTANCES)
@pytest.mark.parametrize(
    "name",
    [
        *("plain", "far origin", "far outlier", "shared instances"),
        *("all equal", "one feature", "one bag", "large bags"),
    ],
)
def test_distances_equal_the_reference(monkeypatch, name, distance):
    monkeypatch.setattr(geometry, "_TILE", 13)
    monkeypatch.setattr(geometry, "_PAIRS_IN_A_PIECE", 500)
    bags = awkward(name)
    found, expected = bag_distances(bags, distance), bag_matrix(bags, bags, distance)
    np.testing.assert_allclose(found, expected, rtol=1e-11)
    np.testing.assert_array_equal(found, found.T)
    across = distances_between(as_bags(bags[-2:]), as_bags(bags), distance)
    np.testing.assert_allclose(across, expected[-2:], rtol=1e-11)


def test_equal_bags_get_equal_rows():
    bags, _ = random_bags(150, width=37)
    found = bag_distances(bags + bags)
    np.testing.assert_array_equal(found[:150], found[150:])


@pytest.mark.parametrize("name", ["elephant+_ave", "elephant+_sim", "musk1+_ave", "musk2+_ave"])
def test_distances_equal_the_published_matrices(public_data, name):
    source, short = name.split("_")
    bags = load(public_data / "bags" / f"{source}.mat").bags
    found = bag_distances(bags, {"ave": "average", "sim": "virtual"}[short])
    expected = np.load(public_data / "bags" / f"b2b_{name}.npz")["dis"]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-13)


def test_two_huge_bags_take_little_memory_and_report_progress():
    bags, reports = list(np.random.default_rng(0).normal(size=(2, 8000, 2))), []
    bag_distances(random_bags()[0])  # Compiling would count too.
    tracemalloc.start()
    with watching(lambda *report: reports.append(report)):
        bag_distances(bags)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2 * 8 / 10
    assert len(reports) > 20


@pytest.mark.parametrize(
    ("bags", "message"),
    [
        ([], "no bags"),
        ([[[1, 2]], np.empty((0, 2))], "Bag 1 .* has shape"),
        ([[[1, 2]], [[1, 2, 3]]], "Bag 1 has 3 features"),
        ([[[1, 2], [3]]], "Bag 0 .* is not a table"),
        ([[["a", "b"]]], "Bag 0 .* is not a table"),
        ([[[1, np.nan]]], "missing or infinite"),
    ],
)
def test_bad_bags_are_named(bags, message):
    with pytest.raises(ValueError, match=message):
        bag_distances(bags)


def test_an_unknown_distance_names_the_known_ones():
    with pytest.raises(ValueError, match="one of average, maximum, minimum, virtual"):
        bag_distances([[[1]]], "median")
