"""Caches that belong to one object, and are freed with it."""

import functools
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

if TYPE_CHECKING:
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """It lets threads work side by side. Before Python 3.12, the standard one has one lock for all instances."""

        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.attrname, self.func(instance))


def lru_cache_per_object(maxsize: int) -> Callable[[Function], Function]:
    """As `lru_cache`, but each first argument has its own, which does not keep that argument alive."""

    def decorate(function: Function) -> Function:
        caches: weakref.WeakKeyDictionary[Any, Callable[..., Any]] = weakref.WeakKeyDictionary()

        @functools.wraps(function)
        def cached(owner: Any, *arguments: Any) -> Any:
            if owner not in caches:
                reference = weakref.ref(owner)
                caches[owner] = functools.lru_cache(maxsize)(lambda *others: function(reference(), *others))
            return caches[owner](*arguments)

        return cast(Function, cached)

    return decorate
