"""What makes a function a command: its arguments are explained and checked as on the command line.

One of the checks keeps a result from being written over a file that it was made from.
"""

import functools
import inspect
import os
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np

from triggerlab.commands.shared.options import SHARED, Option
from triggerlab.commands.shared.scenario_options import DEFAULTS
from triggerlab.support.errors import TriggerlabError, listing

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_COLLECTIONS = (list, tuple, set, frozenset, range, np.ndarray)
_DOCSTRING_WIDTH = 100
_DESTINATIONS = ("output", "plot")


def command(
    own_options: Mapping[str, Option] | None = None,
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """Mark the function of a command, which has the shared options and perhaps some of its own.

    If it takes `**options: Unpack[ScenarioOptions]`, its signature lists those, and it is given all of them.
    """
    return lambda function: _checking(function, {**SHARED, **(own_options or {})})


def _checking(function: Callable[Arguments, Returned], options: dict[str, Option]) -> Callable[Arguments, Returned]:
    signature = _with_scenario_options(inspect.signature(function))

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Returned:
        try:
            bound = signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        bound.apply_defaults()
        for name, value in bound.arguments.items():
            bound.arguments[name] = as_taken(name, options[name], value)
        refuse_overwriting([bound.arguments.get("output")], bound.arguments)
        return function(*bound.args, **bound.kwargs)

    checked.__signature__ = _without_types(signature)  # type: ignore[attr-defined]
    checked.options = options  # type: ignore[attr-defined]
    checked.__doc__ = _docstring(function, {name: options[name] for name in signature.parameters})
    return checked


def as_taken(name: str, option: Option, value: Any) -> Any:
    """An option that takes one value is refused several, so that none is dropped."""
    if option.repeatable or not isinstance(value, _COLLECTIONS):
        return value
    values = list(value)
    if len(values) == 1:
        return values[0]
    label = option.metavar if option.positional else "--" + name.replace("_", "-")
    given = listing([str(each) for each in values], most=4) or "none"
    raise TriggerlabError(f"{label} takes one value, but was given {given}. Give it once. {option.if_repeated}".strip())


def _with_scenario_options(signature: inspect.Signature) -> inspect.Signature:
    own = list(signature.parameters.values())
    if not own or own[-1].kind is not inspect.Parameter.VAR_KEYWORD:
        return signature
    positional = [each for each in own if each.kind is inspect.Parameter.POSITIONAL_OR_KEYWORD]
    keywords = [each for each in own if each.kind is inspect.Parameter.KEYWORD_ONLY]
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=value) for name, value in DEFAULTS.items()
    ]
    return signature.replace(parameters=[*positional, *shared, *keywords])


def _without_types(signature: inspect.Signature) -> inspect.Signature:
    """`help` would spell out every alias, and bury the names. Type checkers read the source instead."""
    bare = [each.replace(annotation=inspect.Parameter.empty) for each in signature.parameters.values()]
    return inspect.Signature(bare)


def _docstring(function: Callable[..., object], options: Mapping[str, Option]) -> str:
    """The function's own, and then a line on each argument, in Google's style."""
    lines = [inspect.getdoc(function) or ""]
    if options:
        lines += ["", "Args:"]
    for name, option in options.items():
        text = f"{name}: {option.help}"
        lines.append(textwrap.fill(text, _DOCSTRING_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8))
    return "\n".join(lines)


def refuse_overwriting(destinations: Sequence[str | os.PathLike[str] | None], given: Mapping[str, object]) -> None:
    """Refuse any destination that is a file which one of the `given` options names."""
    sources = [value for name, value in given.items() if name not in _DESTINATIONS]
    if "file" in given:  # `corpus` reads the tables in a folder
        folders = [Path(path).resolve() for path in _paths_in(given["file"]) if path]
        tables = [Path(path) for path in destinations if path and Path(path).suffix not in (".png", ".svg", ".pdf")]
        sources += [table for table, folder in product(tables, folders) if folder in table.resolve().parents]
    for source, destination in product(_paths_in(sources), filter(None, destinations)):
        if _is_same_file(source, destination):
            raise TriggerlabError(f"{destination} is also being read, and would be lost. Write to another file.")


def _is_same_file(source: str, destination: str | os.PathLike[str]) -> bool:
    try:
        return Path(destination).is_file() and Path(source).samefile(destination)
    except (OSError, ValueError):  # most options are not files
        return False


def _paths_in(value: object) -> Iterator[str]:
    """Whatever may be a path, also within text such as script.py:name, a.csv:0.7, a.csv@5000 or english=a.csv."""
    if isinstance(value, str):
        beginnings = [0, *(mark.end() for mark in re.finditer("=", value))]
        ends = [len(value), *(mark.start() for mark in re.finditer("[:@]", value))]
        for beginning, end in product(beginnings, ends):
            yield value[beginning:end]
    elif isinstance(value, os.PathLike):
        yield os.fspath(value)
    elif isinstance(value, Mapping):
        yield from _paths_in(list(value.values()))
    elif isinstance(value, list | tuple | set):
        for each in value:
            yield from _paths_in(each)
