"""The options that several commands have. Each means the same in all of them.

An option is plain data. Its one text is shown both by `--help` and by `help(triggerlab.simulate)`.
"""

from dataclasses import dataclass
from typing import get_args, get_origin

from triggerlab.support.errors import listing
from triggerlab.views.export import ENDINGS, TEXT_FORMATS

QUESTION, SIMULATION, OUTPUT = "Options", "Simulation and large jobs", "Output"  # the panels of --help


@dataclass(frozen=True, kw_only=True)
class Option:
    help: str
    metavar: str = ""
    kind: type = str  # str, int or bool; the public function reads and checks the text
    repeatable: bool = False
    positional: bool = False
    names: tuple[str, ...] = ()  # by default, the function's keyword with hyphens
    panel: str = QUESTION
    if_repeated: str = ""  # what to do instead, for an option that takes one value
    if_missing: str = ""  # the refusal, for an option that only the command line requires


def option(kind: type, metavar: str, help: str, *names: str, panel: str = QUESTION, if_repeated: str = "") -> Option:
    """`kind` is str or int, or list[str] for an option that may be repeated."""
    repeatable = get_origin(kind) is list
    return Option(
        kind=get_args(kind)[0] if repeatable else kind,
        repeatable=repeatable,
        metavar=metavar,
        help=help,
        names=names,
        panel=panel,
        if_repeated=if_repeated,
    )


def flag(name: str, help: str, panel: str = QUESTION) -> Option:
    return Option(kind=bool, names=(name,), help=help, panel=panel)


def argument(metavar: str, help: str, *, repeatable: bool = False) -> Option:
    return Option(positional=True, repeatable=repeatable, metavar=metavar, help=help)


def format_option(*own_formats: str) -> Option:
    formats = ["table (the default)", *own_formats, *(each for each in TEXT_FORMATS if each != "table")]
    return option(str, "F", f"{listing(formats, last='or', most=len(formats))}.", "--format", panel=OUTPUT)


SHARED = {
    "space": argument("SPACE", "A built-in space (see `triggerlab spaces`), a file, or script.py:name."),
    "target": option(
        list[str], "G", "A name (L5), alias (english) or setting (010, or P1=0,P2=1,P3=0); or all. Give one or more."
    ),
    "learner": option(
        list[str], "SPEC", "One of `triggerlab learners`, with any settings, as in tla:greedy=no. Several are compared."
    ),
    "start": option(
        str,
        "S",
        "Where learners begin: random, others, farthest, worst, defaults, a grammar, or values such as P3=0.",
        if_repeated="To fix several values, put commas between them, as in P1=0,P3=0.",
    ),
    "success": option(
        str, "S", "What counts as success: the target's language, the very grammar, or any superset of the language."
    ),
    "noise": option(
        str,
        "X",
        "The share of speakers who have other grammars: 0.08 or 8%.",
        if_repeated="To compare levels, use `triggerlab noise`, or --vary noise=0,0.1 where a command has it.",
    ),
    "noise_model": option(str, "M", "speakers, or foreign if noise is never a form of the target."),
    "input": option(
        list[str],
        "X",
        "What the learner hears: a form,weight table, CoNLL-U, CHAT or a grammar. Several are mixed, equally or in "
        "shares such as X:0.7. X@5000 takes over from sentence 5,000 on, and english=X is for that target alone.",
    ),
    "without": option(
        list[str], "SYMBOL", "A phrase or word that no speaker uses, such as Embedded. What counts as success stays."
    ),
    "vary": option(
        list[str], "NAME=A,B,C", "Try each value of a learner's setting, or of noise. Several names make a grid."
    ),
    "after": option(list[str], "M", "Judge learners after exactly this many sentences."),
    "exact": flag("--exact", "Fractions instead of floats, for small chains."),
    "runs": option(str, "R", "How many learners to simulate.", panel=SIMULATION),
    "sentences": option(str, "M", "The most sentences that a simulated learner hears.", panel=SIMULATION),
    "seed": option(int, "S", "Makes a random result repeatable. Without one, a seed is drawn.", panel=SIMULATION),
    "workers": option(int, "N", "Local cores to use; all by default.", panel=SIMULATION),
    "scheduler": option(str, "ADDRESS", "Run on this Dask cluster instead of the local cores.", panel=SIMULATION),
    "format": format_option(),
    "output": option(
        str,
        "FILE",
        f"Write to {listing(list(ENDINGS), last='or', most=len(ENDINGS))}.",
        "--output",
        "-o",
        panel=OUTPUT,
    ),
    "plot": option(str, "FILE", "Draw the figure to .png, .svg or .pdf.", panel=OUTPUT),
}
