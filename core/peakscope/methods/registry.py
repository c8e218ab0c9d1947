"""The methods by key. Each loads on first use, so the first picture pays for one."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from peakscope.data.dataset import Kind
from peakscope.methods.contract import Method


class Listing(NamedTuple):
    """Where a method is defined, as "module:name"; its script in pages/, and that page's title.

    A method that names the page of an earlier one is a variant on that page.
    """

    definition: str
    page: str = ""
    page_title: str = ""


METHODS = {
    "dp": Listing("peakscope.methods.dp.method:METHOD", "density_peaks", "Density peaks"),
    "smmp": Listing("peakscope.methods.smmp.method:METHOD", "smmp", "SMMP"),
    "spectral": Listing("peakscope.methods.spectral.method:METHOD", "spectral", "Spectral"),
    "feedback": Listing("peakscope.methods.feedback.method:METHOD", "spectral"),
    "lgc": Listing("peakscope.methods.lgc.method:METHOD", "lgc", "LGC"),
    "smdp": Listing("peakscope.methods.smdp.method:METHOD", "smdp", "SMDP"),
    "kmeans": Listing("peakscope.methods.baselines:K_MEANS"),
    "hdbscan": Listing("peakscope.methods.baselines:HDBSCAN"),
}
METHOD_KEYS = tuple(key for key, listing in METHODS.items() if listing.page)


def method_named(key: str) -> Method[Any]:
    if key not in METHODS:
        raise ValueError(f"There is no method {key!r:.60}. Choose from {', '.join(METHODS)}.")
    method: Method[Any] = resolve_name(METHODS[key].definition)
    return method


def methods_on(page: str) -> list[str]:
    """The keys of the methods that a page shows, its main one first."""
    return [key for key, listing in METHODS.items() if listing.page == page]


def first_method_for(kind: Kind) -> Method[Any]:
    """The method on which data of this kind opens."""
    return next(method for method in map(method_named, METHODS) if kind in method.kinds)
