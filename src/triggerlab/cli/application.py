"""The commands, as a Typer application. Only the one that is asked for gets loaded."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from triggerlab.support.version import VERSION

# The panels of --help. The summaries stand here so that listing the commands loads none of them.
COMMANDS = {
    "What is there": {
        "spaces": "List the built-in spaces, with their settings and sources.",
        "learners": "List the built-in learners, or give one's settings and source.",
        "show": "Describe a space: its parameters, grammars, neighbours, languages and derivations.",
        "triggers": "Which forms reveal which parameter values? Also subsets and equivalent grammars.",
        "smoothness": "Do neighbouring grammars have more similar languages than other grammars do?",
        "typology": "List the distinct languages, with how many grammars give each. Exact.",
        "rank": "For a tableau file: the strata that fit its winners, or the rows that conflict.",
        "weigh": "For a tableau file: fit MaxEnt weights to its frequencies, or find the least Harmonic "
        "Grammar weights.",
    },
    "What gets learned": {
        "learnability": "Is each target learnable, how surely and how fast, and if not, why? Exact.",
        "chain": "One target's Markov chain: matrix, closed classes, convergence and state diagram.",
        "repair": "Cures for unlearnable targets, and what each one harms.",
        "compare": "What a change of theory does: which traps the second space gains and loses.",
        "noise": "Success against the level of noise, and the best level.",
        "change": "How a population's grammars change when each generation learns from the last.",
        "corpus": "Which grammars fit each treebank or attested pattern, and where do learners who hear it end up?",
    },
    "Simulate, teach and check": {
        "simulate": "How often do simulated learners succeed, and after how many sentences? Repeat --learner "
        "to compare them.",
        "trace": "One learner, sentence by sentence: what it heard, tried and kept, and why.",
        "generate": "Write what a learner would hear, or minimal pairs, to train and test a model of your own.",
        "report": "The main analyses on one interactive page, which opens offline and can be projected, "
        "printed or emailed.",
        "reproduce": "Each figure of Turkel's thesis and Marcolli's slides, beside ours. Exits 1 if an expected "
        "match fails.",
    },
}
EXAMPLES = ("learnability v2", "chain v2 --target english --plot chain.png", "report v2 -o v2.html")


class _BareFlags:
    """Help says nothing of a flag's type. This is the one way to reach --help's own flag, which Typer adds."""

    def get_params(self, ctx: Any) -> Any:
        parameters = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class _Command(_BareFlags, TyperCommand):
    pass


class _Group(_BareFlags, TyperGroup):
    pass


def build(asked: str | None) -> typer.Typer:
    """The application, with full options for the command `asked` and a line of help for the others."""
    app = typer.Typer(
        cls=_Group,
        help="Given these grammars, this input and this learner: what gets learned, how surely and how fast?",
        epilog=_examples(EXAMPLES),
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top_level)
    for panel, summaries in COMMANDS.items():
        for name, summary in summaries.items():
            if name == asked:
                from triggerlab.cli.binding import bind, examples_of

                app.command(name, cls=_Command, help=summary, epilog=_examples(examples_of(name)))(bind(name))
            else:
                app.command(name, help=summary, rich_help_panel=panel)(lambda: None)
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
