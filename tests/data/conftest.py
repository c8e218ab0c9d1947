import io

import numpy as np
import pytest
import scipy.io

from peakscope.data.formats.isolated.isolation import parse_here
from peakscope.data.loading import interpret, read
from peakscope.data.reading import Reading


@pytest.fixture
def opened():
    """Read text or bytes as an upload is read."""

    def open_content(content, name="data.csv", labels=None, **choices):
        def source(name, content):
            return read(name, content.encode() if isinstance(content, str) else content)

        second = None if labels is None else source("labels.txt", labels)
        return interpret(source(name, content), Reading(**choices), second)

    return open_content


@pytest.fixture
def no_child(monkeypatch):
    """Sound files need no child process, and starting one for each is slow."""
    monkeypatch.setattr("peakscope.data.formats.parsing.parse_apart", parse_here)


@pytest.fixture
def lines():
    """Columns as the text of a CSV file."""

    def write(*columns, header=None):
        rows = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
        return "\n".join([header, *rows] if header else rows) + "\n"

    return write


@pytest.fixture
def mat():
    def write(**variables):
        out = io.BytesIO()
        scipy.io.savemat(out, variables)
        return out.getvalue()

    return write


@pytest.fixture
def rng():
    return np.random.default_rng(0)
