"""Where a finite learner ends up in a scenario, exactly.

`SolvedChain` joins a learner's chain to the scenario's goal and starts. It is the one place that knows
that a state may hold several grammars, that a step may take several sentences, and that earlier
phases may follow other chains. `after` is a number of sentences, or None for the long run.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from triggerlab.analyses.phases import first_success_before, joined_by, life_of
from triggerlab.core.learner import NoChainError
from triggerlab.core.process import Phase
from triggerlab.core.scenario import Scenario
from triggerlab.core.situation import ROUNDING
from triggerlab.grammars.capabilities import in_listed_space
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.markov import MarkovChain
from triggerlab.markov.graph import find_components
from triggerlab.markov.numbers import OutOfRangeError
from triggerlab.markov.reach import Reach
from triggerlab.support.arrays import Array, Mask, Number, first_greatest, numbers, shares
from triggerlab.support.caching import CacheOwner, cached_on_owner, cached_property
from triggerlab.support.errors import TriggerlabError


class FirstSuccess(NamedTuple):
    """From each state: the chance of ever succeeding, and the sentences that it takes times that chance."""

    chance: Array
    weighted_sentences: Array


class StateOutcomes(CacheOwner):
    """What becomes of a learner from each state, if it goes through the `phases` and then follows `chain` for ever."""

    def __init__(self, chain: MarkovChain, goal: Mask, phases: list[Phase], sentences_a_step: int = 1) -> None:
        self.chain, self.goal, self.phases, self.sentences_a_step = chain, goal, phases, sentences_a_step

    def preceded_by(self, phase: Phase) -> "StateOutcomes":
        """With one more phase at first. The last chain is not solved again."""
        longer = StateOutcomes(self.chain, self.goal, [phase, *self.phases], self.sentences_a_step)
        longer._reach = self._reach
        return longer

    @cached_property
    def settles(self) -> bool:
        """Whether a learner that succeeds stays successful."""
        return self.chain.is_closed(self.goal)

    def success(self, after: int | None = None) -> Array:
        """The chance of holding a successful grammar."""
        if after is None:
            return self._long_run_success
        phases, late = self.phases_within(after)
        return self._bounded(_carried_back(phases, self.chain.mean_after(self.goal, late)))

    @cached_property
    def _long_run_success(self) -> Array:
        later = self._reach.probability if self.settles else self.chain.long_run_mean(self.goal)
        if self.settles and not self.phases:
            return later
        chances = self._bounded(_carried_back(self.phases, later))
        return np.where(self.possible & ~self.certain, chances, numbers(self.certain, self.chain.exact))

    @cached_property
    def possible(self) -> Mask:
        """Whether long-run success has any chance. Decided from the graph, as is `certain`."""
        later = self._reach.possible if self.settles else self.chain.can_reach(self._recurrent & self.goal)
        return self._joined(later, forward=False)

    @cached_property
    def certain(self) -> Mask:
        unsafe = ~self._reach.certain if self.settles else self.chain.can_reach(self._recurrent & ~self.goal)
        return ~self._joined(unsafe, forward=False)

    @cached_property
    def first_success(self) -> FirstSuccess:
        chance = self._reach.probability
        steps = chance * np.where(chance > 0, self._reach.expected_steps, 0)
        for phase in reversed(self._stopping_phases):
            waiting = ~self.goal if phase.judged else np.ones_like(self.goal)
            chance, steps = first_success_before(phase, waiting, chance, steps)
        return FirstSuccess(chance, steps * self.sentences_a_step)

    def reached(self, after: int) -> Array:
        """The chance of having succeeded at some time within these sentences."""
        phases, late = self.phases_within(after, stopping=True)
        return _carried_back(phases, self.chain.absorbing(self.goal).mean_after(self.goal, late))

    def phases_within(self, after: int | None, *, stopping: bool = False) -> tuple[list[Phase], int]:
        """As much of the phases as these sentences fill, and how many steps are left over."""
        phases = self._stopping_phases if stopping else self.phases
        if after is None:
            return phases, 0
        within, remaining = [], after // self.sentences_a_step
        for phase in phases:
            steps = min(remaining, phase.steps)
            within.append(replace(phase, steps=steps))
            remaining -= steps
        return within, remaining

    @cached_property
    def _reach(self) -> Reach:
        return self.chain.reach(self.goal)

    @cached_property
    def _stopping_phases(self) -> list[Phase]:
        """The phases, stopped at a success that counts."""
        return [replace(each, chain=each.chain.absorbing(self.goal)) if each.judged else each for each in self.phases]

    @cached_property
    def _recurrent(self) -> Mask:
        return self.chain.decomposition.closed_class >= 0

    def _joined(self, mask: Mask, *, forward: bool) -> Mask:
        """The states that a path through all the phases joins to the mask."""
        for phase in self.phases if forward else reversed(self.phases):
            mask = joined_by(phase, mask, forward=forward)
        return mask

    def _bounded(self, chances: Array) -> Array:
        return chances if self.chain.exact else np.minimum(chances, 1.0)


class SolvedChain(StateOutcomes):
    """`chain` and `scenario` are those that hold for ever, once the `phases` are over."""

    def __init__(self, scenario: ListedScenario) -> None:
        self.scenario = scenario.at_last_stage()
        phases, self.process = life_of(scenario)
        self.states = self.process.states
        goal = self.states.succeeding(scenario.goal)
        super().__init__(self.process.chain, goal, phases, self.process.sentences_a_step)

    @cached_property
    def entries(self) -> Array:
        """The state in which a learner starts from each grammar."""
        return np.arange(len(self.goal)) if self.states.are_grammars else self.states.entries()

    def sources(self, after: int | None = None) -> Mask:
        """The grammars that a learner starts from. Of several worst starts, the slowest is taken."""
        if self.scenario.start != "worst":
            return self.scenario.starts
        chances = self.success(after)[self.entries]
        sentences = self.first_success.weighted_sentences[self.entries]
        least = chances.min()
        tie = 0 if self.scenario.exact else ROUNDING * min(least, 1 - least)
        worst = np.flatnonzero(chances <= least + tie)
        return self.scenario.space.only(worst[first_greatest(sentences[worst])])

    def start(self, after: int | None = None) -> Array:
        """The distribution over states before the first sentence."""
        return self.start_among(self.sources(after))

    @cached_on_owner(keep=1)
    def start_among(self, grammars: Mask) -> Array:
        return self.states.beginning(shares(grammars, self.scenario.exact))

    # From the scenario's start

    def probability(self, after: int | None = None) -> Number:
        start, chances = self.start(after), self.success(after)
        possible = chances[start > 0]
        return min(max(start @ chances, possible.min()), possible.max())  # rounding must not make 1 less than 1

    def expected_sentences(self, after: int | None = None) -> Number | None:
        """The mean time to first success, among the learners that ever succeed."""
        start = self.start(after)
        chance, sentences = self.first_success
        total = start @ chance
        has_underflowed = not self.scenario.exact and total < np.finfo(float).tiny
        if has_underflowed and not self.phases and self._reach.possible[start > 0].any():
            raise OutOfRangeError  # None would say that no learner succeeds
        return (start @ sentences) / total if total else None

    def distribution(self, after: int | None = None) -> Array:
        """The distribution over states."""
        phases, late = self.phases_within(after)
        reached = _carried_forward(phases, self.start(after))
        return self.chain.long_run(reached) if after is None else self.chain.after(reached, late)

    def grammar_shares(self, after: int | None = None) -> Array:
        """The share of learners that speak each grammar."""
        distribution = self.distribution(after)
        spoken = np.zeros(len(self.scenario.space), distribution.dtype)
        np.add.at(spoken, self.states.outcomes(self.scenario.goal), distribution)
        return spoken

    def curve(self, sentences: Array, start: Array | None = None) -> Array:
        """The chance of holding a successful grammar after each of some rising numbers of sentences."""
        start = self.start() if start is None else start
        steps, back = np.unique(np.asarray(sentences) // self.process.sentences_a_step, return_inverse=True)
        pieces = []
        for phase in self.phases:
            during = steps < phase.steps
            if during.any():
                pieces.append(phase.chain.curve(start, self.goal, steps[during]))
            steps = steps[~during] - phase.steps
            if len(steps):
                start = phase.chain.after(start, phase.steps)
        if len(steps) or not pieces:
            pieces.append(self.chain.curve(start, self.goal, steps))
        return self._bounded(np.concatenate(pieces))[back]

    def sentences_to(self, confidence: float, start: Array) -> int | None:
        """The fewest sentences within which this share of learners has succeeded, or None if it never has."""
        elapsed = 0
        for phase in self._stopping_phases:
            steps = phase.chain.steps_to_confidence(self.goal, confidence, start) if phase.judged else None
            if steps is not None and steps <= phase.steps:
                break
            start = phase.chain.after(start, phase.steps)
            elapsed += phase.steps
        else:
            steps = self.chain.steps_to_confidence(self.goal, confidence, start)
        return None if steps is None else (elapsed + steps) * self.process.sentences_a_step

    def absorption(self) -> Array:
        """The chance of ending in each closed class."""
        return self.chain.absorption(_carried_forward(self.phases, self.start()))

    @property
    def visited(self) -> Mask:
        """The states that a learner from any allowed start may be in after the phases."""
        return self._visited_from(self.scenario.starts)

    @cached_on_owner(keep=1)
    def _visited_from(self, starts: Mask) -> Mask:
        allowed = self._joined(self.states.beginning(starts), forward=True)
        return allowed if allowed.all() else self.chain.reachable(allowed)

    @property
    def largest_component(self) -> int:
        """The most states that all lead to one another."""
        return int(np.diff(find_components(self.chain.moves).bounds).max())

    def state_name(self, state: int) -> str:
        if self.states.label:
            return self.states.label(state)
        return " + ".join(self.scenario.space.names_of(self.states.holds[state]))


def _carried_forward(phases: list[Phase], distribution: Array) -> Array:
    """From a distribution before the phases, the one after them."""
    for phase in phases:
        distribution = phase.chain.after(distribution, phase.steps)
    return distribution


def _carried_back(phases: list[Phase], values: Array) -> Array:
    """From a value for each state after the phases, its mean from each state before them."""
    for phase in reversed(phases):
        values = phase.chain.mean_after(values, phase.steps)
    return values


def is_solvable(scenario: Scenario) -> bool:
    """Whether the learner has a chain of workable size here."""
    if not in_listed_space(scenario):
        return False
    try:
        life_of(replace(scenario))
    except NoChainError:
        return False
    return True


def with_worst_start(scenario: ListedScenario, after: int | None = None) -> ListedScenario:
    """The scenario with the start 'worst' replaced by the grammar that it stands for."""
    if scenario.start != "worst":
        return scenario
    try:
        worst = int(SolvedChain(scenario).sources(after).argmax())
    except NoChainError as error:
        raise TriggerlabError(
            f"Finding the worst start needs an exact chain, and {scenario.learner.spec} has none on "
            f"{scenario.space.name}. Use --start random or --start farthest."
        ) from error
    return replace(scenario, start=scenario.space.names[worst])
