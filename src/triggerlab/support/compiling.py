"""Compiling kernels with Numba, through a cache that is never stale and that replaces damaged files."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core import event
from numba.extending import overload, overload_method

from triggerlab.support import pipelines, references, vector_types
from triggerlab.support.fingerprints import Ingredients, is_ours
from triggerlab.support.progress import stopwatch

_OPTIONS = {"error_model": "numpy"}
_KERNEL_OPTIONS = {**_OPTIONS, "nogil": True, "no_cfunc_wrapper": True, "pipeline_class": pipelines.KernelCompiler}
_HELPER_OPTIONS = {
    **_OPTIONS,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": pipelines.HelperCompiler,
}
_INLINED_OPTIONS = {**_HELPER_OPTIONS, "forceinline": True, "_nrt": False}

_SHAPING_EVERY_KERNEL = __file__, pipelines.__file__, references.__file__, vector_types.__file__
_COMPILER = b"".join(Path(path).read_bytes() for path in _SHAPING_EVERY_KERNEL)

_introduced: set[object] = set()  # helpers, and the names of methods
_lock = threading.RLock()


class Compiled:
    """A kernel, compiled once for each combination of NamedTuple classes among its arguments."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._dispatchers: dict[tuple[type, ...], Any] = {}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        classes = tuple(_classes_in((*args, *kwargs.values())))
        with _lock:
            if classes not in self._dispatchers:
                self._dispatchers[classes] = _dispatcher(self._function, classes, cache=True)
            dispatcher = self._dispatchers[classes]
        args = references.by_reference(args)
        try:
            return dispatcher(*args, **kwargs)
        except Exception as error:
            if not _is_fault_of_cache(error, dispatcher, args):
                raise
            cache = _discard_cache(dispatcher) and not isinstance(error, OSError)
        self._dispatchers[classes] = _dispatcher(self._function, classes, cache=cache)
        return self._dispatchers[classes](*args, **kwargs)


def _classes_in(values: tuple[Any, ...]) -> list[type]:
    classes: list[type] = []
    for value in values:
        if isinstance(value, tuple):
            classes += [type(value), *_classes_in(value)]
    return classes


def _dispatcher(function: Any, classes: tuple[type, ...], *, cache: bool) -> Any:
    ingredients = Ingredients(function, classes, _COMPILER)
    with _lock:
        for helper in ingredients.helpers:
            _introduce_helper(helper)
        for name, method in ingredients.methods:
            _introduce_method(name, method)
    # Numba names its cache files after the function, so each fingerprint gets a copy with a name of its own.
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    copy.__qualname__ = f"{function.__name__}_{ingredients.fingerprint}"
    if cache and ingredients.all_ours:
        with suppress(RuntimeError):  # no folder that the cache may be written to
            return numba.njit(copy, cache=True, **_KERNEL_OPTIONS)
    return numba.njit(copy, **_KERNEL_OPTIONS)


def _introduce_helper(helper: Any) -> None:
    @wraps(helper)
    def choose_body(*types: Any, **_: Any) -> Any:
        return helper

    if helper not in _introduced:
        _introduced.add(helper)
        options = _INLINED_OPTIONS if helper.inlined else _HELPER_OPTIONS
        if not is_ours(helper):  # a researcher's slip must be an error, and not a read of other memory
            options = {**options, "boundscheck": True}
        overload(helper, jit_options=options, strict=False)(choose_body)


def _introduce_method(name: str, example: Callable[..., Any]) -> None:
    @wraps(example)
    def choose_body(*types: Any, **_: Any) -> Any:
        return getattr(types[0].instance_class, name, None)

    if name not in _introduced:
        _introduced.add(name)
        for kind in (numba.types.BaseNamedTuple, references.ReferenceType):
            overload_method(kind, name, jit_options=_INLINED_OPTIONS, strict=False)(choose_body)


def _is_fault_of_cache(error: Exception, dispatcher: Any, args: tuple[Any, ...]) -> bool:
    """Reading a damaged file may raise anything. But it does so before the kernel exists."""
    if dispatcher.stats.cache_path is None or isinstance(error, numba.NumbaError | MemoryError):
        return False
    return isinstance(error, OSError) or tuple(map(numba.typeof, args)) not in dispatcher.signatures


def _discard_cache(dispatcher: Any) -> bool:
    """Whether that was allowed."""
    try:
        for path in Path(dispatcher.stats.cache_path).glob(f"*.{dispatcher.py_func.__qualname__}-*"):
            path.unlink(missing_ok=True)
    except OSError:
        return False
    return True


class _Announcer(event.Listener):
    """Says what the wait is, the first time that a kernel of ours is not in the cache."""

    announced = False

    def on_start(self, started: Any) -> None:
        stopwatch.pause()
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("triggerlab."):
            self.announced = True
            logging.getLogger("triggerlab").info("Compiling the inner loops. This takes some seconds, the first time.")

    def on_end(self, ended: Any) -> None:
        stopwatch.resume()


event.register("numba:compile", _Announcer())
