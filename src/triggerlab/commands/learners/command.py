"""`learners`: the built-in learners and their settings."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import polars as pl

from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.core.learner import Learner
from triggerlab.core.settings import spell_value
from triggerlab.learners.catalogue import EXAMPLE_SPEC, LEARNERS, learner_class
from triggerlab.views.document import Block, Note, Table

EXAMPLES = ("learners", "learners --format json")


@command()
def learners() -> "Learners":
    """What each built-in learner does, its settings with their defaults, and its source."""
    return Learners(kinds=[learner_class(name) for name in LEARNERS])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Learners(Result):
    kinds: list[type[Learner]]

    @property
    def settings(self) -> pl.DataFrame:
        """A row for each setting of each learner, with its default."""
        return pl.DataFrame(
            {
                "learner": kind.name,
                "setting": each.name,
                "default": spell_value(each.default),
                "meaning": each.metadata["meaning"],
            }
            for kind in self.kinds
            for each in fields(kind)
        )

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
        return [
            f"There are {len(self.kinds)} learners. Choose one with --learner, as in --learner {EXAMPLE_SPEC}.",
            Table(self.table.drop("settings")),
            Table(self.settings, "Settings"),
            Note(
                "An exact learner is a finite Markov chain, and is solved where that chain is small enough. "
                "Runs and sentences are the defaults of `simulate`."
            ),
        ]
