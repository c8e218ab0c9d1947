"""What a figure's colours stand for. The browser and the files for papers list the same entries."""

from typing import NamedTuple

import numpy as np

from pages.parts.figures.figure import Colouring, Dots, Figure, Line
from peakscope.runtime.arrays import Ints
from peakscope.runtime.stages import stage

MOST_GROUPS = 100
_NO_COLOUR = "#00000000"


class Entry(NamedTuple):
    """A group of dots also has a `size`, a `code` if it is a single one, and may be `picked`."""

    name: str
    colour: str
    size: int | None = None
    code: int | None = None
    picked: bool = False

    @property
    def text(self) -> str:
        return self.name if self.size is None else f"{self.name} ({self.size:,})"


def legend_of(figure: Figure) -> list[Entry]:
    entries = [Entry(line.name, line.colour) for line in figure.of(Line) if line.name]
    for dots in figure.of(Dots):
        entries += [Entry(name, colour) for name, colour in dots.colouring.legend]
        if dots.colouring.is_grouping and figure.lists_groups:
            entries += groups_of(dots.colouring, figure.selected)
    return entries


def groups_of(colouring: Colouring, selected: Ints | None = None) -> list[Entry]:
    """In order or, if there are too many, the largest; then the dots that are in no group.

    A group is picked if all its dots are `selected`.
    """
    assert colouring.codes is not None
    sizes = _sizes(colouring.codes)
    held = colouring.codes[:0] if selected is None else colouring.codes[selected]
    picked = np.bincount(held.astype(np.intp) + 1, minlength=len(sizes)) == sizes

    def entry(code: int) -> Entry:
        name, colour = colouring.name_of(code), colouring.colour_of(code)
        return Entry(name, colour, int(sizes[code + 1]), code, bool(picked[code + 1]))

    present = np.flatnonzero(sizes[1:])
    listed = present if colouring.noun else present[present < len(colouring.names)]
    if len(listed) > MOST_GROUPS:
        listed = listed[np.argsort(-sizes[listed + 1], kind="stable")[:MOST_GROUPS]]
    entries = [entry(code) for code in listed.tolist()]
    if more := len(present) - len(listed):
        size = int(sizes[1:].sum() - sizes[listed + 1].sum())
        entries.append(Entry(f"{more:,} more", _NO_COLOUR, size))
    return [*entries, entry(-1)] if sizes[0] else entries


@stage
def _sizes(codes: Ints) -> Ints:
    """The number of dots in no group, then in each."""
    return np.bincount(np.add(codes, 1, dtype=np.intp), minlength=1)
