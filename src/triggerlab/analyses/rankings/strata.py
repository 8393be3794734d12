"""Which rankings give the attested forms, and if none does, which forms are to blame."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from triggerlab.analyses.rankings.conflicts import smallest_conflict
from triggerlab.analyses.rankings.hidden import ranking_or_conflict
from triggerlab.grammars.rankings.demotion import WinnerLoserPairs, demote, winner_loser_pairs
from triggerlab.grammars.rankings.space import RankingSpace
from triggerlab.support.arrays import Array, Mask

Grammar = TypeVar("Grammar")


@dataclass(frozen=True)
class Strata:
    """Every ranking that keeps these strata in order gives the attested forms."""

    strata: list[list[int]]
    pairs: WinnerLoserPairs  # that they decide
    parsed: bool = False  # whether hidden structure had to be chosen, so that other strata may fit too


@dataclass(frozen=True)
class Conflict:
    """Winner-loser pairs that no grammar fits; or, where structure is hidden, forms that none gives however parsed.

    None of them is spare.
    """

    pairs: WinnerLoserPairs | None = None
    smallest: bool = False  # whether it is certain that no fewer pairs conflict
    forms: tuple[int, ...] = ()

    @classmethod
    def among_forms(cls, space: RankingSpace, attested: Mask, words: list[int]) -> "Conflict":
        return cls(forms=tuple(np.flatnonzero(attested & np.isin(space.word_of, words)).tolist()))


class Fit(NamedTuple, Generic[Grammar]):
    """A grammar that gives the winners, or else why none does."""

    grammar: Grammar | None = None
    conflict: Conflict | None = None


def fit_winners(space: RankingSpace, winning: Mask) -> Fit[Strata]:
    pairs = winner_loser_pairs(space.tableaux, winning)
    strata, undecided = demote(pairs)
    return Fit(conflict=Conflict(*smallest_conflict(undecided))) if len(undecided) else Fit(Strata(strata, pairs))


def fit_forms(space: RankingSpace, attested: Mask) -> Fit[Strata]:
    """Each input with an attested form must give all of those and no other."""
    tableaux = space.tableaux
    if attested[tableaux.form_of].sum() == attested.sum():
        return fit_winners(space, attested[tableaux.form_of])
    words = np.unique(space.word_of[attested]).tolist()
    ranking, conflicting = ranking_or_conflict(space, wrong_winners(space, attested), words)
    if ranking is None:
        return Fit(conflict=Conflict.among_forms(space, attested, conflicting))
    winning = np.isin(tableaux.leader_of, space.winners_of([ranking])[0, words])
    pairs = winner_loser_pairs(tableaux, winning)
    return Fit(Strata(demote(pairs)[0], pairs, parsed=True))


def wrong_winners(space: RankingSpace, attested: Mask) -> Mask:
    """For each leader, whether its winning would give its input other forms than just the attested ones."""
    wanted = np.bincount(space.word_of, attested)[space.tableaux.input_of]
    said, said_and_wanted = np.diff(space.sounds.indptr), space.sounds @ attested.astype(int)
    return (said_and_wanted != wanted) | (said_and_wanted != said)


def commonest(space: RankingSpace, weights: Array) -> Mask:
    """The forms that are attested, and at least as often as any other of their input."""
    most = np.zeros(len(space.tableaux.inputs))
    np.maximum.at(most, space.word_of, weights)
    return (weights > 0) & (weights == most[space.word_of])
