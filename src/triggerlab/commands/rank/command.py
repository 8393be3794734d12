"""`rank`: the strata that fit some tableaux' winners, or the rows that conflict."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from triggerlab.analyses.rankings.strata import Conflict, HiddenConflict, Strata, commonest, fit_forms, fit_winners
from triggerlab.commands.shared.loading import InputLike, SpaceLike, load_input
from triggerlab.commands.shared.public import command
from triggerlab.commands.shared.result import Result
from triggerlab.commands.shared.tableaux import form_frequencies, load_tableaux, notices_of, pairs_table
from triggerlab.spaces.rankings.names import SAVED, has_saved_ranking
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.errors import TriggerlabError, counted, listing, unknown
from triggerlab.views.document import Block, Note, Table

WINNERS = ("attested", "commonest")


@command
def rank(
    space: SpaceLike, *, input: InputLike | None = None, target: str | None = None, winners: str = "attested"
) -> "Rank":
    """The strata that fit the winners, by Recursive Constraint Demotion, or as few conflicting rows as can be found.

    The winners are the candidates with a frequency, in the file or in `input`; or those of the `target` ranking.
    """
    loaded = load_tableaux(space, "rank")
    winners = winners.strip().casefold()
    if winners not in WINNERS:
        raise unknown("kind of winner", winners, WINNERS)
    if target is not None and input is not None:
        raise TriggerlabError("--target and --input each say which candidates win. Give one of them.")
    heard = None if target else load_input(input, loaded) or loaded.input
    varies = False
    if heard:
        weights = form_frequencies(loaded, heard)
        attested = weights > 0 if winners == "attested" else commonest(loaded, weights)
        fit = fit_forms(loaded, attested)
        varies = bool((np.bincount(loaded.word_of, attested) > 1).any())
    else:
        target = target or _saved_ranking(loaded)
        fit = fit_winners(loaded, np.isin(loaded.tableaux.leader_of, loaded.winners_of([loaded.find(target)])))
    record = {"space": loaded.name, "input": heard and heard.source, "target": target, "winners": winners}
    return Rank(space=loaded, fit=fit, varies=varies, scenario=record, notices=notices_of(loaded, heard))


def _saved_ranking(space: RankingSpace) -> str:
    if not has_saved_ranking(space.tableaux):
        raise TriggerlabError(
            f"{space.name} does not say which candidates win. Give them frequencies, list their forms with --input, "
            "or name a ranking with --target."
        )
    return SAVED


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rank(Result):
    space: RankingSpace
    fit: Strata | Conflict | HiddenConflict
    varies: bool  # whether some input has several winners

    @property
    def consistent(self) -> bool:
        return isinstance(self.fit, Strata)

    @cached_property
    def strata(self) -> list[list[str]]:
        """Constraints from the top stratum down; none if the winners conflict."""
        strata = self.fit.strata if isinstance(self.fit, Strata) else []
        return [[self.space.constraints[constraint] for constraint in stratum] for stratum in strata]

    @cached_property
    def conflict(self) -> pl.DataFrame | None:
        """Winner-loser pairs that no ranking fits; or, where structure is hidden, forms."""
        tableaux = self.space.tableaux
        if isinstance(self.fit, Strata):
            return None
        if isinstance(self.fit, HiddenConflict):
            forms = self.fit.forms.tolist()
            inputs = [tableaux.inputs[tableaux.word_of[form]] for form in forms]
            return pl.DataFrame({"input": inputs, "form": [tableaux.forms[form] for form in forms]})
        return pairs_table(tableaux, self.fit.pairs)

    def frames(self) -> Iterator[pl.DataFrame]:
        rows = [(number, name) for number, stratum in enumerate(self.strata, 1) for name in stratum]
        yield pl.DataFrame(rows, ["stratum", "constraint"], orient="row") if self.conflict is None else self.conflict

    def blocks(self) -> list[Block]:
        if isinstance(self.fit, Strata):
            return self._strata_blocks(self.fit)
        advice = (
            "Some inputs have several attested outputs, and one ranking gives several only if they tie. "
            "Try --winners commonest, or `simulate --learner gla` to match their frequencies."
        )
        return [self._blame, Table(self.table, most_rows=self.table.height), *([Note(advice)] if self.varies else [])]

    def _strata_blocks(self, fit: Strata) -> list[Block]:
        order = " >> ".join("{" + ", ".join(stratum) + "}" for stratum in self.strata)
        target, whose = self.scenario["target"], "every winner"
        if target:
            whose = "the winners of its saved ranking" if target == SAVED else f"the winners of the ranking {target}"
        frame = pl.DataFrame(
            {"stratum": range(1, len(self.strata) + 1), "constraints": [", ".join(each) for each in self.strata]}
        )
        note = "Each constraint stands as high as it can, and any order within a stratum gives the same winners."
        if fit.parsed:
            note += " The forms hide their structure: these strata fit one way to parse them, and others may fit too."
        return [
            f"In {self.space.name}, {order} gives {whose}.",
            Table(frame, most_rows=len(frame)),
            Note(note),
        ]

    @property
    def _blame(self) -> str:
        opening = f"No ranking of {self.space.name} gives every winner."
        if isinstance(self.fit, HiddenConflict):
            forms = [f"‘{self.space.forms[form]}’" for form in self.fit.forms.tolist()]
            together = "cannot win alone" if len(forms) == 1 else "cannot win together"
            return f"{opening} However parsed, {listing(forms)} {together}."
        assert isinstance(self.fit, Conflict)
        if len(self.fit.pairs) == 1:
            winner, loser = self.table["winner"][0], self.table["loser"][0]
            reason = "is harmonically bounded by" if self.fit.pairs.for_loser.any() else "always ties with"
            return f"{opening} The winner ‘{winner}’ {reason} ‘{loser}’: no constraint prefers it."
        return (
            f"{opening} These {counted(len(self.fit.pairs), 'pair')} conflict, and "
            f"{'no fewer do' if self.fit.smallest else 'each is needed for that'}: "
            "every constraint that prefers one of the winners also prefers one of the losers."
        )
