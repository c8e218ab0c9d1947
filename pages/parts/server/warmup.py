"""Loads or compiles the kernels in the background, the opening picture's first."""

import threading
from dataclasses import replace
from typing import Any

from peakscope.runtime.stages import remembering

_FIRST_RUNS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("dp", "peaks", {}),
    ("smmp", "peaks", {}),
    ("spectral", "peaks", {}),
    ("lgc", "peaks", {}),
    ("smdp", "point_bags", {}),
    ("dp", "peaks", {"halo": True}),
    ("dp", "digits", {"space": "embedding"}),
    ("dp", "digits", {}),
    ("spectral", "digits", {}),
    ("lgc", "digits", {}),
    ("smmp", "digits", {}),
)
_PATIENCE_SECONDS = 5

first_picture = threading.Event()
_compiling: list[object] = []


def is_compiling() -> bool:
    """Whether numba is compiling now, rather than loading what it compiled at an earlier launch."""
    return bool(_compiling)


def warm_up() -> None:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            _compiling.append(started)

        def on_end(self, ended: Any) -> None:
            del _compiling[-1:]

    event.register("numba:compile", Listener())

    from peakscope.data.samples import load_sample
    from peakscope.evaluation.scores import all_scores
    from peakscope.methods.registry import method_named

    for key, sample, settings in _FIRST_RUNS:
        with remembering():
            dataset = load_sample(sample)
            result = method_named(key).run(dataset, **settings)
            # The rest can wait for the browser, which needs the cores more.
            first_picture.wait(_PATIENCE_SECONDS)
            first_picture.set()
            all_scores(dataset, result)
            if dataset.kind == "points":
                from peakscope.evaluation.suggest.verdict import verdict  # Slow to import.

                verdict(dataset, result.labels)
    _warm_up_rarer_kernels()


def _warm_up_rarer_kernels() -> None:
    """Those that place rows on the embedding of large data, and those behind suggestions."""
    from peakscope.data.samples import load_sample
    from peakscope.evaluation.suggest.suggestions import suggestions
    from peakscope.geometry.embedding.neighbour_map import neighbour_map
    from peakscope.geometry.search.cells import cells_of

    iris = load_sample("iris")
    with remembering():
        landmarks = neighbour_map(iris.X).landmarks
        replace(landmarks, cells=cells_of(landmarks.space)).place(iris.X)
        suggestions(iris)
