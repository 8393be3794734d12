"""A command, made from the public function of the same name.

The function's signature gives the options and their defaults, so the two cannot drift apart. The
function's file gives the words: EXAMPLES, and OPTIONS of its own.
"""

import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, get_args, get_type_hints

import typer

import triggerlab
from triggerlab.cli.progress import print_notice
from triggerlab.commands.shared.options import Option
from triggerlab.commands.shared.public import as_taken, refuse_overwriting
from triggerlab.commands.shared.result import FIGURE_ENDINGS, Result
from triggerlab.support.errors import TriggerlabError, unknown
from triggerlab.support.files import check_writable
from triggerlab.views.export import BINARY_FORMATS, format_of

_STANDARD_OUTPUT = ("-", "/dev/stdout")


def bind(name: str) -> Callable[..., None]:
    function = getattr(triggerlab, name)
    returned = get_type_hints(function)["return"]
    kind: type[Result] = (get_args(returned) or [returned])[0]  # of several kinds, each is written in the same ways
    options = options_of(name)

    def command(**typed: Any) -> None:
        _run(function, kind, {key: _value(key, options[key], value) for key, value in typed.items()})

    defaults = {key: parameter.default for key, parameter in inspect.signature(function).parameters.items()}
    for key in _output_options(kind):
        defaults.setdefault(key, None)
    parameters = [_parameter(key, default, options[key]) for key, default in defaults.items()]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def examples_of(name: str) -> tuple[str, ...]:
    return import_module(getattr(triggerlab, name).__module__).EXAMPLES


def options_of(name: str) -> dict[str, Option]:
    """The shared options, and a command's own."""
    return getattr(triggerlab, name).options


def _output_options(kind: type[Result]) -> list[str]:
    has_table = "csv" in kind.endings.values()
    has_figure = kind.plot is not Result.plot
    offered = {"format": has_table, "output": True, "plot": has_figure}
    return [key for key, is_offered in offered.items() if is_offered]


def _parameter(name: str, default: Any, option: Option) -> inspect.Parameter:
    """Every option with a value is collected as a list, since Typer would otherwise keep only the last one."""
    declared: Any
    if option.positional:
        is_list = option.repeatable
        declared = typer.Argument(metavar=option.metavar, help=option.help, show_default=False)
    else:
        is_list = option.kind is not bool
        metavar = option.metavar or None
        declared = typer.Option(*option.names, metavar=metavar, help=option.help, rich_help_panel=option.panel)
    if is_list and default is not None and default is not inspect.Parameter.empty:
        default = [option.kind(default)]
    kind = list[option.kind] if is_list else option.kind  # type: ignore[name-defined]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, declared]
    )


def _value(name: str, option: Option, typed: Any) -> Any:
    value = as_taken(name, option, typed)
    if option.if_missing and not value:
        raise TriggerlabError(option.if_missing)
    return value


def _run(function: Callable[..., Result], kind: type[Result], given: dict[str, Any]) -> None:
    format, output, plot = given.pop("format", None), given.pop("output"), given.pop("plot", None)
    own = inspect.signature(function).parameters
    writes_table = "output" in own and "format" in own  # it writes to the output as it goes
    writes_other = "output" in own and not writes_table  # its output is a page or a folder
    if output in _STANDARD_OUTPUT and not writes_other:
        output = None

    _check_format(kind, format)
    refuse_overwriting([output, plot], given)
    if output and plot and Path(output).resolve() == Path(plot).resolve():
        raise TriggerlabError(f"The table and the figure would both go to {plot}. Give each a file of its own.")
    if plot:
        _check_destination(plot, FIGURE_ENDINGS, None)

    if writes_table:
        _deliver(function(**given, output=output, format=format), format, output, plot, written=True)
    elif writes_other:
        _deliver(function(**given, output=output), format, None, plot)
    else:
        if output:
            _check_destination(output, kind.endings, format)
        _deliver(function(**given), format, output, plot)


def _check_format(kind: type[Result], format: str | None) -> None:
    printable = [each for each in dict.fromkeys(["table", *kind.endings.values()]) if each not in BINARY_FORMATS]
    if format is not None and format not in printable:
        raise unknown("format", format, printable)


def _check_destination(path: str, endings: dict[str, str], format: str | None) -> None:
    """Find a mistake in where the result goes before the work, not after it."""
    if format is None:
        format_of(path, endings)
    check_writable(path)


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
    for notice in result.notices:
        print_notice(notice)
    for path in filter(None, (output, plot)):
        print_notice(f"Wrote {path}")
    if result.exit_status:
        raise typer.Exit(result.exit_status)
