"""version_1_features.json has what release 0.1.0 made of each file, and the reading it saved."""

import json
from pathlib import Path

import numpy as np
import pytest

from peakscope.data.loading import interpret, read
from peakscope.data.migration import reading_from_version_1
from tests.data.version_1_files import FILES

RELEASED = json.loads(Path(__file__).with_name("version_1_features.json").read_text())


@pytest.mark.parametrize("name", FILES)
@pytest.mark.usefixtures("no_child")
def test_a_version_1_reading_gives_the_features_that_it_gave(name, monkeypatch):
    monkeypatch.setattr("peakscope.data.formats.isolated.binary._MOST_DENSE_CELLS", 0)
    monkeypatch.setattr("peakscope.data.formats.isolated.binary._NARROW", 1)
    then, source = RELEASED[name], read(name, FILES[name][0])
    data = interpret(source, reading_from_version_1(then["reading"]))
    np.testing.assert_allclose(data.X, then["X"], atol=1e-8)
    assert list(data.feature_names) == then["names"]
    assert (None if data.y is None else data.y.tolist()) == then["y"]
    assert np.array_equal(interpret(source, data.resolved).X, data.X)
