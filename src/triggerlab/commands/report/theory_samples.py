"""One simulated learner in a theory too large to list, where a grammar is told by how it differs from the target."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from triggerlab.commands.report.detail import sample_ending
from triggerlab.commands.report.plan import Coverage
from triggerlab.commands.trace.command import trace
from triggerlab.core.learner import Event
from triggerlab.grammars.theory.conditions import Setting, differences
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.arrays import evenly_spaced
from triggerlab.support.errors import listing
from triggerlab.views.layout import FATES
from triggerlab.views.report.page import Data

_SENTENCES = 3_000
_FIRST_STEPS = 10
_MOST_LATER_STEPS = 50
_MOST_VALUES_NAMED = 4
_MOST_HYPOTHESES_DRAWN = 4
_BETWEEN_HYPOTHESES = " + "


@dataclass(frozen=True)
class Comparer:
    """Calls grammars after a target, as in 'english with NS=yes'."""

    space: TheorySpace
    target: str

    def called(self, name: str) -> str:
        if name in self.space.aliases:
            return name
        changes = differences(self.space.parameters, self.space.find(name), self.space.find(self.target))
        values = listing(changes) if len(changes) <= _MOST_VALUES_NAMED else f"{len(changes)} other values"
        target = self.target if self.target in self.space.aliases else "the target"
        return f"{target} with {values}" if changes else target

    def retold(self, text: str, names: Sequence[str]) -> str:
        """The text, with each of these grammars called after the target."""
        whole_names = rf"(?<![\w*=])({'|'.join(map(re.escape, names))})(?![\w*=])"
        return re.sub(whole_names, lambda found: self.called(found[0]), text) if names else text


def sample(cover: Coverage, comparer: Comparer, start: Setting | None, fate: int | None) -> Data:
    """With no `start`, the learner begins as it usually does."""
    learner, name = cover.learners[0], None if start is None else comparer.space.name_of(start)
    options: dict[str, Any] = cover.question | {"target": comparer.target} | ({"start": name} if name else {})
    options |= {"sentences": None if learner.thinned_trace else _SENTENCES, "seed": cover.seed}
    result = trace(comparer.space, **options)
    events, first = _telling(result.events), result.events[0]
    label = "no preference" if first.values else "a random start"
    if name and fate is not None:
        label = f"{comparer.called(name)} ({FATES[fate]})"
    earlier = [first.held, *(event.kept for event in events)]
    return {
        "start": name or "random",
        "label": label,
        "opening": f"The learner starts from {label}."
        + (" It is shown by its likeliest grammar." if first.values else ""),
        "settings": [] if first.values else _settings(comparer.space, first.held),
        "steps": [_step(comparer, event, before) for event, before in zip(events, earlier)],
        "ending": comparer.retold(sample_ending(result, fate), _hypotheses(first.held, events[-1].kept)),
        "command": cover.command("trace", **options),
    }


def _telling(events: list[Event]) -> list[Event]:
    """Changes are rare among so many parameters, so after the first few sentences only they and the last are kept."""
    first, later = events[:_FIRST_STEPS], events[_FIRST_STEPS:]
    changes = [
        event
        for before, event in zip(events[_FIRST_STEPS - 1 :], later)
        if event.kept != before.kept or event is later[-1]
    ]
    return first + evenly_spaced(changes, min(len(changes), _MOST_LATER_STEPS))


def _step(comparer: Comparer, event: Event, before: str) -> Data:
    """`before` is what the learner held at the last step that is shown."""
    names = _hypotheses(event.held, event.tried, event.kept)
    return {
        "sentence": event.sentence,
        "heard": event.heard,
        **{key: comparer.retold(getattr(event, key), names) for key in ("tried", "kept", "why")},
        "moved": event.kept != before,
        "settings": _settings(comparer.space, event.kept),
    }


def _hypotheses(*states: str) -> list[str]:
    return list(dict.fromkeys(name for state in states if state for name in state.split(_BETWEEN_HYPOTHESES)))


def _settings(space: TheorySpace, state: str) -> list[Setting]:
    return [space.find(name) for name in state.split(_BETWEEN_HYPOTHESES)[:_MOST_HYPOTHESES_DRAWN]]
