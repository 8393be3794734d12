"""What the genetic learner made of one sentence, in words."""

from triggerlab.core.learner import Step
from triggerlab.core.situation import Situation
from triggerlab.support.errors import listing


def explanation(situation: Situation, step: Step) -> tuple[str, str]:
    hypothesis, tested = step.before.turn.tolist()
    earlier = step.before.scores[hypothesis] if tested else 0
    score = step.after.scores[hypothesis]
    verb = "licenses it" if score > earlier else "fails"
    clauses = [f"hypothesis {hypothesis + 1} {verb}: {score} of {tested + 1}"]
    if not step.after.turn.any():
        clauses += _breeding(situation, step)
    return situation.name_of(step.before.hypotheses[hypothesis]), "; ".join(clauses)


def _breeding(situation: Situation, step: Step) -> list[str]:
    state = step.after
    scores = listing([str(score) for score in state.scores])
    chosen = listing([str(hypothesis + 1) for hypothesis in state.chosen])
    clauses = [f"on scores of {scores}, the parents drawn are hypotheses {chosen}"]
    for place, parent in enumerate(state.parents):
        if (parent != step.before.hypotheses[state.chosen[place]]).any():
            result = f" to {situation.name_of(parent)}" if situation.width == 1 else ""  # longer names fill a line
            clauses.append(f"parent {place + 1} mutates{result}")
    for pair, cut in enumerate(state.cuts.tolist()):
        couple = slice(2 * pair, 2 * pair + 2)
        if (state.hypotheses[couple] != state.parents[couple]).any():
            clauses.append(f"parents {2 * pair + 1} and {2 * pair + 2} cross over after {situation.gene_name(cut - 1)}")
    return clauses
