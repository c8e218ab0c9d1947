"""The methods by key. Each loads on first use, so the first picture pays for one."""

from importlib import import_module
from typing import Any

from peakscope.methods.contract import Method

METHOD_KEYS = ("dp", "smmp", "spectral", "feedback", "lgc", "smdp")
BASELINE_KEYS = ("kmeans", "hdbscan")


def method_named(key: str) -> Method[Any]:
    if key not in (known := METHOD_KEYS + BASELINE_KEYS):
        raise ValueError(f"There is no method {key!r:.60}. Choose from {', '.join(known)}.")
    method: Method[Any] = (
        import_module("peakscope.methods.baselines").BASELINES[key]
        if key in BASELINE_KEYS
        else import_module(f"peakscope.methods.{key}.method").METHOD
    )
    return method
