"""One genetic learner's history in words, from the same steps that the kernel takes."""

import numpy as np

from triggerlab.core.compiled import licenses, same_grammar
from triggerlab.core.learner import Event
from triggerlab.learners.finite.stepping import Ground, first_judged
from triggerlab.learners.genetic.rule import Nursery, Rules, breed, new_nursery
from triggerlab.support.arrays import Array
from triggerlab.support.errors import listing


@np.errstate(over="ignore")  # the generator wraps round on purpose
def genetic_trace(rules: Rules, ground: Ground, key: np.uint64, sentences: int) -> list[Event]:
    stream, held = ground.begin(key, rules.population, sentences)
    walk, nursery = ground.walk, new_nursery(rules, ground.width)
    scores, events = np.zeros(rules.population, np.int64), []
    kept, success = ground.names(held), first_judged(walk, held, False) < 0
    for heard, form in enumerate(ground.hear(stream, sentences)):
        hypothesis, tested = divmod(heard % (rules.population * rules.sample), rules.sample)
        before, tried, licensed = kept, ground.name(held[hypothesis]), licenses(walk, held[hypothesis], form)
        scores[hypothesis] = (scores[hypothesis] if tested else 0) + licensed
        verb = "licenses it" if licensed else "fails"
        why = f"hypothesis {hypothesis + 1} {verb}: {scores[hypothesis]} of {tested + 1}"
        breeds = (hypothesis + 1, tested + 1) == (rules.population, rules.sample)
        if breeds:
            nursery.totals[:], elders = scores.cumsum(), held.copy()
            breed(walk, rules, stream, held, nursery)
            why = "; ".join([why, *_breeding(ground, scores, elders, nursery, held)])
            kept, success = ground.names(held), first_judged(walk, held, False) < 0
        events.append(
            Event(
                sentence=heard + 1,
                heard=ground.spell(form),
                held=before,
                tried=tried,
                kept=kept,
                why=why,
                success=success,
            )
        )
        if breeds and success and ground.stops:
            break
    return events


def _breeding(ground: Ground, scores: Array, elders: Array, nursery: Nursery, children: Array) -> list[str]:
    chosen = listing([str(hypothesis + 1) for hypothesis in nursery.chosen])
    story = [f"on scores of {listing(list(map(str, scores)))}, the parents drawn are hypotheses {chosen}"]
    for slot, parent in enumerate(nursery.parents):
        if not same_grammar(parent, elders[nursery.chosen[slot]]):
            result = f" to {ground.name(parent)}" if ground.listed else ""
            story.append(f"parent {slot + 1} mutates{result}")
    for pair, cut in enumerate(nursery.cuts.tolist()):
        couple = slice(2 * pair, 2 * pair + 2)
        if (children[couple] != nursery.parents[couple]).any():
            story.append(f"parents {2 * pair + 1} and {2 * pair + 2} cross over after {_place(ground, cut)}")
    return story


def _place(ground: Ground, cut: int) -> str:
    space = ground.scenario.space
    return space.parameters[cut - 1].name if ground.listed and not space.genes.are_orders else f"rank {cut}"
