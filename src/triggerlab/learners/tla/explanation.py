"""One TLA learner's history in words, from the same steps that the kernel takes."""

import numpy as np

from triggerlab.core.compiled import licenses
from triggerlab.core.learner import Event
from triggerlab.core.parameters import SUSPENDED
from triggerlab.learners.finite.stepping import Ground, first_judged
from triggerlab.learners.tla.rule import (
    FAILS_TOO,
    FROZEN,
    MENDED,
    NO_PROPOSAL,
    PROPOSALS,
    Rules,
    last_failure,
    mend,
    new_memory,
    remember,
)
from triggerlab.spaces.rankings.listed import ListedRankings
from triggerlab.spaces.rankings.space import RankingSpace
from triggerlab.support.arrays import Array
from triggerlab.support.errors import listing


@np.errstate(over="ignore")  # the generator wraps round on purpose
def tla_trace(rules: Rules, ground: Ground, key: np.uint64, sentences: int) -> list[Event]:
    stream, held = ground.begin(key, rules.hypotheses, sentences)
    recent, events = new_memory(rules), []
    for heard, form in enumerate(ground.hear(stream, sentences)):
        before = ground.names(held)
        tried, reasons = _turn(rules, ground, stream, held, form, recent, heard)
        remember(recent, heard, form)
        success = first_judged(ground.walk, held, True) >= 0
        events.append(
            Event(
                sentence=heard + 1,
                heard=ground.spell(form),
                held=before,
                tried=", ".join(tried),
                kept=ground.names(held),
                why="; then ".join(reasons),
                success=success,
            )
        )
        if success and ground.stops:
            break
    return events


def _turn(
    rules: Rules, ground: Ground, stream: Array, held: Array, form: int, recent: Array, heard: int
) -> tuple[list[str], list[str]]:
    """Let the hypotheses meet one form. Return the grammars tried, and a clause on each hypothesis."""
    walk, trial = ground.walk, held[0].copy()
    tried: list[str] = []
    reasons: list[str] = []
    for position, grammar in enumerate(held, 1):
        # Rankings have names too long for running text.
        who = ground.name(grammar) if ground.listed else "the ranking" if len(held) == 1 else f"ranking {position}"
        if licenses(walk, grammar, form):
            return tried, [*reasons, f"{who} licenses it, so it stays"]
        before = grammar.copy()
        outcome, kept = mend(walk, rules, stream, grammar, trial, form, recent, heard)
        if outcome == NO_PROPOSAL:
            parsing = PROPOSALS[rules.propose] == "parsing"
            lack = "no grammar licenses it" if parsing else "the parameter picked has no legal change"
            reasons.append(f"{who} fails, but {lack}")
            continue
        change = _change(ground, before, trial)
        if outcome == FROZEN:
            reasons.append(f"{who} fails, but {change} is frozen until sentence {rules.until + 1:,}")
            continue
        tried.append(ground.name(trial))
        if outcome == MENDED:
            return tried, [*reasons, f"{who} fails, but {change} licenses it, so the change is kept"]
        fault = "fails too"
        if outcome != FAILS_TOO:
            earlier = ground.spell(last_failure(walk, rules, trial, recent, heard))
            fault = f"licenses it but not the earlier ‘{earlier}’"
        reasons.append(f"{who} fails, and {change} {fault}, {'but is kept anyway' if kept else 'so it is undone'}")
    return tried, reasons


def _change(ground: Ground, before: Array, after: Array) -> str:
    """'changing P3 to 1', or 'raising A above B'."""
    space = ground.scenario.space
    if isinstance(space, ListedRankings):
        return _reranking(space.rankings, space.orders[before[0]], space.orders[after[0]])
    if not ground.listed:
        return _reranking(space, before, after)
    old, new = space.settings[before[0]], space.settings[after[0]]
    changed = np.flatnonzero((old != new) & (old != SUSPENDED) & (new != SUSPENDED))
    values = [f"{space.parameters[k].name} to {space.parameters[k].spell(new[k])}" for k in changed]
    return f"changing {listing(values, most=4)}"


def _reranking(space: RankingSpace, before: Array, after: Array) -> str:
    moved = [space.constraints[constraint] for constraint in after[before != after]]
    return f"raising {moved[0]} above {moved[1]}" if len(moved) == 2 else f"moving {len(moved)} constraints"
