"""The learnability verdict and its reasons, in words that a student can follow."""

from collections.abc import Sequence

import numpy as np

from triggerlab.analyses.learnability import Verdict
from triggerlab.analyses.outcomes import Course
from triggerlab.analyses.traps import SUPERSET, Trap, examine, find_traps
from triggerlab.core.scenario import Scenario
from triggerlab.support.errors import counted, listing
from triggerlab.views.document import chance, percent
from triggerlab.views.wording import (
    agreeing,
    form_list,
    grammar_list,
    noise_phrase,
    start_phrase,
    target_phrase,
    time_phrase,
    trap_kind,
    trap_reason,
)

_TRAPS_EXPLAINED = 2
_STARTS_NAMED = 6

GLOSSARY = (
    "A target is learnable if the learner is certain to reach it from every start. A trap is a grammar, or a group "
    "of them, that a learner never leaves. A start is doomed if it can never succeed, and at risk if it may fail."
)


def verdict_sentence(scenarios: Sequence[Scenario], verdicts: Sequence[Verdict], after: int | None) -> str:
    """For one learner. `after` is the last of the times in the verdicts."""
    first, count = scenarios[0], len(scenarios)
    success = percent(np.mean([float(verdict.probabilities[-1]) for verdict in verdicts]))
    chances = f"From {start_phrase(first.start)}, {success} of learners succeed {time_phrase(after)}"
    chances += f", averaged over the {count:,} targets." if count > 1 else "."
    opening = f"In {first.space.name}{noise_phrase(first.noise)}"
    if any(verdict.learnable is None for verdict in verdicts):
        return f"{opening}, {first.learner.spec} keeps hearing forms that can unsettle it. {chances}"
    failed = [scenario.target_name for scenario, verdict in zip(scenarios, verdicts) if not verdict.learnable]
    by = f"by {first.learner.spec}"
    if not failed:
        subject = target_phrase(first) if count == 1 else f"each of the {count:,} targets"
        return f"{opening}, {subject} is learnable {by}." + ("" if after is None else f" {chances}")
    doomed, at_risk = sum(v.doomed for v in verdicts), sum(v.at_risk for v in verdicts)
    cases = counted(sum(v.sources for v in verdicts), "start" if count == 1 else "source-target pair")
    losses = f"Of {cases}, {doomed:,} {agreeing(doomed, 'is', 'are')} doomed and {at_risk:,} at risk."
    if count == 1:
        claim = f"{target_phrase(first)} is unlearnable {by}"
    elif len(failed) == count:
        claim = f"none of the {count:,} targets is learnable {by}"
    else:
        subject = listing(failed) if len(failed) <= 8 else f"{len(failed):,} targets"
        rest = count - len(failed)
        claim = f"{subject} {agreeing(len(failed), 'is', 'are')} unlearnable {by}; "
        claim += f"the other {agreeing(rest, 'target is', f'{rest:,} targets are')} learnable"
    return f"{opening}, {claim}. {losses} {chances}"


def why_unlearnable(course: Course) -> str:
    """A paragraph on one target's largest traps, and the starts that they threaten."""
    traps, space = find_traps(course), course.scenario.space
    sentences = [trap_sentences(course, trap) for trap in examine(course, traps, _TRAPS_EXPLAINED)]
    if (more := len(traps.kinds) - _TRAPS_EXPLAINED) > 0:
        sentences.append(f"There {agreeing(more, 'is', 'are')} {counted(more, 'more trap')}.")
    if not sentences:
        sentences.append("Nothing traps the learner, but it does not stay with a successful grammar.")
    sources = np.flatnonzero(course.scenario.starts)
    possible, certain = course.possible[course.entries[sources]], course.certain[course.entries[sources]]
    doomed, at_risk = sources[~possible], sources[possible & ~certain]
    if len(doomed):
        sentences.append(f"Doomed: {grammar_list(space, doomed, _STARTS_NAMED)}.")
    if 0 < len(at_risk) <= _STARTS_NAMED:
        chances = course.success()[course.entries[at_risk]]
        odds = [percent(value) if isinstance(value, float) else chance(value) for value in chances]
        named = [f"{name} ({each} succeed)" for name, each in zip(space.names_of(at_risk), odds)]
        sentences.append(f"At risk: {listing(named)}.")
    elif len(at_risk):
        sentences.append(f"At risk: {grammar_list(space, at_risk, _STARTS_NAMED)}.")
    return f"Why not {target_phrase(course.scenario)}? {' '.join(sentences)}"


def trap_sentences(course: Course, trap: Trap) -> str:
    space = course.scenario.space
    name = trap.name if len(trap.grammars) == 1 else f"The group of {grammar_list(space, trap.grammars, 4)}"
    opening = f"{name} is {trap_kind(trap)} that catches {percent(trap.caught)} of learners"
    if trap.kind == SUPERSET or not len(trap.failures):
        return f"{opening}: {trap_reason(space, trap)}."
    heard = counted(len(course.scenario.environment.forms), "form")
    failures = f"{len(trap.failures):,} of the {heard} heard ({form_list(space, trap.failures, 3)})"
    subject = "It fails" if len(trap.grammars) == 1 else "One or another of them fails"
    return f"{opening}. {subject} on {failures}, but {trap_reason(space, trap)}."
