"""The `triggerlab` command. Only the command that is asked for gets loaded."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated

import typer

from triggerlab.cli.notices import print_notice, show_log
from triggerlab.cli.progress import watching
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.version import VERSION

COMMANDS = {
    "What is there": ("spaces", "learners", "show", "triggers", "smoothness", "typology", "rank", "weigh"),
    "What gets learned": ("learnability", "chain", "repair", "compare", "noise", "change", "corpus"),
    "Simulate, teach and check": ("simulate", "trace", "report", "reproduce"),
}
EXAMPLES = ("learnability v2", "chain v2 --target english --plot chain.png", "report v2 -o v2.html")
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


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


def program() -> None:
    """Run as a process of its own."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a Windows pipe would otherwise fail on IPA
    # Imports make many objects and no garbage. Searching them, then and at exit, takes a fifth of a short job.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    show_log()
    with watching():
        main(sys.argv[1:])


def main(words: Sequence[str]) -> None:
    asked = next((word for word in words if not word.startswith("-")), None)
    try:
        with _stdout_explained():
            build(asked)(list(words), prog_name="triggerlab")
    except TriggerlabError as error:
        print_notice(f"Error: {error}")
        sys.exit(2)


@contextmanager
def _stdout_explained() -> Iterator[None]:
    """Files explain their own failures, so a full disk that is met here is the one that stdout goes to."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EPIPE):
            raise
        # Python would try again to write what is left in the buffer, and fail again, as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:  # a reader such as `head` has seen enough
            sys.exit(1)
        raise TriggerlabError(
            f"Cannot write the output: {error.strerror}. Make room on the disk, or write elsewhere with -o."
        ) from error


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
