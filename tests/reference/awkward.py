"""Inputs that break other tools."""

import io
import struct

import numpy as np
import scipy.io


def awkward_points():
    random = np.random.default_rng(0)
    blobs = random.normal(size=(60, 2)) + 8 * (np.arange(60) % 2)[:, None]
    return {
        "duplicates": np.repeat(blobs[:4], 15, axis=0),
        "all equal": np.ones((30, 2)),
        "grid": np.indices((7, 7)).reshape(2, -1).T + 0.5,
        "one row": blobs[:1],
        "two rows": blobs[:2],
        "three rows": blobs[:3],
        "one feature": blobs[:, :1],
        "far from the origin": blobs + 1e9,
        "far outlier": np.vstack([blobs, [1e9, 1e9]]),
        "zero vector": np.vstack([random.normal(size=(20, 3)), [0, 0, 0]]),
    }


def as_csv(points, extra):
    """With two classes, and a third that has one member."""
    classes = np.r_[2, np.arange(len(points) - 1) % 2]
    names = [*"xyz"[: points.shape[1]], "class", *extra]
    columns = [points, classes, *extra.values()]
    if "bag" in extra:
        columns[1] = classes[extra["bag"]]
    content = io.BytesIO()
    np.savetxt(content, np.column_stack(columns), "%.17g", ",", header=",".join(names), comments="")
    return content.getvalue()


def v5_object(name, kind):
    """A MATLAB string or table, to append to a v5 file. SciPy cannot write one."""

    def element(code, content):
        return struct.pack("<II", code, len(content)) + content + bytes(-len(content) % 8)

    handle = io.BytesIO()
    scipy.io.savemat(handle, {"a": np.zeros((6, 1), np.uint32)})
    flags = element(6, struct.pack("<II", 17, 0))  # The class of objects.
    words = b"".join(element(1, word.encode()) for word in (name, "MCOS", kind))
    return element(14, flags + words + handle.getvalue()[128:])
