"""`rank`: the strata that fit some tableaux' winners, or the rows that conflict."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from triggerlab.analyses.rankings.strata import Conflict, Fit, Strata, fit_forms, fit_winners
from triggerlab.commands.rank.arguments import Arguments
from triggerlab.commands.shared.loading import InputLike, SpaceLike
from triggerlab.commands.shared.options import argument, flag, option
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.tableaux import load_tableaux, notices_of, with_input
from triggerlab.commands.shared.winners import Winners, chosen_winners, conflict_sentence, conflict_table
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.errors import TriggerlabError
from triggerlab.views.document import Block, Note, Table
from triggerlab.views.panels import Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXAMPLES = (
    "rank tableaux.txt",
    "rank tableaux.xlsx --winners commonest",
    "rank tableaux.txt --arguments --plot hasse.pdf",
    "rank ot-metrics --input stress-patterns.csv",
)
OPTIONS = {
    "space": argument("FILE", "An OTSoft or Praat file, ot-metrics, or script.py:name."),
    "input": option(str, "FILE", "The attested forms, as a table or a PairDistribution, instead of the file's own."),
    "target": option(str, "RANKING", "Take this ranking's winners instead."),
    "winners": option(
        str, "W", "attested (the default): every form with a frequency; commonest: each input's most frequent."
    ),
    "arguments": flag("--arguments", "The rankings that the winners require, with a winner and loser for each."),
}


@command(OPTIONS)
def rank(
    space: SpaceLike,
    *,
    input: InputLike | None = None,
    target: str | None = None,
    winners: str | None = None,
    arguments: bool = False,
) -> "Rank":
    """The strata that fit the winners, by Recursive Constraint Demotion, or as few conflicting rows as can be found.

    The winners are the candidates with a frequency, in the file or in `input`; or those of the `target` ranking.
    The result has `.strata`, `.conflict`, `.arguments` and `.unnecessary`, and its figure is the Hasse diagram.
    """
    loaded, heard = with_input(load_tableaux(space, "rank"), input)
    wanted = chosen_winners(loaded, heard, target, winners)
    return Rank(
        space=loaded,
        winners=wanted,
        fit=(fit_forms if wanted.heard else fit_winners)(loaded, wanted.chosen),
        with_arguments=arguments,
        scenario={"space": loaded.name, **wanted.record, "arguments": arguments},
        notices=notices_of(loaded, wanted.heard),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rank(Result):
    space: RankingSpace
    winners: Winners
    fit: Fit[Strata]
    with_arguments: bool

    @property
    def consistent(self) -> bool:
        """Whether some ranking gives every winner."""
        return self.fit.conflict is None

    @cached_property
    def strata(self) -> list[list[str]]:
        """Constraints from the top stratum down; none if the winners conflict."""
        strata = self.fit.grammar.strata if self.fit.grammar else []
        return [[self.space.constraints[constraint] for constraint in stratum] for stratum in strata]

    @cached_property
    def conflict(self) -> pl.DataFrame | None:
        """Winner-loser pairs that no ranking fits; or, where structure is hidden, forms."""
        return conflict_table(self.space, self.fit.conflict) if self.fit.conflict else None

    @property
    def arguments(self) -> pl.DataFrame:
        """The skeletal basis, with a row for each constraint `below`, and a winner and loser that prove it."""
        return self._arguments.table

    @property
    def most_informative(self) -> list[str]:
        """The same arguments with all that follows from them by transitivity."""
        return [self._arguments.spell(argument) for argument in self._arguments.bases.most_informative]

    @property
    def unnecessary(self) -> list[str]:
        """The constraints without any one of which the winners can still be ranked for."""
        return self._arguments.unnecessary

    def frames(self) -> Iterator[pl.DataFrame]:
        if self.conflict is not None:
            yield self.conflict
        elif self.with_arguments:
            yield self.arguments
        else:
            rows = [(number, name) for number, stratum in enumerate(self.strata, 1) for name in stratum]
            yield pl.DataFrame(rows, ["stratum", "constraint"], orient="row")

    def blocks(self) -> list[Block]:
        if self.fit.conflict:
            return self._conflict_blocks(self.fit.conflict)
        if self.with_arguments:
            return self._arguments.blocks(self.winners.phrase)
        return self._strata_blocks()

    def plot(self, ax: Panels = None) -> "Figure":
        from triggerlab.commands.rank.figure import hasse_diagram

        return hasse_diagram(ax, self.space.constraints, self._arguments.bases.skeletal, self._arguments.strata)

    @cached_property
    def _arguments(self) -> Arguments:
        if self.fit.grammar is None:
            raise TriggerlabError(
                f"No ranking of {self.space.name} gives every winner, so there are no arguments and no diagram. "
                "`rank` alone shows the conflict."
            )
        return Arguments(self.space, self.fit.grammar)

    def _strata_blocks(self) -> list[Block]:
        order = " >> ".join("{" + ", ".join(stratum) + "}" for stratum in self.strata)
        frame = pl.DataFrame(
            {"stratum": range(1, len(self.strata) + 1), "constraints": [", ".join(each) for each in self.strata]}
        )
        note = "Each constraint stands as high as it can, and any order within a stratum gives the same winners."
        if self.fit.grammar and self.fit.grammar.parsed:
            note += " The forms hide their structure: these strata fit one way to parse them, and others may fit too."
        return [
            f"In {self.space.name}, {order} gives {self.winners.phrase}.",
            Table(frame),
            Note(f"{note} --arguments shows which rankings the winners require."),
        ]

    def _conflict_blocks(self, conflict: Conflict) -> list[Block]:
        reason = "every constraint that prefers one of the winners also prefers one of the losers"
        blocks: list[Block] = [
            f"No ranking of {self.space.name} gives every winner. {conflict_sentence(self.space, conflict, reason)}",
            Table(self.table, shorten="if long"),
        ]
        if self.winners.varies:
            advice = (
                "Some inputs have several attested outputs, and one ranking gives several only if they tie. "
                "Try --winners commonest, or `weigh` to match their frequencies."
            )
            blocks.append(Note(advice))
        return blocks
