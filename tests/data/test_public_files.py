import numpy as np
import pytest

from peakscope import load
from peakscope.data.errors import AmbiguousError

pytestmark = pytest.mark.usefixtures("no_child")

# File: rows (instances, for bags), features, and the classes' sizes or their number.
READINGS = {
    "bags/elephant+.mat": (1391, 230, {-1: 100, 1: 100}),
    "bags/elephant_100x100_matlab.mat": (1391, 230, {-1: 100, 1: 100}),
    "bags/musk1+.mat": (476, 166, {0: 45, 1: 47}),
    "bags/musk1.csv": (476, 166, {0: 45, 1: 47}),
    "bags/musk1.data": (476, 166, {0: 45, 1: 47}),
    "bags/musk1_relational.arff": (476, 166, {0: 45, 1: 47}),
    "bags/musk2+.mat": (6598, 166, {0: 63, 1: 39}),
    "bags/tiger_Nx3cell.mat": (1220, 230, {0: 100, 1: 100}),
    "files/Aggregation.txt": (788, 2, 7),
    "files/Radar signal.mat": (350, 34, 3),
    "files/Radar signal.xlsx": (350, 34, 3),
    "files/breast-cancer-wisconsin.data": (699, 9, {2: 458, 4: 241}),
    "files/car_data.csv": (31, 4, 0),
    "files/dermatology.arff": (366, 34, 6),
    "files/fig2_panelB.dat": (4000, 2, 0),
    "files/frey_rawface.mat": (1965, 560, 0),
    "files/iris.data": (150, 4, 3),
    "files/iris.mat": (150, 4, 3),
    "files/s1.txt": (5000, 2, 0),
    "files/seeds_dataset.txt": (210, 7, 3),
    "files/twomoon.mat": (180, 2, 2),
    "files/unbalance.mat": (6500, 2, 8),
    "files/wine.data": (178, 13, 3),
    "large/USPS.mat": (11000, 256, 10),
    "large/optdigits.data": (5620, 64, 10),
    "smmp/A3.mat": (7500, 2, 50),
    "smmp/D1.mat": (87, 2, 3),
}
SCALINGS = {
    "files/car_data.csv": "balanced",
    "files/dermatology.arff": "balanced",
    "files/seeds_dataset.txt": "standard",
    "files/wine.data": "standard",
}


@pytest.mark.parametrize("name", READINGS)
def test_public_files_load_with_no_options(public_data, name):
    rows, features, classes = READINGS[name]
    data = load(public_data / name)
    assert data.X.shape == (rows, features)
    assert data.kind == ("bags" if name.startswith("bags") else "points")
    assert data.resolved.scaling == SCALINGS.get(name, "none")
    if isinstance(classes, dict):
        assert dict(zip(*np.unique(data.y, return_counts=True), strict=True)) == classes
    else:
        assert len(data.class_names) == classes


def test_a_distance_matrix(public_data):
    data = load(public_data / "bags/b2b_musk1+_ave.npz")
    assert (data.kind, data.size) == ("distances", 92)


def test_twelve_data_sets_in_one_file(public_data):
    with pytest.raises(AmbiguousError) as caught:
        load(public_data / "files/Half moons.mat")
    assert len(caught.value.options) == 12
    data = load(public_data / "files/Half moons.mat", variable="noises.moon_1")
    assert (data.X.shape, len(data.class_names)) == ((1500, 2), 2)


def test_the_suite_with_its_label_files(public_data):
    files = [*public_data.glob("suite/*.data.gz"), public_data / "large/worms_2.data.gz"]
    assert len(files) == 33
    for file in files:
        labels = str(file).replace(".data.gz", ".labels0.gz")
        data = load(file, labels=labels, missing_label=0, scaling="none")
        assert np.array_equal(data.X, np.loadtxt(file)), file.name
        assert np.array_equal(np.nan_to_num(data.y), np.loadtxt(labels)), file.name
        assert "0" not in data.class_names
