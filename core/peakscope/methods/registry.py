"""The methods by key. Each loads on first use, so the first picture pays for one."""

import re
from pkgutil import resolve_name
from typing import Any, NamedTuple

from peakscope.data.dataset import Kind
from peakscope.methods.contract import Method


class Listing(NamedTuple):
    """A method, or where it is defined, as "module:name"; its script in pages/, and its title.

    A method that names the page of an earlier one is a variant on that page. One with a
    `more_title` needs no script: it gets a plain page, under "More".
    `fingerprint` stands for the code of a user's own method.
    """

    definition: str | Method[Any]
    page: str = ""
    page_title: str = ""
    more_title: str = ""
    fingerprint: str = ""


_BASELINES = "peakscope.methods.outside.baselines"
_PAGES_OF_NO_METHOD = ("data", "compare", "lessons")

METHODS = {
    "dp": Listing("peakscope.methods.dp.method:METHOD", "density_peaks", "Density peaks"),
    "smmp": Listing("peakscope.methods.smmp.method:METHOD", "smmp", "SMMP"),
    "spectral": Listing("peakscope.methods.spectral.method:METHOD", "spectral", "Spectral"),
    "feedback": Listing("peakscope.methods.feedback.method:METHOD", "spectral"),
    "lgc": Listing("peakscope.methods.lgc.method:METHOD", "lgc", "LGC"),
    "smdp": Listing("peakscope.methods.smdp.method:METHOD", "smdp", "SMDP"),
    "kmeans": Listing(f"{_BASELINES}:K_MEANS", "kmeans", more_title="k-means"),
    "dbscan": Listing(f"{_BASELINES}:DBSCAN", "dbscan", more_title="DBSCAN"),
    "hdbscan": Listing(f"{_BASELINES}:HDBSCAN", "hdbscan", more_title="HDBSCAN"),
    "ward": Listing(f"{_BASELINES}:WARD", "ward", more_title="Ward"),
    "gmm": Listing(f"{_BASELINES}:GAUSSIAN_MIXTURE", "gmm", more_title="Gaussian mixture"),
}
METHOD_KEYS = tuple(key for key, listing in METHODS.items() if not listing.more_title)


def reserved_keys() -> set[str]:
    """The keys of Peakscope's own methods and pages."""
    ours = {name for k, each in METHODS.items() if not each.fingerprint for name in (k, each.page)}
    return ours | set(_PAGES_OF_NO_METHOD)


def add_method(method: Method[Any], fingerprint: str) -> None:
    """List a user's own method. It replaces an earlier one of theirs with the same key."""
    key = method.key
    if not (isinstance(key, str) and re.fullmatch(r"[a-z][a-z0-9_-]*", key)):
        raise ValueError(f"A key has lower-case letters, digits, _ and -; got {key!r:.60}.")
    if key in reserved_keys():
        raise ValueError(f"Peakscope uses the key {key!r} itself. Choose another.")
    METHODS[key] = Listing(method, key, more_title=method.title, fingerprint=fingerprint)


def method_named(key: str) -> Method[Any]:
    if key not in METHODS:
        raise ValueError(
            f"There is no method {key!r:.60}. Choose from {', '.join(METHODS)}, or give the file "
            "that registers it with --plugin."
        )
    definition = METHODS[key].definition
    method: Method[Any] = resolve_name(definition) if isinstance(definition, str) else definition
    return method


def methods_on(page: str) -> list[str]:
    """The keys of the methods that a page shows, its main one first."""
    return [key for key, listing in METHODS.items() if listing.page == page]


def first_method_for(kind: Kind) -> Method[Any]:
    """The method on which data of this kind opens."""
    return next(method for method in map(method_named, METHODS) if kind in method.kinds)
