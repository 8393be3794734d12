"""What `show` gives for a ranking space: its tableaux, or one ranking's winners."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from triggerlab.commands.shared.space_columns import text_column
from triggerlab.commands.shared.tableaux import violations_table
from triggerlab.commands.show.result import ShowResult
from triggerlab.grammars.rankings.names import Ranking
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import MOST_ROWS, Block, Note, Table

_WIDEST_TABLEAU = 70  # characters of constraint names


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownTableaux(ShowResult):
    """A row a candidate, with its violations."""

    space: RankingSpace

    def frames(self) -> Iterator[pl.DataFrame]:
        yield violations_table(self.space.tableaux)

    def blocks(self) -> list[Block]:
        space, tableaux = self.space, self.space.tableaux
        spelled_out = zip(space.constraints, tableaux.long_names or space.constraints)
        constraints = [name if name == full else f"{name} ({full})" for name, full in spelled_out]
        small = len(tableaux.candidates) <= MOST_ROWS and len(" ".join(space.constraints)) <= _WIDEST_TABLEAU
        return [
            f"{space.name} has {space.dimensions}. {space.description}".strip(),
            f"Constraints: {listing(constraints, most=len(constraints))}.{self._fixed}",
            self._violations if small else self._inputs,
            Note(
                'A grammar is a ranking of all the constraints, typed A,B,C or "A>>B>>C"; --grammar shows its winners, '
                "and --tableaux its tableaux. "
                "Neighbours differ by one adjacent swap. --format csv gives every candidate's violations."
            ),
        ]

    @property
    def _fixed(self) -> str:
        pairs = [self.space.name_of(pair) for pair in self.space.tableaux.fixed_pairs]
        return f" Fixed: {listing(pairs, most=16)}." if pairs else ""

    @property
    def _violations(self) -> Table:
        frame = self.table.drop("form").with_columns(pl.when(pl.col("input").is_first_distinct()).then("input"))
        marks = dict.fromkeys(
            frame.columns[-len(self.space.constraints) :], lambda count: f"{count:.10g}" if count else "·"
        )
        return Table(frame, "Violations", {name: name for name in marks}, marks)

    @property
    def _inputs(self) -> Table:
        tableaux = self.space.tableaux
        counts = {"candidates": np.diff(tableaux.offsets), "forms": np.bincount(tableaux.word_of)}
        frame = pl.DataFrame({"input": text_column(tableaux.inputs), **counts})
        return Table(frame, advice="--form with --tableaux shows any one.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ShownRanking(ShowResult):
    """A row a winner."""

    space: RankingSpace
    ranking: Ranking

    def frames(self) -> Iterator[pl.DataFrame]:
        tableaux, [leaders] = self.space.tableaux, self.space.winners_of([self.ranking])
        yield pl.DataFrame(
            {
                "grammar": self.space.name_of(self.ranking),
                "input": word,
                "winner": tableaux.candidates[winner],
                "form": tableaux.forms[tableaux.form_of[winner]],
            }
            for word, leader in zip(tableaux.inputs, leaders)
            for winner in tableaux.tied(leader)
        )

    def blocks(self) -> list[Block]:
        space, winners = self.space, self.table.drop("grammar")
        size = counted(winners["form"].n_unique(), "form")
        hidden = len(space.tableaux.candidates) > len(space.forms)
        return [
            f"In {space.name}, {space.name_of(self.ranking)} licenses {size}.",
            Table(
                winners if hidden else winners.drop("form"), shorten="if long" if self.scenario["forms"] else "to fit"
            ),
            Note("--derive shows which constraints rule out the other candidates."),
        ]
