"""What the genetic learner made of one sentence, in words."""

import numpy as np

from triggerlab.core.learner import Step
from triggerlab.core.situation import Situation
from triggerlab.support.arrays import Array
from triggerlab.support.errors import listing


def explanation(situation: Situation, step: Step) -> tuple[str, str]:
    sample = len(step.rule.turns) // step.rule.population
    hypothesis, tested = divmod(int(step.before.turn[0]), sample)
    breeds = step.after.turn[0] == 0
    scores = np.diff(step.after.totals, prepend=0) if breeds else step.after.scores
    score, earlier = scores[hypothesis], step.before.scores[hypothesis]
    verb = "licenses it" if score > earlier else "fails"
    clauses = [f"hypothesis {hypothesis + 1} {verb}: {score} of {tested + 1}"]
    if breeds:
        clauses += _breeding(situation, step, scores)
    return situation.name_of(step.before.hypotheses[hypothesis]), "; ".join(clauses)


def _breeding(situation: Situation, step: Step, scores: Array) -> list[str]:
    state = step.after
    chosen = listing([str(hypothesis + 1) for hypothesis in state.chosen])
    clauses = [f"on scores of {listing([str(score) for score in scores])}, the parents drawn are hypotheses {chosen}"]
    for place, parent in enumerate(state.parents):
        if (parent != step.before.hypotheses[state.chosen[place]]).any():
            result = f" to {situation.name_of(parent)}" if situation.width == 1 else ""  # longer names fill a line
            clauses.append(f"parent {place + 1} mutates{result}")
    for pair, cut in enumerate(state.cuts.tolist()):
        couple = slice(2 * pair, 2 * pair + 2)
        if (state.hypotheses[couple] != state.parents[couple]).any():
            clauses.append(f"parents {2 * pair + 1} and {2 * pair + 2} cross over after {situation.gene_name(cut - 1)}")
    return clauses
