"""A researcher's rule followed sentence by sentence in Python: for traces, and where its chain is too large."""

from collections.abc import Hashable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from triggerlab.core.learner import Batch, Event, Runs
from triggerlab.learners.finite.ledger import Ledger
from triggerlab.learners.own.answers import MOST_REMEMBERED, Answer, Asker
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array
from triggerlab.support.errors import listing

if TYPE_CHECKING:
    from triggerlab.learners.own.learner import RuleLearner

_MOST_QUESTIONS_ON_SUCCESS = 100_000
_DRAWS_AT_ONCE = 256

Step = tuple[int, Answer, Hashable]  # the form heard, what might follow, and what did


class Follower:
    def __init__(self, rule: "RuleLearner", scenario: ListedScenario) -> None:
        self.scenario, self.asker = scenario, Asker(rule, scenario.space, exact=False)
        self.ask = lru_cache(MOST_REMEMBERED)(self.asker.ask)
        self.settled = lru_cache(MOST_REMEMBERED)(self._settled)
        self.starts = np.flatnonzero(scenario.starts)

    def simulate(self, batch: Batch) -> Runs:
        ledger = Ledger.blank(batch)
        for run in range(batch.count):
            state, steps = self._life(batch.key, batch.first + run, None)
            heard = 0
            for pause, until in enumerate(ledger.pauses.tolist()):
                while heard < until and not self._stops_in(state):
                    state, heard = next(steps)[2], heard + 1
                grammar = self.asker.grammar(state)
                ledger.held[run, pause], ledger.success[run, pause] = grammar, self.scenario.goal[grammar]
            if self._stops_in(state):
                ledger.stopped_at[run] = heard
        return ledger.runs(stops=self.stops)

    def trace(self, key: np.uint64, sentences: int, hear: Array | None) -> list[Event]:
        state, steps = self._life(key, 0, hear)
        spell, events = self.asker.spell, []
        for sentence, (form, answer, later) in enumerate(islice(steps, sentences), 1):
            events.append(
                Event(
                    sentence=sentence,
                    heard=self.scenario.space.spell_form(form),
                    held=spell(state),
                    tried="",
                    kept=spell(later),
                    why=self._why(state, answer, later),
                    success=self._succeeds(later),
                )
            )
            if hear is None and self._stops_in(later):
                break
            state = later
        return events

    @cached_property
    def stops(self) -> bool:
        """Whether a learner that begins with a successful grammar is sure to keep one."""
        begun = map(self.asker.begin, np.flatnonzero(self.scenario.goal).tolist())
        return self.scenario.stops_at_success and all(map(self.settled, begun))

    def _stops_in(self, state: Hashable) -> bool:
        return self.stops and self.settled(state)

    def _succeeds(self, state: Hashable) -> bool:
        return bool(self.scenario.goal[self.asker.grammar(state)])

    def _settled(self, state: Hashable) -> bool:
        """Whether a short search shows that every state which can follow succeeds."""
        forms, waiting, seen = self.scenario.environment.forms, [state], {state}
        for each in waiting:
            if not self._succeeds(each) or (len(seen) - 1) * len(forms) > _MOST_QUESTIONS_ON_SUCCESS:
                return False
            following = {to for form in forms.tolist() for to, _ in self.ask(each, form)} - seen
            waiting += following
            seen |= following
        return True

    def _life(self, key: np.uint64, run: int, hear: Array | None) -> tuple[Hashable, Iterator[Step]]:
        """A run's first state, and its steps."""
        random = np.random.default_rng([int(key), run])
        first = self.asker.begin(random.choice(self.starts))

        def steps() -> Iterator[Step]:
            state = first
            for forms in self._speech(random) if hear is None else [hear]:
                for form, spot in zip(forms.tolist(), random.random(len(forms)).tolist()):
                    answer = self.ask(state, form)
                    state = _pick(answer, spot)
                    yield form, answer, state

        return first, steps()

    def _speech(self, random: np.random.Generator) -> Iterator[Array]:
        while True:
            yield self.scenario.environment.sample(random, _DRAWS_AT_ONCE)

    def _why(self, state: Hashable, answer: Answer, later: Hashable) -> str:
        if len(answer) == 1:
            return "the rule keeps this state" if later == state else "the rule leaves no other choice"
        choices = listing([f"{self.asker.spell(to)} ({chance:.3g})" for to, chance in answer], last="or", most=5)
        return f"the rule gives {choices}, and chance picks {self.asker.spell(later)}"


def _pick(answer: Answer, spot: float) -> Hashable:
    for state, chance in answer:
        spot -= chance
        if spot < 0:
            return state
    return answer[-1][0]
