"""Damaged copies of the samples give data or a DataError, within a cap on memory."""

import gzip
import re
import tracemalloc

import numpy as np
import pytest

from peakscope.data import limits
from peakscope.data.errors import DataError
from peakscope.data.export import export
from peakscope.data.samples import load_sample, sample_path

MEMORY_CAP = 500 * 2**20
SCRAPS = (
    b",",
    b"\n",
    b'"',
    b";",
    b"\t",
    b" ",
    b"#",
    b"\0",
    b"\xff",
    b"1e999",
    b"?",
    b"-",
    b"9" * 30,
)


def mutated(content, rng):
    content = bytearray(content)
    for _ in range(rng.integers(1, 5)):
        # Headers decide most, so half of the changes fall near the start.
        at = int(rng.integers(min(len(content), rng.choice([300, len(content)])) + 1))
        span, way = int(rng.integers(1, 60)), rng.integers(8)
        if way == 0:
            del content[at:]
        elif way == 1:
            del content[at : at + span]
        elif way == 2:
            content[at:at] = content[at : at + span] * span
        elif way < 5:
            content[at : at + 1] = rng.bytes(1)
        else:
            content[at:at] = SCRAPS[rng.integers(len(SCRAPS))]
    return bytes(content)


def original(key, form):
    if form == "xlsx":
        return export(load_sample(key), {}, form)
    if form == "mat":
        return sample_path(key).with_suffix(".mat").read_bytes()
    text = b"".join(sample_path(key).read_bytes().splitlines(keepends=True)[:120])
    if form == "arff":
        names, _, rows = text.partition(b"\n")
        declared = b"".join(b"@attribute %s real\n" % name for name in names.split(b","))
        return b"@relation sample\n" + declared + b"@data\n" + rows
    return gzip.compress(text, mtime=0) if form == "gz" else text


@pytest.mark.parametrize(
    ("key", "form", "count"),
    [
        ("iris", "csv", 60),
        ("moons", "csv", 60),
        ("point_bags", "csv", 60),
        ("iris", "arff", 30),
        ("moons", "gz", 20),
        ("iris", "mat", 3),
        ("point_bags", "mat", 3),
        ("iris", "xlsx", 2),
    ],
)
def test_mutated_samples(opened, monkeypatch, key, form, count):
    monkeypatch.setattr(limits, "MAX_READER_BYTES", MEMORY_CAP)
    content, rng = original(key, form), np.random.default_rng(count)
    opened(content, f"{key}.{form}")
    tracemalloc.start()
    loaded, refusals = 0, []
    try:
        for _ in range(count):
            try:
                data = opened(mutated(content, rng), f"{key}.{form}")
            except DataError as error:
                refusals.append(str(error))
                continue
            loaded += 1
            assert data.X.size
            assert np.isfinite(data.X).all()
            assert data.y is None or len(data.y) == data.size
        assert tracemalloc.get_traced_memory()[1] < MEMORY_CAP
    finally:
        tracemalloc.stop()
    if form in ("csv", "arff"):
        assert loaded >= count // 5
    else:  # A checksum rightly refuses nearly all.
        assert all(re.search("damaged|not a table|empty", words) for words in refusals)
