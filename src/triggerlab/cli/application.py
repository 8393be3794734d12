"""The commands, as a Typer application. Only the one that is asked for gets loaded."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from triggerlab.support.version import VERSION

COMMANDS = {
    "What is there": ("spaces", "learners", "show", "triggers", "smoothness", "typology", "rank", "weigh"),
    "What gets learned": ("learnability", "chain", "repair", "compare", "noise", "change", "corpus"),
    "Simulate, teach and check": ("simulate", "trace", "report", "reproduce"),
}
EXAMPLES = ("learnability v2", "chain v2 --target english --plot chain.png", "report v2 -o v2.html")


def build(asked: str | None) -> typer.Typer:
    """The application, with full options for the command `asked` and a line of help for the others."""
    app = typer.Typer(
        help="Given these grammars, this input and this learner: what gets learned, how surely and how fast?",
        epilog=_examples(EXAMPLES),
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top_level)
    known = any(asked in names for names in COMMANDS.values())
    for panel, names in COMMANDS.items():
        for name in [name for name in names if name == asked or not known]:
            module = import_module(f"triggerlab.commands.{name}.help")
            add = app.command(name, help=module.__doc__, epilog=_examples(module.EXAMPLES), rich_help_panel=panel)
            if known:
                from triggerlab.cli.binding import bind

                add(bind(name))
            else:
                add(lambda: None)
    return app


def _examples(examples: Sequence[str]) -> str:
    return "\n\n".join(["Examples:", *(f"triggerlab {example}" for example in examples)])


def _print_version(asked: bool) -> None:
    if asked:
        print(f"triggerlab {VERSION}")
        raise typer.Exit


def _top_level(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Holds the options that come before a command."""
