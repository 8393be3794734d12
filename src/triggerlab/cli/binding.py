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
from triggerlab.api.result import FIGURE_ENDINGS, Result
from triggerlab.cli.notices import print_notice
from triggerlab.cli.options import SHARED
from triggerlab.support.errors import TriggerlabError, unknown
from triggerlab.support.files import check_writable
from triggerlab.views.export import format_of


def bind(name: str, module: ModuleType) -> Callable[..., None]:
    function = getattr(triggerlab, name)
    own = inspect.signature(function).parameters
    kind: type[Result] = get_type_hints(function)["return"]
    options = {**SHARED, **getattr(module, "OPTIONS", {})}

    def command(format: str | None = None, plot: str | None = None, **given: Any) -> None:
        # A function with an `output` of its own writes it as it goes.
        output = None if "output" in own else given.pop("output")
        _check_destinations(kind, format, output, plot, given)
        if "format" in own:  # then what it writes is the table itself, which is not printed as well
            _deliver(function(**given, format=format), format, given["output"], plot, written=True)
        else:
            _deliver(function(**given), format, output, plot)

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


def _check_destinations(
    kind: type[Result], format: str | None, output: str | None, plot: str | None, given: dict[str, Any]
) -> None:
    """Find a mistake in where the result goes before the work, not after it."""
    printable = [each for each in kind.endings.values() if each not in ("parquet", "xlsx")]
    if format is not None and format not in printable:
        raise unknown("format", format, printable)
    if output and not format:
        format_of(output, kind.endings)
    if plot:
        format_of(plot, FIGURE_ENDINGS)
    sources = [Path(value) for key, value in given.items() if key != "output" and isinstance(value, str)]
    for destination in filter(None, [output, plot, given.get("output")]):
        if destination != given.get("output"):
            check_writable(destination)
        if Path(destination).is_file() and any(_is_same(source, destination) for source in sources):
            raise TriggerlabError(f"{destination} is also being read, and would be lost. Write to another file.")


def _is_same(source: Path, destination: str) -> bool:
    try:
        return source.samefile(destination)
    except OSError:  # most options are not files
        return False


def _deliver(result: Result, format: str | None, output: str | None, plot: str | None, written: bool = False) -> None:
    if not output:
        result.write(sys.stdout, format or "table")
    elif not written:
        result.save(output, format)
    if plot:
        result.save(plot)
    for notice in [*result.notices, *(f"Wrote {path}" for path in (output, plot) if path)]:
        print_notice(notice)
    if result.exit_status:
        raise typer.Exit(result.exit_status)
