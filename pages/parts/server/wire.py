"""Packs a message for the browser: JSON, then the arrays that the browser does not have yet."""

import hashlib
import json
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class _Sent(NamedTuple):
    array: NDArray[Any]  # Held so that its id stays its own.
    name: str
    dtype: str


Delivered = dict[int, _Sent]
_WHOLE = (np.int8, np.int16, np.int32)


def pack(key: str, content: dict[str, Any], before: Delivered) -> tuple[bytes, Delivered]:
    """The message, and what the browser will hold for `key` once it has arrived."""
    after: Delivered = {}
    held = {sent.name for sent in before.values()}
    offsets: dict[str, int] = {}
    body = bytearray()

    def refer(array: object) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        if not isinstance(array, np.ndarray):
            raise TypeError(f"{type(array).__name__} cannot be sent to the browser")
        sent = after.get(id(array)) or before.get(id(array))
        if sent is None:
            compact: NDArray[Any] = np.ascontiguousarray(array, _narrowest_type(array))
            digest = hashlib.sha1(compact.data, usedforsecurity=False).hexdigest()
            sent = _Sent(array, f"{compact.dtype}-{digest}", str(compact.dtype))
            if sent.name not in held and sent.name not in offsets:
                offsets[sent.name] = len(body)
                body.extend(compact.data.cast("B"))
                body.extend(bytes(-len(body) % 8))
        after[id(array)] = sent
        where = {"offset": offsets.get(sent.name), "length": array.size}
        return {"$array": sent.name, "type": sent.dtype, **where}

    header = json.dumps({"key": key, "content": content}, default=refer, allow_nan=False).encode()
    header += b" " * (-len(header) % 8)
    return b"".join([struct.pack("<Q", len(header)), header, body]), after


def _narrowest_type(array: NDArray[Any]) -> type:
    if array.size == 0 or array.dtype.kind == "b":
        return np.int8
    low, high = float(array.min()), float(array.max())
    size = max(-low, high)
    if array.dtype.kind in "iu":
        return next(t for t in _WHOLE if np.iinfo(t).min <= low and high <= np.iinfo(t).max)
    # float32 cannot tell apart points that lie far from the origin and close to one another.
    fits = array.size > 20_000 and 1e-30 < size < min(1e30, 20 * (high - low))
    return np.float32 if fits else np.float64
