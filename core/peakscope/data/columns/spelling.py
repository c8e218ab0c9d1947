"""One class written in two ways."""

import re
import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peakscope.data.errors import counted, listed
from peakscope.runtime.arrays import Ints

_GENOTYPE = re.compile(r"((\w)/?\2\W?)+")


def without_slips(codes: Ints, classes: NDArray[Any]) -> tuple[Ints, list[str]]:
    """`codes` with slips of case or spacing set to the usual spelling, and notes on near twins."""
    counts = np.bincount(codes[codes >= 0], minlength=len(classes))
    meant = np.append(np.arange(len(classes)), -1)
    usual: dict[str, int] = {}
    slips, twins = [], []
    for index in sorted(range(len(classes)), key=lambda i: (-counts[i], len(classes[i]))):
        name = classes[index]
        main = usual.setdefault(_unspaced(name).casefold().rstrip("."), index)
        if main != index and _is_slip(name, classes[main], counts[index] / counts[main]):
            meant[index] = main
            slips.append(index)
        elif main != index:
            twins.append(sorted([name, classes[main]]))
    notes = []
    if slips:
        notes.append(
            f"Read {listed(classes[slips])} as {listed(classes[meant[slips]])} in "
            f"{counted(int(counts[slips].sum()), 'row')}: only capitals or spaces differ."
        )
    if twins:
        notes.append(f"The labels {listed(twins[0])} differ only in spelling, but are two classes.")
    return meant[codes], notes


def _unspaced(name: str) -> str:
    """Without spaces, except between digits: "1 12" is not "11 2"."""
    single = " ".join(unicodedata.normalize("NFKC", name).split())
    return re.sub(r"(?<!\d) | (?!\d)|[\u200b\ufeff]", "", single)


def _is_slip(name: str, usual: str, share: float) -> bool:
    """Capitals mean something in genotypes, and may in single letters and in common twins."""
    name, usual = _unspaced(name), _unspaced(usual)
    if name.casefold() != usual.casefold():
        return False
    if name == usual:
        return True
    return not _GENOTYPE.fullmatch(name.casefold()) and share <= (0.5 if len(name) > 1 else 0.1)
