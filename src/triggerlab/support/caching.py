"""Caches that belong to one object, and are freed with it. No module keeps a space alive."""

import functools
import hashlib
import threading
from collections.abc import Callable, Hashable
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

import numpy as np

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

if TYPE_CHECKING:
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """It lets threads work side by side. Before Python 3.12, the standard one has one lock for all instances."""

        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.attrname, self.func(instance))


class Cache:
    """The latest results of some functions, by their arguments. Nobody may change either."""

    def __init__(self) -> None:
        self._results: dict[Hashable, dict[Hashable, Any]] = {}  # for each function, the latest last
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Another process gets an empty one."""
        return Cache, ()

    def call(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """The function's result, which is reused if its last call here was on the very same objects."""
        # The arguments are kept too, so that no other object can take the `id` of one.
        result, _ = self._result(function, tuple(map(id, arguments)), lambda: (function(*arguments), arguments), keep=1)
        return result

    def _result(self, function: Hashable, key: Hashable, compute: Callable[[], Result], keep: int) -> Result:
        with self._lock:
            results = self._results.setdefault(function, {})
            if key in results:
                results[key] = results.pop(key)
                return results[key]
        result = compute()
        with self._lock:
            results[key] = result
            if len(results) > keep:
                del results[next(iter(results))]
        return result


def _key(argument: Any) -> Hashable:
    """An array counts by what it holds now."""
    if isinstance(argument, np.ndarray):
        assert not argument.dtype.hasobject, "it holds only addresses"
        return argument.dtype, argument.shape, hashlib.sha256(np.ascontiguousarray(argument).data).digest()
    return argument


class CacheOwner:
    """An object that never changes, and so can keep what is worked out from it. `replace` hands none of that on."""

    @cached_property
    def cache(self) -> Cache:
        return Cache()


Owner = TypeVar("Owner", bound=CacheOwner)


def cached_on_owner(
    keep: int,
) -> Callable[[Callable[[Owner, *Arguments], Result]], Callable[[Owner, *Arguments], Result]]:
    """As `lru_cache`, but the first argument holds the results, and the others may be arrays."""

    def decorate(function: Callable[[Owner, *Arguments], Result]) -> Callable[[Owner, *Arguments], Result]:
        @functools.wraps(function)
        def cached(owner: Owner, /, *arguments: *Arguments) -> Result:
            return owner.cache._result(function, tuple(map(_key, arguments)), lambda: function(owner, *arguments), keep)

        return cached

    return decorate


def fields_of(dataclass: Any) -> dict[str, Any]:
    """For `__getstate__`, to leave out all that has been cached."""
    return {field.name: getattr(dataclass, field.name) for field in fields(dataclass)}
