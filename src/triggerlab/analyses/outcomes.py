"""Where a finite learner ends up in a scenario, exactly.

`SolvedChain` joins a learner's chain to the scenario's goal and starts. It is the one place that knows
that a state may hold several grammars, that a step may take several sentences, and that the first
steps may follow another chain. `after` is a number of sentences, or None for the long run.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from triggerlab.core.learner import NoChainError
from triggerlab.core.scenario import Scenario
from triggerlab.markov import MarkovChain
from triggerlab.markov.graph import find_components
from triggerlab.markov.reach import Reach
from triggerlab.spaces.capabilities import in_listed_space
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array, Mask, Number, numbers, rows_of, shares
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.progress import tracked


class FirstSuccess(NamedTuple):
    """From each state: the chance of ever succeeding, and the sentences that it takes times that chance."""

    chance: Array
    weighted_sentences: Array


class SolvedChain:
    def __init__(self, scenario: ListedScenario) -> None:
        self.scenario = scenario
        self.process = scenario.learner.process(scenario)
        self.chain = self.process.chain
        self.states = self.process.states
        self.initial_phase = self.process.initial_phase
        self.goal = self.states.succeeding(scenario.goal)

    @cached_property
    def settles(self) -> bool:
        """Whether a learner that succeeds stays successful."""
        return self.chain.is_closed(self.goal)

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
        worst = np.flatnonzero(chances == chances.min())
        return self.scenario.space.only(worst[sentences[worst].argmax()])

    def start(self, after: int | None = None) -> Array:
        """The distribution over states before the first sentence."""
        return self.start_among(self.sources(after)) if self.scenario.start == "worst" else self._fixed_start

    def start_among(self, grammars: Mask) -> Array:
        return self.states.beginning(shares(grammars, self.scenario.exact))

    # From each state

    def success(self, after: int | None = None) -> Array:
        """The chance of holding a successful grammar."""
        if after is None:
            return self._long_run_success
        early, late = self.steps_in(after)
        return self._bounded(self._through_initial_phase(self.chain.mean_after(self.goal, late), early))

    @cached_property
    def _long_run_success(self) -> Array:
        later = self._reach.probability if self.settles else self.chain.long_run_mean(self.goal)
        if self.settles and not self.initial_phase:
            return later
        chances = self._bounded(self._through_initial_phase(later, self.steps_in(None)[0]))
        return np.where(self.possible & ~self.certain, chances, numbers(self.certain, self.scenario.exact))

    @cached_property
    def possible(self) -> Mask:
        """Whether long-run success has any chance. Decided from the graph, as is `certain`."""
        later = self._reach.possible if self.settles else self.chain.can_reach(self._recurrent & self.goal)
        return self._spread_over_initial_phase(later, forward=False)

    @cached_property
    def certain(self) -> Mask:
        unsafe = ~self._reach.certain if self.settles else self.chain.can_reach(self._recurrent & ~self.goal)
        return ~self._spread_over_initial_phase(unsafe, forward=False)

    @cached_property
    def first_success(self) -> FirstSuccess:
        chance = self._reach.probability
        steps = chance * np.where(chance > 0, self._reach.expected_steps, 0)
        if self.initial_phase:
            counting = ~self.goal if self.initial_phase.judged else True
            for _ in tracked(range(self.initial_phase.steps), self.initial_phase.steps, "Solving"):
                chance = self._stopping_initial_phase.mean_after(chance, 1)
                steps = self._stopping_initial_phase.mean_after(steps, 1) + chance * counting
        return FirstSuccess(chance, steps * self.process.sentences_a_step)

    def reached(self, after: int) -> Array:
        """The chance of having succeeded at some time within these sentences."""
        early, late = self.steps_in(after)
        later = self.chain.absorbing(self.goal).mean_after(self.goal, late)
        return self._stopping_initial_phase.mean_after(later, early) if self.initial_phase else later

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
        return (start @ sentences) / total if total else None

    def distribution(self, after: int | None = None) -> Array:
        """The distribution over states."""
        early, late = self.steps_in(after)
        reached = self.initial_phase.chain.after(self.start(after), early) if self.initial_phase else self.start(after)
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
        if not self.initial_phase:
            return self._bounded(self.chain.curve(start, self.goal, steps))[back]
        initial, end = self.initial_phase.chain, self.initial_phase.steps
        parts = [
            (initial, start, steps[steps < end]),
            (self.chain, initial.after(start, end), steps[steps >= end] - end),
        ]
        values = [chain.curve(begin, self.goal, counts) for chain, begin, counts in parts if len(counts)]
        return self._bounded(np.concatenate(values))[back]

    def sentences_to(self, confidence: float, start: Array) -> int | None:
        """The fewest sentences within which this share of learners has succeeded, or None if it never has."""
        elapsed = 0
        if self.initial_phase:
            initial = self._stopping_initial_phase
            early = initial.steps_to_confidence(self.goal, confidence, start) if self.initial_phase.judged else None
            if early is not None and early <= self.initial_phase.steps:
                return early * self.process.sentences_a_step
            start, elapsed = initial.after(start, self.initial_phase.steps), self.initial_phase.steps
        steps = self.chain.steps_to_confidence(self.goal, confidence, start)
        return None if steps is None else (elapsed + steps) * self.process.sentences_a_step

    def absorption(self) -> Array:
        """The chance of ending in each closed class."""
        start = (
            self.initial_phase.chain.after(self.start(), self.initial_phase.steps)
            if self.initial_phase
            else self.start()
        )
        return self.chain.absorption(start)

    @cached_property
    def visited(self) -> Mask:
        """The states that a learner from any allowed start may be in after the initial phase."""
        allowed = self._spread_over_initial_phase(self.states.beginning(self.scenario.starts), forward=True)
        return allowed if allowed.all() else self.chain.reachable(allowed)

    @property
    def largest_component(self) -> int:
        """The most states that all lead to one another."""
        return int(np.diff(find_components(self.chain.moves).bounds).max())

    def state_name(self, state: int) -> str:
        if self.states.label:
            return self.states.label(state)
        return " + ".join(self.scenario.space.names_of(self.states.holds[state]))

    @cached_property
    def _fixed_start(self) -> Array:
        return self.start_among(self.scenario.starts)

    @cached_property
    def _reach(self) -> Reach:
        return self.chain.reach(self.goal)

    @cached_property
    def _stopping_initial_phase(self) -> MarkovChain:
        """The initial phase's chain, stopped at a success that counts."""
        assert self.initial_phase
        return self.initial_phase.chain.absorbing(self.goal) if self.initial_phase.judged else self.initial_phase.chain

    @cached_property
    def _recurrent(self) -> Mask:
        return self.chain.decomposition.closed_class >= 0

    def steps_in(self, after: int | None) -> tuple[int, int]:
        """How many steps these sentences make in the initial phase, and how many after it."""
        initial = self.initial_phase.steps if self.initial_phase else 0
        steps = initial if after is None else after // self.process.sentences_a_step
        return min(steps, initial), max(steps - initial, 0)

    def _through_initial_phase(self, values: Array, steps: int) -> Array:
        return self.initial_phase.chain.mean_after(values, steps) if self.initial_phase else values

    def _spread_over_initial_phase(self, mask: Mask, *, forward: bool) -> Mask:
        return (
            _joined(self.initial_phase.chain, mask, self.initial_phase.steps, forward) if self.initial_phase else mask
        )

    def _bounded(self, chances: Array) -> Array:
        return chances if self.scenario.exact else np.minimum(chances, 1.0)


def _joined(chain: MarkovChain, mask: Mask, steps: int, forward: bool) -> Mask:
    """The states that a path of exactly this many steps joins to the mask."""
    ends = rows_of(chain.moves.offsets), chain.moves.destinations
    near, far = ends if forward else ends[::-1]
    for _ in tracked(range(steps), steps, "Solving"):
        previous, mask = mask, mask & (chain.stay > 0)
        mask[far[previous[near]]] = True
        if (mask == previous).all():
            break
    return mask


def is_solvable(scenario: Scenario) -> bool:
    """Whether the learner has a chain of workable size here."""
    if not in_listed_space(scenario):
        return False
    try:
        scenario.learner.process(replace(scenario))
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
