"""Long work reports here; whoever started it may watch, and cancel by raising."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Watcher = Callable[[str, float], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Call `watcher(task, fraction done)` for work that this thread does inside the block."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(task: str, fraction: float) -> None:
    """Say how far `task` has come. Raises whatever the watcher raises."""
    if watcher := _watcher.get():
        watcher(task, fraction)


def tracked(task: str, items: Sequence[Item]) -> Iterator[Item]:
    """Yield `items`, reporting before each."""
    for done, item in enumerate(items):
        report(task, done / len(items))
        yield item


@contextmanager
def as_part(task: str, done: int, total: int) -> Iterator[None]:
    """Show the work inside the block as step `done` of `task`, not under its own names."""
    outer = _watcher.get()
    report(task, done / total)
    with watching(outer and (lambda *_: outer(task, done / total))):
        yield
