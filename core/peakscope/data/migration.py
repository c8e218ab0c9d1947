"""The reading choices of a version 1 scene, as choices that give the same features today."""

from collections.abc import Mapping
from typing import Any

from peakscope.data.reading import Reading

# What version 1 did, where it had no choice.
_VERSION_1: dict[str, Any] = {
    "literal": True,
    "missing": {},
    "totals": "keep",
    "comments": "drop",
    "merged": "blank",
    "labels_header": True,
    "positive": "",
    "components": 0,
}


def reading_from_version_1(choices: Mapping[str, Any]) -> Reading:
    """`choices` is the scene's "reading". Raises a DataError if it holds an unknown choice."""
    return Reading.of({**_VERSION_1, **choices})
