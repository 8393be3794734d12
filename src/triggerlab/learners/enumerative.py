"""Identification by enumeration (Gold 1967)."""

from dataclasses import dataclass

import numpy as np

from triggerlab.core.branches import Branches
from triggerlab.core.compiled import licenses
from triggerlab.core.guards import EVERYTHING
from triggerlab.core.learner import AnyScenario, Event, Learner, Simulator
from triggerlab.core.process import Process, States
from triggerlab.learners.finite.jumps import jump_simulator
from triggerlab.learners.finite.stepping import Ground, require_listed
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array, numbers


@dataclass(frozen=True, kw_only=True)
class Enumerative(Learner):
    """On an error, go to the next grammar in the space's order, wrapping round."""

    name = "enumerative"
    source = "Gold 1967"

    def process(self, scenario: ListedScenario) -> Process:
        space = scenario.space
        each = np.arange(len(space))
        branches = Branches.gathered(
            len(space),
            source=each,
            chance=numbers(np.ones(len(space)), scenario.exact),
            accepts=np.full_like(each, EVERYTHING),
            rejects=each,
            to=np.roll(each, -1),
            sets=space.by_form,
        )
        return Process(
            states=States.of_grammars(len(space)), chain=branches.chain(scenario.environment), branches=branches
        )

    def simulator(self, scenario: AnyScenario) -> Simulator:
        listed = require_listed(scenario)
        return jump_simulator(self.process(listed), listed)

    @np.errstate(over="ignore")  # the generator wraps round on purpose
    def trace(self, scenario: AnyScenario, key: np.uint64, sentences: int, hear: Array | None) -> list[Event]:
        listed = require_listed(scenario)
        ground, events = Ground.of(listed, hear), []
        stream, [grammar] = ground.begin(key, 1, sentences)
        for sentence, form in enumerate(ground.hear(stream, sentences), 1):
            held, errs = ground.name(grammar), not licenses(ground.walk, grammar, form)
            grammar[0] = (grammar[0] + errs) % len(listed.space)
            kept, success = ground.name(grammar), bool(listed.goal[grammar[0]])
            verdict = "fails, so the next in order is taken untested" if errs else "licenses it, so it stays"
            heard, tried, why = ground.spell(form), kept if errs else "", f"{held} {verdict}"
            events.append(
                Event(sentence=sentence, heard=heard, held=held, tried=tried, kept=kept, why=why, success=success)
            )
            if success and ground.stops:
                break
        return events
