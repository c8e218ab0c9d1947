"""From the label column to one label an item."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from peakscope.data.columns import names
from peakscope.data.columns.spelling import without_slips
from peakscope.data.errors import AmbiguousError, listed
from peakscope.data.reading import Reading
from peakscope.data.table import Column, as_text, is_whole
from peakscope.runtime.arrays import Ints

_POSITIVE = names.YES | {"positive", "pos", "+", "present", "malignant", "abnormal", "阳性", "正"}
_NEGATIVE = names.NO | {
    "negative",
    "neg",
    "-",
    "absent",
    "benign",
    "normal",
    "healthy",
    "阴性",
    "负",
}
_NEGATION = r"(in|un|non|not|no|非|不)[\W_]?"
_UNLABELLED_SHARE = 2 / 3


class Labels(NamedTuple):
    """`y` is NaN or None where it is missing. The two choices are as they were resolved."""

    y: NDArray[Any] | None = None
    missing_label: str | None = None
    positive: str | None = None
    notes: tuple[str, ...] = ()


def bag_members(bag: Column) -> tuple[Ints, Ints]:
    """Each row's bag, numbered in order of appearance, and each bag's first row."""
    _, firsts, codes = np.unique(bag.coded[0], return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[codes], np.sort(firsts)


def labels_of(label: Column, reading: Reading, owners: Ints | None) -> Labels:
    """`owners` gives each row's bag."""
    codes, levels = label.coded
    codes, notes = without_slips(codes, levels) if levels.dtype == object else (codes, [])
    gap = _unlabelled_mark(label) if reading.missing_label is None else reading.missing_label
    if gap:
        marked = [index for index, level in enumerate(levels) if as_text(level) == gap]
        codes = np.where(np.isin(codes, marked), -1, codes)
    positive = None
    if owners is not None:
        codes, positive = _bag_codes(codes, levels, owners, reading.positive)
    if positive:
        notes.append(f"Labels differ within some bags. Any {listed([positive])} makes a bag so.")
    elif positive is not None:
        notes.append("Labels differ within some bags. Each such bag has its greatest label.")
    if (codes >= 0).all():
        are_integers = levels.dtype != object and is_whole(levels)
        y = (levels.astype(np.int64) if are_integers else levels)[codes]
        return Labels(y, gap, positive, tuple(notes))
    mark = f" The label {listed([gap])} means none." if gap else ""
    notes.append(f"No label for {np.count_nonzero(codes < 0):,} of the {len(codes):,} items.{mark}")
    absent: Any = None if levels.dtype == object else np.nan
    return Labels(np.append(levels, absent)[codes], gap, positive, tuple(notes))


def _unlabelled_mark(label: Column) -> str:
    """−1, where most rows have it beside two classes or more: scikit-learn's mark for no label."""
    codes, levels = label.coded
    is_marked = len(levels) > 2 and levels[0] == -1 and np.mean(codes == 0) > _UNLABELLED_SHARE
    return "-1" if is_marked else ""


def _bag_codes(
    codes: Ints, levels: NDArray[Any], owners: Ints, positive: str | None
) -> tuple[Ints, str | None]:
    """Each bag's code; and the label that wins in a mixed bag: "" for the greatest."""
    greatest = np.full(owners.max() + 1, -1)
    np.maximum.at(greatest, owners, codes)
    if not ((codes >= 0) & (codes != greatest[owners])).any():
        return greatest, None
    words = {as_text(levels[code]): code for code in np.unique(codes[codes >= 0])}
    if positive is None:
        positive = _positive_word(list(words)) if levels.dtype == object else ""
    if positive is None or (positive and positive not in words):
        problem = "Labels differ within some bags, and one instance of the positive class decides."
        raise AmbiguousError(problem, "positive", list(words))
    if positive:
        greatest[owners[codes == words[positive]]] = words[positive]
    return greatest, positive


def _positive_word(words: list[str]) -> str | None:
    """Of two: one that says yes, or whose fellow says no or negates it, as "inactive" does."""
    for word, other in (words, words[::-1]) if len(words) == 2 else ():
        is_negated = re.fullmatch(_NEGATION + re.escape(word), other, re.IGNORECASE)
        if word.lower() in _POSITIVE or other.lower() in _NEGATIVE or is_negated:
            return word
    return None
