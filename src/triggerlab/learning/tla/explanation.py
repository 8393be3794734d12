"""What the TLA made of one sentence, in words."""

from triggerlab.core.learner import Step
from triggerlab.core.situation import Situation
from triggerlab.learning.tla.rule import FAILS_TOO, FROZEN, LICENSED, NO_PROPOSAL, PROPOSAL_WORKS, TlaRule
from triggerlab.support.arrays import Array


def explanation(rule: TlaRule, situation: Situation, step: Step, parses: bool) -> tuple[str, str]:
    """The grammars tried, and a clause on each hypothesis that the form reached."""
    tried, clauses = [], []
    for hypothesis, outcome in enumerate(step.after.outcomes.tolist()):
        if outcome == PROPOSAL_WORKS or outcome >= FAILS_TOO:
            tried.append(situation.name_of(step.after.tried[hypothesis]))
        clauses.append(_clause(rule, situation, step, hypothesis, parses))
        if outcome in (LICENSED, PROPOSAL_WORKS):
            break
    return ", ".join(tried), "; then ".join(clauses)


def _clause(rule: TlaRule, situation: Situation, step: Step, hypothesis: int, parses: bool) -> str:
    grammar, proposal = step.before.hypotheses[hypothesis], step.after.tried[hypothesis]
    outcome = step.after.outcomes[hypothesis]
    who = situation.short_name(grammar, hypothesis + 1 if rule.hypotheses > 1 else None)
    if outcome == LICENSED:
        return f"{who} licenses it, so it stays"
    if outcome == NO_PROPOSAL:
        lack = "no grammar licenses it" if parses else "the parameter picked has no legal change"
        return f"{who} fails, but {lack}"
    change = situation.change_phrase(grammar, proposal)
    if outcome == FROZEN:
        return f"{who} fails, but {change} is frozen until sentence {rule.frozen_until + 1:,}"
    if outcome == PROPOSAL_WORKS:
        return f"{who} fails, but {change} licenses it, so the change is kept"
    fault = "fails too"
    if outcome != FAILS_TOO:
        earlier = situation.space.spell_form(_latest_failure(rule, step, proposal))
        fault = f"licenses it but not the earlier ‘{earlier}’"
    kept = (step.after.hypotheses[hypothesis] == proposal).all()
    return f"{who} fails, and {change} {fault}, {'but is kept anyway' if kept else 'so it is undone'}"


def _latest_failure(rule: TlaRule, step: Step, proposal: Array) -> int:
    recent = step.before.recent
    earlier = (recent[(step.sentence - 1 - ago) % len(recent)] for ago in range(1, rule.memory + 1))
    return next(step.speech.forms[form] for form in earlier if not rule.space.licenses(proposal, form))
