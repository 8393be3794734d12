"""`learners`: the built-in learners and their settings."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import polars as pl

from triggerlab.commands.shared.options import argument
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.core.learner import Learner
from triggerlab.core.settings import spell_value
from triggerlab.learning.catalogue import EXAMPLE_SPEC, LEARNERS, learner_class
from triggerlab.views.document import Block, Note, Table

EXAMPLES = ("learners", "learners variational", "learners --format json")
OPTIONS = {"name": argument("NAME", "One learner, to see its source, its defaults and what its settings mean.")}


@command(OPTIONS)
def learners(name: str | None = None) -> "Learners":
    """What each built-in learner does. With a `name`, that learner's settings with their defaults, and its source."""
    names = LEARNERS if name is None else [name]
    return Learners(kinds=list(map(learner_class, names)), scenario={"name": name})


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learners(Result):
    kinds: list[type[Learner]]

    @property
    def settings(self) -> pl.DataFrame:
        """A row for each setting of each learner, with its default."""
        rows = [
            (kind.name, each.name, spell_value(each.default), each.metadata["meaning"])
            for kind in self.kinds
            for each in fields(kind)
        ]
        return pl.DataFrame(rows, dict.fromkeys(("learner", "setting", "default", "meaning"), pl.String), orient="row")

    def frames(self) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(
            {
                "learner": kind.name,
                "summary": (kind.__doc__ or "").splitlines()[0],
                "exact": kind.process is not Learner.process,
                "runs": kind.default_runs,
                "sentences": kind.default_sentences,
                "settings": ",".join(f"{each.name}={spell_value(each.default)}" for each in fields(kind)),
                "source": kind.source,
            }
            for kind in self.kinds
        )

    def blocks(self) -> list[Block]:
        exact = "is a finite Markov chain, and is solved where that chain is small enough"
        if self.scenario["name"] is None:
            return [
                f"There are {len(self.kinds)} learners. Choose one with --learner, as in --learner {EXAMPLE_SPEC}.",
                Table(self.table.select("learner", "exact", "summary"), shorten="never"),
                Note(f"An exact learner {exact}. `triggerlab learners NAME` gives one's settings and source."),
            ]
        row = self.table.row(0, named=True)
        settings = (
            Table(self.settings.drop("learner"), shorten="never") if self.settings.height else "It has no settings."
        )
        method = f"It {exact}. " if row["exact"] else ""
        return [
            f"{row['learner']}: {row['summary']} Source: {row['source']}.",
            settings,
            Note(f"{method}By default `simulate` makes {row['runs']:,} runs, of up to {row['sentences']:,} sentences."),
        ]
