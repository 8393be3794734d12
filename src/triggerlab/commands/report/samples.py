"""Simulated learners for the reader to step through: one from the nearest start of each fate."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.transitions import transition
from triggerlab.analyses.verdicts import DOOMED, FATES, SAFE, Reasons
from triggerlab.commands.report.coverage import Coverage
from triggerlab.commands.report.diagram import is_drawn
from triggerlab.commands.trace.command import Trace, trace
from triggerlab.commands.trace.words import PROSPECTS
from triggerlab.core.learner import Event
from triggerlab.core.scenario import Scenario
from triggerlab.support.arrays import evenly_spaced
from triggerlab.views.report.page import Data

# The larger the space, the rarer are moves.
_SENTENCES_IF_DRAWN = 100
_SENTENCES_IF_LISTED = 500
_SENTENCES_IF_UNLISTED = 3_000

_FIRST_STEPS = 10
_MOST_LATER_STEPS = 50
_MOST_HYPOTHESES_DRAWN = 4
_BETWEEN_HYPOTHESES = " + "


def samples(cover: Coverage, scenario: Scenario, reasons: Reasons | None, solution: SolvedChain | None) -> list[Data]:
    """There are `reasons` if the learner has a verdict, and a `solution` if the grammars are listed too."""
    starts = reasons.nearest_starts if reasons else {}
    if not scenario.learner.starts_from_grammar:
        return [_sample(cover, scenario, solution, None, next(iter(starts), None))]
    chosen = [_sample(cover, scenario, solution, start, fate) for fate, start in starts.items()]
    return chosen if chosen and solution else [_sample(cover, scenario, solution, None, None), *chosen]


def _sample(
    cover: Coverage, scenario: Scenario, solution: SolvedChain | None, start: str | None, fate: int | None
) -> Data:
    """With no `start`, the learner begins as it usually does."""
    typed = cover.labels.typed
    options: dict[str, Any] = cover.question | {"target": typed(scenario.target_name)}
    options |= {"start": typed(start)} if start else {}
    options |= {"sentences": _length(scenario, solution), "seed": cover.seed}
    result = trace(cover.space, **options)
    first = result.events[0]
    if start and fate is not None:
        name, label = typed(start), f"{cover.labels.short(start)} ({FATES[fate]})"
    elif solution and not scenario.learner.starts_from_grammar:
        name = solution.state_name(int(solution.entries[0]))
        label = f"{name} (its only start)"
    else:
        name, label = "random", "no preference" if first.values else "a random start"
    shown_as = " It is shown by its likeliest grammar." if first.values and not solution else ""
    history = _in_diagram(cover, solution, result.events) if solution else _by_values(cover, result.events)
    return {
        **history,
        "start": name,
        "label": label,
        "opening": f"The learner starts from {label}.{shown_as}",
        "ending": _ending(result, fate),
        "command": cover.command("trace", **options),
    }


def _length(scenario: Scenario, solution: SolvedChain | None) -> int | None:
    if solution:
        return _SENTENCES_IF_DRAWN if is_drawn(solution) else _SENTENCES_IF_LISTED
    return None if scenario.learner.thinned_trace else _SENTENCES_IF_UNLISTED


def _ending(result: Trace, fate: int | None) -> str:
    """The trace's verdict. Where that cannot tell what lies ahead, the `fate` of the start may."""
    ahead = {SAFE: PROSPECTS["certain"], DOOMED: PROSPECTS["never"]}
    if result.events[-1].success or fate not in ahead or ahead[fate] in result.verdict:
        return result.verdict
    return f"{result.verdict} {ahead[fate]}"


def _step(cover: Coverage, event: Event, before: str) -> Data:
    """`before` is what the learner held at the last step that is shown."""
    why = event.why
    for name in {*event.held.split(_BETWEEN_HYPOTHESES), *event.tried.split(_BETWEEN_HYPOTHESES)}:
        if cover.labels.describes(name):
            why = why.replace(name, "the grammar" if name == event.held else cover.labels.phrase(name))
    names = {key: cover.call(getattr(event, key)) for key in ("tried", "kept")}
    return {"sentence": event.sentence, "heard": event.heard, "why": why, "moved": event.kept != before, **names}


# Where the grammars are listed, a step is shown in the state diagram.


def _in_diagram(cover: Coverage, solution: SolvedChain, events: Sequence[Event]) -> Data:
    places = {solution.state_name(state): state for state in range(solution.chain.size)} if is_drawn(solution) else {}
    if places and not solution.scenario.learner.starts_from_grammar:
        events = list(_with_states(solution, events))
    steps = [
        _step(cover, event, event.held)
        | {
            "held": cover.call(event.held),
            "states": [places.get(name) for name in (event.held, event.tried, event.kept)],
        }
        for event in events
        if event.sentence
    ]
    return {"steps": steps, "state": places.get(events[0].held)}


def _with_states(solution: SolvedChain, events: Sequence[Event]) -> Iterator[Event]:
    """Such a learner's trace names its grammars and not its states. Each form leads it along one arrow, or none."""
    moves, state = solution.chain.moves, int(solution.entries[0])
    for event in events:
        form, held = solution.scenario.space.form_numbers[event.heard], state
        for destination in moves.destinations[slice(*moves.offsets[held : held + 2])].tolist():
            if any(form in term.forms for term in transition(solution, held, destination).terms):
                state = destination
        yield replace(event, held=solution.state_name(held), kept=solution.state_name(state))


# Where they are not, it is shown by the learner's values.


def _by_values(cover: Coverage, events: Sequence[Event]) -> Data:
    def settings(state: str) -> list[object]:
        return [cover.space.find(name) for name in state.split(_BETWEEN_HYPOTHESES)[:_MOST_HYPOTHESES_DRAWN]]

    shown, first = _first_steps_and_changes(events), events[0]
    earlier = [first.held, *(event.kept for event in shown)]
    steps = [_step(cover, event, before) | {"settings": settings(event.kept)} for event, before in zip(shown, earlier)]
    return {"steps": steps, "settings": [] if first.values else settings(first.held)}


def _first_steps_and_changes(events: Sequence[Event]) -> list[Event]:
    """Changes are rare among so many parameters, so after the first few sentences only they and the last are kept."""
    first, later = events[:_FIRST_STEPS], events[_FIRST_STEPS:]
    changes = [
        event
        for before, event in zip(events[_FIRST_STEPS - 1 :], later)
        if event.kept != before.kept or event is later[-1]
    ]
    return [*first, *evenly_spaced(changes, min(len(changes), _MOST_LATER_STEPS))]
