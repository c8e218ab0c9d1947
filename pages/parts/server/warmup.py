"""Loads or compiles the kernels in the background, the opening picture's first."""

import threading
from typing import Any

from peakscope.runtime.stages import remembering

_FIRST_RUNS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("dp", "peaks", {}),
    ("smmp", "peaks", {}),
    ("spectral", "peaks", {}),
    ("lgc", "peaks", {}),
    ("smdp", "point_bags", {}),
    ("dp", "peaks", {"halo": True}),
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
