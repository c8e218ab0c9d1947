"""The methods by key. Each loads on first use, so the first picture pays for one."""

from importlib import import_module
from typing import Any

from peakscope.methods.contract import Method

METHOD_KEYS = ("dp", "smmp", "spectral", "feedback", "lgc", "smdp")


def method_named(key: str) -> Method[Any]:
    if key not in METHOD_KEYS:
        raise ValueError(f"There is no method {key!r}. Choose from {', '.join(METHOD_KEYS)}.")
    method: Method[Any] = import_module(f"peakscope.methods.{key}.method").METHOD
    return method
