"""Features as the file had them, before any scaling."""

from dataclasses import replace

from peakscope.data.dataset import Dataset
from peakscope.runtime.arrays import Floats

_FIRST_YEAR, _DAYS_A_YEAR = 1970, 365.2425


def in_file_units(dataset: Dataset, features: tuple[int, ...]) -> list[tuple[str, Floats]]:
    """The name and values of these columns of `X`. A missing cell has the value that filled it.

    A category's value is 0 or 1, and a date is a year with a fraction.
    """
    X, preparation, types = dataset.X, dataset.preparation, {}
    if preparation and dataset.kind == "points":
        types = {each.name: each.type for each in preparation.inputs}
        if preparation.scaling != "none":
            unscaled = replace(preparation, scaling="none", scaler=None)
            X, _ = unscaled.apply([field for field in dataset.fields if field.role == "feature"])
    columns = []
    for feature in features:
        name, values = dataset.feature_names[feature], X[:, feature].copy()
        if types.get(dataset.feature_sources[feature]) == "date":
            name, values = f"{name} (year)", _FIRST_YEAR + values / _DAYS_A_YEAR
        columns.append((name, values))
    return columns
