"""Which rankings give the attested forms, and if none does, which forms are to blame."""

from dataclasses import dataclass

import numpy as np

from triggerlab.analyses.rankings.conflicts import smallest_conflict
from triggerlab.spaces.rankings.demotion import WinnerLoserPairs, demote, winner_loser_pairs
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.spaces.rankings.survivors import least_loss
from triggerlab.support.arrays import Array, Mask


@dataclass(frozen=True)
class Strata:
    """Every ranking that keeps these strata in order gives the attested forms."""

    strata: list[list[int]]
    parsed: bool = False  # whether hidden structure had to be chosen, so that other strata may fit too


@dataclass(frozen=True)
class Conflict:
    pairs: WinnerLoserPairs
    smallest: bool


@dataclass(frozen=True)
class HiddenConflict:
    """No ranking gives all these forms, however they are parsed. None of their inputs is spare."""

    forms: Array


def fit_winners(space: RankingSpace, winning: Mask) -> Strata | Conflict:
    strata, undecided = demote(winner_loser_pairs(space.tableaux, winning))
    return Conflict(*smallest_conflict(undecided)) if len(undecided) else Strata(strata)


def fit_forms(space: RankingSpace, attested: Mask) -> Strata | Conflict | HiddenConflict:
    """Each input with an attested form must give all of those and no other."""
    tableaux = space.tableaux
    if attested[tableaux.form_of].sum() == attested.sum():
        return fit_winners(space, attested[tableaux.form_of])
    wanted, said = np.bincount(space.word_of, attested), space.sounds @ attested.astype(int)
    wrong = (said != wanted[tableaux.input_of]) | (said != np.diff(space.sounds.indptr))
    words = np.flatnonzero(wanted).tolist()
    winners = _closest_winners(space, wrong, words)
    if not wrong[winners].any():
        fit = fit_winners(space, np.isin(tableaux.leader_of, winners))
        assert isinstance(fit, Strata)
        return Strata(fit.strata, parsed=True)
    for word in words[::-1]:  # long words tend to come last, and make the worst examples
        if wrong[_closest_winners(space, wrong, rest := [other for other in words if other != word])].any():
            words = rest
    return HiddenConflict(np.flatnonzero(attested & np.isin(space.word_of, words)))


def commonest(space: RankingSpace, weights: Array) -> Mask:
    """The forms that are attested, and at least as often as any other of their input."""
    most = np.zeros(len(space.tableaux.inputs))
    np.maximum.at(most, space.word_of, weights)
    return (weights > 0) & (weights == most[space.word_of])


def _closest_winners(space: RankingSpace, wrong: Mask, words: list[int]) -> Array:
    """These inputs' winners under a ranking that gets as few of them wrong as any does."""
    refusal = f"Searching the hidden structures of {space.name} takes too long. Give fewer forms."
    loss = (wrong & np.isin(space.tableaux.input_of, words)).astype(int)
    return space.winners_of([least_loss(space.tableaux, loss, refusal)])[0, words]
