"""A command, made from the public function of the same name.

The function's signature gives the options and their defaults, so the two cannot drift apart. The
command's module gives the words: its docstring, EXAMPLES, and OPTIONS of its own.
"""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, get_args, get_origin, get_type_hints

import typer

import triggerlab
from triggerlab.cli.notices import print_notice
from triggerlab.commands.shared.options import SHARED
from triggerlab.commands.shared.result import FIGURE_ENDINGS, Result
from triggerlab.support.errors import TriggerlabError, unknown
from triggerlab.support.files import check_writable
from triggerlab.views.export import BINARY_FORMATS, format_of

_STANDARD_OUTPUT = ("-", "/dev/stdout")


def bind(name: str, module: ModuleType) -> Callable[..., None]:
    function = getattr(triggerlab, name)
    own = inspect.signature(function).parameters
    kind: type[Result] = get_type_hints(function)["return"]
    options = {**SHARED, **getattr(module, "OPTIONS", {})}

    def command(format: str | None = None, plot: str | None = None, **given: Any) -> None:
        output = given.pop("output")
        if output in _STANDARD_OUTPUT and ("output" not in own or "format" in own):
            output = None
        _refuse_overwriting_sources([output, plot], given)
        _check_format(kind, format)
        if plot:
            _check_destination(plot, FIGURE_ENDINGS, None)
        if "output" not in own:
            if output:
                _check_destination(output, kind.endings, format)
            _deliver(function(**given), format, output, plot)
        elif "format" in own:  # it writes its table to the output as it goes
            _deliver(function(**given, output=output, format=format), format, output, plot, written=True)
        else:  # its output is a page or a folder, and its table is still printed
            _deliver(function(**given, output=output), format, None, plot)

    defaults = {key: parameter.default for key, parameter in own.items()}
    offered = {"format": "table" in kind.endings.values(), "output": True, "plot": kind.plot is not Result.plot}
    defaults |= {key: None for key in offered if offered[key] and key not in own}
    parameters = [_parameter(key, default, options[key]) for key, default in defaults.items()]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _parameter(name: str, default: Any, annotation: Any) -> inspect.Parameter:
    kind = get_args(annotation)[0]
    if default is not None and default is not inspect.Parameter.empty:
        default = [str(default)] if get_origin(kind) is list else kind(default)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _check_format(kind: type[Result], format: str | None) -> None:
    printable = [each for each in kind.endings.values() if each not in BINARY_FORMATS]
    if format is not None and format not in printable:
        raise unknown("format", format, printable)


def _check_destination(path: str, endings: dict[str, str], format: str | None) -> None:
    """Find a mistake in where the result goes before the work, not after it."""
    if format is None:
        format_of(path, endings)
    check_writable(path)


def _refuse_overwriting_sources(destinations: list[str | None], given: dict[str, Any]) -> None:
    sources = [Path(value) for value in given.values() if isinstance(value, str)]
    for destination in filter(None, destinations):
        if any(_is_same(source, destination) for source in sources):
            raise TriggerlabError(f"{destination} is also being read, and would be lost. Write to another file.")


def _is_same(source: Path, destination: str) -> bool:
    try:
        return source.samefile(destination)
    except OSError:  # most options are not files
        return False


def _deliver(result: Result, format: str | None, output: str | None, plot: str | None, written: bool = False) -> None:
    # The figure comes first, since a reader such as `head` may close the pipe. If it fails, the table is still kept.
    try:
        if plot:
            result.save(plot)
    finally:
        if not output:
            result.write(sys.stdout, format or "table")
        elif not written:
            result.save(output, format)
    for notice in [*result.notices, *(f"Wrote {path}" for path in (output, plot) if path)]:
        print_notice(notice)
    if result.exit_status:
        raise typer.Exit(result.exit_status)
