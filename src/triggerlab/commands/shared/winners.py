"""Which candidates a grammar is asked to make win, and what to say when none can."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from triggerlab.analyses.rankings.strata import Conflict, commonest
from triggerlab.commands.shared.tableaux import form_frequencies, pairs_table
from triggerlab.core.environment import Input
from triggerlab.grammars.rankings.names import SAVED, has_saved_ranking
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Mask
from triggerlab.support.errors import TriggerlabError, counted, listing, unknown

WINNERS = ("attested", "commonest")


@dataclass(frozen=True, eq=False)
class Winners:
    """Attested forms, whose structure may be hidden; or else the very candidates that a ranking makes win."""

    chosen: Mask  # forms if they were `heard`, and otherwise candidates
    kind: str
    heard: Input | None = None
    target: str | None = None
    varies: bool = False  # whether some input has several

    @property
    def record(self) -> dict[str, object]:
        return {"input": self.heard and self.heard.source, "target": self.target, "winners": self.kind}

    @property
    def phrase(self) -> str:
        if self.target is None:
            return "every winner"
        return (
            "the winners of its saved ranking" if self.target == SAVED else f"the winners of the ranking {self.target}"
        )


def chosen_winners(
    space: RankingSpace, input: Input | None, target: str | None, asked: str | None, naming: str = "--target"
) -> Winners:
    """`asked` is the kind of winner, if one was given, and `naming` is the option that names a ranking."""
    kind = "attested" if asked is None else asked.strip().casefold()
    if kind not in WINNERS:
        raise unknown("kind of winner", kind, WINNERS)
    if target is not None and input is not None:
        raise TriggerlabError("--target and --input each say which candidates win. Give one of them.")
    if target is not None and asked is not None:
        raise TriggerlabError("--winners chooses among attested forms, and --target takes a ranking's. Give one.")
    heard = None if target else input or space.input
    if heard:
        frequencies = form_frequencies(space, heard)
        attested = frequencies > 0 if kind == "attested" else commonest(space, frequencies)
        return Winners(attested, kind, heard, varies=bool((np.bincount(space.word_of, attested) > 1).any()))
    if not target and not has_saved_ranking(space.tableaux):
        raise TriggerlabError(
            f"{space.name} does not say which candidates win. Give them frequencies, list their forms with --input, "
            f"or name a grammar with {naming}."
        )
    target = target or SAVED
    return Winners(np.isin(space.tableaux.leader_of, space.winners_of([space.find(target)])), kind, target=target)


def conflict_table(space: RankingSpace, conflict: Conflict) -> pl.DataFrame:
    """Winner-loser pairs; or, where structure is hidden, forms."""
    tableaux = space.tableaux
    if conflict.pairs is not None:
        return pairs_table(tableaux, conflict.pairs)
    forms = conflict.forms
    inputs = [tableaux.inputs[tableaux.word_of[form]] for form in forms]
    return pl.DataFrame({"input": inputs, "form": [tableaux.forms[form] for form in forms]})


def conflict_sentence(space: RankingSpace, conflict: Conflict, reason: str) -> str:
    """`reason` says why several pairs conflict."""
    if conflict.pairs is None:
        forms = [f"‘{space.forms[form]}’" for form in conflict.forms]
        return f"However parsed, {listing(forms)} cannot win {'alone' if len(forms) == 1 else 'together'}."
    pairs, names = conflict.pairs, space.tableaux.candidates
    if len(pairs) == 1:
        relation = "is harmonically bounded by" if pairs.for_loser.any() else "always ties with"
        return (
            f"The winner ‘{names[pairs.winners[0]]}’ {relation} ‘{names[pairs.losers[0]]}’: no constraint prefers it."
        )
    least = "no fewer do" if conflict.smallest else "each is needed for that"
    return f"These {counted(len(pairs), 'pair')} conflict, and {least}: {reason}."
