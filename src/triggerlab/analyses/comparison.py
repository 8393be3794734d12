"""What a change of theory does: two spaces' grammars, matched on the parameters that they share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.learnability import Verdict, verdict_on
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import find_traps
from triggerlab.core.parameters import SUSPENDED
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError, listing

MOST_PAIRINGS = 2**26


@dataclass(frozen=True)
class Matching:
    shared: list[str]
    counterparts: Mask  # grammars of the first space x grammars of the second


@dataclass(frozen=True)
class Standing:
    """A target's verdict, and which trap each trapped grammar is in."""

    verdict: Verdict
    trapped: Array
    trap: Array


class Side(NamedTuple):
    """One of the two spaces, with its solved targets."""

    space: Space
    scenarios: dict[int, ListedScenario]
    standings: dict[int, Standing]


def match(first: Space, second: Space) -> Matching:
    """Grammars correspond if no shared parameter tells them apart. Names and values are compared in any case."""
    if len(first) * len(second) > MOST_PAIRINGS:
        raise TooLargeError(f"These spaces have over {MOST_PAIRINGS:,} pairs of grammars to match. Use subspaces.")
    others = {parameter.name.casefold(): position for position, parameter in enumerate(second.parameters)}
    shared, counterparts = [], np.ones((len(first), len(second)), bool)
    for position, parameter in enumerate(first.parameters):
        if (twin := others.get(parameter.name.casefold())) is None:
            continue
        values = [[value.casefold() for value in p.values] for p in (parameter, second.parameters[twin])]
        equal = np.ones((len(values[0]) + 1, len(values[1]) + 1), bool)
        equal[:SUSPENDED, :SUSPENDED] = np.equal.outer(*values)
        if not equal[:SUSPENDED, :SUSPENDED].any():
            raise TriggerlabError(
                f"{parameter.name} is {listing(values[0], last='or')} in {first.name} but "
                f"{listing(values[1], last='or')} in {second.name}. Spell its values alike, or rename it in one."
            )
        shared.append(parameter.name)
        counterparts &= equal[first.settings[:, position]][:, second.settings[:, twin]]
    if not shared:
        names = (listing([parameter.name for parameter in space.parameters]) for space in (first, second))
        raise TriggerlabError(
            f"{first.name} and {second.name} share no parameter: one has {next(names)}, the other {next(names)}. "
            "Give the parameters that correspond the same names."
        )
    return Matching(shared, counterparts)


def standing(scenario: ListedScenario) -> Standing:
    solution = SolvedChain(scenario)
    traps = find_traps(solution)
    states = np.flatnonzero(traps.states)
    holds, size = solution.states.holds[states], len(scenario.space)
    members = np.unique(solution.chain.decomposition.closed_class[states, None].astype(np.int64) * size + holds)
    return Standing(verdict_on(solution, traps), (members % size).astype(np.int32), (members // size).astype(np.int32))


def unmatched_traps(mine: Standing, theirs: Standing, counterparts: Mask) -> list[Array]:
    """My traps, as arrays of grammars, in which no grammar corresponds to one that is trapped in theirs."""
    echoed = counterparts[mine.trapped][:, theirs.trapped].any(axis=1)
    new = ~np.isin(mine.trap, mine.trap[echoed])
    return np.split(mine.trapped[new], np.flatnonzero(np.diff(mine.trap[new])) + 1) if new.any() else []
