"""How long jobs tell whoever is watching how far they are. By default nobody is."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

Item = TypeVar("Item")

watcher: ContextVar[Callable[[Iterable[Any], int, str], Iterator[Any]] | None] = ContextVar("watcher", default=None)


class Stride(NamedTuple):
    """For `tracked`, when tasks are unequal: an item that counts as this many parts of the job."""

    parts: float


def tracked(items: Iterable[Item], total: int, activity: str) -> Iterator[Item]:
    """The same items, each counted as one of `total` equal parts of a job."""
    watch = watcher.get()
    return watch(items, total, activity) if watch else iter(items)
