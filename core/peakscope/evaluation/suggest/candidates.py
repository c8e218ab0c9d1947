"""The clusterings that `suggest` chooses among.

SMMP and spectral clustering each look at the data through neighbourhoods of several sizes, and
name the counts that stand out. Every method is then asked for every one of those counts.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from peakscope.data.dataset import Dataset
from peakscope.methods.parameters import Settings
from peakscope.methods.registry import method_named
from peakscope.methods.spectral.stages import spectrum_for
from peakscope.runtime.arrays import Floats, Ints
from peakscope.runtime.progress import as_part
from peakscope.runtime.stages import stage

_TASK = "Trying methods and settings"
_SMMP_FACTORS = (0.6, 1.5, 2)  # Of the k that SMMP chooses.
_NARROW_K, _WIDE_K = 10, 30
_MOST_FROM_EIGENVALUES = 40
_COUNTS_A_VIEW = 2
_ROWS_A_CLUSTER = 5
# Eigenvalues below a floor count as zero. The low floor finds thin, well-parted shapes, and the
# high one blobs that touch.
_FLOORS = np.array([[1e-4], [1e-2]])


@dataclass(frozen=True, eq=False)
class View:
    """A method at one neighbourhood size. `counts` are those that stand out to it.

    For SMMP, `lifetimes` says over what share of its merge heights each count holds.
    """

    key: str
    settings: Settings
    counts: tuple[int, ...] = ()
    lifetimes: dict[int, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Candidate:
    """`eigengap`, from 0 to 1, is how clearly a spectral view's eigenvalues rise after `count`."""

    view: View
    count: int
    labels: Ints
    eigengap: float | None


@stage
def candidates_for(dataset: Dataset) -> tuple[Candidate, ...]:
    """Candidates of two clusters or more; none if no method can find two."""
    most = max(2, dataset.size // _ROWS_A_CLUSTER)
    with as_part(_TASK, 0, 4):
        views = list(_smmp_views(dataset))
    with as_part(_TASK, 1, 4):
        views += [*_spectral_views(dataset, most), View("dp", {})]
    counts = sorted({count for view in views for count in view.counts if 2 <= count <= most})
    found = []
    for done, count in enumerate(counts):
        with as_part(_TASK, len(counts) + done, 2 * len(counts)):
            found += [_candidate(dataset, view, count) for view in views]
    return tuple(candidate for candidate in found if candidate)


def _smmp_views(dataset: Dataset) -> Iterator[View]:
    method = method_named("smmp")
    if dataset.kind not in method.kinds:
        return
    usual = method.run(dataset).chosen["k"]
    for settings in ({}, *({"k": max(4, round(usual * factor))} for factor in _SMMP_FACTORS)):
        hierarchy = method.run(dataset, **settings).hierarchy
        counts, widths = hierarchy.counts.tolist(), hierarchy.stability.tolist()
        clearest = _clearest(hierarchy.counts, hierarchy.stability)
        yield View("smmp", settings, clearest, dict(zip(counts, widths, strict=True)))


def _spectral_views(dataset: Dataset, most: int) -> Iterator[View]:
    most = min(most, _MOST_FROM_EIGENVALUES)
    method = method_named("spectral")
    usual = method.run(dataset, n_clusters=2).chosen["k"]
    is_wide = usual**2 > _NARROW_K * _WIDE_K  # The second view is the one less like the first.
    other = _NARROW_K if is_wide else min(_WIDE_K, max(1, dataset.size // 3))
    for settings in ({}, {"k": other}):
        graph = method.run(dataset, n_clusters=2, **settings).graph
        values = spectrum_for(graph, most).values[: most + 1]
        counts = np.arange(2, len(values))
        low, high = (_clearest(counts, gaps[1:]) for gaps in _gaps(values))
        yield View("spectral", settings, low + high)


def _gaps(eigenvalues: Floats) -> Floats:
    """A row for each floor: the relative rise after each eigenvalue."""
    gaps: Floats = np.diff(eigenvalues) / (eigenvalues[1:] + _FLOORS)
    return gaps


def _clearest(counts: Ints, clarity: Floats) -> tuple[int, ...]:
    return tuple(counts[np.argsort(-clarity, kind="stable")[:_COUNTS_A_VIEW]].tolist())


def _candidate(dataset: Dataset, view: View, count: int) -> Candidate | None:
    result = method_named(view.key).run(dataset, n_clusters=count, **view.settings)
    if result.labels.max() + 1 != count:
        return None
    if view.key != "spectral" or count == dataset.size:
        return Candidate(view, count, result.labels, None)
    eigengap = float(_gaps(result.eigenvalues)[:, count - 1].mean())
    return Candidate(view, count, result.labels, eigengap)
