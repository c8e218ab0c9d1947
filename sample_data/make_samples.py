"""Write every sample as CSV and .mat, beside this script or into the folder given."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat
from sklearn.datasets import load_digits, load_iris

from peakscope.data.shapes import SHAPES, planted_genes

# Size, noise and seed.
SHAPE_RECIPES = {
    "peaks": (1500, 0.3, 0),
    "moons": (600, 0.3, 0),
    "rings": (900, 0.25, 0),
    "spirals": (900, 0.2, 0),
    "rays": (600, 0.3, 0),
    "overlapping": (900, 0.3, 0),
    "crossing": (600, 0.25, 0),
    "checkerboard": (1000, 0.1, 0),
    "many_blobs": (1500, 0.25, 0),
}
GENE_RECIPE = (300, 0.5, 0)
PIXELS = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]


def points(X, y=None, columns=("x", "y", "z"), label="label"):
    table = pd.DataFrame(np.round(X, 4), columns=list(columns[: X.shape[1]]))
    return table if y is None else table.assign(**{label: y})


def as_matrix(table):
    """One matrix, with the label last."""
    return table, {"data": table.to_numpy(float)}


def as_pair(table):
    """The features as X and the labels as y."""
    labels = table.iloc[:, -1:].to_numpy()
    return table, {"X": table.iloc[:, :-1].to_numpy(float), "y": labels}


def as_bags(bags, labels, columns):
    """A table with a bag column, and an N×2 cell of instances and label."""
    sizes = [len(bag) for bag in bags]
    table = points(np.vstack(bags), np.repeat(labels, sizes), columns)
    table.insert(0, "bag", np.repeat(np.arange(len(bags)) + 1, sizes))
    cell = np.empty((len(bags), 2), dtype=object)
    for row, (bag, label) in enumerate(zip(bags, labels, strict=True)):
        cell[row] = np.round(bag, 4).astype(float), float(label)
    return table, {"data": cell}


def digit_bags(images, digits):
    """Bags of three to seven images. A positive bag holds one or two nines; no image is reused."""
    random = np.random.default_rng(0)
    nines, others = (iter(random.permutation(images[(digits == 9) == nine])) for nine in (1, 0))
    labels = random.permutation(np.arange(160) % 2)
    bags = []
    for label in labels:
        size, witnesses = random.integers(3, 8), label * random.integers(1, 3)
        chosen = [next(nines if place < witnesses else others) for place in range(size)]
        bags.append(random.permutation(chosen))
    return as_bags(bags, labels, PIXELS)


def point_bags():
    """Bags of points from five clumps in a circle. A positive bag also has some in the middle."""
    random = np.random.default_rng(0)
    labels = random.permutation(np.arange(80) % 2)
    bags = []
    for label in labels:
        size, witnesses = random.integers(4, 9), label * random.integers(1, 4)
        angle = 2 * np.pi * random.integers(5, size=size) / 5
        clumps = 3 * np.column_stack([np.sin(angle), np.cos(angle)])
        clumps[:witnesses] = 0
        bags.append(random.permutation(random.normal(clumps, 0.5)))
    return as_bags(bags, labels, ("x", "y"))


def customers(size=800):
    """Made-up customers of a shop, in four planted segments. One of them often leaves."""
    random = np.random.default_rng(0)
    segment = random.choice(4, size, p=[0.35, 0.3, 0.2, 0.15])

    def around(medians, spread):
        return np.array(medians)[segment] * random.lognormal(0, spread, size)

    def one_of(options, shares):
        return [random.choice(options, p=shares[each]) for each in segment]

    channels = [[0.1, 0.2, 0.7], [0.8, 0.15, 0.05], [0.2, 0.7, 0.1], [0.15, 0.75, 0.1]]
    leaving = [[0.08, 0.92], [0.12, 0.88], [0.03, 0.97], [0.62, 0.38]]
    return pd.DataFrame(
        {
            "customer_id": [f"C{number}" for number in 1000 + 3 * np.arange(size)],
            "joined": np.datetime64("2021-01-01") + random.integers(1500, size=size),
            "postal_code": random.choice(["02139", "10027", "60614", "73301", "94110"], size),
            "age": around([58, 26, 43, 36], 0.12).round().astype(int),
            "orders_a_year": around([6, 30, 22, 2], 0.25).round().astype(int),
            "basket": around([55, 19, 160, 40], 0.25).round(2),
            "days_since_order": around([45, 9, 14, 210], 0.3).round().astype(int),
            "discount_share": around([0.06, 0.2, 0.03, 0.5], 0.25).clip(0, 1).round(2),
            "channel": one_of(["app", "web", "shop"], channels),
            "complained": (random.random(size) < 0.02).astype(int),
            "churned": one_of(["yes", "no"], leaving),
        }
    )


def samples():
    """Each sample's key, with its table and its MATLAB variables, if it has a .mat file."""
    for key, recipe in SHAPE_RECIPES.items():
        X, y = SHAPES[key](*recipe)
        yield key, as_matrix(points(X, y + 1))
    yield "linked_rings", as_matrix(points(SHAPES["linked_rings"](800, 0.25, 0)[0]))

    iris = load_iris()
    species = iris.target_names[iris.target].astype(object)
    yield "iris", as_pair(points(iris.data, species, iris.feature_names, "species"))

    images, digits = load_digits(return_X_y=True)
    images = images.astype(int)
    yield "digits", as_pair(points(images[:1500], digits[:1500], PIXELS))

    genotypes, marks, _ = planted_genes(*GENE_RECIPE)
    people = [f"person_{number + 1}" for number in range(genotypes.shape[1])]
    yield "genes", as_pair(points(genotypes.astype(int), marks, people, "disease"))

    noise = np.random.default_rng(0).random((600, 8))
    yield "noise", as_matrix(points(noise, columns=[f"x{number + 1}" for number in range(8)]))
    yield "customers", (customers(), None)

    yield "digit_bags", digit_bags(images, digits)
    yield "point_bags", point_bags()


def write_samples(folder):
    for key, (table, variables) in samples():
        table.to_csv(folder / f"{key}.csv", index=False, lineterminator="\n")
        if variables is None:
            continue
        path = folder / f"{key}.mat"
        savemat(path, variables, do_compression=True)
        with path.open("r+b") as file:  # The header's 116 bytes of text hold the time of writing.
            file.write(b"MATLAB 5.0 MAT-file, a Peakscope sample".ljust(116))


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
