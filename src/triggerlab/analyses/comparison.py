"""What a change of theory does: two spaces' grammars, matched on the parameters that they share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.learnability import verdict_on
from triggerlab.analyses.many_scenarios import refuse_if_long, solve_languages
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.traps import find_traps
from triggerlab.analyses.verdicts import Verdict
from triggerlab.core.parameters import SUSPENDED, Parameter
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.errors import TooLargeError, TriggerlabError, listing
from triggerlab.support.parallel import Pool

MOST_PAIRINGS = 2**26
MOST_ROWS = 100_000
NO_COUNTERPART = -1


@dataclass(frozen=True)
class Matching:
    shared: list[str]
    counterparts: Mask  # grammars of the first space x grammars of the second


@dataclass(frozen=True)
class SolvedTarget:
    """A target's verdict, and which trap each trapped grammar is in."""

    verdict: Verdict
    trapped: Array
    trap: Array


class Side(NamedTuple):
    """One of the two spaces, with its solved targets."""

    space: Space
    scenarios: dict[int, ListedScenario]
    solved: dict[int, SolvedTarget]


def match(first: Space, second: Space) -> Matching:
    """Grammars correspond if no shared parameter tells them apart. Names and values are compared in any case."""
    if len(first) * len(second) > MOST_PAIRINGS:
        raise TooLargeError(f"These spaces have over {MOST_PAIRINGS:,} pairs of grammars to match. Use subspaces.")
    others = {parameter.name.casefold(): position for position, parameter in enumerate(second.parameters)}
    shared, counterparts = [], np.ones((len(first), len(second)), bool)
    for position, parameter in enumerate(first.parameters):
        twin = others.get(parameter.name.casefold())
        if twin is None:
            continue
        equal = _equal_values(parameter, second.parameters[twin], first.name, second.name)
        shared.append(parameter.name)
        counterparts &= equal[first.settings[:, position]][:, second.settings[:, twin]]
    if not shared:
        ours, theirs = (listing([parameter.name for parameter in space.parameters]) for space in (first, second))
        raise TriggerlabError(
            f"{first.name} and {second.name} share no parameter: one has {ours}, the other {theirs}. "
            "Give the parameters that correspond the same names."
        )
    return Matching(shared, counterparts)


def _equal_values(first: Parameter, second: Parameter, first_space: str, second_space: str) -> Mask:
    """The first's values x the second's, each followed by SUSPENDED, which agrees with anything."""
    ours = [value.casefold() for value in first.values]
    theirs = [value.casefold() for value in second.values]
    if not set(ours) & set(theirs):
        raise TriggerlabError(
            f"{first.name} is {listing(ours, last='or')} in {first_space} but "
            f"{listing(theirs, last='or')} in {second_space}. Spell its values alike, or rename it in one."
        )
    equal = np.ones((len(ours) + 1, len(theirs) + 1), bool)
    equal[:SUSPENDED, :SUSPENDED] = np.equal.outer(ours, theirs)
    return equal


def solve_target(scenario: ListedScenario) -> SolvedTarget:
    solution = SolvedChain(scenario)
    traps = find_traps(solution)
    states = np.flatnonzero(traps.states)
    trap_of_state = solution.chain.decomposition.closed_class[states, None].astype(np.int64)
    size = len(scenario.space)
    # Each pair of a trap and a grammar held in it, once, and in order of trap.
    trap, trapped = np.divmod(np.unique(trap_of_state * size + solution.states.holds[states]), size)
    return SolvedTarget(verdict_on(solution, traps), trapped.astype(np.int32), trap.astype(np.int32))


def unmatched_traps(mine: SolvedTarget, theirs: SolvedTarget, counterparts: Mask) -> list[Array]:
    """My traps, as arrays of grammars, in which no grammar corresponds to one that is trapped in theirs."""
    echoed = counterparts[mine.trapped][:, theirs.trapped].any(axis=1)
    new = ~np.isin(mine.trap, mine.trap[echoed])
    if not new.any():
        return []
    beginnings = np.flatnonzero(np.diff(mine.trap[new])) + 1
    return np.split(mine.trapped[new], beginnings)


def solve_side(model: ListedScenario, targets: Array, pool: Pool, *, chosen: bool) -> Side:
    distinct = np.unique(targets[targets != NO_COUNTERPART]).tolist()
    scenarios = [model.with_target(target) for target in distinct]
    if not chosen:
        refuse_if_long(scenarios)
    solved = solve_languages(solve_target, scenarios, pool, "Solving") if scenarios else []
    return Side(model.space, dict(zip(distinct, scenarios)), dict(zip(distinct, solved)))


def corresponding_targets(spaces: tuple[Space, Space], matching: Matching, names: list[str]) -> Array:
    """Rows of corresponding targets. One that has no counterpart gets a row to itself."""
    counterparts = matching.counterparts
    asked = [np.full(len(space), not names) for space in spaces]
    for name in names:
        try:
            asked[0][spaces[0].find(name)] = True
        except TriggerlabError:
            asked[1][spaces[1].find(name)] = True
    wanted = counterparts & (asked[0][:, None] | asked[1])
    if np.count_nonzero(wanted) > MOST_ROWS:
        raise TooLargeError(f"Over {MOST_ROWS:,} pairs of grammars correspond. Choose some with --target.")
    rows = [np.argwhere(wanted)]
    for side in (0, 1):
        alone = np.flatnonzero(asked[side] & ~counterparts.any(axis=1 - side))
        rows.append(np.insert(alone[:, None], 1 - side, NO_COUNTERPART, axis=1))
    return np.concatenate(rows)
