"""What makes a function a command: its arguments are explained and checked as on the command line."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypeVar

import numpy as np

from triggerlab.commands.shared.options import SHARED, Option
from triggerlab.commands.shared.scenario_options import DEFAULTS
from triggerlab.commands.shared.sources import refuse_overwriting
from triggerlab.support.errors import TriggerlabError, listing

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_COLLECTIONS = (list, tuple, set, frozenset, range, np.ndarray)
_DOCSTRING_WIDTH = 100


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
