"""Bytes to text."""

from itertools import filterfalse, islice

import chardet

from peakscope.data.blocks import pieces
from peakscope.data.errors import DataError, listed

ENCODINGS = ("utf-8", "gb18030", "cp1252", "utf-16", "big5", "cp932", "cp949", "cp1250", "cp1251")
_USUAL = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32")
_OPENING_BYTES = _MOST_LINES = 2**16


def decoded(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """`content` as UTF-8 with Unix line ends, and the encoding that it had."""
    encoding = encoding or _detected(content)
    if encoding is None:
        raise DataError(
            "This is not a table in a format that Peakscope reads: text (such as CSV), "
            ".xlsx, .mat, .arff, .npy, .npz, .parquet, .feather, .json or .h5ad."
        )
    try:
        if encoding != "ascii" or not content.isascii():
            content = content.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, ValueError):
        raise DataError(
            f"The text cannot be read as {listed([encoding])}. Set encoding, or save it as UTF-8.",
            encoding=ENCODINGS,
        ) from None
    if b"\r" in content:
        content = b"".join(p.replace(b"\r\n", b"\n").replace(b"\r", b"\n") for p in pieces(content))
    return content, encoding


def _detected(content: bytes) -> str | None:
    """Python's name for the encoding, as in `ENCODINGS`."""
    # Lines of plain numbers say nothing about it, and among many of them chardet misjudges.
    is_plain = content.isascii() or b"\0" in content[:_OPENING_BYTES]
    every_line = (line for piece in pieces(content) for line in piece.splitlines())
    lines = [content] if is_plain else islice(filterfalse(bytes.isascii, every_line), _MOST_LINES)
    return chardet.detect(
        b"\n".join(lines), include_encodings=_USUAL, compat_names=False, prefer_superset=False
    )["encoding"]
