"""Stages remember their results, so that a slider reruns only what comes after it."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import is_dataclass
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

import numpy as np

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_ENTRY_OVERHEAD = 4096


class _Entry(NamedTuple):
    outcome: Any
    arguments: tuple[Any, ...]  # Held so that no other object can take over their ids.
    arrays: dict[int, int]
    made: set[int]  # The arrays that no entry held before.


class StageCache:
    """Results by stage and arguments, within a budget of bytes; the least recently used go first.

    An array that several entries share is counted once. The newest entries stay whatever their
    size, or the chain behind the picture on screen would be computed again at every step.
    What the cache `behind` holds is used as well, but nothing is added to it or pushed out of it.
    """

    def __init__(
        self,
        max_bytes: int = 512 * 2**20,
        max_entries: int = 512,
        keep: int = 16,
        behind: "StageCache | None" = None,
    ):
        self.max_bytes, self._max_entries, self._keep = max_bytes, max_entries, keep
        self._behind = behind
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._holders: dict[int, int] = {}
        self._lock = threading.Lock()
        self.n_bytes = 0

    @property
    def is_full(self) -> bool:
        return self.n_bytes > self.max_bytes

    def recall(self, key: Hashable, arguments: tuple[Any, ...], compute: Callable[[], Any]) -> Any:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key].outcome
        if self._behind and (lent := self._behind._entry_for(key)):
            return lent.outcome
        outcome = compute()
        arrays = dict(_arrays_in((outcome, arguments), set()))
        if self._behind:
            arrays = {held: size for held, size in arrays.items() if not self._behind._holds(held)}
        with self._lock:
            if key in self._entries:  # Another thread was quicker; later stages know its object.
                return self._entries[key].outcome
            made = {held for held in arrays if held not in self._holders}
            self._entries[key] = entry = _Entry(outcome, arguments, arrays, made)
            self._count(entry, +1)
            self._make_room()
        return outcome

    def forget(self, setting: float) -> None:
        """Drop the results of the stages that were given this number, and all built on them."""
        with self._lock:
            stale: set[int] = set()
            for key, entry in list(self._entries.items()):
                numbers = [each for each in entry.arguments if isinstance(each, int | float)]
                if setting in numbers or stale & entry.arrays.keys():
                    stale |= entry.made
                    self._count(self._entries.pop(key), -1)

    def _make_room(self) -> None:
        if len(self._entries) > self._max_entries:
            self._count(self._entries.popitem(last=False)[1], -1)
        if not self.is_full:
            return
        entries = list(self._entries.items())
        staying = {held for _, entry in entries[-self._keep :] for held in entry.arrays}
        for key, entry in entries[: -self._keep]:
            # Dropping an entry whose arrays stay anyway would lose its work and free nothing.
            if self.is_full and not entry.arrays.keys() <= staying:
                self._count(self._entries.pop(key), -1)

    def _entry_for(self, key: Hashable) -> _Entry | None:
        with self._lock:
            entry = self._entries.get(key)
        return entry or (self._behind._entry_for(key) if self._behind else None)

    def _holds(self, identity: int) -> bool:
        return identity in self._holders or bool(self._behind and self._behind._holds(identity))

    def _count(self, entry: _Entry, sign: int) -> None:
        self.n_bytes += sign * _ENTRY_OVERHEAD
        for identity, size in entry.arrays.items():
            before = self._holders.pop(identity, 0)
            if after := before + sign:
                self._holders[identity] = after
            if not (before and after):
                self.n_bytes += sign * size


_active: ContextVar[StageCache | None] = ContextVar("stage_cache", default=None)


@contextmanager
def remembering(cache: StageCache | None = None) -> Iterator[None]:
    """Let stages use `cache` inside the block; by default the one in use, else a fresh one."""
    token = _active.set(cache or _active.get() or StageCache())
    try:
        yield
    finally:
        _active.reset(token)


def scratch_cache() -> StageCache:
    """A small cache for side work such as a sweep, which reads through to the one in use."""
    return StageCache(max_bytes=64 * 2**20, keep=8, behind=_active.get())


def stage(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Mark a pure function whose result is reused inside `remembering`.

    Numbers, strings and tuples of them are compared by value; arrays, lists and records
    (`dataclass(frozen=True, eq=False)`) by identity. Nobody may change either afterwards.
    """

    @functools.wraps(function)
    def recalled(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        cache = _active.get()
        if cache is None:
            return function(*args, **kwargs)
        arguments = (*args, *kwargs.values())
        key = (function, *kwargs.keys(), *map(_key_of, arguments))
        return cast(Returned, cache.recall(key, arguments, lambda: function(*args, **kwargs)))

    return recalled


def _key_of(argument: object) -> Hashable:
    return argument if isinstance(argument, Hashable) else ("object", id(argument))


def _arrays_in(value: object, seen: set[int]) -> Iterator[tuple[int, int]]:
    """The id and size of everything bulky that `value` keeps alive."""
    if id(value) in seen or isinstance(value, int | float | str | None):
        return
    seen.add(id(value))
    parts: Iterable[object] = ()
    if isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
        parts = (value.base,)
    elif hasattr(value, "nbytes"):
        yield id(value), value.nbytes
    elif hasattr(value, "indptr"):  # A compressed sparse matrix.
        parts = vars(value).values()
    elif is_dataclass(value):
        parts = list(vars(value).values())  # Cached properties too.
    elif isinstance(value, dict):
        parts = value.values()
    elif isinstance(value, list | tuple):
        parts = value
    for part in parts:
        yield from _arrays_in(part, seen)
