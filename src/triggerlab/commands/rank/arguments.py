"""Ranking arguments as a table and in words."""

from functools import cached_property

import polars as pl

from triggerlab.analyses.rankings.arguments import Argument, fusional_reduction, unnecessary
from triggerlab.analyses.rankings.strata import Strata
from triggerlab.commands.shared.tableaux import pairs_table
from triggerlab.grammars.rankings.demotion import FIXED
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import MOST_ITEMS, Block, Note, Table


class Arguments:
    def __init__(self, space: RankingSpace, fit: Strata) -> None:
        self._space, self._fit, self.strata = space, fit, fit.strata
        self.bases = fusional_reduction(fit.pairs)
        level = {constraint: level for level, stratum in enumerate(fit.strata) for constraint in stratum}

        def place(argument: Argument) -> tuple[int, int, Argument]:
            lowest_above = max(level[constraint] for constraint in argument.above)
            highest_below = min(level[constraint] for constraint in argument.below)
            return lowest_above, highest_below, argument

        self._from_the_top = sorted(self.bases.skeletal, key=place)

    @cached_property
    def table(self) -> pl.DataFrame:
        """`argument` numbers the rows of the basis. `given` has any further pairs that the proof needs."""
        names, rows, chief = self._space.constraints, [], []
        for number, argument in enumerate(self._from_the_top, 1):
            for lower in argument.below:
                first, *others = self.bases.proofs[argument.above, lower]
                above = " or ".join(names[constraint] for constraint in argument.above)
                rows.append((above, names[lower], number, "; ".join(map(self._pair, others)) or None))
                chief.append(first)
        schema = {"above": pl.String, "below": pl.String, "argument": pl.Int64, "given": pl.String}
        arguments = pl.DataFrame(rows, schema, orient="row")
        proofs = pairs_table(self._space.tableaux, self._fit.pairs.only(chief))
        return arguments.drop("given").hstack(proofs).with_columns(arguments["given"])

    @property
    def unnecessary(self) -> list[str]:
        return [self._space.constraints[constraint] for constraint in self._dispensable[0]]

    @property
    def conditions(self) -> list[str]:
        """The skeletal basis, from the top down."""
        return [self.spell(argument) for argument in self._from_the_top]

    def spell(self, argument: Argument) -> str:
        """Such as 'A >> {B, C}' or '(C or D) >> E'."""
        above, below = ([self._space.constraints[constraint] for constraint in side] for side in argument)
        higher = above[0] if len(above) == 1 else f"({' or '.join(above)})"
        lower = below[0] if len(below) == 1 else "{" + ", ".join(below) + "}"
        return f"{higher} >> {lower}"

    def blocks(self, winners: str) -> list[Block]:
        if not self._from_the_top:
            return [f"In {self._space.name}, every ranking gives {winners}.", self._unnecessary_sentence]
        shown = self.table.select("above", "below", "input", "winner", "loser", "given")
        note = (
            "This is the skeletal basis: no argument follows from the others, and none repeats what transitivity gives."
        )
        if shown["given"].is_null().all():
            shown = shown.drop("given")
        else:
            note += " A pair under `given` rules out another constraint that prefers the winner."
        if self._fit.parsed:
            note += " The forms hide their structure: other ways to parse them may need other rankings."
        table = Table(shown, shorten="if long")
        return [
            self._verdict(winners),
            table,
            *self._disjunctions,
            self._unnecessary_sentence,
            Note(f"{note} --plot draws it."),
        ]

    def _verdict(self, winners: str) -> str:
        parsed = ", parsed as below," if self._fit.parsed else ""
        opening = f"In {self._space.name}, a ranking gives {winners}{parsed} if and only if"
        if len(self._from_the_top) > MOST_ITEMS:
            return f"{opening} it meets {counted(len(self._from_the_top), 'argument')}."
        return f"{opening} {'; '.join(self.conditions)}."

    @property
    def _disjunctions(self) -> list[str]:
        sentences = []
        for argument in [each for each in self._from_the_top if len(each.above) > 1][:MOST_ITEMS]:
            above, below = ([self._space.constraints[constraint] for constraint in side] for side in argument)
            sentences.append(
                f"At least one of {listing(above, most=len(above))} must outrank {listing(below, most=len(below))}."
            )
        return [" ".join(sentences)] if sentences else []

    @property
    def _unnecessary_sentence(self) -> str:
        names = listing(self.unnecessary, most=len(self.unnecessary))
        if len(self.unnecessary) < 2:
            return f"{names} is not needed: the winners win without it." if names else "Every constraint is needed."
        if self._dispensable[1]:
            without = "with neither" if len(self.unnecessary) == 2 else "even without them all"
            return f"{names} are not needed: the winners win {without}."
        return f"Any one of {names} can be left out, but not all of them together."

    @cached_property
    def _dispensable(self) -> tuple[list[int], bool]:
        return unnecessary(self._fit.pairs, self._space.tableaux.fixed)

    def _pair(self, row: int) -> str:
        tableaux, pairs = self._space.tableaux, self._fit.pairs
        winner, loser = pairs.winners[row], pairs.losers[row]
        if winner == FIXED:
            higher, lower = pairs.margins[row].argmax(), pairs.margins[row].argmin()
            return f"{tableaux.constraints[higher]} >> {tableaux.constraints[lower]} (fixed)"
        word = tableaux.inputs[tableaux.input_of[winner]]
        return f"{word}: {tableaux.candidates[winner]} ~ {tableaux.candidates[loser]}"
