"""Compiling kernels with Numba, through a cache that is never stale and that replaces damaged files.

Only Numba's documented interface is used. Whatever cannot be compiled runs in plain Python, and a notice says why.
"""

import hashlib
import inspect
import logging
import os
import re
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from numba.core import cgutils, event
from numba.core.errors import NumbaError
from numba.extending import intrinsic, is_jitted, overload

from triggerlab.support import arguments, struct_types, vector_types
from triggerlab.support.arguments import Foreign, Items, Kind, layout_of, structs_in
from triggerlab.support.fingerprints import Ingredients, is_users
from triggerlab.support.interrupts import Abandoned, check_flag, stop_if_abandoned
from triggerlab.support.parallel import interruptibly
from triggerlab.support.progress import stopwatch
from triggerlab.support.struct_types import INLINED, OPTIONS, assembler, teach_helper, teach_kernel

_SHAPING_EVERY_KERNEL = __file__, arguments.__file__, struct_types.__file__, vector_types.__file__
_SHAPING_VARIABLES = "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX", "NUMBA_OPT", "NUMBA_BOUNDSCHECK"

Warn = Callable[[str], None]

_entries: dict[tuple[Callable[..., Any], Hashable], Any] = {}  # None where compiling has failed
_lock = threading.RLock()


def compile_call(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], warn: Warn
) -> Callable[[], Any] | None:
    """A call of a kernel in machine code, or None if that cannot be made. Then `warn` is given the cause."""
    if kwargs:
        args = inspect.signature(function).bind(*args, **kwargs).args
    leaves: list[Any] = []
    key = function, layout_of(args, leaves)
    if key not in _entries:
        add_entry = partial(_add_entry, *key, tuple(leaves), warn)
        if threading.current_thread() is threading.main_thread():
            interruptibly(add_entry)  # Ctrl-C would be lost if it were raised in one of LLVM's callbacks
        else:
            add_entry()
    entry = _entries[key]
    return partial(_call, entry, tuple(leaves)) if entry else None


def _add_entry(function: Callable[..., Any], layout: Any, leaves: tuple[Any, ...], warn: Warn) -> None:
    with _lock, stopwatch.paused():
        if (function, layout) not in _entries:
            _entries[function, layout] = _entry_or_notice(function, layout, leaves, warn)


def _call(entry: Callable[..., Any], leaves: tuple[Any, ...]) -> Any:
    return _with_owners(entry(leaves))


def _with_owners(result: Any) -> Any:
    """A view of a borrowed array would not keep its memory alive, so it is copied."""
    if type(result) is tuple:
        return tuple(map(_with_owners, result))
    is_borrowed = isinstance(result, np.ndarray) and result.base is None and not result.flags.owndata
    return result.copy() if is_borrowed else result


def _entry_or_notice(function: Callable[..., Any], layout: Any, leaves: tuple[Any, ...], warn: Warn) -> Any:
    if not is_jitted(numba.njit(function)):
        warn("NUMBA_DISABLE_JIT is set")
        return None
    try:
        return _compile(function, layout, leaves)
    except Exception as error:  # Numba's errors have no common base
        stop_if_abandoned()
        _explain_failure(function, layout, error, warn)
        return None


def _compile(function: Callable[..., Any], layout: Items, leaves: tuple[Any, ...]) -> Any:
    structs = list(structs_in(layout))
    for struct in structs:
        for name, field in zip(struct.kind.fields, struct.fields):
            if isinstance(field, Foreign):
                raise TypeError(f"self.{name} is a {field.of_class.__name__}: give numbers, or lists of numbers")
    classes = [struct.kind.methods for struct in structs]
    users = [method for methods in classes for method in methods.values() if is_users(method)]
    ingredients = Ingredients([function, *users], classes)
    for each in ingredients.functions:
        if hasattr(each, "inlined") and not is_users(each):
            teach_helper(each)

    # Numba names its cache files after the function, and writes them without a lock. So everything that could make the
    # machine code differ is in the name, and two jobs that write one file write the same thing.
    leaf_types = numba.typeof(leaves)
    identity = f"{_compiler()} {ingredients.fingerprint} {leaf_types} {layout}"
    name = f"{function.__name__}_{hashlib.blake2b(identity.encode(), digest_size=8).hexdigest()}"
    scope = {"__name__": __name__, "_kernel": teach_kernel(function, name), "_assemble": assembler(layout, leaf_types)}
    entry = FunctionType(_entry.__code__, scope)
    entry.__qualname__ = name
    with event.install_listener("numba:run_pass", _watcher):
        return _through_cache(entry, (leaf_types,), cache=ingredients.is_complete)


