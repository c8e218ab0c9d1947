"""Scenes and scripts for data that no file holds: a selection, or data from memory."""

import numpy as np
import pandas as pd
import pytest

from peakscope import load
from peakscope.data.loading import read
from peakscope.data.samples import load_sample, sample_path
from peakscope.evaluation.explaining.items import item
from peakscope.evaluation.handover.as_file import as_file
from peakscope.evaluation.scene import Scene
from peakscope.evaluation.script import script
from peakscope.evaluation.selection import subset
from peakscope.methods.registry import method_named

SETTINGS = {"n_clusters": 3}
CUSTOMERS = pd.read_csv(sample_path("customers")).head(120)
POINTS = np.random.default_rng(0).normal(size=(60, 3))


def test_a_selection_within_a_selection_keeps_the_files_rows():
    iris = load_sample("iris")
    inner = subset(subset(iris, np.arange(50, 150)), np.arange(0, 100, 2))
    assert (inner.whole, item(inner, 1).title) == (iris, "Row 52")
    again = Scene.from_json(Scene.of(inner, "dp", SETTINGS).to_json()).dataset()
    assert again.digest == inner.digest
    np.testing.assert_array_equal(again.X, iris.X[50::2])


@pytest.mark.parametrize(
    ("source", "labels", "choices"),
    [
        (CUSTOMERS, None, {}),
        (CUSTOMERS.set_index(CUSTOMERS.columns[0]), None, {"scaling": "minmax"}),
        (POINTS, None, {}),
        (POINTS, np.arange(60) % 3, {}),
        (np.random.default_rng(0).normal(size=(40, 384)), None, {}),
    ],
)
def test_data_from_memory_has_a_script_and_a_file_for_its_scene(source, labels, choices):
    dataset = load(source, labels=labels, **choices)
    expected = method_named("dp").run(dataset, **SETTINGS).labels
    variables = {"source": source, "true_labels": labels}
    exec(script(dataset, "dp", SETTINGS), variables)
    np.testing.assert_array_equal(variables["labels"], expected)

    file = as_file(dataset)
    scene = Scene.of(file.dataset, "dp", SETTINGS)
    again = scene.dataset(read(scene.data.name, file.content))
    np.testing.assert_array_equal(again.X, dataset.X)
    np.testing.assert_array_equal(scene.result(again).labels, expected)
