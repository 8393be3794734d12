"""A finite learner's life as a sequence of chains: it may mature, and what it hears may change with time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from triggerlab.core.environment import Environment, Input
from triggerlab.core.learner import NoChainError
from triggerlab.core.process import Phase, Process
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Array, Mask, rows_of
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import tracked

_LARGEST_SQUARED = 300  # states
_FEWEST_STEPS_SQUARED = 1_000
_MOST_WORK = 10**10  # steps times moves: about a minute
_WORK_A_STEP = 2_000


class Life(NamedTuple):
    phases: list[Phase]  # in order
    process: Process  # whose chain is followed for ever after them


def life_of(scenario: ListedScenario) -> Life:
    if not scenario.later:
        process = scenario.learner.process(scenario)
        return Life([process.initial_phase] if process.initial_phase else [], process)

    # Which states there are may depend on the forms heard, so the learner is first asked about all of them.
    process = scenario.learner.process(_hearing_everything(scenario))
    if process.branches is None and process.chain_hearing is None:
        raise NoChainError(f"{scenario.learner.spec} has no exact chain for an input that changes. Use `simulate`.")
    boundaries = _boundaries(scenario, process)
    phases = []
    for first, end in pairwise(boundaries):
        initial = process.initial_phase if process.initial_phase and first < process.initial_phase.steps else None
        chain = _chain_at(first, scenario, process, initial)
        phases.append(Phase(chain, end - first, judged=initial is None or initial.judged))
    return Life(phases, replace(process, chain=_chain_at(boundaries[-1], scenario, process, None), initial_phase=None))


def _hearing_everything(scenario: ListedScenario) -> ListedScenario:
    forms = np.unique(np.concatenate([environment.forms for _, environment in scenario.schedule]))
    everything = Input({scenario.space.spell_form(form): 1 for form in forms.tolist()})
    return replace(scenario, input=everything, later=(), noise=0, stopping=False)


def _boundaries(scenario: ListedScenario, process: Process) -> list[int]:
    """The steps at which a new chain takes over. A step during which the input changes has a chain to itself."""
    steps = {process.initial_phase.steps} if process.initial_phase else set()
    for heard, _ in scenario.schedule:
        whole, part = divmod(heard, process.sentences_a_step)
        steps |= {whole, whole + 1} if part else {whole}
    return sorted(steps)


def _chain_at(step: int, scenario: ListedScenario, process: Process, initial: Phase | None) -> MarkovChain:
    first = step * process.sentences_a_step
    heard = [_environment_at(sentence, scenario) for sentence in range(first, first + process.sentences_a_step)]
    if process.chain_hearing:
        return process.chain_hearing(heard)
    branches = initial.branches if initial else process.branches
    assert branches is not None
    return branches.chain(heard[0])


def _environment_at(sentence: int, scenario: ListedScenario) -> Environment:
    return [environment for before, environment in scenario.schedule if before <= sentence][-1]


def joined_by(phase: Phase, mask: Mask, *, forward: bool) -> Mask:
    """The states that a path through the whole phase joins to the mask."""
    chain = phase.chain
    ends = rows_of(chain.moves.offsets), chain.moves.destinations
    near, far = ends if forward else ends[::-1]
    seen: dict[bytes, int] = {}
    remaining = phase.steps
    while remaining:
        key = np.packbits(mask).tobytes()
        if key in seen:  # from here on the masks go round in a cycle
            remaining %= seen[key] - remaining
            seen.clear()
            continue
        seen[key] = remaining
        previous, mask = mask, mask & (chain.stay > 0)
        mask[far[previous[near]]] = True
        remaining -= 1
    return mask


def first_success_before(phase: Phase, waiting: Mask, chance: Array, steps: Array) -> tuple[Array, Array]:
    """The chance of ever succeeding, and the steps that it takes times that chance, carried back through a phase.

    Each step counts for the learners that are still `waiting`. The phase's chain holds the others where they are.
    """
    chain = phase.chain
    is_small = not chain.exact and chain.size <= _LARGEST_SQUARED
    if is_small and phase.steps > _FEWEST_STEPS_SQUARED:
        return _by_squaring(_dense(chain), phase.steps, waiting, chance, steps)
    if phase.steps * (_WORK_A_STEP + len(chain.moves.chances)) > _MOST_WORK:
        raise TooLargeError(
            f"Following {chain.size:,} states exactly for {phase.steps:,} steps, until the input or the learner "
            "changes, would take too long. Make the change earlier, or use `simulate`."
        )
    mean_next = _one_step(chain)
    for _ in tracked(range(phase.steps), phase.steps, "Solving"):
        chance = mean_next(chance)
        steps = mean_next(steps) + chance * waiting
    return chance, steps


def _by_squaring(moving: Array, count: int, waiting: Mask, chance: Array, steps: Array) -> tuple[Array, Array]:
    """`count` steps, in stretches of 1, 2, 4 and so on. `waited` is `moving`, weighted by the steps that counted."""
    waited = waiting[:, None] * moving
    while count:
        count, odd = divmod(count, 2)
        if odd:
            chance, steps = moving @ chance, moving @ steps + waited @ chance
        moving, waited = moving @ moving, moving @ waited + waited @ moving
        moving /= moving.sum(axis=1, keepdims=True)  # or rounding would double with each stretch
    return chance, steps


def _one_step(chain: MarkovChain) -> Callable[[Array], Array]:
    """From a value for each state to its mean a step later."""
    if chain.exact:
        return partial(chain.mean_after, steps=1)
    return _dense(chain).dot if chain.size <= _LARGEST_SQUARED else chain.matrix.dot


def _dense(chain: MarkovChain) -> Array:
    return chain.moves.as_dense() + np.diag(chain.stay)
