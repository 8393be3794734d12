"""One weight learner's history, thinned as it grows so that any length fits in memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from triggerlab.core.learner import Event
from triggerlab.learners.weights.cohort import Cohort, carry_on, new_cohort
from triggerlab.learners.weights.columns import SettingTime, details_of, named_slots, setting_order
from triggerlab.learners.weights.stopping import Stopping
from triggerlab.learners.weights.tree import NO_GRAMMAR, tree_of
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array

MOST_EVENTS = 1_000
_MOST_FORMS_AT_ONCE = 2**16

Account = Callable[[Space, Array, Array], tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class WeightEvent(Event):
    order: tuple[SettingTime, ...] = ()  # on the last event: when each parameter was set


def order_in_trace(events: Sequence[Event]) -> list[SettingTime]:
    """When each parameter was set, earliest first, however the trace was thinned. Empty for other learners."""
    return list(events[-1].order) if events and isinstance(events[-1], WeightEvent) else []


def history(
    scenario: ListedScenario,
    rule: Any,
    stopping: Stopping,
    account: Account,
    key: np.uint64,
    sentences: int,
    hear: Array | None,
) -> list[Event]:
    tree, speakers = tree_of(scenario.space), np.random.default_rng(int(key))

    def next_forms(heard: int, count: int) -> Array:
        return scenario.environment.sample(speakers, count) if hear is None else hear[heard : heard + count]

    def after(cohort: Cohort, forms: Array) -> Cohort:
        later = Cohort(*map(np.copy, cohort))
        later.pauses[:], later.held[:] = cohort.heard + len(forms), NO_GRAMMAR
        carry_on(rule, tree, stopping, later, forms.astype(np.int64))
        return later

    now = after(new_cohort(tree, key, np.arange(1), np.zeros(1)), np.zeros(0))
    if now.stopped[0]:
        return [_event(scenario, now, now, "", "", "nothing is heard", last=True)]
    steps: list[tuple[Cohort, int, Cohort]] = []
    stride, heard = 1, 0
    while heard < sentences and not now.stopped[0]:
        earlier, forms = now, next_forms(heard, min(stride - heard % stride, sentences - heard, _MOST_FORMS_AT_ONCE))
        before = after(earlier, forms[:-1]) if len(forms) > 1 else earlier
        if before.stopped[0]:  # go back, to show the very sentence that it stopped at
            forms = forms[: before.heard[0] - heard]
            before = after(earlier, forms[:-1])
        now, heard = after(before, forms[-1:]), heard + len(forms)
        if len(steps) == MOST_EVENTS:
            steps, stride = steps[1::2], 2 * stride
        if heard % stride == 0 or heard == sentences or now.stopped[0]:
            steps.append((before, int(forms[-1]), now))
    space = scenario.space
    return [
        _event(scenario, old, new, space.spell_form(form), *account(space, old.notes[0], new.notes[0]), last=new is now)
        for old, form, new in steps
    ]


def _event(
    scenario: ListedScenario, before: Cohort, after: Cohort, heard: str, tried: str, why: str, *, last: bool
) -> Event:
    space = scenario.space
    return WeightEvent(
        sentence=int(after.heard[0]),
        heard=heard,
        held=space.names[before.held[0, 0]],
        tried=tried,
        kept=space.names[after.held[0, 0]],
        why=f"{why}; every parameter that matters is now set" if after.stopped[0] else why,
        success=bool(scenario.goal[after.held[0, 0]]),
        values={name: float(after.weights[0, slot]) for name, slot in named_slots(space.parameters)},
        order=tuple(setting_order(details_of(space.parameters, after.weights, after.set_at))) if last else (),
    )
