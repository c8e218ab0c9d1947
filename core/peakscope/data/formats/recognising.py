"""A file's format, told from its content, and that content without its gzip or zip wrapping."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate
from pathlib import PurePath
from typing import Any

from peakscope.data import limits
from peakscope.data.blocks import PIECE_BYTES, READING
from peakscope.data.errors import DataError, listed
from peakscope.runtime.progress import report

_SIGNATURES = {
    b"MATLAB ": "MATLAB",
    b"\x89HDF": "MATLAB",
    b"\x93NUMPY": "NumPy",
    b"%%MatrixMarket": "Matrix Market",
    b"PAR1": "Parquet",
    b"ARROW1": "Feather",
    b"\xd0\xcf\x11\xe0": "spreadsheet",
}
_ARFF = re.compile(rb"(\xef\xbb\xbf)?(\s++|%[^\r\n]*+)*+@(relation|attribute)", re.IGNORECASE)
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*+(\{\s*+"|\[\s*+[\[{])')
_LIBSVM = re.compile(
    rb"(#.*+\n)*+([-+.\d]++\s*?\n)*+"  # Comments, and rows of zeros.
    rb"[-+.\de]++( ++qid:\d++)?([ \t]++\d++:[-+.\deE]++)++[ \t\r]*+(#|\n|$)"
)
_TIME_OF_DAY = re.compile(rb"[-+.\de]+[ \t]+\d\d?:\d\d\s")


def unpacked(name: str, content: bytes) -> tuple[str, bytes]:
    """The format, and the content without its gzip or zip wrapping."""
    if content.startswith(b"\x1f\x8b"):
        content = _gunzipped(content)
    if content.startswith(b"PK\x03\x04") and not _zip_format(content):
        archive = _archive(content)
        members = [m for m in archive.namelist() if not re.search(r"/$|^__MACOSX|(^|/)\.", m)]
        if len(members) != 1:
            raise DataError(f"The archive holds {listed(members)}. Unpack it and open one table.")
        name, content = members[0], b"".join(_inflated(partial(archive.open, members[0])))
    if not content or content.isspace():
        raise DataError("The file is empty.")
    form = next((form for start, form in _SIGNATURES.items() if content.startswith(start)), None)
    if content.startswith(b"PK\x03\x04"):
        form = _zip_format(content)
    # Version 4 files have no signature, and other writers vary the opening words.
    elif PurePath(name).suffix.lower() == ".mat" and b"\0" in content[:128]:
        form = form or "MATLAB"
    return form or _text_format(content), content


def _text_format(content: bytes) -> str:
    if _LIBSVM.match(content) and not _TIME_OF_DAY.match(content):
        return "LIBSVM"
    return "ARFF" if _ARFF.match(content) else "JSON" if _JSON.match(content) else "text"


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except Exception:  # zipfile and its codecs raise many kinds of error for a damaged archive.
        raise DataError("The packed file is damaged, cut short or has a password.") from None


def _inflated(opened: Callable[[], Any]) -> Iterator[bytes]:
    with _unpacking():
        stream = opened()
    while True:
        report(READING, 0)
        with _unpacking():
            piece = stream.read(PIECE_BYTES)
        if not piece:
            return
        yield piece


def _gunzipped(content: bytes) -> bytes:
    def opened() -> gzip.GzipFile:
        return gzip.GzipFile(fileobj=io.BytesIO(content))

    # Measured first, so that a refusal costs no memory.
    for size in accumulate(map(len, _inflated(opened))):
        limits.check_unpacked(size)
    return b"".join(_inflated(opened))


def _archive(content: bytes) -> zipfile.ZipFile:
    with _unpacking():
        return zipfile.ZipFile(io.BytesIO(content))


def _zip_format(content: bytes) -> str | None:
    archive = _archive(content)
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    members = archive.namelist()
    if all(member.endswith(".npy") for member in members):
        return "NumPy"
    return "spreadsheet" if any(re.match(r"xl/|content\.xml", m) for m in members) else None
