"""The forms and the arithmetic behind one entry of a learner's transition matrix."""

from dataclasses import dataclass

import numpy as np

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.differences import bits_in, difference_forms
from triggerlab.support.arrays import Array, Number
from triggerlab.support.errors import TriggerlabError, unknown


@dataclass(frozen=True)
class Term:
    """One way to make a move: a chance of trying it, times the mass of the forms that let it through."""

    chance: Number
    forms: Array
    masses: Array  # each form's chance of being heard, divided among the grammars that compete for it


@dataclass(frozen=True)
class Transition:
    source: int
    destination: int
    probability: Number
    terms: list[Term]  # none if the source is the destination, or the learner hears several forms a step


def transition(solution: SolvedChain, source: int, destination: int) -> Transition:
    chain, branches = solution.chain, solution.process.branches
    if source == destination:
        return Transition(source, destination, chain.stay[source], [])
    row = slice(*chain.moves.offsets[source : source + 2])
    probability = chain.moves.chances[row][chain.moves.destinations[row] == destination].sum()
    if branches is None:
        return Transition(source, destination, probability, [])
    heard = branches.discounted(solution.scenario.environment)
    bits, terms = bits_in(solution.scenario.environment, branches.sets), []
    for branch in range(*branches.offsets[source : source + 2]):
        if branches.to[branch] == destination:
            met = difference_forms(bits, branches.accepts[branch], branches.rejects[branch])
            met = met[np.argsort(-heard.chances[met], kind="stable")]
            terms.append(Term(branches.chance[branch], heard.forms[met], heard.chances[met]))
    return Transition(source, destination, probability, terms)


def find_entry(solution: SolvedChain, text: str) -> tuple[int, int]:
    """The two states that 'L1:L2' names. A name may itself contain a colon."""
    problem = TriggerlabError(f"--explain takes a source and a destination, as in L1:L2, not {text!r}.")
    for cut in (position for position, letter in enumerate(text) if letter == ":"):
        try:
            return _find_state(solution, text[:cut].strip()), _find_state(solution, text[cut + 1 :].strip())
        except TriggerlabError as error:
            problem = error
    raise problem


def _find_state(solution: SolvedChain, name: str) -> int:
    if solution.states.are_grammars:
        return solution.scenario.space.find(name)
    names = [solution.state_name(state) for state in range(solution.chain.size)]
    squeezed = [each.replace(" ", "") for each in names]
    if name.replace(" ", "") not in squeezed:
        raise unknown("state", name, names)
    return squeezed.index(name.replace(" ", ""))
