"""Bytes to text."""

import re

import chardet

from peakscope.data.errors import DataError, listed

ENCODINGS = ("utf-8", "gb18030", "cp1252", "utf-16", "big5", "cp932", "cp949", "cp1250", "cp1251")
_USUAL = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32")
_WINDOW = 2**16


def decoded(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """`content` as UTF-8 with Unix line ends, and the encoding that it had."""
    encoding = encoding or _detected(content)
    if encoding is None:
        raise DataError(
            "This is not a table in a format that Peakscope reads: text (such as CSV), "
            ".xlsx, .mat, .arff, .npy, .npz or .parquet."
        )
    try:
        if encoding != "ascii" or not content.isascii():
            content = content.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, ValueError):
        raise DataError(
            f"The text cannot be read as {listed([encoding])}. Set encoding, or save it as UTF-8."
        ) from None
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content, encoding


def _detected(content: bytes) -> str | None:
    """Python's name for the encoding, as in `ENCODINGS`. ASCII stays ASCII: it is not decoded."""
    return chardet.detect(
        _telling(content), include_encodings=_USUAL, compat_names=False, prefer_superset=False
    )["encoding"]


def _telling(content: bytes) -> bytes:
    """The first lines that are not plain ASCII. Among rows of numbers, chardet misjudges them."""
    foreign = None if content.isascii() else re.search(rb"[\x80-\xff]", content)
    start = content.rfind(b"\n", 0, foreign.start()) + 1 if foreign else 0
    window = content[start : start + _WINDOW]
    if not foreign or b"\0" in window:  # UTF-16 cannot be cut into lines as bytes.
        return content[:_WINDOW]
    return b"\n".join(line for line in window.splitlines() if not line.isascii())
