import numpy as np
import pytest

from peakscope import load
from peakscope.data.export import export
from peakscope.data.samples import load_sample


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_a_guessed_label_is_no_feature_when_its_export_is_read(tmp_path, form):
    iris, original = load_sample("iris"), tmp_path / "iris.txt"
    np.savetxt(original, np.c_[iris.X, iris.classes], "%g")
    added = {"cluster": np.arange(150) % 2, "rho": np.linspace(1, 2, 150)}
    (saved := tmp_path / f"out.{form}").write_bytes(export(load(original), added, form))
    again = load(saved)
    np.testing.assert_array_equal(again.X, iris.X)
    np.testing.assert_array_equal(again.y, iris.classes)
