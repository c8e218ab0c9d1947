import numpy as np
import pytest

from peakscope import load
from peakscope.data.export import export
from peakscope.data.samples import load_sample
from peakscope.evaluation.edits import Edits
from peakscope.evaluation.outcome import result_columns
from peakscope.methods.registry import METHOD_KEYS, method_named


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_a_guessed_label_is_no_feature_when_its_export_is_read(tmp_path, form):
    iris, original = load_sample("iris"), tmp_path / "iris.txt"
    np.savetxt(original, np.c_[iris.X, iris.classes], "%g")
    added = {"cluster": np.arange(150) % 2, "rho": np.linspace(1, 2, 150)}
    (saved := tmp_path / f"out.{form}").write_bytes(export(load(original), added, form))
    again = load(saved)
    np.testing.assert_array_equal(again.X, iris.X)
    np.testing.assert_array_equal(again.y, iris.classes)


@pytest.mark.parametrize("key", [key for key in METHOD_KEYS if key != "smdp"])
def test_no_column_of_ours_is_clustered_when_an_export_is_read(tmp_path, key):
    iris = load_sample("iris")
    result = method_named(key).run(iris)
    edits = Edits().moved(result.labels, np.arange(9), 1).renamed(result.labels, 0, "first")
    ours = {"file_row": np.arange(150) ** 2, **result_columns(result, edits)}
    (saved := tmp_path / "out.csv").write_bytes(
        export(iris, ours | {"unusual": iris.classes > 1}, "csv")
    )
    again = load(saved)
    np.testing.assert_array_equal(again.X, iris.X)
    np.testing.assert_array_equal(again.y, iris.y)
