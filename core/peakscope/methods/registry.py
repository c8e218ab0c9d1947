"""The methods by key. Each loads on first use, so the first picture pays for one."""

from importlib import import_module
from typing import Any

from peakscope.methods.contract import Method

METHOD_KEYS = ("dp", "smmp", "spectral", "feedback", "lgc", "smdp")
BASELINE_KEYS = ("kmeans", "hdbscan")


def method_named(key: str) -> Method[Any]:
    method: Method[Any]
    if key in METHOD_KEYS:
        method = import_module(f"peakscope.methods.{key}.method").METHOD
    elif key in BASELINE_KEYS:
        method = import_module("peakscope.methods.baselines").BASELINES[key]
    else:
        known = ", ".join(METHOD_KEYS + BASELINE_KEYS)
        raise ValueError(f"There is no method {key!r}. Choose from {known}.")
    return method