_kernel: Any
_assemble: Any


def _entry(leaves: tuple[Any, ...]) -> Any:
    """What Numba is given. Each copy has a `_kernel` and an `_assemble` of its own."""
    return _kernel(*_assemble(leaves))  # noqa: F821


def _through_cache(entry: Any, signature: tuple[Any, ...], *, cache: bool) -> Any:
    jit = partial(numba.njit, nogil=True, **OPTIONS)
    if not cache:
        return jit(signature)(entry)
    try:
        return jit(signature, cache=True)(entry)
    except NumbaError:
        raise
    except Exception:  # reading a damaged file may raise anything
        stop_if_abandoned()
        with suppress(OSError, RuntimeError):  # the disk is full, or there is no folder that may be written to
            jit(cache=True)(entry).recompile()  # which empties its cache
            return jit(signature, cache=True)(entry)
    return jit(signature)(entry)


@cache
def _compiler() -> str:
    """What every kernel's machine code depends on: our files, the libraries and the processor."""
    files = hashlib.blake2b(b"".join(Path(path).read_bytes() for path in _SHAPING_EVERY_KERNEL)).hexdigest()
    processor = [binding.get_process_triple(), binding.get_host_cpu_name()]
    with suppress(RuntimeError):  # LLVM cannot tell them on every system
        processor.append(binding.get_host_cpu_features().flatten())
    return str([files, numba.__version__, np.__version__, processor, *map(os.environ.get, _SHAPING_VARIABLES)])


def _explain_failure(function: Callable[..., Any], layout: Items, error: Exception, warn: Warn) -> None:
    theirs = [struct.kind for struct in structs_in(layout) if any(map(is_users, struct.kind.methods.values()))]
    if not theirs:
        warn(f"Numba cannot compile {function.__name__} ({_in_brief(error, [])})")
        return
    scripts = [inspect.getfile(each) for each in Ingredients(theirs[0].methods.values()).functions if is_users(each)]
    _warn_of_learner(theirs[0], _in_brief(error, scripts))


@cache
def _warn_of_learner(kind: Kind, cause: str) -> None:
    logging.getLogger("triggerlab").warning(
        f"{kind.name} runs in plain Python, which is far slower, because Numba cannot compile it. {cause}."
    )


def _in_brief(error: Exception, scripts: list[str]) -> str:
    """Numba's message runs to pages. The innermost cause comes just before the first line that it quotes."""
    message = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    names = {Path(script).name for script in scripts}
    quoted = re.finditer(r'File "(?P<file>[^"]*)", line (?P<line>\d+)', message)
    place = next((each for each in quoted if Path(each["file"]).name in names), None)
    before = message[: place.start()] if place else message
    cause = re.split(r"Failed in nopython mode pipeline.*\n", before)[-1].strip().partition("\n")[0]
    cause = re.split(r" of type \w+\([0-9a-f]{12}\)| found for signature", cause)[0][:200].rstrip(".:")
    if not place:
        return cause or type(error).__name__
    return f"At line {place['line']} of {Path(place['file']).name}: {cause}"


class _Watcher(event.Listener):
    """Says what the wait is, the first time that a kernel is not in the cache. It also lets compiling be abandoned."""

    announced = False

    def on_start(self, started: Any) -> None:
        stop_if_abandoned()
        if not self.announced:
            self.announced = True
            logging.getLogger("triggerlab").info("Compiling the inner loops. This takes some seconds, the first time.")

    def on_end(self, ended: Any) -> None:
        pass


_watcher = _Watcher()


@overload(check_flag, jit_options=INLINED)
def _choose_check(flag):  # type: ignore[no-untyped-def]  # Numba wants the same signature twice
    def check(flag):  # type: ignore[no-untyped-def]
        if _read_afresh(flag):
            raise Abandoned

    return check


@intrinsic
def _read_afresh(typing_context: Any, flag: Any) -> Any:
    """LLVM would otherwise read it once, before the loop, not knowing that another thread may set it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = cgutils.create_struct_proxy(flag)(context, builder, value=arguments[0]).data
        return builder.load_atomic(data, "monotonic", 1)

    return flag.dtype(flag), generate
