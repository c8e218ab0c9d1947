"""The sample data that comes with the app."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from peakscope.data.dataset import DataError, Dataset


@dataclass(frozen=True)
class Sample:
    title: str
    blurb: str


SAMPLES = {
    "peaks": Sample("Six peaks", "Irregular clusters that stand out in the decision graph."),
    "moons": Sample("Two moons", "Curved clusters. LGC fills them from a few labels."),
    "rings": Sample(
        "Rings", "No ring has a peak: density peaks fails, SMMP and spectral clustering succeed."
    ),
    "spirals": Sample("Spirals", "Three thin arms. Spectral clustering follows each to its end."),
    "rays": Sample("Rays", "The class is a direction, so cosine beats Euclidean distance."),
    "overlapping": Sample(
        "Overlapping", "Three peaks with no gap between them. SMMP misses the count."
    ),
    "crossing": Sample(
        "Crossing lines", "Neighbours mix where the lines cross, so spectral clustering fails."
    ),
    "checkerboard": Sample(
        "Checkerboard", "No gap parts the two classes, so LGC's labels spill over and it fails."
    ),
    "many_blobs": Sample("Fifty blobs", "Many small clusters. SMMP counts them by itself."),
    "linked_rings": Sample("Linked rings", "Two links of a chain in 3-D, with no labels."),
    "iris": Sample("Iris", "Four measurements of 150 flowers. Two of the three species overlap."),
    "digits": Sample("Digits", "Handwritten digits, 8 × 8 pixels: 64 features and ten classes."),
    "customers": Sample(
        "Customers", "800 made-up customers, with numbers, categories and dates. Who leaves?"
    ),
    "noise": Sample("Noise", "Eight random features. A map shows clumps, but there are no groups."),
    "genes": Sample(
        "Genes", "300 made-up genes. A few are marked; feedback finds the rest of their group."
    ),
    "digit_bags": Sample(
        "Bags of digits", "Each bag holds a few digit images, and is positive if one is a 9."
    ),
    "point_bags": Sample(
        "Bags of points", "Each bag holds 2-D points, and is positive if some lie in the middle."
    ),
}


def app_folder() -> Path:
    """The folder that holds app.py and sample_data: inside a wheel, or the root of a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_app" if (package / "_app").is_dir() else package.parents[1]


def sample_path(key: str) -> Path:
    """The sample's CSV file. Where a .mat file has the same name, it holds the same data."""
    if key not in SAMPLES:
        raise DataError(f"There is no sample {key!r:.60}. Choose from {', '.join(SAMPLES)}.")
    return app_folder() / "sample_data" / f"{key}.csv"


@cache
def load_sample(key: str) -> Dataset:
    """The same Dataset at every call, so that stages recognise it. Nobody may change it."""
    from peakscope.data.loading import load

    return replace(load(sample_path(key)), name=SAMPLES[key].title)


def sample_key(dataset: Dataset) -> str | None:
    """The sample whose file `dataset` was read from, if any."""
    for key, sample in SAMPLES.items():
        if dataset.name in (sample.title, sample_path(key).name):
            return key if load_sample(key).digest == dataset.digest else None
    return None
