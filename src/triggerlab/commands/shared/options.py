"""The options that several commands have. Each means the same in all of them."""

from typing import Annotated, Any

import typer

_QUESTION, _SIMULATION, _OUTPUT = "Options", "Simulation and large jobs", "Output"


def option(kind: Any, metavar: str, help: str, *names: str, panel: str = _QUESTION) -> Any:
    """`kind` is str, int or list[str]; the public function reads and checks the text."""
    return Annotated[kind, typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel)]


def flag(name: str, help: str, panel: str = _QUESTION) -> Any:
    return Annotated[bool, typer.Option(name, help=help, rich_help_panel=panel)]


def argument(metavar: str, help: str) -> Any:
    return Annotated[str, typer.Argument(metavar=metavar, help=help, show_default=False)]


SHARED = {
    "space": argument("SPACE", "A built-in space (see 'triggerlab spaces'), a file, or script.py:name."),
    "target": option(
        list[str], "G", "A name (L5), alias (english) or setting (010, or P1=0,P2=1,P3=0); or all. Repeatable."
    ),
    "learner": option(list[str], "SPEC", "See 'triggerlab learners'. As in tla:greedy=no. Repeat it to compare."),
    "start": option(str, "S", "random, others, farthest, worst, a grammar, or fixed values such as P3=0."),
    "success": option(str, "S", "What counts: the target's language, the very grammar, or any superset."),
    "noise": option(str, "X", "The share of speakers who have other grammars: 0.08 or 8%."),
    "noise_model": option(str, "M", "speakers, or foreign if noise is never a form of the target."),
    "input": option(str, "FILE", "What the learner hears: a form,weight table or a CoNLL-U file."),
    "after": option(list[str], "M", "The state after exactly M sentences. Repeatable."),
    "exact": flag("--exact", "Fractions instead of floats, for small chains."),
    "runs": option(str, "R", "How many learners to simulate.", panel=_SIMULATION),
    "sentences": option(str, "M", "The most sentences that a simulated learner hears.", panel=_SIMULATION),
    "seed": option(int, "S", "Without one, a seed is drawn and reported.", panel=_SIMULATION),
    "workers": option(int, "N", "Local cores to use; all by default.", panel=_SIMULATION),
    "scheduler": option(str, "ADDRESS", "Run on this Dask cluster instead.", panel=_SIMULATION),
    "format": option(str, "F", "table (the default), csv, tsv, json, markdown or latex.", "--format", panel=_OUTPUT),
    "output": option(
        str, "FILE", "Write to .csv, .tsv, .json, .md, .tex, .txt, .xlsx or .parquet.", "--output", "-o", panel=_OUTPUT
    ),
    "plot": option(str, "FILE", "Draw the figure to .png, .svg or .pdf.", panel=_OUTPUT),
}
